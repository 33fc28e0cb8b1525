# What the real clients load by themselves, and their own memory.

load ../support/sandbox
load ../support/hooks
load support/clients

setup() {
  sandbox
  export MEM_EXTRACTOR=none MEM_BRIEFING_TOKENS=2300
}

teardown() {
  workers_are_done
  stop_servers
}

# rules FILE...: each file gains a rule with a mark of its own, which is also imported.
rules() {
  local file
  for file; do
    mkdir -p "$(dirname "$file")"
    echo "$file" >>"$TMP/files"
    printf -- '\n- Heed MARK%dX\n\n' "$(wc -l <"$TMP/files")" >>"$file"
  done
  mem import "$@" --format list --project "$TMP/project" --quiet
}

# miscounted OPERATOR: the files whose rule's count in the last request compares so with 1, each with that count.
miscounted() {
  local text="[each['text'] for each in j if each['tools']][-1]"
  model_requests "' '.join('%s=%d' % (name, count) for text in [$text]
    for number, name in enumerate(open('$TMP/files').read().split(), 1)
    for count in [text.count('MARK%dX' % number)] if count $1 1)"
}

# hears CLIENT OPERATOR: with != it hears each rule exactly once, and with < at least once.
hears() {
  forget_requests
  ask "$1" hello >/dev/null 2>&1
  wrong=$(miscounted "$2")
  assert_equal "$wrong" ""
}

# loads CLIENT FILE...: it hears these files' rules once, and misses none among every client's files.
loads() {
  set_up "$1"
  rules "${@:2}"
  hears "$1" !=
  rules {.,sub}/{CLAUDE,AGENTS,GEMINI,QWEN}.md AGENTS.override.md .claude/rules/plain.md \
    "$HOME"/{.claude/CLAUDE.md,.codex/AGENTS.md,.gemini/GEMINI.md,.config/opencode/AGENTS.md}
  hears "$1" '<'
  cd sub || return
  hears "$1" '<'
}

@test "Claude Code loads its listed files" {
  loads claude CLAUDE.md {.claude,~/.claude}/CLAUDE.md CLAUDE.local.md
}

@test "Codex loads its listed files" {
  loads codex AGENTS.md "$HOME"/.codex/AGENTS{,.override}.md
}

@test "Gemini CLI loads its listed files" {
  loads gemini {.,~/.gemini}/GEMINI.md
}

@test "opencode 1 loads its listed files" {
  loads opencode1 {.,~/.config/opencode}/AGENTS.md
}

@test "opencode 2 loads its listed files" {
  loads opencode2 {.,~/.config/opencode}/AGENTS.md
}

@test "Qwen Code loads its listed files" {
  loads qwen {.,~/.qwen}/{QWEN,AGENTS}.md .qwen/QWEN.local.md
}

@test "pi loads its listed files" {
  loads pi CLAUDE.md "$HOME"/.pi/agent/{AGENTS,CLAUDE}.md
}

@test "Copilot CLI loads its listed files" {
  loads copilot {.github,~/.copilot}/copilot-instructions.md {AGENTS,CLAUDE,GEMINI}.md
}

knows() { [ -n "$(mem-recall "$1" --quiet)" ]; }

@test "what Claude Code notes by itself, in a subfolder of a long path, reaches Codex with no command run" {
  set_up claude codex
  repo "é_$(printf 'long%.0s' {1..50})" https://example.com/acme/depot
  mkdir sub
  cd sub
  ask claude hello
  memory=$(model_saw | sed -n 's/.*file-based memory at .\(.*\/memory\)\/.*/\1/p' | head -n 1)
  note='---\nname: depot\ndescription: When the depot closes\nmetadata:\n  type: project\n---\n\nThe depot closes at noon.\n'
  model_works "note this" "[\"Write\", {\"file_path\": \"$memory/depot.md\", \"content\": \"$note\"}]" \
    "[\"Write\", {\"file_path\": \"$memory/MEMORY.md\", \"content\": \"- [Depot](depot.md) — its hours\"}]"
  ask claude "note this"
  eventually knows depot
  assert_equal "$(mem list --json | json '[m["project"] for m in j["results"]]')" '["example.com/acme/depot"]'
  forget_requests
  ask codex hello
  assert_contains "$(model_saw)" "The depot closes at noon"
  cd "$TMP/project"
  forget_requests
  ask codex hello
  refute_contains "$(model_saw)" "The depot closes"
  assert_equal "$(logged)" ""
}

@test "what Qwen Code notes by itself reaches pi with no command run" {
  set_up qwen pi
  json 'dict(j, memory={})' <"$HOME/.qwen/settings.json" >"$TMP/settings.json"
  mv "$TMP/settings.json" "$HOME/.qwen/settings.json"
  mkdir sub
  cd sub
  ask qwen hello
  memory=$(model_saw | grep -o "$HOME/.qwen/projects/[A-Za-z0-9-]*/memory" | head -n 1)
  note='---\nname: depot\ndescription: When the depot closes\ntype: project\n---\n\nThe depot closes at noon.\n'
  model_works "note this" "[\"write_file\", {\"file_path\": \"$memory/project/depot.md\", \"content\": \"$note\"}]" \
    "[\"read_file\", {\"file_path\": \"$memory/MEMORY.md\"}]" \
    "[\"write_file\", {\"file_path\": \"$memory/MEMORY.md\", \"content\": \"- [Depot](project/depot.md) — its hours\"}]"
  ask qwen "note this" --approval-mode=yolo
  eventually knows depot
  assert_equal "$(mem list --json | json '[m["project"] for m in j["results"]]')" '["example.com/acme/billing"]'
  forget_requests
  ask pi hello
  assert_contains "$(model_saw)" "The depot closes at noon"
  assert_equal "$(logged)" ""
}
