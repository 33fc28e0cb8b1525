#!/usr/bin/env bats
# What any Mem0 server must give. test/real/mem0.bats runs these again on the real library.
# shellcheck disable=SC2154  # bats sets stderr
load support/sandbox
load support/notes
load support/fakes
load support/mirror

setup() {
  sandbox
  if [ -n "${REAL_MEM0-}" ]; then export MEM0_USER_ID=$MEM0_USER_ID-$BATS_TEST_NUMBER; else start_fake_mem0; fi
}

@test "a stored memory is in both layers, each pointing at the other" {
  store 'The VPN needs a token' --project team --category decision
  assert_layers_agree 1
  assert_equal "$(mem0 GET "/memories/$(field "$ID" mem0_id)" | json '[j["metadata"][key] for key in ("category", "source", "project")]')" \
    '["decision", "explicit", "team"]'
  store 'The VPN needs a token' --project team
  assert_layers_agree 1
}

@test "edits, moves, supersession, archiving, restoring and purging follow" {
  store 'The VPN needs a token'
  mem edit "$ID" --text 'The VPN needs a badge'
  assert_layers_agree 1
  mv "$NOTE" "$VAULT/80-memory/moved.md" && mem sync
  assert_layers_agree 1
  store 'The VPN is gone' --supersedes "$ID"
  store --pending 'The VPN is back'
  assert_layers_agree 1
  mem forget "$ID" && mem restore "$ID"
  assert_layers_agree 2
  assert_contains "$(mem forget --purge "$ID" 2>&1)" "Mem0's history"
  assert_layers_agree 1
}

@test "writers at once make no duplicates" {
  for number in 1 2 3 1 2 3 1 2; do
    mem-store --quiet "Service $number is up" 3>&- &
    writers+=($!)
  done
  wait "${writers[@]}"
  assert_layers_agree 3
}

@test "recall finds by meaning, once each, with the vault's text and its project and status rules" {
  store 'My dog is called Biscuit'
  store 'The office dog is asleep' --project elsewhere
  assert_equal "$(recalled puppy)" 'My dog is called Biscuit'
  assert_equal "$(recalled dog)" 'My dog is called Biscuit'
  replace_in "$VAULT"/80-memory/*/my-dog*.md 'Biscuit' 'Crumb'
  assert_equal "$(recalled puppy)" 'My dog is called Crumb'
  replace_in "$VAULT"/80-memory/*/my-dog*.md 'mem0_id' $'status: archived\nmem0_id'
  assert_equal "$(recalled puppy)" ""
  rm "$VAULT"/80-memory/*/my-dog*.md
  assert_equal "$(recalled puppy)" ""
}

@test "with the vault down, a store reaches Mem0, another machine recalls it, and the note follows" {
  export MEM_VAULT=$TMP/disk
  assert_equal "$(mem-store --json 'The VPN needs a token' | json 'j["action"]')" staged
  assert_equal "$(HOME=$TMP/other recalled 'vpn token')" 'The VPN needs a token'
  mkdir "$MEM_VAULT" && mem sync
  VAULT=$MEM_VAULT assert_layers_agree 1
}

@test "sync pushes what was stored without Mem0, refills an emptied one, and then has nothing to do" {
  many 5 | MEM0_URL='' mem-store --jsonl -
  assert_contains "$(mem sync --dry-run)" "dry run: mem0: 5 added"
  assert_equal "$(row_count)" 0
  mem sync
  mem0 DELETE "/memories?user_id=$MEM0_USER_ID"
  mem sync
  assert_layers_agree 5
  before=$(snapshot "$VAULT" "$STATE")
  assert_contains "$(mem sync)" "mem0: nothing to do"
  assert_equal "$(snapshot "$VAULT" "$STATE")" "$before"
}

@test "sync brings in other clients' memories, and adopts notes that carry a mem0_id" {
  add_row 'The printer is upstairs' '{"category": "entity", "project": "office"}'
  printf -- '---\nmem0_id: %s\n---\nThe VPN needs a token\n' "$(add_row 'User needs a VPN token')" | write_note mine.md
  assert_equal "$(recalled 'printer upstairs' --project office)|$(recalled 'printer upstairs' | grep -c printer)" 'The printer is upstairs|0'
  assert_contains "$(mem sync)" "1 brought in"
  assert_layers_agree 2
  assert_equal "$(mem-recall --json --project office printer | json '[j["results"][0][key] for key in ("source", "category")]')" '["import", "entity"]'
}

@test "a purged memory does not come back from another client's row" {
  store 'The VPN needs a token'
  mem forget --purge "$ID"
  add_row 'The VPN needs a token'
  mem sync
  assert_equal "$(note_count)|$(row_count)|$(recalled 'vpn token')" "0|0|"
  run mem forget --purge m-000000000000
  assert_status 1
}

@test "after two machines race, sync keeps the lowest mem0_id in Mem0 and in the note" {
  store 'The VPN needs a token'
  lowest=$({ field "$ID" mem0_id && for _ in 1 2 3; do add_row 'The VPN needs a token' "{\"note_id\": \"$ID\"}"; done; } | LC_ALL=C sort | head -n 1)
  mem sync
  assert_layers_agree 1
  assert_equal "$(field "$ID" mem0_id)" "$lowest"
}

@test "a row is deleted when its note was seen to go, but not before its note arrives or when the vault is empty" {
  store 'Lunch is at noon'
  lunch=$ID
  store 'The VPN needs a token'
  HOME=$TMP/other mem-store 'The printer is upstairs'
  mem sync
  assert_equal "$(row_count)|$(note_count)" "3|2"
  rm "$NOTE" && mem sync
  assert_equal "$(row_count)" 2
  rm -r "$VAULT" && store 'A new start' && mem sync
  rm -r "$VAULT" && mem sync
  store 'Another start' && mem sync
  assert_equal "$(row_count)" 4
  mem forget --purge "$lunch"
  assert_equal "$(row_count)" 3
}

@test "an unreadable folder stops deletions" {
  store 'I prefer tea'
  store 'Lunch is at noon'
  rm -r "$CACHE" && chmod 000 "$VAULT/80-memory/facts"
  unprivileged mem sync
  chmod 700 "$VAULT/80-memory/facts"
  assert_layers_agree 2
}

@test "setup checks the server and saves it privately, and doctor checks the direction of its scores" {
  url=$MEM0_URL key=$MEM0_API_KEY
  unset MEM0_URL MEM0_API_KEY
  run mem setup --mem0 "$url" --key-stdin <<<wrong
  assert_contains "$output" "refused the key"
  [ ! -e "$HOME/.config" ]
  refute_contains "$(mem setup --mem0 "$url/" --key-stdin <<<"$key")" "$key"
  [ -n "$(find "$HOME/.config/memkit/config" -perm 600)" ]
  store 'The VPN needs a token'
  run mem doctor
  assert_status 0
  assert_contains "$output" "a higher score is a closer match"
}

@test "a machine whose notes are behind does not undo another's edit, but does undo another client's" {
  store 'The port is 8080'
  mkdir "$TMP/laptop" && cp -R "$VAULT" "$TMP/laptop/vault"
  laptop() { HOME=$TMP/laptop MEM_VAULT=$TMP/laptop/vault "$@"; }
  laptop mem sync
  mem edit "$ID" --text 'The port is 9090'
  laptop mem sync
  assert_layers_agree 1
  mem0 PUT "/memories/$(field "$ID" mem0_id)" '{"text": "Scribbled over"}'
  mem sync
  assert_layers_agree 1
}
