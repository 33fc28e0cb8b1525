#!/usr/bin/env bats
# A client is not told what it loads by itself. test/real/context.bats holds these rules to the real clients.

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

@test "each client is spared its own files, the others are told them, and a search shows all" {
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

@test "what is loaded comes neither for a prompt, nor for a sign, nor to a sub-agent that loads it" {
  touch ledger.py
  imported CLAUDE.md otter
  mem edit "$(mem list --json | json 'j["results"][0]["id"]')" --path ledger.py --importance critical --quiet
  assert_equal "$(MEM_BRIEFING_TOKENS=0 prompt 'feed the otter before a release' | animals)" ""
  assert_equal "$(MEM_BRIEFING_TOKENS=0 send codex-UserPromptSubmit session_id=c 'prompt=feed the otter before a release' | animals)" otter
  assert_equal "$(reads ledger.py)" ""
  assert_equal "$(send claude-SubagentStart | animals)" ""
  assert_equal "$(send claude-SubagentStart agent_id=two agent_type=Explore | animals)" otter
}

@test "what is spared takes no room in the briefing, and is not said not to fit" {
  mem-store 'Always feed the heron before a release' --importance low --category fact --project . --quiet
  seq -f '- Rule number %g holds for every release' 400 >CLAUDE.md
  mem import CLAUDE.md --quiet
  block=$(send claude-SessionStart)
  assert_equal "$(animals <<<"$block")" heron
  refute_contains "$block" "Rule number"
  refute_contains "$block" "did not fit"
  assert_contains "$(send codex-SessionStart session_id=two)" "did not fit"
}

@test "a memory is told once its file is gone, lacks it in this checkout, or the user has reworded it" {
  imported CLAUDE.md otter
  imported CLAUDE.md heron
  mem edit "$(mem-recall heron --json | json 'j["results"][0]["id"]')" --text 'Never feed the heron before a release' --quiet
  assert_equal "$(briefed claude)" heron
  echo "- Something else" >CLAUDE.md
  assert_equal "$(briefed claude)" "heron otter"
  rm CLAUDE.md
  assert_equal "$(briefed claude)" "heron otter"
}

@test "another clone, a link, an include and a copy of the file are loaded too" {
  imported AGENTS.md otter
  echo "Nothing here" >CLAUDE.md
  assert_equal "$(briefed claude)" otter
  echo "See @AGENTS.md." >CLAUDE.md
  assert_equal "$(briefed claude)" ""
  ln -sf AGENTS.md CLAUDE.md
  assert_equal "$(briefed claude)" ""
  cp AGENTS.md GEMINI.md
  assert_equal "$(briefed gemini)" ""
  repo second git@example.com:acme/billing.git
  assert_equal "$(briefed codex)" otter
  cp ../billing/AGENTS.md .
  assert_equal "$(briefed codex)" ""
}

@test "a folder's own file is spared from when the client reads there, until a compaction" {
  imported api/CLAUDE.md otter
  export MEM_BRIEFING_TOKENS=0
  assert_equal "$(SESSION=unread prompt 'feed the otter before a release' | animals)" otter
  assert_equal "$(reads api/app.py)" ""
  assert_equal "$(prompt 'feed the otter before a release' | animals)" ""
  send claude-PreCompact
  assert_equal "$(prompt 'feed the otter before a release' | animals)" otter
}

@test "a path rule is left to Claude Code, unless its file is met in a way that does not load it" {
  mkdir -p .claude/rules api
  touch api/app.py
  printf -- '---\npaths:\n  - "api/**/*.py"\n---\n' >.claude/rules/api.md
  imported .claude/rules/api.md otter
  assert_equal "$(briefed claude) / $(briefed codex)" " / otter"
  assert_equal "$(reads api/app.py)" ""
  assert_equal "$(prompt 'feed the otter before a release' | animals)" ""
  assert_equal "$(SESSION=two prompt 'feed the otter before a release' | animals)" otter
}

@test "a rule that goes by its file's name is spared too" {
  imported .claude/rules/never-do.md otter
  assert_equal "$(briefed claude) / $(briefed codex)" " / otter"
}

@test "a file that is imported during a session is spared in it" {
  prompt hello
  imported CLAUDE.md otter
  assert_equal "$(prompt 'feed the otter before a release' | animals)" ""
}

@test "what the last release imported is spared, also after the index is lost" {
  echo "- Always feed the otter before a release" >CLAUDE.md
  mem-store --jsonl - <<<'{"text": "Always feed the otter before a release", "source": "import", "context": "From CLAUDE.md, under Rules"}'
  rm -r "$CACHE"
  assert_equal "$(briefed claude) / $(briefed codex)" " / otter"
}

@test "files and settings that cannot be read stop nothing" {
  imported notes.md otter
  mkdir -p .claude/rules CLAUDE.local.md "$HOME/.gemini"
  printf '\377\376@' >CLAUDE.md
  mkfifo AGENTS.md
  printf -- '---\n\npaths: [\n---\n@.claude/rules/loop.md @loop.md @~nobody/x' >.claude/rules/loop.md
  echo '{"claudeMdExcludes": [1], "autoMemoryDirectory": 2}' >.claude/settings.json
  echo '{"context": ' >"$HOME/.gemini/settings.json"
  for client in claude codex gemini opencode; do assert_equal "$(briefed $client)" otter; done
  assert_equal "$(logged)" ""
}

@test "an imported memory is still spared once it is shared" {
  imported CLAUDE.md otter
  mem share "$(mem list --json | json 'j["results"][0]["id"]')"
  assert_equal "$(briefed claude) / $(briefed codex)" " / otter"
}
