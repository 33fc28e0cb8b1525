load support/sandbox
load support/upkeep

@test "it shows a memory by id, the start of one or its path, with its links both ways" {
  a=$(remember 'Billing uses PostgreSQL' --tag db --global)
  b=$(remember 'Invoices are append only')
  mem link "$a" "$b" --as builds-on
  run -0 mem show "${a:2:6}"
  assert_equal "${lines[0]}" "$a [fact] global: Billing uses PostgreSQL"
  assert_contains "$output" "-> builds on $b Invoices are append only"
  assert_contains "$(mem show "$(note_of "$b")")" "<- $a builds on this: Billing uses PostgreSQL"
}

@test "a link that Obsidian shortened after a rename is followed, in any case" {
  a=$(remember 'Billing uses PostgreSQL')
  b=$(remember 'Invoices are append only')
  mv "$(note_of "$b")" "$VAULT/80-memory/Règles Été.md"
  echo '* Builds-on: [[RÈGLES ÉTÉ|rules]]' >>"$(note_of "$a")"
  assert_equal "$(shown "$b" 'j["backlinks"]')" "[{\"relation\": \"builds on\", \"id\": \"$a\"}]"
}

@test "a linked memory of another project is not quoted" {
  shared=$(remember 'I prefer tabs')
  mem link "$(remember 'The zanzibar port is 80' --project other)" "$shared"
  repo one https://example.com/a/one
  assert_contains "$(mem show "$shared")" "relates to this: (in another project)"
}

@test "showing counts as use, except in a dry run" {
  id=$(remember 'Billing uses PostgreSQL')
  changes_nothing mem show "$id" --dry-run
  mem show "$id"
  assert_equal "$(shown "$id" 'j["uses"]')" 1
}

@test "it shows the turns around one of a session" {
  for word in one two three four five; do echo "{\"role\": \"user\", \"content\": \"$word\"}"; done >talk.jsonl
  mem-capture talk.jsonl
  assert_equal "$(mem show talk:2 --around 1 --json | json '[turn["text"] for turn in j["results"]]')" '["two", "three", "four"]'
}

@test "an unknown id is an error" {
  run -1 mem show m-none
  assert_equal "$output" "mem show: no memory has the id or path m-none; mem list shows them"
}
