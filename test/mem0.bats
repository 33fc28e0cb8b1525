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
  store 'The VPN needs a token' --global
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
  send_vault
  laptop mem sync
  mem edit "$ID" --text 'The port is 9090'
  laptop mem sync
  assert_layers_agree 1
  mem0 PUT "/memories/$(field "$ID" mem0_id)" '{"text": "Scribbled over"}'
  mem sync
  assert_layers_agree 1
}

@test "a machine that has not received a purge, an archiving or a deletion does not put the row back" {
  store 'Lunch is at noon'
  for verb in 'mem forget --purge' 'mem forget' rm; do
    store "The office is closing, says $verb"
    send_vault && laptop mem sync
    if [ "$verb" = rm ]; then rm "$NOTE" && mem sync; else $verb "$ID"; fi
    assert_contains "$(laptop mem sync 2>&1)" "another machine removed the row"
    laptop mem edit "$ID" --tag news
    assert_equal "$(row_count)" 1
  done
}

@test "a machine that is behind refills an emptied Mem0 with all but what was purged" {
  store 'Lunch is at noon'
  store 'The office is closing'
  send_vault
  mem forget --purge "$ID"
  mem0 DELETE "/memories?user_id=$MEM0_USER_ID"
  assert_contains "$(laptop mem sync)" "mem0: 1 added"
  mem sync
  assert_layers_agree 1
}

@test "a note that is restored, or taken out of the bin, gets a row again" {
  store 'Lunch is at noon'
  store 'The VPN needs a token'
  mv "$NOTE" "$TMP/bin.md" && mem sync
  mv "$TMP/bin.md" "$NOTE" && mem sync
  assert_layers_agree 2
  mem forget "$ID"
  send_vault && laptop mem restore "$ID"
  VAULT=$TMP/laptop/vault assert_layers_agree 2
}

# bring_in TEXT [METADATA]: another client's row as $ROW, and its note as $ID.
bring_in() {
  ROW=$(add_row "$@")
  mem sync
  ID=$(mem list --all-projects --json | json "[m['id'] for m in j['results'] if m['mem0_id'] == '$ROW'][0]")
}

@test "another client's row is left as it is, by sync and by changes to its note's other fields" {
  MEM0_URL='' store 'Lunch is at noon' --global
  same=$(add_row 'Lunch is at noon' '{"source": "calendar"}')
  bring_in 'The printer password=hunter2hunter2 is upstairs' '{"category": "hardware", "source": "crm", "tags": "a b"}'
  mem edit "$ID" --tag office --importance high
  mem forget "$ID" && mem sync
  assert_equal "$(recalled 'printer upstairs')" ""
  mem restore "$ID"
  assert_contains "$(mem sync)" "mem0: nothing to do"
  assert_equal "$(mem0 GET "/memories/$ROW/history" | json 'len(j)') $(mem0 GET "/memories/$same/history" | json 'len(j)')" "1 1"
  assert_equal "$(row_count) $(note_count)" "3 2"
  refute_stored hunter2hunter2
}

@test "a note follows another client's edits, on a machine that is behind too" {
  bring_in 'The printer is upstairs'
  send_vault
  mem0 PUT "/memories/$ROW" '{"text": "The printer is downstairs"}'
  assert_contains "$(mem sync --dry-run)" "1 followed"
  mem sync && laptop mem sync
  assert_equal "$(field "$ID" text)|$(field "$ID" title)" 'The printer is downstairs|The printer is downstairs'
  assert_equal "$(laptop recalled printer)|$(row "$ROW" 'j["memory"]')" 'The printer is downstairs|The printer is downstairs'
  mem0 PUT "/memories/$ROW" '{"text": "The printer is upstairs"}'
  MEM_PENDING=on mem sync
  assert_equal "$(field "$ID" text)|$(field "$ID" status)|$(note_count)" 'The printer is upstairs|pending|1'
}

@test "the user's edit changes only the text of another client's row, and when both edit, both texts are kept" {
  bring_in 'The printer is upstairs' '{"source": "crm"}'
  mem edit "$ID" --text 'The printer is downstairs'
  assert_equal "$(row "$ROW" 'j["memory"], j["metadata"]')" '["The printer is downstairs", {"source": "crm"}]'
  mem0 PUT "/memories/$ROW" '{"text": "The printer was sold"}'
  mem edit "$ID" --text 'The printer is in the cellar'
  assert_contains "$(mem sync 2>&1)" "were both changed"
  assert_equal "$(recalled printer | sort)" $'The printer is in the cellar\nThe printer was sold'
  assert_layers_agree 2
}

@test "what another client deletes is archived on every machine, until the user restores it" {
  bring_in 'The printer is upstairs'
  send_vault
  mem0 DELETE "/memories/$ROW"
  mem sync && laptop mem sync
  assert_equal "$(row_count) $(field "$ID" status) $(laptop field "$ID" status)" "0 archived archived"
  mem restore "$ID" && mem sync
  assert_layers_agree 1
}

@test "a note is archived while another client's row is expired" {
  bring_in 'The printer is upstairs'
  mem0 PUT "/memories/$(add_row 'The lift is out of order')" '{"expiration_date": "2020-01-01"}'
  mem0 PUT "/memories/$ROW" '{"expiration_date": "2020-01-01"}'
  mem sync
  assert_contains "$(mem sync)" "mem0: nothing to do"
  assert_equal "$(row_count) $(note_count) $(field "$ID" status)" "0 1 archived"
  mem0 PUT "/memories/$ROW" '{"expiration_date": "2999-01-01"}'
  mem sync
  assert_equal "$(recalled printer)|$(row "$ROW" 'j["expiration_date"]')" 'The printer is upstairs|2999-01-01'
}

@test "deleting a note leaves another client's row and does not bring it in again, but a purge deletes the row" {
  store 'Lunch is at noon'
  bring_in 'The printer is upstairs'
  rm "$(field "$ID" path)"
  mem sync && mem sync
  assert_equal "$(row_count)|$(note_count)|$(recalled printer)" "2|1|"
  bring_in 'The scanner is broken'
  mem forget --purge "$ID"
  assert_equal "$(row "$ROW" j)" null
}
