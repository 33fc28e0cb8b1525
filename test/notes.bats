#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016  # bats sets stderr; messages hold backticks
load support/sandbox
load support/notes
load support/fakes

@test "a note added, edited, moved or removed by hand shows in the very next command" {
  store 'The VPN needs a token'
  write_note deep/er/mine.md <<<'The printer is upstairs'
  assert_equal "$(recalled printer)" 'The printer is upstairs'
  replace_in "$NOTE" 'a token' 'a badge'
  assert_equal "$(recalled badge)|$(recalled token)" 'The VPN needs a badge|'
  mv "$NOTE" "$VAULT/80-memory/deep/renamed.md"
  assert_equal "$(field "$ID" path)" "$VAULT/80-memory/deep/renamed.md"
  rm -r "$VAULT/80-memory/deep"
  assert_equal "$(recalled 'vpn printer')" ""
}

# edit_old NUMBER TEXT: an edit in place that a large vault's quick checks reach only by chance.
edit_old() {
  replace_in "$(echo "$VAULT"/80-memory/facts/service-number"$1"-*)" listens "$2"
  touch -t 202001010000 "$VAULT"/80-memory/facts/service-number"$1"-*
}

@test "in a large vault, additions show at once, old text is never served, and a search finds an edit's new words" {
  many 2000 | mem-store --quiet --jsonl -
  write_note facts/mine.md <<<'The printer is upstairs'
  assert_equal "$(recalled printer)" 'The printer is upstairs'
  edit_old 900 quetzal
  assert_equal "$(recalled quetzal)" 'Service number900 quetzal on port 10900'
  edit_old 901 numbat
  assert_equal "$(recalled 'port of the numbat service' --limit 1)" 'Service number901 numbat on port 10901'
  edit_old 902 okapi
  touch -t 202001010000 "$CACHE"/vaults/*/*.checked
  assert_contains "$(recalled 'which service listens on the okapi port, upstairs' --limit 2)" okapi
  edit_old 903 printer && edit_old 904 printer
  assert_equal "$(field "$VAULT"/80-memory/facts/service-number903-* text)" 'Service number903 printer on port 10903'
  assert_equal "$(recalled printer | wc -l | tr -d ' ')" 3
}

@test "in a large vault, a prompt sees an edit to a note that is open in Obsidian or was changed lately, and any other before long" {
  many 2000 | mem-store --quiet --jsonl -
  store 'The VPN needs a token'
  replace_in "$NOTE" token 'purple dongle'
  assert_contains "$(mem-recall --inject purple dongle)" dongle
  mkdir "$VAULT/.obsidian"
  printf '{"lastOpenFiles": ["%s"]}' "$(cd "$VAULT" && echo 80-memory/facts/service-number900-*)" >"$VAULT/.obsidian/workspace.json"
  edit_old 900 'green quetzal'
  assert_contains "$(mem-recall --inject green quetzal)" number900
  edit_old 901 'striped numbat'
  for _ in $(seq 300); do [ -z "$(mem-recall --inject striped numbat)" ] || break; done
  assert_contains "$(mem-recall --inject striped numbat)" number901
}

@test "a deleted, truncated or overwritten index costs only a rebuild" {
  many 300 | mem-store --quiet --jsonl -
  index=$(find "$CACHE" -name notes.db)
  for damage in "rm $index" "dd of=$index bs=1 seek=9000 count=0" "dd of=$index bs=4096 count=1 conv=notrunc" \
    "dd of=$index bs=4096 seek=1 count=40 conv=notrunc"; do
    $damage </dev/urandom 2>/dev/null
    assert_equal "$(recalled number17 --limit 1 2>&1)" 'Service number17 listens on port 10017'
  done
}

@test "headers are read as Obsidian rewrites them and as people type them" {
  write_note other/typed.md <<'NOTE'
---
# kept by hand
Type: memory
category: "Preference"   # not a fact
importance: 'HIGH'
project:
status:
  - Waiting on legal
created: 2026-03-04T10:00:00
aliases: {a: b}
cues: >-
  theme
  appearance
tags:
- memory
-
- "#ui/dark"
nested:
  category: entity
---
# Dark mode

## Content
Likes dark mode.

---

## Context
Said twice.
NOTE
  assert_equal "$(mem-recall --json appearance | json '[j["results"][0][key] for key in ("text", "category", "importance", "project", "status", "created", "tags", "context")]')" \
    '["Likes dark mode.\n\n---", "preference", "high", null, "waiting on legal", "2026-03-04", ["ui/dark"], "Said twice."]'
}

@test "a BOM, CRLF, a JSON header, no final newline or no header give the same memory" {
  printf '\357\273\277---\r\ncategory: decision\r\ntags: [a, "b"]\r\n--- \r\n# Title\r\n\r\nTwo\r\nlines' | write_note a.md
  printf -- '---\n{"category": "decision", "tags": ["a", "b"]}\n---\n# Title\nTwo\nlines\n' | write_note b.MD
  printf '\n---\ncategory: decisions\ntags: a, b\n---\nTwo\nlines\n' | write_note c.md
  assert_equal "$(mem list --json | json '[list(each) for each in {(m["text"], m["category"], " ".join(m["tags"])) for m in j["results"]}], len(j["results"])')" \
    '[[["Two\nlines", "decision", "a b"]], 3]'
  write_note 'entities/Build server.md' <<<'It is in the cellar.'
  assert_equal "$(mem-recall --json 'build server' | json 'j["results"][0]["category"]')" entity
}

@test "a broken note is named, is indexed as far as it goes, refuses edits, and blocks nothing" {
  store 'The VPN needs a token'
  printf -- '---\ntags: [a]\ntags: [b]\n---\nThe VPN is slow\n' | write_note twice.md
  printf 'The VPN caf\351\n' | write_note latin1.md
  printf -- '---\nproject: elsewhere\n\nThe VPN is secret\n' | write_note unclosed.md
  run --separate-stderr mem-recall vpn
  assert_status 0
  assert_equal "$(grep -c VPN <<<"$output")" 3
  for problem in 'twice.md: its header has `tags` twice' 'latin1.md: it is not UTF-8' 'unclosed.md: its header has no closing'; do
    assert_contains "$stderr" "$problem"
  done
  before=$(snapshot "$VAULT")
  run mem edit 80-memory/twice.md --tag c
  assert_status 1
  assert_equal "$(snapshot "$VAULT")" "$before"
}

@test "links, pipes, UTF-16 and huge files are named and passed over" {
  store 'The VPN needs a token'
  echo 'The VPN password file' >"$TMP/outside.md"
  ln -s "$TMP/outside.md" "$VAULT/80-memory/link.md"
  mkfifo "$VAULT/80-memory/pipe.md"
  printf '\377\376V\0P\0N\0' | write_note wide.md
  dd if=/dev/zero bs=1024 count=3000 2>/dev/null | tr '\0' x | write_note huge.md
  assert_equal "$(recalled vpn)" 'The VPN needs a token'
  run mem doctor
  assert_status 1
  for problem in 'link.md: it is a symbolic link' 'pipe.md: it is not a regular file' 'wide.md: it is not UTF-8' 'huge.md: it is larger'; do
    assert_contains "$output" "$problem"
  done
}

@test "a note or folder that cannot be read is not a deleted one" {
  store 'The VPN needs a token'
  for locked in "$NOTE" "$VAULT/80-memory/facts"; do
    chmod 000 "$locked"
    run --separate-stderr unprivileged mem-recall vpn
    assert_contains "$output" 'The VPN needs a token'
    assert_contains "$stderr" "$locked: permission denied"
    chmod 700 "$locked"
  done
  assert_equal "$(mem-recall vpn 2>&1 | grep -c denied)" 0
}

@test "only 80-memory is indexed, without its dot-folders and empty notes" {
  write_note .trash/old.md <<<'The VPN is old'
  write_note ../diary.md <<<'The VPN annoys me'
  write_note 'VPN.md' </dev/null
  assert_equal "$(recalled vpn)" ""
}

@test "conflict copies are recalled once, and reported" {
  store 'The VPN needs a token'
  cp "$NOTE" "${NOTE%.md} 2.md"
  write_note plain.md <<<'The printer is upstairs'
  write_note plain.sync-conflict-20270101-120000-ABCDEFG.md <<<'The printer is up the stairs'
  assert_equal "$(recalled 'vpn printer' | sort)" $'The VPN needs a token\nThe printer is upstairs'
  assert_equal "$(mem sync 2>&1 | grep -c 'is not recalled, since')" 2
  rm "$NOTE"
  assert_equal "$(field "$ID" path)" "${NOTE%.md} 2.md"
  assert_equal "$(recalled vpn)" 'The VPN needs a token'
}

@test "any text comes back as it was, and any edit keeps every other byte" {
  py props/notes.py
  py props/fenced.py
}

@test "a copy that was rewritten is a memory of its own, and outlives a purge of the original" {
  store 'The VPN needs a token'
  for copy in 'Lunch is at noon' 'Giraffes are tall'; do sed "s/The VPN needs a token/$copy/" "$NOTE" | write_note "${copy%% *}.md"; done
  assert_equal "$(recalled lunch)|$(recalled vpn)" 'Lunch is at noon|The VPN needs a token'
  mem edit 80-memory/Lunch.md --tag food
  assert_equal "$(field 80-memory/Lunch.md tags)|$(field "$ID" tags)" '["food"]|[]'
  mem forget --purge "$ID"
  rm -r "$CACHE"
  assert_equal "$(recalled 'lunch giraffes vpn' | sort)" $'Giraffes are tall\nLunch is at noon'
}

@test "prose between two rules is not a header, and the project global is no project" {
  printf -- '---\n\nAn otter\n\n---\nswims\n' | write_note rule.md
  printf -- '---\nproject: Global\n---\nA walrus\n' | write_note global.md
  assert_equal "$(mem-recall 'otter walrus' 2>&1 | grep -c -e 'An otter' -e 'A walrus' -e header)" 2
}

@test "a note is found by its aliases, and shown with a title that its text needs" {
  printf -- '---\naliases: [numbat]\n---\n# Staging database host\n\ndb7.internal\n' | write_note host.md
  assert_equal "$(recalled numbat)" db7.internal
  assert_contains "$(mem-recall --inject 'what is the staging database host?')" '] db7.internal — Staging database host ('
}

@test "a linked folder is named" {
  store 'The VPN needs a token'
  ln -s "$TMP/work" "$VAULT/80-memory/shared"
  assert_contains "$(mem-recall vpn 2>&1)" "shared: it is a symbolic link"
}

@test "code can be copied from a note, in a list or a quote too, and what plugins run there is still defused" {
  script=$'# strip it\nf=app.tar.gz\nif [[ -n $f ]]; then echo "<b>${f%%.*}" #ok\nfi'
  text=$'So:\n```bash\n'$script$'\n```\n1. Then\n\t```sh\n\tcat <in\n\t```\n\n> ```\n> ![a]\n> ```\n\nIt gives `List<String>`, not <b> or `= 1`\n```\n<% x %>\n## Context\n```'
  store "$text"
  assert_equal "$(sed -n '/^```bash/,/^```$/p' "$NOTE" | sed '1d;$d' | bash)" '<b>app'
  for kept in "$script" 'cat <in' '> ![a]' '`List<String>`'; do assert_contains "$(cat "$NOTE")" "$kept"; done
  for acts in 'not <b>' '`= 1' '<%' $'## Context\n```'; do refute_contains "$(cat "$NOTE")" "$acts"; done
  assert_equal "$(field "$ID" text)" "$text"
}

@test "code cannot get out through a fence that is left open, a stray backtick, a table or an edit" {
  for text in $'```\n<img a>' $'a `\nb `<img a>`' '\`<img a>`' $'|`a|<img a>`|\n|-|-|' $'- ```\n<img a>\n  ```' $'a\n    ~~~\n    <img a>\n    ~~~'; do
    store "$text" --title Title --context $'```\n<b>\n```'
    refute_contains "$(cat "$NOTE")" '<img'
    assert_equal "$(field "$ID" text)" "$text"
  done
  store $'```\n<img a>\n```' --title Title
  mem edit "$ID" --text '<img a>'
  refute_contains "$(cat "$NOTE")" '<img'
  write_note open.md <<<$'## Content\n```\nleft open'
  mem edit 80-memory/open.md --context $'```\n<img a>\n```'
  refute_contains "$(cat "$VAULT/80-memory/open.md")" '<img'
}

@test "a secret in a note's name or folder goes nowhere, and the note is recalled, edited and linked" {
  secret=ghp_$(printf 'aB3dE5fG7h%.0s' 1 2 3)123456
  write_note "facts/ci $secret.md" <<<'The CI bot has access'
  write_note "$secret/deploy.md" <<<'The deploy bot has access'
  store 'Bots are reviewed yearly'
  start_fake_mem0
  {
    mem-recall access && mem-recall --json access
    mem edit "$VAULT/80-memory/facts/ci $secret.md" --tag bots
    shown=$(mem-recall --json deploy | json 'j["results"][0]["path"]')
    mem edit "$shown" --importance high
    mem link "$ID" "$shown"
    mem sync && mem core && mem reflect && mem export && mem export --format dot
    mem doctor || true
  } >"$TMP/said" 2>&1
  refute_stored "$secret" "$HOME" "$TMP/said"
  assert_equal "$(grep -c 'has a secret where this says REDACTED; rename it' "$TMP/said")" 2
  assert_contains "$(cat "$VAULT/80-memory/facts/ci $secret.md")" '  - bots'
  assert_contains "$(cat "$VAULT/80-memory/$secret/deploy.md")" 'importance: high'
  mv "$VAULT/80-memory/$secret" "$VAULT/80-memory/bots"
  mem maintain
  assert_contains "$(cat "$NOTE")" '[[80-memory/bots/deploy]]'
  mem setup --vault "$TMP/notes"
  mem forget --purge "$TMP/notes/80-memory/facts/ci $secret.md"
  assert_equal "$(find "$TMP" -name "*$secret*")" ""
}

@test "a fence ends only where a line starts with one, whatever its length" {
  printf '## Content\n```sh\n# end it with ```\n# then deploy\n```\nzebra\n~~~~~~\n~~~\n\n## Private\nkept\n' | write_note fence.md
  assert_contains "$(field 80-memory/fence.md text)" zebra
  mem edit 80-memory/fence.md --text new
  assert_contains "$(cat "$VAULT/80-memory/fence.md")" $'## Private\nkept'
}
