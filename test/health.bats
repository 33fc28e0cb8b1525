load support/sandbox
load support/upkeep

health() { mem health --json | json "$1"; }

@test "an empty vault is healthy, and is not made" {
  run -0 mem health
  assert_contains "$output" "0 memories"
  [ ! -e "$VAULT" ]
}

@test "it names untagged, unlinked, cue-less, dormant and near-duplicate memories" {
  a=$(remember 'The staging server is deployed from main' --tag ops --cues release)
  b=$(remember 'The staging server is deployed from main daily' --tag ops --cues release)
  bare=$(remember_aged 900 'The old wiki is gone')
  mem link "$a" "$b"
  assert_equal "$(health '[j[key] for key in ("untagged", "unlinked", "cueless", "dormant", "near_duplicates")]')" \
    "[[\"$bare\"], [\"$bare\"], [\"$bare\"], [\"$bare\"], [[\"$a\", \"$b\"]]]"
  changes_nothing run -0 mem health
  assert_equal "$(grep '^## ' <<<"$output")" $'## Near-duplicates (1)\n## Could be tidier'
  assert_contains "$output" "- Dormant: 1"
  run -0 mem health --limit 10
  assert_contains "$output" "## Dormant (1)

These are still recalled. \`mem forget ID\` archives one.

- $bare [[80-memory/facts/the-old-wiki-is-gone-${bare:2:8}|The old wiki is gone]]"
}

@test "a link is broken only if no file of the vault has its name" {
  a=$(remember 'Billing uses PostgreSQL')
  b=$(remember 'Invoices are append only')
  mem link "$a" "$b"
  mkdir "$VAULT/Projects"
  touch "$VAULT/Projects/Road map.md" "$VAULT/Projects/plan.pdf"
  echo '- [[road map#Now]] [[Projects/plan.pdf]] [[Nowhere]]' >>"$(note_of "$a")"
  assert_equal "$(health '[link["name"] for link in j["broken_links"]]')" '["Nowhere"]'
  mv "$(note_of "$b")" "$VAULT/80-memory/ledger.md"
  assert_equal "$(health '[link["target"] for link in j["broken_links"]]')" "[\"$b\", null]"
}

@test "conflict copies are found by name and by a repeated id" {
  note=$(note_of "$(remember 'Billing uses PostgreSQL')")
  cp "$note" "${note%.md} 2.md"
  cp "$note" "${note%.md}.sync-conflict-20270101-120000-ABCDEFG.md"
  assert_equal "$(health '"\n".join(copy["of"] for copy in j["conflict_copies"])')" "$note"$'\n'"$note"
}

@test "lopsided tags are on most memories, on one, or another's spelling, and long sections are cut" {
  seq 12 | sed 's/.*/{"text": "Fact &", "tags": ["all"]}/' | mem-store --jsonl - --quiet
  remember 'One' --tag unit-test
  remember 'Two' --tag unit-test --tag unittests --tag rare
  assert_equal "$(health '{row["tag"]: row["reason"] for row in j["lopsided_tags"]}')" \
    '{"all": "on 86% of memories", "unittests": "another spelling of unit-test", "rare": "on one memory"}'
  assert_contains "$(mem health --limit 3)" "- and 11 more"
}

@test "in a repository, other projects are left out" {
  remember 'The zanzibar port is 80' --project other
  repo one https://example.com/a/one
  refute_contains "$(mem health --limit 9)" zanzibar
  assert_contains "$(mem health --limit 9 --project other)" zanzibar
}

@test "what is stale comes first, with the reason" {
  id=$(remember 'The merge freeze is on' --expires 2020-01-10)
  assert_equal "$(mem health | grep -m1 '^## ')" "## Stale (1)"
  assert_equal "$(health 'j["stale"]')" "[{\"id\": \"$id\", \"reasons\": [\"expired after 2020-01-10\"]}]"
}
