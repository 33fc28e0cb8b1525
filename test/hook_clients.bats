# What mem hook makes of each client's own payloads: a session's start, tool calls and sub-agents.

load support/sandbox
load support/capture
load support/hooks

setup() {
  sandbox
  repo project https://example.com/acme/billing
  mkdir src && touch src/app.py
}

# real FIXTURE [EXPRESSION]: the hook's answer to it, as if this folder were the one that it was recorded in.
real() { payload "$1" | sed "s|/home/dev/proj|$PWD|g" | json "${2:-j}" | mem hook "${1%%-*}"; }

# given FIXTURE: what it gives a session of its own.
given() { SESSION=$1 real "$1"; }

@test "a session's start gets the briefing and a line for the user, and gets it again only after a compaction" {
  mem-store 'Prefers short answers' --quiet
  for client in claude codex; do
    export SESSION=$client
    answer=$(real "$client-SessionStart")
    assert_equal "$(json 'j["hookSpecificOutput"]["hookEventName"], j["systemMessage"]' <<<"$answer")" \
      '["SessionStart", "memkit: briefed with 1 memory"]'
    assert_contains "$answer" "short answers"
    assert_equal "$(send "$client-UserPromptSubmit" prompt=hello)$(send "$client-SessionStart" source=resume)" ""
    assert_contains "$(send "$client-SessionStart" source=compact)" "short answers"
  done
}

@test "a Codex session that is compacted as it resumes is briefed once" {
  mem-store 'Prefers short answers' --quiet
  assert_equal "$(send codex-SessionStart source=resume)" ""
  assert_contains "$(send codex-SessionStart source=compact)" "short answers"
  assert_equal "$(send codex-UserPromptSubmit prompt=hello)" ""
}

@test "each client's read and edit are triggers of the file, and the answer decides nothing about the call" {
  mem-store 'Amounts are whole cents' --path src/app.py --quiet
  for fixture in {claude-PostToolUse,codex-PostToolUse,gemini-AfterTool}-{read,edit}; do
    answer=$(given "$fixture")
    assert_contains "$fixture $answer" "whole cents"
    assert_equal "$(json 'sorted({*j, *j["hookSpecificOutput"]} - {"suppressOutput"})' <<<"$answer")" \
      '["additionalContext", "hookEventName", "hookSpecificOutput", "systemMessage"]'
    assert_equal "$(given "$fixture")" ""
  done
}

@test "each client's failed command is a trigger of its error, and nothing of the payload is kept" {
  mem-store 'Stop the dev server first' --kind lesson --error 'port in use' --quiet
  for fixture in claude-PostToolUseFailure-command codex-PostToolUse-command gemini-AfterTool-command; do
    answer=$(given "$fixture")
    assert_contains "$fixture $answer" "dev server"
    assert_contains "$fixture" "-$(json 'j["hookSpecificOutput"]["hookEventName"]' <<<"$answer")-"
  done
  refute_contains "$(given claude-PostToolUse-command)" "dev server"
  refute_stored "echo built"
}

@test "what a file holds is never taken for an error, and why a read failed is" {
  mem-store 'About the content' --error 'def total():' --quiet
  mem-store 'The file is generated' --error 'File does not exist' --quiet
  export MEM_BRIEFING_TOKENS=0
  for fixture in {claude-PostToolUse,gemini-AfterTool}-{read,edit} codex-PostToolUse-edit; do
    assert_equal "$fixture $(given "$fixture")" "$fixture "
  done
  assert_contains "$(given claude-PostToolUseFailure-read)" "is generated"
}

@test "a memory is kept for later when Gemini CLI would drop it with a failed tool's result" {
  mem-store 'Amounts are whole cents' --path 'src/*.py' --quiet
  assert_equal "$(real gemini-AfterTool-missing)" ""
  assert_contains "$(real gemini-AfterTool-read)" "whole cents"
}

@test "a sub-agent gets only the critical rules at its start, and uses up none of its parent's memories" {
  mem-store 'Never deploy on Fridays' --importance critical --quiet
  mem-store 'Amounts are whole cents' --path src/app.py --quiet
  for fixture in {claude,codex}-SubagentStart; do
    answer=$(real "$fixture")
    assert_contains "$answer" "on Fridays"
    refute_contains "$answer" "whole cents"
  done
  assert_contains "$(real claude-PostToolUse-subagent)" "whole cents"
  assert_contains "$(real claude-PostToolUse-read)" "whole cents"
}

@test "a call in Gemini CLI is a sub-agent's while that one's transcript is the newer" {
  mem-store 'Amounts are whole cents' --path src/app.py --quiet
  reads() { send gemini-AfterTool-read transcript_path="$TMP/chats/parent.jsonl"; }
  mkdir -p "$TMP/chats/one"
  touch -t 202601010000 "$TMP/chats/parent.jsonl"
  touch -t 202601010001 "$TMP/chats/one/child.jsonl"
  assert_contains "$(reads)" "whole cents"
  assert_equal "$(reads)" ""
  touch "$TMP/chats/parent.jsonl"
  assert_contains "$(reads)" "whole cents"
  assert_equal "$(reads)" ""
}

@test "Codex's own memory writer gets nothing at its start or after a call" {
  mem-store 'Stop the dev server first' --error 'port in use' --quiet --global
  for fixture in codex-SessionStart codex-PostToolUse-command; do
    assert_equal "$(real "$fixture" '{**j, "cwd": "/home/dev/.codex/memories_v2", "transcript_path": None}')" ""
  done
}

@test "a call with fields of the wrong type is passed over without a fault" {
  for fixture in claude-PostToolUse-command codex-PostToolUse-command gemini-AfterTool-command; do
    for value in None 7 '[{}]' '{"command": [], "file_path": 1, "stdout": {}, "llmContent": [3, {"text": None}]}'; do
      for field in tool_input tool_response transcript_path; do real "$fixture" "{**j, '$field': $value}" >/dev/null; done
    done
  done
  assert_equal "$(logged)" ""
}

@test "what a call was given is neither history nor an error, however the client stored it with the result" {
  mem-store 'Quokka error: the port cannot be shared' --kind lesson --error 'port in use' --quiet
  block=$(send codex-PostToolUse-command)
  assert_contains "$block" Quokka
  escaped=$(sed 's/</\&lt;/g; s/>/\&gt;/g' <<<"$block")
  for added in "$block" "$escaped"; do
    claude_tool s Bash 'command=make | tail' $'built\n\n'"$added"
    claude_tool s Bash command=make $'port in use\n\n'"$added" failed
    claude_tool s Bash command=make "$(seq 15000)"$'\nfatal: port in use\n\n'"$added" failed
  done
  mem-capture --quiet
  assert_equal "$(mem show s:0 --around 9 --json | json 'sorted({a.get("error", "") for t in j["results"] for a in t["actions"]})')" \
    '["", "fatal: port in use", "port in use"]'
  refute_stored Quokka "$STATE"/vaults/*/stage/sessions
}
