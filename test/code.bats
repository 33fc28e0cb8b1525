# Memories follow the files that they name through git's renames, and are stale once those are gone.

load support/sandbox
load support/hooks

setup() {
  sandbox
  repo billing https://example.com/acme/billing
  mkdir -p src/tax docs
  for file in src/app.py src/tax/vat.py src/tax/duty.py docs/guide.md; do seq -f "$file %g" 30 >"$file"; done
  commit
}
teardown() { workers_are_done; }

store() { mem-store "$@" --json | json 'j["id"]'; }
commit() { git add --all && git commit --quiet --message change; }
check() { (cd "$TMP/work" && mem maintain --quiet); }
field() { mem show "$1" --json | json "j['$2']"; }
opens() {
  SESSION=s$RANDOM payload claude-PostToolUse-read | json "{**j, 'tool_input': {'file_path': '$PWD/$1'}}" | mem hook claude
}

@test "a path, a folder, a glob and a name in the text follow renames, also after an edit" {
  file=$(store 'Keep it free of globals' --path src/app.py)
  folder=$(store 'Rates come from the ledger' --path src/tax/ --path '/src/tax/*.py')
  store 'Spelling in guide.md is British'
  git mv src/app.py src/main.py && git mv src/tax levies && git mv docs/guide.md 'docs/manual.md' && commit
  git mv src/main.py 'src/entrée point.py' && commit
  check
  mem edit "$file" --importance high --quiet
  assert_equal "$(field "$file" paths)$(field "$file" stale)" '["src/entrée point.py"][]'
  assert_equal "$(field "$folder" paths)" '["levies/", "levies/*.py"]'
  assert_contains "$(opens 'src/entrée point.py' | json 'j["hookSpecificOutput"]')" 'globals [for src/entrée point.py]'
  assert_contains "$(opens levies/vat.py)" 'Rates come from'
  assert_contains "$(opens docs/manual.md)" 'British [guide.md is now docs/manual.md]'
}

@test "the stale view lists a memory whose file is gone, until the file is back" {
  id=$(store 'Keep it free of globals' --path src/app.py)
  other=$(store 'Rates come from the ledger' --path src/tax/vat.py)
  git rm --quiet src/app.py && git mv src/tax levies && commit
  check
  assert_contains "$(cat "$VAULT/80-memory/Memories.base")" "[\"$id\"].contains(note.id)"
  refute_contains "$(cat "$VAULT/80-memory/Memories.base")" "$other"
  git revert --no-edit HEAD && check
  refute_contains "$(cat "$VAULT/80-memory/Memories.base")" "$id"
}

@test "the core page marks a memory whose file is gone" {
  store 'Never import from src/app.py' --path src/app.py
  git rm --quiet src/app.py && commit
  check
  assert_contains "$(cat "$VAULT/80-memory/CORE.md")" "src/app.py is gone"
}

@test "a deleted file marks its memories and ranks them lower, until it is back" {
  gone=$(store 'Invoice totals round up' --path src/app.py)
  store 'Invoice totals are shown with two decimals in mails'
  named=$(store 'Never import src/app.py from a test')
  assert_contains "$(mem-recall 'invoice totals' --limit 1)" 'round up'
  git rm --quiet src/app.py && commit && check
  assert_equal "$(field "$gone" stale)$(field "$named" stale)" '["src/app.py is gone"]["src/app.py is gone"]'
  assert_contains "$(mem-recall 'invoice totals' --limit 1)" 'two decimals'
  assert_contains "$(mem list)" '[fact, stale] Invoice totals round up'
  assert_contains "$(send claude-SessionStart)" 'round up [for src/app.py] [stale: src/app.py is gone]'
  touch src/app.py
  assert_equal "$(field "$gone" stale)" '[]'
}

@test "another branch, a sparse checkout, a missing clone and a file that never was retire nothing" {
  git switch --quiet --create feature
  echo new >src/new.py && git rm --quiet docs/guide.md && commit
  store 'One' --path src/new.py --path docs/guide.md --path src/tax --path src/planned.py --path 'src/*.{py,rs}'
  store 'Global rule' --global --path src/app.py
  stale() { check && mem list --all-projects --json | json 'sum((m["stale"] for m in j["results"]), [])'; }
  assert_equal "$(stale)" '[]'
  git switch --quiet main
  git sparse-checkout set docs
  assert_equal "$(stale)" '[]'
  git sparse-checkout disable
  git rm --quiet src/app.py && commit
  git merge --quiet --no-edit feature
  assert_equal "$(stale)" '["docs/guide.md is gone"]'
  cd "$TMP/work" && mv "$TMP/billing" "$TMP/away"
  assert_equal "$(stale)" '[]'
}

@test "a text about a file's removal is not stale" {
  git rm --quiet src/app.py && commit
  id=$(store 'We removed app.py, so do not bring it back')
  check
  assert_equal "$(field "$id" stale)" '[]'
}

@test "a prompt leaves git to the worker, which runs once for each commit" {
  id=$(store 'Keep it free of globals' --path src/app.py)
  git mv src/app.py src/main.py && commit
  printf '#!/bin/sh\necho >>"%s/ran"\nexec "%s" "$@"\n' "$TMP" "$(command -v git)" >"$TMP/bin/git" && chmod +x "$TMP/bin/git"
  opens src/app.py && mem-recall globals
  [ ! -e "$TMP/ran" ]
  prompt hello && workers_are_done
  assert_equal "$(field "$id" paths)" '["src/main.py"]'
  rm "$TMP/ran"
  prompt again && workers_are_done
  [ ! -e "$TMP/ran" ]
}

@test "a purge leaves no name that git was asked about" {
  id=$(store 'Never import docs/guide.md')
  git rm --quiet docs/guide.md && commit && check
  mem forget "$id" --purge --quiet
  refute_stored guide.md
}
