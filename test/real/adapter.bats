#!/usr/bin/env bats
# The servers that the other tests stand on behave as the real ones do.

load ../support/sandbox
load ../support/fakes
load support/servers

setup_file() {
  sandbox
  start_mem0
}

teardown_file() { stop_servers_and_wait; }

# ask METHOD URL [BODY]: print the reply, the status of a refusal, or "no reply".
ask() {
  python3 -c '
import os, sys, urllib.error, urllib.request
method, url, *body = sys.argv[1:]
headers = {"X-API-Key": os.environ["MEM0_API_KEY"], "Content-Type": "application/json"}
request = urllib.request.Request(url, body[0].encode() if body else None, headers, method=method)
try:
    with urllib.request.urlopen(request, timeout=float(os.environ.get("WAIT", 30))) as reply:
        print(reply.read().decode(errors="replace"))
except urllib.error.HTTPError as error:
    print("status", error.code)
except Exception:
    print("no reply")' "$@"
}

add() {
  ask POST "$MEM0_URL/memories" '{"messages": [{"role": "user", "content": "'"$1"'"}], "user_id": "u", "infer": false}'
}

search() { ask POST "$MEM0_URL/search" '{"query": "'"$1"'", "user_id": "u", "threshold": 0}'; }

# The cosines of the first text with each of the others.
cosines() {
  ask POST "$MEM_EMBED_URL/embeddings" '{"model": "any", "input": '"$1"'}' |
    json '[round(sum(map(float.__mul__, j["data"][0]["embedding"], d["embedding"])), '"$2"') + 0 for d in j["data"][1:]]'
}

@test "the real library gives the recorded replies of Mem0's server, scores included" {
  if [ -n "$MEM0_TEST_URL" ]; then py support/mem0_replay.py; else py support/mem0_replay.py --scores; fi
}

@test "the fake gives the recorded replies too, with and without a key" {
  start_fake_mem0
  py support/mem0_replay.py
  start_fake_mem0 --key ""
  MEM0_API_KEY="" py support/mem0_replay.py
}

@test "the field names in openapi.json tell the generations apart" {
  local fields='[n in j["components"]["schemas"][s]["properties"] for s, n in (("MemoryCreate", "infer"), ("SearchRequest", "explain"))]'
  assert_equal "$(ask GET "$MEM0_URL/openapi.json" | json "$fields")" "[true, true]"
  start_fake_mem0 --generation may
  assert_equal "$(ask GET "$MEM0_URL/openapi.json" | json "$fields")" "[true, false]"
  control "$MEM0_URL" POST generation generation=feb
  assert_equal "$(ask GET "$MEM0_URL/openapi.json" | json "$fields")" "[false, false]"
}

@test "the fake's May server ranks backwards, and its February one scores by distance and rewrites text" {
  local ranking='[(row["memory"], round(row["score"], 1)) for row in j["results"]]'
  start_fake_mem0
  add "Tabs" && add "Coffee"
  assert_equal "$(search Tabs | json "$ranking")" '[["Tabs", 0.5], ["Coffee", 0.0]]'
  control "$MEM0_URL" POST generation generation=may
  assert_equal "$(search Tabs | json "$ranking")" '[["Coffee", 1.0], ["Tabs", 0.0]]'
  control "$MEM0_URL" POST generation generation=feb
  assert_equal "$(search Tabs | json "$ranking")" '[["Tabs", 0.0], ["Coffee", 1.0]]'
  assert_equal "$(add Spaces | json 'j["results"][0]["memory"]')" "User mentioned: spaces"
}

@test "each fault gives the client what it says, and applies the write or not" {
  start_fake_mem0
  while read -r name rows reply; do
    empty_mem0
    fault "$MEM0_URL" "$name" megabytes=1 depth=3
    assert_contains "$name $(WAIT=0.5 add Tabs | cut -c 1-40)" "$name $reply"
    assert_equal "$name $(mem0_rows | json 'len(j)')" "$name $rows"
  done <<'FAULTS'
down 0 no reply
hang 0 no reply
slow 1 no reply
drop 1 no reply
cut 1 no reply
401 0 status 401
502 0 status 502
nonsense 0 <html>
huge 0 {"results": [], "padding": "xxx
deep 0 {"results": [[[]]]}
none 1 {"results": [{"id"
FAULTS
}

@test "a fault can be aimed at some requests, and the log shows each one with its headers" {
  start_fake_mem0
  fault "$MEM0_URL" drip seconds=0 match="POST /memories" after=1 times=1
  search a && add a && add b && add c
  assert_equal "$(requests "$MEM0_URL" | json '[r["fault"] for r in j]')" '["none", "none", "drip", "none"]'
  assert_equal "$(requests "$MEM0_URL" | json 'j[0]["headers"]["x-api-key"]')" "$MEM0_API_KEY"
  forget_requests "$MEM0_URL"
  assert_equal "$(requests "$MEM0_URL")" "[]"
}

@test "a redirect leads to the given server" {
  start_fake_embedder
  start_fake_mem0
  fault "$MEM0_URL" redirect url="$MEM_EMBED_URL"
  ask GET "$MEM0_URL/entities"
  assert_equal "$(requests "$MEM_EMBED_URL" | json 'j[0]["path"]')" /v1/entities
}

@test "the flaky mode spoils a third of the replies, the same ones for one seed" {
  start_fake_mem0
  for attempt in first second; do
    forget_requests "$MEM0_URL"
    fault "$MEM0_URL" flaky seed=7 seconds=0
    PYTHONPATH=$SUPPORT python3 -c '
import contextlib, mem0_replay
for _ in range(300):
    with contextlib.suppress(OSError):
        mem0_replay.call("GET", "/entities")'
    requests "$MEM0_URL" | json '"\n".join(r["fault"] for r in j)' >"$attempt"
  done
  cmp first second
  assert_equal "$(sort -u first | paste -s -d " " -)" "502 drop none slow"
  assert_equal "$((($(grep -vc none first) + 25) / 50))" 2
}

@test "the fake embedder knows its synonyms and nothing else" {
  start_fake_embedder
  assert_equal "$(cosines '["my car", "The automobile", "billing invoices"]' None)" "[1, 0]"
}

@test "the real embedder gives the cosine that Mem0's server recorded" {
  start_embedder
  assert_equal "$(cosines '["I prefer dark mode in all my editors", "what theme do I like in my editor"]' 3)" "[0.521]"
}

@test "with its embedder down the real library still lists, and stopping it leaves nothing behind" {
  [ -z "$MEM0_TEST_URL" ] || skip "needs a server of our own"
  local before
  before=$(ls -d "$TMPDIR"/mem0-*)
  start_fake_embedder
  start_mem0 --embedder "$MEM_EMBED_URL"
  add Tabs
  fault "$MEM_EMBED_URL" down
  assert_equal "$(search Tabs)" "status 502"
  assert_equal "$(ask GET "$MEM0_URL/memories?user_id=u" | json 'j["results"][0]["memory"]')" Tabs
  empty_mem0
  assert_equal "$(mem0_rows)" "[]"
  stop_servers_and_wait
  assert_equal "$(ls -d "$TMPDIR"/mem0-*)" "$before"
  assert_equal "$(pgrep -f "postgres -D $TMPDIR/" | grep -c .)" 1
}

@test "MemPalace mines a folder and finds it by meaning, offline" {
  use_mempalace
  mkdir docs
  echo "The billing service keeps its invoices in PostgreSQL, because it needs transactional DDL." >docs/billing.md
  mempalace mine docs --wing test
  assert_contains "$(mempalace search "which database holds the bills")" PostgreSQL
}
