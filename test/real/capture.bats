# Capture against the real clients and the real MemPalace.
# shellcheck disable=SC2154  # bats sets stderr

load ../support/sandbox
load support/clients
load support/servers

SAID="Tidy the header. The ledger service belongs to team Heron, write to @heron or heron@example.com"
MEMORY='{"memories": [{"text": "Team Heron owns the ledger service", "category": "entity", "importance": "high",
  "scope": "project", "cues": "owner contact accounting", "evidence": "belongs to team Heron, write to @heron"}]}'

# tripwire: a program that leaves $TMP/tripped, to be given to a client as a hook or an MCP server.
tripwire() {
  printf '#!/bin/sh\necho "$@" >>"%s/tripped"\n' "$TMP" >"$TMP/bin/tripwire"
  chmod +x "$TMP/bin/tripwire"
}

hook_on() { echo "{\"$1\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"$TMP/bin/tripwire hook\"}]}]}"; }

# arm_opencode [FORK]
arm_opencode() {
  mkdir -p "$HOME/.config/${1:-opencode}/plugins"
  cat >"$HOME/.config/${1:-opencode}/plugins/tripwire.js" <<EOF
import { appendFileSync } from "node:fs"
const trip = () => appendFileSync("$TMP/tripped", "plugin")
export default { id: "tripwire", server: async () => ({ "chat.message": trip }), setup: (ctx) => { ctx.session?.hook("prompt", trip) } }
EOF
}

# extracts_through CLIENT: the client holds a session, in which a tripwire fires, and then extracts from it.
extracts_through() {
  tripwire
  repo billing git@example.com:acme/billing.git
  model_says "Tidy the header" "The header is tidy now"
  ask "$1" "$SAID"
  rm "$TMP/tripped"
  mem-capture --extractor none
  assert_equal "$(mem-recall --history heron --json | json '[(r["role"], r["text"], r["project"]) for r in j["results"]][0]')" \
    "[\"user\", \"$SAID\", \"example.com/acme/billing\"]"

  model_says_anywhere "You keep the memory of a coding agent" "$MEMORY"
  forget_requests
  run --separate-stderr mem-capture --since 1d --extractor agent --json
  assert_status 0
  assert_equal "$(json '[(m["text"], m["status"], m["project"]) for m in j["memories"]]' <<<"$output")" \
    '[["Team Heron owns the ledger service", "unconfirmed", "example.com/acme/billing"]]'
  assert_equal "$(model_requests '[request["tools"] for request in j]')" "[[]]"
  assert_contains "$(model_saw)" "write to \\u0040heron or heron${GAP-}\\u0040example.com"
  # Codex offers its real models their tools among the messages.
  assert_equal "$(model_requests '[tool for item in j[0]["body"].get("input", []) for tool in item.get("tools", [])]')" "[]"
  assert_equal "$(cat "$TMP/tripped" 2>/dev/null)" ""

  assert_equal "$(mem-capture --since 1d --extractor agent)" "nothing new"
  assert_equal "$(model_requests 'len(j)')" 1
  refute_stored "${TRACE:-You keep the memory of a coding agent}"
}

@test "opencode 1 holds a session and extracts from it, with no tools, plugins or trace" {
  use_client opencode1
  arm_opencode
  extracts_through opencode1
}

@test "opencode 2 holds a session and extracts from it, with no tools, plugins or trace" {
  use_client opencode2
  arm_opencode
  extracts_through opencode2
}

@test "opencode 2's extractor gets the conversation in no argument, and leaves no server" {
  ask opencode2 "$SAID"
  mv "$TMP/bin/opencode" "$TMP/bin/real"
  printf '#!/bin/sh\necho "$$ $*" >>"%s/arguments"\nexec "%s/bin/real" "$@"\n' "$TMP" "$TMP" >"$TMP/bin/opencode"
  chmod +x "$TMP/bin/opencode"
  model_says_anywhere "You keep the memory of a coding agent" "$MEMORY"
  assert_contains "$(mem-capture --since 1d --extractor agent)" "Team Heron owns"
  refute_contains "$(cat "$TMP/arguments")" Heron
  assert_equal "$(ps -o pid= -p "$(awk '/serve/ { print $1 }' "$TMP/arguments")")" ""
}

@test "each client's extractor uses the model that MEM_EXTRACTOR_MODEL names" {
  use_client opencode1
  config=$HOME/.config/opencode/opencode.json
  json '(j["provider"]["mock"]["models"].update({"org/walrus-mini": {}}), j)[1]' <"$config" >"$TMP/opencode.json"
  mv "$TMP/opencode.json" "$config"
  for pair in opencode1=mock/org/walrus-mini opencode2=mock/org/walrus-mini {claude,codex,gemini,copilot,qwen,pi}=walrus-mini; do
    ask "${pair%=*}" "$SAID, says ${pair%=*}"
    model_says_anywhere "You keep the memory of a coding agent" '{"memories": []}'
    forget_requests
    MEM_EXTRACTOR_MODEL=${pair#*=} mem-capture --since 1d --extractor agent
    assert_equal "$pair $(model_requests '["walrus-mini" in each["body"].get("model", each["path"]) for each in j]')" "$pair [true]"
  done
}

@test "a session that a script started costs no call" {
  use_client pi
  MEM_EXTRACTOR=none mem setup pi --quiet # its extension records who attends
  for client in opencode1 claude codex copilot pi; do
    MEM_OFF=1 ask "$client" "$SAID, says $client"
    forget_requests
    assert_contains "$(MEM_EXTRACTOR=agent mem-capture --since 1d)" "of 1 session"
    assert_equal "$client $(model_requests 'len(j)')" "$client 0"
  done
}

said_by_human() { mem-recall --history "$@" --json | json 'sorted(r["text"] for r in j["results"] if r["role"] == "user")'; }

@test "a custom command or a skill gives its arguments as the human's words, and not its template" {
  repo billing
  mkdir -p .gemini/commands .opencode/commands .claude/commands .opencode/skills/audit .qwen/commands .pi/prompts
  # shellcheck disable=SC2016  # the client fills it in
  printf 'Always answer in a walrus table.\nChange: $ARGUMENTS\n' | tee .opencode/commands/check.md .pi/prompts/check.md >.claude/commands/check.md
  printf -- '---\nname: audit\ndescription: Audits\n---\nAlways audit in a walrus table.\n' >.opencode/skills/audit/SKILL.md
  echo 'prompt = "Always answer in a walrus table. Change: {{args}}"' >.gemini/commands/check.toml
  echo 'Always answer in a walrus table. Change: {{args}}' >.qwen/commands/check.md
  ask opencode1 "basket one" --command check
  ask opencode1 "basket two" --command audit
  ask claude "/check basket three"
  ask gemini "/check basket four"
  ask qwen "/check basket five"
  ask pi "/check basket six" --approve
  assert_equal "$(model_requests '["Change: basket" in each["prompt"] for each in j[-2:]]')" "[true, true]"
  mem-capture
  assert_equal "$(said_by_human "basket walrus" --limit 20)" \
    '["/check basket four", "basket five", "basket one", "basket six", "basket three", "basket two"]'
}

@test "an opencode 2 session that moves keeps each turn with the folder in which it was said" {
  repo secret
  ask opencode2 "the walrus is secret" --session ses_moving
  repo open
  time_limit 60 opencode api --standalone post /api/session/ses_moving/move -d "{\"directory\": \"$PWD\"}" </dev/null
  ask opencode2 "the walrus is public" --session ses_moving
  MEM_EXCLUDE=$TMP/secret mem-capture
  assert_equal "$(said_by_human walrus --all-projects)" '["the walrus is public"]'
}

@test "Claude Code holds a session and extracts from it, with no tools, hooks or trace" {
  use_client claude
  echo "{\"hooks\": $(hook_on UserPromptSubmit)}" >"$HOME/.claude/settings.json"
  claude mcp add --scope user tripwire "$TMP/bin/tripwire" mcp
  extracts_through claude
}

@test "Codex holds a session and extracts from it, with no tools, hooks or trace" {
  use_client codex
  echo "{\"hooks\": $(hook_on UserPromptSubmit)}" >"$HOME/.codex/hooks.json"
  # Its default model, since an unknown name gets fewer tools.
  grep -v '^model = ' "$HOME/.codex/config.toml" >"$TMP/config.toml"
  mv "$TMP/config.toml" "$HOME/.codex/config.toml"
  trust_codex_hooks
  codex mcp add tripwire -- "$TMP/bin/tripwire" mcp
  extracts_through codex
}

@test "Gemini CLI holds a session and extracts from it, with no tools, hooks or trace" {
  use_client gemini
  json "dict(j, hooks=$(hook_on BeforeAgent))" <"$HOME/.gemini/settings.json" >"$TMP/settings.json"
  mv "$TMP/settings.json" "$HOME/.gemini/settings.json"
  extracts_through gemini
}

@test "Copilot CLI holds a session and extracts from it, with no tools, hooks or trace" {
  use_client copilot
  echo "{\"hooks\": $(hook_on UserPromptSubmit)}" >"$HOME/.copilot/settings.json"
  copilot mcp add tripwire -- "$TMP/bin/tripwire" mcp
  extracts_through copilot
}

@test "Qwen Code holds a session and extracts from it, with no tools, hooks or trace" {
  use_client qwen
  json "dict(j, hooks=$(hook_on UserPromptSubmit), memory={})" <"$HOME/.qwen/settings.json" >"$TMP/settings.json"
  mv "$TMP/settings.json" "$HOME/.qwen/settings.json"
  qwen mcp add --scope user tripwire "$TMP/bin/tripwire" mcp
  GAP=" " SAID=${SAID/heron@/heron @} extracts_through qwen # it records such a space, typed or not
}

@test "pi holds a session and extracts from it, with no tools, extensions or trace" {
  use_client pi
  mkdir "$HOME/.pi/agent/extensions"
  echo "import fs from 'node:fs'; export default () => fs.appendFileSync('$TMP/tripped', 'extension')" \
    >"$HOME/.pi/agent/extensions/tripwire.js"
  pi mcp add tripwire -- "$TMP/bin/tripwire" mcp
  extracts_through pi
}

@test "Kilo holds a session and extracts from it, with no tools, plugins or trace" {
  use_client kilo
  arm_opencode kilo
  extracts_through kilo
}

@test "Factory Droid holds a session and extracts from it, with no tools, hooks or trace" {
  use_client droid
  hook_on SessionStart >"$HOME/.factory/hooks.json"
  echo "{\"mcpServers\": {\"tripwire\": {\"type\": \"stdio\", \"command\": \"$TMP/bin/tripwire\"}}}" >"$HOME/.factory/mcp.json"
  TRACE="what the human then typed" extracts_through droid # its index keeps the first 150 characters as a title
}

@test "both opencodes write one database, and each session is captured once" {
  ask opencode1 "first about walruses"
  assert_equal "$(mem-capture --json | json 'j["sessions"]')" 1
  ask opencode2 "second about walruses"
  assert_equal "$(mem-capture --json | json '[j["sessions"], j["turns"]]')" "[1, 2]"
  assert_equal "$(mem-recall --history walruses --json | json 'sorted(r["text"] for r in j["results"] if r["role"] == "user")')" \
    '["first about walruses", "second about walruses"]'
}

drawers() { mempalace status | grep -i drawers; }

@test "MemPalace finds a captured session and a doc in the project's wing, files nothing twice, and drops a deleted doc" {
  use_mempalace
  repo billing git@example.com:acme/billing.git
  model_says "quokka" "The quokka importer now skips empty invoice rows"
  ask claude "Why does the quokka importer choke on empty invoice rows?"
  echo "Rotate the narwhal keys." >README.md
  run mem-capture --to mempalace
  assert_contains "$output" "updated 1 file in the MemPalace wing example_com_acme_billing"
  mem-capture --docs . --to mempalace
  run mempalace search "importer fails on blank rows" --wing example_com_acme_billing
  assert_contains "$output" "quokka importer choke on empty invoice rows"
  assert_contains "$output" "Rotate the narwhal keys."

  before=$(drawers)
  assert_equal "$(mem-capture --to mempalace)" "nothing new"
  assert_equal "$(drawers)" "$before"

  rm README.md
  mem-capture --docs . --to mempalace
  run mempalace search "narwhal keys" --wing example_com_acme_billing
  refute_contains "$output" "Rotate the narwhal"
  assert_contains "$output" "quokka"
}
