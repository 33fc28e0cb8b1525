#!/usr/bin/env bats
# Listing sessions, carrying on from one, and asking why a file was changed.

load support/sandbox
load support/capture
load support/hooks

setup() {
  sandbox
  repo billing git@example.com:acme/billing.git
}

days_ago() { python3 -c 'import sys, time; print(time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - float(sys.argv[1]) * 86400)))' "$1"; }

# refunds ID: a session that leaves off at a failing test.
refunds() {
  claude_session "$1" 'add partial refunds to billing' 'On it.'
  claude_tool "$1" Read "file_path=$PWD/README.md"
  claude_tool "$1" Edit "file_path=$PWD/src/refunds.py"
  claude_tool "$1" Bash command=pytest $'Exit code 1\nFAILED test_rounding' failed
  claude_session "$1" 'why does it fail?' 'Cents are rounded twice.'
}

listed() { mem sessions --json --quiet "$@" | json '" ".join(each["session"] for each in j["results"])'; }

@test "mem sessions lists this project's, newest first, with title, client, branch and files" {
  WHEN=2026-03-04T12:00:00Z BRANCH=refunds refunds old
  claude_session new 'rename the invoice table' && claude_title new Renaming
  (repo shop git@example.com:acme/shop.git && claude_session other 'about the shop')
  mem-capture
  assert_equal "$(mem sessions | tail -n 1)" 'old  2026-03-04  add partial refunds to billing  (claude-code, refunds, 1 file changed)'
  assert_equal "$(mem sessions --json | json '[j["results"][0][key] for key in ("title", "branch", "project")]')" \
    '["Renaming", "main", "example.com/acme/billing"]'
  assert_equal "$(listed)|$(listed --since 1w)|$(listed --all-projects --limit 2)" 'new old|new|other new'
  mem forget --session new
  assert_equal "$(listed)" old
}

@test "mem resume captures what is new, and gives the goal, files, failure and last words" {
  WHEN=2026-03-04T12:00:00Z BRANCH=refunds refunds s
  before=$(snapshot "$HOME/.local")
  mem resume --dry-run --save || true
  assert_equal "$(snapshot "$HOME/.local")" "$before"
  assert_equal "$(mem resume)" 'Session s (claude-code, refunds, 2026-03-04): add partial refunds to billing
Goal: add partial refunds to billing
Files changed: src/refunds.py
Last failure: $ pytest failed: FAILED test_rounding
Last request: why does it fail?
Last answer: Cents are rounded twice.'
  claude_tool s Bash command=pytest passed
  assert_contains "$(mem resume s --json | json 'j["last_failure"]')" '(it has since worked) $ pytest'
}

@test "the goal is the first real request, after a greeting too" {
  claude_session s hi 'Hello.' 'add partial refunds' 'Done.' 'commit it'
  assert_equal "$(mem resume --json | json 'j["goal"], j["last_request"], j["last_answer"]')" '["add partial refunds", "commit it", null]'
}

@test "a hand-off is at most 600 tokens, in any script" {
  for word in refunds 退款; do
    long=$(printf "$word %.0s" $(seq 900))
    claude_session "$word" "$long" "$long" $'Implement the following plan:\n'"$long"
    for number in $(seq 12); do claude_tool "$word" Edit "file_path=$PWD/${long:0:20}$number.py"; done
    claude_tool "$word" Bash "command=$long" "error: $long" failed
    claude_session "$word" "$long again" "$long again"
    run -0 mem resume "$word"
    assert_equal "${#lines[@]}" 7
    [ "$(wc -c <<<"$output")" -le 2400 ]
  done
}

@test "the session that asks is not given itself" {
  refunds earlier
  claude_session asking 'where did I leave off?'
  assert_contains "$(mem resume)" 'Session earlier'
  assert_contains "$(mem resume ask)" 'Session asking'
}

@test "with nothing to resume, or an unknown session, it says so" {
  run -1 mem resume
  assert_contains "$output" 'no session of this project'
  run -1 mem resume nosuch
  assert_contains "$output" 'no captured session has the id nosuch'
}

@test "a saved hand-off is found on another machine, in its project only, until newer work is done there" {
  export MEM_VAULT=$TMP/shared && mkdir "$MEM_VAULT"
  WHEN=$(days_ago 1) refunds s
  handoff=$(mem resume --save)
  before=$(snapshot "$MEM_VAULT")
  mem resume --save
  assert_equal "$(snapshot "$MEM_VAULT")" "$before"
  machine laptop
  repo clone https://example.com/acme/billing
  assert_equal "$(mem resume)" "$handoff"
  assert_equal "$(mem resume s)" "$handoff"
  run -1 mem resume --project shop
  refunds newer
  assert_contains "$(mem resume)" 'Session newer'
}

@test "forgetting a session takes its saved hand-off too" {
  refunds s
  mem resume --save
  mem forget --session s
  refute_stored 'rounded twice' "$STATE" "$CACHE" "$VAULT"
  run -1 mem resume
}

@test "--path gives the request behind each change of a file, from any folder of any clone" {
  WHEN=2026-03-04T12:00:00Z refunds old
  claude_session new 'hello there, how are you' 'Fine.' 'log every refund for the auditors' 'Shall I?' 'yes'
  claude_tool new Write "file_path=$PWD/src/refunds.py"
  claude_tool new Write "file_path=$PWD/docs/norefunds.py"
  mem-capture
  repo clone https://example.com/acme/billing && mkdir src && cd src
  for path in refunds.py src/refunds.py "$PWD/refunds.py"; do assert_equal "$(found --path "$path")" 'new:2 old:0'; done
  assert_contains "$(mem-recall --history --path refunds.py | sed -n 2p)" 'log every refund for the auditors'
  assert_equal "$(found --path refunds.py --since 1w)|$(found --path refunds.py partial --limit 1)" 'new:2|old:0'
  assert_contains "$(mem-recall --history --path README.md 2>&1)" 'no captured session changed README.md'
  run -2 mem-recall --path refunds.py
}

@test "only a session's first prompt hears of the last one: on this branch if there is one, and within a week" {
  WHEN=$(days_ago 9) BRANCH=main refunds stale
  mem-capture
  refute_contains "$(SESSION=a prompt hello)" 'mem resume'
  WHEN=$(days_ago 1) BRANCH=other refunds elsewhere
  mem-capture
  assert_contains "$(SESSION=b prompt hello)" 'mem resume elsewhere'
  WHEN=$(days_ago 3) BRANCH=main refunds here
  mem-capture
  block=$(SESSION=c prompt hello)
  assert_contains "$block" $'main): add partial refunds to billing\nIt changed refunds.py. Its last request: why does it fail?'
  assert_contains "$block" 'mem resume here'
  assert_equal "$(SESSION=c prompt 'and now?')" ''
  repo shop git@example.com:acme/shop.git
  refute_contains "$(SESSION=d prompt hello)" 'mem resume'
}

@test "MCP lists sessions, resumes one, and searches history by words or by file" {
  refunds s
  call() {
    echo "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"tools/call\", \"params\": {\"name\": \"$1\", \"arguments\": $2}}" |
      mem mcp | json "(lambda j: $3)(j['result'].get('structuredContent') or j['result']['content'][0])"
  }
  assert_equal "$(call resume '{}' 'j["text"]')" "$(mem resume)"
  assert_equal "$(call sessions '{}' 'j["results"][0]["files"]')" '["src/refunds.py"]'
  assert_equal "$(call recall '{"path": "src/refunds.py"}' 'j["results"][0]["text"]')" 'add partial refunds to billing'
  assert_equal "$(call recall '{"query": "why fail", "history": true}' 'j["sessions"][0]["title"]')" 'add partial refunds to billing'
  assert_equal "$(call recall '{"query": "partial refunds"}' j)" '{"results": [], "in_history": true}'
  assert_contains "$(call recall '{}' 'j["text"]')" 'query is missing'
  assert_contains "$(call resume '{"session": "nosuch"}' 'j["text"]')" 'no captured session'
}

@test "a failure that a fuller command solved is not handed on as open, and capture takes a session's short id" {
  id=0f3a9c21-aaaa-4bbb-cccc-0123456789ab
  cat >"$TMP/$id.jsonl" <<'END'
{"role": "user", "content": "make the tests pass please"}
{"role": "assistant", "content": "Done.", "actions": [{"tool": "shell", "command": "pytest tests", "error": "No module named app"}, {"tool": "shell", "command": "PYTHONPATH=src pytest tests"}]}
END
  mem-capture "$TMP/$id.jsonl" --extractor none
  assert_contains "$(mem resume 0f3a9c21)" "it has since worked as \`PYTHONPATH=src pytest tests\`"
  assert_equal "$(mem-capture --session 0f3a9c21 --extractor none 2>&1)" "nothing new"
}
