#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2089,SC2090  # bats sets stderr; faults hold literal JSON
load support/sandbox
load support/notes
load support/fakes
load support/mirror
load support/hooks

setup() { sandbox && start_fake_mem0; }
request_count() { requests "$1" | json 'len(j)'; }
end_backoff() { find "$STATE" -name '*-down-*' -exec touch -t 202001010000 {} +; }

@test "whatever Mem0 does, a store succeeds and recall answers, and both say so" {
  number=0
  for trouble in down 401 502 cut huge deep nonsense 'nonsense body={"results":[7]}' 'nonsense body=null'; do
    number=$((number + 1))
    # shellcheck disable=SC2086
    fault "$MEM0_URL" $trouble
    run --separate-stderr mem-store "Service number$number is up"
    assert_status 0
    assert_contains "$stderr" "to Mem0 waiting"
    end_backoff
    run --separate-stderr mem-recall "number$number"
    assert_contains "$output" "Service number$number is up"
    assert_contains "$stderr" "answering from the local index: "
    end_backoff
  done
  fault "$MEM0_URL" none
  store 'The last one'
  assert_layers_agree 10
}

@test "after one failure, the next commands leave Mem0 alone, but sync does not" {
  fault "$MEM0_URL" hang
  store 'The VPN needs a token'
  fault "$MEM0_URL" none && forget_requests "$MEM0_URL"
  store 'Lunch is at noon'
  assert_contains "$(mem-recall vpn 2>&1)" "a moment ago"
  assert_equal "$(request_count "$MEM0_URL")" 0
  mem sync
  assert_layers_agree 2
  refute_contains "$(mem-recall vpn 2>&1)" "a moment ago"
}

@test "a lost reply makes no duplicate" {
  fault "$MEM0_URL" drop match='POST /memories' times=1
  store 'The VPN needs a token'
  end_backoff
  store 'Lunch is at noon'
  assert_layers_agree 2
}

@test "stores with a third of the replies dropped, delayed or failed agree after one sync" {
  fault "$MEM0_URL" flaky seed=7 seconds=0.05
  many 60 | mem-store --quiet --jsonl -
  for number in 1 2 3 4 5 6; do end_backoff && mem-store --quiet "Extra memory $number"; done
  mem sync
  fault "$MEM0_URL" none
  assert_layers_agree 66
}

@test "past the list limit, sync makes no duplicates, and says when rows may be hidden" {
  many 1010 | MEM0_URL='' mem-store --quiet --jsonl -
  mem sync
  add_row 'The printer is upstairs'
  fault "$MEM0_URL" 404 match='POST /search'
  assert_contains "$(mem sync 2>&1)" "list limit may hide rows"
  fault "$MEM0_URL" none
  assert_contains "$(mem sync 2>&1)" "1 brought in"
  assert_layers_agree 1011
}

@test "an old server is refused by name, before anything is written to it" {
  for generation in feb may; do
    control "$MEM0_URL" POST generation generation=$generation
    assert_contains "$(mem-store "Stored in $generation" 2>&1)" "older than 2.0.8"
    assert_contains "$(mem doctor 2>&1)" "older than 2.0.8"
    end_backoff
  done
  assert_equal "$(mem0_rows | json 'len(j)')" 0
}

@test "doctor notices scores that run backwards" {
  store 'The VPN needs a token'
  fault "$MEM0_URL" nonsense match='POST /search' body='{"results": [{"id": "a", "memory": "x", "score": 0.0}, {"id": "b", "memory": "y", "score": 0.9}]}'
  run mem doctor
  assert_status 1
  assert_contains "$output" "scores run backwards"
}

@test "the key follows no redirect, loopback skips the proxy, and no file holds the key" {
  mem0=$MEM0_URL
  serve python3 "$SUPPORT/fake_mem0.py"
  http_proxy=$URL HTTP_PROXY=$URL store 'The VPN needs a token'
  assert_layers_agree 1
  fault "$mem0" redirect url="$URL"
  assert_contains "$(mem-store 'Lunch is at noon' 2>&1)" "redirects to $URL"
  assert_equal "$(request_count "$URL")" 0
  refute_stored "$MEM0_API_KEY"
}

@test "a bad address is named, and the memory is kept" {
  MEM0_URL=localhost:8888 run mem-store 'The VPN needs a token'
  assert_status 0
  assert_contains "$output" "MEM0_URL (set in the environment) must be an address such as"
  assert_equal "$(note_count)" 1
}

@test "a memory that Mem0 refuses is named, and holds up neither the others nor recall" {
  fault "$MEM0_URL" 413 match='POST /memories' times=1
  assert_contains "$(mem-store 'The VPN needs a token' 2>&1)" "is not mirrored: "
  refute_contains "$(mem-store 'Lunch is at noon' 2>&1 && mem-recall lunch 2>&1)" Mem0
  mem sync
  assert_layers_agree 2
}

@test "a text that Mem0's embedder refuses is no outage" {
  fault "$MEM0_URL" 502 code=provider_bad_request match='POST /memories'
  assert_contains "$(mem-store 'The VPN needs a token' 2>&1)" "is not mirrored: "
  refute_contains "$(mem-recall vpn 2>&1)" Mem0
  forget_requests "$MEM0_URL"
  run -1 mem sync
  assert_contains "$output" "shorten or split it"
  assert_equal "$(requests "$MEM0_URL" | json 'sum(each["fault"] == "502" for each in j)')" 1
}

@test "a new server is refilled, also with what was brought in from the old one" {
  store 'The VPN needs a token'
  add_row 'The printer is upstairs'
  mem sync
  start_fake_mem0
  assert_contains "$(mem sync)" "mem0: 2 added"
  assert_layers_agree 2
}

@test "a purge that was cut short is finished, not undone, by a machine that is behind" {
  store 'The office is closing'
  send_vault
  fault "$MEM0_URL" 502 match=DELETE times=1
  mem forget --purge "$ID"
  laptop mem sync && laptop mem sync
  assert_equal "$(row_count)" 0
}

@test "a hook's time-out holds back the next hooks, but not a store" {
  store 'The VPN needs a token'
  fault "$MEM0_URL" hang
  forget_requests "$MEM0_URL"
  prompt 'renew the VPN token' && SESSION=two prompt 'renew the VPN token'
  assert_equal "$(request_count "$MEM0_URL")" 1
  fault "$MEM0_URL" none
  store 'Lunch is at noon'
  assert_layers_agree 2
}

@test "sync sends no more at once than a server that checks keys one at a time can answer" {
  many 6 | MEM0_URL='' mem-store --quiet --jsonl -
  forget_requests "$MEM0_URL"
  fault "$MEM0_URL" queue seconds=0.7 times=9
  mem sync
  # A request that timed out is followed by a look-up.
  assert_equal "$(requests "$MEM0_URL" | json '[each["path"] for each in j if "run_id" in each["path"]]')" '[]'
  assert_layers_agree 6
}

@test "sync waits for as long as Retry-After says" {
  MEM0_URL='' store 'The VPN needs a token'
  fault "$MEM0_URL" 429 retry_after=2 match='POST /memories' times=1
  mem sync
  assert_equal "$(requests "$MEM0_URL" | json '[b["time"] - a["time"] >= 2 for a, b in zip(j, j[1:]) if a["fault"] == "429"]')" '[true]'
  assert_layers_agree 1
}

@test "a long Retry-After, in seconds or as a date, keeps every command away until it is over" {
  for pause in 900 'Fri, 01 Jan 2100 00:00:00 GMT'; do
    fault "$MEM0_URL" 503 "retry_after=$pause" times=1 && forget_requests "$MEM0_URL"
    store "The pause is $pause"
    python3 -c 'import os, sys, time; os.utime(sys.argv[1], (time.time() - 300,) * 2)' "$STATE"/vaults/*/mem0-down-*
    mem-recall pause
    run -1 mem sync
    assert_contains "$output" "asked for a pause of"
    assert_equal "$(request_count "$MEM0_URL")" 1
    end_backoff && mem sync
  done
  assert_layers_agree 2
}

@test "a Retry-After that makes no sense is an ordinary failure" {
  for pause in soon 1e999 'Fri, 99 Jan 99999999999 00:00:00 GMT' -5; do
    fault "$MEM0_URL" 429 "retry_after=$pause" times=1
    store "The pause is $pause"
    mem sync
  done
  assert_layers_agree 4
}
