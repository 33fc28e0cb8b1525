# Sends a client's events to mem hook, in the shapes that the real clients wrote. Load it after the sandbox.

# payload FIXTURE [FIELD=TEXT]...: with this folder, and the session $SESSION.
payload() {
  python3 -X utf8 -c '
import json, os, sys
fields = dict(pair.split("=", 1) for pair in sys.argv[3:])
print(json.dumps({**json.load(open(sys.argv[1])), "cwd": os.getcwd(), "session_id": sys.argv[2], **fields}))' \
    "$FIXTURES/hooks/$1.json" "${SESSION:-one}" "${@:2}"
}

# send FIXTURE [FIELD=TEXT]...: prints the block, if any. The fixture's name starts with the client's.
send() {
  local reply
  reply=$(payload "$@" | mem hook "${1%%-*}")
  [ -z "$reply" ] || json 'j.get("hookSpecificOutput", j)["additionalContext"]' <<<"$reply"
}

prompt() { send claude-UserPromptSubmit "prompt=$1" "${@:2}"; }

logged() { mem doctor --json | json '"\n".join(c["message"] for c in j["checks"] if c["layer"] == "hooks")'; }

# It looks twice, since one look can miss a worker at the instant of its fork.
workers_are_done() { eventually no_worker_is_running && eventually no_worker_is_running; }

# A worker is known by its HOME. While a session is idle, one may wait for minutes, so only those with a transcript count.
no_worker_is_running() {
  local pids pattern='from memkit.agents.worker'
  if compgen -G "$STATE/vaults/*/hooks/*.idle" >/dev/null; then pattern="$pattern.* $TMP/"; fi
  pids=$(pgrep -d , -f "$pattern") || return 0
  [[ $(ps eww -p "$pids") != *" HOME=$TMP/"* ]]
}

# goes_quiet: as if an hour had passed since each session went idle. A mark of over 30 days would be swept away.
goes_quiet() {
  python3 -c 'import os, sys, time
for mark in sys.argv[1:]: os.utime(mark, (time.time() - 3600,) * 2)' "$STATE"/vaults/*/hooks/*.idle
}

is_staged() { mem show "$1:0" >/dev/null 2>&1; }

# ends SESSION: the hook at the end of a session in Claude Code's own folder, and the capture that it starts.
ends() {
  send claude-SessionEnd-other transcript_path="$HOME/.claude/projects/p/$1.jsonl"
  eventually is_staged "$1"
  workers_are_done
}

# texts BLOCK: the text of each of its memories.
texts() { sed -n 's/^- \[[a-z, ]*\] \(.*\) (.*/\1/p' <<<"$1"; }

# The texts with which a new session starts.
briefed() { texts "$(SESSION=new$RANDOM$RANDOM send claude-SessionStart)"; }
