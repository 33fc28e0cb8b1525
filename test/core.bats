load support/sandbox
load support/upkeep

many() {
  python3 -c '
import json
for n in range(400):
    category = ("preference", "fact", "decision", "entity", "other")[n % 5]
    print(json.dumps({"text": f"Note {n} " + "about a subject of some length " * (n % 9), "category": category,
                      "project": None if n % 3 else f"project-{n % 60}", "kind": "procedure" if n % 7 == 0 else None}))' |
    mem-store --jsonl - --quiet
}

@test "CORE.md links the strongest memories by category, and procedures apart" {
  cd "$HOME"
  remember_aged 900 'The old wiki is gone'
  strong=$(remember 'Never touch the production database' --importance critical --category fact)
  steps=$(remember 'Release' --step 'tag it')
  mem edit "$steps" --outcome success
  mem forget "$(remember 'An archived thing')"
  changes_nothing mem core --dry-run
  assert_equal "$(mem core)" "written $VAULT/80-memory/CORE.md
written $VAULT/80-memory/IDENTITY.md
written $VAULT/80-memory/Memories.base"
  page=$(cat "$VAULT/80-memory/CORE.md")
  assert_contains "$page" "## Facts
- [[80-memory/facts/never-touch-the-production-database-${strong:2:8}|Never touch the production database]]
- [[80-memory/facts/the-old-wiki"
  assert_contains "$page" "## Key procedures
- [[80-memory/other/release-${steps:2:8}|Release]] Steps: 1. tag it (worked 1 of 1 times)"
  refute_contains "$page" archived
  changes_nothing mem core
  assert_equal "$(mem list --json | json 'len(j["results"])')" 3
}

@test "the pages keep within their budgets, with every section filled" {
  many
  mem core
  size=$(wc -c <"$VAULT/80-memory/CORE.md")
  ((size > 6000 && size <= 9000)) || fail "CORE.md has $size bytes"
  [ "$(wc -c <"$VAULT/80-memory/IDENTITY.md")" -le 3000 ]
  refute_contains "$(cat "$VAULT/80-memory/CORE.md")" "Nothing yet"
}

@test "the pages stay out of git, and the user's ignore lines and own page are kept" {
  remember 'Billing uses PostgreSQL'
  git init --quiet "$VAULT"
  mem core
  assert_equal "$(git -C "$VAULT" status --porcelain -uall | grep -v facts/)" ""
  printf '*.bak\r\ndrafts/' >"$VAULT/80-memory/.gitignore"
  mem core
  refute_contains "$(git -C "$VAULT" status --porcelain -uall)" CORE.md
  echo 'My own page' >"$VAULT/80-memory/CORE.md"
  run -0 mem core
  assert_contains "$output" "skipped $VAULT/80-memory/CORE.md"
  assert_equal "$(cat "$VAULT/80-memory/CORE.md")" 'My own page'
  assert_contains "$(git -C "$VAULT" status --porcelain -uall)" CORE.md
  assert_equal "$(grep -v '^#' "$VAULT/80-memory/.gitignore")" $'*.bak\r\ndrafts/\r\n/IDENTITY.md\r\n/REFLECTION.md\r\n/Memories.base\r'
  changes_nothing mem core
}

@test "stored text is inert on a page, and a purge leaves no trace of it" {
  id=$(remember 'I keep <% tp.run() %> and ![x](http://example.com/x) in my zanzibar notes, which go on for so long that a summary cuts them short')
  mem core
  refute_stored '<%' "$VAULT"
  refute_stored '![' "$VAULT"
  mem forget "$id" --purge
  refute_stored zanzibar
}

@test "the identity has the profile, the projects, working patterns and preferences" {
  remember 'I live in Lisbon' --global
  remember 'I prefer tabs'
  remember 'Ship one' --step 'tag it' --project one
  remember 'Ship two' --step 'tag it' --project two
  mem core
  for text in 'I live in Lisbon' '- two: 1 memory' 'Ship two' 'I prefer tabs'; do
    assert_contains "$(cat "$VAULT/80-memory/IDENTITY.md")" "$text"
  done
}

@test "refreshing rewrites only the pages that changed" {
  cd "$HOME"
  remember 'Billing uses PostgreSQL'
  mem core
  remember 'Invoices are append only'
  assert_equal "$(evaluate 'pages.refresh_pages(w)')" "$VAULT/80-memory/CORE.md"
  mem reflect
  mem-recall invoices
  assert_equal "$(evaluate 'pages.refresh_pages(w)')" "$VAULT/80-memory/REFLECTION.md"
}

@test "a missing vault is named, and not made" {
  MEM_VAULT=$TMP/unmounted run -1 mem core
  assert_contains "$output" "vault $TMP/unmounted is missing"
  [ ! -e "$TMP/unmounted" ]
}

@test "others write while the pages are worked out, and what they purge meanwhile is not written" {
  secret=$(remember 'The cellar door sticks')
  remember 'Billing uses PostgreSQL'
  PYTHONPATH=$ROOT/lib python3 -c '
import subprocess, sys
from memkit.upkeep import digests, pages
from memkit.workspace import Workspace

def overtaken(*arguments, core=digests.core):
    subprocess.run(["mem", "forget", "--purge", sys.argv[1]], check=True, timeout=60)
    return core(*arguments)

digests.core = overtaken
pages.write_core(Workspace())' "$secret"
  assert_contains "$(cat "$VAULT/80-memory/CORE.md")" PostgreSQL
  refute_stored cellar "$VAULT"
}

@test "CORE.md marks a memory whose --path is gone, though its text names no file" {
  repo billing git@example.com:acme/billing.git
  commit() { git add --all && git -c user.name=t -c user.email=t@example.invalid commit --quiet --message files; }
  echo code >app.py && commit
  mem-store 'Keep it free of globals' --path app.py
  rm app.py && commit && mem maintain && mem core
  assert_contains "$(cat "$VAULT/80-memory/CORE.md")" 'app.py is gone'
}
