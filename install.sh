#!/usr/bin/env bash
# Links memkit's commands into ~/.local/bin and its skill into ~/.agents/skills, and takes over from any other copy.
#
# Usage: ./install.sh [--agents] [--uninstall] [--yes] [--dry-run]
#   --agents     also run mem setup for each agent client that is installed
#   --uninstall  remove the links, hooks and schedule; memories and settings stay
#   --yes        with --agents, accept every offer
#   --dry-run    say what would happen, and change nothing
# shellcheck disable=SC2329  # functions are also run through `change`
set -eu

unset CDPATH
root=$(cd -P "$(dirname "$0")" && pwd)
lib=$root/lib
agents='' uninstall='' yes='' dry_run='' status=0

die() {
  echo "install.sh: $1" >&2
  exit "${2:-1}"
}

for argument in "$@"; do
  case $argument in
    --agents) agents=1 ;;
    --uninstall) uninstall=1 ;;
    --yes) yes=--yes ;;
    --dry-run) dry_run=--dry-run ;;
    -h | --help) sed -n '2,8s/^# \{0,1\}//p' "$0" && exit ;;
    *) die "$argument is not an option (see ./install.sh --help)" 2 ;;
  esac
done
[ -n "${HOME-}" ] || die "HOME is not set"
bin=$HOME/.local/bin
skill=$HOME/.agents/skills/memory
state=${XDG_STATE_HOME:-$HOME/.local/state}/memkit

# change DESCRIPTION COMMAND...
change() {
  echo "${dry_run:+dry run: }$1"
  shift
  [ -n "$dry_run" ] || "$@"
}

# is_ours LINK END: a link into this or another copy of memkit, or into one that is gone.
is_ours() {
  [ -L "$1" ] || return 1
  local target
  target=$(readlink "$1")
  case $target in */"$2") [ -f "${target%/"$2"}/lib/launch.sh" ] || [ ! -e "$target" ] ;; *) return 1 ;; esac
}

make_link() { mkdir -p "$(dirname "$2")" && ln -sfn "$1" "$2"; }

# link FILE LINK, where FILE is in this copy.
link() {
  if [ -n "$uninstall" ]; then
    if is_ours "$2" "$1"; then change "remove $2" rm "$2"; fi
  elif [ -L "$2" ] && [ "$(readlink "$2")" = "$root/$1" ]; then
    return
  elif is_ours "$2" "$1" || { [ ! -e "$2" ] && [ ! -L "$2" ]; }; then
    change "link $2" make_link "$root/$1" "$2"
  else
    echo "install.sh: $2 is not memkit's, so it stays; move it away and run this again" >&2
    status=1
  fi
}

link_all() {
  for name in mem mem-store mem-recall mem-capture; do link "bin/$name" "$bin/$name"; done
  link lib/memkit/assets/memory "$skill"
}

save() { (umask 077 && mkdir -p "$state" && printf '%s\n' "$2" >"$state/$1"); }

# record NAME VALUE, for the commands to read as they start.
record() { [ "$(cat "$state/$1" 2>/dev/null)" = "$2" ] || change "record $2 in $state/$1" save "$1" "$2"; }

# set_up ARGUMENT...: mem setup, silent unless it changes something.
set_up() {
  local changes
  changes=$("$root/bin/mem" setup "$@" ${dry_run:+"$dry_run"}) || status=1
  case $changes in '' | *'nothing to change') ;; *) echo "$changes" ;; esac
}

if [ -n "$uninstall" ]; then
  set_up all --schedule --remove
  link_all
  for file in "$state/python" "$state/root"; do [ ! -e "$file" ] || change "remove $file" rm "$file"; done
  echo "Your memories and settings were kept."
  exit "$status"
fi

# shellcheck source=lib/launch.sh
. "$lib/launch.sh"
find_python
command -v "$python" >/dev/null || die "$python was not found; install Python 3.9 or later, or set MEM_PYTHON"
# sys.executable is the interpreter behind a pyenv or asdf shim, which would cost 100 ms a call.
real=$("$python" -I -S -B -c '
import sys
sys.version_info >= (3, 9) or sys.exit("it is older than Python 3.9")
try:
    import sqlite3
    sqlite3.connect(":memory:").execute("CREATE VIRTUAL TABLE probe USING fts5(text)")
except Exception:
    sys.exit("its SQLite has no FTS5")
print(sys.executable)' 2>&1) || die "$python cannot run memkit: $real; set MEM_PYTHON to another Python"

link_all
record python "$real"
record root "$root"
# Compiled now, because an agent's sandbox cannot write the cache later.
[ -n "$dry_run" ] || "$real" -I -S -m compileall -qq "$lib" || true
set_up --relink
case :${PATH-}: in
  *:"$bin":* | *:"$bin"/:*) ;;
  *) echo "install.sh: $bin is not on PATH; add this to your shell's profile: export PATH=\"\$HOME/.local/bin:\$PATH\"" >&2 ;;
esac
[ -z "$agents" ] || "$root/bin/mem" setup all ${yes:+"$yes"} ${dry_run:+"$dry_run"} || status=1
exit "$status"
