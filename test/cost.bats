#!/usr/bin/env bats
# What capture asks of the user's model, and what it does not.

load support/sandbox
load support/capture
load support/hooks

teardown() { workers_are_done; }

# started_by ENTRYPOINT ID TEXT...: a session of Claude Code.
started_by() {
  claude_session "${@:2}"
  local file=$HOME/.claude/projects/p/$2.jsonl
  sed "s/^{/{\"entrypoint\": \"$1\", /" "$file" >"$file.new"
  mv "$file.new" "$file"
}

@test "a session that only moves the work along, or asks a short question, costs no call" {
  answers
  plain chats/one.jsonl "Please run the tests again" "They pass" "looks good, commit and push this" "Pushed"
  plain chats/two.jsonl "What does the rota script do?" "It prints the rota"
  mem-capture chats
  assert_equal "$(calls)" 0
  plain chats/two.jsonl "never push to main"
  mem-capture chats
  assert_equal "$(calls)" 1
}

@test "a script's session costs no call and is still history, until the user asks for one" {
  answers "The depot closes at noon|the depot closes at noon"
  started_by sdk-cli one "the depot closes at noon" "Noted" "and it opens at six"
  started_by sdk-py two "the yard closes at noon"
  ends one
  mem-capture --since 1d
  assert_equal "$(calls) $(found closes)" "0 one:0 two:0"
  assert_equal "$(mem-capture --since 1d)" "nothing new"
  assert_equal "$(captured --session one --extractor "$MEM_EXTRACTOR")" '["The depot closes at noon"]'
  MEM_EXTRACT_UNATTENDED=on mem-capture --session two
  assert_equal "$(calls)" 2
}

@test "a person at a terminal, or in an editor that uses the SDK, is no script" {
  answers
  started_by cli one "the depot closes at noon"
  started_by sdk-ts two "the yard closes at noon" "Noted" "and it opens at six"
  mem-capture --since 1d
  assert_equal "$(calls)" 2
}

@test "the sessions of codex exec and opencode run cost no call" {
  answers
  mem-capture "$FIXTURES"/codex/*.jsonl
  assert_equal "$(calls)" 0
  mem-capture "$FIXTURES"/codex/*.jsonl --extractor "$MEM_EXTRACTOR"
  [ "$(calls)" -gt 0 ]
  rm "$TMP/calls"
  opencode_database v1
  mem-capture --session ses_d2b023f1effeUdu8IzBfNh2C4P
  assert_equal "$(calls)" 0
  mem-capture --session ses_d2b023f1effeUdu8IzBfNh2C4P --extractor "$MEM_EXTRACTOR"
  assert_equal "$(calls)" 1
}

@test "the run that extracts from a session writes missing cues too, and a trivial session's run does not" {
  id=$(mem-store "Invoices are append-only" --json | json 'j["id"]')
  answers
  echo "{\"memories\": [{\"id\": \"$id\", \"cues\": \"ledger walrus\"}]}" >"$TMP/cues"
  export MEM_EXTRACTOR="cmd:echo >>'$TMP/calls'; if grep -q '<sessions>'; then cat '$TMP/answer'; else cat '$TMP/cues'; fi"
  claude_session one "thanks"
  ends one
  assert_equal "$(calls)" 0
  claude_session two "Remember that the depot closes at noon"
  ends two
  assert_equal "$(calls) $(logged)" "2 "
  assert_contains "$(mem-recall walrus)" "Invoices are append-only"
}

@test "under agent, MEM_EXTRACTOR_MODEL is passed to the client, and opencode's needs its provider" {
  printf '#!/bin/sh\necho "$@" >"%s/arguments"; cat >/dev/null; echo "[]"\n' "$TMP" | tee "$TMP/bin/claude" >"$TMP/bin/opencode"
  chmod +x "$TMP/bin/claude" "$TMP/bin/opencode"
  claude_session one "the depot closes at noon"
  mem-capture --session one --extractor agent
  refute_contains "$(cat "$TMP/arguments")" --model
  claude_session one "and it opens at six"
  export MEM_EXTRACTOR_MODEL=small
  mem-capture --session one --extractor agent
  assert_contains "$(cat "$TMP/arguments")" --model=small
  claude_session one "but never on a Sunday"
  MEM_EXTRACTOR_MODEL='codex=mini, claude=tiny' mem-capture --session one --extractor agent
  assert_contains "$(cat "$TMP/arguments")" --model=tiny
  claude_session one "nor on any public holiday"
  MEM_EXTRACTOR_MODEL=cloud=tiny run mem-capture --session one --extractor agent
  assert_contains "$output" "cloud is no client"
  opencode_database v1
  run mem-capture --session ses_d2b023f1effeUdu8IzBfNh2C4P --extractor agent
  assert_status 1
  assert_contains "$output" "PROVIDER/MODEL"
}
