load support/sandbox

store() { mem-store --json "$@" | json 'j["id"]'; }

fill() {
  BASE=$(store 'Invoices are append-only' --project billing --importance critical --cues 'ledger audit')
  OLD=$(store 'Billing uses MySQL' --project billing)
  NEW=$(store 'Billing uses "PostgreSQL" & C:\new' --project billing --category decision --supersedes "$OLD" --tag sql)
  GONE=$(store 'The office is in Lyon' --global)
  mem link "$NEW" "$BASE" --as builds-on
  mem forget --purge "$GONE"
  mem-store 'Prefers dark mode' --pending
  mem-recall invoices --project billing
}

@test "an export comes back on another machine as the same notes, counts and tombstones" {
  fill
  mem export >"$TMP/all.json"
  assert_equal "$(mem export --json | json j)" "$(json j <"$TMP/all.json")"
  assert_equal "$(json '[len(j["memories"]), len(j["tombstones"])]' <"$TMP/all.json")" "[4, 1]"
  first=$VAULT
  machine second
  for expected in "5 imported" "5 unchanged"; do
    MEM_PENDING=on run -0 mem import "$TMP/all.json"
    assert_contains "$output" "5 items: $expected"
    assert_equal "$(mem export)" "$(cat "$TMP/all.json")"
  done
  assert_equal "$(cd "$VAULT" && grep -r '' . | sort)" "$(cd "$first" && grep -r '' . | sort)"
  run -0 mem import - <<<'["The office is in Lyon"]'
  assert_contains "$output" "it was purged here"
}

@test "export then import is the identity for any notes" {
  py props/roundtrip.py
}

@test "an older export neither undoes an edit, nor revives a memory, nor deletes one" {
  fill
  mem export >"$TMP/old.json"
  mem edit "$NEW" --text 'Billing uses SQLite'
  mem forget --purge "$BASE"
  store 'The office is in Lyon' --global
  before=$(snapshot "$VAULT")
  run -0 mem import "$TMP/old.json"
  assert_contains "$output" "5 items: 2 unchanged, 3 skipped"
  assert_equal "$(snapshot "$VAULT")" "$before"
}

@test "the graph has the recalled memories, sized by strength and coloured by category, and their links" {
  fill
  run -0 mem export --format dot
  assert_equal "$(grep -c 'fillcolor' <<<"$output")" 2
  assert_equal "$(grep -F -- '->' <<<"$output")" "  \"$NEW\" -> \"$BASE\" [label=\"builds on\"];"
  assert_contains "$(grep "\"$BASE\" \[.*fillcolor" <<<"$output")" 'width=2.00, fontsize=14.0, fillcolor="#9ecdf0"'
  assert_contains "$output" 'tooltip="Billing uses \"PostgreSQL\" &amp; C:\\new", width=1.64, fontsize=11.5, fillcolor="#8fd9b6"'
}

@test "filters narrow an export, an empty vault gives valid JSON, and a missing one an error" {
  assert_equal "$(mem export | json 'j["memories"]')" "[]"
  fill
  assert_equal "$(mem export --tag sql | json '[each["id"] for each in j["memories"]]')" "[\"$NEW\"]"
  assert_equal "$(mem export --project other | json '[each["text"] for each in j["memories"]]')" '["Prefers dark mode"]'
  MEM_VAULT=$TMP/unmounted run -1 mem export
  assert_contains "$output" "is missing"
}

@test "an export carries the sessions in which a memory was said, and an import counts each once" {
  id=$(store 'Invoices are append-only' --global)
  mkdir "$VAULT/80-memory/repeats"
  for name in 2026-01-02_0123456789ab 2026-01-03_ba9876543210_ignored; do
    printf -- '---\ntype: memory-repeat\n---\n' >"$VAULT/80-memory/repeats/${id}_$name.md"
  done
  counted=$(ls "$VAULT/80-memory/repeats")
  mem export >"$TMP/all.json"
  machine second
  mem import "$TMP/all.json"
  sed 's/2026-01-02_/2026-01-09_/; s|2026-01-03_|../|' "$TMP/all.json" | mem import -
  assert_equal "$(ls "$VAULT/80-memory/repeats")" "$counted"
}
