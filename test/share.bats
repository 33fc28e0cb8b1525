# mem share and its undo, and the checks on every write into .memkit/.
# shellcheck disable=SC2154  # bats sets stderr
load support/sandbox
load support/hooks
load support/fakes
load support/mirror
load support/sharing

@test "sharing copies a note into the repository, with its author and nothing personal, and commits nothing" {
  private=$(store 'The lead is slow to review' --global)
  id=$(echo "{\"text\": \"Invoices are append-only\", \"cues\": \"ledger\", \"paths\": [\"src\"], \"session\": \"s-1\", \
\"evidence\": \"never touch them\", \"mem0_id\": \"row-1\", \"builds_on\": \"$private\"}" | mem-store --json --jsonl - |
    json 'j["results"][0]["id"]')
  before=$(snapshot "$VAULT")
  assert_contains "$(mem share "$id" --dry-run)" "dry run: shared $id"
  assert_equal "$(snapshot "$VAULT") $(git status --porcelain)" "$before "

  assert_equal "$(mem share "$id" --json | json 'j["action"], j["shared"], j["id"]')" "[\"shared\", true, \"$id\"]"
  note=$(cat .memkit/invoices-are-append-only-*.md)
  assert_contains "$note" "author: First Author"
  assert_contains "$note" "cues: ledger"
  for personal in s-1 "never touch" row-1 slow-to-review; do refute_contains "$note" "$personal"; done
  assert_contains "$(cat .memkit/README.md)" "plain Markdown"
  assert_equal "$(git status --porcelain)" "?? .memkit/"
  assert_equal "$(found ledger)" '[["Invoices are append-only", true]]'
  assert_contains "$(mem share "$id")" "unchanged $id"
}

@test "undo gives the vault its note back byte for byte, and leaves the repository as it was" {
  id=$(store 'Invoices are append-only')
  note=$(field "$id" path)
  sed 's/^type: memory/&\nmine: 3 # my own key/' "$note" >"$TMP/note" && cp "$TMP/note" "$note"
  mem share "$id"
  mem share "$id" --undo --dry-run
  assert_equal "$(field "$id" shared)" true
  assert_contains "$(mem share "${id:0:8}" --undo)" "unshared $id"
  assert_equal "$(cat "$note") $(ls -A)" "$(cat "$TMP/note") .git"
  assert_contains "$(mem share "$id" --undo)" "unchanged $id"
}

@test "undo keeps what the team has changed, on this machine and on one that never had the note" {
  id=$(store 'Invoices are append-only')
  mem share "$id" && mem edit "$id" --text 'Invoices and refunds are append-only' && commit
  for name in home other; do
    machine "$name" && git checkout --quiet .
    mem share "$id" --undo
    assert_equal "$(found refunds) $(field "$id" author)" '[["Invoices and refunds are append-only", false]] null'
  done
}

@test "what is global, unconfirmed, retired, secret or another project's is refused, and then nothing is shared" {
  good=$(store 'Invoices are append-only')
  refused() {
    run --separate-stderr mem share "$good" "$1"
    assert_status 1
    assert_contains "$stderr" "$2"
    assert_equal "$(ls -A)" .git
  }
  refused "$(store 'I prefer tabs' --global)" "it is global"
  refused "$(store 'The queue is Kafka' --project example.com/other/shop)" "belongs to example.com/other/shop"
  refused "$(store 'Refunds take a day' --pending)" "it is pending"
  id=$(store 'Refunds take a week') && mem edit "$id" --status unconfirmed && refused "$id" "it is unconfirmed"
  mem forget "$id" && refused "$id" "it is archived"
  key=AKIA$(printf 'IOSFODNN7QWERTYU')
  refused "$(store "The deploy key is $key")" "holds a secret"
  id=$(store 'The bucket is in Ireland') && echo "Its key is $key" >>"$(field "$id" path)"
  refused "$id" "holds a secret"
  id=$(store 'The cache is Redis') && printf '%s\n' '## Mine' '%% and I hate it %%' >>"$(field "$id" path)"
  refused "$id" "comment that Obsidian hides"
  cd "$TMP/work"
  assert_contains "$(mem share "$good" 2>&1)" "in no git repository"
}

@test "a dry run prints what would go, which has no path of this machine" {
  id=$(store 'Invoices are append-only' --path "$HOME/private/plan" --path src)
  printf '%s\n' '## Mine' 'The auditor asked for it' >>"$(field "$id" path)"
  output=$(mem share "$id" --dry-run 2>&1)
  assert_contains "$output" $'## Mine\nThe auditor asked for it'
  assert_contains "$output" "the other sections of $id go with it"
  refute_contains "$output" private
}

@test "no note is put into a folder that is full, nor one that is too large to be recalled" {
  id=$(store 'Invoices are append-only')
  large=$(seq -s ' ' 15000) && large=$(store "$large" --context "$large")
  assert_contains "$(mem share "$large" 2>&1)" "larger than the limit of 100,000 bytes"
  mkdir .memkit && (cd .memkit && seq 4999 | xargs touch)
  assert_contains "$(mem share "$id" 2>&1)" "would hold more files than the limit of 5,000"
  assert_equal "$(field "$id" shared)" false
}

@test "a note that was muted, taken back and shared again is heard" {
  id=$(store 'Invoices are append-only')
  mem share "$id" && mem forget "$id" && mem share "$id" --undo && mem share "$id"
  assert_equal "$(found invoices)" '[["Invoices are append-only", true]]'
}

@test "no allow rule covers sharing, and an agent under the gate cannot share" {
  mkdir "$HOME/.claude" && mem setup claude
  refute_contains "$(cat "$HOME/.claude/settings.json")" share
  id=$(store 'Invoices are append-only')
  assert_contains "$(MEM_PENDING=on mem share "$id" 2>&1)" "cannot share"
}

@test "a folder that git ignores is pointed out" {
  echo '.memkit/' >.gitignore
  assert_contains "$(mem share "$(store 'Invoices are append-only')" 2>&1)" "git ignores .memkit/"
}

@test "mem edit cannot put into the repository what mem share would refuse, also in a dry run" {
  id=$(store 'Invoices are append-only') && mem share "$id"
  theirs lock 'Migrations need the advisory lock' 'id: m-0123456789ab'
  before=$(snapshot .memkit "$VAULT")
  for name in "$id" m-0123; do
    assert_contains "$(mem edit "$name" --context 'Odd. %%Sam did it%%' 2>&1)" "comment that Obsidian hides"
    assert_contains "$(mem edit "$name" --title '%% Sam' --dry-run 2>&1)" "comment that Obsidian hides"
    assert_contains "$(mem edit "$name" --text "The key is AKIA$(printf IOSFODNN7QWERTYU)" 2>&1)" "holds a secret"
    assert_contains "$(mem edit "$name" --command "$HOME/bin/reset now" 2>&1)" "holds a path in $HOME"
    assert_contains "$(MEM_PENDING=on mem edit "$name" --tag db 2>&1)" "MEM_PENDING"
  done
  assert_contains "$(mem edit m-0123 --importance critical 2>&1)" "never critical"
  assert_equal "$(snapshot .memkit "$VAULT")" "$before"
}

@test "a path outside the repository stays in the author's copy" {
  id=$(store 'Invoices are append-only') && mem share "$id"
  # shellcheck disable=SC2088  # as an agent would pass it
  mem edit "$id" --path "$HOME/hr/sam.md" --path '~/hr' --path ../hr --path '{src,/srv/hr}' --path src
  refute_stored /hr .memkit
  assert_equal "$(field "$id" paths)" '["src"]'
  mem share "$id" --undo
  assert_equal "$(field "$id" paths | json 'len(j)')" 5
}

@test "what is saved in an editor is checked too, and a refused draft is kept" {
  id=$(store 'Invoices are append-only') && mem share "$id"
  # by_hand SCRIPT: edits with sed.
  by_hand() {
    # shellcheck disable=SC2016  # the editor's own argument
    printf '#!/bin/sh\nsed "%s" "$1" >"$1.new" && mv "$1.new" "$1"\n' "$1" >"$TMP/bin/editor" && chmod +x "$TMP/bin/editor"
    TMPDIR=$TMP/work EDITOR=editor on_a_terminal '' mem edit "$id" 2>&1
  }
  assert_contains "$(by_hand 's/^Invoices/%%ugh%% &/')" "your draft is $TMP/work/"
  assert_contains "$(by_hand 's/^sync_targets.*/evidence: my own words/')" "evidence would mean something only in your vault"
  assert_equal "$(grep -rl 'ugh\|own words' "$TMP/work" | grep -c .)" 2
  assert_equal "$(grep -l 'ugh\|own words' .memkit/*)" ""
  assert_contains "$(by_hand 's/^Invoices/Refunds/')" "updated $id"
  assert_equal "$(texts)" '["Refunds are append-only"]'
  rm -r .memkit
  assert_equal "$(texts)" '["Refunds are append-only"]'
}

@test "the author's copy stays in Mem0, and a repository's notes never reach it" {
  start_fake_mem0
  id=$(store 'Invoices are append-only')
  theirs lock 'Migrations need the advisory lock' 'mem0_id: row-1'
  mem share "$id" && mem sync
  assert_layers_agree 1
  assert_equal "$(found invoices)" '[["Invoices are append-only", true]]'
}
