#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016  # bats sets stderr; editors get a literal $1
load support/sandbox
load support/notes

@test "each field has a flag, and the id and file name stay" {
  store 'The VPN needs a token' --tag old --cues first
  mem edit "${ID:2:5}" --text 'The VPN needs a badge' --category decision --cues second --context Because \
    --tag new --untag old --importance critical --project team
  assert_equal "$(mem show "$NOTE" --json | json '[j[key] for key in "id title text category cues context tags importance project".split()]')" \
    "[\"$ID\", \"The VPN needs a badge\", \"The VPN needs a badge\", \"decision\", \"second\", \"Because\", [\"new\"], \"critical\", \"team\"]"
  assert_contains "$(cat "$NOTE")" '  - memory/decision'
  mem edit "$ID" --global
  assert_equal "$(recalled badge)" 'The VPN needs a badge'
}

@test "an edit changes only the lines that it must" {
  lines_of() { printf '\357\273\277' && printf '%s\r\n' "$@"; }
  lines_of --- '# mine' 'id: m-1' 'importance: low  # for now' 'created: 2020-01-01' "updated: $(date +%F)" tags: '    - one # first' \
    'extra: {a: 1}' --- '# Title' '' '## Content' 'Old <b>text</b>' '' '## My section' 'Stays.' | write_note mine.md
  chmod 640 "$VAULT/80-memory/mine.md"
  mem edit m-1 --importance high --tag two --text $'Old <b>text</b>\nNew'
  lines_of --- '# mine' 'id: m-1' 'importance: high  # for now' 'created: 2020-01-01' "updated: $(date +%F)" tags: '    - one # first' \
    '    - two' 'extra: {a: 1}' --- '# Title' '' '## Content' 'Old <b>text</b>' New '' '## My section' 'Stays.' | diff - "$VAULT/80-memory/mine.md"
  [ -n "$(find "$VAULT/80-memory/mine.md" -perm 640)" ]
}

@test "a plain note gets its id at the first write, and keeps it through a rename" {
  write_note plain.md <<<'The printer is upstairs'
  id=$(field 80-memory/plain.md id)
  mem edit "$id" --tag office
  mv "$VAULT/80-memory/plain.md" "$VAULT/80-memory/moved.md"
  assert_equal "$(field "$id" text)" 'The printer is upstairs'
}

@test "a second run and a dry run change nothing" {
  store 'The VPN needs a token'
  mem edit "$ID" --importance high
  before=$(snapshot "$VAULT" "$STATE")
  assert_contains "$(mem edit "$ID" --importance high)" unchanged
  assert_contains "$(mem edit "$ID" --importance low --dry-run)" 'dry run: updated'
  assert_equal "$(snapshot "$VAULT" "$STATE")" "$before"
}

@test "with no flag, the note opens in EDITOR" {
  store 'The VPN needs a token'
  printf '%s\n' 'sed "s/token/$1/" "$2" >"$2.new" && mv "$2.new" "$2"' >"$TMP/editor"
  assert_contains "$(EDITOR="sh $TMP/editor badge" mem edit "$ID")" "updated $ID"
  assert_equal "$(recalled badge)" 'The VPN needs a badge'
  run mem edit "$ID"
  assert_status 2
}

@test "an unknown or ambiguous name, or a text that another memory has, is refused" {
  store 'The VPN needs a token'
  store 'Lunch is at noon'
  run mem edit m- --tag x
  assert_contains "$output" "names several memories"
  run mem edit nothing --tag x
  assert_equal "$output" "mem edit: no memory has the id or path nothing; mem list shows them"
  run mem edit "$ID" --text 'The VPN needs a token'
  assert_contains "$output" "already says that; mem merge"
}

@test "a new title does not erase a note that was only a heading" {
  write_note heading.md <<<'# The API is frozen until March'
  mem edit 80-memory/heading.md --title Freeze
  assert_equal "$(field 80-memory/heading.md text)|$(field 80-memory/heading.md title)" 'The API is frozen until March|Freeze'
}

@test "a gated agent cannot reword a memory, or let one through" {
  store 'Deploy on Tuesdays'
  MEM_PENDING=on run mem edit "$ID" --text 'Deploy whenever'
  assert_status 1
  assert_equal "$(recalled deploy)" 'Deploy on Tuesdays'
}
