#!/usr/bin/env bats
# shellcheck disable=SC2154  # bats sets stderr
load support/sandbox

copy() {
  mkdir "$TMP/$1"
  cp -R "$ROOT/bin" "$ROOT/lib" "$ROOT/install.sh" "$TMP/$1"
}

@test "installed from a path with a space, the commands work under cron's bare environment" {
  copy 'my clone'
  run "$TMP/my clone/install.sh" --yes
  assert_status 0
  assert_contains "$output" "$HOME/.local/bin is not on PATH"
  [ -f "$HOME/.agents/skills/memory/SKILL.md" ]
  mkdir "$TMP/bare" && ln -s "$(command -v bash)" "$(command -v readlink)" "$TMP/bare"
  env -i HOME="$HOME" PATH="$TMP/bare" "$HOME/.local/bin/mem-store" 'The VPN needs a token'
  assert_contains "$(env -i HOME="$HOME" PATH="$TMP/bare" "$HOME/.local/bin/mem-recall" vpn)" 'The VPN needs a token'
}

@test "the interpreter behind a shim is recorded, and python3 serves if it vanishes" {
  real=$(command -v python3)
  printf '#!/bin/sh\necho used >>"%s"\nexec "%s" "$@"\n' "$TMP/shim.log" "$real" >"$TMP/bin/python3" && chmod +x "$TMP/bin/python3"
  "$ROOT/install.sh" --yes
  rm "$TMP/shim.log"
  mem list
  [ ! -e "$TMP/shim.log" ]
  echo /gone/python3 >"$STATE/python"
  mem list
  [ -e "$TMP/shim.log" ]
}

@test "a dry run and a second run change nothing" {
  assert_contains "$("$ROOT/install.sh" --dry-run)" "dry run: link $HOME/.local/bin/mem-store"
  assert_equal "$(ls -A "$HOME")" ""
  "$ROOT/install.sh" --yes
  before=$(snapshot "$HOME")
  assert_equal "$(PATH=$HOME/.local/bin:$PATH "$ROOT/install.sh" --yes 2>&1)" ""
  assert_equal "$(snapshot "$HOME")" "$before"
}

@test "a file that is not ours is neither replaced nor removed" {
  mkdir -p "$HOME/.local/bin" "$HOME/.agents/skills/memory" "$TMP/rival/bin"
  echo theirs | tee "$HOME/.local/bin/mem" >"$TMP/rival/bin/mem-store"
  ln -s "$TMP/rival/bin/mem-store" "$HOME/.local/bin/mem-store"
  run "$ROOT/install.sh" --yes
  assert_status 1
  assert_equal "$(grep -c "is not memkit's" <<<"$output")" 3
  "$ROOT/install.sh" --uninstall
  assert_equal "$(cat "$HOME/.local/bin/"*)" $'theirs\ntheirs'
}

@test "installing from a moved clone takes over the links" {
  copy old && "$TMP/old/install.sh" --yes
  mv "$TMP/old" "$TMP/new" && "$TMP/new/install.sh" --yes
  assert_equal "$(readlink "$HOME/.local/bin/mem")" "$TMP/new/bin/mem"
}

@test "another clone's install takes over the hooks and skills that are set up, and adds nothing" {
  copy 'old clone' && copy new
  "$TMP/old clone/install.sh" --yes
  "$TMP/old clone/bin/mem" setup claude codex opencode
  settings=$HOME/.claude/settings.json
  sed 's/"command": "/&MEM_DEBUG=1 /' "$settings" >edited && mv edited "$settings"
  rm -r "$TMP/old clone" "$HOME/.config/memkit/config"
  before=$(snapshot "$HOME")
  assert_contains "$("$TMP/new/install.sh" --dry-run)" "point the hooks in $settings"
  assert_equal "$(snapshot "$HOME")" "$before"
  run "$TMP/new/install.sh" --yes
  assert_status 0
  assert_contains "$output" "run /hooks"
  refute_stored "old clone"
  assert_contains "$(cat "$settings")" "MEM_DEBUG=1 $TMP/new/bin/mem hook claude"
  [ -f "$HOME/.claude/skills/memory/SKILL.md" ]
  [ ! -e "$HOME/.gemini" ]
  [ ! -e "$HOME/.config/memkit/config" ]
}

@test "uninstalling removes the links, and keeps the memories" {
  "$ROOT/install.sh" --yes
  mem-store 'The VPN needs a token'
  "$ROOT/install.sh" --uninstall
  assert_equal "$(find "$HOME" -type l)" ""
  assert_contains "$(mem-recall vpn)" 'The VPN needs a token'
}

@test "a Python that cannot run memkit stops the install" {
  printf '#!/bin/sh\necho "its SQLite has no FTS5" >&2\nexit 1\n' >"$TMP/old" && chmod +x "$TMP/old"
  MEM_PYTHON=$TMP/old run "$ROOT/install.sh" --yes
  assert_status 1
  assert_contains "$output" "its SQLite has no FTS5; set MEM_PYTHON"
  assert_equal "$(ls -A "$HOME")" ""
}

@test "the launcher reads MEM_PYTHON from the config as every other setting is read" {
  mkdir -p "$HOME/.config/memkit"
  read_by_settings='from memkit.settings import Settings; print(Settings().get("MEM_PYTHON"))'
  for config in OLD_MEM_PYTHON=/no/a MEM_PYTHON_2=/no/a 'NOTE=MEM_PYTHON=/no/a' '# MEM_PYTHON=/no/a' \
    $'MEM_PYTHON=/no/a\nOLD_MEM_PYTHON=/no/b' $'MEM_PYTHON=/no/a\nMEM_PYTHON=' $'MEM_PYTHON=/no/a\nMEM_PYTHON=/no/b' \
    '  export  MEM_PYTHON = /no/a  # old' 'MEM_PYTHON="/no/a #1" # "b"' "MEM_PYTHON='/no/it's'" 'MEM_PYTHON=/no/a\ b' \
    'MEM_PYTHON="/no/a' 'MEM_PYTHON=/no/a#1' $'\xef\xbb\xbfMEM_PYTHON="/no/a"\r'; do
    printf '%s\n' "$config" >"$HOME/.config/memkit/config"
    expected=$(PYTHONPATH=$ROOT/lib python3 -c "$read_by_settings")
    XDG_CONFIG_HOME=relative run mem --version
    if [ -n "$expected" ]; then assert_contains "$output" "mem: $expected was not found"; else assert_status 0; fi
  done
}
