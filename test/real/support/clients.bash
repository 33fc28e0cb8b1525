# Real agent clients, offline, against the mock model. Load it after the sandbox.
#
# A client is opencode1, opencode2, claude, codex, gemini, copilot, qwen, pi, kilo or droid. All can share one HOME.

# A headless Qwen Code has no shell unless a command is allowed under the tool's own name.
export WITH_SHELL='--allowed-tools=run_shell_command(true)'

# use_client NAME...: configure each client in $HOME, unless it is already, and put its command on PATH.
use_client() {
  local name
  start_model
  for name; do "use_$name" || return; done
}

# set_up CLIENT...: from a copy of memkit whose path has a space.
set_up() {
  mkdir "$TMP/my tools"
  cp -R "$ROOT/bin" "$ROOT/lib" "$TMP/my tools"
  PATH="$TMP/my tools/bin:$PATH"
  repo project https://example.com/acme/billing
  use_client "$@"
  mem setup all --yes --quiet
  case $* in *codex*) trust_codex_hooks ;; esac
}

# ask NAME PROMPT [OPTION]...: one headless session in the current folder, with the client's default permissions.
# Prints the answer. Past $ASK_SECONDS (default 120) the client is killed and the status is 124.
ask() {
  local command
  case $1 in
  opencode1) command=(opencode run) ;;
  opencode2) command=(opencode run --standalone) ;; # or a background service would outlive the test
  claude) command=(claude --print) ;;
  codex) command=(codex exec --skip-git-repo-check) ;;
  gemini | qwen | pi) command=("$1") ;;
  copilot) command=(copilot --silent) ;;
  kilo) command=(kilo run) ;;
  droid) command=(droid exec) ;;
  esac
  use_client "$1" || return
  printf %s "$2" | time_limit "${ASK_SECONDS:-120}" "${command[@]}" "${@:3}"
}

# trust_codex_hooks: approve the hooks that Codex has now, as a user does through /hooks.
trust_codex_hooks() {
  time_limit 60 python3 "$ROOT/test/real/support/trust_codex_hooks.py"
}

# start_model: start the mock model, unless this test has, and set $MODEL_URL.
start_model() {
  if [ ! -f "$TMP/model/url" ]; then
    local URL
    serve python3 "$SUPPORT/mock_model.py" "$TMP/model"
    echo "$URL" >"$TMP/model/url"
  fi
  MODEL_URL=$(cat "$TMP/model/url")
}

# model_says FIND ANSWER: answer so when the latest user message holds FIND. The newest rule that matches wins.
model_says() { model_rule in prompt find "$1" say "$2"; }

# model_says_anywhere FIND ANSWER: the same, when any part of the request holds FIND.
model_says_anywhere() { model_rule in text find "$1" say "$2"; }

# model_runs FIND COMMAND [ANSWER]: call the client's shell tool, then answer once the result is back.
model_runs() { model_rule in prompt find "$1" run "$2" say "${3:-Done}"; }

# model_works FIND CALL...: make each call in turn, then answer Done. A call is JSON: a command, or [TOOL, ARGUMENTS].
model_works() { model_rule in prompt find "$1" steps "[$(IFS=, && echo "${*:2}")]" say Done; }

model_rule() {
  start_model
  python3 -X utf8 -c 'import json, sys; print(json.dumps(dict(zip(sys.argv[1::2], sys.argv[2::2]))))' "$@" \
    >>"$TMP/model/rules.jsonl"
}

# model_requests EXPRESSION: evaluate Python on j, the list of requests. mock_model.py names their fields.
model_requests() { { echo '[' && paste -s -d , "$TMP/model/requests.jsonl" && echo ']'; } | json "$1"; }

# model_saw: all the text that the model was sent. tool_results: what its shell commands gave back.
model_saw() { model_requests '"\n".join(request["text"] for request in j)'; }
tool_results() { model_requests '"\n".join(result for request in j for result in request["results"])'; }

# model_counts TOKENS: report each request as so large, to a client that compacts by what it is told.
model_counts() { echo "$1" >"$TMP/model/tokens"; }

forget_requests() { : >"$TMP/model/requests.jsonl"; }

# The two opencodes share a command, a config and a database, as they do for a user who upgrades.
# `opencode` is the one that was last named to use_client or ask.
# Version 1 refuses a database that version 2 created, so a test of both names opencode1 first.
use_opencode1() {
  use_opencode "$MEM_TEST_TOOLS/opencode1/node_modules/opencode-$(npm_platform)/bin/opencode"
  [ -e "$HOME/.local/share/opencode/opencode.db" ] || time_limit 60 opencode db path >/dev/null </dev/null
}

use_opencode2() { use_opencode "$MEM_TEST_TOOLS/opencode2/node_modules/@opencode/cli-$(npm_platform)/bin/opencode"; }

use_opencode() {
  local config=$HOME/.config/opencode
  client_config opencode.json "$config/opencode.json"
  # Without these, version 1 spends over a minute trying to install its plugin package.
  mkdir -p "$config/node_modules"
  client_config opencode-package-lock.json "$config/package-lock.json"
  client_command opencode OPENCODE_DISABLE_{MODELS_FETCH,AUTOUPDATE,DEFAULT_PLUGINS,LSP_DOWNLOAD,FREE_MODELS}=1 \
    npm_config_registry="$MODEL_URL" "$1"
}

use_claude() {
  mkdir -p "$HOME/.claude"
  client_command claude ANTHROPIC_BASE_URL="$MODEL_URL" ANTHROPIC_API_KEY=dummy \
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 DISABLE_{AUTOUPDATER,TELEMETRY,ERROR_REPORTING}=1 \
    "$MEM_TEST_TOOLS/claude/node_modules/@anthropic-ai/claude-code-$(npm_platform)/claude"
}

use_codex() {
  client_config codex.toml "$HOME/.codex/config.toml"
  # Codex runs commands in a login shell, where /etc/profile would swap our PATH for the machine's.
  printf 'export PATH=%q\n' "$PATH" | tee "$HOME/.bash_profile" >"$HOME/.zprofile"
  client_command codex MOCK_KEY=dummy "$MEM_TEST_TOOLS/node" "$MEM_TEST_TOOLS/codex/node_modules/.bin/codex"
}

use_gemini() {
  client_config gemini.json "$HOME/.gemini/settings.json"
  client_command gemini GOOGLE_GEMINI_BASE_URL="$MODEL_URL" GEMINI_API_KEY=dummy GEMINI_CLI_TRUST_WORKSPACE=true \
    "$MEM_TEST_TOOLS/node" "$MEM_TEST_TOOLS/gemini/node_modules/.bin/gemini"
}

use_copilot() {
  mkdir -p "$HOME/.copilot"
  # It unpacks 235 MB on its first run, so the tests share that.
  client_command copilot COPILOT_OFFLINE=true COPILOT_AUTO_UPDATE=false COPILOT_PROVIDER_BASE_URL="$MODEL_URL/v1" \
    COPILOT_MODEL=mock COPILOT_CACHE_HOME="$MEM_TEST_TOOLS/copilot/cache" \
    "$MEM_TEST_TOOLS/copilot/node_modules/@github/copilot-$(npm_platform)/copilot"
}

use_qwen() {
  client_config qwen.json "$HOME/.qwen/settings.json"
  client_command qwen OPENAI_BASE_URL="$MODEL_URL/v1" OPENAI_API_KEY=dummy OPENAI_MODEL=mock \
    QWEN_USAGE_STATISTICS_ENABLED=false "$MEM_TEST_TOOLS/node22/bin/node" "$MEM_TEST_TOOLS/qwen/node_modules/.bin/qwen"
}

use_pi() {
  client_config pi.json "$HOME/.pi/agent/settings.json"
  client_config pi-models.json "$HOME/.pi/agent/models.json"
  client_command pi PI_OFFLINE=1 PI_TELEMETRY=0 "$MEM_TEST_TOOLS/node22/bin/node" "$MEM_TEST_TOOLS/pi/node_modules/.bin/pi"
}

use_kilo() {
  local config=$HOME/.config/kilo
  client_config opencode.json "$config/kilo.json"
  mkdir -p "$config/node_modules" # as for opencode 1
  echo '{"packages": {"": {"dependencies": {"@kilocode/plugin": "*"}}}}' >"$config/package-lock.json"
  touch "$config/.bash-permission-migrated" # or it takes us for an old user, and allows every command
  client_command kilo KILO_DISABLE_{MODELS_FETCH,AUTOUPDATE,DEFAULT_PLUGINS,LSP_DOWNLOAD,SESSION_INGEST,PRESENCE}=1 \
    KILO_TELEMETRY_LEVEL=off KILO_API_URL="$MODEL_URL" npm_config_registry="$MODEL_URL" \
    "$MEM_TEST_TOOLS/kilo/node_modules/@kilocode/cli-$(npm_platform)/bin/kilo"
}

use_droid() {
  client_config droid.json "$HOME/.factory/settings.json"
  client_command droid FACTORY_{AIRGAP_ENABLED,DISABLE_KEYRING}=true FACTORY_{DROID_AUTO_UPDATE,OTEL}_ENABLED=false \
    FACTORY_{API,TELEMETRY_INGEST}_BASE_URL="$MODEL_URL" \
    "$MEM_TEST_TOOLS/droid/node_modules/@factory/cli-$(npm_platform)/bin/droid"
}

npm_platform() { echo "$(uname -s)-$(uname -m)" | tr '[:upper:]' '[:lower:]' | sed 's/x86_64/x64/; s/aarch64/arm64/'; }

# client_config FIXTURE PATH
client_config() {
  mkdir -p "$(dirname "$2")"
  [ -e "$2" ] || sed "s|@URL@|$MODEL_URL|" "$FIXTURES/client-config/$1" >"$2"
}

# client_command NAME [VARIABLE=VALUE]... PROGRAM...: a wrapper, so that a client which we start is offline too.
client_command() {
  local wrapper=$TMP/bin/$1
  shift
  mkdir -p "$TMP/client-tmp" # Codex will not set up its sandbox helpers in a HOME that is under TMPDIR
  printf '#!/usr/bin/env bash\nexec env %s"$@"\n' "$(printf '%q ' TMPDIR="$TMP/client-tmp" "$@")" >"$wrapper.new"
  chmod +x "$wrapper.new"
  mv "$wrapper.new" "$wrapper" # a detached worker may be running the old one
}

# time_limit SECONDS COMMAND...: not through `py`, whose PYTHONPATH the client's hooks would inherit.
time_limit() { python3 "$ROOT/test/real/support/time_limit.py" "$@" 3>&-; }
