#!/usr/bin/env bats
load ../support/sandbox

@test "the wheel that pipx builds from a git URL has no dependencies, and the same commands and assets" {
  PATH="$MEM_TEST_TOOLS/installed by pipx:$PATH"
  assert_equal "$(find "$MEM_TEST_TOOLS/pipx-home/venvs/memkit" -name '*.dist-info' | wc -l | tr -d ' ')" 1
  mem setup --vault "$TMP/my notes"
  mem-store 'The Kubernetes cluster is in Frankfurt'
  assert_contains "$(mem-recall k8s --json)" "$TMP/my notes/80-memory/facts/"
  mem-capture
  mem setup claude --yes && mem setup opencode --yes
  [ -f "$HOME/.claude/skills/memory/SKILL.md" ]
  hook=$(json 'j["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"]' <"$HOME/.claude/settings.json")
  refute_contains "$hook" "$ROOT"
  assert_contains "$(sh -c "$hook" <<<'{"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "kubernetes cluster"}')" Frankfurt
}

@test "our headers read the same in real YAML parsers, and survive Obsidian's rewrite" {
  PYTHONPATH=$ROOT/lib:$SUPPORT:$ROOT/test/props "$MEM_TEST_TOOLS/validators/bin/python" -X utf8 "$ROOT/test/real/support/headers.py"
}

@test "the Bases file is valid in real YAML parsers, and keeps to Obsidian's documented syntax" {
  repo app https://example.com/team/app
  touch gone.py && git add . && git commit --quiet --message add
  id=$(mem-store 'Keep it short' --path gone.py --json | json 'j["id"]')
  git rm --quiet gone.py && git commit --quiet --message remove
  mem maintain
  grep -q "$id" "$VAULT/80-memory/Memories.base"
  PYTHONPATH=$ROOT/lib run -0 "$MEM_TEST_TOOLS/validators/bin/python" "$ROOT/test/real/support/base.py" "$VAULT/80-memory/Memories.base"
  assert_equal "$output" 'By project, To review, Lessons, Stale'
}

@test "stored text stays text in real Markdown parsers, in code and around it" {
  PYTHONPATH=$ROOT/lib:$SUPPORT:$ROOT/test/props python3 -X utf8 "$ROOT/test/real/support/rendered.py"
}
