load support/sandbox
load support/upkeep

# found KIND: the texts of each finding of a dry run, a finding a line.
found() {
  mem reflect --dry-run --json | json '"\n".join(sorted(" | ".join(sorted(m["text"] for m in f["memories"])) for f in j["'"$1"'"]))'
}

store_lines() { sed 's/.*/{"text": "&"}/' | mem-store --jsonl - --quiet "$@"; }

@test "without a model, memories that only share a topic give no finding" {
  store_lines <<<$'Kafka consumers lag on Mondays\nThe Kafka cluster has three brokers\nRetention in Kafka is seven days'
  changes_nothing mem reflect --dry-run
  assert_equal "$(mem reflect --quiet)" ""
}

@test "duplicates and contradictions are told apart" {
  store_lines <<'END'
The staging server is deployed from the main branch
The staging server is deployed from the main branch automatically
Billing uses PostgreSQL for storage
Billing uses MySQL for storage
Always squash commits before merging
Never squash commits before merging
The request timeout is 30 seconds
The request timeout is 60 seconds
I prefer tabs over spaces
I prefer spaces over tabs
Turn the beta flag on
Turn the beta flag off
Icons are drawn as vector graphics
Icons are drawn as vector graphics, not bitmaps
END
  assert_equal "$(found duplicates | cut -c1-11)" $'Icons are d\nThe staging'
  assert_equal "$(found contradictions | cut -c1-8)" $'Always s\nBilling \nI prefer\nThe requ\nTurn the'
}

@test "every printed command runs" {
  store_lines <<'END'
The staging server is deployed from the main branch
The staging server is deployed from the main branch automatically
The staging server is always deployed from the main branch
The request timeout is 30 seconds
The request timeout is 60 seconds
END
  mem reflect | grep '^  mem' >"$TMP/commands"
  assert_equal "$(grep -c 'mem merge [^ ]* [^ ]* [^ ]*$' "$TMP/commands")" 1
  while read -r command; do sh -c "$command --dry-run"; done <"$TMP/commands"
}

@test "nothing is paired across projects, and in a repository other projects stay unseen and new" {
  remember 'The staging server is deployed from main' --project example.com/a/one
  remember 'The staging server is deployed from main too' --project example.com/a/two
  remember 'The staging server is deployed from main only' --global
  assert_equal "$(found duplicates)$(found clusters)$(found contradictions)" ""
  repo one https://example.com/a/one
  assert_equal "$(mem reflect --json | json 'j["new"]')" 2
  assert_equal "$(mem reflect --all-projects --json | json 'j["new"]')" 1
}

@test "it logs an episode and writes its page, and with nothing new changes nothing" {
  store_lines --project one --tag kafka <<<$'Kafka consumers lag on Mondays\nThe Kafka cluster has three brokers'
  used=$(remember 'Retention in Kafka is seven days' --project two --tag kafka)
  mem show "$used"
  mem merge "$(remember 'Backups run nightly')" "$(remember 'The backup job is nightly')"
  mem reflect
  page=$(sed 's/\[\[[^]]*\]\]/LINK/g' "$VAULT/80-memory/REFLECTION.md")
  assert_contains "$page" $'## Themes\n- kafka: 3 memories, such as LINK and LINK'
  assert_contains "$page" $'## Cross-project patterns\n- kafka: in 2 projects'
  assert_contains "$page" $'## Most used\n- LINK (1 use)'
  assert_contains "$page" $'## Consolidated\n- LINK The backup job is nightly (absorbed 1)'
  grep -q '^type: memory-episode' "$VAULT"/80-memory/episodes/*-reflection-*.md
  rm -r "$CACHE"
  changes_nothing run -0 mem reflect
  assert_equal "$output" "nothing new to reflect on"
  changes_nothing run -0 mem reflect --everything --json
  assert_equal "$(json 'j["new"]' <<<"$output")" 4
}

@test "a new memory is held against those already reflected on" {
  remember 'The request timeout is 30 seconds'
  mem reflect
  remember_aged 400 'The request timeout is 60 seconds'
  assert_equal "$(found contradictions)" "The request timeout is 30 seconds | The request timeout is 60 seconds"
}

@test "three episodes of the same work could be a procedure, until one is stored" {
  mem-store 'Rotated the TLS certificate on the gateway' --episode
  mem-store 'Rotated the TLS certificate on the proxy' --episode
  assert_equal "$(found procedures)" ""
  mem reflect
  mem-store --episode -- '--rotated the TLS certificate on the "mail" host'
  sh -c "$(mem reflect --json | json 'j["procedures"][0]["commands"][0]')"
  assert_equal "$(mem list --json | json 'sum(one["kind"] == "procedure" for one in j["results"])')" 1
  assert_equal "$(mem reflect --everything --json | json 'j["procedures"]')" "[]"
}

@test "a reflection is due after 25 new memories, and no longer once it has run" {
  seq 24 | sed 's/^/Fact number /' | store_lines
  assert_equal "$(evaluate 'notices.is_time_to_reflect(w)')" False
  remember 'One more'
  assert_equal "$(evaluate 'notices.is_time_to_reflect(w)')" True
  mem reflect
  assert_equal "$(evaluate 'notices.is_time_to_reflect(w)')" False
}

@test "a purge takes the memory out of the page and the episode" {
  store_lines <<<$'Kafka consumers lag on Mondays\nThe Kafka cluster has three brokers'
  id=$(remember 'Retention in Kafka is set in zanzibar')
  mem show "$id"
  mem reflect
  mem forget "$id" --purge
  refute_stored zanzibar
}

@test "a procedure is neither a duplicate nor a contradiction of the memory that it builds on" {
  base=$(remember 'Rotate the staging certificates with certbot')
  remember 'Rotate the staging certificates' --kind procedure --step 'Start with certbot' --builds-on "$base"
  assert_equal "$(mem reflect --json | json 'j["duplicates"] + j["contradictions"]')" "[]"
  mem link "$(mem list --json | json '[m["id"] for m in j["results"] if m["kind"]][0]')" "$base" --remove
  assert_equal "$(mem reflect --everything --json | json 'len(j["duplicates"] + j["contradictions"])')" 1
}
