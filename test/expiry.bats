# Memories with a last day.

load support/sandbox
load support/hooks
load support/capture

store() { mem-store "$@" --json | json 'j["id"]'; }
state() { mem show "$1" --json | json '[j["expires"], j["stale"]]'; }
day() { python3 -c 'import datetime as d, sys; print(d.date.today() + d.timedelta(int(sys.argv[1])))' "$1"; }

@test "a memory holds through its last day, and an edit moves or clears that day" {
  id=$(store 'Merges are frozen' --expires "$(day 0)")
  assert_equal "$(state "$id")" "[\"$(day 0)\", []]"
  mem edit "$id" --expires 2020/1/5 --quiet
  assert_equal "$(state "$id")" '["2020-01-05", ["expired after 2020-01-05"]]'
  assert_contains "$(cat "$VAULT"/80-memory/facts/*.md)" 'expires: 2020-01-05'
  mem edit "$id" --expires '' --quiet
  assert_equal "$(state "$id")" '[null, []]'
}

@test "a day that the calendar lacks is refused" {
  for bad in 2027-02-30 soon 7d 27-01-01 2027-13-01; do
    run mem-store 'Merges are frozen' --expires "$bad"
    assert_status 2
    assert_contains "$output" "expires must be a day of the calendar, as 2027-01-31, not '$bad'"
  done
  assert_equal "$(mem list)" ""
}

@test "the last day comes through JSON Lines, an export and an import" {
  id=$(echo '{"text": "Merges are frozen", "expires": "2020-01-05"}' | mem-store --jsonl - --json | json 'j["results"][0]["id"]')
  mem export >"$TMP/all.json"
  machine other
  echo '[{"text": "The lift is out", "expires": "2020-02-01"}]' >"$TMP/plain.json"
  mem import "$TMP/all.json" --quiet
  mem import "$TMP/plain.json" --quiet
  assert_equal "$(mem list --json | json 'sorted(m["expires"] for m in j["results"])')" '["2020-01-05", "2020-02-01"]'
}

@test "a date typed into a note counts, and one that is no date is reported and can be mended" {
  store 'Something else'
  printf -- '---\nid: one\nexpires: 2020-1-5T10:00\n---\nOne\n' >"$VAULT/80-memory/one.md"
  printf -- '---\nid: two\nexpires: 10 March\n---\nTwo\n' >"$VAULT/80-memory/two.md"
  assert_equal "$(state one)" '["2020-01-05", ["expired after 2020-01-05"]]'
  assert_contains "$(state two)" "its expires, '10 March', is not a date"
  mem edit two --expires 2999-03-10 --quiet
  assert_equal "$(state two)" '["2999-03-10", []]'
}

@test "an expired memory holds again once it is stored again, or merged with one that lasts" {
  id=$(store 'Merges are frozen' --expires 2020-01-05)
  store 'Merges are frozen'
  assert_equal "$(state "$id")" '[null, []]'
  brief=$(store 'No merging this week' --expires 2020-01-05)
  mem merge "$brief" "$id" --quiet
  assert_equal "$(state "$brief")" '[null, []]'
}

@test "an expired memory is in no block and takes no slot, while recall and list show it with a mark" {
  repo billing https://example.com/acme/billing
  for name in Alpha Bravo Delta; do
    store "$name froze merges of invoice templates" --expires 2020-01-05 --importance critical --command make
  done
  store 'Lapsed lift repairs' --expires 2020-01-05
  store 'Make needs a tty' --command make --importance low --expires "$(day 0)"
  briefing=$(send claude-SessionStart)
  assert_contains "$briefing" 'Make needs a tty'
  assert_equal "$(grep -c 'froze\|Lapsed\|did not fit' <<<"$briefing")" 0
  assert_equal "$(SESSION=a send claude-SubagentStart)" ""
  export MEM_BRIEFING_TOKENS=0
  assert_equal "$(SESSION=b prompt 'who froze merges of invoice templates')" ""
  assert_equal "$(mem-recall --inject 'who froze merges of invoice templates')" ""
  call=$(SESSION=c payload claude-PostToolUse-command | json '{**j, "tool_input": {"command": "make"}}' | mem hook claude)
  assert_contains "$call" 'Make needs a tty'
  refute_contains "$call" froze
  assert_contains "$(mem-recall 'Alpha froze')" '[fact, expired 2020-01-05] Alpha froze'
  assert_contains "$(mem list)" '[fact, expired 2020-01-05] Lapsed'
}

@test "the extractor is told the session's date, and only a real day that it gives is kept" {
  WHEN=2020-01-02T12:00:00Z claude_session s "Merges are frozen until Friday, and the lift is out for a while"
  answers
  echo '{"memories": [{"text": "Merges are frozen", "evidence": "Merges are frozen until", "expires": "2020-01-03"},
    {"text": "The lift is out", "evidence": "the lift is out for", "expires": "soon"}]}' >"$TMP/answer"
  TZ=UTC mem-capture --session s --quiet
  assert_contains "$(cat "$TMP/prompt")" '"session": "Thu 2020-01-02"'
  assert_equal "$(state "$(id_of frozen)")$(state "$(id_of lift)")" '["2020-01-03", ["expired after 2020-01-03"]][null, []]'
}
