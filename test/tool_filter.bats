#!/usr/bin/env bats
# The filter that keeps Python from starting for a tool call that triggers nothing.

load support/sandbox
load support/hooks
load support/notes

setup() {
  sandbox
  repo shop https://example.com/acme/shop
  export MEM_BRIEFING_TOKENS=0
}

teardown() { workers_are_done; }

# ran COMMAND [MORE JSON]: what the hook says after it.
ran() {
  printf '{"session_id":"one","cwd":"%s","hook_event_name":"PostToolUse","tool_input":{"command":"%s"}%s}' "$PWD" "$1" "${2-}" |
    "${MEM:-mem}" hook claude
}

# Python is missing, which the hook says only if it needs it.
is_filtered() { [ -z "$(MEM_PYTHON=/nowhere ran "$@" 2>&1)" ]; }
warm_up() { ran true && is_filtered true; }

@test "it never hides a call that would have fired, with few triggers or with many" {
  py props/tool_filter.py 24 500
  machine other
  repo other https://example.com/acme/other
  py props/tool_filter.py 150 300
}

@test "a memory that is stored, pulled in or shared in mid-session still comes" {
  eventually warm_up
  mem-store 'The quokka needs the venv' --command 'quokka check' --quiet
  assert_contains "$(ran 'quokka check')" venv
  eventually warm_up
  is_filtered 'quokka check'
  printf -- '---\ncommands: [okapi build]\n---\nThe okapi needs the VPN\n' | write_note facts/pulled.md
  assert_contains "$(ran 'okapi build')" VPN
  eventually warm_up
  mkdir .memkit && printf -- '---\ncommands: [tapir run]\n---\nThe tapir needs a key\n' >.memkit/tapir.md
  assert_contains "$(ran 'tapir run')" 'a key'
}

@test "a text that names a dotfile lets that file through, and not every file with that ending" {
  mem-store 'The .py files are formatted on save' --quiet
  mem-store 'Nobody edits .env by hand' --quiet
  touch app.py local.env .env
  eventually warm_up
  is_filtered 'cat app.py local.env'
  for command in 'cat .env' "cat ./'.e'nv" 'cat local.env <.env' 'true\ncat\t.env' "cat $PWD/.env"; do
    run ! is_filtered "$command"
  done
  assert_contains "$(ran 'cat .env')" 'by hand'
}

@test "a path's trigger lets its own file through, and not the others of its folders" {
  mem-store 'The explainer pages its output' --path cmd/storefront/cli/explain.go --quiet
  mem-store 'Telemetry runs detached' --path 'cmd/storefront/telemetry/detached*.go' --quiet
  mem-store 'Modules are vendored' --command 'go get' --quiet
  mkdir -p cmd/storefront/cli
  touch cmd/storefront/cli/{explain,root}.go
  eventually warm_up
  is_filtered 'cat cmd/storefront/cli/root.go'
  assert_contains "$(ran 'cat cmd/storefront/cli/explain.go')" pages
  assert_contains "$(ran 'go get example.com/x')" vendored
}

@test "a rule that the client has loaded lets nothing through, until it is reworded or a sub-agent calls" {
  echo '- Never edit quokka.py by hand' >CLAUDE.md
  touch quokka.py
  id=$(mem import CLAUDE.md --format list --json | json 'j["results"][0]["id"]')
  assert_equal "$(ran 'cat quokka.py')" ""
  eventually warm_up
  is_filtered 'cat quokka.py'
  assert_contains "$(ran 'cat quokka.py' ',"agent_id":"helper"')" 'by hand'
  mem edit "$id" --text 'A script writes quokka.py' --quiet
  eventually warm_up
  assert_contains "$(ran 'cat quokka.py')" 'A script'
}

@test "a memory comes again after a compaction, and to a sub-agent" {
  mem-store 'The quokka needs the venv' --command 'quokka check' --quiet
  assert_contains "$(ran 'quokka check')" venv
  eventually warm_up
  assert_contains "$(ran 'quokka check' ',"agent_id":"helper"')" venv
  send claude-SessionStart source=compact
  assert_contains "$(ran 'quokka check')" venv
}

@test "a session above repositories still gets each one's briefing" {
  mem-store 'Billing uses PostgreSQL' --quiet
  touch notes.txt
  cd "$TMP"
  eventually warm_up
  assert_contains "$(MEM_BRIEFING_TOKENS=500 ran 'cat shop/notes.txt')" PostgreSQL
}

@test "a purge leaves no piece of a trigger in a filter" {
  store 'The quokka needs the venv' --command 'xylophone check'
  eventually warm_up
  mem forget "$ID" --purge
  refute_stored xylophone
}

@test "a client that is slow to write, or leaves stdin open, is still answered" {
  mem-store 'The quokka needs the venv' --command 'quokka check' --quiet
  eventually warm_up
  event() { printf '{"session_id":"%s","hook_event_name":"PostToolUse","tool_input":{"command":"quokka check"}}' "$1"; }
  assert_contains "$({ sleep 0.3 && event slow; } | mem hook claude)" venv
  mkfifo "$TMP/input"
  exec 5<>"$TMP/input"
  event open >&5
  assert_contains "$(mem hook claude <&5)" venv
}

@test "it works with a bash whose read has no -N, as on macOS" {
  cp -R "$ROOT/bin" "$ROOT/lib" "$TMP"
  sed 's/in 3[.][*] /in * /' "$ROOT/lib/filter.sh" >"$TMP/lib/filter.sh"
  mem-store 'The quokka needs the venv' --error 'no quokka here' --quiet
  eventually warm_up
  assert_contains "$(ran make ',"error":"No Quokka here"')" venv
}
