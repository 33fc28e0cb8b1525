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

# miscounted [PROMPT]: the files whose rule the last request did not hold exactly once, each with its count.
miscounted() {
  local text="[each['text'] for each in j if each['tools'] and '${1:-}' in each['prompt']][-1]"
  model_requests "' '.join('%s=%d' % (name, count) for text in [$text]
    for number, name in enumerate(open('$TMP/files').read().split(), 1)
    for count in [text.count('MARK%dX' % number)] if count != 1)"
}

# hears_each_once CLIENT [OPTION]...: so memkit has told it all that it did not load, and nothing that it did.
hears_each_once() {
  forget_requests
  ask "$1" hello "${@:2}" >/dev/null 2>&1
  wrong=$(miscounted)
  assert_equal "$wrong" ""
}

# everywhere CLIENT [FILE]...: with every client's files in and around the repository, and then with fewer.
everywhere() {
  set_up "$1"
  rules {..,.,sub,sub/below}/{CLAUDE.md,AGENTS.md,GEMINI.md} CLAUDE.local.md .claude/{CLAUDE.md,rules/deep/plain.md} "${@:2}" \
    "$HOME"/{.claude/{CLAUDE.md,rules/own.md},.codex/AGENTS.md,.gemini/GEMINI.md,.config/opencode/AGENTS.md,home.md} \
    docs/{n{1,2,3,4,5,6},7,quoted,stop}.md
  # shellcheck disable=SC2016  # a code span
  echo 'See @docs/n1.md or @~/home.md but not `@docs/quoted.md` and then @docs/stop.md.' >"$TMP/includes"
  # Copilot CLI would load them twice by itself, through AGENTS.md and through CLAUDE.md.
  for name in ${INCLUDING:-CLAUDE AGENTS GEMINI}; do cat "$TMP/includes" >>"$name.md"; done
  for number in 1 2 3 4 5; do echo "@n$((number + 1)).md @7.md" >>docs/n$number.md; done
  hears_each_once "$1"
  (cd sub && hears_each_once "$1")
  mv AGENTS.md "$TMP/aside"
  rm ../AGENTS.md "$HOME/.config/opencode/AGENTS.md"
  hears_each_once "$1"
  mv "$TMP/aside" AGENTS.md
  rm {..,.,.claude}/CLAUDE.md CLAUDE.local.md
  hears_each_once "$1"
  ln -s AGENTS.md CLAUDE.md
  hears_each_once "$1"
}

# on_the_way CLIENT FILE READ [DELEGATE]: a folder's file comes with a read there, and a sub-agent has the root's.
on_the_way() {
  set_up "$1"
  rules "$2" "api/$2"
  echo "pass" >api/app.py
  mem edit "$(mem-recall MARK1X --json | json 'j["results"][0]["id"]')" --importance critical --quiet
  mem edit "$(mem-recall MARK2X --json | json 'j["results"][0]["id"]')" --path api/ --quiet
  model_works "get going" "$3"
  MEM_BRIEFING_TOKENS=0 ask "$1" "get going" >/dev/null 2>&1
  wrong=$(miscounted)
  assert_equal "$wrong" ""
  [ -z "${4-}" ] || delegates "$1" "$4"
}

delegates() {
  forget_requests
  model_works "hand over" "$2"
  model_says CHILD Looked
  ask "$1" "hand over" >/dev/null 2>&1
  wrong=$(miscounted CHILD)
  refute_contains " $wrong" " $(head -n 1 "$TMP/files")="
}

@test "Claude Code hears each imported rule once" { everywhere claude; }
@test "Codex hears each imported rule once" { everywhere codex; }
@test "Gemini CLI hears each imported rule once" { everywhere gemini; }
@test "opencode 1 hears each imported rule once" { everywhere opencode1; }
@test "opencode 2 hears each imported rule once" { everywhere opencode2; }

@test "Copilot CLI hears each imported rule once" {
  INCLUDING="AGENTS GEMINI" everywhere copilot {.,sub}/.github/copilot-instructions.md .github/instructions/deep/plain.instructions.md \
    "$HOME"/.copilot/{copilot-instructions.md,instructions/own.instructions.md}
}

@test "Qwen Code hears each imported rule once" {
  everywhere qwen {..,.,sub}/QWEN.md .qwen/{QWEN.local.md,rules/deep/plain.md} "$HOME"/.qwen/{QWEN.md,AGENTS.md,rules/own.md}
}

@test "pi hears each imported rule once" { everywhere pi sub/AGENTS.override.md "$HOME"/.pi/agent/{AGENTS,CLAUDE}.md; }

# meets_path_rule CLIENT RULE HEADER: it comes with the read of on_the_way.
meets_path_rule() {
  mkdir -p "$(dirname "$2")"
  printf -- '---\n%s\n---\n' "$3" >"$2"
  rules "$2"
  mem edit "$(mem-recall MARK3X --json | json 'j["results"][0]["id"]')" --path 'api/**/*.py' --quiet
  MEM_BRIEFING_TOKENS=0 ask "$1" "get going" >/dev/null
  assert_equal "$(miscounted)" ""
}

@test "Copilot CLI hears a folder's file, a path rule and a sub-agent's rules once" {
  on_the_way copilot AGENTS.md "[\"view\", {\"path\": \"$TMP/project/api/app.py\"}]"
  meets_path_rule copilot .github/instructions/api.instructions.md 'applyTo: "api/**/*.py"'
  for kind in general-purpose explore; do
    delegates copilot "[\"task\", {\"description\": \"look\", \"prompt\": \"CHILD\", \"agent_type\": \"$kind\", \"name\": \"kid\"}]"
  done
}

@test "Qwen Code hears a folder's file and a path rule once" {
  on_the_way qwen QWEN.md "[\"read_file\", {\"file_path\": \"$TMP/project/api/app.py\"}]"
  meets_path_rule qwen .qwen/rules/api.md 'paths: ["api/**/*.py"]'
}

@test "Claude Code hears a folder's file, a path rule and a sub-agent's rules once" {
  on_the_way claude CLAUDE.md "[\"Read\", {\"file_path\": \"$TMP/project/api/app.py\"}]"
  for kind in general-purpose Explore Plan; do
    delegates claude "[\"Agent\", {\"description\": \"look\", \"prompt\": \"CHILD\", \"subagent_type\": \"$kind\"}]"
  done
  mkdir -p .claude/rules
  printf -- '---\npaths:\n  - "api/**/*.py"\n---\n' >.claude/rules/api.md
  rules .claude/rules/api.md
  mem edit "$(mem-recall MARK3X --json | json 'j["results"][0]["id"]')" --path 'api/**/*.py' --quiet
  ask claude "get going"
  assert_equal "$(miscounted)" "api/CLAUDE.md=2" # the briefing had that one before it was loaded
}

@test "Codex hears a folder's file and a sub-agent's rules once" {
  echo "until grep -q '\"prompt\": \"CHILD' '$TMP/model/requests.jsonl'; do sleep 0.1; done" >"$TMP/wait"
  on_the_way codex AGENTS.md '"cat api/app.py"' "[\"multi_agent_v1.spawn_agent\", {\"message\": \"CHILD\"}], \"sh $TMP/wait\""
}

@test "Gemini CLI hears a folder's file and a sub-agent's rules once" {
  on_the_way gemini GEMINI.md '["read_file", {"file_path": "api/app.py"}]' \
    '["invoke_agent", {"agent_name": "generalist", "prompt": "CHILD"}]'
}

@test "opencode 1 hears a folder's file and a sub-agent's rules once" {
  on_the_way opencode1 AGENTS.md '["read", {"filePath": "api/app.py"}]' \
    '["task", {"description": "look", "prompt": "CHILD", "subagent_type": "general"}]'
}

@test "opencode 2 hears a folder's file and a sub-agent's rules once" {
  on_the_way opencode2 AGENTS.md '["read", {"path": "api/app.py"}]' \
    '["subagent", {"description": "look", "prompt": "CHILD", "agent": "general"}]'
}

@test "Claude Code's settings for what it loads are followed" {
  set_up claude
  rules CLAUDE.md .claude/rules/{one,two}.md ../outside.md
  echo "@../outside.md" >>CLAUDE.md
  echo '{"claudeMdExcludes": ["**/rules/one.md"]}' >.claude/settings.local.json
  hears_each_once claude
  printf '{"projects": {"%s": {"hasClaudeMdExternalIncludesApproved": true}}}' "$PWD" >"$HOME/.claude.json"
  hears_each_once claude
  CLAUDE_CODE_DISABLE_CLAUDE_MDS=1 hears_each_once claude
}

@test "Codex's overrides, other names and limit of size are followed" {
  set_up codex
  rules AGENTS.md AGENTS.override.md sub/TEAM.md "$HOME"/.codex/AGENTS{,.override}.md
  seq -f '<!-- line %g of a long file -->' 2000 >>sub/TEAM.md
  rules sub/TEAM.md
  { echo 'project_doc_fallback_filenames = ["TEAM.md"]' && cat "$HOME/.codex/config.toml"; } >"$TMP/config"
  mv "$TMP/config" "$HOME/.codex/config.toml"
  cd sub
  hears_each_once codex
}

@test "Gemini CLI's other names and its private index are followed" {
  set_up gemini
  mkdir .gemini
  echo '{"context": {"fileName": ["AGENTS.md"]}}' >.gemini/settings.json
  rules AGENTS.md GEMINI.md "$HOME"/.gemini/{AGENTS,GEMINI}.md
  hears_each_once gemini
  rules "$HOME"/.gemini/tmp/project/memory/{MEMORY,detail}.md
  hears_each_once gemini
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
  forget_requests
  ask claude hi
  assert_contains "$(model_saw)" "its hours"
  refute_contains "$(model_saw)" "The depot closes at noon"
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
  forget_requests
  ask qwen hi
  assert_contains "$(model_saw)" "(project/depot.md)"
  refute_contains "$(model_saw)" "] The depot closes at noon"
  assert_equal "$(logged)" ""
}
