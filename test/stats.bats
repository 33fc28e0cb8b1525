#!/usr/bin/env bats
# mem stats, and the other places that say what memory was worth.

load support/sandbox
load support/capture
load support/hooks
load support/notes

setup() {
  sandbox
  repo shop https://example.com/acme/shop
}

stat() { mem stats --json "${@:2}" | json "$1"; }

@test "it counts the tokens that were injected, and the memories given most and never" {
  store 'Billing uses PostgreSQL'
  block=$(send claude-SessionStart)
  SESSION=two send claude-SessionStart
  mem-store 'Invoices are append-only' --quiet
  assert_equal "$(stat 'j["injected"]')" "{\"times\": 2, \"tokens\": $((${#block} * 2 / 4))}"
  assert_equal "$(stat '[(m["text"], m["times"]) for m in j["given_most"] + j["never_given"]]')" \
    '[["Billing uses PostgreSQL", 2], ["Invoices are append-only", 0]]'
  assert_contains "$(mem show "$ID")" "given:      2 times"
  assert_equal "$(stat 'j["injected"]["times"]' --since 2999-01-01)" 0
  repo other https://example.com/acme/other
  assert_equal "$(stat 'j["injected"]["times"]') $(stat 'j["injected"]["times"]' --all-projects)" "0 2"
}

@test "it counts what was spent and learnt, and week by week the repeats and the traps" {
  for day in 02 03 10; do
    export WHEN=2026-03-${day}T10:00:00Z
    claude_session "s$day" 'Can we add a regression test for this?' 'Added.'
    claude_tool "s$day" Read file_path="$PWD/docs/setup.md" 'File does not exist.' failed
  done
  answers 'Add a regression test with each fix|Can we add a regression test for this?'
  mem-capture --since 2026-01-01 --quiet
  assert_equal "$(stat '[j["spent"]["times"], j["spent"]["tokens"] > 500, j["learnt"]["memories"]]')" '[2, true, 1]'
  assert_equal "$(stat '[list(week.values()) for week in j["weeks"]]')" '[["2026-03-02", 2, 1, 1], ["2026-03-09", 1, 1, 1]]'
  assert_equal "$(stat 'len(j["weeks"])' --since 2026-03-09)" 1
  assert_contains "$(mem stats)" "3×  Add a regression test with each fix"
  assert_contains "$(mem stats)" "2026-03-09         1  █ 1"
  assert_contains "$(mem show "$(id_of regression)")" "said:       in 3 sessions"
}

@test "with nothing stored it shows zeros" {
  assert_contains "$(mem stats)" "about 0 tokens in 0 model calls"
}

@test "--explain says why each match was held back" {
  mem-store 'Use US English everywhere' --cues 'spelling naming docs comment' --quiet
  mem-store 'The Quokka deploy freeze holds' --expires 2020-01-01 --quiet
  store 'The Quokka deploy needs the VPN' && mem edit "$ID" --status muted
  explained() { mem-recall --inject --explain "$1"; }
  assert_contains "$(explained 'rename the summary function and fix the comment parser in billing')" \
    "(Use US English everywhere): it matches only comment, "
  assert_contains "$(explained 'Quokka deploy')" "it expired after 2020-01-01"
  assert_contains "$(explained 'Quokka deploy')" "it is muted"
  assert_equal "$(explained zeppelin)" "no memory matches any word of the prompt"
  assert_equal "$(mem-recall --inject --explain --json 'Quokka deploy' | json 'len(j["held_back"])')" 2
}
