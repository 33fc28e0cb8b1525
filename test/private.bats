#!/usr/bin/env bats
# What the user marks <private> stays out of the rest of the session.
load support/sandbox
load support/capture

refute_kept() { refute_stored "$1" "$STATE" "$CACHE"; }

@test "it stays out of commands, errors, answers and titles, in the same run and in later ones" {
  claude_session s 'add the user app with <private>plum-otter-canyon</private>' 'Using Plum-Otter-Canyon.'
  mem-capture
  claude_tool s Bash 'command=mysql -uapp -pplum-otter-canyon' 'error: plum%2Dotter%2Dcanyon is refused' failed
  claude_tool s Bash "command=ls $(printf 'a %.0s' $(seq 100))$(printf 'b%.0s' $(seq 180)) plum-otter-canyon"
  mem-capture
  claude_title s 'Set plum otter canyon'
  mem-capture
  refute_kept otter
  assert_equal "$(staged s | json 'j[:2]')" '["add the user app with", "Using [REDACTED]."]'
  assert_contains "$(mem resume)" 'Set [REDACTED]'
  assert_equal "$(mem-capture)" 'nothing new'
}

@test "a prompt that is all private counts too" {
  claude_session s hello hi && mem-capture
  claude_session s '<private>4711' && mem-capture
  claude_tool s Bash 'command=unlock 4711 --port 47110' && mem-capture
  assert_contains "$(mem-recall --history unlock)" 'unlock [REDACTED] --port 47110'
}

@test "the values and names of a longer span stay out, and its ordinary words do not" {
  plain s.jsonl $'log in: <private>the word for staging is swordfish, ask Marguerite\nHOST=db7.corp.example</private>'
  mem-capture s.jsonl
  plain s.jsonl 'go on' 'Marguerite says that staging takes swordfish at db7.corp.example'
  mem-capture s.jsonl
  assert_equal "$(staged s | json 'j[-1]')" '[REDACTED] says that staging takes [REDACTED] at [REDACTED]'
}

@test "another session, and tags that the agent wrote, hide nothing" {
  claude_session a 'use <private>walrus</private>'
  claude_session b 'about the walrus' 'Write <private>heron</private> to hide it' 'and the heron'
  mem-capture
  assert_equal "$(staged b | json 'j[0], j[2]')" '["about the walrus", "and the heron"]'
}

@test "what an earlier memkit staged of it goes when the source is read again" {
  claude_session s 'use <private>plum-otter-canyon</private> here' 'Using plum-otter-canyon.'
  mem-capture
  sed -i.old 's/\[REDACTED]/plum-otter-canyon/' "$STATE/vaults/default/stage/sessions/s.jsonl"
  rm "$STATE/vaults/default/stage/sessions/s.jsonl.old"
  python3 -c '
import sqlite3, sys
with sqlite3.connect(sys.argv[1]) as ledger:
    ledger.execute("UPDATE marks SET mark = ?", ["""{"stamp": [], "wording": 2}"""])' "$STATE/vaults/default/capture/ledger.db"
  mem-capture
  refute_kept otter
  assert_equal "$(staged s)" '["use  here", "Using [REDACTED]."]'
}

@test "a database's session loses it in a later run too" {
  opencode_database v1
  say() {
    python3 -c '
import json, sqlite3, sys
path, role, text, at = sys.argv[1:]
with sqlite3.connect(path) as db:
    (session,) = db.execute("SELECT id FROM session WHERE parent_id IS NULL").fetchone()
    when = 1_900_000_000_000 + int(at)
    row = {"id": at, "session_id": session, "time_created": when, "time_updated": when}
    tables = {"message": {"data": json.dumps({"role": role, "finish": "stop"})},
              "part": {"message_id": at, "data": json.dumps({"type": "text", "text": text})}}
    for table, more in tables.items():
        values = {**row, **more}
        db.execute("INSERT INTO %s (%s) VALUES (%s)" % (table, ",".join(values), ",".join("?" * len(values))), [*values.values()])' \
      "$HOME/.local/share/opencode/opencode.db" "$@"
  }
  say user 'log in with <private>plum-otter-canyon</private>' 1 && mem-capture
  say assistant 'The walrus took plum-otter-canyon' 2 && mem-capture
  assert_contains "$(mem-recall --history walrus --all-projects)" 'The walrus took [REDACTED]'
}

@test "any uncommon word of a line about a password stays out" {
  claude_session s 'add it: <private>login is bob with kumquatsalad as the pw</private>' 'I used kumquatsalad.'
  claude_tool s Bash 'command=printf "bob\nkumquatsalad" | add_user'
  mem-capture
  refute_kept kumquat
}

@test "it is taken out of what the session's agent stored, and not out of anybody else's memory" {
  mkdir "$TMP/shop" && cd "$TMP/shop"
  claude_session s 'the client is <private>Globex Holdings</private>' 'ok'
  CLAUDECODE=1 mem-store 'Billing is for Globex Holdings' --cues 'globex invoice' --tag globex
  GEMINI_CLI=1 mem-store 'Globex pays late'
  mem-capture --dry-run
  assert_contains "$(mem list)" 'Billing is for Globex Holdings'
  mem-capture
  assert_contains "$(mem list)" 'Billing is for [REDACTED]'
  refute_stored lobex "$STATE" "$CACHE" "$VAULT"
  assert_equal "$(find "$VAULT" -name '*globex*')" ""
  mem-store 'I own shares of Globex'
  CODEX_THREAD_ID=other mem-store 'Globex has an API'
  (mkdir ../blog && cd ../blog && CLAUDECODE=1 mem-store 'Globex is a sponsor')
  claude_session s 'go on' && mem-capture
  assert_equal "$(mem list --all-projects | grep -c Globex)" 3
}
