#!/usr/bin/env bats
# shellcheck disable=SC2154  # bats sets stderr
load support/sandbox
load support/notes

# copy_vault FROM TO: bring one machine's files to another, as a sync tool does, and act as that other.
copy_vault() {
  machine "$2" && mkdir -p "$VAULT"
  cp -Rn "$TMP/$1/.local/share/memkit/vault/80-memory" "$VAULT" || true # some fail for a file that is there
}

a_day_passes() { sed -i.old 's/[0-9]\{4\}\(-[-0-9T:]*\)$/2020\1/' "$STATE"/vaults/*/projects/local-links; }

# call TOOL ARGUMENTS: the answer of the MCP server.
call() { mem mcp <<<'{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "'"$1"'", "arguments": '"$2"'}}'; }

# log_as_released NAME...: the lines that version 0.1 logged when it saw this repository under these names.
log_as_released() {
  mkdir -p "$STATE"
  python3 -c '
import os, sys
for name in sys.argv[1:]:
    print(os.stat(".git").st_ino, "-", os.stat(".git/description").st_mtime_ns, "\t", name, sep="")' "$@" >>"$STATE/projects"
}

# opens FILE: the first word of each memory that a new session is given when it reads that file.
opens() {
  local call='"tool_name": "Read", "tool_input": {"file_path": "'$1'"}'
  MEM_BRIEFING_TOKENS=0 mem hook claude <<<'{"hook_event_name": "PostToolUse", "session_id": "s'$RANDOM$RANDOM'", "cwd": "'"$PWD"'", '"$call}" |
    grep -o '\- \[[a-z]*\] [A-Za-z]*' | sed 's/.* //' | sort | paste -sd ' ' -
}

# goes_to NAME: the project of a memory that is stored with that --project.
goes_to() { mem-store --json "Meant for $1" --project "$1" | json 'j["project"]'; }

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

@test "outside a repository a memory belongs to the folder, and is seen from below but not from beside or above" {
  mkdir -p "$HOME/client/docs" "$HOME/other" && cd "$HOME/client"
  assert_contains "$(mem-store 'The gateway listens on 7300')" "project $HOME/client)"
  cd docs && store 'The gateway manual is a PDF'
  assert_equal "$(recalled gateway | wc -l | tr -d ' ')" 2
  repo home/client/api git@example.com:client/api.git
  assert_equal "$(recalled gateway)" 'The gateway listens on 7300'
  cd "$HOME/client" && assert_equal "$(recalled gateway)" 'The gateway listens on 7300'
  for folder in "$HOME/other" "$HOME" /; do
    cd "$folder" && assert_equal "$(recalled gateway)" ""
  done
}

@test "HOME and / are no project, and a session there is not seen below" {
  for folder in "$HOME" /; do
    cd "$folder"
    assert_equal "$(mem-store --json "A fact from $folder" | json 'j["project"]')" null
    assert_equal "$(mem-store --json "A second fact from $folder" --project . | json 'j["project"]')" null
    assert_equal "$(mem project --json | json 'j["project"]')" null
  done
  echo '{"role": "user", "content": "Where is the zebra?", "project": "'"$HOME"'"}' >"$TMP/talk.jsonl"
  mem-capture "$TMP/talk.jsonl"
  cd "$HOME" && assert_equal "$(recalled --history zebra)" 'Where is the zebra?'
  mkdir below && cd below && assert_equal "$(recalled --history zebra)" ""
}

@test "a repository at HOME does not swallow the folders under it" {
  repo home git@example.com:me/dotfiles.git
  assert_equal "$(mem-store --json 'The shell is zsh' | json 'j["project"]')" null
  store 'The aliases are in one file' --project example.com/me/dotfiles
  assert_equal "$(recalled aliases)" 'The aliases are in one file'
  mkdir one two && cd one && touch plan.md
  store 'The gateway listens on 7300' --path "$HOME/one/plan.md"
  assert_equal "$(field "$ID" project) $(field "$ID" paths)" "$HOME/one [\"plan.md\"]"
  cd ../two && assert_equal "$(recalled gateway aliases)" ""
  assert_contains "$(mem forget --purge "$ID" 2>&1)" "the vault's git history"
}

@test "what version 0.1 filed under a repository at HOME is still seen in plain folders, and only there" {
  repo home git@example.com:me/dotfiles.git
  store 'The gateway listens on 7300' --project example.com/me/dotfiles
  log_as_released example.com/me/dotfiles
  mkdir one && cd one && assert_equal "$(recalled gateway)" 'The gateway listens on 7300'
  repo home/app && assert_equal "$(recalled gateway)" ""
}

@test "a fork sees its upstream's memories, and neither changes nor joins them" {
  repo theirs git@example.com:acme/app.git
  store 'The API listens on 8080' && theirs=$ID
  repo fork git@example.com:me/app.git && git remote add upstream https://example.com/acme/app
  assert_equal "$(recalled api)" 'The API listens on 8080'
  before=$(cat "$NOTE")
  run -1 mem-store 'The API listens on 9090' --supersedes "$theirs"
  assert_contains "$output" "$theirs belongs to example.com/acme/app, which this project only sees"
  assert_contains "$(mem-store 'The API listens on 8080' --tag mine)" 'created'
  mine=$(mem-store --json 'The API has a zebra' | json 'j["id"]')
  run -1 mem merge "$mine" "$theirs"
  assert_equal "$(cat "$NOTE")" "$before"
  cd ../theirs && assert_equal "$(recalled api)" 'The API listens on 8080'
  cd ../fork && mem-store 'The API listens on 9090' --supersedes "$theirs" --project acme/app
  cd ../theirs && assert_equal "$(recalled api)" 'The API listens on 9090'
}

@test "a clone that becomes a fork sees all of its upstream's memories, and owns none" {
  repo fork git@example.com:acme/app.git
  store 'The API listens on 8080' && theirs=$ID
  git remote rename origin upstream && git remote add origin git@example.com:me/app.git
  store 'The API needs a key' --project example.com/acme/app
  assert_equal "$(recalled api | wc -l | tr -d ' ')" 2
  run -1 mem-store 'The API listens on 9090' --supersedes "$theirs"
}

@test "a submodule sees its superproject, also in a worktree, but a repository that only lies there does not" {
  repo ui && git commit --quiet --allow-empty -m start
  repo shop git@example.com:acme/shop.git
  git -c protocol.file.allow=always submodule --quiet add "$TMP/ui" vendor/ui && git commit --quiet -m ui
  store 'Deploys need the VPN'
  git worktree add --quiet "$TMP/tree" && git -C "$TMP/tree" -c protocol.file.allow=always submodule --quiet update --init
  for top in tree shop; do
    cd "$TMP/$top/vendor/ui" && assert_equal "$(recalled deploys)" 'Deploys need the VPN'
  done
  store 'Deploys of the kit are tags'
  cd "$TMP/shop" && assert_equal "$(recalled deploys)" 'Deploys need the VPN'
  repo shop/scratch git@example.com:other/scratch.git
  assert_equal "$(recalled deploys)" ""
}

@test "the addresses of one repository agree on Azure DevOps and Bitbucket Server" {
  number=0
  while read -r project origins; do
    for origin in $origins; do
      repo "clone$((number += 1))" "$origin"
      assert_equal "$(mem project --json | json 'j["project"]')" "$project"
    done
  done <<'END'
dev.azure.com/acme/pay/_git/api git@ssh.dev.azure.com:v3/acme/Pay/api https://acme@dev.azure.com/acme/Pay/_git/api
dev.azure.com/acme/pay/_git/api acme@vs-ssh.visualstudio.com:v3/acme/pay/api https://acme.visualstudio.com/DefaultCollection/pay/_git/api
dev.azure.com/acme/api/_git/api https://dev.azure.com/acme/_git/api https://acme.visualstudio.com/_git/api
git.example.com/pay/api ssh://git@git.example.com:7999/pay/api.git https://git.example.com/scm/PAY/api.git https://git.example.com/bitbucket/scm/pay/api.git
gitlab.com/scm/pay/api https://gitlab.com/scm/pay/api.git
END
}

@test "memories under an address's earlier spelling are the project's own" {
  printf -- '---\nproject: dev.azure.com/v3/acme/pay/api\n---\nThe queue is Kafka\n' | write_note a.md
  printf -- '---\nproject: git.example.com/scm/pay/api\n---\nThe queue is Nats\n' | write_note b.md
  repo azure https://dev.azure.com/acme/pay/_git/api
  assert_equal "$(recalled queue)" 'The queue is Kafka'
  assert_equal "$(mem-store --json 'The queue is Kafka' | json 'j["action"]')" unchanged
  repo bitbucket ssh://git@git.example.com:7999/pay/api.git
  assert_equal "$(recalled queue)" 'The queue is Nats'
}

@test "a changed origin takes its memories to every machine, from a plain folder on, and through git sync" {
  git init --quiet --bare --initial-branch main "$TMP/notes.git"
  mkdir "$TMP/app" && cd "$TMP/app" && store 'The API is planned'
  repo app git@example.com:acme/first.git && store 'The API listens on 8080'
  git remote set-url origin git@example.com:acme/second.git && store 'The API needs a key'
  git init --quiet --initial-branch main "$VAULT" && mem setup --git && git -C "$VAULT" remote add origin "$TMP/notes.git"
  git remote set-url origin git@example.com:acme/third.git
  mem sync
  assert_equal "$(mem list --all-projects | wc -l | tr -d ' ')" 3
  refute_contains "$(mem health 2>&1; mem doctor 2>&1)" project-links
  machine laptop && git clone --quiet "$TMP/notes.git" "$VAULT"
  repo clone git@example.com:acme/third.git
  assert_equal "$(recalled api | wc -l | tr -d ' ')" 3
  assert_equal "$(mem project --json | json '[each["name"] for each in j["known"]]')" '["example.com/acme/third"]'
}

@test "a hook and an MCP call follow a changed origin too" {
  repo app git@example.com:acme/first.git && store 'The API listens on 8080'
  git remote set-url origin git@example.com:acme/second.git
  assert_contains "$(mem hook claude <<<'{"hook_event_name": "SessionStart", "session_id": "s"}')" 8080
  assert_contains "$(cat "$VAULT"/80-memory/project-links/*)" 'other: example.com/acme/second'
  git remote set-url origin git@example.com:acme/third.git
  assert_contains "$(call recall '{"query": "api"}')" 8080
  assert_contains "$(cat "$VAULT"/80-memory/project-links/*)" 'other: example.com/acme/third'
}

@test "a slip onto another project shows neither the other's memories once it is undone, on any machine" {
  repo b git@example.com:b/shop.git && store 'The secret of B is a merger'
  repo a git@example.com:a/app.git && store 'The secret of A is layoffs'
  git remote set-url origin git@example.com:b/shop.git && mem-recall secret
  cd ../b && assert_equal "$(recalled secret)" 'The secret of B is a merger'
  store 'The second secret of B is a loan'
  cd ../a && git remote set-url origin git@example.com:a/app.git
  for name in home laptop; do
    [ $name = home ] || copy_vault home laptop
    cd ../a && assert_equal "$(recalled secret)" 'The secret of A is layoffs'
    cd ../b && assert_equal "$(recalled secret | grep -c 'of A' || true)" 0
  done
}

@test "a slip onto a project that is not known yet is taken back, even before the clone is used again" {
  repo a git@example.com:a/app.git && store 'The secret of A is layoffs'
  git remote set-url origin git@example.com:b/shop.git && mem-recall secret
  copy_vault home laptop && machine home
  git remote set-url origin git@example.com:a/app.git
  repo b git@example.com:b/shop.git && assert_equal "$(recalled secret)" ""
  copy_vault home laptop
  assert_equal "$(recalled secret)" ""
}

@test "a slip that is corrected to a third name takes along nothing of the second" {
  repo b git@example.com:b/shop.git && store 'The secret of B is a merger'
  repo a git@example.com:a/app.git && store 'The secret of A is layoffs'
  git remote set-url origin git@example.com:b/shop.git && mem-recall secret
  git remote set-url origin git@example.com:a/renamed.git && mem-recall secret
  copy_vault home laptop
  assert_equal "$(recalled secret)" 'The secret of A is layoffs'
  cd ../b && assert_equal "$(recalled secret)" 'The secret of B is a merger'
}

@test "a change onto a project that exists reaches other clones once it has stood for a day" {
  repo fresh git@example.com:acme/new.git && store 'The API needs a key'
  repo app git@example.com:acme/old.git && store 'The API listens on 8080'
  git remote set-url origin git@example.com:acme/new.git
  assert_equal "$(recalled api | wc -l | tr -d ' ')" 2
  assert_contains "$(mem project)" 'in this clone only'
  cd ../fresh && assert_equal "$(recalled api)" 'The API needs a key'
  a_day_passes
  cd ../app && mem list
  copy_vault home laptop
  cd ../fresh && assert_equal "$(recalled api | wc -l | tr -d ' ')" 2
}

@test "a clone that came to a project with no memories of its own later takes that project's to a new name" {
  repo fresh git@example.com:acme/old.git && store 'The API needs a key'
  repo app && mem list
  git remote add origin git@example.com:acme/old.git && mem list
  a_day_passes && mem list
  git remote set-url origin git@example.com:acme/new.git
  assert_equal "$(recalled api)" 'The API needs a key'
}

@test "a re-pointed template and its copy do not see each other's later memories, even from an unsynced machine" {
  repo new git@example.com:acme/template.git && store 'The build uses Make'
  git remote set-url origin git@example.com:acme/new.git && store 'The build of the copy is slow'
  machine laptop && repo template git@example.com:acme/template.git && store 'The build of the template is retired' --path Makefile.old
  copy_vault laptop home
  assert_equal "$(recalled build | sort)" $'The build of the template is retired\nThe build uses Make'
  cd ../new
  assert_equal "$(recalled build | sort)" $'The build of the copy is slow\nThe build uses Make'
  for answer in "$(mem list)" "$(mem export --project .)" "$(mem health --limit 9)" "$(mem-recall --inject 'which build uses Make, or is retired?')" \
    "$(mem hook claude <<<'{"hook_event_name": "SessionStart", "session_id": "s"}')"; do
    assert_contains "$answer" 'uses Make'
    refute_contains "$answer" retired
  done
  assert_equal "$(mem-recall --inject 'open Makefile.old')" ""
  assert_equal "$(mem-store --json 'The build of the template is retired' | json 'j["action"]')" created
}

@test "a re-pointed clone keeps its earlier sessions, and sees none of the old project's later ones" {
  repo new git@example.com:acme/template.git
  for year in 2020 2099; do
    echo '{"role": "user", "content": "The zebra of '$year'", "timestamp": "'$year'-01-01T12:00:00Z", "project": "example.com/acme/template"}' >"$TMP/$year.jsonl"
  done
  mem-capture "$TMP/2020.jsonl"
  git remote set-url origin git@example.com:acme/new.git
  mem-capture "$TMP/2099.jsonl"
  assert_equal "$(recalled --history zebra)" 'The zebra of 2020'
  assert_equal "$(mem sessions --json | json '[each["session"] for each in j["results"]]')" '["2020"]'
}

@test "a change of origin is safe in a dry run and without the vault, and reaches the vault later" {
  named_vault
  repo app git@example.com:acme/old.git && store 'The API listens on 8080'
  git remote set-url origin git@example.com:acme/new.git
  before=$(snapshot "$STATE" "$VAULT")
  assert_equal "$(recalled api --dry-run)" 'The API listens on 8080'
  assert_contains "$(mem project --join example.com/acme/other --dry-run)" 'dry run: example.com/acme/new and'
  assert_equal "$(snapshot "$STATE" "$VAULT")" "$before"
  mv "$VAULT" "$VAULT.away"
  assert_equal "$(recalled api)" 'The API listens on 8080'
  assert_equal "$(ls "$TMP/disk")" vault.away
  mv "$VAULT.away" "$VAULT" && chmod -R a-w "$VAULT"
  assert_contains "$(unprivileged mem-recall api)" 8080
  chmod -R u+w "$VAULT" && mem list
  machine laptop && named_vault
  assert_equal "$(recalled api)" 'The API listens on 8080'
}

@test "a change that version 0.1 logged reaches other machines, and a slip that it logged is undone" {
  store 'The API listens on 8080' --project example.com/acme/old
  store 'The secret of A is layoffs' --project example.com/a/app
  repo app git@example.com:acme/new.git && log_as_released example.com/acme/old example.com/acme/new
  repo a git@example.com:a/app.git && log_as_released example.com/a/app example.com/b/shop
  for folder in app a; do cd "$TMP/$folder" && mem list; done
  repo b git@example.com:b/shop.git && assert_equal "$(recalled secret)" ""
  copy_vault home laptop
  cd ../app && assert_equal "$(recalled api)" 'The API listens on 8080'
}

@test "a short name means the one known project from anywhere: in flags, JSON Lines, MCP and a header" {
  repo billing git@example.com:acme/billing.git && store 'The ledger only grows'
  repo other git@example.com:acme/other.git
  assert_equal "$(recalled ledger --project Billing)" 'The ledger only grows'
  mem-store 'Ledger one' --project billing
  echo '{"text": "Ledger two", "project": "billing"}' | mem-store --jsonl -
  call store '{"text": "Ledger three", "project": "billing"}'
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
  assert_equal "$(mem project)" "example.com/me/app: it is the origin
  is also example.com/me/old (1 memory): its earlier name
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
  git remote set-url origin git@example.com:acme/new.git
  mem export >"$TMP/export.json"
  for source in "$TMP/export.json" "$VAULT"; do
    machine "from-$(basename "$source")"
    mem import "$source"
    assert_equal "$(recalled api)" 'The API listens on 8080'
    assert_contains "$(mem import "$source")" '2 items: 2 unchanged'
  done
}

@test "the name of a slip still means the other project, and the clone recalls what it stored meanwhile" {
  repo b git@example.com:acme/b.git && store 'The fact of beta'
  repo a git@example.com:acme/a.git && store 'The fact of alpha'
  git remote set-url origin git@example.com:acme/b.git && store 'The walrus came during the slip'
  assert_equal "$(goes_to a)" example.com/acme/a
  git remote set-url origin git@example.com:acme/a.git
  for _ in 1 2; do assert_equal "$(recalled walrus)" 'The walrus came during the slip'; done
  assert_equal "$(goes_to b) $(goes_to acme/b)" 'example.com/acme/b example.com/acme/b'
  assert_equal "$(recalled fact --project b)" 'The fact of beta'
  assert_contains "$(call recall '{"query": "fact", "project": "b"}')" 'of beta'
  run -2 mem project --name b
  assert_contains "$(mem project --join b)" 'are one project'
  assert_equal "$(recalled beta)" 'The fact of beta'
}

@test "an earlier name means the repository that left it, until it is seen to live on" {
  repo new git@example.com:acme/template.git && store 'The build uses Make'
  git remote set-url origin git@example.com:acme/new.git
  assert_equal "$(goes_to template)" example.com/acme/new
  copy_vault home laptop && repo template git@example.com:acme/template.git && mem list
  cd ../new && assert_equal "$(goes_to template)" example.com/acme/template
  copy_vault laptop home
  assert_equal "$(goes_to acme/template)" example.com/acme/template
  assert_equal "$(mem project --json | json '[each["name"] for each in j["known"]]')" '["example.com/acme/new", "example.com/acme/template"]'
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

@test "a plain folder that becomes a repository takes its plain sub-folders' memories, and no inner repository's" {
  repo q/inner && store 'The port of the inner repository'
  mkdir -p "$TMP/q/src/deep" "$TMP/q2" && cd "$TMP/q2" && store 'The port of a neighbour'
  cd ../q/src && store 'The port of src'
  cd deep && store 'The port of deep'
  both=$'The port of deep\nThe port of src'
  repo q && cd src
  assert_equal "$(recalled port --dry-run | sort)" "$both"
  assert_equal "$(recalled port | sort)" "$both"
  assert_equal "$(mem-store --json 'The port of src' | json 'j["action"]')" unchanged
  cd .. && mv src lib && assert_equal "$(recalled port | sort)" "$both"
  git remote add origin git@example.com:acme/q.git && mem list
  copy_vault home laptop && repo clone git@example.com:acme/q.git
  assert_equal "$(recalled port | sort)" "$both"
}

@test "each machine's sub-folders go to the repository with their paths, until they are parted" {
  for name in home laptop; do
    machine $name && mkdir -p "$HOME/q/src" && cd "$HOME/q/src" && store "Port of $name" --path "$name.py"
    [ $name = home ] || copy_vault home laptop
    repo $name/q git@example.com:acme/q.git && mem list
  done
  a_day_passes && mem list
  assert_equal "$(opens src/home.py)|$(opens home.py)|$(opens src/laptop.py)" 'Port||Port'
  copy_vault laptop home && cd "$HOME/q"
  assert_equal "$(recalled port | sort)" $'Port of home\nPort of laptop'
  mem project --part ./src
  assert_equal "$(recalled port)" 'Port of laptop'
}

@test "a named sub-folder goes along too, and a repository that only another machine has does not" {
  repo q/scratch && store 'The port of scratch'
  mkdir ../api && cd ../api && mem project --name api && store 'The port of the API'
  copy_vault home laptop && rm -rf "$TMP/q/scratch"
  repo q git@example.com:acme/q.git
  assert_equal "$(recalled port)" 'The port of the API'
}

@test "the paths of a superproject and of a folder above are matched from their own roots" {
  mkdir "$TMP/code" && cd "$TMP/code"
  store 'Above all' --path shop/vendor/ui/src/a.js && store 'Astray above' --path src/
  repo ui && git commit --quiet --allow-empty -m start
  repo code/shop git@example.com:acme/shop.git
  git -c protocol.file.allow=always submodule --quiet add "$TMP/ui" vendor/ui
  mkdir src vendor/ui/src && touch src/b.js vendor/ui/src/{a,b}.js
  store 'Outer sources' --path src/ && store 'Named is src/b.js'
  cd vendor/ui && store 'Inner sources' --path src/
  assert_equal "$(opens src/a.js)|$(opens src/b.js)|$(opens ../../src/b.js)" 'Above Inner|Inner|Named Outer'
  store 'Vendored code' --path 'vendor/ui/**' --project shop
  assert_equal "$(opens README.md)" Vendored
}

@test "in a named folder, paths start at that folder" {
  mkdir -p "$HOME/client/docs" && cd "$HOME/client" && touch docs/a.md && mem project --name acme
  store 'Top one' --path docs/a.md
  cd docs && store 'Below one' --path a.md
  assert_equal "$(opens a.md)" 'Below Top'
  cd .. && assert_equal "$(opens docs/a.md)" 'Below Top'
}

@test "a plain recall and a tool hook load no more of project/ than they need, and the recall no re or json" {
  repo app git@example.com:acme/app.git && store 'The API listens on 8080'
  sleep 2.1 && mem-recall api # a note that has only just been written is read again
  printf '#!/bin/sh\nexec python3 -X importtime "$@"\n' >"$TMP/traced" && chmod +x "$TMP/traced"
  MEM_PYTHON=$TMP/traced mem-recall api 2>"$TMP/recall"
  MEM_PYTHON=$TMP/traced opens app.py 2>"$TMP/hook"
  for imports in "$TMP"/{recall,hook}; do
    assert_equal "$(grep -o 'memkit.project.*' "$imports" | sort)" $'memkit.project\nmemkit.project.git'
  done
  assert_equal "$(grep -E ' (re|json)$' "$TMP/recall" || true)" ""
}
