# What a session is told at its start, and after a compaction.
# shellcheck disable=SC2016  # the backticks are text

load support/sandbox
load support/hooks

start() { send claude-UserPromptSubmit hook_event_name=SessionStart "source=${1:-startup}" "${@:2}"; }

# many COUNT FIELDS: memories from a JSON object in which %s is a number.
many() {
  # shellcheck disable=SC2046,SC2059
  printf "$2\n" $(seq "$1") | mem-store --jsonl - --quiet
}

@test "a session starts with all that is in scope: critical rules, then preferences and the rest in turns" {
  repo other https://example.com/acme/other
  mem-store 'The other project is never rebased' --importance critical --quiet
  repo billing https://example.com/acme/billing
  mem-store 'Refunds go through the ledger' --importance high --quiet
  mem-store 'Prefers short answers' --quiet
  mem-store 'Production is read-only on Fridays' --importance critical --quiet
  mem-store 'Prefers what is still gated' --pending --quiet
  mem core --quiet
  block=$(start)
  assert_equal "$(texts "$block")" "Production is read-only on Fridays
Prefers short answers
Refunds go through the ledger"
  assert_contains "$block" '`mem-recall QUERY`'
  assert_equal "$(grep -c 'did not fit\|3 memories' <<<"$block" || true)" 0
}

@test "the briefing comes once, and again after a compaction, with or without an event for the start" {
  mem-store 'Prefers short answers' --quiet
  assert_contains "$(start)" "short answers"
  assert_equal "$(prompt 'short answers please')$(start resume)" ""
  assert_contains "$(start compact)" "short answers"
  assert_equal "$(prompt 'go on')" ""
  send claude-PreCompact
  assert_contains "$(prompt 'go on')" "short answers"
  assert_contains "$(SESSION=two prompt hello)" "short answers"
}

@test "what was said once comes newest first, and if it is unconfirmed only for 30 days" {
  mem-store --jsonl - --quiet <<'END'
{"text": "I prefer tea", "status": "unconfirmed"}
{"text": "I prefer coffee", "status": "unconfirmed", "updated": "90d"}
{"text": "I prefer tabs", "updated": "700d"}
END
  assert_equal "$(texts "$(start)")" $'I prefer tea\nI prefer tabs'
}

@test "preferences crowd out no fact or lesson, and an imported file none of the user's own" {
  repo billing https://example.com/acme/billing
  many 5 '{"text": "Own service %s has a port", "category": "fact", "updated": "100d"}'
  many 5 '{"text": "Own lesson %s is learnt", "kind": "lesson", "updated": "100d"}'
  for n in {1..300}; do echo "- Always name part $n plainly"; done >RULES.md
  mem import RULES.md --quiet
  assert_equal "$(briefed | head -10 | grep -c '^Own')" 10
  many 300 '{"text": "Prefers way %s", "category": "preference"}'
  assert_equal "$(briefed | grep -c '^Own') $(briefed | grep -c plainly || true)" "10 0"
}

@test "changing a memory's importance does not change its date" {
  echo '{"text": "Use British spelling", "updated": "2026-01-05"}' | mem-store --jsonl - --quiet
  mem edit "$(mem list --json | json 'j["results"][0]["id"]')" --importance low
  assert_contains "$(start)" "spelling (2026-01-05"
}

@test "an empty store still says how to search and store" {
  assert_contains "$(start)" '`mem-store TEXT --cues WORDS`'
}

@test "twenty preferences all fit, and what does not fit is counted" {
  many 20 '{"text": "Prefers way %s of doing a thing that takes a whole line or so to say in plain words", "category": "preference"}'
  many 200 '{"text": "Service %s listens on a port of its own"}'
  block=$(start)
  assert_equal "$(grep -c '^- \[preference\]' <<<"$block")" 20
  assert_contains "$block" "$((220 - $(grep -c '^- ' <<<"$block"))) more memories did not fit"
  [ "$(wc -c <<<"$block")" -le 7200 ]
  [ "$(MEM_BRIEFING_TOKENS=500 SESSION=two start | wc -c)" -le 2000 ]
  [ "$(MEM_BRIEFING_TOKENS=50000 SESSION=three start | wc -c)" -le 9501 ]
}

@test "when not all fit, what is about the work done here comes first" {
  repo billing https://example.com/acme/billing
  echo '{"text": "Dunning letters for overdue invoices go out weekly", "updated": "1d"}' | mem-store --jsonl - --quiet
  mem-store 'The checkout has no server rendering' --path web/shop --importance low --quiet
  many 400 '{"text": "Terraform module %s manages a bucket"}'
  assert_equal "$(start | grep -c 'Dunning\|checkout' || true)" 0
  for n in 1 2 3; do
    echo '{"role": "user", "content": "dunning letters and overdue invoices, part '$n'", "project": "'"$PWD"'"}' >"$TMP/s$n.jsonl"
    mem-capture "$TMP/s$n.jsonl" --extractor none --quiet
  done
  assert_equal "$(texts "$(SESSION=two start)" | head -1)" "Dunning letters for overdue invoices go out weekly"
  mkdir -p web/shop/cart && cd web/shop/cart
  assert_equal "$(texts "$(SESSION=three start)" | head -1)" "The checkout has no server rendering [for web/shop]"
}

@test "a sub-agent gets the critical rules alone" {
  mem-store 'Production is read-only on Fridays' --importance critical --quiet
  mem-store 'Prefers short answers' --quiet
  start >/dev/null
  assert_equal "$(texts "$(send claude-UserPromptSubmit hook_event_name=SubagentStart agent_id=a1)")" \
    "Production is read-only on Fridays"
}

@test "the user is told in one line" {
  mem-store 'Prefers short answers' --quiet
  assert_equal "$(payload claude-UserPromptSubmit hook_event_name=SessionStart | mem hook claude | json 'j["systemMessage"]')" \
    "memkit: briefed with 1 memory"
}
