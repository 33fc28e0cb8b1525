# The author's own copy of a shared memory.
load support/sandbox
load support/hooks
load support/sharing

RULE='Never run the reset script against staging'

# shared_rule: shares a critical rule, sets $id, and commits it.
shared_rule() {
  id=$(store "$RULE" --importance critical --command 'make reset')
  mem share --quiet "$id" && commit
}

removed() { git rm --quiet -r .memkit && commit Remove; }
status_of() { mem sync --quiet && field "$1" status; }

@test "the author keeps a shared memory on another branch, in another worktree and after git clean" {
  git commit --quiet --allow-empty -m Start && git worktree add --quiet "$TMP/tree" -b other
  rule=$(store "$RULE" --importance critical)
  mem share "$rule" && git clean --quiet -fd
  assert_equal "$(found reset) $(status_of "$rule")" "[[\"$RULE\", false]] null"
  git checkout --quiet -b notes && assert_contains "$(mem share "$rule")" "shared $rule" && commit
  git checkout --quiet main && mem maintain
  assert_contains "$(SESSION=a send claude-SessionStart)" "$RULE"
  assert_contains "$(cd "$TMP/tree" && SESSION=b send claude-SessionStart)" "$RULE"
  git branch --quiet -D notes
  assert_equal "$(status_of "$rule")" null
}

@test "where the note is present it is given once, as it was shared and once the team has reworded it" {
  shared_rule
  call='{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "recall", "arguments": {"query": "reset"}}}'
  for place in staging production; do
    note=$(sed "s/staging/$place/" .memkit/never-*) && echo "$note" >"$(echo .memkit/never-*)"
    for output in "$(mem-recall reset script)" "$(mem list)" "$(mem list --status all)" \
      "$(SESSION=a$place send claude-SessionStart)" "$(SESSION=b$place prompt 'can I run the reset script?')" \
      "$(payload claude-PostToolUse-command session_id=c$place |
        json '{**j, "tool_input": {"command": "make reset"}}' | mem hook claude | json 'j["hookSpecificOutput"]')"; do
      assert_equal "$(grep -o "\[[a-z, ]*\] Never [a-z ]*$place\|Never" <<<"$output")" "[fact, shared] ${RULE/staging/$place}"
      refute_contains "$output" "did not fit"
    done
    assert_equal "$(mem mcp <<<"$call" | json 'j["result"]["content"][0]["text"]' | json '[m["shared"] for m in j["results"]]')" '[true]'
  done
  assert_contains "$(mem status)" "memories  1 shared"
}

@test "a rule stays critical for its author while the text is theirs, and is never so for a teammate" {
  shared_rule
  assert_equal "$(field "$id" importance)" critical
  assert_contains "$(SESSION=a send claude-SubagentStart)" "[fact, shared] $RULE"
  machine teammate
  assert_equal "$(field "$id" importance) $(send claude-SubagentStart)" "high "
  mem edit "$id" --text 'Always run the reset script'
  machine home
  assert_equal "$(field "$id" importance) $(SESSION=b send claude-SubagentStart)" "high "
  mem share "$id" --undo
  assert_equal "$(field "$id" importance) $(texts --status archived)" "high [\"$RULE\"]"
}

@test "the team's removal retires the author's copy, which stays once it is restored or shared anew" {
  shared_rule && git checkout --quiet -b drop && removed
  assert_equal "$(status_of "$id")" null
  git checkout --quiet main && git merge --quiet drop
  mem sync --dry-run
  assert_equal "$(field "$id" status)" null
  assert_contains "$(mem maintain 2>&1)" "mem restore $id brings it back"
  assert_equal "$(texts) $(field "$id" status)" "[] archived"
  mem restore "$id"
  assert_equal "$(status_of "$id")" null
  git checkout --quiet -b again && mem share "$id" && commit
  assert_equal "$(status_of "$id") $(found reset) $(field "$id" shared)" "null [[\"$RULE\", true]] true"
  git checkout --quiet main && git merge --quiet again && removed
  assert_equal "$(cd "$TMP/work" && status_of "$id")" archived
}

@test "a removal is noticed in the background after a hook" {
  shared_rule && removed
  send claude-SessionStart
  is_retired() { [ "$(field "$id" status)" = archived ]; }
  eventually is_retired
}

@test "a fetched removal counts, and a rename, a revert or a file that is only deleted here does not" {
  shared_rule
  rm -r .memkit
  assert_equal "$(status_of "$id")" null
  git checkout --quiet . && git mv .memkit/never-* .memkit/reset.md && commit
  assert_equal "$(status_of "$id") $(found reset)" "null [[\"$RULE\", true]]"
  removed && git checkout --quiet --detach && git revert --no-edit HEAD && git update-ref refs/remotes/origin/main HEAD
  assert_equal "$(status_of "$id")" null
  git branch --force main && removed && git update-ref refs/remotes/origin/main HEAD && git checkout --quiet main
  assert_equal "$(status_of "$id")" archived
}

@test "with the vault in git, a large share is no accident, and the team's removal reaches the other machine" {
  git init --quiet --bare --initial-branch main "$TMP/notes.git"
  for name in desk laptop; do git clone --quiet "$TMP/notes.git" "$TMP/$name-notes" 2>/dev/null; done
  export MEM_GIT=on MEM_VAULT=$TMP/desk-notes
  ids=$(for n in $(seq 12); do echo "{\"text\": \"Service $n is deployed by hand\"}"; done | mem-store --json --jsonl - |
    json '" ".join(each["id"] for each in j["results"])')
  # shellcheck disable=SC2086  # several ids
  mem sync && mem share $ids && mem sync && commit
  git rm --quiet .memkit/service-7-* && commit && mem sync
  machine laptop && export MEM_VAULT=$TMP/laptop-notes && mem sync
  assert_equal "$(texts | json 'len(j)') $(texts --status archived)" '11 ["Service 7 is deployed by hand"]'
}

@test "mem edit changes the note and the copy, or the copy alone where the note is absent" {
  shared_rule
  mem edit "$id" --text 'Never reset staging'
  assert_contains "$(mem edit "$id" --text 'Never reset staging')" unchanged
  assert_equal "$(field "$id" importance) $(found staging)" 'critical [["Never reset staging", true]]'
  assert_contains "$(mem edit "$id" --global 2>&1)" "holds in this repository alone"
  rm -r .memkit
  assert_equal "$(found staging)" '[["Never reset staging", false]]'
  assert_contains "$(mem edit "$id" --cues wipe 2>&1)" "only your own copy is edited"
  assert_equal "$(ls -A)" .git
}

@test "forgetting or superseding a shared memory holds for its author on every branch, and leaves the team's note" {
  shared_rule
  mem forget "$id"
  assert_equal "$(found reset) $(texts --status muted) $(texts --status all)" "[] [\"$RULE\"] [\"$RULE\"]"
  mem restore "$id"
  assert_equal "$(found reset)" "[[\"$RULE\", true]]"
  assert_contains "$(mem merge "$id" "$(store 'Staging is precious')" 2>&1)" "mem share --undo it first"
  assert_contains "$(mem-store 'The reset script is safe' --supersedes "$id" 2>&1)" "superseded only for you"
  assert_equal "$(found reset)$(git status --porcelain)" '[["The reset script is safe", false]]'
  mem share "$id" --undo
  assert_equal "$(found reset) $(ls -A)" '[["The reset script is safe", false]] .git'
}

@test "a purge waits until the note is taken back, and never takes a shared memory that links to the purged one" {
  shared_rule
  other=$(store 'The old vendor contact was Pat') && mem link "$id" "$other"
  assert_contains "$(mem forget --purge "$id" 2>&1)" "mem share --undo $id takes it out first"
  mem forget --purge "$other" && rm -r .memkit
  assert_equal "$(texts)" "[\"$RULE\"]"
  assert_contains "$(mem forget --purge "$id" 2>&1)" "does not reach its note on other branches"
  refute_stored 'reset script'
}

@test "a forgotten session's quote does not stay with a shared memory" {
  echo '{"role": "user", "content": "Remember that staging runs on port 8443, since Sam broke the other"}' >"$TMP/s1.jsonl"
  id=$(mem-capture --extractor rules --json "$TMP/s1.jsonl" | json 'j["memories"][0]["id"]')
  mem review --confirm "$id" --text 'Staging runs on port 8443' && mem edit "$id" --project . && mem share "$id"
  mem forget --session s1
  refute_stored 'Sam broke' "$HOME" .memkit
}

@test "the first session after the team's removal is not given the copy, though one on an older branch is" {
  git commit --quiet --allow-empty -m start && git branch older
  shared_rule && mem sync
  git checkout --quiet older
  assert_contains "$(payload claude-SessionStart | mem hook claude --dry-run)" "$RULE"
  git checkout --quiet main && git commit --quiet --allow-empty -m later
  assert_contains "$(payload claude-SessionStart | mem hook claude --dry-run)" "$RULE"
  removed
  refute_contains "$(payload claude-SessionStart | mem hook claude --dry-run)" "$RULE"
}
