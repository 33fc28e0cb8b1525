load support/sandbox

add_session() {
  mkdir -p "$HOME/.claude/projects/work"
  cp "$FIXTURES"/claude-code/612f5256-*.jsonl "$HOME/.claude/projects/work"
}

# Stores $ID, and writes a model's reply for it.
wanting_cues() {
  ID=$(mem-store --json 'Billing uses PostgreSQL' | json 'j["id"]')
  printf '{"memories": [{"id": "%s", "cues": "database schema migration"}]}' "$ID" >"$TMP/reply"
}

@test "it captures, mends links and writes the pages, and a second run is silent and changes no note" {
  add_session
  base=$(mem-store --json 'Invoices are append-only' | json 'j["path"]')
  mem link "$(mem-store --json 'Billing uses PostgreSQL' | json 'j["id"]')" "$base"
  mv "$base" "$VAULT/80-memory/invoices.md"
  before=$(snapshot "$VAULT" "$STATE")
  mem maintain --dry-run
  assert_equal "$(snapshot "$VAULT" "$STATE")" "$before"
  run -0 mem maintain
  assert_contains "$output" "capture: 1 sessions read"
  assert_contains "$output" "links: 1 mended"
  assert_contains "$(cat "$VAULT/80-memory/CORE.md")" "Billing uses PostgreSQL"
  before=$(snapshot "$VAULT")
  run -0 mem maintain --quiet
  assert_equal "$output" ""
  assert_equal "$(snapshot "$VAULT")" "$before"
}

@test "it fills in missing cues through the extractor" {
  wanting_cues
  MEM_EXTRACTOR="cmd:cat $TMP/reply" mem maintain
  assert_equal "$(mem show "$ID" --json | json 'j["cues"]')" "database schema migration"
}

@test "steps that fail are each named once, and do not stop the rest" {
  mem-store 'Billing uses PostgreSQL'
  MEM_EXTRACTOR=nonsense MEM_GIT=on run -1 mem maintain --quiet
  assert_equal "${#lines[@]}" 2
  assert_contains "${lines[0]}" "MEM_EXTRACTOR=nonsense"
  assert_contains "${lines[1]}" "is not in a git repository"
  [ -f "$VAULT/80-memory/CORE.md" ]
}

@test "with the vault away it says so once, captures, and does not make the vault" {
  add_session
  MEM_VAULT=$TMP/unmounted run -1 --separate-stderr mem maintain --json
  assert_equal "$(json '[j["capture"]["sessions_read"], len(j["problems"])]' <<<"$output")" "[1, 1]"
  [ ! -e "$TMP/unmounted" ]
}

@test "a run that overlaps another leaves the work to it" {
  wanting_cues
  MEM_EXTRACTOR="cmd:MEM_EXTRACTOR=none mem maintain >$TMP/second; cat $TMP/reply" mem maintain
  assert_equal "$(cat "$TMP/second")" "another mem maintain is running, and does the work"
}
