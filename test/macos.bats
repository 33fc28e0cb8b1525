#!/usr/bin/env bats
# What only macOS does, injected as Apple documents it.
load support/sandbox
load support/notes

setup() {
  sandbox
  printf '#!/bin/sh\nexec python3 -I -S %s "$@"\n' "'$SUPPORT/as_macos.py'" >"$TMP/python" && chmod +x "$TMP/python"
  export MEM_PYTHON=$TMP/python CALLS=$TMP/calls
}

@test "a store, an edit and a capture wait for the drive itself" {
  store 'The VPN needs a token'
  mem edit "$ID" --tag network
  echo '{"role": "user", "content": "the printer jams"}' >talk.jsonl && mem-capture talk.jsonl
  assert_equal "$(sort -u "$CALLS")" 'fcntl 51'
}

@test "a recall does not wait for an evicted note, and a sync downloads one that has changed" {
  store 'The VPN needs a token'
  chmod 600 "$NOTE"
  assert_equal "$(EVICTED=$NOTE mem-recall vpn 2>&1 | grep -c -e 'needs a token' -e evicted)" 1
  replace_in "$NOTE" token badge
  assert_contains "$(EVICTED=$NOTE mem-recall vpn 2>&1)" 'iCloud has evicted it; mem sync downloads it'
  refute_contains "$(cat "$CALLS")" download
  EVICTED=$NOTE mem sync
  assert_contains "$(EVICTED=$NOTE mem-recall badge 2>&1 | head -n 1)" '[fact] The VPN needs a badge'
}

@test "a privacy denial is not taken for a missing disk" {
  named_vault
  store 'The VPN needs a token'
  for command in 'recall vpn' 'store Lunch' doctor "setup --vault $VAULT"; do
    # shellcheck disable=SC2086
    DENIED=$VAULT run mem $command
    assert_contains "$output" 'Full Disk Access'
    refute_contains "$output" mount
  done
}
