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

@test "a reworded memory's earlier texts go too, from sessions before and after, and on the machine that reworded it" {
  plain before.jsonl 'fyi the bonus pool is 2 million' && mem-capture before.jsonl
  store 'The bonus pool is 2 million' && mem edit "$ID" --text 'Ask finance about bonuses'
  sync_files home other
  machine other
  mem edit "$ID" --text 'Ask Kim about bonuses'
  plain talk.jsonl 'just ask finance about bonuses' && mem-capture talk.jsonl
  mem forget --purge "$ID"
  plain after.jsonl 'again, ask finance about bonuses' && mem-capture after.jsonl
  refute_stored 'finance about'
  machine home
  sync_files other home && mem sync
  assert_equal "$(staged before)" '["fyi [purged]"]'
  refute_stored million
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

LONG='Marguerite Okonkwo is being dismissed at the end of the quarter, so route all of her open reviews to the platform team until then'

# filler COUNT: that many characters of other words.
filler() { python3 -c 'import sys; print(("go on and " * 99)[: int(sys.argv[1]) - 1] + " ", end="")' "$1"; }

# prompted SESSION TEXT
prompted() {
  printf '{"hook_event_name": "UserPromptSubmit", "session_id": "%s", "cwd": "%s", "prompt": "%s"}' "$1" "$PWD" "$2" | mem hook claude
}

# cut_copies: leave the start of $LONG in the log of prompts, a title, a command, an error and a saved hand-off.
cut_copies() {
  store 'Prefers short answers' && prompted s "Remember that $LONG"
  claude_session s "$(filler 190)$LONG" "$(filler 330)$LONG"
  claude_tool s Bash "command=git commit -m '$(filler 320)$LONG'" "error: $(filler 120)$LONG" failed
  claude_title s "$(filler 130)$LONG"
  mem resume --save
}

# old_tombstone TEXT: as memkit 0.1 wrote one.
old_tombstone() {
  store "$1" --dry-run
  printf -- '---\ntype: memory-tombstone\nid: %s\nkey: %s\n---\n\nThis memory was purged.\n' "$ID" "$ID" | write_note "tombstones/$ID.md"
}

@test "copies that were cut short lose it, however little of it they hold" {
  cut_copies
  prompted t "$(filler 96)$LONG"
  purged "$LONG"
  refute_stored Okonkwo "$STATE" "$CACHE" "$VAULT"
  assert_contains "$(cat "$VAULT"/80-memory/episodes/*)" 'go on and [purged]…'
}

@test "cut copies lose it on another machine, and in a session that is captured later" {
  cut_copies
  machine other
  purged "$LONG"
  machine home
  cp -R "$TMP/other/.local/share/memkit/vault/80-memory/tombstones" "$VAULT/80-memory"
  mem sync
  refute_stored Okonkwo "$STATE" "$CACHE" "$VAULT"
  prompted later "$LONG" && claude_session later "$LONG"
  claude_tool later Bash "command=git commit -m '$(filler 320)$LONG'"
  mem-capture
  refute_stored Okonkwo "$STATE" "$CACHE" "$VAULT"
}

@test "a sentence that only opens alike stays, and so does another memory's line in an episode" {
  store 'Marguerite Okonkwo is being promoted' --episode
  plain s.jsonl 'Marguerite Okonkwo is being promoted…'
  mem-capture s.jsonl --extractor none
  purged "$LONG"
  assert_equal "$(staged s)" '["Marguerite Okonkwo is being promoted…"]'
  assert_contains "$(cat "$VAULT"/80-memory/episodes/*)" 'is being promoted'
}

@test "a page's quote of the memory that absorbed it loses it" {
  store 'Reviews take two days' && keep=$ID
  store "$LONG"
  mem merge "$keep" "$ID" && mem core
  mem forget --purge "$ID"
  refute_stored Okonkwo
}

@test "a purge while the vault is away reaches its hand-offs at the next sync" {
  named_vault
  store 'Prefers short answers' && claude_session s "$LONG" && mem resume --save
  mv "$TMP/disk" "$TMP/away"
  store "$LONG"
  assert_contains "$(mem forget --purge "$ID" 2>&1)" 'while it is away'
  mv "$TMP/away" "$TMP/disk"
  mem sync && mem sync
  refute_stored Okonkwo "$VAULT"
}

@test "an imported statement goes under any heading, and the headings that its neighbours share stay" {
  repo billing git@example.com:acme/billing.git
  claude_session s 'fyi Jordan is on a plan: route reviews to Kim' 'See Step 1: people and their roles' 'and Kim leaves in May'
  mem-capture --extractor none
  printf '# Handbook\n## Step 1: people and their roles\n- Jordan is on a plan: route reviews to Kim\n- The release train leaves on Tuesdays\n' >CLAUDE.md
  printf '## A long heading about who comes and who goes this year\n- Kim leaves in May\n' >>CLAUDE.md
  mem import CLAUDE.md
  mem forget --purge "$(id_of Jordan)" "$(id_of 'in May')"
  assert_equal "$(staged s)" '["fyi [purged]", "See Step 1: people and their roles", "and [purged]"]'
  assert_contains "$(recalled train)" 'leaves on Tuesdays'
}

@test "other memories that hold it stay as they are, and are named with the command, in any status, case or script" {
  store 'Hinweis: ÄRGER MIT ÖZLEM IM BÜRO, sagt Kim' && capitals=$ID
  store '注意奖金池是两百万元整' && archived=$ID && mem forget "$ID"
  store 'Ask first' --context 'Ärger mit Özlem im Büro' --project shop && in_context=$ID
  store 'Ärger mit dem Drucker im Büro'
  store 'Ärger mit Özlem im Büro' && first=$ID
  store '奖金池是两百万元整'
  run -0 mem forget --purge "$first" "$ID"
  assert_contains "$output" "also in $capitals, $archived, $in_context; reword each with mem edit, or run mem forget --purge $capitals $archived $in_context"
  assert_equal "$(field "$capitals" text)" 'Hinweis: ÄRGER MIT ÖZLEM IM BÜRO, sagt Kim'
}

@test "a purged word does not keep out a later memory that uses it" {
  purged PostgreSQL --global
  WHEN=2099-01-01T00:00:00Z claude_session s 'Remember that billing runs on PostgreSQL 16.'
  assert_contains "$(captured --session s)" 'PostgreSQL 16'
}

@test "a purge by memkit 0.1 reaches titles, commands and the middle of a sentence" {
  repo billing git@example.com:acme/billing.git
  old_tombstone 'The Lisbon office (floor 2) is being closed.'
  old_tombstone '奖金池是两百万元整'
  claude_session s 'fyi the lisbon  office (floor 2) is being closed so move' '注意奖金池是两百万元整啊' 'The Lisbon office is open'
  claude_tool s Bash 'command=git commit -m "The Lisbon office (floor 2) is being closed, drop it"'
  claude_title s 'Why the Lisbon office (floor 2) is being closed'
  mem-capture --extractor none
  refute_stored 'being closed' "$STATE" "$CACHE"
  assert_contains "$(staged s)" '["fyi [purged] so move", "注意[purged]啊", "The Lisbon office is open"'
}

@test "what memkit 0.2 let back in after a purge by 0.1 goes at the first sync" {
  repo billing git@example.com:acme/billing.git
  claude_session s 'plan the move' && claude_title s 'The Lisbon office is being closed' && mem-capture
  old_tombstone 'The Lisbon office is being closed.'
  printf '\n%s ' "$ID" >"$STATE/vaults/default/stage/followed-purges" && rm "$STATE/vaults/default/migrations"
  mem sync
  refute_stored 'being closed' "$STATE" "$CACHE"
  refute_contains "$(mem sync)" purged
}

@test "erasing a session keeps what was merged from it into a memory that stays" {
  plain talk.jsonl 'Remember that invoices are kept as JSON files.' ok 'Remember that refunds take five days.' ok 'Remember that the fax is upstairs.'
  mem-capture talk.jsonl
  id=$(id_of JSON)
  store 'Invoices are append only' --global
  mem review --confirm "$id" && mem merge "$ID" "$id" && mem merge "$(id_of 'five days')" "$(id_of upstairs)"
  mem forget --session talk
  assert_contains "$(field "$ID" text)" 'JSON files'
  assert_equal "$(mem show "$id" --json | json 'j["status"], j["evidence"]')" '["archived", null]'
  refute_stored upstairs
}

@test "a machine that has only a session's hand-off erases it, by the start of its id, and again" {
  claude_session monday-talk 'draft the letter that dismisses Marguerite' && mem resume --save
  sync_files home other
  machine other
  mem forget --session monday --dry-run
  assert_contains "$(mem resume monday)" Marguerite
  assert_contains "$(mem forget --session monday 2>&1)" 'on your other machines'
  refute_stored Marguerite
  mem forget --session monday
}

@test "the cut copies that a purge by memkit 0.2 missed go with the upgrade" {
  store 'Prefers short answers' && prompted s "Remember that $LONG" && prompted s "$(filler 200)"
  claude_session s "$(filler 190)$LONG" "$(filler 500)" "Remember that $LONG" && mem resume --save
  mkdir copies && cp "$VAULT"/80-memory/episodes/* "$STATE/vaults/default/injected.log" copies
  purged "$LONG"
  replace_in copies/*.md "Remember that $LONG" 'Remember that [purged]'
  cp copies/*.md "$VAULT/80-memory/episodes" && cp copies/injected.log "$STATE/vaults/default"
  rm "$STATE/vaults/default/migrations"
  assert_contains "$(mem list --injected)" 'Remember that [purged]'
  refute_stored Okonkwo "$STATE" "$VAULT"
  assert_contains "$(cat "$VAULT"/80-memory/episodes/*)" "Goal: $(filler 190)[purged]"
}

@test "rewording a memory that holds a purged text leaves it in no earlier text, file name or link" {
  store 'Dana is leaving in March, so ask Lee about billing' && holder=$ID
  store 'Lee works on Mondays' --builds-on "$holder" && linking=$ID
  purged 'Dana is leaving in March'
  path=$(mem edit "$holder" --text 'Ask Lee about billing' --json | json 'j["path"]')
  assert_contains "$(cat "$path")" 'Ask Lee about billing'
  assert_contains "$path" /ask-lee-about-billing-
  assert_contains "$(mem show "$linking")" 'Ask Lee about billing'
  for trace in 'Dana is' dana-is; do refute_stored "$trace" "$STATE" "$CACHE" "$VAULT"; done
  assert_equal "$(find "$VAULT" -name 'dana*')" ""
}

@test "the text goes where it touches an escape of a command or a URL" {
  purged 'Pat is in hospital in Graz'
  plain s.jsonl 'printf "Notes\nPat is in\thospital in Graz\n"' 'see ?q=Pat%20is%20in%20hospital%20in%20Graz'
  mem-capture s.jsonl
  refute_stored hospital "$STATE" "$CACHE"
}
