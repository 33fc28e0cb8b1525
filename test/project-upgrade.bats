#!/usr/bin/env bats
# What releases 0.1 and 0.2 carried to a changed origin.
load support/sandbox
load support/notes
load support/projects

OLD=example.com/acme/template NEW=example.com/acme/new

# old_note NAME PROJECT DAY [HEADER LINE]: a memory that was made on that day.
old_note() { printf -- '---\ntype: memory\nid: m-%s\nproject: %s\ncreated: %s\n%s\n---\nThe build of %s\n' "$1" "$2" "$3" "${4-}" "$1" | write_note "facts/$1.md"; }

# old_link KIND ONE OTHER BEFORE [IDS] [REVISION]: a link as release 0.2 wrote it.
old_link() {
  printf -- '---\ntype: memory-project-link\nkind: %s\none: %s\nother: %s\nclone: "1-1"\nbefore: "%s"\nids: %s\nrevision: "%s"\ntime: "%sT12:00:00.000Z"\n---\n' \
    "$1" "$2" "$3" "$4" "${5-}" "${6-0}" "$4" | write_note "project-links/$1-$RANDOM$RANDOM.md"
}

# old_session NAME PROJECT DAY: a staged session.
old_session() {
  mkdir -p "$STATE/vaults/default/stage/sessions"
  echo '{"role": "user", "content": "The zebra of '"$1"'", "timestamp": "'"$3"'T10:00:00Z", "project": "'"$2"'"}' >"$STATE/vaults/default/stage/sessions/$1.jsonl"
}

# old_log NAME...: the lines that release 0.1 logged when it saw this repository under these names.
old_log() {
  mkdir -p "$STATE"
  python3 -c '
import os, sys
for name in sys.argv[1:]:
    print(os.stat(".git").st_ino, "-", os.stat(".git/description").st_mtime_ns, "\t", name, sep="")' "$@" >>"$STATE/projects"
}

a_template_and_its_copy() {
  old_note early $OLD 2026-01-01 && old_note listed $OLD 2026-02-01 && old_note late $OLD 2026-03-01 && old_note copy $NEW 2026-03-01
  old_link moved $OLD $NEW 2026-02-01 m-listed
}

builds() { recalled build --limit 20 "$@" | sed 's/.* //' | sort | paste -sd ' ' -; }

@test "a copy keeps what was carried, the template keeps all that it had, and neither sees the other's later memories" {
  a_template_and_its_copy
  old_session early $OLD 2026-01-01 && old_session late $OLD 2026-03-01
  repo template git@example.com:acme/template.git && store 'The build of today'
  assert_equal "$(builds)" 'early late listed today'
  assert_equal "$(recalled --history zebra | sort)" $'The zebra of early\nThe zebra of late'
  repo new git@example.com:acme/new.git
  assert_equal "$(builds)|$(undecided)" 'copy early listed|'
  assert_equal "$(recalled --history zebra)" 'The zebra of early'
  assert_equal "$(mem list --all-projects | wc -l | tr -d ' ')" 5
  assert_contains "$(mem-store 'The build of Bazel' --supersedes m-early 2>&1)" "$OLD has m-early too, and would lose it"
  mem project --part template
  assert_equal "$(builds)|$(builds --project $OLD)" 'copy|early late listed today'
}

@test "two machines that each upgrade one vault write the same files" {
  a_template_and_its_copy && copy_vault home laptop
  for name in home laptop; do machine $name && mem list; done
  diff -r "$TMP/home/.local/share/memkit/vault" "$VAULT"
  copy_vault laptop third && before=$(snapshot "$VAULT") && mem list
  assert_equal "$(snapshot "$VAULT")" "$before"
}

@test "each of two copies keeps its own part, and a move that was undone or parted carries nothing" {
  a_template_and_its_copy
  old_link moved $OLD example.com/acme/second 2026-04-01
  old_link moved $OLD example.com/b/shop 2026-04-01 && old_link undone $OLD example.com/b/shop 2026-04-01 '' 1
  old_link moved $OLD example.com/c/shop 2026-04-01 && old_link parted example.com/c/shop $OLD 2026-04-02
  assert_equal "$(builds --project $NEW)|$(builds --project second)" 'copy early listed|early late listed'
  assert_equal "$(builds --project example.com/b/shop)$(builds --project example.com/c/shop)" ""
}

@test "a sub-folder's paths still start where it lay" {
  old_note src /gone/app/src 2026-01-01 'paths: [a.py]'
  old_link moved /gone/app/src $NEW 2026-02-01 && old_link moved /gone/app $NEW 2026-02-01
  repo new git@example.com:acme/new.git
  assert_equal "$(opens src/a.py)|$(opens a.py)" 'The|'
}

@test "an old export and an old vault import with what their links carried" {
  a_template_and_its_copy
  echo '{"format": "memkit", "version": 1, "project_links": [{"kind": "moved", "one": "'$OLD'", "other": "'$NEW'", "before": "2026-02-01"}],
    "memories": [{"id": "m-1", "text": "The build of early", "project": "'$OLD'", "created": "2026-01-01"},
    {"id": "m-2", "text": "The build of late", "project": "'$OLD'", "created": "2026-03-01"}]}' >"$TMP/export.json"
  for source in "$TMP/export.json" "$VAULT"; do
    machine "from-$(basename "$source")" && mem import "$source"
    assert_contains "$(builds --project $NEW)" early && refute_contains "$(builds --project $NEW)" late
    assert_contains "$(builds --project $OLD)" 'early late'
    assert_equal "$(mem import --json "$source" | json 'j["items"] - j["unchanged"]')" 0
  done
}

@test "the upgrade waits for a vault that is away" {
  named_vault && a_template_and_its_copy && mv "$VAULT" "$VAULT.away"
  mem-recall build || true
  mv "$VAULT.away" "$VAULT"
  assert_equal "$(builds --project $NEW)" 'copy early listed'
}

@test "a change that release 0.1 logged reaches other machines, and one onto another project is left to the user" {
  old_note early $OLD 2026-01-01 && old_note secret example.com/a/app 2026-01-01
  repo new git@example.com:acme/new.git && old_log $OLD $NEW
  repo b git@example.com:b/shop.git && old_log example.com/b/shop
  repo a git@example.com:b/shop.git && old_log example.com/a/app example.com/b/shop
  assert_equal "$(undecided)|$(builds)" 'example.com/a/app|'
  copy_vault home laptop && cd ../new
  assert_equal "$(builds)" early
}

@test "a folder that had memories before the upgrade keeps them when it becomes a repository, unless it was gone" {
  repo other git@example.com:acme/other.git && old_log example.com/acme/other
  mkdir "$TMP/app" && old_note early "$TMP/app" 2026-01-01 && old_note gone "$TMP/gone" 2026-01-01 && mem list
  repo app git@example.com:acme/app.git && assert_equal "$(builds)" early
  repo gone && assert_equal "$(builds)|$(undecided)" "|$TMP/gone"
}

@test "what release 0.1 filed under a repository at HOME is named in plain folders, and only there" {
  old_note early example.com/me/dotfiles 2026-01-01
  repo home git@example.com:me/dotfiles.git && old_log example.com/me/dotfiles
  assert_equal "$(builds)" early
  mkdir one && cd one && assert_equal "$(undecided)" example.com/me/dotfiles
  repo home/app && assert_equal "$(undecided)" ""
}

@test "a move that held in one clone only is left to the user, and a path that a repository left is not reused" {
  old_note early $OLD 2026-01-01 && old_note plain "$TMP/new" 2026-01-01 && old_link moved "$TMP/new" $NEW 2026-02-01
  repo new git@example.com:acme/new.git && old_log "$TMP/new" && clone=$(cut -f 1 "$STATE/projects")
  mkdir -p "$STATE/vaults/default/projects"
  printf 'seen\t%s\t%s\t%s\t\t\t0\t2026\t\t\t\nmoved\t%s\t%s\t%s\t2026-02-01\t\t0\t2026\t\tyes\t9999\n' \
    $NEW "$PWD" "$clone" $OLD $NEW "$clone" >"$STATE/vaults/default/projects/local-links"
  assert_equal "$(builds)|$(undecided)" "plain|$OLD"
  cd "$TMP" && mv new moved && mkdir new && cd new && assert_equal "$(builds)" ""
}
