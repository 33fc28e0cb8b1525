#!/usr/bin/env bats
# shellcheck disable=SC2154  # bats sets stderr
load support/sandbox
load support/notes

@test "adopting a vault only adds, brings the notes and history along, and is done once" {
  store 'The VPN needs a token'
  echo '{"role": "user", "content": "the printer jams"}' >talk.jsonl && mem-capture talk.jsonl
  notes="$TMP/My Notes" && mkdir "$notes"
  printf '# Mine\r\nNo final newline' >"$notes/README.md"
  mem setup --vault "$notes"
  assert_equal "$(cd "$notes" && find . -mindepth 1 | LC_ALL=C sort | tr '\n' ' ')" "./80-memory ./80-memory/decisions ./80-memory/entities \
./80-memory/facts ./80-memory/facts/${NOTE##*/} ./80-memory/other ./80-memory/preferences ./AGENTS.md ./README.md ./tag-taxonomy.md \
./templates ./templates/memory.md "
  assert_contains "$(cat "$notes/README.md")" $'# Mine\r\nNo final newline\r\n\r\n<!-- memkit:begin -->\r\n## Memory'
  assert_contains "$(cat "$notes/tag-taxonomy.md")" '#memory/decision'
  assert_equal "$(field "$ID" path)" "$notes/80-memory/facts/${NOTE##*/}"
  assert_contains "$(mem-recall --history printer)" 'the printer jams'
  [ ! -e "$NOTE" ]
  before=$(snapshot "$notes" "$HOME/.config")
  assert_equal "$(mem setup --vault "$notes")" "nothing to change"
  assert_equal "$(snapshot "$notes" "$HOME/.config")" "$before"
}

@test "what was staged for a mistyped vault reaches the right one" {
  mkdir -p "$HOME/.config/memkit" "$TMP/right"
  printf '# mine\nMEM_VAULT=%s\nMEM_GIT=off\n' "$TMP/wrnog" >"$HOME/.config/memkit/config"
  store 'The VPN needs a token'
  mem setup --vault "$TMP/right"
  assert_contains "$(field "$ID" path)" "$TMP/right/80-memory/facts/"
  assert_equal "$(cat "$HOME/.config/memkit/config")" $'# mine\nMEM_VAULT='"$TMP"$'/right\nMEM_GIT=off'
}

@test "a note made from the template is a memory" {
  mem setup --vault "$TMP/notes"
  sed 's/{{title}}/Printer/; s/^## Content/&\
It is upstairs./' "$TMP/notes/templates/memory.md" >"$TMP/notes/80-memory/facts/Printer.md"
  assert_equal "$(recalled printer 2>&1)" 'It is upstairs.'
}

@test "a dry run, or a path whose disk is missing, changes nothing" {
  assert_contains "$(mem setup --vault "$TMP/notes" --dry-run)" "dry run: write $TMP/notes/templates/memory.md"
  run mem setup --vault "$TMP/disk/notes"
  assert_status 1
  [ ! -e "$TMP/notes" ]
  [ ! -e "$TMP/disk" ]
  assert_equal "$(find "$HOME" -type f ! -path "$CACHE/*")" ""
}

@test "notes come along when the environment already names the vault, and a memory folder is not a vault" {
  store 'The VPN needs a token'
  named_vault
  mem setup --vault "$VAULT"
  assert_equal "$(note_count)" 1
  run mem setup --vault "$VAULT/80-memory"
  assert_status 1
}
