# shellcheck shell=bash
# Rules out the tool calls that can trigger no memory, so that Python need not start for them. Whatever it is unsure
# of goes on to Python. agents/tool_filter.py writes each session's filter, and explains its lines.
quotes=\"\'\\

# Sets payload to the start of stdin, and says whether that is all of it. Bash reads slowly under a time limit, and can
# lose a byte as it runs out. So only the first bytes have one, and it starts once they are there.
read_payload() {
  local tries=0 rest status
  until read -r -t 0; do ((++tries < 3000)) || return; done
  IFS= read -r -N 400 -t 1 payload
  status=$?
  if [ $status = 0 ]; then
    IFS= read -r -N 100000 rest
    status=$? payload=$payload$rest
  fi
  [ $status = 1 ]
}

# Does the same in a bash whose read has no -N. One read gets all of a payload that is smaller than a pipe's buffer.
read_once() {
  payload=$(dd bs=100000 count=1 && echo .) && payload=${payload%.} || return
  [[ ${#payload} -lt 8000 && ($payload == *\} || $payload == *\}$'\n') ]]
}

# field NAME TEXT: sets value to the first string after a key.
field() {
  value=${2%%"$1"\":*}
  [ ${#value} != ${#2} ] || return
  value=${2:${#value}+${#1}+2}
  value=${value#*\"}
  value=${value%%\"*}
}

# Says whether the input holds one of the names: a word, two in a row or a dotfile, listed by the last word's length.
has_name() {
  local IFS=$not_in_names text=${input//'\\\n'/} word before=''
  text=${text//\\\\/}
  text=${text//\\[nrtf]/ }
  text=${text//\\u????/ }
  text=" ${text//[\"\'\\]/}"
  for word in $text; do
    [ "$word" ] || continue
    case ${names[${#word} % 30]-} in
      *" $word "* | *" $before.$word "*) return 0 ;;
      *" .$word "*) [[ $text != *[!a-z0-9]."$word"* ]] || return 0 ;;
    esac
    before=$word
  done
  return 1
}

# leads_away FOLDER SEPARATORS: says whether a word of the input is a path through a link or into another repository.
leads_away() {
  local base=$1 IFS=$2 word path before=''
  for word in $input; do
    case $word in /*) ;; \~*) word=${HOME-}${word#\~} ;; ?*) word=$base/$word ;; *) continue ;; esac
    if [[ $before == *cd && $2 != "$quotes" ]]; then
      base=$word
      leads_away "$base" "$quotes" && return 0
    fi
    before=$word path=$word
    while [[ $folder/ != "$path"/* ]]; do
      [[ -L $path || (-e $path/.git && ! $path -ef $folder) ]] && return 0
      path=${path%/*}
    done
  done
  return 1
}

# Says whether the payload holds one of the errors, which lack white space, quotes and all that is not ASCII.
has_error() {
  local IFS=$not_in_errors text=${payload//\\u????/} error
  # shellcheck disable=SC2086
  set -- ${text//\\[nrtf]/}
  IFS='' text=$*
  if [ "$errors" = '*' ]; then
    LC_ALL=C grep -qiFf "$filter.errors" <<<"$text"
    [ $? != 1 ]
    return
  fi
  IFS=' '
  for error in $errors; do case $text in *"$error"*) return 0 ;; esac done
  return 1
}

# Sets input to the part of a call's arguments that can name a file or a command, if the head has all of it.
find_input() {
  local before=${head%%\"tool_input\":*}
  local rest=${head:${#before}}
  input=${rest%%\"tool_[ro][eu][st]*} # as far as its response, result or output
  [[ $input && (${#input} != "${#rest}" || ${#head} == "${#payload}") ]] || return
  case $input in
    *dir\":* | *dir_path\":* | *directory\":* | *\"cwd\":* | *cd\ [\'\\]* | *'\\ '*) return 1 ;;
    *\"command\":*\"description\":*) input=${input%%\"description\":*} ;;
    *\"command\":* | *'*** '* | *ath\":*ath\":*) ;;
    *ath\":*) field ath "$input" && [[ $value != *\\ ]] && input=$value ;;
  esac
}

# Says whether the payload is a tool call that triggers nothing.
is_silent() {
  local head=${payload:0:6000} value filter folder vault watched not_in_names not_in_errors tools names errors input path
  field \"hook_event_name "$head" && [[ $value == [pP]ostToolUse* || $value == AfterTool ]] || return
  field "$session_key" "$head" || return
  filter=$filters/$value
  if [[ $payload == *\"agent_id\"* ]]; then field \"agent_id "$head" && filter=$filter.$value || return; fi
  {
    read -r folder && read -r vault && read -r watched && read -r tools && IFS='|' read -r -a names && read -r errors &&
      IFS='' read -r not_in_names && IFS='' read -r not_in_errors
  } <"$filter" || return
  field "$folder_key" "$head" || return
  [[ $value == "$folder" && ${MEM_VAULT-} == "$vault" ]] || return
  local IFS=$'\t'
  for path in $watched; do [ "$filter" -nt "$path" ] || return; done
  [ "$tools${names[0]-}$errors" ] || return 0
  find_input || return
  shopt -s nocasematch
  if [ "$tools" ]; then field \"tool_name "$head" && [[ ! $value =~ $tools ]] || return; fi
  if [ "${names[0]-}" ]; then
    ! has_name || return
    ! leads_away "$folder" "$quotes" || return # a quoted name may hold spaces
    [[ $input != *\"command\":* ]] || ! leads_away "$folder" "$quotes"' ;&|()<>`' || return
  fi
  if [[ $errors && ($input == *\"command\":* || $payload == *\"error\":* || $payload == *\"error_message\":*) ]]; then
    [[ ${#payload} -lt 20000 && $payload != *u001b* ]] && ! has_error
  fi
}

read_and_rule_out() {
  local LC_ALL=C filters=${XDG_STATE_HOME:-${HOME-}/.local/state}/memkit/filters/$1
  [ -d "$filters" ] || return # it is made once the client has been seen to close stdin
  local session_key=\"session_id folder_key=\"cwd
  [ "$1" != cursor ] || session_key=\"conversation_id folder_key=\"workspace_roots
  set -f
  case $BASH_VERSION in 3.* | 4.0*) read_once ;; *) read_payload ;; esac && is_silent
}

# filter_call CLIENT: exits if the event is a silent tool call, and otherwise leaves what it has read for Python.
filter_call() {
  local payload=''
  if read_and_rule_out "$1" 2>/dev/null; then exit 0; fi
  export MEM_PAYLOAD=$payload
}
