#!/usr/bin/env bats
# mem-capture --docs: a project's documentation in history.

load support/sandbox
load support/capture

names() { mem-recall --history --json --quiet --limit 50 "$@" | json '" ".join(sorted({hit["name"] for hit in j["results"]}))'; }

make_files() {
  mkdir -p docs build node_modules/x
  for name in README docs/guide.md docs/api.rst docs/local.md build/out.md node_modules/x/README.md main.py requirements.txt; do
    echo "about the heron" >$name
  done
  echo "a heron elsewhere" >"$TMP/outside.md"
  ln -s "$TMP/outside.md" link.md
  echo build/ >.gitignore
  printf 'local.md\r\n' >docs/.gitignore
}

@test "docs are captured for their project, without code, links or what git ignores" {
  repo billing git@example.com:acme/billing.git
  make_files
  assert_equal "$(mem-capture --docs .)" "captured 3 docs"
  assert_equal "$(names heron)" "README docs/api.rst docs/guide.md"
  assert_equal "$(mem-recall --history heron --json | json 'j["results"][0]["role"]')" doc
  cd "$TMP"
  assert_equal "$(names heron)" ""
}

@test ".gitignore is honoured outside a repository too" {
  make_files
  mem-capture --docs .
  assert_equal "$(names heron)" "README docs/api.rst docs/guide.md"
}

@test "edits and deletions are followed, and a dry run or an unchanged folder changes nothing" {
  repo billing
  echo "about otters" >one.md
  echo "about badgers" >two.md
  git add .
  mem-capture --docs .
  before=$(snapshot "$STATE")
  touch one.md
  assert_equal "$(mem-capture --docs .)" "nothing new"
  echo "about moles" >one.md
  rm two.md
  assert_equal "$(mem-capture --docs . --dry-run --json | json '[j["docs"], j["docs_removed"]]')" "[1, 1]"
  assert_equal "$(snapshot "$STATE")" "$before"
  mem-capture --docs .
  assert_equal "$(names otters badgers)" ""
  assert_equal "$(names moles)" one.md
}

@test "a second clone repeats nothing, and a repository inside another keeps its docs" {
  for clone in one two; do
    repo $clone git@example.com:acme/billing.git
    echo "about otters" >README.md
    mem-capture --docs .
  done
  repo two/inner
  echo "inner otters" >INNER.md
  mem-capture --docs .
  mem-capture --docs ..
  assert_equal "$(mem-recall --history otters --all-projects --json | json 'len(j["results"])')" 2
}

@test "a doc is cut at its headings, loses its secrets and private spans, and gives no memory" {
  token=ghp_$(printf 'aB3%.0s' {1..12})
  # shellcheck disable=SC2016  # a code fence
  printf '\357\273\277# Guide\r\n\r\n## Keys\r\nRemember that we use %s\r\n```\r\n# a comment\r\n```\r\n## Moles\r\nDig<private>hush</private>\r\n' "$token" >guide.md
  assert_equal "$(captured --docs .)" "[]"
  session=$(found moles --limit 1)
  assert_equal "$(staged "${session%:*}" | json '[len(j), j[0].split("\n")[0], j[1]]')" '[2, "# Guide", "## Moles\nDig"]'
  refute_stored "$token"
}

@test "a doc that is not text is named and the rest are captured, and a missing folder is an error" {
  printf 'caf\351' >latin.md
  echo "about otters" >good.md
  run mem-capture --docs .
  assert_contains "$output" "latin.md is not UTF-8"
  assert_equal "$(names otters)" good.md
  run mem-capture --docs nowhere
  assert_status 1
  assert_equal "$output" "mem-capture: $PWD/nowhere: no such file or directory"
}

@test "an excluded or forgotten doc is not captured" {
  mkdir hr
  echo "quokka salaries" >hr/pay.md
  echo "about quokkas" >one.md
  export MEM_EXCLUDE=$PWD/hr
  mem-capture --docs .
  session=$(found quokkas)
  mem forget --session "${session%:*}"
  echo "more quokkas" >>one.md
  mem-capture --docs .
  refute_stored quokka
}

@test "the rest of a vault can be global, a folder in it one project's, and its memories are left out" {
  mem-store 'The heron key is in the safe' --project secret --quiet
  mkdir "$VAULT/billing"
  echo "a heron at the pond" >"$VAULT/birds.md"
  echo "heron invoices" >"$VAULT/billing/plan.md"
  repo billing git@example.com:acme/billing.git
  mem-capture --docs "$VAULT" --global
  mem-capture --docs "$VAULT/billing" --project billing
  assert_equal "$(names heron)" "birds.md plan.md"
  repo other
  assert_equal "$(names heron)" "birds.md"
  assert_equal "$(mem maintain --json | json 'j["docs"]')" '{"captured": 0, "removed": 0}'
  assert_equal "$(mem-capture --docs "$VAULT")" "nothing new"
  assert_equal "$(names heron)" "birds.md"
  mem-capture --docs "$VAULT" --project elsewhere
  assert_equal "$(names heron) / $(names heron --project elsewhere)" " / birds.md"
}

@test "a doc that moves to a project is not said to be removed, and the project is named" {
  mkdir -p "$HOME/Notes/billing"
  echo "Invoices are rounded by the heron rule" >"$HOME/Notes/billing/plan.md"
  assert_equal "$(mem-capture --docs "$HOME/Notes" --global)" "captured 1 doc for every project"
  assert_equal "$(mem-capture --docs "$HOME/Notes/billing" --project billing)" "captured 1 doc for the project billing"
  assert_contains "$(mem-recall heron rule --project billing 2>&1)" "a past session or a doc does"
}

@test "two global folders keep their files of one name apart" {
  mkdir one two
  echo "about otters" >one/README.md
  echo "more otters" >two/README.md
  mem-capture --docs one --docs two --global
  assert_equal "$(mem-recall --history otters --json | json 'len(j["results"])')" 2
}

@test "mem maintain follows a remembered folder from anywhere, until it is removed" {
  mkdir notes
  echo "about otters" >notes/one.md
  echo "about badgers" >notes/two.md
  mem-capture --docs notes --global --dry-run
  assert_equal "$(mem maintain --json | json '"docs" in j')" false
  mem-capture --docs notes --global
  echo "about moles" >notes/one.md
  echo "more moles" >notes/three.md
  printf 'caf\351' >notes/latin.md
  rm notes/two.md
  repo other
  run -0 mem maintain
  assert_contains "$output" "docs: 2 captured, 1 removed"
  assert_contains "$output" "latin.md is not UTF-8"
  assert_equal "$(mem maintain --quiet 2>&1)" ""
  assert_equal "$(names otters badgers) / $(names moles)" " / one.md three.md"
  run -1 mem-capture --docs "$TMP/work/notes/inner" --remove
  assert_contains "$output" "is read as part of $TMP/work/notes"
  mem-capture --docs "$TMP/work/notes" --remove
  mem maintain
  assert_equal "$(names moles)" ""
}

@test "a remembered folder that is away keeps its docs, and doctor says how to remove them" {
  mkdir notes
  echo "about otters" >notes/one.md
  mem-capture --docs notes --global
  mv notes away
  assert_equal "$(mem maintain --quiet 2>&1)" ""
  assert_equal "$(names otters)" one.md
  assert_contains "$(mem doctor)" "mem-capture --docs $PWD/notes --remove"
  assert_equal "$(mem-capture --docs notes --remove)" "removed 1 doc"
}

@test "of two remembered clones the last named gives a doc, and mem maintain does not switch between them" {
  for clone in one two; do
    repo $clone git@example.com:acme/billing.git
    echo "otters of $clone" >README.md
    mem-capture --docs .
  done
  assert_equal "$(mem maintain --json | json 'j["docs"]["captured"]')" 0
  assert_contains "$(mem-recall --history otters)" "otters of two"
}

@test "--project, --global and --remove need --docs" {
  run -2 mem-capture --global
  assert_contains "$output" "go with --docs DIR"
}
