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
  assert_contains "$(mem-recall --history shim)" "not in this checkout: git/shim.go"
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
