#!/usr/bin/env bats
# shellcheck disable=SC2154  # bats sets stderr
load support/sandbox
load support/notes

@test "a named vault that is missing is not created, and the memory waits for the next write" {
  named_vault && rm -r "$TMP/disk"
  run --separate-stderr mem-store --json 'The VPN needs a token'
  assert_status 0
  assert_equal "$(json 'j["action"], j["path"]' <<<"$output")" '["staged", null]'
  assert_contains "$stderr" "vault $VAULT is missing (set in the environment); mount it"
  [ ! -e "$TMP/disk" ]
  rm -r "$CACHE"
  assert_equal "$(recalled vpn)" 'The VPN needs a token'
  mkdir -p "$VAULT"
  store 'Lunch is at noon'
  assert_equal "$(note_count)" 2
  assert_equal "$(recalled vpn)" 'The VPN needs a token'
}

@test "an empty mount point is not taken for the vault" {
  named_vault
  store 'The VPN needs a token'
  mv "$VAULT" "$TMP/unmounted" && mkdir "$VAULT"
  run mem-store 'Lunch is at noon'
  assert_contains "$output" "has lost its 80-memory folder"
  assert_equal "$(ls -A "$VAULT")" ""
  assert_equal "$(recalled vpn)" 'The VPN needs a token'
  run mem sync
  assert_status 1
  rmdir "$VAULT" && mv "$TMP/unmounted" "$VAULT"
  run mem sync
  assert_equal "$output" "vault: 1 written from the stage"
  assert_equal "$(note_count)" 2
}

@test "a read-only vault stages writes and edits, which keep what the user changed meanwhile" {
  store 'The VPN needs a token' --tag network
  chmod -R a-w "$VAULT"
  assert_equal "$(unprivileged mem-store --json 'Lunch is at noon' | json 'j["action"]')" staged
  assert_equal "$(unprivileged mem edit "$ID" --tag security --json | json 'j["action"]')" staged
  chmod -R u+w "$VAULT"
  replace_in "$NOTE" 'a token' 'a hardware key'
  replace_in "$NOTE" '  - network' $'  - network\n  - mine'
  mem sync
  assert_equal "$(mem show "$ID" --json | json 'j["text"], j["tags"]')" '["The VPN needs a hardware key", ["network", "mine", "security"]]'
  assert_equal "$(note_count)" 2
}

@test "what is stored again while the vault and index are away joins its note" {
  named_vault
  store 'The VPN needs a token' --cues network
  edited=$ID
  store 'Lunch is at noon' --cues food
  mem edit "$edited" --text 'The VPN needs a key'
  mv "$VAULT" "$TMP/away" && rm -r "$CACHE"
  mem-store 'Lunch is at noon' --cues meal
  mem-store 'The VPN needs a token'
  mv "$TMP/away" "$VAULT"
  mem sync
  assert_equal "$(field "$ID" cues)" 'food meal'
  assert_equal "$(recalled vpn | sort)" $'The VPN needs a key\nThe VPN needs a token'
  assert_equal "$(note_count)" 3
}

@test "each vault has its own stage" {
  MEM_VAULT=$TMP/one mem-store 'The VPN needs a token'
  assert_equal "$(recalled vpn)" ""
  mem sync
  [ ! -e "$VAULT" ]
}

@test "a store that cannot be staged fails, and says where" {
  store 'Lunch is at noon'
  chmod -R a-w "$STATE"
  run unprivileged mem-store 'The VPN needs a token'
  assert_status 1
  assert_contains "$output" "permission denied"
  assert_equal "${#lines[@]}" 1
}

@test "a staged edit does not hide what the user then writes in the note" {
  named_vault
  store 'The VPN needs a token'
  mv "$VAULT" "$TMP/away"
  mem edit "$ID" --importance high
  mv "$TMP/away" "$VAULT"
  replace_in "$NOTE" 'a token' 'a badge'
  assert_equal "$(recalled token)|$(recalled badge)|$(field "$ID" importance)" '|The VPN needs a badge|high'
}

@test "fields and a forget that were acknowledged while the vault and index were away reach the note" {
  named_vault
  store 'The VPN needs a token'
  mv "$VAULT" "$TMP/away" && rm -r "$CACHE"
  mem-store 'The VPN needs a token' --importance low --context Since
  mem forget "$ID"
  mv "$TMP/away" "$VAULT" && mem sync
  assert_equal "$(mem show "$ID" --json | json 'j["importance"], j["context"], j["status"]')" '["low", "Since", "archived"]'
}
