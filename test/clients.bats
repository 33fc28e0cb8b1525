# GitHub Copilot CLI, Qwen Code and pi, on the transcripts and payloads that they wrote.

load support/sandbox
load support/capture
load support/hooks

setup() {
  sandbox
  repo project https://example.com/acme/billing
  export MEM_EXTRACTOR=none
}

teardown() { workers_are_done; }

COPILOT=657eb61b-3195-4f8d-8d25-cfe7d3960e4b QWEN=31a0220c-0510-4b6c-b4d0-0c20591b0f46

# sessions_in COPILOT_HOME QWEN_HOME PI_HOME
sessions_in() {
  mkdir -p "$1/session-state" "$2/projects/p/chats" "$3/sessions/p"
  cp -R "$FIXTURES"/copilot/* "$1/session-state"
  cp "$FIXTURES"/qwen/* "$2/projects/p/chats"
  cp "$FIXTURES"/pi/* "$3/sessions/p"
}
usual_sessions() { sessions_in "$HOME/.copilot" "$HOME/.qwen" "$HOME/.pi/agent"; }
listed() { mem sessions --all-projects --json --quiet | json "sorted($1 for s in j['results'])"; }
is_listed() { [ "$(listed 's["client"]')" = "[\"$1\"]" ]; }

# given FIXTURE: what it gives a session of its own, as if it were recorded in this folder.
given() { SESSION=$1 payload "$1" | sed "s|/home/dev/proj|$PWD|g" | mem hook "${1%%-*}"; }

@test "each client's sessions are found with their titles and changed files, also where a variable moves them" {
  usual_sessions
  mem-capture --quiet
  assert_equal "$(listed '[s["client"], s["title"], s["files"]]')" \
    '[["copilot", "Port work", ["src/app.py"]], ["pi", "Port work", ["src/app.py"]], ["qwen-code", "Port work", ["src/app.py"]]]'
  refute_stored "dated background" "$STATE"
  refute_stored Quokka "$STATE"
  machine other
  sessions_in "$TMP/a" "$TMP/b" "$TMP/c"
  COPILOT_HOME=$TMP/a QWEN_HOME=$TMP/b PI_CODING_AGENT_DIR=$TMP/c mem-capture --quiet
  assert_equal "$(listed 's["client"]')" '["copilot", "pi", "qwen-code"]'
}

@test "a Copilot CLI session is captured by its id, although its file does not hold that in its name" {
  usual_sessions
  mem-capture --session "$COPILOT" --quiet
  is_listed copilot
}

@test "a Copilot CLI session is captured once the client has exited, since it writes its log after its last event" {
  sleep 600 3>&- &
  SESSION=$COPILOT COPILOT_LOADER_PID=$! send copilot-SessionEnd
  sleep 1
  usual_sessions
  kill $! && wait $! || true
  eventually is_listed copilot
}

@test "a Qwen Code session is captured once the client has exited, since a headless run has no end" {
  usual_sessions
  sleep 600 3>&- &
  SESSION=$QWEN QWEN_CODE_LAUNCHER_PID=$! send qwen-Stop transcript_path="$HOME/.qwen/projects/p/chats/$QWEN.jsonl"
  SESSION=$QWEN send qwen-PostToolUse-read # as its own memory writer may, after the turn
  sleep 1
  before=$(listed 's["client"]')
  kill $! && wait $! || true
  assert_equal "$before" "[]"
  eventually is_listed qwen-code
}

@test "the first prompt gets the briefing, and so does the first after a compaction" {
  mem-store 'Prefers short answers' --quiet
  for pair in copilot-PreCompact qwen-PostCompact; do
    export SESSION=$pair
    assert_contains "$(send "${pair%-*}-UserPromptSubmit")" "short answers"
    assert_equal "$(send "${pair%-*}-UserPromptSubmit")$(send "$pair")" ""
    assert_contains "$(send "${pair%-*}-UserPromptSubmit")" "short answers"
  done
}

@test "a prompt that the client made gets nothing" {
  mem-store 'Prefers short answers' --quiet
  assert_equal "$(given qwen-UserPromptSubmit-results)$(given copilot-UserPromptSubmit-notification)" ""
}

@test "Qwen Code's own memory writer does not get the briefing that is due after a compaction" {
  mem-store 'Prefers short answers' --quiet
  send qwen-UserPromptSubmit >/dev/null
  send qwen-PostCompact
  note=$HOME/.qwen/projects/-home-dev-proj/memory/MEMORY.md
  assert_equal "$(payload qwen-PostToolUse-edit | json "{**j, 'tool_input': {'file_path': '$note'}}" | mem hook qwen)" ""
  assert_contains "$(send qwen-PostToolUse-edit)" "short answers"
}

@test "a skill's arguments are searched for, and its own text is not" {
  export MEM_BRIEFING_TOKENS=0
  mem-store 'The walrus table is always audited' --error 'walrus table' --quiet
  mem-store 'Keep every receipt' --quiet
  for client in copilot qwen; do assert_equal "$(given "$client-UserPromptSubmit-skill")" ""; done
  for client in copilot qwen; do
    answer=$(payload "$client-UserPromptSubmit-skill" | sed 's/invoices/the walrus table/g' | mem hook "$client")
    assert_contains "$client $answer" "always audited"
    export SESSION=next
  done
}

@test "a read, an edit, a patch and a failed command are triggers" {
  mkdir src && touch src/app.py
  mem-store 'Amounts are whole cents' --path src/app.py --quiet
  mem-store 'Stop the dev server first' --kind lesson --error 'port in use' --quiet
  for fixture in {copilot,qwen}-PostToolUse-{read,edit} copilot-PostToolUse-patch; do
    assert_contains "$fixture $(given "$fixture")" "whole cents"
  done
  for fixture in copilot-PostToolUse-command qwen-PostToolUseFailure-command; do
    assert_contains "$fixture $(given "$fixture")" "dev server"
  done
}

@test "neither a file's text nor the command that Qwen Code repeats in a result is taken for an error" {
  mem-store 'About the content' --error 'def total():' --quiet
  mem-store 'About the command' --error 'sh build.sh' --quiet
  for fixture in {copilot,qwen}-PostToolUse-{read,edit} qwen-PostToolUseFailure-command; do
    assert_equal "$fixture $(given "$fixture")" "$fixture "
  done
}

@test "a sub-agent of Copilot CLI gets only the critical rules" {
  mem-store 'Never deploy on Fridays' --importance critical --quiet
  mem-store 'Prefers short answers' --quiet
  answer=$(given copilot-UserPromptSubmit-subagent)
  assert_contains "$answer" "on Fridays"
  refute_contains "$answer" "short answers"
}

@test "Claude Code's hook uses up no memory when Copilot CLI runs it" {
  mem-store 'Prefers short answers' --quiet
  assert_equal "$(payload copilot-UserPromptSubmit | COPILOT_PROJECT_DIR=$PWD mem hook claude)" ""
  assert_contains "$(send copilot-UserPromptSubmit)" "short answers"
  assert_contains "$(SESSION=two COPILOT_PROJECT_DIR=$PWD send claude-UserPromptSubmit)" "short answers"
}

@test "a payload with fields of the wrong type is passed over without a fault" {
  for fixture in copilot-PostToolUse-command qwen-PostToolUseFailure-command qwen-UserPromptSubmit; do
    for value in None '[{}]' '"text"' '{"command": [], "text_result_for_llm": {}, "llmContent": [3]}'; do
      payload "$fixture" | json "{**j, **dict.fromkeys({'tool_result', 'error', 'submitted_prompt'}, $value)}" |
        mem hook "${fixture%%-*}" >/dev/null
      payload "$fixture" | json "{**j, 'tool_input': $value, 'prompt': $value}" | mem hook "${fixture%%-*}" >/dev/null
    done
  done
  assert_equal "$(logged)" ""
}

@test "Copilot CLI's extractor has the user's login and model, but no hook or server, in a home that is then deleted" {
  usual_sessions
  echo login >"$HOME/.copilot/config.json"
  echo servers >"$HOME/.copilot/mcp-config.json"
  printf '// mine\n{"model": "walrus"}' >"$HOME/.copilot/settings.json"
  cat >"$TMP/bin/copilot" <<SCRIPT
#!/bin/sh
cd "\$COPILOT_HOME" && pwd >"$TMP/lent" && cat ./* >"$TMP/seen" && echo '{"memories": []}'
SCRIPT
  chmod +x "$TMP/bin/copilot"
  mem-capture --session "$COPILOT" --extractor agent
  assert_equal "$(cat "$TMP/seen")" 'login
{"model": "walrus", "disableAllHooks": true, "enabledPlugins": {}}'
  [ ! -e "$(cat "$TMP/lent")" ]
  assert_equal "$(cat "$HOME/.copilot/config.json")" login
}
