#!/usr/bin/env bats
# shellcheck disable=SC2154  # bats sets stderr
load support/sandbox
load support/notes

# say SESSION TEXT...: add these turns to a plain transcript, and capture it.
say() {
  printf '{"role": "user", "content": "%s"}\n' "${@:2}" >>"$TMP/$1.jsonl"
  mem-capture --quiet "$TMP/$1.jsonl"
}

# turns SESSION: what every vault's history holds of it.
turns() { cat "$STATE"/vaults/*/stage/sessions/"$1".jsonl | sed 's/.*"content": "\([^"]*\)".*/\1/' | paste -sd '|' -; }

# A named vault with a note and a session.
used_vault() {
  named_vault
  store 'The VPN needs a token'
  say talk 'the printer jams'
}

assert_has_history() { assert_equal "$(recalled --history printer --limit 1)" 'the printer jams'; }

@test "adopting a vault only adds, brings the notes and history along, and is done once" {
  store 'The VPN needs a token'
  echo '{"role": "user", "content": "the printer jams"}' >talk.jsonl && mem-capture talk.jsonl
  notes="$TMP/My Notes" && mkdir "$notes"
  printf '# Mine\r\nNo final newline' >"$notes/README.md"
  mem setup --vault "$notes"
  assert_equal "$(cd "$notes" && find . -mindepth 1 | LC_ALL=C sort | tr '\n' ' ')" "./80-memory ./80-memory/.gitignore ./80-memory/Memories.base ./80-memory/decisions ./80-memory/entities \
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

# is_moved FROM TO: the first use of TO names the command that brings the stage and history of FROM, and that one does.
is_moved() {
  assert_contains "$(MEM_VAULT=$2 mem list 2>&1)" "run MEM_VAULT=$1 mem setup --vault $2"
  MEM_VAULT=$1 mem setup --vault "$2"
  MEM_VAULT=$2 assert_has_history
  refute_contains "$(MEM_VAULT=$2 mem doctor)" 'vault that is missing'
}

@test "a renamed vault is told the command that brings its stage and history, which also takes them back" {
  used_vault
  mv "$VAULT" "$TMP/new"
  store 'Lunch is at noon'
  is_moved "$VAULT" "$TMP/new"
  MEM_VAULT=$TMP/new
  assert_equal "$(recalled lunch)" 'Lunch is at noon'
  say talk ok
  mv "$TMP/new" "$VAULT" && rm -r "$CACHE"
  mem setup --vault "$VAULT"
  MEM_VAULT=$VAULT
  assert_has_history
  say talk ok
  mem sync
  assert_equal "$(turns talk)|$(note_count)" 'the printer jams|ok|ok|2'
}

@test "the command is also named for state that has no record of its location" {
  used_vault
  rm "$STATE"/vaults/*/location
  mv "$VAULT" "$TMP/new"
  is_moved "$VAULT" "$TMP/new"
}

@test "the command is also named for the default vault" {
  store 'The VPN needs a token'
  say talk 'the printer jams'
  mv "$VAULT" "$TMP/new"
  is_moved "$VAULT" "$TMP/new"
}

@test "a purge in a moved vault names the history that it cannot reach, and reaches it once that is brought" {
  used_vault
  mv "$VAULT" "$TMP/new" && MEM_VAULT=$TMP/new
  store 'the printer jams'
  assert_contains "$(mem forget --purge "$ID" 2>&1)" 'the stage and history of a missing vault'
  MEM_VAULT=$VAULT mem setup --vault "$TMP/new" && mem sync
  refute_stored 'printer jams' "$STATE" "$CACHE"
}

@test "a vault that leaves a link at its old path keeps its stage and history unasked" {
  used_vault
  mv "$VAULT" "$TMP/new" && ln -s "$TMP/new" "$VAULT"
  assert_has_history
  MEM_VAULT=$TMP/new assert_has_history
}

@test "another vault, or a copy in use, does not take the state of one that is unmounted, until the user says so" {
  used_vault
  cp -R "$VAULT" "$TMP/copy"
  assert_equal "$(MEM_VAULT=$TMP/copy recalled --history printer)" ""
  mv "$TMP/disk" "$TMP/off" && mkdir -p "$TMP/other/80-memory"
  for name in copy other; do assert_equal "$(MEM_VAULT=$TMP/$name recalled --history printer)" ""; done
  assert_has_history
  assert_contains "$(MEM_VAULT=$TMP/other mem doctor)" "run MEM_VAULT=$VAULT mem setup --vault $TMP/other"
  mem setup --vault "$TMP/other"
  MEM_VAULT=$TMP/other assert_has_history
}

@test "a path through a link on a disk that is away has the same stage and history, even if it is new to us" {
  used_vault
  ln -s vault "$TMP/disk/known" && ln -s vault "$TMP/disk/inner" && ln -s disk/inner "$TMP/unseen"
  MEM_VAULT=$TMP/disk/known assert_has_history
  mv "$TMP/disk" "$TMP/off"
  MEM_VAULT=$TMP/disk/known assert_has_history
  MEM_VAULT=$TMP/disk/known mem-store 'Lunch is at noon'
  MEM_VAULT=$TMP/unseen mem-store 'Tea is at four'
  mv "$TMP/off" "$TMP/disk"
  MEM_VAULT=$TMP/unseen mem sync
  assert_equal "$(note_count)" 3
}

@test "a link that is pointed at another vault does not bring the first one's history" {
  mkdir "$TMP/one" "$TMP/two" && ln -s one "$TMP/link"
  export MEM_VAULT=$TMP/link
  say talk 'the printer jams'
  rm "$TMP/link" && ln -s two "$TMP/link"
  assert_equal "$(recalled --history printer)" ""
  MEM_VAULT=$TMP/one assert_has_history
}

@test "two vaults' histories are joined with each turn once, there and back, and what either erased stays erased" {
  mkdir "$TMP/one" "$TMP/two"
  mem setup --vault "$TMP/one"
  say both ok 'the safe is behind the painting'
  say aside 'off the record'
  MEM_VAULT=$TMP/two say both ok
  MEM_VAULT=$TMP/two mem-capture "$TMP/aside.jsonl"
  MEM_VAULT=$TMP/two say second 'only in two'
  say first 'only in one'
  mem forget --session aside
  store 'the safe is behind the painting' && mem forget --purge "$ID"
  for name in two one; do
    mem setup --vault "$TMP/$name"
    mem-capture "$TMP"/*.jsonl
    assert_equal "$(turns both) $(turns first) $(turns second)" 'ok|[purged]|ok only in one only in two'
    refute_stored 'off the record' "$STATE"
    refute_stored 'behind the painting' "$STATE"
  done
  say both ok
  assert_equal "$(turns both)" 'ok|[purged]|ok|ok'
}

@test "a move that is killed at any step is finished by the next command" {
  used_vault
  mv "$VAULT" "$TMP/new" && store 'Lunch is at noon'
  ln -s "$TMP/new" "$VAULT"
  printf '#!/bin/sh\nexec python3 -I -S %s "$@"\n' "'$SUPPORT/interfere.py'" >"$TMP/interfere" && chmod +x "$TMP/interfere"
  cp -R "$HOME" "$TMP/before"
  STEP=0 STEP_COUNT=$TMP/steps MEM_PYTHON=$TMP/interfere mem-recall lunch
  for step in $(seq 1 3 "$(cat "$TMP/steps")"); do
    rm -r "$HOME" && cp -R "$TMP/before" "$HOME"
    STEP=$step SIGNAL=9 MEM_PYTHON=$TMP/interfere mem-recall lunch || true
    mem-capture --quiet "$TMP/talk.jsonl"
    assert_equal "$step $(turns talk) $(recalled lunch)" "$step the printer jams Lunch is at noon"
  done
}
