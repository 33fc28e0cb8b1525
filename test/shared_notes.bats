# Reading, editing and muting a repository's shared notes.
load support/sandbox
load support/hooks
load support/sharing

@test "every way of reading gives shared notes beside the person's own, marked" {
  own=$(store 'The ledger runs on PostgreSQL')
  id=$(store 'Ledger migrations need the advisory lock' --path db --command 'make migrate' --importance critical)
  mem share "$id"
  assert_equal "$(found ledger)" '[["Ledger migrations need the advisory lock", true], ["The ledger runs on PostgreSQL", false]]'
  assert_equal "$(found ledger advisory lock --limit 1)" '[["Ledger migrations need the advisory lock", true]]'
  for output in "$(mem-recall advisory)" "$(mem list)" "$(mem show "$id")" "$(mem-recall --inject 'ledger advisory lock')" \
    "$(SESSION=a send claude-SessionStart)" "$(SESSION=b send claude-SubagentStart)" \
    "$(SESSION=c MEM_BRIEFING_TOKENS=0 prompt 'what is in db/schema.sql?')"; do
    assert_contains "$output" "[fact, shared]"
  done
  assert_contains "$(SESSION=d send claude-SessionStart)" "not from the user"
  assert_contains "$(mem list --injected)" "$id"
  assert_contains "$(mem health --limit 5)" "$id (shared, .memkit/"
  assert_equal "$(field "$id" path)" "$(echo "$PWD"/.memkit/ledger-*)"
  assert_equal "$(field "$own" shared)" false
  call='{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "recall", "arguments": {"query": "advisory"}}}'
  assert_contains "$(mem mcp <<<"$call")" "$id"
}

@test "a tool call brings a shared lesson once" {
  theirs lesson 'Run make migrate with LOCK=1' 'kind: lesson' 'commands: [make migrate]'
  call() {
    payload claude-PostToolUse-command | json '{**j, "tool_input": {"command": "make migrate"}}' | mem hook claude
  }
  assert_contains "$(call)" "[lesson, shared] Run make migrate with LOCK=1"
  assert_equal "$(call)" ""
}

@test "edit changes a shared note in place and not the vault, and other verbs say what to do instead" {
  own=$(store 'The ledger runs on PostgreSQL')
  theirs lock 'Migrations need the advisory lock' 'id: m-0123456789ab' 'project: elsewhere # as typed'
  before=$(snapshot "$VAULT")
  mem edit m-0123 --importance high --tag db
  assert_contains "$(cat .memkit/lock.md)" $'project: elsewhere # as typed\nimportance: high'
  assert_contains "$(mem edit m-0123 --global 2>&1)" "holds in this repository alone"
  for output in "$(mem merge "$own" m-0123 2>&1)" "$(mem link "$own" m-0123 2>&1)" "$(mem forget --purge m-0123 2>&1)" \
    "$(mem-store 'No lock is needed' --supersedes m-0123 2>&1)"; do
    assert_contains "$output" "is shared through the repository"
  done
  assert_equal "$(snapshot "$VAULT")" "$before"
}

@test "a switch of branch, a pull and a worktree show in the next command, also among many notes" {
  for n in $(seq 260); do theirs "note-$n" "Service $n listens on port $((7000 + n))"; done
  commit && git checkout --quiet -b other
  theirs note-130 'Service 130 listens on port 9999' && rm .memkit/note-131.md && commit
  for _ in 1 2 3; do
    git checkout --quiet main
    assert_contains "$(texts)" '"Service 130 listens on port 7130", "Service 131 '
    git checkout --quiet other
    assert_contains "$(texts)" '"Service 130 listens on port 9999", "Service 132 '
  done
  git worktree add --quiet "$TMP/tree" main
  assert_equal "$(cd "$TMP/tree" && found 9999 7130)" '[["Service 130 listens on port 7130", true]]'
  assert_equal "$(found 9999 7130)" '[["Service 130 listens on port 9999", true]]'
}

@test "where a shared note and the person's own may conflict, their own comes first" {
  mem-store --jsonl - <<<'{"text": "The gateway listens on port 7300", "updated": "2020-01-01"}'
  theirs port 'The gateway listens on port 9999'
  block=$(mem-recall --inject 'which port does the gateway listen on?')
  assert_contains "$(sed -n 2p <<<"$block")" 7300
  assert_contains "$block" "may conflict; the first is the user's own."
  assert_equal "$(mem health --json | json 'len(j["contradictions"])')" 1
}

@test "what a person and the team both know is given once" {
  theirs a 'Invoices are append-only' && theirs b 'Invoices are append-only'
  assert_equal "$(found invoices)" '[["Invoices are append-only", true]]'
  id=$(store 'Invoices are append-only')
  assert_equal "$(found invoices) $(texts)" '[["Invoices are append-only", false]] ["Invoices are append-only"]'
  mem edit "$id" --cues ledger && mem share "$id"
  assert_equal "$(found invoices) $(found ledger)" '[["Invoices are append-only", true]] [["Invoices are append-only", true]]'
  mem share "$id" --undo
  assert_equal "$(field "$id" cues) $(grep -l append-only .memkit/*)" $'ledger .memkit/a.md\n.memkit/b.md'
}

@test "forget mutes a shared note on all of a person's machines, and changes nothing in the repository" {
  theirs lock 'Migrations need the advisory lock' 'id: m-0123456789ab' 'importance: critical' 'paths: [db]'
  commit
  assert_contains "$(mem forget m-0123)" "muted m-0123456789ab"
  assert_contains "$(mem forget m-0123)" "unchanged"
  assert_equal "$(git status --porcelain)$(grep -rl advisory "$VAULT")" ""
  desk=$VAULT && machine laptop && mkdir -p "$VAULT" && cp -R "$desk/80-memory" "$VAULT"
  assert_equal "$(found advisory) $(texts) $(texts --status muted)" '[] [] ["Migrations need the advisory lock"]'
  refute_contains "$(prompt 'do migrations in db/up.sql need the advisory lock?')$(send claude-SubagentStart)" Migrations
  mem restore m-0123
  assert_equal "$(found advisory)" '[["Migrations need the advisory lock", true]]'
}

@test "a shared note is stale once its file is gone" {
  echo code >old.py && theirs old 'The parser is slow' 'paths: [old.py]' && commit
  git rm --quiet old.py && commit
  mem maintain
  assert_equal "$(mem health --json | json 'j["stale"][0]["reasons"]')" '["old.py is gone"]'
}

@test "in a week of two people on three machines, each has all the shared memories and none of the other's own" {
  for name in code notes; do git init --quiet --bare --initial-branch main "$TMP/$name.git"; done
  # on MACHINE: the first person has a desk and a laptop, whose vaults meet through git.
  on() {
    machine "$1"
    [ -d "$HOME/code" ] || git clone --quiet "$TMP/code.git" "$HOME/code" 2>/dev/null
    export MEM_GIT=off MEM_VAULT=$VAULT
    if [ "$1" != teammate ]; then
      [ -d "$HOME/notes" ] || git clone --quiet "$TMP/notes.git" "$HOME/notes" 2>/dev/null
      export MEM_GIT=on MEM_VAULT=$HOME/notes
    fi
    cd "$HOME/code" && git config user.name "$1" && git config pull.rebase false
    git remote set-url origin "$ORIGIN" && git config "url.$TMP/code.git.insteadOf" "$ORIGIN"
  }
  pull() { git pull --quiet --no-edit origin main; }
  land() { commit && pull && git push --quiet origin HEAD:main; }

  on desk && echo code >app.py && commit && git push --quiet origin main
  store 'I prefer tabs' && store 'The reviews of my teammate are slow'
  invoices=$(store 'Invoices are append-only') && mem sync
  on laptop && mem sync && git checkout --quiet -b invoices
  mem share "$invoices" "$(store 'CI runs on Fridays')"
  on teammate && git checkout --quiet -b refunds && store 'I prefer spaces' && store 'I am looking for another job' --project .
  refunds=$(store 'Refunds take 2 days') && mem share "$refunds" "$(store 'CI runs on Fridays')"
  on laptop && land && mem sync
  on teammate && land

  on desk && pull && mem sync && mem edit "$refunds" --text 'Refunds take 3 days' && land
  on teammate && mem edit "$refunds" --text 'Refunds take 5 days' && commit
  run pull
  assert_status 1
  assert_contains "$(mem-recall refunds 2>&1)" "resolve the conflict"
  git checkout --quiet --ours .memkit && land

  for name in desk laptop; do
    on "$name" && pull && mem sync
    assert_equal "$(texts)" '["CI runs on Fridays", "I prefer tabs", "Invoices are append-only", "Refunds take 5 days", "The reviews of my teammate are slow"]'
    assert_equal "$(field "$invoices" shared) $(field "$invoices" author)" "true laptop"
    assert_equal "$(grep -rl Refunds "$MEM_VAULT/80-memory")" ""
  done
  on teammate
  assert_equal "$(texts)" '["CI runs on Fridays", "I am looking for another job", "I prefer spaces", "Invoices are append-only", "Refunds take 5 days"]'
  assert_equal "$(git log --all --patch | grep -c 'prefer\|slow\|another job')" 0
}
