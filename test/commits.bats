#!/usr/bin/env bats
# Sessions and their commits: finding the one behind a commit or a line, and marking work that never landed.

load support/sandbox
load support/capture
load support/hooks

teardown() { workers_are_done; }

work() {
  repo shop https://example.com/acme/shop
  git commit -q --allow-empty -m start --date='2020-01-01 00:00 +0000'
  MEM_EXTRACTOR=none mem-capture --quiet
}

# writes SESSION REQUEST FILE TEXT: the agent adds a line to a file by a shell command, and commits it.
writes() {
  claude_session "$1" "$2" "On it"
  mkdir -p "$(dirname "$3")" && echo "$4" >>"$3" && git add "$3"
  BRANCH=$(git branch --show-current) claude_tool "$1" Bash "command=git commit ${QUIET-} -m x" "$(git commit ${QUIET:+-q} -m "Add $4")"
  claude_session "$1" "thanks" "Done with $4"
  sleep "${PAUSE-0}"
}

hits() { mem-recall --history --json "$@" | json '" ".join(hit["session"] + ":" + hit["text"] for hit in j["results"])'; }
missing() { mem-recall --history --json "$1" | json 'j["results"][0]["not_in_checkout"]'; }

@test "a session knows its commits, whether git printed them or not, and each place shows them" {
  work
  git checkout -q -b refunds
  PAUSE=1 writes one "add partial refunds" src/refunds.go refund
  first=$(git rev-parse HEAD)
  QUIET=-q writes two "round the totals down" src/totals.go round
  mem-capture --quiet
  assert_equal "$(mem sessions --json | json '[[s["commits"], s["files"]] for s in j["results"]]')" \
    "[[[\"$(git rev-parse HEAD)\"], [\"src/totals.go\"]], [[\"$first\"], [\"src/refunds.go\"]]]"
  for shown in "$(mem sessions)" "$(mem resume one)" "$(mem-recall --history 'partial refunds')"; do
    assert_contains "$shown" "${first:0:7}"
    assert_contains "$shown" "refunds"
  done
  assert_equal "$(mem-capture)" "nothing new"
}

@test "a commit leads to its session's request, also after a rebase or a squash" {
  work
  main=$(git branch --show-current)
  git checkout -q -b refunds
  PAUSE=1 writes one "add partial refunds" refunds.go refund
  mem-capture --quiet
  assert_equal "$(hits "$(git rev-parse --short HEAD)")" "one:add partial refunds"
  git checkout -q "$main" && git commit -q --allow-empty -m other && git rebase -q "$main" refunds
  assert_equal "$(hits "$(git rev-parse HEAD)")" "one:add partial refunds"
  git checkout -q "$main" && git merge -q --squash refunds && git commit -q -m $'Refunds (#7)\n\n* Add refund'
  assert_equal "$(hits "$(git rev-parse HEAD)")" "one:add partial refunds"
  assert_equal "$(hits "$(git rev-parse HEAD~)")" ""
}

@test "a line leads through git blame to its request and falls back on the file, and a folder covers its files" {
  work
  writes one "add partial refunds" src/billing/refunds.go refund
  writes two "round the totals down" src/billing/refunds.go round
  writes one "log each refund made" src/billing/log.go log
  mem-capture --quiet
  assert_equal "$(hits --path src/billing/refunds.go:1)" "one:add partial refunds"
  assert_equal "$(cd src && hits --path billing/refunds.go:2)" "two:round the totals down"
  echo mine >>src/billing/refunds.go
  for path in src/billing/refunds.go:3 src/billing/refunds.go:99 src/billing/ src; do
    assert_equal "$(hits --path $path)" "one:add partial refunds two:round the totals down"
  done
  assert_equal "$(hits --path src/bill)" ""
}

@test "work that never reached this branch is marked, with the memory that describes it, until it lands" {
  work
  main=$(git branch --show-current)
  git checkout -q -b shim
  writes one "we wrap checkout in a shim now, and open drafts please" git/shim.go shim
  replies '{"text": "Checkout goes through the shim", "evidence": "wrap checkout in a shim", "category": "decision"}' \
    '{"text": "Open drafts for shim work", "evidence": "open drafts please", "category": "preference"}'
  mem-capture --quiet
  assert_equal "$(missing shim)" "[]"
  git checkout -q "$main"
  assert_equal "$(missing shim)" '["git/shim.go"]'
  assert_contains "$(mem-recall --history shim)" "not in this checkout: its work on git/shim.go"
  assert_contains "$(mem resume one)" "Not in this checkout: git/shim.go"
  briefed >/dev/null
  is_marked() { mem-recall checkout | grep -q 'git/shim.go is gone'; }
  eventually is_marked
  assert_equal "$(briefed)" "Open drafts for shim work"
  git merge -q --squash shim && git commit -q -m 'Squashed'
  assert_contains "$(briefed)" "Checkout goes through the shim"
  git mv git/shim.go git/wrap.go && git commit -q -m 'Rename'
  assert_equal "$(missing shim)" "[]"
}

@test "a scratch file marks nothing, and nor does another project's session" {
  work
  claude_session one "profile the rota script"
  claude_tool one Write "file_path=$PWD/probe.py"
  claude_tool one Bash 'command=python probe.py && rm probe.py'
  claude_session two "add the walrus report"
  claude_tool two Write "file_path=$PWD/walrus.py"
  mem-capture --quiet
  assert_equal "$(missing rota) $(missing walrus)" '[] ["walrus.py"]'
  repo other https://example.com/acme/other && git commit -q --allow-empty -m start
  refute_contains "$(mem-recall --history walrus --all-projects)" "not in this checkout"
}

# edits SESSION REQUEST TOOL FILE: the agent changes a file with a tool, and does not commit it.
edits() {
  claude_session "$1" "$2"
  mkdir -p "$(dirname "$4")" && echo "$2" >>"$4"
  claude_tool "$1" "$3" "file_path=$PWD/$4"
}

@test "landed work is not marked for an ignored or scratch file, a rename before its squash, or another folder" {
  work
  main=$(git branch --show-current)
  echo plan.md >.gitignore && touch app.py && git add . && git commit -q -m base --date='2020-01-02 00:00 +0000'
  edits one "plan the walrus report" Write plan.md
  edits two "fix the rounding bug" Write repro.py
  edits two "fix the rounding bug" Edit app.py
  edits three "add the heron page" Write old/heron.py
  sleep 1
  rm plan.md repro.py && git commit -q -am Rounding
  mv old new && git add . && git commit -q -m Heron
  git checkout -q -b refunds
  writes four "add partial refunds" refund.py refund
  git mv refund.py refunds.py && git commit -q -m Plural
  git checkout -q "$main" && git merge -q --squash refunds && git commit -q -m 'Money back (#7)'
  mem-capture --quiet
  assert_equal "$(missing walrus) $(missing rounding) $(missing heron) $(missing refunds)" '[] [] [] []'
}

@test "an unmerged edit is marked, and a stranger's commit with the same title changes nothing" {
  work
  main=$(git branch --show-current)
  touch app.py && git add . && GIT_COMMITTER_DATE='2020-01-02 00:00 +0000' git commit -q -m base --date='2020-01-02 00:00 +0000'
  git checkout -q -b shim
  BRANCH=shim writes one "wrap checkout in a shim" app.py lint
  mem-capture --quiet
  git checkout -q "$main" && touch tax.py && git add . && git commit -q -m $'Tax (#9)\n\n* Add lint' --date='2020-01-03 00:00 +0000'
  assert_equal "$(missing shim)" '["app.py"]'
  assert_equal "$(hits "$(git rev-parse HEAD)")" ""
}

@test "a commit leads to each of its requests, also one that the person made, a merge, and a line of a renamed file" {
  work
  main=$(git branch --show-current)
  git checkout -q -b refunds
  edits one "add partial refunds" Write app.py
  edits one "round each refund total" Edit app.py
  sleep 1
  git add . && git commit -q -m 'By hand'
  sha=$(git rev-parse HEAD)
  git checkout -q "$main" && git merge -q --no-ff refunds -m Merge
  mem-capture --quiet
  both="one:round each refund total one:add partial refunds"
  assert_equal "$(hits "$sha") $(hits "$(git rev-parse HEAD)")" "$both $both"
  assert_contains "$(mem-recall --history "$sha" 2>&1)" "no session made commit ${sha:0:7}"
  sleep 1
  writes two "log each refund made" log.py log
  sleep 1
  git mv log.py audit.py && git commit -q -m Rename
  writes two "bump the version number" app.py v2
  mem-capture --quiet
  assert_equal "$(hits --path audit.py:1) $(hits --path app.py:3)" "two:log each refund made two:bump the version number"
}

@test "a commit is known after a long command or a failed push, but not if it was made in another repository" {
  work
  for session in one two three; do claude_session $session "please commit the work"; done
  touch a && git add a
  claude_tool one Bash "command=git add $(printf 'some/long/path%s ' $(seq 40)) && git commit -m x" "$(git commit -m One)"
  sleep 1
  claude_session two "and push it" && git commit -q --allow-empty -m Two
  claude_tool two Bash 'command=git commit -qm x && git push' 'fatal: no remote' failed
  claude_tool three Bash "command=cd $TMP/elsewhere && git commit -m x" '[main 1234567] Initial commit'
  mem-capture --quiet
  assert_equal "$(mem sessions --json | json 'sorted([s["session"], len(s["commits"])] for s in j["results"])')" \
    '[["one", 1], ["three", 0], ["two", 1]]'
}
