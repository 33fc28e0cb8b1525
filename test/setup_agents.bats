# mem setup AGENT, mem setup --print, and what mem doctor says of agents.

load support/sandbox
load support/hooks

ALL=(opencode claude codex gemini copilot qwen pi)

# has PATH TEXT: the user's file, with backslash escapes.
has() {
  mkdir -p "$(dirname "$HOME/$1")"
  printf %b "$2" >"$HOME/$1"
}

files() { (cd "$HOME" && find . \( -type f -o -type l \) ! -path '*/memkit/*' | LC_ALL=C sort | paste -s -d ' ' -); }
command_of() { json "j['hooks']['$1'][-1]['hooks'][0]['command']" <"$HOME/$2"; }

@test "set-up adds each client's parts, a second run changes nothing, and --remove undoes it" {
  mem setup "${ALL[@]}" --yes
  assert_equal "$(files)" "./.agents/skills/memory ./.claude/settings.json ./.claude/skills/memory ./.codex/hooks.json \
./.codex/rules/memkit.rules ./.config/opencode/plugins/memkit.js ./.copilot/hooks/memkit.json \
./.gemini/policies/memkit.toml ./.gemini/settings.json ./.pi/agent/extensions/memkit.js ./.qwen/settings.json"
  assert_equal "$(cat "$HOME/.config/memkit/config")" MEM_EXTRACTOR=agent
  cmp "$HOME/.claude/skills/memory/SKILL.md" "$ROOT/SKILL.md"
  before=$(snapshot "$HOME")
  assert_equal "$(mem setup all --yes 2>&1)" "nothing to change"
  assert_contains "$(mem setup all --remove --dry-run)" "dry run: codex: remove the hooks from"
  assert_equal "$(snapshot "$HOME")" "$before"
  mem setup all --remove
  assert_equal "$(files)" ""
  assert_equal "$(cat "$HOME/.config/memkit/config")" ""
  assert_equal "$(mem setup all --remove 2>&1)" "nothing to change"
}

# as_released: the hooks that 0.1.0 wrote, calling this copy.
as_released() {
  local pair
  for pair in claude.json:.claude/settings.json codex.json:.codex/hooks.json gemini.json:.gemini/settings.json \
    opencode.js:.config/opencode/plugins/memkit.js; do
    mkdir -p "$(dirname "$HOME/${pair#*:}")"
    sed "s|@MEM@|$ROOT/bin/mem|" "$FIXTURES/hooks-0.1.0/${pair%:*}" >"$HOME/${pair#*:}"
  done
}

@test "doctor names the events that the hooks of 0.1.0 lack, and set-up adds just those" {
  as_released
  run mem doctor
  assert_contains "$output" "memkit.js is out of date (it is incomplete, or calls another copy of memkit); run mem setup opencode"
  assert_contains "$output" ".claude/settings.json is out of date (it lacks SessionStart, PostToolUse, SubagentStart, PostToolUseFailure, as"
  assert_contains "$output" "hooks.json is out of date (it lacks SessionStart, PostToolUse, SubagentStart, as"
  assert_contains "$output" ".gemini/settings.json is out of date (it lacks AfterTool, as"
  mem setup all
  refute_contains "$(mem doctor)" "out of date"
  upgraded=$HOME
  machine fresh
  mem setup "${ALL[@]}"
  for file in .claude/settings.json .codex/hooks.json .gemini/settings.json; do
    assert_equal "$(json 'sorted(j["hooks"].items())' <"$upgraded/$file")" "$(json 'sorted(j["hooks"].items())' <"$HOME/$file")"
  done
  machine home
  mem setup all --remove
  assert_equal "$(files)" ""
}

@test "for a config with comments, only the hooks that it lacks are printed, though the user has one for that event" {
  as_released
  theirs='"AfterTool": [{"hooks": [{"type": "command", "command": "curl http://localhost/*"}]}], /* mine */'
  sed "s|\"BeforeAgent\"|$theirs &|" "$HOME/.gemini/settings.json" >edited
  mv edited "$HOME/.gemini/settings.json"
  assert_contains "$(mem doctor || true)" "it lacks AfterTool,"
  assert_equal "$(mem setup gemini | sed 1d | json 'list(j["hooks"])')" '["AfterTool"]'
}

@test "doctor asks for Codex's approval until the new hooks have it too" {
  approve() { for event; do echo "[hooks.state.\"$HOME/.codex/hooks.json:$event:0:0\"]"; done >>"$HOME/.codex/config.toml"; }
  mem setup codex
  approve user_prompt_submit pre_compact session_end
  assert_contains "$(mem doctor)" "run /hooks"
  approve session_start post_tool_use subagent_start
  assert_contains "$(mem doctor)" "ok      codex: hooks in"
}

@test "a hook starts only after a tool that can have a trigger" {
  mem setup claude codex gemini
  matched() { json "[tool for tool in '$3'.split() if __import__('re').fullmatch(j['hooks']['$2'][0]['matcher'], tool)]" <"$HOME/$1"; }
  assert_equal "$(matched .claude/settings.json PostToolUse 'Read Grep Edit Write TodoWrite Bash Agent')" '["Read", "Edit", "Write", "Bash"]'
  assert_equal "$(matched .codex/hooks.json PostToolUse 'Bash update_plan apply_patch')" '["Bash", "apply_patch"]'
  assert_equal "$(matched .gemini/settings.json AfterTool 'read_file glob replace write_todos run_shell_command')" \
    '["read_file", "replace", "run_shell_command"]'
}

@test "a dry run shows the change, and makes none" {
  has .claude/settings.json '{\n  "model": "opus"\n}\n'
  before=$(snapshot "$HOME")
  run mem setup all --yes --dry-run
  assert_contains "$output" "+            \"command\": \"$ROOT/bin/mem hook claude 2>/dev/null || true\""
  assert_contains "$output" 'Bash(mem-store:*)'
  refute_contains "$output" codex
  assert_equal "$(snapshot "$HOME")" "$before"
}

@test "the user's config comes back byte for byte, however it was saved" {
  theirs='{"hooks": [{"type": "command", "command": "say hi"}]}'
  for text in \
    "{\n\t\"hooks\": {\"SessionEnd\": [$theirs]},\n\t\"n\": 1.50e3, \"é\": \"\\\\u00e9 // no comment\"\n}" \
    "\0357\0273\0277{\r\n    \"permissions\": {\r\n        \"allow\": [\"Read\", \"Edit\"]\r\n    }\r\n}\r\n\r\n" \
    '{"a":{"b":[]},"permissions":{"deny":["WebFetch"]}}'; do
    has .claude/settings.json "$text"
    cp "$HOME/.claude/settings.json" original
    mem setup claude --yes
    sed $'1s/^\357\273\277//' "$HOME/.claude/settings.json" | json 'j["hooks"]["SessionEnd"][-1]' | grep -q 'hook claude'
    mem setup claude --remove
    cmp original "$HOME/.claude/settings.json"
  done
}

@test "an edit of JSON gives the wanted value, and undoing it gives the text" {
  py props/json_edit.py
}

@test "a linked config stays linked, and keeps its mode" {
  has dotfiles/claude.json '{"model": "opus"}\n'
  chmod 664 "$HOME/dotfiles/claude.json"
  mkdir "$HOME/.claude"
  ln -s ../dotfiles/claude.json "$HOME/.claude/settings.json"
  mem setup claude
  [ -L "$HOME/.claude/settings.json" ]
  grep -q 'hook claude' "$(find "$HOME/dotfiles" -type f -perm 664)"
}

@test "a config that is read-only, invalid or has comments is left alone, and what to add is printed" {
  mem list # the first command records the migrations
  while IFS='|' read -r mode text cause; do
    rm -rf "$HOME/.gemini"
    has .gemini/settings.json "$text"
    chmod "$mode" "$HOME/.gemini/settings.json"
    before=$(snapshot "$HOME")
    run --separate-stderr mem setup gemini --yes
    assert_status 1
    # shellcheck disable=SC2154
    assert_contains "$stderr" "$cause"
    assert_equal "$(sed 1d <<<"$output" | json 'list(j["hooks"])')" '["BeforeAgent", "AfterTool", "PreCompress", "SessionEnd"]'
    assert_equal "$(snapshot "$HOME")" "$before"
    mem setup gemini --remove
  done <<'CASES'
444|{}|is read-only
644|{"a": 1,}|is not valid JSON
644|{\n // mine\n}|has comments
644|[]|is not a JSON object
644|{"hooks": []}|is not an object
644|\0377\0376{\0000}\0000|is not UTF-8
CASES
}

@test "once the hooks are added by hand, set-up does the rest, and --remove says what is left to do" {
  has .gemini/settings.json '// mine\n{}'
  { echo '// mine' && mem setup gemini | sed 1d; } >by-hand
  mv by-hand "$HOME/.gemini/settings.json"
  mem setup gemini --yes
  [ -f "$HOME/.gemini/policies/memkit.toml" ]
  run mem setup gemini --remove
  assert_status 1
  assert_contains "$output" "remove memkit's hooks from $HOME/.gemini/settings.json by hand"
}

@test "a plugin or skill of the same name that is not ours stays" {
  has .claude/skills/memory/SKILL.md mine
  has .config/opencode/plugins/memkit.js mine
  run mem setup claude opencode
  assert_contains "$output" "is another skill"
  assert_contains "$output" "is not memkit's"
  grep -q 'hook claude' "$HOME/.claude/settings.json"
  mem setup all --remove
  assert_equal "$(files)" "./.claude/skills/memory/SKILL.md ./.config/opencode/plugins/memkit.js"
}

@test "allow rules and following need a yes, and the extractor is on unless it is declined" {
  run mem setup claude </dev/null
  assert_contains "$output" "--yes adds allow rules"
  refute_stored 'Bash('
  assert_equal "$(cat "$HOME/.config/memkit/config")" MEM_EXTRACTOR=agent
  machine declining
  mem setup claude --yes --no-allow --no-follow --no-model
  assert_equal "$(mem setup claude --no-follow 2>/dev/null </dev/null)" "nothing to change"
  refute_stored 'Bash('
  mem setup claude --yes
  assert_equal "$(cat "$HOME/.config/memkit/config")" MEM_EXTRACTOR=rules
  machine agreeing
  on_a_terminal $'\n' mem setup claude
  assert_contains "$(mem setup claude --no-follow)" "stop following"
  grep -q 'Bash(mem-store' "$HOME/.claude/settings.json"
  assert_equal "$(cat "$HOME/.config/memkit/config")" MEM_EXTRACTOR=agent
}

@test "opencode gets allow rules only if it asks, after the rule that makes it ask" {
  config=.config/opencode/opencode.json
  has $config '{"permission": {"bash": {"*": "ask", "mem edit *": "deny"}}}'
  cp "$HOME/$config" original
  mem setup opencode --yes
  assert_equal "$(json 'list(j["permission"]["bash"].items())[:3]' <"$HOME/$config")" \
    '[["*", "ask"], ["mem edit *", "deny"], ["mem-store *", "allow"]]'
  mem setup opencode --remove
  cmp original "$HOME/$config"
  has "${config}c" '// mine\n{}'
  mem setup opencode --yes --quiet 2>said
  assert_equal "$(cat said "$HOME/${config}c")" $'// mine\n{}'
}

@test "opencode 2's list gets allow rules after the entry that asks, and before the user's narrower ones" {
  config=.config/opencode/opencode.json
  entry() { echo "{\"action\": \"$1\", \"resource\": \"$2\", \"effect\": \"$3\"}"; }
  has $config "{\"permissions\": [$(entry '*' '*' ask), $(entry shell 'mem edit *' deny)]}"
  cp "$HOME/$config" original
  mem setup opencode --yes
  assert_equal "$(json '[j["permissions"][at]["effect"] for at in (0, 1, -1)]' <"$HOME/$config")" '["ask", "allow", "deny"]'
  assert_equal "$(mem setup opencode --yes)" "nothing to change"
  mem setup opencode --remove
  cmp original "$HOME/$config"
  has $config "{\"permissions\": [$(entry '*' '*' ask), $(entry shell '*' deny)]}"
  mem setup opencode --yes
  refute_contains "$(cat "$HOME/$config")" mem-store
}

@test "the shared skill and the extractor stay while another client needs them" {
  mem setup codex gemini
  mem setup codex --remove
  assert_equal "$(files)" "./.agents/skills/memory ./.gemini/settings.json"
  assert_equal "$(cat "$HOME/.config/memkit/config")" MEM_EXTRACTOR=agent
}

@test "each client's own variable moves its folder" {
  CLAUDE_CONFIG_DIR=$HOME/a CODEX_HOME=$HOME/b GEMINI_CLI_HOME=$HOME/c XDG_CONFIG_HOME=$HOME/d \
    COPILOT_HOME=$HOME/e QWEN_HOME=$HOME/f PI_CODING_AGENT_DIR=$HOME/g mem setup "${ALL[@]}"
  assert_equal "$(files)" "./.agents/skills/memory ./a/settings.json ./a/skills/memory ./b/hooks.json \
./c/.agents/skills/memory ./c/.gemini/settings.json ./d/opencode/plugins/memkit.js ./e/hooks/memkit.json ./f/settings.json \
./g/extensions/memkit.js"
}

@test "the hook runs from a path with a space and a quote, is harmless once that is gone, and is then mended" {
  copy="$TMP/it's a copy"
  mkdir "$copy"
  cp -R "$ROOT/bin" "$ROOT/lib" "$copy"
  mem-store 'Prefers short answers' --quiet
  "$copy/bin/mem" setup claude
  hook=$(command_of UserPromptSubmit .claude/settings.json)
  assert_contains "$(payload claude-UserPromptSubmit | sh -c "$hook")" "short answers"
  rm -r "$copy"
  run sh -c "$hook"
  assert_equal "$status $output" "0 "
  run mem doctor
  assert_status 1
  assert_contains "$output" "calls another copy of memkit); run mem setup claude"
  mem setup claude --yes
  assert_equal "$(grep -c 'hook claude' "$HOME/.claude/settings.json")" 7
  assert_equal "$(mem doctor | grep claude)" "ok      claude: hooks in $HOME/.claude/settings.json"
}

@test "an installed package registers its own script" {
  mkdir -p "$TMP/my venv/bin"
  cp -R "$ROOT/lib/memkit" "$TMP/my venv/bin"
  printf '#!/usr/bin/env python3\nfrom memkit.cli import mem\nmem()\n' >"$TMP/my venv/bin/mem"
  chmod +x "$TMP/my venv/bin/mem"
  "../my venv/bin/mem" setup codex
  assert_equal "$(command_of SessionEnd .codex/hooks.json)" "'$TMP/my venv/bin/mem' hook codex 2>/dev/null || true"
}

@test "install.sh --agents sets up the installed clients, and --uninstall undoes it" {
  has .claude/settings.json '{"model": "opus"}\n'
  "$ROOT/install.sh" --agents --yes
  grep -q 'hook claude' "$HOME/.claude/settings.json"
  [ ! -e "$HOME/.codex" ]
  "$ROOT/install.sh" --uninstall
  assert_equal "$(files)" ./.claude/settings.json
  assert_equal "$(cat "$HOME/.claude/settings.json")" '{"model": "opus"}'
}

@test "an unknown agent is wrong usage" {
  run mem setup emacs
  assert_status 2
  assert_contains "$output" "'emacs' is not one of opencode, claude, codex, gemini, copilot, qwen, pi, vscode, cursor, kilo, droid or all"
}

@test "--print gives the settings as a block, without keys" {
  mem setup codex --quiet
  run env MEM0_URL=http://mem0.invalid MEM0_API_KEY=hunter2 MEM0_USER_ID=me mem setup --print
  assert_contains "$output" "- Notes: \`$VAULT/80-memory/\`"
  assert_contains "$output" "- Mem0: \`http://mem0.invalid\`, user \`me\`"
  assert_contains "$output" "on in codex"
  refute_contains "$output" hunter2
}

@test "each plugin has the events and matchers that set-up gives its client" {
  mem setup claude codex copilot --quiet
  shape='{event: [group.get("matcher") for group in groups] for event, groups in j["hooks"].items()}'
  assert_equal "$(json "$shape" <"$ROOT/.claude-plugin/hooks.json")" "$(json "$shape" <"$HOME/.claude/settings.json")"
  assert_equal "$(json "$shape" <"$ROOT/.codex-plugin/hooks.json")" "$(json "$shape" <"$HOME/.codex/hooks.json")"
  assert_equal "$(json "$shape" <"$ROOT/.github/plugin/hooks.json")" "$(json "$shape" <"$HOME/.copilot/hooks/memkit.json")"
}
