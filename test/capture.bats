#!/usr/bin/env bats
# mem-capture: from the clients' transcripts to staged sessions.
# shellcheck disable=SC2154,SC2030,SC2031  # bats sets stderr, and runs each test in a subshell

load support/sandbox
load support/capture

install_clients() {
  mkdir -p "$HOME/.claude/projects/p" "$HOME/.codex/sessions/2027/01/02" "$HOME/.gemini/tmp/proj/chats"
  cp "$FIXTURES"/claude-code/{612f,6d43,27f3}* "$HOME/.claude/projects/p"
  cp "$FIXTURES"/codex/* "$HOME/.codex/sessions/2027/01/02"
  cp "$FIXTURES"/gemini/* "$HOME/.gemini/tmp/proj/chats"
  echo /home/dev/proj >"$HOME/.gemini/tmp/proj/.project_root"
  opencode_database v1-upgraded-to-v2
}

@test "with no PATH it finds every client's sessions, and a second run changes nothing" {
  install_clients
  run --separate-stderr mem-capture --extractor none
  assert_status 0
  assert_equal "$stderr" ""
  sessions=$(found "tabs over spaces" --project /home/dev/proj --limit 50)
  for session in 612f5256 01a2d500 bc610e0c ses_; do assert_contains "$sessions" "$session"; done
  refute_stored relevant-memories "$STATE"
  before=$(snapshot "$STATE" "$HOME/.local/share")
  assert_equal "$(mem-capture)" "nothing new"
  assert_equal "$(snapshot "$STATE" "$HOME/.local/share")" "$before"
  assert_equal "$(find "$STATE" -perm -004)" ""
}

@test "a dry run says what the real run does, and writes only the index" {
  plain one.jsonl "Remember that staging runs on port 8443" "Noted"
  plain two.jsonl "Remember that staging runs on port 8443"
  dry=$(mem-capture . --dry-run --json | json '[j["sessions"], j["turns"], [m["id"] for m in j["memories"]]]')
  assert_equal "$(find "$HOME" -path "$HOME/.cache" -prune -o -print)" "$HOME"
  assert_equal "$(mem-capture . --json | json '[j["sessions"], j["turns"], [m["id"] for m in j["memories"]]]')" "$dry"
  assert_contains "$dry" '[2, 3, ["m-'
  plain one.jsonl "Remember: from now on, run the linter before each commit"
  before=$(snapshot "$STATE" "$VAULT")
  assert_contains "$(mem-capture . --dry-run)" "run the linter"
  assert_equal "$(snapshot "$STATE" "$VAULT")" "$before"
}

@test "a grown session adds only its new turns, and a fork only its own" {
  claude_session parent "about otters" "they swim"
  mem-capture
  claude_session parent "about badgers"
  sed s/parent/fork/ "$HOME/.claude/projects/p/parent.jsonl" >"$HOME/.claude/projects/p/fork.jsonl"
  claude_session fork "about moles"
  assert_equal "$(mem-capture)" "captured 2 turns of 2 sessions"
  assert_equal "$(staged parent)" '["about otters", "they swim", "about badgers"]'
  assert_equal "$(staged fork)" '["about moles"]'
}

@test "a plain file keeps its name and turn numbers, however it repeats itself or is rewritten" {
  plain "my chat.jsonl" ok ok "<private>hush</private>" ok
  cp "my chat.jsonl" other.jsonl
  mem-capture .
  plain "my chat.jsonl" ok
  mem-capture .
  cp "my chat.jsonl" new && plain new last && mv new "my chat.jsonl"
  mem-capture .
  assert_equal "$(staged "my chat")" '["ok", "ok", "", "ok", "ok", "last"]'
  assert_equal "$(staged other)" '["ok", "ok", "", "ok"]'
}

@test "plain sessions that share words and a time are both kept, and so are two files of one name" {
  for name in one two; do
    printf '{"role": "user", "content": "hello heron", "timestamp": "2026-05-01T10:00:00"}\n%.0s' 1 2 >$name.jsonl
  done
  plain elsewhere/one.jsonl "another heron"
  mem-capture one.jsonl two.jsonl
  mem-capture elsewhere
  assert_equal "$(found heron | sed 's/one-[0-9a-f]*/one-X/')" "one-X:0 one:0 one:1 two:0 two:1"
}

@test "a BOM, CRLF, blank lines and no last newline make no difference" {
  printf '\357\273\277{"role": "user", "content": "one\\r\\ntwo"}\r\n\r\n{"role": "assistant", "content": "três"}' >s.jsonl
  run --separate-stderr mem-capture s.jsonl
  assert_equal "$stderr" ""
  assert_equal "$(staged s)" '["one\ntwo", "três"]'
}

@test "bad lines are counted, and a half-written one is captured once it is whole" {
  plain s.jsonl first
  printf 'oops\n{"role": "user", "cont' >>s.jsonl
  run --separate-stderr mem-capture s.jsonl --json
  assert_status 0
  assert_equal "$(json 'j["skipped"]' <<<"$output")" 2
  assert_contains "$stderr" "1 not valid JSON, 1 half-written"
  printf 'ent": "second"}\n' >>s.jsonl
  mem-capture s.jsonl
  assert_equal "$(staged s)" '["first", "second"]'
}

@test "a source that cannot be used is named, and the others are captured" {
  plain good.jsonl hello
  echo "some notes" >notes.txt
  printf 'SQLite format 3\0 and then rubbish' >broken.db
  for _ in 1 2; do
    run --separate-stderr mem-capture notes.txt broken.db good.jsonl
    assert_status 1
    assert_contains "$stderr" "notes.txt is not a transcript"
    assert_contains "$stderr" "broken.db can't be read"
  done
  assert_equal "$(staged good)" '["hello"]'
  run mem-capture "$FIXTURES"/claude-code/6acad*
  assert_contains "$output" "has data but gives no turns"
}

@test "wrong usage gets one line that names the cause" {
  run mem-capture missing.jsonl
  assert_status 1
  assert_equal "$output" "mem-capture: $PWD/missing.jsonl: no such file or directory"
  for arguments in "--extractor magic" "--since someday" "--max 0" "--to nowhere" "--session="; do
    # shellcheck disable=SC2086  # several words
    run mem-capture $arguments
    assert_status 2
    assert_equal "${#lines[@]}" 1
  done
  MEM_EXTRACTOR=magic run mem-capture
  assert_contains "$output" "MEM_EXTRACTOR=magic (set in the environment) must be agent, rules"
}

@test "sessions from before the first run go into history only, until they are asked for" {
  WHEN=2020-01-05T10:00:00Z claude_session oldest "Remember that the cache lives in Redis"
  WHEN=2020-03-05T10:00:00Z claude_session older "Remember that staging runs on port 8443"
  WHEN=2020-02-05T10:00:00Z claude_session named "Remember that invoices are append-only"
  assert_equal "$(captured)" "[]"
  assert_equal "$(found redis)" oldest:0
  claude_session new "Remember that releases are cut on Fridays"
  assert_equal "$(captured)" '["Releases are cut on Fridays"]'
  assert_equal "$(captured --since 2020-03-01)" '["Staging runs on port 8443"]'
  assert_equal "$(captured --session named)" '["Invoices are append-only"]'
  assert_equal "$(captured "$HOME/.claude/projects/p/oldest.jsonl")" '["The cache lives in Redis"]'
}

@test "--session takes one session of a database, and leaves the others for later" {
  opencode_database v1
  all=$(mem-capture --dry-run --json | json 'j["sessions"]')
  session=$(grep -o "ses_[A-Za-z0-9]*" "$FIXTURES/opencode/v1.sql" | head -n 1)
  assert_equal "$(mem-capture --session "$session" --json | json 'j["sessions"]')" 1
  run mem-capture --session ses_none
  assert_contains "$output" "found no turns of session ses_none"
  assert_equal "$(mem-capture --json | json 'j["sessions"]')" $((all - 1))
  [ "$all" -gt 1 ]
}

@test "excluded folders and projects leave no trace, and are captured once the exclusion is lifted" {
  repo client git@example.com:acme/client.git
  claude_session by-project "walrus one"
  mkdir -p "$TMP/private notes/deep" "$TMP/private notes-2"
  cd "$TMP/private notes/deep"
  claude_session by-folder "walrus two"
  cd "$TMP/private notes-2"
  claude_session kept "heron"
  MEM_EXCLUDE="git@example.com:acme/*, $TMP/private notes/" mem-capture
  refute_stored walrus "$STATE" "$CACHE"
  assert_equal "$(found "walrus heron" --all-projects)" kept:0
  mem-capture
  assert_equal "$(found walrus --all-projects)" "by-folder:0 by-project:0"
}

@test "a session that goes down into a folder obeys its exclusion, and joins its repository" {
  repo code/secret git@example.com:acme/secret.git
  repo code/other git@example.com:acme/other.git
  mkdir "$TMP/code/loose"
  for step in .:heron secret:walrus other:otter loose:badger; do
    cd "$TMP/code/${step%:*}"
    claude_session claude "${step#*:}"
    printf '{"type": "turn_context", "payload": {"cwd": "%s"}}\n' "$PWD" >>"$TMP/codex.jsonl"
    printf '{"type": "event_msg", "payload": {"type": "user_message", "message": "%s"}}\n' "${step#*:}" >>"$TMP/codex.jsonl"
    [ "$step" != .:heron ] || printf '{"type": "session_meta", "payload": {"cwd": "%s"}}\n' "$PWD" >"$TMP/header"
  done
  cat "$TMP/header" "$TMP/codex.jsonl" >"$TMP/rollout.jsonl"
  MEM_EXCLUDE="$TMP/code/secret" mem-capture "$HOME/.claude" "$TMP/rollout.jsonl"
  refute_stored walrus "$STATE" "$CACHE"
  assert_equal "$(found "heron otter badger" --project example.com/acme/other)" "claude:1 rollout:1"
  assert_equal "$(found "heron otter badger" --project "$TMP/code")" "claude:0 claude:2 rollout:0 rollout:2"
}

@test "of a custom command or a client's notice, only what the human typed is theirs" {
  mkdir -p "$HOME/.codex/prompts"
  # shellcheck disable=SC2016  # the client fills these in
  printf -- '---\r\ndescription: x\r\n---\r\nReview $1.\r\nAlways answer in a table.\r\nMind: $FOCUS\r\n' >"$HOME/.codex/prompts/review.md"
  printf '{"type": "event_msg", "payload": {"type": "user_message", "message": "%s"}}\n' \
    'Review basket.\nAlways answer in a table.\nMind: totals' 'Review .\nAlways answer in a table.\nMind:' 'Review it all' >codex.jsonl
  claude_session claude "<command-message>plan</command-message> <command-name>/plan</command-name>
    <command-args>use the queue</command-args>" ok "<task-notification>done</task-notification>
Read the output file to retrieve the result: /tmp/a b.output" ok "Operation stopped by hook: always wait"
  assert_equal "$(captured codex.jsonl "$HOME/.claude")" "[]"
  assert_equal "$(staged codex)" '["basket totals", "Review it all"]'
  assert_equal "$(staged claude)" '["use the queue", "ok", "ok"]'
}

@test "turns that an earlier memkit staged in other words are not staged again, even after a killed run" {
  WHEN=2026-05-01T10:00:00Z claude_session claude "Why does Key fail" "It is a type"
  plain plain.jsonl "Why does Key" "It is a type"
  mem-capture "$HOME/.claude" plain.jsonl
  python3 -c '
import sqlite3, sys
with sqlite3.connect(sys.argv[1]) as db:
    db.execute("UPDATE marks SET mark = replace(mark, ?, ?)", ("wording", "unknown"))
    db.execute("UPDATE capture SET settled = 0")' "$STATE"/vaults/*/capture/ledger.db
  rm "$HOME/.claude/projects/p/claude.jsonl" plain.jsonl
  WHEN=2026-05-01T10:00:00Z claude_session claude "Why does Key<Private> fail" "It is a type" "thanks"
  plain plain.jsonl "Why does Key<Private> fail" "It is a type" "thanks"
  mem-capture "$HOME/.claude" plain.jsonl
  assert_equal "$(staged claude)" '["Why does Key fail", "It is a type", "thanks"]'
  assert_equal "$(staged plain)" '["Why does Key", "It is a type", "thanks"]'
}

@test "secrets are replaced before they are staged or shown to the extractor" {
  token=ghp_$(printf 'aB3%.0s' {1..12})
  plain s.jsonl "Remember that the deploy token is $token" "So it is $token"
  answers "The deploy token is $token|the deploy token is"
  mem-capture s.jsonl
  assert_contains "$(awaiting)" "The deploy token is"
  refute_stored "$token" "$HOME" "$TMP/prompt"
}

@test "no session id leads out of the stage" {
  printf '{"type": "user", "sessionId": "../../../x", "message": {"content": "heron"}}\n' >s.jsonl
  mem-capture s.jsonl
  assert_equal "$(find "$TMP" -name 'x*')" ""
  assert_equal "$(found heron)" ""
  assert_contains "$(found heron --project unknown)" session-
}

@test "overlapping runs each get their session in, once" {
  for number in 1 2 3 4 5 6; do plain "s$number.jsonl" "the depot number is $number$number$number" ok; done
  answers
  for number in 1 2 3 4 5 6; do
    mem-capture "s$number.jsonl" . --quiet &
    pids="${pids-} $!"
  done
  for pid in $pids; do wait "$pid"; done
  assert_equal "$(cat "$STATE"/vaults/*/stage/sessions/* | wc -l | tr -d ' ')" 12
  assert_equal "$(calls) $(grep -c 'depot number' "$TMP/prompt")" "1 6"
}

@test "a run that is killed at any write leaves each turn and memory once after the next" {
  py props/capture.py
}

@test "a damaged ledger is named, and without it nothing is staged twice" {
  claude_session one "Remember that staging runs on port 8443"
  plain two.jsonl ok ok ok
  mem-capture "$HOME/.claude" .
  ledger=$(echo "$STATE"/vaults/*/capture/ledger.db)
  echo "this is no database, though it is long enough to have a header" >"$ledger"
  run mem-capture
  assert_status 1
  assert_contains "$output" "remove it, and it is rebuilt from the stage"
  rm "$ledger"
  assert_equal "$(mem-capture "$HOME/.claude" .)" "nothing new"
}

@test "--to mempalace says when it is missing or fails, and files later what it could not" {
  PROJECT=example.com/acme/billing plain s.jsonl "about otters" "they swim"
  run mem-capture s.jsonl --to mempalace
  assert_status 1
  assert_contains "$output" "mempalace is not on PATH"
  printf '#!/bin/sh\necho "no room" >&2; exit 3\n' >"$TMP/bin/mempalace"
  chmod +x "$TMP/bin/mempalace"
  run mem-capture s.jsonl --to mempalace
  assert_contains "$output" "mempalace mine ended with status 3: no room"
  printf '#!/bin/sh\necho "$@" >"%s/mined"\n' "$TMP" >"$TMP/bin/mempalace"
  before=$(snapshot "$STATE"/vaults/*/mempalace)
  mem-capture s.jsonl --to mempalace
  assert_contains "$(cat "$TMP/mined")" "--mode convos --wing example_com_acme_billing"
  assert_equal "$(snapshot "$STATE"/vaults/*/mempalace)" "$before"
  mem forget --session s
  refute_stored otters
}
