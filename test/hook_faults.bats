# Whatever is broken, mem hook ends with status 0 and gives the client a block or nothing.

load support/sandbox
load support/fakes
load support/hooks

setup() {
  sandbox
  mem-store 'Prefers short answers' --quiet
  payload claude-UserPromptSubmit >"$TMP/prompt.json"
}

# is_silent [COMMAND...] < PAYLOAD
is_silent() {
  run --separate-stderr "$@" mem hook claude
  assert_status 0
  assert_equal "$output" ""
}

@test "garbage on stdin is logged for mem doctor" {
  for garbage in '' 'not json' '[1]' '{}' '{"hook_event_name": 7}' $'\xff\xfe{' "$(printf '[%.0s' $(seq 5000))"; do
    is_silent <<<"$garbage"
  done
  is_silent < <(head -c 20000000 /dev/zero)
  assert_contains "$(logged)" "the payload is not a JSON object with a hook_event_name (3 times, last from claude at"
  assert_contains "$(logged)" "larger than the limit"
  mem doctor >/dev/null
}

@test "odd fields, a BOM and an event that we do not use are no problem" {
  is_silent < <(payload claude-Stop)
  assert_contains "$(printf '\357\273\277{"hook_event_name": "UserPromptSubmit", "prompt": "\\ud800", "cwd": null}\r\n' | mem hook claude)" short
  assert_contains "$(SESSION=../../../../../escape prompt hello cwd=/no/such/folder)" short
  assert_equal "$(find "$TMP" -name '*escape*')" ""
  assert_equal "$(logged)" ""
}

@test "a wrong argument does not give status 2, which would block the prompt" {
  run mem hook no-such-client </dev/null
  assert_status 0
  assert_contains "$output" "invalid choice"
}

@test "a stdin that stays open is answered if the payload is whole, and given up on if not" {
  mkfifo pipe
  exec 7<>pipe
  cat "$TMP/prompt.json" >&7
  assert_contains "$(mem hook claude <pipe)" short
  is_silent <pipe
  assert_contains "$(logged)" "gave up after 2 s while waiting for the client's payload"
}

@test "a broken config is logged, and mem doctor shows it once the config is mended" {
  mkdir -p "$HOME/.config/memkit"
  echo 'what is this' >"$HOME/.config/memkit/config"
  is_silent <"$TMP/prompt.json"
  rm "$HOME/.config/memkit/config"
  assert_contains "$(logged)" "line 1 is not NAME=value"
}

@test "with the vault missing, a prompt gets what the index knows" {
  mkdir "$TMP/vault"
  export MEM_VAULT=$TMP/vault
  mem-store 'Prefers long answers' --quiet
  mv "$TMP/vault" "$TMP/unmounted"
  assert_contains "$(prompt hello)" "long answers"
  assert_contains "$(logged)" "is missing"
}

@test "a missing Python is silent, and mem doctor shows it" {
  is_silent env MEM_PYTHON=/no/python <"$TMP/prompt.json"
  assert_contains "$(logged)" "/no/python was not found"
}

@test "a locked index does not keep a prompt from its memories" {
  serve python3 -c '
import sqlite3, sys, time
db = sqlite3.connect(sys.argv[1])
db.execute("BEGIN EXCLUSIVE")
print("locked", flush=True)
time.sleep(60)' "$CACHE"/vaults/*/notes.db
  assert_contains "$(prompt hello)" short
}

@test "a hung Mem0 does not keep a prompt from its memories" {
  start_fake_mem0
  fault "$MEM0_URL" hang
  assert_contains "$(prompt 'how long should answers be in the changelog?')" short
  fault "$MEM0_URL" none
  assert_contains "$(logged)" "$MEM0_URL"
}

@test "a state folder that cannot be written does not keep a prompt from its memories" {
  touch "$(echo "$STATE"/vaults/*)/hooks"
  assert_contains "$(prompt hello)" short
}

@test "an index that the deadline interrupts is finished in the background" {
  rm -r "$CACHE"
  PYTHONPATH=$ROOT/lib python3 -c '
import time
from memkit.agents import hook
from memkit.vault.folder import Vault
Vault.read = lambda *_: time.sleep(60)
hook.SECONDS = 1
hook.Hook("claude", dry_run=False).run()' <"$TMP/prompt.json" >out
  assert_equal "$(cat out)" ""
  eventually grep -rqa "short answers" "$CACHE"
  eventually test ! -e "$(echo "$STATE"/vaults/*)/indexing.lock"
  assert_contains "$(logged)" "the index is finished in the background"
  assert_contains "$(prompt hello)" short
}

@test "the log is bounded" {
  PYTHONPATH=$ROOT/lib python3 -c '
from memkit.state.folder import MachineState
from memkit.state.journal import log_problems
log_problems(MachineState(), "claude", (f"problem {n} " + "x" * 900 for n in range(2000)))'
  [ "$(cat "$STATE"/*.log | wc -c)" -lt 70000 ]
  assert_equal "$(logged | wc -l | tr -d ' ')" 10
}

@test "MEM_OFF turns hooks off, in the environment or the config" {
  before=$(snapshot "$HOME/.local")
  is_silent env MEM_OFF=1 <"$TMP/prompt.json"
  mkdir -p "$HOME/.config/memkit"
  echo MEM_OFF=on >"$HOME/.config/memkit/config"
  is_silent <"$TMP/prompt.json"
  assert_equal "$(payload claude-SessionEnd-other transcript_path="$0" | mem hook claude --dry-run 2>&1)" ""
  assert_equal "$(snapshot "$HOME/.local")" "$before"
  assert_contains "$(logged)" "MEM_OFF is on"
}
