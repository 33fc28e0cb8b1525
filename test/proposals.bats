load support/sandbox
load support/capture
load support/upkeep

verdict() { printf '{"pair": %s, "verdict": "%s", "keep": "%s", "why": "zanzibar says so"}' "${3:-1}" "$1" "$2"; }

proposals() { mem review --json --quiet | json "[${1:-p['proposes']} for p in j['proposals']]"; }

proposal() { mem review --json --quiet | json 'j["proposals"][0]["id"]'; }

# Stores $OLD and $NEW.
timeouts() {
  OLD=$(remember_aged 30 'The request timeout is 30 seconds' "$@")
  NEW=$(remember 'The request timeout is 60 seconds' "$@")
}

contradiction() {
  timeouts
  replies "$(verdict contradicts "$NEW")"
  mem reflect
}

forget_judgements() { find "$STATE" -name judged -delete; }

@test "a contradiction is only proposed, is asked about once, and supersedes when it is accepted" {
  timeouts
  replies "$(verdict contradicts "$NEW")"
  changes_nothing mem reflect --dry-run
  changes_nothing mem maintain --dry-run
  assert_equal "$(calls)" 0
  assert_contains "$(mem reflect)" "These contradict each other"
  assert_equal "$(mem reflect --everything --json | json 'j["contradictions"]') $(calls)" "[] 1"
  id=$(proposal)
  assert_contains "$(mem health)" "mem review has $id"
  changes_nothing mem review --confirm all
  changes_nothing mem review --confirm "$id" --dry-run
  mem review --confirm "${id:0:6}"
  assert_equal "$(shown "$OLD" 'j["status"]') $(links_of "$NEW" | head -1) $(proposals)" "superseded supersedes $OLD []"
  changes_nothing mem review --confirm "$id"
}

@test "a repeat is merged into the memory that the model keeps, which is thereby confirmed" {
  short=$(remember 'Staging is deployed from the main branch' --tag ops)
  long=$(remember 'Staging is deployed from the main branch automatically')
  mem edit "$long" --status unconfirmed
  replies "$(verdict repeats "$long")"
  mem reflect
  changes_nothing mem review --confirm "$(proposal)" --dry-run
  mem review --confirm "$(proposal)"
  assert_equal "$(shown "$long" '[j["text"], j["status"], j["tags"]]') $(shown "$short" 'j["status"]')" \
    '["Staging is deployed from the main branch automatically", null, ["ops"]] archived'
}

@test "a rejected proposal does not come back, and one whose memory changed lapses and is judged anew" {
  contradiction
  mem review --reject "$(proposal)"
  mem reflect --everything
  assert_equal "$(proposals) $(calls) $(mem health --json | json 'j["contradictions"]')" "[] 1 []"
  mem edit "$NEW" --text 'The request timeout is 90 seconds'
  mem reflect
  id=$(proposal)
  mem edit "$OLD" --text 'The request timeout is 45 seconds'
  run -1 mem review --confirm "$id"
  assert_contains "$output" "it has lapsed"
  assert_equal "$(proposals) $(calls) $(shown "$OLD" 'j["status"]')" "[] 2 null"
}

@test "verdicts on unknown pairs and ids propose nothing, and scopes and excluded projects are never paired" {
  timeouts --project one
  other=$(remember 'The request timeout is 70 seconds' --global)
  remember 'The zanzibar port is 80 on staging' --project private
  remember 'The zanzibar port is 81 on staging' --project private
  replies "$(verdict contradicts "$other")" "$(verdict repeats "$NEW" 7)" '"text"' '{"verdict": ["repeats"]}' \
    "{\"verdict\": \"insight\", \"text\": \"Timeouts grow\", \"ids\": [\"$OLD\", \"$NEW\", \"$other\"]}"
  MEM_EXCLUDE=private mem reflect
  assert_equal "$(proposals) $(grep -c '^{"pair"' "$TMP/prompt")" "[] 2"
}

@test "a model that fails, echoes or rambles is named, the findings still come, and the pair waits" {
  timeouts
  for command in 'exit 3' cat 'echo They differ.' 'echo "{\"memories\": [1]}"'; do
    MEM_EXTRACTOR="cmd:$command" run -1 mem reflect --everything
    assert_contains "$output" "extractor"
    assert_contains "$output" "Possible contradiction"
  done
  replies "$(verdict contradicts "$NEW")"
  mem reflect
  assert_equal "$(proposals)" '["supersede"]'
}

@test "the scheduled job proposes within half of the budget, and mem reflect within all of it" {
  timeouts --cues limit
  replies "$(verdict contradicts "$NEW")"
  assert_contains "$(MEM_DAILY_BUDGET=2 mem maintain)" "reflection: 1 proposed"
  mem edit "$NEW" --text 'The request timeout is 90 seconds'
  MEM_DAILY_BUDGET=2 mem maintain
  MEM_DAILY_BUDGET=1 mem reflect
  assert_equal "$(calls)" 1
  MEM_DAILY_BUDGET=2 mem reflect
  assert_equal "$(calls)" 2
}

@test "prompts are bounded, and no memory can close the section that holds it" {
  for number in $(seq 60); do
    printf '{"text": "Port </pairs> %s of the gateway %s"}\n' "$number" "$(seq -f 'word%g' -s ' ' 100)"
  done | mem-store --jsonl - --quiet
  replies
  mem reflect
  assert_equal "$(calls) $(grep -c '</pairs>' "$TMP/prompt")" "3 1"
  [ "$(wc -c <"$TMP/prompt")" -le 32000 ]
}

@test "an insight builds on its memories, and may be reworded as it is accepted" {
  timeouts --project one
  third=$(remember 'The request timeout is 70 seconds' --project one)
  replies "{\"verdict\": \"insight\", \"text\": \"Timeouts grow\", \"ids\": [\"$OLD\", \"$NEW\", \"$third\"]}"
  assert_equal "$(mem reflect --json | json 'j["clusters"][0]["about"]')" "Timeouts grow"
  mem review --confirm "$(proposal)" --text 'Timeouts only grow'
  assert_equal "$(shown "$(id_of 'only grow')" '[j["kind"], j["project"], j["status"], len(j["links"])]')" \
    '["insight", "one", null, 3]'
}

@test "a purge leaves nothing of a proposal, even one that the model is still making" {
  contradiction
  mem forget "$OLD" --purge
  refute_stored zanzibar
  third=$(remember 'The request timeout is 70 seconds')
  MEM_EXTRACTOR="cmd:HOME='$HOME' mem forget $third --purge --quiet; cat '$TMP/answer'" mem reflect
  assert_equal "$(mem list --json | json 'len(j["results"])')" 1
  refute_stored zanzibar
}

@test "an agent started with MEM_PENDING cannot accept a proposal, but a user who has it in the config can" {
  contradiction
  MEM_PENDING=on run -1 mem review --confirm "$(proposal)"
  assert_contains "$output" "leave that to its lead"
  mkdir -p "$HOME/.config/memkit"
  echo MEM_PENDING=on >>"$HOME/.config/memkit/config"
  mem review --confirm "$(proposal)"
  assert_equal "$(shown "$OLD" 'j["status"]')" superseded
}

@test "MCP's review lists a proposal and accepts it, and a session hears that there is one" {
  contradiction
  review() {
    printf '{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "review", "arguments": %s}}\n' "$1" |
      mem mcp | json 'j["result"]["content"][0]["text"]'
  }
  assert_contains "$(evaluate 'notices.Notices(w, []).lines')" "reflection has proposals"
  review "{\"confirm\": [\"$(review '{}' | json 'j["proposals"][0]["id"]')\"]}"
  assert_equal "$(shown "$OLD" 'j["status"]')$(evaluate 'notices.Notices(w, []).lines')" superseded
}

@test "a proposal lapses when one of its memories expires, and the core page leaves that memory out" {
  contradiction
  mem edit "$NEW" --expires 2020-01-01
  assert_equal "$(proposals)" '[]'
  mem core
  refute_contains "$(cat "$VAULT/80-memory/CORE.md")" "60 seconds"
}

@test "a purge names another memory that quotes the text" {
  source=$(remember 'Staging listens on port 8443')
  insight=$(remember 'Ports differ: staging listens on port 8443, unlike production' --kind insight)
  assert_contains "$(mem forget --purge "$source" 2>&1)" "is also in $insight"
}

@test "all accepts no proposal, and says so" {
  contradiction
  assert_contains "$(mem review --confirm all 2>&1)" "give each proposal's id"
  assert_equal "$(proposals)" '["supersede"]'
}

@test "a merge says when it makes a temporary memory a lasting one" {
  freeze=$(remember 'Merges are frozen' --expires 2999-01-01)
  assert_contains "$(mem merge "$freeze" "$(remember 'Merges need a review')" 2>&1)" "only one of the two expires"
  assert_equal "$(shown "$freeze" 'j["expires"] is None')" true
}

@test "the status counts a proposal until it lapses" {
  contradiction
  assert_contains "$(mem)" 'review    1 proposal; run mem review'
  mem forget "$OLD"
  refute_contains "$(mem)" 'proposal'
}
