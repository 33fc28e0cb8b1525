#!/usr/bin/env bats
# shellcheck disable=SC2154  # bats sets stderr
load support/sandbox
load support/notes

@test "a preference is global, and the rest belongs to the repository" {
  repo one git@example.com:team/one.git
  store 'I prefer tabs'
  store 'Tabs are enforced by the linter'
  store 'Tabs are eight wide' --global
  repo two git@example.com:team/two.git
  assert_equal "$(recalled tabs | sort)" $'I prefer tabs\nTabs are eight wide'
  assert_equal "$(recalled linter --project https://example.com/team/one)" 'Tabs are enforced by the linter'
  assert_equal "$(recalled linter --project "$TMP/one")" 'Tabs are enforced by the linter'
  assert_equal "$(recalled linter --all-projects)" 'Tabs are enforced by the linter'
  run --separate-stderr mem-recall linter
  assert_equal "$output|$stderr" "|mem-recall: only other projects match (example.com/team/one); add --all-projects"
}

@test "every spelling of an origin is one project, without its credentials" {
  number=0
  for origin in git@Example.com:Team/app.git https://bot:s3cr3tvalue@example.com/team/app/ ssh://git@example.com:2222/team/app; do
    repo "clone$((number += 1))" "$origin"
    mkdir deep && cd deep
    assert_equal "$(mem-store --json 'The API listens on 8080' | json 'j["project"]')" example.com/team/app
  done
  assert_equal "$(note_count)" 1
  refute_stored s3cr3tvalue
}

@test "worktrees and local clones agree, and two folders of one name do not" {
  repo a/app
  git commit --quiet --allow-empty -m start
  store 'The API listens on 8080'
  git worktree add --quiet "$TMP/tree"
  git clone --quiet . "$TMP/clone"
  for folder in tree clone; do
    cd "$TMP/$folder"
    assert_equal "$(recalled api)" 'The API listens on 8080'
  done
  repo b/app
  assert_equal "$(recalled api)" ""
}

@test "a repository that gains or changes its origin, or moves, keeps its memories" {
  repo app
  store 'The API listens on 8080'
  git remote add origin git@example.com:team/app.git
  store 'The API needs a key'
  git remote set-url origin git@example.com:team/renamed.git
  cd "$TMP" && mv app moved && cd moved
  assert_equal "$(recalled api | wc -l | tr -d ' ')" 2
  assert_equal "$(mem-store --json 'The API listens on 8080' | json 'j["action"]')" unchanged
  repo fresh-clone git@example.com:team/renamed.git
  assert_equal "$(recalled api | wc -l | tr -d ' ')" 2
}

@test "another repository made in the same place inherits nothing" {
  repo app git@example.com:team/first.git
  store 'The API listens on 8080'
  cd "$TMP" && rm -rf app
  repo app git@example.com:team/second.git
  assert_equal "$(recalled api)" ""
}

@test "a repository with an origin inherits nothing from one without that stood in its place" {
  repo app
  store 'The API listens on 8080'
  cd "$TMP" && mv app old
  repo app git@example.com:team/second.git
  assert_equal "$(recalled api)" ""
}

@test "an origin that is changed and changed back joins no projects for other clones" {
  repo app git@example.com:team/template.git
  mem list
  git remote set-url origin git@example.com:client/secret.git
  store 'The plan is a zebra'
  git remote set-url origin git@example.com:team/template.git
  assert_equal "$(recalled zebra)" 'The plan is a zebra'
  repo clone git@example.com:team/template.git
  assert_equal "$(recalled zebra)" ""
}

@test "the end of the current project's name means it, and a mistyped folder is named" {
  repo app git@example.com:acme/billing.git
  assert_equal "$(mem-store --json 'The ledger only grows' --project billing | json 'j["project"]')" example.com/acme/billing
  assert_equal "$(recalled ledger --project acme/billing)" 'The ledger only grows'
  run mem-store text --project ./typo
  assert_contains "$output" 'mem-store: ./typo is not a folder'
}

@test "a memory that supersedes another takes its scope and category" {
  store 'I prefer npm'
  repo app
  assert_contains "$(mem-store 'Uses pnpm now' --supersedes "$ID")" "(preference, global, supersedes $ID)"
}
