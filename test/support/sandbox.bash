# Loaded by every test file: a throwaway HOME, our commands on PATH, and assertions.
# shellcheck disable=SC2154  # bats sets output, status and stderr

bats_require_minimum_version 1.5.0
: "${MEM_TEST_TOOLS:?run the tests with test/run}"

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
export ROOT SUPPORT=$ROOT/test/support FIXTURES=$ROOT/test/fixtures

# A file that needs more defines its own setup and teardown, and calls these two.
setup() { sandbox; }
teardown() { stop_servers; }

sandbox() {
  TMP=$(cd "${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}" && pwd -P)
  mkdir -p "$TMP/bin" "$TMP/work"
  PATH=$TMP/bin:$ROOT/bin:$PATH
  export GIT_CONFIG_NOSYSTEM=1 GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.com
  export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.com
  machine home
  cd "$TMP/work" || return
}

# machine NAME: act from now on as the user whose HOME is $TMP/NAME.
machine() {
  export HOME=$TMP/$1
  export VAULT=$HOME/.local/share/memkit/vault STATE=$HOME/.local/state/memkit CACHE=$HOME/.cache/memkit
  mkdir -p "$HOME"
}

# repo NAME [ORIGIN]: make a git repository and enter it.
repo() {
  git init --quiet --initial-branch main "$TMP/$1"
  cd "$TMP/$1" || return
  [ -z "${2-}" ] || git remote add origin "$2"
}

# serve COMMAND...: start a server whose first line of output is its URL, and set $URL.
serve() {
  local out
  out=$(mktemp "$TMP/server.XXXXXX")
  "$@" >"$out" 2>"$out.log" 3>&- </dev/null &
  echo $! >>"$TMP/servers"
  eventually test -s "$out" || fail "$* did not start: $(cat "$out.log")"
  URL=$(head -n 1 "$out")
  export URL
}

stop_servers() {
  [ -f "$TMP/servers" ] || return 0
  while read -r pid; do kill "$pid" 2>/dev/null || true; done <"$TMP/servers"
  rm "$TMP/servers"
}

# eventually COMMAND...: retry for up to a minute.
eventually() {
  local tries=1200
  until "$@"; do
    tries=$((tries - 1))
    [ "$tries" -gt 0 ] || return 1
    sleep 0.05
  done
}

# py SCRIPT [ARGUMENT]...: run a script of test/, with lib/ and test/support/ importable.
py() {
  PYTHONPATH=$ROOT/lib:$SUPPORT python3 -X utf8 "$ROOT/test/$1" "${@:2}"
}

# json EXPRESSION: evaluate Python on the JSON from stdin, named j. Text prints bare, the rest as JSON.
json() {
  python3 -I -S -X utf8 -c '
import json, sys
value = eval(sys.argv[1], {"j": json.load(sys.stdin)})
print(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))' "$1"
}

# on_a_terminal ANSWERS COMMAND...
on_a_terminal() {
  python3 -c '
import os, pty, subprocess, sys
ours, theirs = pty.openpty()
os.write(ours, sys.argv[1].encode())
sys.exit(subprocess.call(sys.argv[2:], stdin=theirs))' "$@"
}

# snapshot FOLDER...: every file's name, time and content, to show that nothing changed.
snapshot() {
  python3 -c '
import hashlib, pathlib, sys
for path in sorted(path for top in sys.argv[1:] for path in pathlib.Path(top).rglob("*")):
    print(path, *((path.stat().st_mtime_ns, hashlib.sha1(path.read_bytes()).hexdigest()) if path.is_file() else ()))' "$@"
}

fail() {
  printf '%s\n' "$@" >&2
  return 1
}

assert_equal() { [ "$1" = "$2" ] || fail "expected: $2" "actual:   $1"; }
assert_status() { [ "$status" -eq "$1" ] || fail "expected status $1, got $status" "$output" "${stderr-}"; }
assert_contains() { case $1 in *"$2"*) ;; *) fail "expected to find: $2" "in: $1" ;; esac }
refute_contains() { case $1 in *"$2"*) fail "did not expect: $2" "in: $1" ;; esac }

# refute_stored TEXT [FOLDER]...: no file under HOME, or under the folders, holds the text.
refute_stored() {
  local text=$1
  shift
  assert_equal "$(grep -rlaF -- "$text" "${@:-$HOME}" || true)" ""
}

# typing KEYS... -- COMMAND...: all that a terminal shows, as support/terminal.py describes.
typing() { python3 "$SUPPORT/terminal.py" "$@"; }
