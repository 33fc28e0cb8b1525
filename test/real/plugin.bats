# This repository as a plugin, installed by each client from a git server on loopback.

load ../support/sandbox
load ../support/hooks
load support/clients

setup() {
  sandbox
  export MEM_EXTRACTOR=none
  mem-store 'Billing uses PostgreSQL' --project example.com/acme/billing --quiet
  PATH=$HOME/.local/bin:${PATH/$ROOT\/bin:/}
  repo memkit
  cp -R "$ROOT"/{bin,lib,install.sh,.claude-plugin,.codex-plugin,.github,.gitignore} .
  git add --all && git commit --quiet --message 'First version'
  serve python3 "$ROOT/test/real/support/git_server.py" "$TMP"
  repo project https://example.com/acme/billing
}

teardown() {
  workers_are_done
  stop_servers
}

install_in() {
  local url=$URL/memkit/.git
  use_client "$1"
  if [ "$1" = codex ]; then
    sed -i.bak '/^plugins = false/d' "$HOME/.codex/config.toml"
    export HTTPS_PROXY=$MODEL_URL https_proxy=$MODEL_URL # or it would fetch its maker's own plugins
  fi
  "$1" plugin marketplace add "$url"
  if [ "$1" = codex ]; then codex plugin add memkit@memkit && trust_codex_hooks; else "$1" plugin install memkit@memkit; fi
}

update_in() {
  sed -i.bak 's/^VERSION = .*/VERSION = "9.9.9"/' "$TMP/memkit/lib/memkit/__init__.py"
  git -C "$TMP/memkit" commit --quiet --all --message 'Next version'
  case $1 in
  claude) claude plugin marketplace update memkit && claude plugin update memkit@memkit ;;
  codex) codex plugin marketplace upgrade && trust_codex_hooks ;;
  copilot) copilot plugin marketplace update memkit && copilot plugin update memkit@memkit ;;
  esac
}

# is_briefed_once CLIENT: a new session gets the briefing, and the skill.
is_briefed_once() {
  forget_requests
  ask "$1" "a zeppelin" >/dev/null
  last="[request['text'] for request in j if request['tools']][-1]"
  assert_equal "$(model_requests "$last.count('Billing uses PostgreSQL'), $last.count('Search for more with')")" '[1, 1]'
  model_saw | grep -qE 'memkit:memory|Long-term memory across sessions'
}

has_version() { [ "$(mem --version 2>/dev/null)" = "memkit $1" ]; }

works_as_a_plugin() {
  install_in "$1"
  is_briefed_once "$1"
  eventually has_version "$("$ROOT/bin/mem" --version | cut -d ' ' -f 2)"
  is_captured() { mem-recall --history zeppelin --quiet | grep -q zeppelin; }
  eventually is_captured
  update_in "$1"
  is_briefed_once "$1"
  eventually has_version 9.9.9
  eventually eval "mem doctor | grep -q '$1: hooks from the plugin'"
  mem setup "$1" --yes --quiet
  if [ "$1" = codex ]; then trust_codex_hooks; fi
  is_briefed_once "$1"
  assert_equal "$(logged)" ""
}

@test "Claude Code installs it, updates it, and is told once beside mem setup" { works_as_a_plugin claude; }
@test "Codex installs it, updates it, and is told once beside mem setup" { works_as_a_plugin codex; }
@test "Copilot CLI installs it, updates it, and is told once beside mem setup" { works_as_a_plugin copilot; }
