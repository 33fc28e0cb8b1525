# Sessions to capture, and a scripted extractor. Load it after the sandbox.

# plain FILE TEXT...: add turns in the plain form, the human's and the assistant's by turns. $PROJECT is their project.
plain() {
  mkdir -p "$(dirname "$1")"
  python3 -X utf8 -c '
import json, os, sys
for number, text in enumerate(sys.argv[1:]):
    turn = {"role": ("user", "assistant")[number % 2], "content": text, "project": os.environ.get("PROJECT")}
    print(json.dumps(turn, ensure_ascii=False))' "${@:2}" >>"$1"
}

# claude_session ID TEXT...: the same in Claude Code's own folder, as said in the working folder, now or at $WHEN.
claude_session() {
  mkdir -p "$HOME/.claude/projects/p"
  python3 -X utf8 -c '
import datetime, json, os, sys
for number, text in enumerate(sys.argv[2:]):
    role = ("user", "assistant")[number % 2]
    when = os.environ.get("WHEN") or datetime.datetime.now(datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    place = {"sessionId": sys.argv[1], "cwd": os.getcwd(), "timestamp": when}
    content = text if role == "user" else [{"type": "text", "text": text}]
    print(json.dumps({"type": role, "message": {"role": role, "content": content}, **place}))' "$@" \
    >>"$HOME/.claude/projects/p/$1.jsonl"
}

# claude_tool ID TOOL KEY=VALUE [OUTPUT [failed]]: add a call and its result to that session, on the branch $BRANCH.
claude_tool() {
  mkdir -p "$HOME/.claude/projects/p"
  python3 -X utf8 -c '
import datetime, json, os, sys, uuid
session, tool, argument, output, failed = (*sys.argv[1:], "", "")[:5]
when = os.environ.get("WHEN") or datetime.datetime.now(datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
place = {"sessionId": session, "cwd": os.getcwd(), "timestamp": when, "gitBranch": os.environ.get("BRANCH")}
call = {"type": "tool_use", "id": uuid.uuid4().hex, "name": tool, "input": dict([argument.split("=", 1)])}
result = {"type": "tool_result", "tool_use_id": call["id"], "content": output, "is_error": bool(failed)}
for role, block in ("assistant", call), ("user", result):
    print(json.dumps({"type": role, "message": {"role": role, "content": [block]}, **place}))' "$@" \
    >>"$HOME/.claude/projects/p/$1.jsonl"
}

# claude_title ID TITLE
claude_title() {
  printf '{"type": "custom-title", "customTitle": "%s", "sessionId": "%s"}\n' "$2" "$1" >>"$HOME/.claude/projects/p/$1.jsonl"
}

# opencode_database FIXTURE
opencode_database() {
  mkdir -p "$HOME/.local/share/opencode"
  python3 -X utf8 -c 'import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.stdin.read())' \
    "$HOME/.local/share/opencode/opencode.db" <"$FIXTURES/opencode/$1.sql"
}

# answers [TEXT|EVIDENCE[|IMPORTANCE[|SUPERSEDES]]]...: make the extractor a command that gives these memories.
answers() {
  python3 -X utf8 -c '
import json, sys
memories = [dict(zip(("text", "evidence", "importance", "supersedes"), each.split("|"))) for each in sys.argv[1:]]
print(json.dumps({"memories": [dict(memory, category="fact", cues="some cue") for memory in memories]}))' "$@" >"$TMP/answer"
  export MEM_EXTRACTOR="cmd:cat >'$TMP/prompt'; echo >>'$TMP/calls'; cat '$TMP/answer'"
}

# replies ITEM...: make the extractor a command that gives these JSON items.
replies() {
  answers 'overwritten below'
  (IFS=, && printf 'Here it is:\n{"memories": [%s]}\n' "$*") >"$TMP/answer"
}

calls() { if [ -f "$TMP/calls" ]; then wc -l <"$TMP/calls" | tr -d ' '; else echo 0; fi; }

# captured ARGUMENT...: the texts of the memories that this capture makes.
captured() { mem-capture --json "$@" | json '[memory["text"] for memory in j["memories"]]'; }

# staged SESSION: the texts of its turns.
staged() { mem show "$1:0" --around 100000 --json | json '[turn["text"] for turn in j["results"]]'; }

# found QUERY [OPTION]...: the hits in history, as SESSION:TURN.
found() { mem-recall --history --json --quiet "$@" | json '" ".join(sorted("{session}:{turn}".format(**hit) for hit in j["results"]))'; }

# id_of TEXT: the id of the memory whose text holds this.
id_of() { mem list --status all --all-projects --json | json "[m['id'] for m in j['results'] if '$1' in m['text']][0]"; }

awaiting() { mem review --json --quiet | json 'sorted(memory["text"] for memory in j["results"])'; }
