#!/usr/bin/env bats
load ../support/sandbox
load ../support/notes
load support/servers

setup_file() {
  sandbox
  start_embedder
  export EMBEDDER=$MEM_EMBED_URL
  unset MEM_EMBED_URL
  start_mem0
}
teardown_file() { stop_servers_and_wait; }
setup() { sandbox && new_mem0_user; }

@test "the mirror's tests pass on the real library" {
  REAL_MEM0=1 "$BATS_ROOT/bin/bats" "$ROOT/test/mem0.bats"
}

@test "with a real model, each layer finds a memory that shares no word with the question" {
  mem-store --jsonl - <<'JSON'
{"text": "I am allergic to peanuts"}
{"text": "The staging cluster is rebuilt every night"}
{"text": "Invoices are rounded half to even"}
JSON
  question='which foods must be avoided?'
  assert_equal "$(MEM0_URL='' recalled "$question")" ""
  assert_equal "$(recalled "$question")" 'I am allergic to peanuts'
  assert_equal "$(MEM0_URL='' MEM_EMBED_URL=$EMBEDDER recalled "$question")" 'I am allergic to peanuts'
  assert_equal "$(mem-recall --inject 'rename this variable')" ""
}
