# What the real clients' models are given at a session's start, after a tool call and in a sub-agent.

load ../support/sandbox
load ../support/hooks
load support/clients

CLIENTS="opencode1 opencode2 claude codex gemini copilot qwen pi"
# Stored once the session has its briefing, so that only its trigger can bring it.
STORE="\"mem-store 'Amounts are whole cents' --path=src/ledger.py\""

setup() {
  sandbox
  export MEM_EXTRACTOR=none
}

teardown() {
  workers_are_done
  stop_servers
}

# sent TEXT [PROMPT]: how often each request of a conversation holds the text.
sent() { model_requests "[each['text'].count('$1') for each in j if each['tools'] and '${2:-}' in each['prompt']]"; }

# unasked CLIENT: the option that lets it run the test's script.
unasked() {
  case $1 in
  claude) echo --allowedTools=Bash ;;
  gemini | qwen) echo --approval-mode=yolo ;;
  copilot) echo --allow-all-tools ;;
  esac
}

# is_told CLIENT READ [DELEGATE]...: each is a call, as model_works takes it. $ALLOW is an option for the client.
is_told() {
  set_up "$1"
  mkdir src
  echo "rounding = 'a file of secrets'" >src/ledger.py
  mem-store 'Never deploy on Fridays' --importance critical --quiet
  mem-store 'Prefers short answers' --quiet
  model_works "get going" "$STORE" "${@:2}"
  model_says "CHILD" "Looked"
  assert_equal "$(ask "$1" "get going" ${ALLOW:+"$ALLOW"} 2>"$TMP/stderr")" "${ANSWER:-Done}"
  assert_equal "$(sent 'Prefers short answers' 'get going' | json 'sorted(set(j))')" "[1]"
  assert_equal "$(sent 'whole cents [for' 'get going' | json 'j[:3] + j[-1:]')" "[0, 0, 1, 1]"
  if [ $# -gt 2 ]; then
    assert_equal "$(sent 'Never deploy on Fridays' CHILD) $(sent 'Prefers short answers' CHILD)" "[1] [0]"
  fi
  refute_contains "$(model_saw) $(cat "$TMP/stderr")" "memkit: " # the line for the user
  assert_equal "$(logged)" ""
}

@test "opencode 1 is briefed once, meets a file's memory, and gives a sub-agent the critical rules" {
  is_told opencode1 '["read", {"filePath": "src/ledger.py"}]' \
    '["task", {"description": "look", "prompt": "CHILD", "subagent_type": "general"}]'
}

@test "opencode 2 is briefed once, meets a file's memory, and gives a sub-agent the critical rules" {
  is_told opencode2 '["read", {"path": "src/ledger.py"}]' \
    '["subagent", {"description": "look", "prompt": "CHILD", "agent": "general"}]'
}

@test "Claude Code is briefed once, meets a file's memory, and gives a sub-agent the critical rules" {
  is_told claude "[\"Read\", {\"file_path\": \"$TMP/project/src/ledger.py\"}]" \
    '["Agent", {"description": "look", "prompt": "CHILD", "run_in_background": false}]'
}

@test "Codex is briefed once, meets a file's memory, and gives a sub-agent the critical rules" {
  echo "until grep -q '\"prompt\": \"CHILD' '$TMP/model/requests.jsonl'; do sleep 0.1; done" >"$TMP/wait"
  is_told codex '"cat src/ledger.py"' '["multi_agent_v1.spawn_agent", {"message": "CHILD"}]' "\"sh $TMP/wait\""
}

@test "Copilot CLI is briefed once, meets a file's memory, and gives a sub-agent the critical rules" {
  ALLOW=--allow-all-tools ANSWER=LookedDone is_told copilot "[\"view\", {\"path\": \"$TMP/project/src/ledger.py\"}]" \
    '["task", {"description": "look", "prompt": "CHILD", "agent_type": "general-purpose", "name": "kid", "mode": "sync"}]'
}

@test "Qwen Code is briefed once, and meets a file's memory" {
  ALLOW=$WITH_SHELL is_told qwen "[\"read_file\", {\"file_path\": \"$TMP/project/src/ledger.py\"}]"
}

@test "pi is briefed once, and meets a file's memory" {
  is_told pi '["read", {"path": "src/ledger.py"}]'
}

@test "Gemini CLI is briefed once, and meets a file's memory although a sub-agent met it first" {
  set_up gemini
  mkdir src && echo 'rounding = 2' >src/ledger.py
  mem-store 'Prefers short answers' --quiet
  reading='["read_file", {"file_path": "src/ledger.py"}]'
  model_works "get going" "$STORE" '["invoke_agent", {"agent_name": "generalist", "prompt": "CHILD"}]' "$reading"
  model_works CHILD "$reading" '["complete_task", {"result": "Looked"}]'
  assert_equal "$(ask gemini "get going" 2>"$TMP/stderr")" Done
  assert_equal "$(sent 'Prefers short answers' 'get going')" "[1, 1, 1, 1]"
  assert_equal "$(sent 'whole cents [for' 'get going') $(sent 'whole cents [for' CHILD | json 'j[:2]')" "[0, 0, 0, 1] [0, 1]"
  refute_contains "$(model_saw) $(cat "$TMP/stderr")" "memkit: "
}

@test "opencode's plugin sends no file's content, and starts no hook for a search" {
  set_up opencode1 opencode2
  echo "rounding = 'walrus'" >ledger.py
  mv "$TMP/my tools/bin/mem" "$TMP/my tools/bin/unused"
  printf '#!/bin/sh\n{ cat; echo; } >>"%s"\n' "$TMP/payloads" >"$TMP/my tools/bin/mem"
  chmod +x "$TMP/my tools/bin/mem"
  for pair in opencode1:filePath opencode2:path; do
    key=${pair#*:}
    model_works "get going" "[\"read\", {\"$key\": \"ledger.py\"}]" '["glob", {"pattern": "*.py"}]' \
      "[\"write\", {\"$key\": \"new.py\", \"content\": \"walrus\"}]" "[\"read\", {\"$key\": \"absent.py\"}]"
    ask "${pair%:*}" "get going" >/dev/null
  done
  calls=$(grep PostToolUse "$TMP/payloads" | paste -s -d , -)
  assert_equal "$(json '" ".join(call["tool_input"]["path"] for call in j if "path" in call["tool_input"])' <<<"[$calls]")" \
    "ledger.py new.py ledger.py new.py absent.py"
  assert_contains "$calls" "File not found"
  refute_contains "$calls" walrus
  refute_contains "$(grep -v '"error"' "$TMP/payloads")" glob
}

@test "a lesson that one client stored reaches every other's model when its command fails the same way, and not history" {
  export MEM_BRIEFING_TOKENS=0 # or the lessons would be known from the start
  # shellcheck disable=SC2086
  set_up $CLIENTS
  # shellcheck disable=SC2016
  printf 'echo "error: the lock of $1 is stale" >&2; exit 3\n' >build.sh
  for client in $CLIENTS; do
    model_runs "learn" "mem-store 'Quokka $client: delete the lock first' --kind lesson --error 'lock of $client is stale'"
    # shellcheck disable=SC2046
    ask "$client" "learn from this" $(unasked "$client") >/dev/null
  done
  for client in $CLIENTS; do
    builds=() expected=()
    for other in $CLIENTS; do
      [ "$other" = "$client" ] || { builds+=("\"sh build.sh $other\"") && expected+=("$other"); }
    done
    forget_requests
    model_works "build it" "${builds[@]}"
    # shellcheck disable=SC2046
    ask "$client" "build it" $(unasked "$client") >/dev/null
    # Each request knows one more than the one before.
    assert_equal "$client $(sent '[lesson] Quokka' 'build it')" "$client [0, 1, 2, 3, 4, 5, 6, 7]"
    for other in "${expected[@]}"; do assert_contains "$(model_saw)" "[lesson] Quokka $other"; done
  done
  workers_are_done
  mem-capture --quiet
  assert_equal "$(mem-recall --history 'lock is stale' --limit 100 --json | json 'len({hit["session"] for hit in j["results"]})')" 8
  for text in "[lesson]" "dated background" relevant-memories; do refute_stored "$text" "$STATE"/vaults/*/stage/sessions; done
  assert_equal "$(logged)" ""
}
