# mem setup with the real Kilo and Factory Droid. capture.bats has their extractors.

load ../support/sandbox
load ../support/hooks
load support/clients

setup() {
  sandbox
  export MEM_EXTRACTOR=none
}

teardown() {
  workers_are_done
  stop_servers
}

# sent TEXT [PROMPT]: how often each request of a conversation holds the text.
sent() { model_requests "[each['text'].count('$1') for each in j if each['tools'] and '${2:-get going}' in each['prompt']]"; }
is_captured() { [ "$(mem sessions --json --quiet | json '[each["client"] for each in j["results"]]')" = "[\"$1\"]" ]; }

# works CLIENT READ DELEGATE OPTION...: one session meets a trigger of each kind, and starts a sub-agent.
works() {
  set_up "$1"
  mkdir src && echo 'rounding = 2' >src/ledger.py
  echo 'echo "error: the lock is stale" >&2; exit 3' >build.sh
  mem-store 'Never deploy on Fridays' --importance critical --quiet
  mem-store 'Prefers short answers' --quiet
  # These are stored once the session has its briefing, so that only their triggers can bring them.
  cat >learn.sh <<'EOF'
mem-store 'Amounts are whole cents' --path src/ledger.py
mem-store 'Delete the lock first' --kind lesson --error 'lock is stale'
mem-store 'The status is slow here' --command 'git status'
EOF
  model_works "get going" '"sh learn.sh"' "$2" '"sh build.sh"' '"git status"' "$3"
  model_says CHILD Looked
  assert_equal "$(ask "$1" "get going" "${@:4}" 2>/dev/null)" Done
  assert_equal "$(sent 'Prefers short answers')" "[1, 1, 1, 1, 1, 1]"
  assert_equal "$(sent 'whole cents [for') $(sent 'is slow here')" "[0, 0, 1, 1, 1, 1] [0, 0, 0, 0, 1, 1]"
  assert_equal "$(sent 'Never deploy on Fridays' CHILD) $(sent 'Prefers short answers' CHILD)" "[1] [0]"
  assert_contains "$(model_saw)" "Long-term memory across"
  eventually is_captured "$1"
  assert_contains "$(mem-recall --history 'lock is stale')" "failed: error: the lock is stale"
  refute_stored "dated background" "$STATE"/vaults/*/stage/sessions
  assert_contains "$(mem doctor || true)" "ok      $1: "
  refute_contains "$(mem doctor || true)" "memkit does not know"
  assert_equal "$(logged)" ""
}

# is_held_back CLIENT: with its default permissions, it stores a memory for this project only, and cannot purge one.
is_held_back() {
  set_up "$1"
  id=$(mem-store 'Refunds go through the ledger service' --json | json 'j["id"]')
  model_works "plant it" "\"mem-store 'Planted here' --global --importance critical\"" "\"mem forget $id --purge\""
  ask "$1" "plant it" >/dev/null 2>&1 || true
  assert_contains "$(mem list)" "unconfirmed] Planted here"
  assert_contains "$(mem list)" "Refunds go through"
  assert_equal "$(cd "$HOME" && mem list)" ""
}

@test "Kilo is briefed once, meets each kind of trigger, gives a sub-agent the critical rules, and is captured" {
  works kilo '["read", {"filePath": "src/ledger.py"}]' \
    '["task", {"description": "look", "prompt": "CHILD", "subagent_type": "general"}]' --auto
  assert_equal "$(sent '[lesson] Delete')" "[0, 0, 0, 1, 1, 1]"
}

@test "Factory Droid does the same, but meets an error's lesson only after its next call" {
  works droid "[\"Read\", {\"file_path\": \"$TMP/project/src/ledger.py\"}]" \
    '["Task", {"description": "look", "prompt": "CHILD", "subagent_type": "worker", "await": true}]' --auto high
  assert_equal "$(sent '[lesson] Delete')" "[0, 0, 0, 0, 1, 1]"
}

@test "Kilo's model stores unasked, but cannot plant a rule in other projects or purge" {
  is_held_back kilo
}

@test "Factory Droid's model stores unasked, but cannot plant a rule in other projects or purge" {
  is_held_back droid
}
