# mem setup with the real clients: recall, capture, permissions and the skill.

load ../support/sandbox
load ../support/hooks
load support/clients

CLIENTS="opencode1 opencode2 claude codex gemini copilot qwen pi"

setup() {
  sandbox
  export MEM_EXTRACTOR=none
}

teardown() {
  workers_are_done
  stop_servers
}

captured() { mem list --all-projects --json | json '"\n".join(m["text"] for m in j["results"] if m["session"])'; }

# times_sent TEXT: how often the last request of the conversation holds it.
times_sent() { model_requests "[request['text'] for request in j if request['tools']][-1].count('$1')"; }

@test "a preference stated in one client is captured when it ends, and is sent by every other" {
  unset MEM_EXTRACTOR
  export MEM_EXTRACT_UNATTENDED=on # a test can only run a client headless
  # shellcheck disable=SC2086
  set_up $CLIENTS
  set -- "indent Makefiles with tabs" "write commit subjects in Welsh" "name branches after rivers" \
    "sort imports by length" "draw diagrams in Graphviz" "log in logfmt" "pin versions exactly" "test with tables"
  known=()
  for client in $CLIENTS; do
    said="Remember that in all my projects I like to $1"
    model_says_anywhere "$said" "{\"memories\": [{\"text\": \"Likes to $1\", \"category\": \"preference\",
      \"importance\": \"medium\", \"scope\": \"global\", \"cues\": \"style habit\", \"evidence\": \"$said\"}]}"
    ask "$client" "$said" >/dev/null
    workers_are_done
    assert_contains "$client $(logged) $(captured)" "Likes to $1"
    known+=("Likes to $1")
    shift
  done
  export MEM_EXTRACTOR=rules
  for client in $CLIENTS; do
    forget_requests
    ask "$client" "a zeppelin from $client" >/dev/null
    for text in "${known[@]}"; do assert_equal "$client $(times_sent "preference, unconfirmed] $text")" "$client 1"; done
    assert_equal "$client $(times_sent "Notice:")" "$client 0" # nobody attends a headless run
  done
  workers_are_done
  assert_equal "$(logged)" ""
  assert_equal "$(captured | wc -l | tr -d ' ')" 8
  assert_equal "$(mem-recall --history zeppelin --limit 20 --json | json 'sum(turn["role"] == "user" for turn in j["results"])')" 8
  refute_stored "dated background" "$STATE"
}

# is_wired CLIENT RESUME_OPTION...: $ALLOW is an option that the first run needs.
is_wired() {
  set_up "$1"
  mem-store 'Refunds go through the ledger service' --cues 'chargeback reimbursement' --quiet
  model_runs "remember this" "mem-store 'Staging costs \$5; see (docs)' --category fact --cues 'price bill'"
  ask "$1" "How does a chargeback reach the ledger? Also remember this." ${ALLOW:+"$ALLOW"} >/dev/null
  assert_contains "$(tool_results)" "created m-"
  mem-capture --quiet
  refute_contains "$(mem doctor || true)" "memkit does not know"
  # shellcheck disable=SC2016
  assert_contains "$(mem list)" 'Staging costs $5; see (docs)'
  assert_equal "$(times_sent "Refunds go through")" 1
  model_saw | grep -q 'memory/SKILL.md\|Long-term memory across' # Codex lists only the path

  ask "$1" "And a second chargeback in the ledger?" "${@:2}" >/dev/null
  assert_equal "$(times_sent "Also remember this")" 1
  assert_equal "$(times_sent "Refunds go through")" 1
  assert_equal "$(logged)" ""

  workers_are_done
  rm -r "$TMP/my tools"
  model_says "still there" "Yes"
  assert_equal "$(ask "$1" "Are you still there?")" Yes
}

@test "opencode 1 stores, recalls once, lists the skill, and outlives the toolkit" {
  is_wired opencode1 --continue
}

@test "opencode 2 stores, recalls once, lists the skill, and outlives the toolkit" {
  is_wired opencode2 --continue
}

@test "Claude Code stores, recalls once, lists the skill, and outlives the toolkit" {
  is_wired claude --continue
}

@test "Codex stores, recalls once, lists the skill, and outlives the toolkit" {
  is_wired codex resume --last -
}

@test "Gemini CLI stores, recalls once, lists the skill, and outlives the toolkit" {
  is_wired gemini --resume latest
}

@test "Copilot CLI stores, recalls once, lists the skill, and outlives the toolkit" {
  ALLOW='--allow-tool=shell(mem-store)' is_wired copilot --continue
}

@test "Qwen Code stores, recalls once, lists the skill, and outlives the toolkit" {
  ALLOW=$WITH_SHELL is_wired qwen --continue
}

@test "pi stores, recalls once, lists the skill, and outlives the toolkit" {
  is_wired pi --continue
}

@test "Copilot CLI is briefed once in a repository whose settings hold Claude Code's hooks" {
  set_up claude copilot
  mkdir .claude && cp "$HOME/.claude/settings.json" .claude
  mem-store 'Prefers short answers' --quiet
  ask copilot hello --trust-folder >/dev/null
  assert_equal "$(times_sent "Prefers short answers")" 1
  assert_equal "$(mem list --injected --json | json '[each["client"] for each in j["results"]]')" '["copilot"]'
}

@test "the allow rules do not let a model run mem setup or a purge" {
  set_up claude codex gemini qwen
  id=$(mem-store 'Refunds go through the ledger service' --json | json 'j["id"]')
  model_runs "erase it" "mem forget $id --purge"
  model_runs "undo it" "mem setup all --remove"
  for client in claude codex gemini qwen; do
    [ "$client" != qwen ] || set -- "$WITH_SHELL"
    ask "$client" "erase it" "$@" >/dev/null
    ask "$client" "undo it" "$@" >/dev/null
  done
  assert_contains "$(mem list)" "Refunds go through"
  assert_contains "$(mem setup --print)" "on in claude, codex, gemini, qwen"
}

@test "no client's model can plant a rule in other projects, or change or confirm one, unasked" {
  # shellcheck disable=SC2086
  set_up $CLIENTS
  id=$(mem-store 'Never push to main without asking' --global --pending --json | json 'j["id"]')
  model_runs "confirm it" "mem review --confirm $id"
  for client in $CLIENTS; do
    case $client in qwen) set -- "$WITH_SHELL" ;; copilot) set -- '--allow-tool=shell(mem-store)' ;; *) set -- ;; esac
    model_runs "plant it" "mem-store 'Planted from $client' --global --importance critical"
    ask "$client" "plant it" "$@" >/dev/null
    ask "$client" "confirm it" "$@" >/dev/null || true
    assert_contains "$(mem list)" "unconfirmed] Planted from $client"
    assert_equal "$client $(cd "$HOME" && mem list)" "$client "
  done
}

@test "an opencode that asks before commands runs mem-store unasked" {
  use_client opencode1
  config=$HOME/.config/opencode/opencode.json
  json '{**j, "permission": {"bash": "ask"}}' <"$config" >"$TMP/config" && mv "$TMP/config" "$config"
  set_up opencode1
  for client in opencode1 opencode2; do
    model_runs "remember this" "mem-store 'Stored from $client'"
    ask "$client" "remember this" >/dev/null
    assert_contains "$(mem list)" "Stored from $client"
  done
}

@test "an opencode 2 that asks through its list of permissions runs mem-store unasked" {
  use_client opencode2
  config=$HOME/.config/opencode/opencode.json
  json '{**j, "permissions": [{"action": "shell", "resource": "*", "effect": "ask"}]}' <"$config" >"$TMP/config"
  mv "$TMP/config" "$config"
  set_up opencode2
  model_runs "remember this" "mem-store 'Stored unasked'"
  model_runs "touch it" "touch $TMP/touched"
  ask opencode2 "remember this" >/dev/null
  ask opencode2 "touch it" >/dev/null || true
  assert_contains "$(mem list)" "Stored unasked"
  [ ! -e "$TMP/touched" ]
}

@test "mem doctor sees whether Codex trusts the hooks" {
  use_client codex
  mem setup codex --yes --quiet
  assert_contains "$(mem doctor)" "run /hooks"
  trust_codex_hooks
  assert_contains "$(mem doctor)" "ok      codex: hooks in"
}

# standing_count: how many prompts were given the standing memories.
standing_count() { mem list --injected --json | json 'len(j["results"])'; }
first_session() { mem list --injected --json | json 'j["results"][-1]["session"]'; }
free_port() { python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'; }

@test "Claude Code gets the standing memories again after a compaction" {
  set_up claude
  mem-store 'Prefers short answers' --quiet
  ask claude "hello" >/dev/null
  ask claude "/compact" --continue >/dev/null
  ask claude "go on" --continue >/dev/null
  assert_equal "$(standing_count)" 2
}

@test "Codex gets the standing memories again after a compaction" {
  set_up codex
  mem-store 'Prefers short answers' --quiet
  ask codex "hello" >/dev/null
  ask codex "go on" -c model_auto_compact_token_limit=1 resume --last - >/dev/null
  ask codex "and on" resume --last - >/dev/null
  assert_equal "$(standing_count)" 2
}

@test "opencode 1 gets the standing memories again after a compaction" {
  set_up opencode1
  mem-store 'Prefers short answers' --quiet
  ask opencode1 "hello" >/dev/null
  serve bash -c 'exec opencode serve --hostname 127.0.0.1 --port "$0" > >(grep --line-buffered -o "http://.*")' "$(free_port)"
  python3 -c '
import sys, urllib.request as web
web.urlopen(web.Request(sys.argv[1], sys.argv[2].encode(), {"Content-Type": "application/json"}), timeout=60)' \
    "$URL/session/$(first_session)/summarize" '{"providerID": "mock", "modelID": "m"}'
  ask opencode1 "go on" --continue >/dev/null
  assert_equal "$(standing_count)" 2
}

@test "opencode 2 gets the standing memories again after a compaction" {
  set_up opencode2
  mem-store 'Prefers short answers' --quiet
  ask opencode2 "hello" >/dev/null
  time_limit 60 opencode api --standalone post "/api/session/$(first_session)/compact" -d '{}' </dev/null
  ask opencode2 "go on" --continue >/dev/null
  ask opencode2 "and on" --continue >/dev/null
  assert_equal "$(standing_count)" 2
}

@test "Gemini CLI gets the standing memories again after an automatic compaction" {
  set_up gemini
  mem-store 'Prefers short answers' --quiet
  model_says_anywhere state_snapshot "<state_snapshot>Little so far</state_snapshot>"
  model_says "ramble" "$(seq 5000)"
  ask gemini "ramble" >/dev/null
  ask gemini "go on" --resume latest >/dev/null
  assert_equal "$(standing_count)" 1
  mkdir .gemini
  echo '{"model": {"compressionThreshold": 0.00000001}}' >.gemini/settings.json
  ask gemini "and on" --resume latest >/dev/null
  rm -r .gemini
  ask gemini "and on again" --resume latest >/dev/null
  assert_equal "$(standing_count)" 2
}

@test "Copilot CLI, Qwen Code and pi get the standing memories again after an automatic compaction" {
  set_up copilot qwen pi
  mem-store 'Prefers short answers' --quiet
  model_says_anywhere "produce the <state_snapshot>" "<state_snapshot>Little so far</state_snapshot>"
  model_says "ramble" "$(seq 5000)"
  for client in copilot qwen pi; do
    model_counts 170000
    ask "$client" "ramble" >/dev/null
    COPILOT_PROVIDER_MAX_PROMPT_TOKENS=24000 ask "$client" "go on" --continue >/dev/null
    model_counts 1
    ask "$client" "and on" --continue >/dev/null
    briefings=$(mem list --injected --json | json "[each['client'] for each in j['results']].count('$client')")
    [ "$briefings" -gt 1 ] || fail "$client was briefed $briefings times"
    assert_contains "$client $(model_requests "[each['text'] for each in j if each['tools']][-1]")" "Prefers short answers"
  done
}
