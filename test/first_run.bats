#!/usr/bin/env bats
# The first five minutes: one question, the past in history, the offer to learn from it, and upkeep with no schedule.

load support/sandbox
load support/capture
load support/hooks

setup() {
  sandbox
  repo shop https://example.com/acme/shop
}

teardown() { workers_are_done; }

# Three old sessions, in two of which the person asks for a test.
past() {
  WHEN=2026-03-02T10:00:00Z claude_session one 'Can we add a regression test for this?' 'Added.'
  WHEN=2026-03-03T10:00:00Z claude_session two 'Why is the zebra cache slow?' 'It has no index.'
  WHEN=2026-03-10T10:00:00Z claude_session three 'Can we add a regression test for this?' 'Done.'
  answers 'Add a regression test with each fix|Can we add a regression test for this?'
}

@test "set-up asks one question for all the clients, and a no changes nothing" {
  mkdir "$HOME/.claude" "$HOME/.codex" "$HOME/.gemini"
  run -1 typing 'n\n' -- mem setup
  assert_contains "$output" "add hooks and the memory skill to gemini"
  assert_contains "$output" "(not with --no-allow)"
  refute_stored 'mem hook'
  run -0 typing '\n' -- mem setup
  assert_equal "$(grep -c '\[Y/n\]' <<<"$output")" 1
  assert_equal "$(mem --json | json 'j["agents"]')" '["claude", "codex", "gemini"]'
  assert_equal "$(typing -- mem setup 2>&1 | tail -n 1)" "nothing to change"
}

@test "the past is in history at once, and costs nothing without a yes" {
  past
  run -0 typing '\n' '\n' -- mem setup claude
  assert_contains "$output" "reading transcripts 1 of 3"
  assert_contains "$output" "Learning from 3 past sessions takes about 2 model calls and"
  assert_equal "$(found zebra)" "two:0 two:1"
  assert_contains "$(mem setup claude 2>&1 </dev/null)" "run mem-capture --since 2026-03-02"
  claude_session now 'Thanks' 'You are welcome.'
  ends now
  mem maintain --quiet
  assert_equal "$(calls)" 0
}

@test "after a yes it shows what the person says most, and does not offer it again" {
  past
  run -0 typing '\n' 'y\n' -- mem setup claude
  assert_contains "$output" "2×  Add a regression test with each fix"
  assert_equal "$(calls)" 2
  assert_equal "$(mem setup claude --yes)" "nothing to change"
}

@test "a dry run of set-up reads and spends nothing, and one of capture gives the cost" {
  past
  assert_contains "$(mem setup claude --yes --dry-run)" "dry run: read 3 past sessions"
  assert_contains "$(mem-capture --since 2026-01-01 --dry-run)" "learning would take about 2 model calls"
  assert_equal "$(calls) $(found zebra)" "0 "
}

@test "a large past goes on in the background, and only that of the clients that are set up" {
  claude_session model 'Why is the zebra cache slow?' 'It has no index.'
  folder=$HOME/.claude/projects/p
  python3 -c '
import sys
text = open(sys.argv[1] + "/model.jsonl").read()
for n in range(320):
    open(f"{sys.argv[1]}/s{n}.jsonl", "w").write(text.replace("model", f"s{n}").replace("zebra", f"zebra{n}"))' "$folder"
  mem setup gemini --yes --no-model
  assert_equal "$(found zebra)" ""
  assert_contains "$(mem setup claude --yes)" "21 more transcripts will be read in the background"
  has_all() { [ "$(mem sessions --json | json 'len(j["results"])')" = 321 ]; }
  eventually has_all
}

@test "the hooks do the upkeep when it is due, and push and pull at every session" {
  git init --quiet --bare --initial-branch main "$TMP/remote.git"
  for name in laptop home; do
    machine "$name"
    git clone --quiet "$TMP/remote.git" "$HOME/notes" 2>/dev/null
    git -C "$HOME/notes" checkout --quiet -B main
    mem setup --vault "$HOME/notes" --git --quiet
  done
  has_pushed() { git -C "$TMP/remote.git" grep --quiet "$1" main 2>/dev/null; }
  claude_session crashed 'Why is the zebra cache slow?' 'It has no index.'
  for text in 'Releases are frozen' 'Billing uses PostgreSQL'; do
    mem-store "$text" --quiet
    claude_session "s${#text}" 'Thanks' 'You are welcome.'
    ends "s${#text}"
    eventually has_pushed "$text"
  done
  assert_equal "$(found zebra)" "crashed:0 crashed:1"
  assert_contains "$(cat "$HOME/notes/80-memory/CORE.md")" frozen
  refute_contains "$(cat "$HOME/notes/80-memory/CORE.md")" PostgreSQL
  machine laptop
  briefed
  has_pulled() { mem list | grep -q PostgreSQL; }
  eventually has_pulled
}

@test "a vault's own spelling of README.md is kept" {
  mkdir "$TMP/notes"
  echo '# Mine' >"$TMP/notes/Readme.md"
  mem setup --vault "$TMP/notes"
  assert_equal "$(find "$TMP/notes" -maxdepth 1 -iname readme.md)" "$TMP/notes/Readme.md"
  assert_contains "$(cat "$TMP/notes/Readme.md")" memkit:begin
}
