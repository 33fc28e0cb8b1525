# mem hook at a compaction, a session's end, and a quiet opencode session.

load support/sandbox
load support/hooks

teardown() { workers_are_done; }

# says TEXT: add a human's turn to the Claude Code transcript chat.jsonl.
says() {
  local turn
  turn=$(($(cat chat.jsonl 2>/dev/null | wc -l) + 10))
  printf '{"type": "user", "sessionId": "one", "uuid": "u%s", "cwd": "%s", "timestamp": "%sT00:00:%s.000Z", %s}\n' \
    "$turn" "$PWD" "$(date +%F)" "$turn" "\"message\": {\"role\": \"user\", \"content\": \"$1\"}" >>chat.jsonl
}

ends() { send "${1:-claude-SessionEnd-other}" transcript_path="$PWD/chat.jsonl"; }
in_history() { [ -n "$(mem-recall --history "$1" --all-projects --quiet)" ]; }
idle() { send opencode-prompt hook_event_name=Stop; }

opencode_database() {
  mkdir -p "$HOME/.local/share/opencode"
  export SESSION
  SESSION=$(python3 -c '
import sqlite3, sys
db = sqlite3.connect(sys.argv[1])
db.executescript(open(sys.argv[2], encoding="utf-8").read())
print(db.execute("SELECT session_id FROM part WHERE data LIKE ? ORDER BY time_created", ["%tabs%"]).fetchone()[0])' \
    "$HOME/.local/share/opencode/opencode.db" "$FIXTURES/opencode/v1.sql")
}

@test "a session's end, and a compaction, capture it" {
  says 'Remember to always use pnpm instead of npm.'
  assert_equal "$(ends claude-PreCompact)" ""
  eventually grep -rqs pnpm "$VAULT"
  assert_contains "$(mem review --list)" pnpm
  says 'The zeppelin has landed.'
  ends
  eventually in_history zeppelin
  assert_equal "$(logged)" ""
}

@test "the transcripts of Codex and Gemini CLI are captured too" {
  cp "$FIXTURES"/codex/*.jsonl codex.jsonl
  cp "$FIXTURES"/gemini/*bc610e0c.jsonl gemini.jsonl
  send codex-SessionEnd-other transcript_path="$PWD/codex.jsonl"
  send gemini-SessionEnd-exit transcript_path="$PWD/gemini.jsonl"
  workers_are_done
  assert_equal "$(mem-recall --history tabs --all-projects --json | json 'len({turn["session"] for turn in j["results"]})')" 2
}

@test "the hook returns while the extractor is still at work, and hooks do nothing inside the extractor" {
  mem-store 'Prefers short answers' --cues 'brief reply' --quiet
  payload claude-UserPromptSubmit >"$TMP/prompt.json"
  mkfifo "$TMP/gate"
  export MEM_EXTRACTOR="cmd:mem hook claude <$TMP/prompt.json >$TMP/inner; cat $TMP/gate"
  says 'Remember to always use pnpm instead of npm.'
  assert_equal "$(payload claude-SessionEnd-other transcript_path="$PWD/chat.jsonl" | mem hook claude 2>&1)" ""
  eventually test -e "$TMP/inner"
  echo '{"memories": []}' >"$TMP/gate"
  workers_are_done
  assert_equal "$(cat "$TMP/inner")" ""
  assert_equal "$(logged)" ""
}

@test "a session keeps at most three memories, however often the hook fires" {
  for rule in 'use pnpm instead of npm' 'write tests with pytest' 'indent with tabs' 'trigger commits with GPG' 'log in JSON'; do
    says "Remember to always $rule."
    ends claude-PreCompact
    ends
    workers_are_done
  done
  assert_equal "$(mem review --json | json 'len(j["results"])')" 3
}

@test "a capture that fails is logged" {
  says 'Remember to always use pnpm instead of npm.'
  MEM_EXTRACTOR='cmd:echo out of quota >&2; exit 3' ends
  workers_are_done
  assert_contains "$(logged)" "out of quota"
}

@test "a session with no transcript starts nothing" {
  send codex-SessionEnd-ephemeral
  send claude-SessionEnd-other
  assert_equal "$(payload codex-SessionEnd-ephemeral | mem hook codex --dry-run 2>&1)" ""
  assert_equal "$(find "$HOME" -type f)" ""
}

@test "an opencode session is captured once it has gone quiet, which a prompt puts off" {
  opencode_database
  idle
  mark=$(echo "$STATE"/vaults/*/hooks/*.idle)
  [ -f "$mark" ]
  send opencode-prompt
  [ ! -e "$mark" ]
  idle
  run ! in_history tabs
  goes_quiet
  eventually in_history tabs
}

@test "an opencode session is captured at once when opencode exits" {
  opencode_database
  idle
  send opencode-prompt hook_event_name=SessionEnd
  eventually in_history tabs
  assert_equal "$(find "$STATE" -name '*.idle')" ""
}
