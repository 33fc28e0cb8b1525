# Helpers for tests of projects. The sandbox is loaded first.

# copy_vault FROM TO: bring one machine's files to another, as a sync tool does, and act as that other.
copy_vault() {
  machine "$2" && mkdir -p "$VAULT"
  cp -Rn "$TMP/$1/.local/share/memkit/vault/80-memory" "$VAULT" || true # some fail for a file that is there
}

# call TOOL ARGUMENTS: the answer of the MCP server.
call() { mem mcp <<<'{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "'"$1"'", "arguments": '"$2"'}}'; }

# opens FILE: the first word of each memory that a new session is given when it reads that file.
opens() {
  local call='"tool_name": "Read", "tool_input": {"file_path": "'$1'"}'
  MEM_BRIEFING_TOKENS=0 mem hook claude <<<'{"hook_event_name": "PostToolUse", "session_id": "s'$RANDOM$RANDOM'", "cwd": "'"$PWD"'", '"$call}" |
    grep -o '\- \[[a-z]*\] [A-Za-z]*' | sed 's/.* //' | sort | paste -sd ' ' -
}

# goes_to NAME: the project of a memory that is stored with that --project.
goes_to() { mem-store --json "Meant for $1" --project "$1" | json 'j["project"]'; }

# briefing: what the hook answers at the start of a session here.
briefing() { mem hook claude <<<'{"hook_event_name": "SessionStart", "session_id": "s'$RANDOM$RANDOM'", "cwd": "'"$PWD"'"}'; }

# undecided: the names that mem asks the user to join or part.
undecided() { mem --json | json '" ".join(each["name"] for each in j["undecided"])'; }

project_name() { mem project --json | json 'j["project"]'; }
