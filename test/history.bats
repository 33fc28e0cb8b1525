#!/usr/bin/env bats
# Searching, showing and erasing captured sessions.

load support/sandbox
load support/capture

@test "a hit gives its session, turn, role, text, time and project" {
  repo billing git@example.com:acme/billing.git
  WHEN=2026-03-04T10:00:00Z claude_session s "why is it slow?" "We dropped Redis because of its licence"
  mem-capture
  assert_equal "$(mem-recall --history "dropping redis" --json | json '[j["results"][0][key] for key in "session turn role text time project".split()]')" \
    '["s", 1, "assistant", "We dropped Redis because of its licence", "2026-03-04T10:00:00Z", "example.com/acme/billing"]'
  assert_contains "$(mem-recall --history redis)" "mem show s:1"
}

@test "history is scoped and filtered like memories, and a plain turn with no project is global" {
  PROJECT=shop plain mixed.jsonl "heron in the shop"
  plain mixed.jsonl "heron for all"
  repo billing git@example.com:acme/billing.git
  WHEN=2020-01-01T10:00:00Z claude_session old "heron long ago"
  claude_session new "heron today"
  mem-capture "$HOME/.claude" "$TMP/work"
  assert_equal "$(found heron)" "mixed:1 new:0 old:0"
  assert_equal "$(found heron --project shop)" "mixed:0 mixed:1"
  assert_equal "$(found heron --all-projects)" "mixed:0 mixed:1 new:0 old:0"
  assert_equal "$(found heron --since 1w)" "new:0"
}

@test "mem show prints the turns around a hit" {
  plain long-session.jsonl zero one two three four
  mem-capture .
  assert_equal "$(mem show long:2 --around 1 --json | json '[turn["text"] for turn in j["results"]]')" '["one", "two", "three"]'
  run mem show long:9
  assert_status 1
  assert_contains "$output" "has no turn 9"
}

@test "history outlives the client's clean-up and a wiped or damaged index" {
  claude_session s "about otters"
  mem-capture
  rm -r "$HOME/.claude" "$CACHE"
  mem-capture
  assert_equal "$(found otters)" s:0
  echo rubbish >"$(echo "$CACHE"/vaults/*/history.db)"
  assert_equal "$(found otters)" s:0
}

@test "any query runs, and a turn cannot steer the terminal" {
  plain s.jsonl $'red \e[31mheron\a 数据库迁移'
  mem-capture .
  for query in '"' 'NEAR(a b' '* OR -' "the" "'; DROP TABLE turns"; do found "$query"; done
  assert_equal "$(found 数据库)" s:0
  assert_contains "$(mem-recall --history heron)" "red heron 数据库迁移"
}

@test "a forgotten session is erased for good, even when it grows or is forked" {
  claude_session secret "Remember that the walrus lives on port 8443" ok "Remember that invoices are append-only"
  claude_session other "about herons"
  mem-capture "$HOME/.claude"
  mem review --confirm "$(id_of Invoices)"
  before=$(snapshot "$STATE" "$VAULT")
  mem forget --session secret --dry-run
  assert_equal "$(snapshot "$STATE" "$VAULT")" "$before"
  mem forget --session secret
  refute_stored walrus "$STATE" "$CACHE" "$VAULT"
  claude_session secret "more of the walrus"
  mem-capture --session secret
  sed s/secret/fork/ "$HOME/.claude/projects/p/secret.jsonl" >"$HOME/.claude/projects/p/fork.jsonl"
  mem-capture "$HOME/.claude"
  refute_stored walrus "$STATE" "$CACHE" "$VAULT"
  assert_equal "$(found herons)" other:0
  assert_contains "$(mem list)" "Invoices are append-only"
  mem forget --session secret
}

@test "a forgotten session that gave no memory leaves the index too" {
  plain s.jsonl "about the walrus"
  mem-capture .
  mem forget --session s
  refute_stored walru
}

@test "a purged memory's words leave history, and stay out when the source is read again" {
  plain s.jsonl "Remember that the walrus lives on port 8443" "ok" "about herons"
  mem-capture .
  mem forget --purge "$(id_of walrus)"
  cp s.jsonl new && plain new "Remember that invoices are append-only" && mv new s.jsonl
  assert_equal "$(captured .)" '["Invoices are append-only"]'
  refute_stored walrus
  assert_equal "$(found herons --limit 1)" s:2
}

@test "hits are grouped by session, with its day and title, what came of them, and none that is weak" {
  export WHEN=2026-03-04T12:00:00Z
  claude_session s 'why is the redis licence a problem?' 'Let me look.'
  claude_tool s Bash 'command=make check' 'error: licence of redis refused' failed
  claude_tool s Bash 'command=make check ALLOW=1'
  echo '{"type": "assistant", "sessionId": "s", "message": {"content": "We moved to Valkey."}}' >>"$HOME/.claude/projects/p/s.jsonl"
  claude_title s 'Cache choice'
  for number in 1 2 3 4 5 6; do claude_session "weak$number" "a problem with printer $number"; done
  mem-capture
  run -0 mem-recall --history 'redis licence problem'
  assert_equal "${lines[0]}" '2026-03-04  Cache choice  (mem show s:0)'
  assert_contains "$output" 'failed: error: licence of redis refused'
  assert_contains "$output" 'then worked: $ make check ALLOW=1'
  assert_contains "$output" 'We moved to Valkey.'
  refute_contains "$output" printer
  assert_contains "$(found 'redis licence problem' --limit 20)" weak1:0
}

@test "a long turn or note shows the passage that matched, cut between words" {
  filler=$(printf 'Nothing of note happened here. %.0s' $(seq 100))
  text="${filler}The heron nests on port 8443. $filler"
  plain s.jsonl "$text" && mem-capture . --extractor none
  mem-store "$text"
  for shown in "$(mem-recall --history heron)" "$(mem-recall heron)" "$(mem-recall --inject 'where does the heron nest')"; do
    assert_contains "$shown" '…The heron nests on port 8443.'
    [ "${#shown}" -lt 1500 ]
  done
}

@test "a word outranks its near match, dotted numbers keep their order, and days are local" {
  plain near.jsonl 'light light light' && plain word.jsonl 'the lightning struck the old mast at night'
  plain a.jsonl 'we run version 3.11' && plain b.jsonl 'we run version 11.3'
  WHEN=2026-03-04T23:30:00Z claude_session late 'about otters'
  mem-capture . "$HOME/.claude"
  assert_equal "$(found lightning --limit 1) $(found 3.11 --limit 1) $(found 11.3 --limit 1)" 'word:0 a:0 b:0'
  rm -r "$CACHE"
  assert_contains "$(TZ=EAST-9 mem-recall --history otters --since 2026-03-05)" '2026-03-05  about otters'
}

@test "mem-recall points to history only when that has the answer and no memory does" {
  plain s.jsonl 'we dropped redis over its licence' && mem-capture . --extractor none
  assert_contains "$(mem-recall 'redis licence' 2>&1)" 'add --history'
  assert_equal "$(mem-recall 'printer toner' 2>&1)" 'mem-recall: no memory matches'
  mem-store 'Redis was dropped over its licence'
  refute_contains "$(mem-recall 'redis licence' 2>&1)" --history
}

@test "only a strong hit counts as use" {
  mem-store 'Invoices are exported nightly to the ledger'
  mem-store 'The printer is serviced nightly'
  assert_equal "$(mem-recall --json 'invoices exported nightly ledger' | json 'len(j["results"])')" 2
  for pair in Invoices=1 printer=0; do
    assert_equal "$(mem show --json --dry-run "$(id_of "${pair%=*}")" | json 'j["uses"]')" "${pair#*=}"
  done
}

@test "the passage that answers is shown, rather than the one that only repeats the question" {
  filler=$(printf 'Nothing of note happened in this step. %.0s' {1..60})
  plain s.jsonl "look into the export" "Let me check why the nightly export fails. $filler The export fails since S3_POLICY denies uploads. $filler"
  mem-capture s.jsonl
  assert_contains "$(mem-recall --history 'why does the nightly export fail')" "S3_POLICY denies uploads"
}

@test "a later statement comes before the one that it updates" {
  for said in '2026-01-05 my best time for the race is 27 minutes, a race that I love' '2026-03-05 my best time for the race is now 25 minutes, after a long winter of cold and wet training'; do
    printf '{"role": "user", "content": "%s", "timestamp": "%sT10:00:00Z"}\n' "${said#* }" "${said%% *}" >"${said%% *}.jsonl"
  done
  mem-capture .
  assert_equal "$(mem-recall --history 'best time for the race' --json | json 'j["results"][0]["session"]')" 2026-03-05
}
