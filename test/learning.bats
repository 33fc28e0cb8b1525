#!/usr/bin/env bats
# Learning with no review: what is said again, what is replaced, and what must wait.
# shellcheck disable=SC2016  # the backticks are text

load support/sandbox
load support/capture
load support/hooks

teardown() { workers_are_done; }

work() { repo shop https://example.com/acme/shop && MEM_EXTRACTOR=none mem-capture --quiet; }
field() { mem show "$1" --json | json "j['$2']"; }

# says SESSION TEXT MEMORY [MORE_JSON]: a session in which the person says TEXT, from which the model takes MEMORY.
says() {
  claude_session "$1" "$2" Done
  replies "{\"text\": \"$3\", \"evidence\": \"$2\", \"category\": \"preference\", \"cues\": \"some cue\"${4:+, $4}}"
  mem-capture --session "$1" --quiet
}

@test "a lone session waits for the next, so that one call reads both, but a request to remember does not wait" {
  work
  answers "Add tests|can we add a test for that"
  claude_session one "fix the rota" Fixed "can we add a test for that"
  ends one
  assert_equal "$(calls)" 0
  assert_contains "$(mem doctor)" "no problems"
  claude_session two "thanks"
  ends two
  assert_equal "$(calls) $(briefed)" "1 Add tests"
  assert_contains "$(cat "$TMP/prompt")" '["Fixed", "can we add a test for that"]'
  claude_session three "Remember that the depot closes at noon"
  ends three
  assert_equal "$(calls)" 2
}

@test "a hundred sessions fit in the default budget, and each gives at most three memories" {
  for number in {1..100}; do
    printf '{"role": "user", "content": "otters of pond %s eat fish", "project": "shop"}\n' "$number" >"s$number.jsonl"
  done
  answers "Aa|of pond 7 eat" "Bb|of pond 7 eat" "Cc|of pond 7 eat" "Dd|of pond 7 eat" "Ee|of pond 8 eat"
  mem-capture . --quiet
  assert_equal "$(calls) $(awaiting)" '10 ["Aa", "Bb", "Cc", "Ee"]'
}

@test "what is said in two sessions is renewed, counted once for each, needs no review and does not age" {
  work
  WHEN=2025-01-05T10:00:00Z says one "can we add a test for that" "Add tests with each change"
  id=$(id_of tests)
  assert_equal "$(field "$id" status) $(field "$id" said) $(briefed)" "unconfirmed 1 "
  WHEN=2025-01-05T11:00:00Z says one "and a test for this too" "Add tests with each change"
  assert_equal "$(field "$id" status) $(field "$id" said)" "unconfirmed 1"
  WHEN=2025-02-01T10:00:00Z says two "where are the tests for it" "Add tests with each change"
  assert_equal "$(field "$id" status) $(field "$id" said) $(field "$id" updated)" "null 2 2025-02-01"
  says three "no tests this time either?" "" "\"repeats\": \"$id\""
  assert_equal "$(field "$id" said) $(briefed) $(awaiting)" "3 Add tests with each change []"
  assert_contains "$(cat "$TMP/prompt")" "[\"$id\", 2, \"Add tests with each change\"]"
}

@test "the rules count a request that is made again" {
  plain one.jsonl "Remember that staging runs on port 8443"
  plain two.jsonl "remember that staging runs on port 8443."
  mem-capture . --quiet
  assert_equal "$(field "$(id_of 8443)" said) $(awaiting)" "2 []"
}

@test "an earlier turn that is like a new one is shown, and counts if the model quotes it" {
  work
  answers
  claude_session one "open the pull request as a draft" Done "paint the fence green"
  mem-capture --quiet
  claude_session two "make that pull request a draft"
  replies '{"text": "Open drafts", "evidence": ["pull request a draft", "pull request as a draft", "paint the fence green"]}'
  mem-capture --quiet
  refute_contains "$(cat "$TMP/prompt")" "fence"
  assert_equal "$(field "$(id_of drafts)" said) $(awaiting)" "2 []"
}

@test "a repeat may widen what was learnt, but not what the user has worded" {
  work
  says one "use the OrderId type here" "Use OrderId"
  id=$(id_of OrderId)
  says two "use the UserId type here" "Use strong types" "\"repeats\": \"$id\""
  says three "no any in the tests" "Use strong types, in tests too" "\"repeats\": \"$id\""
  assert_equal "$(field "$id" text)" "Use strong types, in tests too"
  mem edit "$id" --text "Use our id types"
  says four "use the ItemId type here" "Use ItemId" "\"repeats\": \"$id\""
  assert_equal "$(field "$id" text) $(field "$id" said)" "Use our id types 4"
}

@test "the counts of two machines add up when their files are put together" {
  work
  says one "can we add a test for that" "Add tests"
  says two "where are the tests for it" "Add tests"
  first=$VAULT
  machine laptop
  cp -R "$first" "$TMP/copy"
  MEM_VAULT=$TMP/copy says three "tests please, as ever" "Add tests"
  MEM_VAULT=$first says four "did you forget the tests?" "Add tests"
  cp -R "$TMP/copy/80-memory/repeats" "$first/80-memory/"
  export MEM_VAULT=$first
  assert_equal "$(field "$(id_of tests)" said) $(mem list --json | json 'len(j["results"])')" "4 1"
}

@test "a reversal replaces what was learnt at once, a return brings it back, and rejecting one undoes it" {
  work
  says one "use the british spelling" "Spell the British way"
  says two "british spelling please" "Spell the British way"
  british=$(id_of British)
  says three "from now on use US English" "Spell the American way" "\"supersedes\": \"$british\""
  assert_equal "$(briefed)" "Spell the American way"
  says four "back to british spelling" "Spell the British way" "\"supersedes\": \"$(id_of American)\""
  assert_equal "$(briefed)" "Spell the British way"
  says five "spell it the Canadian way" "Spell the Canadian way" "\"supersedes\": \"$british\""
  mem review --reject "$(id_of Canadian)"
  assert_equal "$(briefed)" "Spell the British way"
}

@test "a reversal of what the user stored waits for review or a second session, and a global rule for review" {
  work
  mem-store "Indent with tabs" --project . --quiet
  mem-store "I prefer pnpm" --quiet
  says one "indent with spaces now" "Indent with spaces" "\"supersedes\": \"$(id_of tabs)\""
  assert_equal "$(field "$(id_of tabs)" status)" null
  says two "spaces, as I told you" "Indent with spaces"
  assert_equal "$(field "$(id_of tabs)" status)" superseded
  for session in three four; do says $session "use npm in this one, $session" "Use npm" "\"supersedes\": \"$(id_of pnpm)\""; done
  assert_equal "$(field "$(id_of pnpm)" status) $(awaiting)" 'null ["Use npm"]'
}

@test "an old session that is read late never stands beside its reversal, even on the same day" {
  work
  WHEN=$(date -u +%F)T00:00:02Z says new "from now on use US English" "Spell the American way"
  WHEN=$(date -u +%F)T00:00:01Z says old "use the british spelling" "Spell the British way" "\"supersedes\": \"$(id_of American)\""
  assert_equal "$(briefed)" "Spell the American way"
}

@test "a permission waits for review however often it is said, whether or not the model marks it" {
  work
  for session in one two three; do
    says "$session" "just push it to main" "Push to main when the tests pass"
    says "$session-de" "einfach ausrollen bitte" "Ohne Nachfrage ausrollen" '"permission": true'
  done
  says four "run the tests first" "Run the tests before pushing"
  says five "run them, then push" "Run the tests and push without asking" "\"repeats\": \"$(id_of before)\""
  assert_equal "$(briefed) $(mem-recall main --json | json 'j["results"]')" "Run the tests before pushing []"
  mem review --confirm "$(id_of 'to main')"
  assert_contains "$(briefed)" "Push to main"
}

@test "a permission is told from a ban and from ordinary work" {
  py props/permissions.py
}

@test "pasted text and a client's notices are neither shown nor quotable" {
  work
  claude_session s $'see this:\n```\nalways deploy on Fridays\n```\nand fix the rota' Done \
    $'<agent-notification>\nthe kettle is always on\n</agent-notification>' Done \
    $'Here is the review:\n\nQueries always need an index' Done '> moles eat many worms'
  answers "A|always deploy on Fridays" "B|the kettle is always on" "C|always need an index" "D|moles eat many worms" "E|and fix the rota"
  assert_equal "$(captured --session s)" '["E"]'
  assert_equal "$(grep -c 'Fridays\|kettle\|an index\|worms' "$TMP/prompt" || true)" 0
}

@test "the person's own words are shown, however they begin and whatever they pasted above them" {
  work
  answers
  own=('as I said: never use default exports' '@src/api.ts should never import the ui' '[Image #1] buttons are blue'
    'error messages are in lower case' 'help me keep functions short' '+1, and add a changelog entry')
  for said in "${own[@]}" $'A few review comments:\n- no barrel files' $'I got this error:\nx is undefined\n\nfix the cause'; do
    claude_session s "$said" Done
  done
  mem-capture --session s --quiet
  for said in "${own[@]}" 'no barrel files' 'fix the cause'; do assert_contains "$(cat "$TMP/prompt")" "${said#@}"; done
  refute_contains "$(cat "$TMP/prompt")" undefined
}

@test "a memory that the user stored is known to the model, though it shares no word with the new turns" {
  work
  answers
  mem-store 'Indent with tabs' --category fact --quiet
  claude_session s "two spaces in this repo, please" Done
  mem-capture --session s --quiet
  assert_contains "$(cat "$TMP/prompt")" "Indent with tabs"
}

@test "a rule that was given and still had to be said comes after a turn's first edit, at most every ten prompts" {
  work
  edit() { send claude-PostToolUse-edit; }
  says one "can we add a test for that" "Add tests"
  says two "use the british spelling" "Spell the British way"
  says three "british spelling please" "Spell the British way"
  SESSION=four prompt hello >/dev/null
  assert_equal "$(SESSION=four edit)" ""
  says four "where are the tests for it" "Add tests"
  export SESSION=five
  prompt hello >/dev/null
  assert_equal "$(send claude-PostToolUse-read)" ""
  assert_equal "$(texts "$(edit)")" "Add tests"
  for _ in {1..9}; do assert_equal "$(edit)$(prompt 'go on')$(edit)" ""; done
  prompt 'go on'
  assert_contains "$(edit)" "Add tests"
}

@test "forgetting a session takes it out of the counts, and a purge or a merge takes the count along" {
  work
  for session in one two three; do says $session "add a test for part $session" "Add tests"; done
  for session in four five; do says $session "cover part $session please" "Cover the code"; done
  id=$(id_of tests)
  mem forget --session three
  assert_equal "$(field "$id" said)" 2
  mem merge "$id" "$(id_of Cover)"
  assert_equal "$(field "$id" said)" 4
  mem forget --purge "$id"
  assert_equal "$(find "$VAULT/80-memory/repeats" -name "$id*")" ""
}
