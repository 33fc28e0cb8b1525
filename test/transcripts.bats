#!/usr/bin/env bats
# What happens in a session reads the same in every client that can record it.

load support/sandbox
load support/capture

setup() {
  sandbox
  repo shop git@example.com:acme/shop.git
}

wrote() { python3 "$BATS_TEST_DIRNAME/support/transcripts.py" "$@"; }
capture() { mem-capture --since 2020-01-01 --extractor rules --quiet; }
turns() { mem show "$1" --around 99 --json | json "$2"; }
typed() { turns "$1" '[turn["text"] for turn in j["results"] if turn["role"] == "user"]'; }

# staged_before TEXT...: leave the Codex session as an earlier memkit did, with only these turns and no actions.
staged_before() {
  python3 -c '
import glob, json, os, sqlite3, sys
(ledger,) = glob.glob(os.path.expanduser("~/.local/state/memkit/vaults/*/capture/ledger.db"))
with sqlite3.connect(ledger) as db:
    db.execute("DELETE FROM turns")
    db.execute("UPDATE marks SET mark = ?", (json.dumps({"stamp": [], "wording": 2}),))
(path,) = glob.glob(os.path.expanduser("~/.local/state/memkit/vaults/*/**/codex.jsonl"), recursive=True)
turns = [{key: value for key, value in json.loads(line).items() if key != "actions"} for line in open(path)]
open(path, "w").writelines(json.dumps(turn) + "\n" for turn in turns if turn["content"] in sys.argv[1:])' "$@"
}

@test "a prompt that was rewound gives no memory and no goal, and history marks it" {
  for client in claude codex gemini qwen pi; do
    wrote $client user=hi say=Hello "user=Remember that $client events go to MongoDB." say=Starting rewind \
      "user=Remember that $client events go to the outbox." say=Done
  done
  refute_contains "$(captured --since 2020-01-01 --extractor rules --dry-run)" MongoDB
  capture
  refute_contains "$(mem list --status all)" MongoDB
  for client in claude codex gemini qwen pi; do
    assert_contains "$(mem list)" "events go to the outbox"
    refute_contains "$(mem resume $client | tail -n +2)" MongoDB
    assert_equal "$client $(turns $client '[turn["turn"] for turn in j["results"] if turn.get("undone")]')" "$client [2, 3]"
  done
  assert_contains "$(mem-recall --history MongoDB)" '[user, taken back]'
}

@test "a memory whose prompt is rewound after its capture waits for review" {
  clients=(claude codex gemini qwen pi copilot opencode)
  steps() { wrote "$1" "user=Remember that the $1 port is 8443." say=Yes "user=Remember that $1 events go to MongoDB." say=Starting "${@:2}"; }
  for client in "${clients[@]}"; do steps "$client"; done
  capture
  assert_equal "$(mem list | grep -c MongoDB)" 7
  for client in "${clients[@]}"; do steps "$client" rewind 'user=Use the outbox' say=Done; done
  capture
  assert_equal "$(mem list --status pending | grep -c MongoDB)" 7
  assert_equal "$(mem list --status unconfirmed | grep -c 8443)" 7
  refute_contains "$(mem-recall 'events MongoDB')" 'go to MongoDB'
}

@test "a typed answer to the agent's question is the human's, and a chosen option stays the agent's" {
  for client in claude codex gemini qwen copilot opencode; do
    wrote $client 'user=Set up the release' 'ask=The walrus hub' "ask=Neither, use the $client mirror" say=Done
    capture
    assert_equal "$(typed $client)" "[\"Set up the release\", \"Neither, use the $client mirror\"]"
    assert_contains "$(staged $client)" 'Which registry?\nChosen: The walrus hub'
  done
}

@test "resume gives the answer to the last request, and apart from it what was said after a notice" {
  for client in claude codex qwen pi copilot opencode; do
    wrote $client "user=Why does the $client export fail?" "say=The $client bucket is full." notice "say=An old $client watcher."
    assert_contains "$(mem resume $client)" "Last answer: The $client bucket is full."$'\n'"Said later: An old $client watcher."
  done
}

@test "the reason with which a hook sends Copilot back is not the human's" {
  wrote copilot 'user=Rename the helper' say=Done notice 'say=It passes.'
  capture
  assert_equal "$(typed copilot)" '["Rename the helper"]'
}

@test "a sub-agent's chat is not the human's, wherever Gemini writes its kind" {
  printf '{\n "sessionId": "k", "projectHash": "0", "messages": [{"id": "1", "type": "user", "content": "Survey it"}],\n "kind": "subagent"}' >helper.json
  mem-capture helper.json --extractor none
  assert_equal "$(found survey --all-projects)" ''
}

@test "Codex's calls count once, in each form that its versions write" {
  wrote codex 'user=Build it all' work say=Done
  capture
  assert_equal "$(turns codex '"|".join(one.get("command", one.get("path")) + ":" + one.get("error", "") for turn in j["results"] for one in turn["actions"])')" \
    'make old:error: a|make slow:error: b|make once:|a.py:|make "script":error: c|rm -r build:the user rejected the call'
}

@test "a command that an older Qwen Code calls a success has failed if its status says so" {
  wrote qwen 'user=Build it all' work
  assert_contains "$(mem resume qwen)" 'Last failure: $ make failed: no rule'
}

@test "a session that an earlier memkit captured gains its calls and answers in their places" {
  wrote codex 'user=Build it all' say=Building work 'ask=Use the mirror' say=Done
  capture
  whole=$(mem show codex --around 99)
  staged_before 'Build it all' Building Done
  refute_contains "$(mem show codex --around 99)" 'make old'
  capture
  assert_equal "$(mem show codex --around 99)" "$whole"
}

@test "doctor names the record types and tools that a reader does not know, and no harmless ones" {
  clients=(claude codex gemini qwen pi copilot opencode)
  for client in "${clients[@]}"; do wrote "$client" 'user=Look around' call=web_search call=todo_write say=Done; done
  capture
  refute_contains "$(mem doctor)" 'does not know'
  for client in "${clients[@]}"; do wrote "$client" 'user=Look around' call=web_search call=todo_write say=Done odd call=teleport say=Moved; done
  capture
  assert_equal "$(mem doctor | grep 'does not know' | grep 'calls of teleport' | grep -c hologram)" 7
}

@test "sessions are found where a client's settings or its sandbox have moved them" {
  for client in gemini pi qwen; do wrote $client "user=The $client cluster is heron"; done
  mkdir -p ~/.cache/.gemini ~/out
  mv ~/.gemini/tmp ~/.cache/.gemini/
  mv ~/.pi/agent/sessions/p ~/pi-sessions
  mv ~/.qwen/projects ~/out/
  echo '{"sessionDir": "~/pi-sessions"}' >~/.pi/agent/settings.json
  printf '// mine\n{"advanced": {"runtimeOutputDir": "~/out"}}' >~/.qwen/settings.json
  capture
  assert_equal "$(found heron)" 'gemini:0 pi:0 qwen:0'
}

@test "resume takes a first request without spaces as the goal" {
  wrote claude 'user=你好' say=好 'user=请重构支付模块的退款逻辑' say=好 'user=好的，继续吧'
  assert_contains "$(mem resume claude)" 'Goal: 请重构支付模块的退款逻辑'
}

@test "resume prefers the last session of the branch that is checked out" {
  for each in refunds:01 logging:02; do
    WHEN=2026-12-${each#*:}T10:00:00Z BRANCH=${each%:*} claude_tool "${each%:*}" Edit "file_path=$PWD/a.py"
  done
  assert_contains "$(mem resume)" 'Session logging'
  git checkout -q -b refunds
  assert_contains "$(mem resume)" 'Session refunds'
}

@test "show says when a session has more turns than it prints" {
  claude_session s one two three four five six
  capture
  assert_contains "$(mem show s)" '(4 of 6 turns; mem show s --around 6 prints all)'
  refute_contains "$(mem show s --around 6)" 'prints all'
}
