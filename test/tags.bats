load support/sandbox
load support/upkeep

setup() {
  sandbox
  mem-store --jsonl - --quiet <<'END'
{"text": "Postgres vacuum runs nightly on the replica", "tags": ["db", "ops"]}
{"text": "Postgres indexes are rebuilt monthly", "tags": ["DB", "ops"]}
{"text": "Redis holds the sessions", "tags": ["db/cache", "auth"]}
{"text": "Buttons are blue", "tags": ["design"], "project": "example.com/a/other"}
END
}

@test "list counts tags whatever their case, and is the default" {
  changes_nothing run -0 mem tags
  assert_equal "$output" "     2  db
     2  ops
     1  auth
     1  db/cache
     1  design"
  assert_equal "$(mem tags list --limit 1 --json)" '{"results": [{"tag": "db", "count": 2}]}'
}

@test "in a repository, other projects' tags are left out" {
  repo one https://example.com/a/one
  refute_contains "$(mem tags)" design
  assert_contains "$(mem tags --all-projects)" design
}

@test "related gives the tags seen with a tag or one under it" {
  assert_equal "$(mem tags related '#DB' --json | json '[(row["tag"], row["count"]) for row in j["results"]]')" \
    '[["ops", 2], ["auth", 1], ["db/cache", 1]]'
  assert_equal "$(mem tags related unknown)" ""
}

@test "suggest offers the tags of like memories and those that the text names, but none that it has" {
  id=$(remember 'Postgres vacuum needs auth on the replica' --tag ops)
  assert_equal "$(mem tags suggest "$id" --json | json 'sorted(row["tag"] for row in j["results"])')" '["auth", "db"]'
  assert_equal "$(mem tags suggest "$(remember 'Lunch is at noon')")" ""
}

@test "a missing or extra argument is wrong usage" {
  run -2 mem tags related
  assert_contains "$output" "mem tags related TAG"
  run -2 mem tags list db
  run -1 mem tags suggest m-none
}
