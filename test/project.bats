#!/usr/bin/env bats
# Which project a folder is, and what it sees.
# shellcheck disable=SC2154  # bats sets stderr
load support/sandbox
load support/notes
load support/projects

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

@test "a plain recall and a tool hook load no more of project/ than they need, and the recall no re or json" {
  repo app git@example.com:acme/app.git && store 'The API listens on 8080'
  sleep 2.1 && mem-recall api # a note that has only just been written is read again
  printf '#!/bin/sh\nexec python3 -X importtime "$@"\n' >"$TMP/traced" && chmod +x "$TMP/traced"
  MEM_PYTHON=$TMP/traced mem-recall api 2>"$TMP/recall"
  MEM_PYTHON=$TMP/traced opens app.py 2>"$TMP/hook"
  for imports in "$TMP"/{recall,hook}; do
    assert_equal "$(grep -o 'memkit.project.*' "$imports" | sort)" "$(printf 'memkit.project%s\n' '' .git .links .sightings)"
  done
  assert_equal "$(grep -E ' (re|json)$' "$TMP/recall" || true)" ""
}

@test "an SSH alias is its host, however the config says so" {
  mkdir -p "$HOME/.ssh/more" && cat >"$HOME/.ssh/config" <<'END'
Include more/*.conf config
# Host commented
Host one Two # three
  User git
  hostname=Example.com
Host "quoted"
	HostName = "example.com"
Host *-work !bad-work
  HostName example.com
Host example
  HostName %h.com
Host example.com
  HostName altssh.example.com
Host git.example.org
  HostName 10.0.0.5
Host tunnel
  HostName localhost
Match exec "true"
  HostName wrong.example.com
Host one
  HostName later.example.com
END
  printf 'Host included\nHostName example.com\n' >"$HOME/.ssh/more/a.conf"
  repo app git@example.com:acme/app.git
  for origin in {git@{one,TWO,quoted,gh-work,example,example.com},included}:acme/app.git ssh://git@one:2222/acme/app; do
    git remote set-url origin "$origin" && assert_equal "$origin $(project_name)" "$origin example.com/acme/app"
  done
  for host in three bad-work git.example.org tunnel; do
    git remote set-url origin "git@$host:acme/app.git" && assert_equal "$(project_name)" "$host/acme/app"
  done
  git remote set-url origin https://one/acme/app && assert_equal "$(project_name)" one/acme/app
  assert_equal "$(goes_to git@two:acme/web.git) $(goes_to two:acme/web)" 'example.com/acme/web example.com/acme/web'
}

@test "what was stored under an SSH alias is its host's, in every clone" {
  repo two git@forge-work:acme/shop.git && store 'Staging is on port 8443'
  mkdir "$HOME/.ssh" && printf 'Host forge-work\n  HostName example.com\n' >"$HOME/.ssh/config"
  assert_equal "$(recalled staging)|$(undecided)" 'Staging is on port 8443|'
  copy_vault home laptop && repo one https://example.com/acme/shop
  assert_equal "$(recalled staging)" 'Staging is on port 8443'
}
