#!/usr/bin/env bats
# Giving a project by name, and naming, joining and parting.
load support/sandbox
load support/notes
load support/projects

@test "the end of the current project's name means it, and a mistyped folder is named" {
  repo app git@example.com:acme/billing.git
  assert_equal "$(mem-store --json 'The ledger only grows' --project billing | json 'j["project"]')" example.com/acme/billing
  assert_equal "$(recalled ledger --project acme/billing)" 'The ledger only grows'
  run mem-store text --project ./typo
  assert_contains "$output" 'mem-store: ./typo is not a folder'
}

@test "a short name means the one known project from anywhere: in flags, JSON Lines, MCP and a header" {
  repo billing git@example.com:acme/billing.git && store 'The ledger only grows'
  repo other git@example.com:acme/other.git
  assert_equal "$(recalled ledger --project Billing)" 'The ledger only grows'
  mem-store 'Ledger one' --project billing
  echo '{"text": "Ledger two", "project": "billing"}' | mem-store --jsonl -
  call store '{"text": "Ledger three", "project": "billing"}'
  mem review --confirm all
  store 'Ledger four' && mem edit "$ID" --project billing
  assert_equal "$(mem list --json --project billing | json '[each["project"] for each in j["results"]].count("example.com/acme/billing")')" 5
  printf -- '---\nproject: billing\n---\nLedger five\n' | write_note five.md
  assert_equal "$(recalled ledger)" ""
  cd ../billing && assert_contains "$(recalled ledger)" 'Ledger five'
}

@test "a short name that is new or ambiguous says so" {
  repo one git@example.com:acme/billing.git && store 'The ledger only grows'
  repo two git@example.com:rival/billing.git && store 'The ledger is edited'
  assert_equal "$(recalled ledger --project billing)" 'The ledger is edited'
  cd "$HOME"
  doubt='the project billing is ambiguous (example.com/acme/billing, example.com/rival/billing); give more of its name'
  run -2 mem-store text --project billing
  assert_equal "$output" "mem-store: $doubt"
  assert_contains "$(mem-store --jsonl - 2>&1 <<<'{"text": "t", "project": "billing"}')" "$doubt"
  assert_contains "$(call recall '{"query": "ledger", "project": "billing"}')" "$doubt"
  assert_contains "$(mem-store text --project biling 2>&1)" 'biling is a new project name'
  assert_contains "$(call store '{"text": "t", "project": "garden"}')" 'garden is a new project name'
  printf -- '---\nproject: billing\n---\nLedger five\n' | write_note five.md
  cd "$TMP/one" && assert_equal "$(recalled ledger)" 'The ledger only grows'
  assert_contains "$(mem project)" 'billing  (ambiguous, so seen in none of'
}

@test "mem project says which project this is and why, and lists the known ones" {
  mkdir "$HOME/acme" && cd "$HOME/acme" && store 'The VPN needs a token'
  repo home/acme/app git@example.com:me/old.git && store 'The API listens on 8080'
  git remote set-url origin git@example.com:me/app.git && git remote add upstream git@example.com:acme/app.git
  mem project --join old
  assert_equal "$(mem project)" "example.com/me/app: it is the origin
  is also example.com/me/old (1 memory): joined
  sees example.com/acme/app (0 memories): it is the upstream
  sees $HOME/acme (1 memory): it is a folder above this one

Known projects, with their memories
      1  $HOME/acme
      1  example.com/me/app"
}

@test "a named folder is one project with its sub-folders, at whatever path another machine has it" {
  mkdir -p "$HOME/client/docs" && cd "$HOME/client" && store 'The gateway listens on 7300'
  mem project --name acme
  assert_equal "$(mem project --name acme)" unchanged
  cd docs && assert_contains "$(mem-store 'The gateway has a manual')" 'project acme)'
  copy_vault home laptop
  mkdir "$HOME/client" "$TMP/elsewhere" && cd "$HOME/client"
  assert_equal "$(recalled gateway | wc -l | tr -d ' ')" 2
  cd "$TMP/elsewhere" && mem project --name acme
  assert_equal "$(recalled gateway | wc -l | tr -d ' ')" 2
  mem project --part acme
  assert_equal "$(recalled gateway)" ""
  cd "$HOME/client" && mem project --name ''
  assert_equal "$(mem project --json | json 'j["project"]') $(recalled gateway | wc -l | tr -d ' ')" "$HOME/client 2"
  cd "$HOME" && run -2 mem project --name home
}

@test "in a named folder, paths start at that folder" {
  mkdir -p "$HOME/client/docs" && cd "$HOME/client" && touch docs/a.md && mem project --name acme
  store 'Top one' --path docs/a.md
  cd docs && store 'Below one' --path a.md
  assert_equal "$(opens a.md)" 'Below Top'
  cd .. && assert_equal "$(opens docs/a.md)" 'Below Top'
}

@test "joined projects are one on every machine until they are parted, and no note changes" {
  for name in one two three; do repo $name git@example.com:acme/$name.git && store "The port of $name"; done
  before=$(snapshot "$VAULT/80-memory/facts")
  mem project --join one && mem project --join two
  copy_vault home laptop
  cd ../one && assert_equal "$(recalled port | wc -l | tr -d ' ')" 3
  mem project --part three
  assert_equal "$(mem project --part three)" unchanged
  copy_vault laptop home
  assert_equal "$(recalled port | sort)" $'The port of one\nThe port of two'
  cd ../three && assert_equal "$(recalled port)" 'The port of three'
  mem project --join two
  assert_equal "$(recalled port | wc -l | tr -d ' ')" 3
  assert_equal "$(snapshot "$VAULT/80-memory/facts")" "$before"
}

@test "parting holds against a later change of origin, an upstream and a folder above" {
  mkdir "$TMP/code" && cd "$TMP/code" && store 'The port of the folder'
  repo code/old git@example.com:acme/old.git && store 'The port of old'
  repo code/app git@example.com:acme/old.git && mem list
  git remote set-url origin git@example.com:acme/new.git
  mem project --part old && mem project --part ..
  assert_equal "$(recalled port)" ""
  cd ../old && git remote set-url origin git@example.com:acme/new.git && git remote add upstream git@example.com:acme/old.git
  assert_equal "$(recalled port)" ""
}

@test "a mistyped project or an unfit name is refused, and links nothing" {
  for flags in '--join nosuch' '--part nosuch' '--part .' '--join global' '--name global' '--name ./x' "--name $(printf 'n%.0s' {1..101})"; do
    # shellcheck disable=SC2086
    run -2 mem project $flags
    assert_equal "${#lines[@]}" 1
  done
  [ ! -e "$VAULT/80-memory/project-links" ]
}

@test "a damaged link is named and passed over" {
  repo app git@example.com:acme/app.git && store 'The API listens on 8080'
  printf -- '---\ntype: memory-project-link\nkind: joined\none: a\nother: b\nrevision: x\n---\n' | write_note project-links/joined-b.md
  assert_equal "$(recalled api)" 'The API listens on 8080'
  assert_contains "$(mem project 2>&1)" 'joined-b.md cannot be read as a link between projects'
}

@test "an export and an imported vault carry the links" {
  repo app git@example.com:acme/old.git && store 'The API listens on 8080'
  git remote set-url origin git@example.com:acme/new.git && mem project --join old
  mem export >"$TMP/export.json"
  for source in "$TMP/export.json" "$VAULT"; do
    machine "from-$(basename "$source")"
    mem import "$source"
    assert_equal "$(recalled api)" 'The API listens on 8080'
    assert_contains "$(mem import "$source")" '2 items: 2 unchanged'
  done
}

@test "a template and a copy whose names end alike each mean themselves, and are ambiguous elsewhere" {
  repo template git@example.com:acme/app.git && store 'The build uses Make'
  repo copy git@example.com:acme/app.git && mem list
  git remote set-url origin git@example.com:me/app.git
  assert_equal "$(goes_to app) $(goes_to acme/app)" 'example.com/me/app example.com/acme/app'
  cd ../template && assert_equal "$(goes_to app)" example.com/acme/app
  cd "$HOME" && run -2 mem-store text --project app
  assert_contains "$output" 'ambiguous (example.com/acme/app, example.com/me/app)'
}

@test "memories under a short name that turns ambiguous are named until the user says whose they are" {
  cd "$HOME" && store 'Keys are rotated on Monday' --project api
  repo mine git@example.com:acme/api.git && assert_equal "$(recalled keys)" 'Keys are rotated on Monday'
  repo theirs git@example.com:stranger/api.git && assert_equal "$(recalled keys)" ""
  cd ../mine
  for answer in "$(mem)" "$(briefing)"; do
    assert_contains "$answer" '1 memory is under api, a short name that is ambiguous; mem project --join api brings it here'
  done
  mem project --join api
  assert_equal "$(recalled keys)|$(undecided)" 'Keys are rotated on Monday|'
  cd ../theirs && assert_equal "$(recalled keys)|$(undecided)|$(goes_to api)" '||example.com/stranger/api'
}

@test "a stranger does not get a short name's memories when their project is renamed" {
  cd "$HOME" && store 'Keys are rotated on Monday' --project api
  repo mine git@example.com:acme/api.git && mem list
  git remote set-url origin git@example.com:acme/service.git
  assert_equal "$(undecided)" example.com/acme/api
  repo theirs git@example.com:stranger/api.git && assert_equal "$(recalled keys)" ""
}
