#!/usr/bin/env bats
# How the vault reads in Obsidian: file names, links, views and templates.
# shellcheck disable=SC2016  # texts hold backticks
load support/sandbox
load support/notes

LONG='The staging database refuses connections from unauthenticated continuous integration'

# obsidian FILE JSON: one of the settings files of the vault $TMP/notes.
obsidian() { mkdir -p "$(dirname "$TMP/notes/.obsidian/$1")" && echo "$2" >"$TMP/notes/.obsidian/$1"; }
templates() { (cd "$TMP" && find . -name memory.md | LC_ALL=C sort | paste -sd '|' -); }

@test "a new note's name ends on a whole word, and is the same on two machines" {
  for name in one two; do
    machine $name
    store "$LONG" --global
    assert_equal "${NOTE##*/}" "the-staging-database-refuses-connections-from-${ID:2:8}.md"
  done
  store 'API 数据库迁移必须在部署之前完成否则服务无法启动并且会导致严重的问题'
  assert_equal "${NOTE##*/}" "api-数据库迁移必须在部署之前完成否则服务-${ID:2:8}.md"
  py props/names.py
}

@test "a note with a name cut in a word keeps it, and is linked and purged by it" {
  store "$LONG" && old=$ID
  path=80-memory/facts/the-staging-database-refuses-connections-from-unauthenticate-${old:2:8}
  mv "$NOTE" "$VAULT/$path.md"
  store 'Lunch is at noon' --builds-on "$old"
  mem-store "$LONG" --tag ci && mem maintain
  assert_equal "$(field "$old" path)" "$VAULT/$path.md"
  assert_contains "$(cat "$NOTE")" "[[$path]]"
  assert_contains "$(cat "$VAULT/80-memory/CORE.md")" "[[$path|The staging database"
  mem forget --purge "$old"
  refute_stored refuses "$VAULT"
}

@test "a page's link shows the title, says nothing twice, and goes with a purge" {
  store 'Run `make schema` first. It is quick' && first=$ID
  store 'Port 2222' --title 'Zanzibar [old] | <% x %>' --episode
  mem core
  page=$(sed 's/80-memory[^|]*|//; s/'$'\xe2\x81\xa0''/~/g' "$VAULT/80-memory/CORE.md")
  assert_contains "$page" '- [[Run make schema first]]. It is quick'
  assert_contains "$page" '- [[Zanzibar (old) / <~% x %>]]: Port 2222'
  mem forget --purge "$ID" "$first"
  refute_stored Zanzibar
  refute_stored 'make schema'
}

@test "the views are no memory, stay out of git, and are the user's once changed" {
  store 'The VPN needs a token'
  git init --quiet "$VAULT"
  base=$VAULT/80-memory/Memories.base
  mem core
  assert_equal "$(sed -n 's/^    name: //p' "$base" | paste -sd , -)" 'By project,To review,Lessons,Stale'
  assert_equal "$(mem list | wc -l | tr -d ' ')" 1
  refute_contains "$(git -C "$VAULT" status --porcelain -uall)" Memories.base
  cp "$base" generated
  for edit in 1d 's/By project/Mine/'; do
    sed "$edit" generated | tee changed >"$base"
    mem maintain && mem setup --vault "$VAULT"
    assert_contains "$(mem core 2>&1)" "skipped $base"
    cmp changed "$base"
    assert_contains "$(git -C "$VAULT" status --porcelain -uall)" Memories.base
  done
  rm "$base" && mem core
  cmp generated "$base"
}

@test "the template goes where Templates and Templater look, in the syntax of each" {
  obsidian templates.json '{"folder": "Meta/My templates/"}'
  obsidian plugins/templater-obsidian/data.json '{"templates_folder": "/Scripts"}'
  mem setup --vault "$TMP/notes"
  assert_equal "$(templates)" './notes/Meta/My templates/memory.md|./notes/Scripts/memory.md'
  assert_contains "$(cat "$TMP/notes/Meta/My templates/memory.md")" '# {{title}}'
  assert_contains "$(cat "$TMP/notes/Scripts/memory.md")" '# <% tp.file.title %>'
  refute_contains "$(cat "$TMP/notes/Scripts/memory.md")" '{{'
  assert_contains "$(cat "$TMP/notes/README.md")" '`Meta/My templates/memory.md`'
  assert_equal "$(mem setup --vault "$TMP/notes")" 'nothing to change'
}

@test "in a folder that both plugins use, the template is Templater's only if Templates is off" {
  obsidian templates.json '{"folder": "T"}'
  obsidian plugins/templater-obsidian/data.json '{"templates_folder": "T"}'
  mem setup --vault "$TMP/notes"
  refute_contains "$(cat "$TMP/notes/T/memory.md")" '<%'
  rm "$TMP/notes/T/memory.md"
  obsidian core-plugins.json '{"templates": false}'
  mem setup --vault "$TMP/notes"
  assert_contains "$(cat "$TMP/notes/T/memory.md")" '<%'
}

@test "a setting that is broken, or points out of the vault or at the memories, gives the usual folder" {
  mkdir -p "$TMP/notes/Templates"
  for settings in '{"folder": "../out"}' '{"folder": "80-memory/t"}' '{"folder": 7}' '{"folder": ""}' '[]' '{broken'; do
    obsidian templates.json "$settings"
    mem setup --vault "$TMP/notes"
    assert_equal "$(templates)" ./notes/Templates/memory.md
    rm "$TMP/notes/Templates/memory.md"
  done
}

@test "on a terminal, set-up asks before it adds to the user's README, and only then" {
  mkdir "$TMP/notes" && echo Mine >"$TMP/notes/README.md"
  run -0 on_a_terminal $'n\n' mem setup --vault "$TMP/notes"
  assert_contains "$output" 'README.md? [Y/n]'
  assert_equal "$(cat "$TMP/notes/README.md")" Mine
  [ -f "$TMP/notes/AGENTS.md" ]
  on_a_terminal $'y\n' mem setup --vault "$TMP/notes"
  assert_contains "$(cat "$TMP/notes/README.md")" '## Memory'
  mkdir "$TMP/yes" "$TMP/script" && echo Mine | tee "$TMP/yes/README.md" >"$TMP/script/README.md"
  for arguments in notes new 'yes --yes'; do
    # shellcheck disable=SC2086
    refute_contains "$(on_a_terminal $'n\n' mem setup --vault "$TMP"/$arguments 2>&1)" '[Y/n]'
  done
  refute_contains "$(mem setup --vault "$TMP/script" 2>&1 <<<n)" '[Y/n]'
}
