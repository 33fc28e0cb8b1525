#!/usr/bin/env bats
# What history keeps of the work: files, commands, failures, plans and summaries.
# shellcheck disable=SC2016  # the commands are text

load support/sandbox
load support/capture
load support/notes

TOKEN=ghp_$(printf 'aB3dE6gH9%.0s' 1 2 3 4)

turns() { mem show "$1:0" --around 100000 --json | json "$2"; }

# done_in SESSION: its actions, one a line, as FILE_OR_COMMAND or FILE_OR_COMMAND => ERROR.
done_in() {
  turns "$1" '"\n".join(" => ".join(a[key].replace("\n", " / ") for key in ("path", "command", "error") if key in a)
    for turn in j["results"] for a in turn["actions"])'
}

# voices SESSION: who speaks in each turn, and what.
voices() { turns "$1" '"; ".join((t["kind"] or t["role"]) + ": " + t["text"] for t in j["results"])'; }

# codex_session ITEM...
codex_session() {
  echo "{\"type\": \"session_meta\", \"payload\": {\"id\": \"c\", \"cwd\": \"$PWD\"}}" >rollout.jsonl
  printf '{"type": "event_msg", "payload": {"type": "item_completed", "item": %s}}\n' "$@" >>rollout.jsonl
}

@test "each client gives the file that was changed and why a command failed, and no content or diff" {
  mem-capture "$FIXTURES/actions"
  sessions=$(mem sessions --all-projects --json | json '" ".join(each["session"] for each in j["results"] if "src/app.py" in each["files"])')
  assert_equal "$(wc -w <<<"$sessions" | tr -d ' ')" 6
  for session in $sessions; do
    assert_contains "$(done_in "$session")" "exit 3 => built / error: port in use"
    assert_contains "$(found 'port in use' --all-projects --limit 20)" "$session:0"
    refute_contains "$(voices "$session")" 'user:'
  done
  for text in 'return 1' 'return 2' 'def total' 'x = 1'; do refute_stored "$text"; done
  assert_equal "$(grep -l '"kind": "summary"' "$STATE"/vaults/*/stage/sessions/* | wc -l | tr -d ' ')" 4
  assert_equal "$(mem-capture "$FIXTURES/actions")" 'nothing new'
}

@test "a command is kept without the text that it writes, and within bounds" {
  claude_tool s Bash $'command=cat >a.py <<\'EOF\'\nwalrus = 1\nEOF\nmake'
  claude_tool s Bash 'command=echo "walrus = 2" >>a.py'
  claude_tool s Bash "command=mem-store 'The walrus is here'"
  claude_tool s Bash "command=ls $(seq 2000 | xargs)"
  mem-capture
  assert_equal "$(done_in s | head -n 3)" $'cat >a.py <<\'EOF\' … make\necho … >>a.py\nmem-store …'
  [ "$(done_in s | tail -n 1 | wc -c)" -lt 410 ]
  refute_stored walrus "$STATE" "$CACHE"
}

@test "a failure is kept also where a pipe hid it, and other output never is" {
  claude_tool s Bash 'command=go test ./... | tail' $'walrus ok\n--- FAIL: TestRefund (0.1s)\nwalrus done'
  claude_tool s Bash 'command=cat old.log | head' 'error: the walrus of last year'
  claude_tool s Bash 'command=make' 'walrus built'
  claude_tool s Bash 'command=python3 a.py' \
    $'Exit code 1\nTraceback:\n  File "a.py", line 2\n    raise KeyError("invalid walrus")\n 7 | error(walrus)\nfunc walrus() error {\nKeyError: 7' failed
  claude_tool s Edit "file_path=$PWD/a.py" $'<tool_use_error>String not found.\nString: walrus</tool_use_error>' failed
  mem-capture
  assert_equal "$(done_in s)" 'go test ./... | tail => --- FAIL: TestRefund (0.1s)
cat old.log | head
make
python3 a.py => KeyError: 7
a.py => String not found.'
  assert_equal "$(mem sessions --json | json 'j["results"][0]["files"]')" '[]'
}

@test "a call that was still running at one capture is kept by the next" {
  claude_session s 'build it'
  claude_tool s Bash command=make 'error: no compiler' failed
  transcript=$HOME/.claude/projects/p/s.jsonl
  result=$(tail -n 1 "$transcript") && start=$(sed '$d' "$transcript")
  echo "$start" >"$transcript" && mem-capture
  echo "$result" >>"$transcript" && mem-capture
  assert_equal "$(done_in s)" 'make => error: no compiler'
}

@test "secrets and private spans leave commands, errors, paths and titles" {
  claude_session s 'deploy it'
  claude_tool s Bash "command=deploy --token $TOKEN <private>walrus</private>" "error: $TOKEN is refused <private>walrus" failed
  claude_tool s Bash "command=ls $(printf 'a %.0s' $(seq 190)) $TOKEN"
  claude_tool s Write "file_path=$PWD/$TOKEN.txt"
  claude_tool s Write "file_path=$PWD/<private>walrus</private>.txt"
  claude_title s "Rotate $TOKEN <private>walrus</private>"
  mem-capture
  assert_contains "$(done_in s)" 'deploy --token [REDACTED] => error: [REDACTED] is refused'
  for text in aB3dE6 walrus; do refute_stored "$text" "$STATE" "$CACHE"; done
}

@test "an action on an excluded folder is left out, until the exclusion is lifted" {
  claude_session s 'tidy up'
  claude_tool s Edit "file_path=$TMP/clients/walrus.md"
  claude_tool s Bash 'command=wc ../clients/walrus.md'
  claude_tool s Bash command=make
  MEM_EXCLUDE=$TMP/clients mem-capture
  assert_equal "$(done_in s)" make
  refute_stored walrus "$STATE" "$CACHE"
  mem-capture
  assert_equal "$(done_in s | sort)" "$TMP/clients/walrus.md"$'\nmake\nwc ../clients/walrus.md'
}

@test "a purge erases its text from actions, titles and a saved hand-off, and from those captured later" {
  text='the walrus lives upstairs'
  store "$text"
  claude_session s "note that $text"
  claude_tool s Bash "command=git commit -m '$text'" "error: $text" failed
  claude_title s "$text"
  mem resume --save
  mem forget --purge "$ID"
  for text_left in walrus walru; do refute_stored "$text_left" "$STATE" "$CACHE" "$VAULT"; done
  claude_tool s Bash "command=say $text"
  mem-capture
  assert_equal "$(done_in s)" $'git commit -m \'[purged]\' => error: [purged]\nsay [purged]'
  refute_stored walru "$STATE" "$CACHE" "$VAULT"
}

@test "the plain form takes actions, a plan and a summary, under the same rules" {
  cat >s.jsonl <<END
{"role": "assistant", "kind": "plan", "content": "# Refunds"}
{"role": "assistant", "actions": [{"tool": "edit", "path": "a.py", "content": "walrus"}, 7, {"command": "cat <<X\nwalrus\nX", "error": "bad $TOKEN"}]}
{"role": "user", "content": "thanks", "kind": "plan", "actions": [{"command": "walrus"}]}
END
  mem-capture s.jsonl
  assert_equal "$(done_in s)" $'a.py\ncat <<X … => bad [REDACTED]'
  assert_equal "$(turns s '[t["kind"] for t in j["results"]]')" '["plan", null, null]'
  refute_stored walrus
}

@test "an approved plan is kept, is not the human's, and gives no memory" {
  plan='Remember that staging runs on port 8443.'
  claude_session a $'Implement the following plan:\n'"$plan"
  claude_tool b ExitPlanMode "plan=Drop the walrus" "The user doesn't want to proceed. To tell you how, the user said: keep it" failed
  claude_tool b AskUserQuestion "question=Why?" "The user doesn't want to, the user said: The user wants to clarify these questions." failed
  claude_tool b ExitPlanMode "plan=$plan" approved
  codex_session "{\"type\": \"UserMessage\", \"content\": \"A previous agent produced the plan below. Go on.\\n\\n$plan\"}" \
    '{"type": "Plan", "text": "Then ship."}' '{"type": "UserMessage", "content": "Implement the plan."}'
  assert_equal "$(captured "$HOME/.claude" rollout.jsonl)" '[]'
  assert_equal "$(voices a)" "plan: $plan"
  assert_equal "$(voices b)" $'assistant: exitplanmode\nfailed: the user rejected the call; '"user: keep it; plan: $plan"
  assert_equal "$(voices c)" "plan: $plan; plan: Then ship."
}

@test "opencode's upgrade, and an export of the same session, double nothing" {
  opencode_database v1
  mem-capture
  mv "$HOME/.local/share/opencode/opencode.db" "$TMP/old.db"
  opencode_database v1-upgraded-to-v2
  assert_contains "$(mem-capture)" 'captured 2 turns of 1 session'
}

@test "a session that 0.1.0 captured gains its actions, plan and title, with nothing doubled" {
  claude_session s $'Implement the following plan:\n# Refunds' 'On it.'
  claude_tool s Edit "file_path=$PWD/a.py"
  claude_session s 'Remember that staging runs on port 8443' 'Noted.'
  claude_tool s Bash command=make 'error: no compiler' failed
  claude_title s 'Refund work'
  transcript=$HOME/.claude/projects/p/s.jsonl
  cp "$transcript" "$TMP/whole"
  # That release kept only the talk, and its marks do not say how they were worded.
  grep -v -e tool_use -e 'following plan' -e custom-title "$TMP/whole" >"$transcript"
  assert_equal "$(captured "$transcript")" '["Staging runs on port 8443"]'
  cat "$TMP/whole" >"$transcript"
  python3 -c '
import json, os, sqlite3, sys
db, status = sqlite3.connect(sys.argv[1], isolation_level=None), os.stat(sys.argv[2])
mark = json.loads(db.execute("SELECT mark FROM marks").fetchone()[0])
del mark["wording"]
mark.update(stamp=[status.st_ino, status.st_size, status.st_mtime_ns], offset=status.st_size)
db.execute("UPDATE marks SET mark = ?", (json.dumps(mark),))' "$STATE"/vaults/*/capture/ledger.db "$transcript"
  assert_equal "$(captured)" '[]'
  assert_equal "$(turns s '[t["text"] for t in j["results"]]')" '["# Refunds", "On it.", "Remember that staging runs on port 8443", "Noted."]'
  assert_equal "$(done_in s)" $'a.py\nmake => error: no compiler'
  assert_contains "$(mem sessions)" 'Refund work'
  assert_equal "$(found compiler --limit 1)" s:3
  assert_equal "$(mem-capture)" 'nothing new'
}

@test "titles follow history to another vault, but for a session that was forgotten there" {
  mkdir "$TMP/one" "$TMP/two"
  claude_session kept 'about herons' && claude_title kept 'Heron work'
  claude_session gone 'about otters' && claude_title gone 'Walrus work'
  MEM_VAULT=$TMP/two mem-capture --session gone
  MEM_VAULT=$TMP/two mem forget --session gone
  MEM_VAULT=$TMP/one mem-capture
  MEM_VAULT=$TMP/one mem setup --vault "$TMP/two"
  assert_equal "$(MEM_VAULT=$TMP/two mem sessions --json | json '[each["title"] for each in j["results"]]')" '["Heron work"]'
  refute_stored Walrus "$STATE"
}

@test "two histories of one session are joined with the actions of both, each once" {
  mkdir "$TMP/one" "$TMP/two"
  claude_session s 'build it' 'On it.'
  claude_tool s Bash command=configure
  MEM_VAULT=$TMP/two mem-capture
  claude_tool s Bash command=make
  MEM_VAULT=$TMP/two mem-capture
  claude_tool s Bash command=install
  MEM_VAULT=$TMP/one mem-capture
  MEM_VAULT=$TMP/one mem setup --vault "$TMP/two"
  export MEM_VAULT=$TMP/two
  mem-capture
  assert_equal "$(done_in s)" $'configure\nmake\ninstall'
}
