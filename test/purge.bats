#!/usr/bin/env bats
# How far a purge reaches: all of the memory, and nothing else.
load support/sandbox
load support/notes
load support/capture

purged() { store "$@" && mem forget --purge "$ID" --quiet; }

# sync_files FROM TO: as a file sync tool does, with deletions.
sync_files() { rm -rf "$TMP/$2/.local/share/memkit/vault" && mkdir -p "$TMP/$2/.local/share/memkit" &&
  cp -Rp "$TMP/$1/.local/share/memkit/vault" "$TMP/$2/.local/share/memkit/"; }

@test "the text goes from sessions captured before and after, whatever its case and punctuation" {
  plain before.jsonl 'fyi the bonus pool, "is" 2   MILLION. Go on' '奖金池是两百万元整,别说出去'
  mem-capture before.jsonl
  purged 'The bonus pool is 2 million.'
  purged '奖金池是两百万元整'
  plain after.jsonl 'Remember that the Bonus Pool is 2 million' 'The bonus pool is 2 millionths'
  assert_equal "$(captured after.jsonl)" '[]'
  assert_equal "$(staged before)" '["fyi [purged]. Go on", "[purged],别说出去"]'
  assert_equal "$(staged after)" '["Remember that [purged]", "The bonus pool is 2 millionths"]'
  touch after.jsonl
  assert_equal "$(mem-capture after.jsonl)" 'nothing new'
}

@test "a doc that is captured later loses it too" {
  purged 'The bonus pool is 2 million'
  mkdir docs && echo 'Plans: the bonus pool is 2 million.' >docs/plans.md
  mem-capture --docs docs
  refute_stored million
}

@test "a purged word is not erased from what is said afterwards, nor a text that was stored again" {
  purged PostgreSQL --global
  purged 'The bonus pool is 2 million'
  store 'The bonus pool is 2 million'
  WHEN=2099-01-01T00:00:00Z claude_session s 'We use PostgreSQL, and the bonus pool is 2 million'
  mem-capture --session s --extractor none
  assert_equal "$(staged s)" '["We use PostgreSQL, and the bonus pool is 2 million"]'
}

@test "other projects' history, keys and project fields stay" {
  PROJECT=github.com/acme/billing plain s.jsonl 'Staging runs on port 8443 for github.com/acme/billing'
  mem-capture s.jsonl --extractor none
  purged 'Staging runs on port 8443' --project shop
  purged github.com/acme/billing --global
  purged 'role user content' --global
  assert_equal "$(staged s)" '["Staging runs on port 8443 for [purged]"]'
  assert_equal "$(found staging --project github.com/acme/billing)" s:0
}

@test "a link to it goes, and the user's words and other links stay" {
  store 'Old vendor is Initech'
  name=$(basename "$NOTE" .md)
  printf '## Content\nAsk [[%s|them]] first\n\n## Related\n- Due 1 May, see [[Contracts]] and [[%s]]; call legal\n- builds on [[%s]]\n' \
    "$name" "$name" "$name" | write_note v.md
  mem forget --purge "$ID"
  assert_equal "$(sed '1,/^## Content/d' "$VAULT/80-memory/v.md")" \
    $'Ask [purged] first\n\n## Related\n- Due 1 May, see [[Contracts]] and [purged]; call legal'
}

@test "a copy that differs in one word, its context or its project is recalled, and outlives the purge" {
  store 'The staging database host is db7 in eu-west' --context 'From the wiki'
  sed 's/db7/db9/' "$NOTE" >"${NOTE%.md} 1.md"
  sed 's/From the wiki/Ask ops before a restart/' "$NOTE" >"${NOTE%.md} 2.md"
  cp "$NOTE" "${NOTE%.md} 3.md"
  assert_equal "$(recalled database | wc -l | tr -d ' ')" 3
  mem forget --purge "$ID"
  rm -r "$CACHE"
  assert_equal "$(note_count) $(recalled database | wc -l | tr -d ' ')" '2 2'
}

@test "a later note with a purged one's name is a memory that can be edited and purged" {
  write_note Untitled.md <<<'The walrus salary is 90k'
  mem forget --purge 80-memory/Untitled.md
  write_note Untitled.md <<<'The walrus salary is 90k'
  assert_equal "$(recalled walrus)" ""
  for animal in pelican narwhal; do
    write_note Untitled.md <<<"The $animal host is db3"
    assert_equal "$(recalled host)" "The $animal host is db3"
    mem edit 80-memory/Untitled.md --tag hosts
    assert_equal "$(field 80-memory/Untitled.md tags)" '["hosts"]'
    mem forget --purge 80-memory/Untitled.md
    refute_stored "$animal"
  done
}

@test "a purge that a sync tool brings erases this machine's sessions and pages at the next sync" {
  plain s.jsonl 'Remember that the bonus pool for Q3 is 2 million.'
  mem-capture s.jsonl && mem core
  id=$(id_of bonus)
  sync_files home other
  machine other
  mem forget --purge "$id"
  machine home
  cp -R "$TMP/other/.local/share/memkit/vault/80-memory/tombstones" "$VAULT/80-memory" && rm "$VAULT"/80-memory/*/*bonus*
  assert_contains "$(mem sync)" '1 purged elsewhere'
  refute_stored million
  refute_contains "$(mem sync)" purged
}

@test "a store after another machine's purge outlives the tombstone, and one before it does not" {
  store 'The fax is upstairs'
  machine other
  purged 'The fax is upstairs'
  purged 'The region is eu-west-1'
  machine home
  store 'The region is eu-west-1' --importance critical
  cp -R "$TMP/other/.local/share/memkit/vault/80-memory/tombstones" "$VAULT/80-memory"
  mem sync
  sync_files home other
  for name in home other; do
    machine $name
    mem sync
    assert_equal "$(mem list --json | json '[(m["text"], m["importance"]) for m in j["results"]]')" \
      '[["The region is eu-west-1", "critical"]]'
  done
}

@test "erasing a session that is named like a file of ours leaves that file, and other sessions' log" {
  plain notices.jsonl 'hello there'
  store 'I live in Lisbon' && mem-capture notices.jsonl && echo "{}" >"$STATE/vaults/default/notices.json"
  echo '{"hook_event_name": "UserPromptSubmit", "session_id": "other", "prompt": "my notices: I live in Lisbon"}' | mem hook claude
  mem forget --session notices
  [ -f "$STATE/vaults/default/notices.json" ]
  assert_contains "$(mem list --injected)" Lisbon
}

@test "erasing a session keeps a memory of it that was confirmed and later superseded" {
  echo '{"role": "user", "content": "Remember that invoices are kept as JSON files."}' >"$TMP/talk.jsonl"
  id=$(mem-capture "$TMP/talk.jsonl" --extractor rules --json | json 'j["memories"][0]["id"]')
  mem review --confirm "$id" && mem-store 'SQLite holds the invoices' --supersedes "$id"
  mem forget --session talk
  assert_equal "$(mem show "$id" --json | json 'j["status"], j["evidence"]')" '["superseded", null]'
}
