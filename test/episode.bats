load support/sandbox
load support/upkeep

committed() {
  repo billing https://example.com/acme/billing
  echo one >'schéma one.sql'
  git add .
  git commit --quiet -m "${1:-Add the schema}"
  git checkout --quiet -b invoices
  echo two >draft.sql
}

episodes() { find "$VAULT/80-memory/episodes" -name '*.md' | wc -l | tr -d ' '; }

@test "an episode links the memory, with the branch, commit message and changed files" {
  committed
  changes_nothing mem-store 'Billing uses PostgreSQL' --episode --dry-run
  path=$(GIT_DIR=$TMP/elsewhere mem-store 'Billing uses PostgreSQL' --episode --json | json 'j["episode"]')
  assert_contains "$path" "$VAULT/80-memory/episodes/$(date +%F)-stored-"
  assert_equal "$(sed -n '/^## /,$p' "$path" | sed 's/-[0-9a-f]*|/|/')" "## Memories
- [[80-memory/facts/billing-uses-postgresql|Billing uses PostgreSQL]]

## Repository
- branch: invoices
- commit $(git rev-parse --short=12 HEAD): Add the schema

## Changed in that commit
- \`schéma one.sql\`

## Changed since
- \`draft.sql\`"
  assert_equal "$(mem-recall 'draft branch' --json | json 'j["results"]')" "[]"
}

@test "repeating the command writes no second episode, and a new commit does" {
  committed
  mem-store 'Billing uses PostgreSQL' --episode
  changes_nothing mem-store 'Billing uses PostgreSQL' --episode
  git commit --quiet --allow-empty -m Later
  mem-store 'Billing uses PostgreSQL' --episode
  assert_equal "$(episodes)" 2
}

@test "two machines never pick one name" {
  first=$(mem-store 'Billing uses PostgreSQL' --episode --json | json 'j["episode"]')
  machine laptop
  second=$(mem-store 'Billing uses PostgreSQL' --episode --json | json 'j["episode"]')
  [ "${first##*/}" != "${second##*/}" ]
  refute_contains "$(cat "$second")" Repository
}

@test "it works before the first commit, and when git is broken" {
  repo fresh
  assert_contains "$(cat "$(mem-store 'One' --episode --json | json 'j["episode"]')")" "- branch: main"
  printf '#!/bin/sh\nexit 1\n' >"$TMP/bin/git"
  chmod +x "$TMP/bin/git"
  mem-store 'Two' --episode
  assert_equal "$(episodes)" 2
}

@test "a commit message is inert and has no secrets, and a purge drops the memory's line" {
  committed 'Log in with <% x %> at https://root:hunter2hunter2@db.example.com'
  id=$(remember 'The zanzibar gateway is slow' --episode)
  refute_stored hunter2hunter2
  refute_stored '<%' "$VAULT"
  mem forget "$id" --purge
  refute_stored zanzibar
  assert_equal "$(find "$HOME" -name '*zanzibar*')" ""
}

@test "without the vault the memory is staged, and the missing episode is named" {
  MEM_VAULT=$TMP/unmounted run -0 mem-store 'Billing uses PostgreSQL' --episode
  assert_contains "$output" "the episode was not written"
  assert_contains "$output" "staged m-"
}

@test "a purge finds the episode's line after the note was renamed and reworded" {
  id=$(remember 'The zanzibar gateway is slow' --episode)
  mem edit "$id" --text 'The gateway is slow'
  mv "$(note_of "$id")" "$VAULT/80-memory/gateway.md"
  mem forget "$id" --purge
  refute_stored zanzibar
}
