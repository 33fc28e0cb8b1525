# shellcheck shell=bash disable=SC2154  # the wrapper sets lib
# Finds Python and execs an entry point of memkit.cli. Builtins only: this runs on every prompt.

# Sets python: MEM_PYTHON from the environment or the config, else the one install.sh recorded, else python3.
find_python() {
  python=${MEM_PYTHON-}
  case ${XDG_CONFIG_HOME-} in /*) config=$XDG_CONFIG_HOME ;; *) config=${HOME-}/.config ;; esac
  config=$config/memkit/config
  if [ -z "$python" ] && [ -f "$config" ] && [ -r "$config" ]; then
    while read -r line || [ -n "$line" ]; do
      case $line in *MEM_PYTHON*=*) python_from "$line" ;; esac
    done <"$config"
  fi
  [ -z "$python" ] || return 0
  recorded=${XDG_STATE_HOME:-${HOME-}/.local/state}/memkit/python
  [ ! -r "$recorded" ] || read -r python <"$recorded"
  [ -x "$python" ] || python=python3
}

# Sets trimmed to $1 without the white space around it.
trim() {
  trimmed=${1#"${1%%[![:space:]]*}"}
  trimmed=${trimmed%"${trimmed##*[![:space:]]}"}
}

# Sets python if a line of the config assigns MEM_PYTHON. The rules are those of _assignment in settings.py.
python_from() {
  trim "${1#$'\xef\xbb\xbf'}"
  trimmed=${trimmed#export }
  trim "${trimmed%%=*}"
  [ "$trimmed" = MEM_PYTHON ] || return 0
  trim "${1#*=}"
  python=$trimmed quote=${trimmed:0:1}
  inside=${python#?}
  trim "${inside#*"$quote"}"
  case $python in
    \"*\"* | \'*\'*) case $trimmed in '' | '#'*) python=$quote${inside%%"$quote"*}$quote ;; esac ;;
  esac
  case $python in
    \"*\" | \'*\') python=${python:1:${#python}-2} ;;
    *) trim "${python%%[[:blank:]]#*}" && python=${trimmed//\\ / } ;;
  esac
  case $python in \~/* | \$HOME/* | \$\{HOME\}/*) python=${HOME-}/${python#*/} ;; esac
}

launch() {
  if [ $# = 3 ] && [ "$1 $2" = "mem hook" ] && [ ! -t 0 ]; then
    # shellcheck source=lib/filter.sh
    case $3 in [a-z]*) . "$lib/filter.sh" && filter_call "$3" ;; esac
  fi
  find_python
  if ! command -v "$python" >/dev/null; then
    echo "${0##*/}: $python was not found; install Python 3.9 or later, or set MEM_PYTHON" >&2
    [ "$1 ${2-}" = "mem hook" ] || exit 1
    # A hook's stderr goes nowhere, so leave the cause for mem doctor.
    echo "$python was not found" 2>/dev/null >"${XDG_STATE_HOME:-${HOME-}/.local/state}/memkit/no-python"
    exit 0
  fi
  exec "$python" -I -S -X utf8 -c '
import sys
sys.version_info >= (3, 9) or sys.exit("mem: %s is older than Python 3.9; set MEM_PYTHON" % sys.executable)
sys.path.append(sys.argv.pop(1))
import memkit.cli
getattr(memkit.cli, sys.argv.pop(1))()' "$lib" "$@"
}
