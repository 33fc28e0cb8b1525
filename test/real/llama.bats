#!/usr/bin/env bats
# e5-small-v2 on llama.cpp, as our embeddings endpoint and as Mem0's embedder.
# shellcheck disable=SC2154  # bats sets stderr
load ../support/sandbox
load ../support/notes
load support/servers

setup_file() {
  sandbox
  start_llama
  MEM0_TEST_URL='' start_mem0 --embedder "$MEM_EMBED_URL"
}
teardown_file() { stop_servers_and_wait; }
setup() { sandbox && new_mem0_user; }

finds_only_what_is_related() {
  mem-store --jsonl - <<'JSON'
{"text": "I am allergic to peanuts"}
{"text": "The staging cluster is rebuilt every night"}
{"text": "Invoices are rounded half to even"}
JSON
  assert_equal "$(recalled 'nut intolerance')" 'I am allergic to peanuts'
  for unrelated in 'who won the chess tournament?' 'how far away is the nearest star?' 'rename this variable'; do
    assert_equal "$(recalled "$unrelated")|$(mem-recall --inject "$unrelated")" '|'
  done
  assert_equal "$(MEM_SEMANTIC_THRESHOLD=0.2 recalled 'who won the chess tournament?' | grep -c .)" 3
}

# Over 512 tokens within the characters that we send.
long() { echo "$1 $(printf 'x;%.0s' {1..600})"; }

@test "e5 finds what is related and nothing else, as the embeddings endpoint" {
  MEM0_URL='' finds_only_what_is_related
}

@test "e5 finds what is related and nothing else, as Mem0's embedder" {
  MEM_EMBED_URL='' finds_only_what_is_related
}

@test "a long note or query does not turn embeddings off" {
  unset MEM0_URL
  store "$(long 'The printer jams on')"
  store 'I am allergic to peanuts'
  assert_contains "$(mem sync)" "embeddings: 2 made"
  run --separate-stderr mem-recall "$(long 'paper stuck')"
  assert_contains "$output" 'The printer jams'
  assert_equal "$stderr" ""
  assert_contains "$(mem-recall --explain peanuts)" "meaning (cosine"
  mem doctor
}

@test "a long note or query does not turn Mem0 off" {
  unset MEM_EMBED_URL
  assert_contains "$(mem-store "$(long 'The printer jams on')" 2>&1)" "is not mirrored: "
  store 'I am allergic to peanuts'
  mem-recall "$(long 'paper stuck')"
  assert_equal "$(recalled 'nut intolerance')" 'I am allergic to peanuts'
}
