load support/sandbox

teardown() { exec 7>&- 8<&-; }

start() {
  mkfifo "$TMP/in" "$TMP/out"
  mem mcp "$@" <"$TMP/in" >"$TMP/out" 3>&- &
  exec 7>"$TMP/in" 8<"$TMP/out"
}

# call TOOL ARGUMENTS [EXPRESSION]: on the running server. Prints the expression of the result, or the error.
call() {
  local reply
  echo "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"tools/call\", \"params\": {\"name\": \"$1\", \"arguments\": $2}}" >&7
  read -r -t 60 reply <&8
  json "(lambda r, j: 'error: ' + r['content'][0]['text'] if r['isError'] else ${3:-j})(j['result'], j['result'].get('structuredContent'))" <<<"$reply"
}

found() { call recall "$1" '"; ".join(hit["text"] for hit in j["results"])'; }

# replies EXPRESSION < MESSAGES: of j, the list of replies.
replies() { { echo '[' && mem mcp | paste -s -d , - && echo ']'; } | json "$1"; }

@test "it answers what real clients send first" {
  for pair in cc=2025-11-25 cx=2025-06-18 gm=2025-11-25 oc=2025-11-25; do
    messages=$FIXTURES/hooks/mcp-handshake-${pair%=*}.jsonl
    assert_equal "$(replies 'len([reply["result"] for reply in j])' <"$messages")" "$(grep -c '"id"' "$messages")"
    assert_equal "$(replies '[r["result"]["protocolVersion"] for r in j if "serverInfo" in r["result"]][0]' <"$messages")" "${pair#*=}"
  done
  assert_equal "$(replies '[tool["name"] for tool in j[-1]["result"]["tools"]]' <"$messages")" \
    '["recall", "sessions", "resume", "store", "show", "forget", "review"]'
}

@test "2026-07-28 needs no handshake, and an unknown version is refused" {
  for version in 2026-07-28 2099-01-01; do
    echo "{\"id\": 1, \"method\": \"tools/list\", \"params\": {\"_meta\": {\"io.modelcontextprotocol/protocolVersion\": \"$version\"}}}"
  done >messages
  assert_equal "$(replies 'j[0]["result"]["resultType"], j[0]["result"]["cacheScope"], j[1]["error"]["code"]' <messages)" \
    '["complete", "private", -32022]'
}

@test "a bad message gets its error, and the server goes on" {
  {
    printf '%s\n' 'not json' $'\xff' '' '7' '[]' '{"id": 1, "method": "what"}' '{"method": "what"}' '{"id": 9, "result": {}}' \
      '{"id": 2, "method": "tools/call", "params": {"name": []}}' '{"id": 3, "method": "ping", "params": 1}'
    head -c 9000000 /dev/zero
    printf '\n\357\273\277{"id": "\\ud800", "method": "ping"}\r\n'
  } >messages
  assert_equal "$(replies '[reply.get("error", {}).get("code") for reply in j]' <messages)" \
    '[-32700, -32700, -32600, -32600, -32601, -32602, -32602, -32600, null]'
  refute_contains "$({ cat messages && echo '{"id": null, "method": "ping"}'; } | mem mcp)" '"id": null'
  assert_equal "$(echo '[{"id": 1, "method": "ping"}, {"method": "x"}]' | mem mcp)" '[{"jsonrpc": "2.0", "id": 1, "result": {}}]'
}

@test "the tools store, recall, supersede, show and forget the same memories as the commands" {
  repo billing https://example.com/acme/billing
  start
  id=$(call store '{"text": "Billing uses PostgreSQL", "cues": "database", "tags": ["db"], "context": null}' 'j["id"]')
  assert_equal "$(mem show "$id" --json | json 'j["project"]')" example.com/acme/billing
  assert_equal "$(found '{"query": "database"}')" "Billing uses PostgreSQL"
  assert_equal "$(found '{"query": "database", "project": "other"}')" ""
  new=$(call store "{\"text\": \"-\", \"cues\": \"database\", \"global\": true, \"supersedes\": \"$id\"}" 'j["id"]')
  call review "{\"confirm\": [\"$new\"]}"
  assert_equal "$(call show "{\"id\": \"$id\"}" 'j["status"]')" superseded
  assert_equal "$(found '{"query": "database", "project": "other"}')" "-"
  assert_equal "$(call forget "{\"id\": \"$new\"}" 'j["action"]')" archived
  assert_equal "$(mem list)" ""
}

@test "recall and show give what the commands print" {
  id=$(mem-store 'Billing uses PostgreSQL' --tag db --json | json 'j["id"]')
  mem-store 'Billing runs at night'
  start --dry-run
  assert_equal "$(call recall '{"query": "billing", "tags": ["db"]}')" "$(mem-recall billing --tag db --json --dry-run | json j)"
  assert_equal "$(call show "{\"id\": \"$id\"}")" "$(mem show "$id" --json --dry-run | json j)"
}

@test "review lists, confirms and rejects, and recall searches history" {
  keep=$(mem-store 'Keep me' --pending --json | json 'j["id"]')
  drop=$(mem-store 'Drop me' --pending --json | json 'j["id"]')
  echo '{"role": "user", "content": "The zeppelin has landed"}' >chat.jsonl
  mem-capture chat.jsonl --quiet
  start
  assert_contains "$(call review "{\"confirm\": [\"$keep\"], \"reject\": [\"m-none\"]}")" "error: no memory has the id"
  assert_contains "$(call review "{\"confirm\": [\"$keep\"], \"reject\": [\"$keep\"]}")" "both confirmed and rejected"
  assert_equal "$(call review '{}' 'len(j["results"])')" 2
  assert_equal "$(call review "{\"confirm\": [\"$keep\"], \"reject\": [\"$drop\"]}" '[r["action"] for r in j["results"]]')" \
    '["confirmed", "rejected"]'
  assert_contains "$(call review "{\"reject\": [\"$keep\"]}")" "does not await review"
  assert_equal "$(found '{"query": "zeppelin", "history": true}')" "The zeppelin has landed"
}

@test "bad arguments are named to the model" {
  start
  assert_equal "$(call recall '{}')" "error: query is missing"
  assert_equal "$(call recall '{"query": "a", "limit": true}')" "error: limit must be of type integer"
  assert_equal "$(call recall '{"query": "a", "limit": 0}')" "error: limit must be from 1 to 100"
  assert_contains "$(call store '{"text": "a", "category": "gossip"}')" "error: category must be one of preference"
  assert_contains "$(call store '{"text": "a", "status": "purged"}')" "and no status"
}

@test "a running server notices a hand edit, a wiped cache, a new config and a vault that comes back" {
  start
  note=$(call store '{"text": "The queue is RabbitMQ"}' 'j["path"]')
  sed s/RabbitMQ/Kafka/ "$note" >edited && cat edited >"$note"
  assert_equal "$(found '{"query": "queue"}')" "The queue is Kafka"
  rm -r "$CACHE"
  assert_equal "$(found '{"query": "queue"}')" "The queue is Kafka"
  mkdir -p "$HOME/.config/memkit"
  echo nonsense >"$HOME/.config/memkit/config"
  assert_contains "$(found '{"query": "queue"}')" "line 1 is not NAME=value"
  echo "MEM_VAULT=$TMP/disk" >"$HOME/.config/memkit/config"
  assert_contains "$(call store '{"text": "The queue is NATS"}' 'j["action"] + " " + j["warnings"][0]')" "staged 1 change staged"
  mkdir "$TMP/disk"
  assert_equal "$(call store '{"text": "The cache is Valkey"}' 'j["action"]')" created
  grep -rq NATS "$TMP/disk"
}

@test "with --dry-run, a store changes nothing" {
  start --dry-run
  assert_equal "$(call store '{"text": "The queue is NATS"}' '[j["action"], j["dry_run"]]')" '["created", true]'
  [ ! -e "$HOME/.local" ]
}
