#!/usr/bin/env bats
# The promise that nothing is lost. MEM_TEST_SCALE=25 test/run --trials test/durability.bats runs the trials at full size.
# shellcheck disable=SC2154,SC2016  # bats sets stderr; scripts get a literal $
load support/sandbox
load support/notes
load support/fakes

# bats test_tags=trial
@test "kill -9 at any step of a command loses nothing, and the layers agree" {
  start_fake_mem0
  py trials/kills.py $((42 * ${MEM_TEST_SCALE:-1})) >&3
}

# bats test_tags=trial
@test "Ctrl-C at any step of a command gives a message, and loses nothing" {
  start_fake_mem0
  py trials/kills.py $((14 * ${MEM_TEST_SCALE:-1})) 2
}

# bats test_tags=trial
@test "32 writers with readers, capture and sync meet no lock error, and lose or repeat nothing" {
  start_fake_mem0
  py trials/crowd.py "${MEM_TEST_SCALE:-1}"
}

@test "a note that the user saves at any step of our edit keeps both changes" {
  py trials/saves.py
}

needs_small_disk() { unshare -rm mount -t tmpfs none "$TMP/work" || skip "needs Linux's mount namespaces"; }

# on_small_disk FOLDER SCRIPT: run a script with FOLDER on a file system of its own, which `fill` fills and `free` frees.
on_small_disk() {
  mkdir -p "$1"
  DISK=$1 unshare -rm bash -ec 'mount -t tmpfs -o size=1m none "$DISK"
    fill() { dd if=/dev/zero of="$DISK/filler" bs=4k 2>/dev/null || true; }
    free() { rm "$DISK/filler"; }
    '"$2"
}

@test "with the vault's disk full, a store or edit is staged and no note is damaged" {
  needs_small_disk
  named_vault
  store 'Lunch is at noon' --dry-run
  run on_small_disk "$VAULT" 'mem-store --quiet "Lunch is at noon"; fill
    mem-store "The VPN needs a token"; mem edit "$ID" --tag food; cat "$DISK"/80-memory/facts/* | tail -n 1
    free; mem sync; mem-recall --json vpn; grep -rh food "$DISK"; find "$DISK" -name "*.tmp"'
  assert_status 0
  assert_contains "$output" "no space left on device"
  assert_contains "$output" $'## Related\nvault: 2 written from the stage'
  assert_equal "${lines[${#lines[@]} - 1]}" "  - food"
}

@test "with the whole disk full, a store fails in one line, and recall still answers" {
  needs_small_disk
  run on_small_disk "$HOME" 'mem-store --quiet "Lunch is at noon"; fill
    mem-store "The VPN needs a token" || echo "status $?"
    mem-recall lunch | head -n 1; free; mem-store --quiet "The lift is slow"; mem list | wc -l | tr -d " "'
  assert_status 0
  assert_contains "${lines[0]}" "no space left on device"
  assert_equal "${lines[1]}|${lines[2]%% (*}|${lines[3]}" "status 1|[fact] Lunch is at noon|2"
}

@test "a clock that was set back hides no edit" {
  store 'The VPN needs a token'
  replace_in "$NOTE" "updated: $(date +%F)" 'updated: 2099-01-01'
  find "$HOME" -exec touch -t 209901010000 {} +
  mem-recall vpn
  replace_in "$NOTE" token badge
  write_note facts/new.md <<<'The VPN is slow'
  assert_equal "$(recalled 'badge slow' | sort)" $'The VPN is slow\nThe VPN needs a badge'
  mem edit "$ID" --tag network
  assert_equal "$(field "$ID" tags)" '["network"]'
}

@test "a closed pipe or a closed stdout prints no error, and the work is done" {
  many 1200 >in.jsonl
  assert_equal "$({ mem-store --jsonl in.jsonl --json | head -c 1 >/dev/null; } 2>&1 | grep -v 'is similar')" ""
  assert_equal "$({ mem list | head -n 1 >/dev/null; } 2>&1)" ""
  mem-store 'The VPN needs a token' >&- 2>&- <&-
  assert_equal "$(note_count)" 1201
}

@test "a wiped cache loses neither memories, history nor use counts" {
  store 'The VPN needs a token'
  echo '{"role": "user", "content": "the printer jams"}' >talk.jsonl && mem-capture talk.jsonl && rm talk.jsonl
  mem-recall vpn
  rm -r "$HOME/.cache"
  assert_equal "$(field "$ID" uses)|$(recalled --history printer)" '1|the printer jams'
}

@test "damaged use counts cost only the counts" {
  store 'The VPN needs a token'
  mem-recall vpn
  echo 'not a database, but long enough to be taken for a damaged one' >"$(find "$STATE" -name usage.db)"
  assert_equal "$(recalled vpn)|$(field "$ID" uses)" 'The VPN needs a token|1'
}
