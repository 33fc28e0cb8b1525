#!/usr/bin/env bats
# A session is not told the imported rules that its client has already loaded, or that have left their files.

load support/sandbox
load support/hooks

setup() {
  sandbox
  repo billing git@example.com:acme/billing.git
}
teardown() { workers_are_done; }

# imported FILE ANIMAL: the file gains a rule about the animal, and is imported.
imported() {
  mkdir -p "$(dirname "$1")"
  echo "- Always feed the $2 before a release" >>"$1"
  mem import "$1" --format list --quiet "${@:3}"
}

animals() { grep -o 'feed the [a-z]*' | cut -d ' ' -f 3 | sort | paste -s -d ' ' -; }

# briefed CLIENT: the animals of a new session's briefing.
briefed() {
  local fixture=$1-SessionStart
  case $1 in gemini) fixture=gemini-BeforeAgent ;; opencode) fixture=opencode-prompt ;; esac
  SESSION=s$RANDOM$RANDOM send "$fixture" prompt=hello | animals
}

# reads FILE [FIELD=TEXT]...: the animals that come with Claude's reading of it.
reads() {
  payload claude-PostToolUse-read "${@:2}" | json "{**j, 'tool_input': {'file_path': '$PWD/$1'}}" | mem hook claude | animals
}

@test "a client is not told its own files, the others are told them, and a search shows all" {
  imported CLAUDE.md otter
  imported AGENTS.md heron
  imported GEMINI.md mole
  imported "$HOME/.claude/CLAUDE.md" vole
  imported "$HOME/.codex/AGENTS.md" wren
  assert_equal "$(briefed claude)" "heron mole wren"
  assert_equal "$(briefed codex)" "mole otter vole"
  assert_equal "$(briefed gemini)" "heron otter vole wren"
  assert_equal "$(briefed opencode)" "mole otter vole wren"
  assert_equal "$(mem-recall feed | animals)" "heron mole otter vole wren"
}

@test "what is loaded comes neither for a prompt, nor for a trigger, but a sub-agent is told" {
  touch ledger.py
  imported CLAUDE.md otter
  mem edit "$(mem list --json | json 'j["results"][0]["id"]')" --path ledger.py --importance critical --quiet
  assert_equal "$(MEM_BRIEFING_TOKENS=0 prompt 'feed the otter before a release' | animals)" ""
  assert_equal "$(MEM_BRIEFING_TOKENS=0 send codex-UserPromptSubmit session_id=c 'prompt=feed the otter before a release' | animals)" otter
  assert_equal "$(reads ledger.py)" ""
  assert_equal "$(send claude-SubagentStart | animals)" otter
}

@test "what is already loaded takes no room in the briefing, and is not said not to fit" {
  mem-store 'Always feed the heron before a release' --importance low --category fact --project . --quiet
  seq -f '- Rule number %g holds for every release' 400 >CLAUDE.md
  mem import CLAUDE.md --quiet
  block=$(send claude-SessionStart)
  assert_equal "$(animals <<<"$block")" heron
  refute_contains "$block" "Rule number"
  refute_contains "$block" "did not fit"
  assert_contains "$(send codex-SessionStart session_id=two)" "did not fit"
}

@test "a memory that the user has reworded is told" {
  imported CLAUDE.md heron
  mem edit "$(mem-recall heron --json | json 'j["results"][0]["id"]')" --text 'Never feed the heron before a release' --quiet
  assert_equal "$(briefed claude)" heron
}

@test "another clone's file, a link and a copy are already loaded too" {
  imported AGENTS.md otter
  echo "Nothing here" >CLAUDE.md
  assert_equal "$(briefed claude)" otter
  ln -sf AGENTS.md CLAUDE.md
  assert_equal "$(briefed claude)" ""
  cp AGENTS.md GEMINI.md
  assert_equal "$(briefed gemini)" ""
  repo second git@example.com:acme/billing.git
  cp ../billing/AGENTS.md .
  assert_equal "$(briefed codex) / $(briefed claude)" " / otter"
}

@test "a client is told when in doubt: in a subfolder, under a setting, or of a file that is overridden, long or on demand" {
  imported AGENTS.md otter
  imported .claude/rules/api.md heron
  assert_equal "$(briefed codex) / $(briefed claude)" "heron / heron otter"
  mkdir sub "$HOME/.codex"
  assert_equal "$(cd sub && briefed codex)" "heron otter"
  printf '[projects."%s"]\ntrust_level = "untrusted"\n' "$PWD" >"$HOME/.codex/config.toml"
  assert_equal "$(briefed codex)" "heron otter"
  rm "$HOME/.codex/config.toml"
  assert_equal "$(OPENCODE_DISABLE_PROJECT_CONFIG=1 briefed opencode)" "heron otter"
  echo "Nothing here" >AGENTS.override.md
  assert_equal "$(briefed codex)" "heron otter"
  rm AGENTS.override.md
  printf '%40000s\n' '' >>AGENTS.md
  assert_equal "$(briefed codex)" "heron otter"
}

@test "a rule that has left its file is not injected by the very next hook, which then brings in the new one" {
  imported "$HOME/.claude/CLAUDE.md" otter
  export MEM_BRIEFING_TOKENS=0
  send codex-UserPromptSubmit prompt=hello
  workers_are_done
  echo "- Always feed the heron before a release" >"$HOME/.claude/CLAUDE.md"
  assert_equal "$(send codex-UserPromptSubmit 'prompt=feed the otter before a release' | animals)" ""
  assert_equal "$(mem-recall --inject 'feed the otter before a release')" ""
  assert_equal "$(mem list | animals)" otter
  unset MEM_BRIEFING_TOKENS
  assert_equal "$(briefed codex)" ""
  workers_are_done
  assert_equal "$(briefed codex) / $(mem list | animals)" "heron / heron"
}

@test "a rule is not injected in a worktree whose file lacks it or has it under another heading, and stays elsewhere" {
  printf '# Do\n\n' >CLAUDE.md
  imported CLAUDE.md otter
  git add . && git commit --quiet --message rules
  git worktree add --quiet "$TMP/other"
  cd "$TMP/other"
  assert_equal "$(briefed codex)" otter
  sed 's/# Do/# Never/' ../billing/CLAUDE.md >CLAUDE.md
  assert_equal "$(briefed codex)" ""
  rm CLAUDE.md
  assert_equal "$(briefed codex)" ""
  mem maintain
  assert_equal "$(cd ../billing && briefed codex)" otter
}

@test "a rule stays while any worktree's file has it, and is told only there" {
  imported CLAUDE.md otter
  git add . && git commit --quiet --message rules
  git worktree add --quiet "$TMP/other"
  git checkout --quiet -b bare && git rm --quiet CLAUDE.md && git commit --quiet --message none
  mem maintain
  assert_equal "$(briefed codex) / $(cd ../other && briefed codex)" " / otter"
  workers_are_done
  git worktree remove "$TMP/other"
  mem maintain
  assert_equal "$(mem list | animals)" ""
  git worktree add --quiet "$TMP/later" other
  mem maintain
  assert_equal "$(briefed codex) / $(cd ../later && briefed codex)" " / otter"
}

@test "a file that is imported during a session counts as already loaded in it" {
  prompt hello
  imported CLAUDE.md otter
  assert_equal "$(prompt 'feed the otter before a release' | animals)" ""
}

@test "files and settings that cannot be read stop nothing" {
  imported notes.md otter
  mkdir -p .claude/rules CLAUDE.local.md "$HOME/.gemini"
  printf '\377\376@' >CLAUDE.md
  mkfifo AGENTS.md
  echo '{"claudeMdExcludes": [1], "autoMemoryDirectory": 2}' >.claude/settings.json
  echo '{"context": ' >"$HOME/.gemini/settings.json"
  for client in claude codex gemini opencode; do assert_equal "$(briefed $client)" otter; done
  assert_equal "$(logged)" ""
}

@test "an imported memory is still already loaded once it is shared" {
  imported CLAUDE.md otter
  mem share "$(mem list --json | json 'j["results"][0]["id"]')"
  assert_equal "$(briefed claude) / $(briefed codex)" " / otter"
}

@test "the first session back on a branch is told the rule that an older branch lacks, unless the user forgot it" {
  imported AGENTS.md otter
  git add . && git commit --quiet --message first && git branch old
  imported AGENTS.md heron
  imported AGENTS.md mole
  git commit --quiet --all --message more
  mem forget "$(mem-recall mole --json | json 'j["results"][0]["id"]')"
  git checkout --quiet old
  assert_equal "$(briefed claude)" otter
  workers_are_done
  git checkout --quiet main
  assert_equal "$(briefed claude)" "heron otter"
}
