#!/usr/bin/env bash
# Usage: plugin.sh CLIENT FILE
# Runs a plugin's hook, unless mem setup has put the same hooks into the client's FILE.
lib=${0%/*}

[ ! -r "$2" ] || IFS= read -r -d '' settings <"$2"
case ${settings-} in *"mem hook $1 "* | *"mem' hook $1 "* | *'mem\" hook '"$1 "*) exit 0 ;; esac

# An update moves the plugin's folder or rewrites its files. The hook then has setup/plugin.py install a new copy.
mark=${XDG_STATE_HOME:-${HOME-}/.local/state}/memkit/plugins/$1
[ ! -r "$mark" ] || read -r root <"$mark"
if [ ! "${root-}/lib" -ef "$lib" ] || [ "$lib/memkit" -nt "$mark" ]; then export MEM_PLUGIN_IS_NEW=1; fi

# shellcheck source=lib/launch.sh
. "$lib/launch.sh"
launch mem hook "$1"
