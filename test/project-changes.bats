#!/usr/bin/env bats
# What a project keeps when its origin, its place or its folder changes.
load support/sandbox
load support/notes
load support/projects

@test "a changed origin carries nothing, and mem, the briefing and the user's line say how to bring it" {
  repo app git@example.com:acme/old.git && store 'The API listens on 8080' && store 'The API needs a key'
  git remote set-url origin git@example.com:acme/new.git
  notice='2 memories are under example.com/acme/old, a former name of this project; mem project --join example.com/acme/old brings them'
  for answer in "$(mem --dry-run)" "$(mem)" "$(mem project)" "$(briefing | json 'j["systemMessage"]')" \
    "$(briefing | json 'j["hookSpecificOutput"]["additionalContext"]')"; do
    assert_contains "$answer" "$notice"
    refute_contains "$answer" 'listens on'
  done
  [ ! -e "$VAULT/80-memory/project-links" ]
  mem project --join example.com/acme/old
  assert_equal "$(undecided)" ""
  copy_vault home laptop && repo clone git@example.com:acme/new.git
  assert_equal "$(recalled api | wc -l | tr -d ' ')" 2
}

@test "each former name is asked about until it is parted, and one with no memories never is" {
  repo app git@example.com:acme/first.git && store 'The port of first'
  git remote set-url origin git@example.com:acme/empty.git && mem list
  git remote set-url origin git@example.com:acme/second.git && store 'The port of second'
  git remote set-url origin git@example.com:acme/third.git
  assert_equal "$(undecided)" 'example.com/acme/first example.com/acme/second'
  mem project --part first
  assert_equal "$(undecided)|$(recalled port)" 'example.com/acme/second|'
  git remote set-url origin git@example.com:acme/first.git
  assert_equal "$(undecided)|$(recalled port)" 'example.com/acme/second|The port of first'
}

@test "a copy with a new origin cannot supersede the original's memory unless it names that project" {
  repo one git@example.com:globex/shop.git && store 'The shop uses PostgreSQL'
  cp -R "$TMP/one" "$TMP/two" && cd "$TMP/two" && git remote set-url origin git@example.com:initech/store.git
  run -1 mem-store 'The shop uses MySQL' --supersedes "$ID"
  assert_contains "$output" 'belongs to example.com/globex/shop, which is another project'
  cd ../one && assert_equal "$(recalled shop)" 'The shop uses PostgreSQL'
}

@test "a repository with no origin that moves is told of its memories, and a later folder at its path gets none" {
  repo 'my app' && store 'The API listens on 8080'
  cd "$TMP" && mv 'my app' moved && cd moved
  assert_contains "$(mem)" "mem project --join '$TMP/my app' brings it"
  mkdir "$TMP/my app" && cd "$TMP/my app" && store 'The API of a stranger'
  cd ../moved && mem project --join "$TMP/my app"
  assert_equal "$(mem project --join "$TMP/my app")|$(recalled api)" 'unchanged|The API listens on 8080'
  cd "$TMP/my app" && assert_equal "$(recalled api)" 'The API of a stranger'
}

@test "a folder that becomes a repository and gains an origin keeps its memories and history everywhere, with no note changed" {
  mkdir "$TMP/app" && cd "$TMP/app" && store 'The API is planned'
  echo '{"role": "user", "content": "Where is the zebra?", "project": "'"$PWD"'"}' >"$TMP/talk.jsonl" && mem-capture "$TMP/talk.jsonl"
  repo app && store 'The API listens on 8080'
  before=$(snapshot "$VAULT/80-memory/facts")
  git remote add origin git@example.com:acme/app.git
  assert_contains "$(briefing)" 8080
  assert_equal "$(snapshot "$VAULT/80-memory/facts")|$(undecided)" "$before|"
  assert_equal "$(recalled --history zebra)" 'Where is the zebra?'
  copy_vault home laptop && repo clone git@example.com:acme/app.git
  assert_equal "$(recalled api | wc -l | tr -d ' ')" 2
}

@test "a later folder at a repository's first path shares nothing with it, on any machine" {
  mkdir "$TMP/app" && cd "$TMP/app" && store 'The API is planned'
  repo app git@example.com:acme/app.git && assert_contains "$(call recall '{"query": "api"}')" planned
  cd "$TMP" && mv app moved && mkdir app
  for name in home laptop; do
    [ $name = home ] || copy_vault home laptop
    cd "$TMP/app" && store 'The API of a stranger'
    assert_equal "$(recalled api)|$(recalled api --project "$TMP/app")" 'The API of a stranger|The API of a stranger'
    cd ../moved && assert_equal "$(recalled api)" 'The API is planned'
  done
}

@test "another machine's folder at that path is told where its memories went" {
  machine laptop && mkdir "$TMP/app" && cd "$TMP/app" && store 'The port of the laptop'
  machine home && store 'The port of home' && repo app git@example.com:acme/app.git && mem list
  rm -rf .git && copy_vault home laptop
  assert_equal "$(undecided)" example.com/acme/app
}

@test "a repository that lands on a deleted folder's path gets its memories only when the user joins them" {
  repo source git@example.com:oss/lib.git && git commit --quiet --allow-empty -m start
  for way in clone init emptied moved; do
    mkdir "$TMP/older-$way" "$TMP/$way" && cd "$TMP/$way" && store "Globex pays for $way" && cd "$TMP"
    [ $way = emptied ] || rmdir $way
    case $way in
      clone | emptied) git clone --quiet source $way ;;
      init) git init --quiet $way ;;
      moved) mv older-$way $way && git init --quiet $way ;;
    esac
    cd $way && assert_equal "$(recalled globex)|$(undecided)" "|$TMP/$way"
    git config remote.origin.url git@example.com:oss/lib.git
    assert_equal "$(recalled globex)|$(undecided)" "|$TMP/$way"
  done
  mem project --join "$TMP/moved"
  cd ../source && assert_equal "$(recalled globex)" 'Globex pays for moved'
  rm -rf "$TMP/moved" && mkdir "$TMP/moved" && cd "$TMP/moved" && assert_equal "$(recalled globex)" ""
}

@test "two repositories with no origin that take turns at one path stay apart" {
  repo app && store 'The port of the first'
  cd "$TMP" && rm -rf app && repo app && store 'The port of the second'
  assert_equal "$(project_name)|$(recalled port)" "$TMP/app (2)|The port of the second"
  git clone --quiet . "$TMP/clone" 2>/dev/null && cd "$TMP/clone"
  assert_equal "$(recalled port)" 'The port of the second'
}

@test "a repository that loses its origin, and gains another, carries nothing" {
  repo app git@example.com:acme/old.git && store 'The API listens on 8080'
  git remote remove origin && assert_equal "$(recalled api)|$(undecided)" '|example.com/acme/old'
  git remote add origin git@example.com:acme/new.git && assert_equal "$(recalled api)|$(undecided)" '|example.com/acme/old'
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

@test "a first origin is safe in a dry run and without the vault, and reaches the vault later" {
  named_vault
  repo app && store 'The API listens on 8080'
  git remote add origin git@example.com:acme/new.git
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
  assert_equal "$(opens src/home.py)|$(opens home.py)|$(opens src/laptop.py)" 'Port||Port'
  copy_vault laptop home && cd "$HOME/q"
  assert_equal "$(recalled port | sort)" $'Port of home\nPort of laptop'
  mem project --part ./src
  assert_equal "$(recalled port)" 'Port of laptop'
}

@test "a named sub-folder goes along too, but only on the machine that knows it for the same folder" {
  repo q/scratch && store 'The port of scratch'
  mkdir ../api && cd ../api && mem project --name api && store 'The port of the API'
  copy_vault home laptop && rm -rf "$TMP/q/scratch"
  repo q git@example.com:acme/q.git
  assert_equal "$(recalled port)|$(undecided)" "|$TMP/q/api"
  machine home && assert_equal "$(recalled port)" 'The port of the API'
}
