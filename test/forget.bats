#!/usr/bin/env bats
# shellcheck disable=SC2154  # bats sets stderr
load support/sandbox
load support/notes

@test "forget archives, and restore undoes it" {
  store 'The VPN needs a token'
  original=$(cat "$NOTE")
  assert_equal "$(mem forget "$ID")" "archived $ID The VPN needs a token"
  assert_contains "$(mem forget "$ID")" unchanged
  assert_equal "$(recalled vpn)|$(mem list)" "|"
  assert_contains "$(mem list --status archived)" "$ID"
  mem restore "$ID"
  assert_equal "$(cat "$NOTE")" "$original"
  assert_contains "$(mem restore "$ID")" unchanged
}

@test "one wrong name among several changes none" {
  store 'The VPN needs a token'
  run mem forget "$ID" nothing
  assert_status 1
  assert_equal "$(recalled vpn)" 'The VPN needs a token'
}

@test "a purge leaves the text in no file of ours, and names what it cannot reach" {
  many 300 | mem-store --quiet --jsonl -
  store 'The zanzibar account is overdrawn' --cues quokka --episode --importance critical
  doomed=$ID
  cp "$NOTE" "${NOTE%.md} 2.md"
  store 'Banking notes' --builds-on "$doomed"
  echo '{"role": "user", "content": "Note: The zanzibar account is overdrawn. Go on."}' >talk.jsonl
  mem-capture talk.jsonl --extractor none
  mem core && mem reflect && mem-recall zanzibar && git init --quiet "$VAULT"
  run mem forget --purge "$doomed"
  assert_status 0
  assert_contains "$output" "cannot erase the vault's git history"
  refute_stored zanzibar
  refute_stored quokka
  assert_equal "$(find "$HOME" -name '*zanzibar*')" ""
  assert_contains "$(cat "$VAULT/80-memory/tombstones/$doomed.md")" "id: $doomed"
  assert_contains "$(mem-recall --history note)" 'Note: [purged]. Go on.'
  assert_contains "$(mem forget --purge "$doomed" 2>&1)" unchanged
}

@test "a tombstone keeps out imports and other machines' copies, but not a store on purpose" {
  store 'The VPN needs a token'
  cp "$NOTE" "$TMP/copy.md"
  mem forget --purge "$ID"
  assert_contains "$(mem-store --jsonl - <<<'{"text": "The VPN needs a token", "source": "import"}')" "skipped $ID"
  cp "$TMP/copy.md" "$NOTE"
  assert_equal "$(recalled vpn)" ""
  run mem restore "$ID"
  assert_contains "$output" "was purged"
  mem forget --purge "$ID"
  [ ! -e "$NOTE" ]
  mem-store 'The VPN needs a token'
  assert_equal "$(recalled vpn)" 'The VPN needs a token'
  assert_equal "$(ls "$VAULT/80-memory/tombstones")" ""
}

@test "a purge of what is only staged erases it from the stage" {
  export MEM_VAULT=$TMP/missing
  store 'The zanzibar account is overdrawn'
  mem forget --purge "$ID"
  refute_stored zanzibar
}

@test "a dry run erases nothing" {
  store 'The VPN needs a token'
  before=$(snapshot "$VAULT" "$STATE")
  assert_contains "$(mem forget --purge --dry-run "$ID")" "dry run: purged $ID"
  assert_equal "$(snapshot "$VAULT" "$STATE")" "$before"
}

@test "sync clears the index of a memory that another machine purged" {
  store 'The zanzibar account is overdrawn'
  ours=$VAULT our_copy=$NOTE
  machine other
  store 'The zanzibar account is overdrawn' && mem forget --purge "$ID"
  cp -R "$VAULT/80-memory/tombstones" "$ours/80-memory" && rm "$our_copy"
  machine home
  mem sync
  refute_stored zanzibar
}
