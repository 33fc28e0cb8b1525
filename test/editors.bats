# VS Code's own agent and Cursor. Neither can be run here, so payloads and transcripts follow their docs and source.

load support/sandbox
load support/capture
load support/hooks

setup() {
  sandbox
  repo 'my shop.v2' https://example.com/acme/billing
  export MEM_EXTRACTOR=none
  WINDOW=$HOME/.config/Code/User/workspaceStorage/1
}

teardown() { workers_are_done; }

# vscode EVENT [FIELDS]: the context that VS Code takes from the hook of $HOOK. FIELDS is the inside of a JSON object.
vscode() {
  printf '{"timestamp": "2026-12-01T10:00:00.000Z", "hook_event_name": "%s", "session_id": "chat", "cwd": "%s",
    "transcript_path": "%s"%s}' "$1" "$PWD" "$WINDOW/GitHub.copilot-chat/transcripts/chat.jsonl" "${2:+, $2}" |
    mem hook "${HOOK:-vscode}" | context 'j["hookSpecificOutput"]["additionalContext"]'
}

# cursor EVENT [FIELDS]: the same for Cursor, which runs a hook in a folder of its own.
cursor() {
  mkdir -p "$HOME/.cursor"
  printf '{"conversation_id": "talk", "hook_event_name": "%s", "cursor_version": "3.20.17", "workspace_roots": ["%s"],
    "transcript_path": null%s}' "$1" "$PWD" "${2:+, $2}" |
    (cd "$HOME/.cursor" && mem hook "${HOOK:-cursor}") | context 'j["additional_context"]'
}

context() {
  local reply
  reply=$(cat)
  [ -z "$reply" ] || json "$1" <<<"$reply"
}

# here EDITOR: its transcript, as if it had just been recorded in this folder.
here() { sed "s|/home/dev/proj|$PWD|g; s|2026|2036|g" "$FIXTURES/editors/$1.jsonl"; }

vscode_chat() {
  mkdir -p "$WINDOW/GitHub.copilot-chat/transcripts"
  echo "{\"folder\": \"file://${PWD// /%20}\"}" >"$WINDOW/workspace.json"
  here vscode >"$WINDOW/GitHub.copilot-chat/transcripts/chat.jsonl"
}

# cursor_chat [PROJECT]
cursor_chat() {
  TALK=$HOME/.cursor/projects/${1:-$(sed 's/[^A-Za-z0-9]/-/g; s/^-//' <<<"$PWD")}/agent-transcripts/talk/talk.jsonl
  mkdir -p "${TALK%/*}/subagents"
  here cursor >"$TALK"
  sed s/totals/walrus/ "$TALK" >"${TALK%/*}/subagents/child.jsonl"
}

listed() { mem sessions --json --quiet | json "sorted($1 for s in j['results'])"; }
actions() { mem show "$1:0" --around 99 --json | json '[a.get("command") or a["path"] for t in j["results"] for a in t["actions"]]'; }
findings() { mem doctor --json | json "[c['message'] for c in j['checks'] if c['layer'] == '$1']"; }
lesson() { mem-store "$@" --kind lesson --quiet; }

@test "set-up wires the editors that are installed, changes nothing the second time, and is undone by --remove" {
  mkdir -p "$HOME/Library/Application Support/Code/User" "$HOME/.cursor"
  before=$(snapshot "$HOME/.cursor")
  assert_contains "$(mem setup all --dry-run)" "dry run: cursor: add the hooks to $HOME/.cursor/hooks.json"
  assert_equal "$(snapshot "$HOME/.cursor")" "$before"
  assert_equal "$(mem setup all --json | json 'j["agents"]')" '["vscode", "cursor"]'
  assert_equal "$(json 'j["version"], j["hooks"]["stop"]' <"$HOME/.cursor/hooks.json")" \
    "[1, [{\"type\": \"command\", \"command\": \"$ROOT/bin/mem hook cursor 2>/dev/null || true\", \"timeout\": 10}]]"
  assert_equal "$(mem setup all 2>&1)" "nothing to change"
  assert_equal "$(findings vscode)$(findings cursor)$(findings copilot)" \
    "[\"hooks in $HOME/.copilot/hooks/memkit-vscode.json\"][\"hooks in $HOME/.cursor/hooks.json\"][]"
  mem setup all --remove
  assert_equal "$(find "$HOME/.cursor" "$HOME/.copilot" -type f)" ""
  assert_contains "$(findings vscode)" "neither recalls nor captures"
}

@test "the user's own hooks in Cursor stay, and ours follow a copy that has moved" {
  mkdir "$HOME/.cursor"
  mine='{"version": 1, "hooks": {"stop": [{"command": "./audit.sh"}]}}'
  echo "$mine" >"$HOME/.cursor/hooks.json"
  mem setup cursor vscode
  before=$(cat "$HOME/.cursor/hooks.json" "$HOME"/.copilot/hooks/*)
  for file in "$HOME/.cursor/hooks.json" "$HOME"/.copilot/hooks/*; do
    sed "s|$ROOT/bin|/old/bin|" "$file" >moved && mv moved "$file"
  done
  assert_contains "$(findings cursor)" "out of date"
  mem setup --relink
  assert_equal "$(cat "$HOME/.cursor/hooks.json" "$HOME"/.copilot/hooks/*)" "$before"
  mem setup cursor --remove
  assert_equal "$(json j <"$HOME/.cursor/hooks.json")" "$mine"
}

@test "Copilot CLI's hooks alone serve VS Code, and doctor does not deny it" {
  vscode_chat
  mem setup copilot
  assert_equal "$(findings vscode)" "[]"
  assert_equal "$(json '"Stop" in j["hooks"]' <"$HOME/.copilot/hooks/memkit.json")" true
  lesson 'The linter needs the venv' --command 'ruff check'
  assert_contains "$(HOOK=copilot vscode PostToolUse '"tool_input": {"command": "ruff check"}')" "needs the venv"
  assert_equal "$(HOOK=copilot vscode PreCompact)" ""
  eventually is_staged chat
  assert_equal "$(listed 's["client"]')" '["vscode"]'
}

@test "each editor is briefed once, gets a prompt's memories, and is briefed again after a compaction" {
  mem-store 'Prefers short answers' --quiet
  assert_contains "$(vscode UserPromptSubmit '"prompt": "hello"')" "short answers"
  assert_contains "$(cursor sessionStart)" "short answers"
  mem-store 'Invoices go through the Quokka gateway' --quiet
  for hook in 'vscode UserPromptSubmit' 'cursor beforeSubmitPrompt'; do
    assert_equal "$(texts "$($hook '"prompt": "Is the Quokka gateway up?"')")" 'Invoices go through the Quokka gateway'
  done
  vscode PreCompact && cursor preCompact
  assert_contains "$(vscode PostToolUse '"tool_input": {"command": "ls"}')" "short answers"
  assert_contains "$(cursor beforeSubmitPrompt '"prompt": "go on"')" "short answers"
}

@test "VS Code's reads, edits, commands and errors are triggers, and a file's text is not" {
  for name in a b c; do lesson "About the file $name.py" --path "$name.py"; done
  lesson 'Stop the dev server' --error 'port in use'
  used() { texts "$(vscode PostToolUse "\"tool_input\": $1, \"tool_response\": \"error: port in use\"")" | sed 's/ \[.*//'; }
  assert_equal "$(used "{\"filePath\": \"$PWD/a.py\"}")" 'About the file a.py'
  assert_equal "$(used '{"replacements": [{"filePath": "z.py"}, {"filePath": "b.py"}]}')" 'About the file b.py'
  assert_equal "$(used '{"input": "*** Begin Patch\n*** Update File: c.py"}')" 'About the file c.py'
  assert_equal "$(used '{"command": "make"}')" 'Stop the dev server'
}

@test "Cursor's files, commands and errors are triggers, but not in a call that the user cut short" {
  lesson 'Amounts are whole cents' --path a.py
  lesson 'The linter needs the venv' --command 'ruff check'
  lesson 'Stop the dev server' --error 'port in use'
  lesson 'Free some space' --error 'disk is full'
  assert_contains "$(cursor postToolUse "\"tool_input\": {\"file_path\": \"$PWD/a.py\"}")" "whole cents"
  assert_contains "$(cursor postToolUse '"cwd": "", "tool_input": {"command": "ruff check", "cwd": ""}')" "the venv"
  make='"tool_input": {"command": "make"}'
  assert_contains "$(cursor postToolUse "$make"', "tool_output": "{\"output\": \"a\\nport in use\"}"')" "dev server"
  assert_equal "$(cursor postToolUseFailure "$make"', "error_message": "disk is full", "is_interrupt": true')" ""
  assert_contains "$(cursor postToolUseFailure "$make"', "error_message": "disk is full"')" "some space"
}

@test "only one of the hooks that an editor runs answers it, and the others use up nothing" {
  mem-store 'Prefers short answers' --quiet
  mem setup claude copilot vscode cursor --quiet
  assert_equal "$(for HOOK in claude copilot; do vscode SessionStart && vscode UserPromptSubmit '"prompt": "hi"'; done)" ""
  assert_contains "$(vscode UserPromptSubmit '"prompt": "hi"')" "short answers"
  assert_equal "$(HOOK=claude cursor sessionStart)$(HOOK=claude cursor SessionStart)" ""
  assert_contains "$(cursor sessionStart)" "short answers"
  assert_equal "$(payload copilot-UserPromptSubmit | mem hook vscode)" ""
  assert_contains "$(send copilot-UserPromptSubmit)" "short answers"
}

@test "a sub-agent in VS Code gets only the critical rules, and uses up none of its parent's memories" {
  mem-store 'Never deploy on Fridays' --importance critical --quiet
  lesson 'Amounts are whole cents' --path a.py
  vscode_chat
  here vscode | sed '/"user.message".*only report/q' >"$WINDOW/GitHub.copilot-chat/transcripts/chat.jsonl"
  assert_equal "$(texts "$(vscode UserPromptSubmit '"prompt": "Never edit the walrus; only report"')")" 'Never deploy on Fridays'
  assert_contains "$(vscode PostToolUse '"tool_input": {"filePath": "a.py"}')" "whole cents"
  vscode_chat
  assert_contains "$(vscode PostToolUse '"tool_input": {"filePath": "a.py"}')" "whole cents"
}

@test "a plain capture finds what was typed, answered and done in each editor, and nothing that the editor added" {
  vscode_chat && cursor_chat
  mem-capture --quiet
  assert_equal "$(listed '[s["client"], sorted(s["files"])]')" \
    '[["cursor", ["src/a.py", "src/app.py", "src/b.py"]], ["vscode", ["src/a.py", "src/app.py", "src/b.py"]]]'
  for session in chat talk; do
    assert_equal "$(staged $session)" \
      '["Remember that staging runs on port 8443.", "Noted.", "Round the totals", "Looking.", "Rounded.", "The tests pass."]'
  done
  assert_equal "$(actions chat)" '["README.md", "pnpm test", "src/app.py", "src/a.py", "src/b.py", "src/absent.py"]'
  assert_equal "$(actions talk)" '["README.md", "pnpm test", "src/app.py", "src/a.py", "src/b.py", "pnpm test"]'
  assert_contains "$(mem show talk:0 --json)" 2036-12-01T10:00:59
  refute_stored walrus "$STATE"
}

@test "a transcript that Cursor has written anew gives only its new turns" {
  cursor_chat
  mem-capture --quiet
  { here cursor | sed '$d' && here cursor | sed -n 's/3:31/3:40/p'; } >"$TALK"
  assert_equal "$(mem-capture --json | json 'j["turns"]')" 1
}

@test "VS Code's chats are found on macOS and on a remote host, and a chat with no folder goes by its files" {
  for user in 'Library/Application Support/Code - Insiders/User' .vscode-server/data/User; do
    machine "${user:1:3}"
    WINDOW=$HOME/$user/workspaceStorage/1
    vscode_chat && rm "$WINDOW/workspace.json"
    cursor_chat empty-window
    mem-capture --quiet
    assert_equal "$(listed 's["client"]')" '["cursor", "vscode"]'
  done
}

@test "a chat that is never closed is captured once it has been quiet, and Cursor's also at its end" {
  vscode_chat && cursor_chat
  vscode Stop && cursor stop
  cursor sessionEnd
  eventually is_staged talk
  goes_quiet
  eventually is_staged chat
}

@test "the rules read an editor's sessions in place of the agent, unless Copilot CLI can read VS Code's" {
  export MEM_EXTRACTOR=agent
  vscode_chat && cursor_chat
  assert_equal "$(captured --session talk)" '["Staging runs on port 8443."]'
  mem-capture --session chat --quiet
  assert_equal "$(findings extractor)" '["agent; 0 sessions waiting"]'
  printf '#!/bin/sh\necho >>"%s/calls"; echo %s\n' "$TMP" "'{\"memories\": []}'" >"$TMP/bin/copilot"
  chmod +x "$TMP/bin/copilot"
  mem-capture --session talk --quiet
  assert_equal "$(calls)" 0
  mem-capture --session chat --quiet
  assert_equal "$(calls)" 1
}

@test "an editor's fields of the wrong type are passed over without a fault" {
  for value in null 7 '[{}]' '"{"' '{"command": [], "replacements": [1, {}], "input": 3}'; do
    vscode PostToolUse "\"tool_input\": $value, \"tool_response\": $value"
    cursor postToolUse "\"tool_input\": $value, \"tool_output\": $value, \"workspace_roots\": $value"
  done
  assert_equal "$(logged)" ""
}

@test "an event of Claude Code or Copilot CLI loads neither editor's module" {
  printf '#!/bin/sh\nexec python3 -v "$@"\n' >"$TMP/bin/verbose" && chmod +x "$TMP/bin/verbose"
  mem list # the first command runs the migrations
  for fixture in {claude,copilot}-{UserPromptSubmit,PostToolUse-command}; do
    MEM_PYTHON=$TMP/bin/verbose send "$fixture"
  done 2>imports
  assert_equal "$(grep -oE "^import 'memkit.clients.(copilot|vscode|cursor)" imports | sort -u)" "import 'memkit.clients.copilot"
}
