# shellcheck disable=SC2030,SC2031  # each test sets its own ID
load support/sandbox
load support/fakes

setup() {
  sandbox
  REMOTE=$TMP/remote.git
  git init --quiet --bare --initial-branch main "$REMOTE"
  export MEM_GIT=on
}

# on NAME: act as that machine, whose vault is a folder with a space in its name inside a clone of the remote.
on() {
  machine "$1"
  CLONE=$HOME/clone
  export MEM_VAULT="$CLONE/my vault"
  NOTES=$MEM_VAULT/80-memory
  [ -d "$CLONE" ] || git clone --quiet "$REMOTE" "$CLONE" 2>/dev/null
  mkdir -p "$MEM_VAULT"
}

g() { git -C "$CLONE" "$@"; }
store() { mem-store --json --global "$@" | json 'j["id"]'; }
field() { mem show "$1" --json | json "j['$2']"; }
texts() { mem list --all-projects --json | json 'sorted(each["text"] for each in j["results"])'; }
note_count() { find "$NOTES" -name '*.md' | wc -l | tr -d ' '; }
pushed() { git -C "$REMOTE" log --all --patch; }
offline() { mv "$REMOTE" "$REMOTE.away"; }
online() { mv "$REMOTE.away" "$REMOTE"; }
sync_on() { for name in "$@"; do on "$name" && mem sync --quiet || return; done; }
commit_file() { echo "$2" >"$CLONE/$1" && g add "$1" && g commit --quiet -m "Write $1" -- "$1"; }
replace_in() { sed "s/$2/$3/" "$1" >"$TMP/edited" && cp "$TMP/edited" "$1"; }

assert_converged() {
  assert_equal "$(git -C "$TMP/a/clone" rev-parse 'HEAD:my vault')" "$(git -C "$TMP/b/clone" rev-parse 'HEAD:my vault')"
  for name in a b; do assert_equal "$(git -C "$TMP/$name/clone" status --porcelain -- 'my vault')" ""; done
}

# Both machines have one memory, $ID.
share_one() {
  on a
  ID=$(store 'Billing uses PostgreSQL' --category decision --tag billing)
  sync_on a b
}

@test "setup --git makes a repository, and sync commits there with no remote and no identity" {
  unset MEM_GIT GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL
  git config --global user.useConfigOnly true
  before=$(snapshot "$HOME")
  mem setup --git --dry-run
  assert_equal "$(snapshot "$HOME")" "$before"
  run -0 mem setup --git
  assert_contains "$output" "make a git repository in $VAULT"
  run -0 --separate-stderr mem setup --git
  assert_equal "$output" "nothing to change"
  store 'Billing uses PostgreSQL'
  run -0 mem sync
  assert_contains "$output" "git: 1 committed"
  assert_equal "$(git -C "$VAULT" status --porcelain)" ""
  mem setup --git off
  store 'Search uses Tantivy'
  mem sync
  assert_equal "$(git -C "$VAULT" rev-list --count HEAD)" 1
}

@test "memories travel both ways in a straight history, and a second sync changes nothing" {
  share_one
  store 'Search uses Tantivy'
  sync_on b a
  assert_equal "$(texts)" '["Billing uses PostgreSQL", "Search uses Tantivy"]'
  assert_converged
  assert_equal "$(g status --short --branch)" "## main...origin/main"
  assert_equal "$(g rev-list --count HEAD)" 2
  before=$(snapshot "$NOTES" "$REMOTE" && g rev-parse HEAD)
  run -0 mem sync
  assert_contains "$output" "git: nothing to do"
  assert_equal "$(snapshot "$NOTES" "$REMOTE" && g rev-parse HEAD)" "$before"
}

@test "a dry run says what would travel, and changes nothing" {
  share_one
  store 'Search uses Tantivy'
  sync_on b
  on a
  store 'Deploys run on Fridays'
  before=$(snapshot "$CLONE" "$REMOTE" "$STATE")
  run -0 mem sync --dry-run
  assert_contains "$output" "git: 1 committed, 1 pushed, 1 branch to pull from"
  assert_equal "$(snapshot "$CLONE" "$REMOTE" "$STATE")" "$before"
}

@test "the user's commits, staged and unstaged work neither change nor travel" {
  on a
  commit_file diary.md 'private commit'
  echo 'private staged' >"$CLONE/staged.md" && g add staged.md
  echo 'private unstaged' >>"$CLONE/diary.md"
  echo 'private untracked' >"$MEM_VAULT/untracked.md"
  own=$(g rev-parse HEAD) before=$(g diff && g diff --cached)
  for text in 'Billing uses PostgreSQL' 'Search uses Tantivy'; do store "$text" && mem sync; done
  assert_contains "$(pushed)" "Search uses Tantivy"
  refute_contains "$(pushed)" private
  assert_equal "$(g diff && g diff --cached)" "$before"
  assert_equal "$(g rev-parse HEAD^)" "$own"
  g push --quiet
}

@test "others' files stay out of the work tree, and the user's own pull then merges or rebases cleanly" {
  share_one
  commit_file theirs.md 'from b' && g push --quiet
  on a
  commit_file mine.md 'from a'
  for importance in high low; do mem edit "$ID" --importance "$importance" && mem sync; done
  [ ! -e "$CLONE/theirs.md" ]
  sync_on b
  mem edit "$ID" --importance critical
  sync_on b
  on a
  cp -R "$CLONE" "$TMP/copy"
  git -C "$TMP/copy" pull --quiet --rebase
  g pull --quiet --no-rebase --no-edit
  g push --quiet
  assert_equal "$(field "$ID" importance) $(cat "$CLONE/theirs.md")" "critical from b"
  assert_equal "$(git -C "$TMP/copy" rev-parse 'HEAD^{tree}')" "$(g rev-parse 'HEAD^{tree}')"
}

@test "two machines that store offline converge, with one note for the same text in two categories" {
  on a && on b && offline
  for name in a b; do
    on "$name"
    store "Only machine $name knows this"
    ID=$(store 'Billing uses PostgreSQL' --tag "from-$name" --context "Said on $name." \
      --category "$([ "$name" = a ] && echo fact || echo decision)")
    run -1 mem sync
    assert_contains "$output" "committed here, but not pulled or pushed"
    assert_equal "$(g status --porcelain)" ""
  done
  online
  sync_on a b a
  assert_converged
  assert_equal "$(note_count)" 3
  assert_equal "$(mem show "$ID" --json | json 'sorted(j["tags"] + j["context"].split("\n\n"))')" \
    '["Said on a.", "Said on b.", "from-a", "from-b"]'
  on b
  assert_equal "$(g status --short --branch)" "## main...origin/main"
}

@test "two machines that also share a Mem0 end with one row and one note for each memory" {
  start_fake_mem0
  on a && on b && offline
  for name in a b; do
    on "$name"
    empty_mem0 # so that each machine's note gets another mem0_id
    store "Only machine $name knows this"
    ID=$(store 'Billing uses PostgreSQL')
  done
  online
  sync_on a b a b
  assert_converged
  assert_equal "$(note_count) $(mem0_rows | json 'len(j)')" "3 3"
  assert_contains "$(mem0_rows)" "$(field "$ID" mem0_id)"
}

@test "the lowest mem0_id and the earliest date win when both machines made the note" {
  for name in a b; do
    on "$name"
    ID=$(store 'Billing uses PostgreSQL')
  done
  replace_in "$(field "$ID" path)" '^mem0_id:' 'mem0_id: a1'
  on a
  replace_in "$(field "$ID" path)" '^mem0_id:' 'mem0_id: b2'
  replace_in "$(field "$ID" path)" '^created:.*' 'created: 2020-02-02'
  sync_on a b a
  assert_converged
  assert_equal "$(note_count) $(field "$ID" mem0_id) $(field "$ID" created)" "1 a1 2020-02-02"
}

@test "a captured memory that the other machine stored on purpose ends up confirmed" {
  on a
  ID=$(store 'Billing uses PostgreSQL')
  on b
  mem-store --jsonl - <<<'{"text": "Billing uses PostgreSQL", "status": "unconfirmed", "source": "auto-capture", "project": null}'
  sync_on b a b
  assert_equal "$(note_count) $(field "$ID" status) $(field "$ID" source)" "1 null explicit"
}

@test "a reversal on one machine stands, although a repeat on the other had settled the old rule" {
  python3 -I -B - "$ROOT/lib" <<'PY'
import sys
sys.path.insert(0, sys.argv[1])
from memkit.memory import Memory
from memkit.sync.git.versions import merge
from memkit.vault.note import render
was = Memory(id="m-0123456789ab", text="Indent with tabs", status="unconfirmed", created="2026-01-01", updated="2026-01-01")
settled, reversed_ = was.but(status="", learnt_as="abc", updated="2026-01-05"), was.but(status="superseded")
for sides in (was, settled, reversed_), (was, reversed_, settled):
    (text,) = merge(*({"80-memory/facts/tabs.md": render(each)} for each in sides)).values()
    assert "status: superseded" in text, text
PY
}

@test "a hand-written note without dates is joined with an edit, and gets no false date" {
  share_one
  echo 'Tea is at four' >"$NOTES/tea.md"
  sync_on b a
  mem edit "$NOTES/tea.md" --tag office
  on b
  echo 'Tea is at five' >"$NOTES/tea.md"
  sync_on a b a
  assert_converged
  assert_equal "$(field "$NOTES/tea.md" text) $(field "$NOTES/tea.md" tags)" 'Tea is at five ["office"]'
  refute_contains "$(cat "$NOTES/tea.md")" 'created: 19'
}

@test "edits to different fields are joined, across a move, and the user's own lines are kept" {
  share_one
  path=$(field "$ID" path)
  printf '\n## Mine\nA section of my own\n' >>"$path"
  mv "$path" "$NOTES/moved.md"
  mem edit "$ID" --tag money
  on a
  mem edit "$ID" --text 'Billing uses PostgreSQL 17' --tag sql
  sync_on a b a
  assert_converged
  assert_equal "$(note_count) $(field "$ID" path)" "1 $NOTES/moved.md"
  assert_equal "$(field "$ID" text) $(field "$ID" tags)" 'Billing uses PostgreSQL 17 ["billing", "money", "sql"]'
  assert_contains "$(cat "$NOTES/moved.md")" "A section of my own"
}

@test "when both machines change the text, both texts are kept and one is recalled" {
  share_one
  mem edit "$ID" --text 'Billing uses MySQL'
  on a
  mem edit "$ID" --text 'Billing uses SQLite'
  sync_on a b a b
  assert_converged
  assert_equal "$(note_count) $(texts)" '2 ["Billing uses SQLite"]'
  assert_contains "$(grep -rl 'uses MySQL' "$NOTES")" "(conflicted copy "
  run -0 mem sync
  assert_contains "$output" "keep one of the two"
}

@test "a purge beats an edit, an edit beats a deletion, and a deletion alone travels" {
  share_one
  edited=$(store 'Search uses Tantivy') deleted=$(store 'Deploys run on Fridays')
  store 'The office is in Lyon'
  sync_on b a
  mem forget --purge "$ID"
  rm "$(field "$edited" path)" "$(field "$deleted" path)"
  on b
  mem edit "$ID" --importance high
  mem edit "$edited" --importance high
  sync_on a b a
  assert_converged
  assert_equal "$(texts)" '["Search uses Tantivy", "The office is in Lyon"]'
  refute_stored PostgreSQL "$NOTES"
}

@test "a purge that arrives leaves no trace in pages, episodes, sessions or indexes, until the text is stored again" {
  share_one
  doomed=$(store 'the vault opens with zanzibar')
  mem-store --global --episode 'the vault opens with zanzibar'
  echo '{"role": "user", "content": "As you know, the vault opens with zanzibar these days"}' >talk.jsonl
  mem-capture talk.jsonl --quiet
  mem-recall --history vault
  mem core
  sync_on b a
  mem forget --purge "$doomed"
  sync_on a b
  refute_stored zanzibar "$NOTES" "$STATE" "$CACHE"
  store 'the vault opens with zanzibar'
  sync_on b a
  assert_converged
  assert_equal "$(texts)" '["Billing uses PostgreSQL", "the vault opens with zanzibar"]'
}

@test "a note with a secret is held back, even once the user commits it, and travels when it is clean" {
  share_one
  path=$(field "$ID" path)
  secret=$(py support/planted.py | json 'j[0][2]')
  py support/planted.py | json 'j[0][1]' >>"$path"
  g commit --quiet -am 'Write by hand'
  mv "$path" "$NOTES/moved.md"
  store 'Search uses Tantivy'
  run -0 mem sync
  assert_contains "$output" "moved.md is held back from git: it holds a secret"
  run -1 mem doctor
  assert_contains "$output" "moved.md is held back"
  on a
  mem edit "$ID" --importance high
  sync_on a b
  refute_contains "$(pushed)" "$secret"
  grep -vF -- "$secret" "$NOTES/moved.md" >"$TMP/clean" && cp "$TMP/clean" "$NOTES/moved.md"
  sync_on b a
  assert_converged
  assert_equal "$(note_count) $(field "$ID" importance) $(field "$ID" path)" "2 high $NOTES/moved.md"
}

@test "no note that memkit redacted is held back" {
  on a
  py support/planted.py | json '"\n".join(__import__("json").dumps({"text": each[1]}) for each in j)' | mem-store --jsonl -
  assert_equal "$(mem sync --json | json 'j["git"]["held_back"]')" 0
}

@test "generated pages, hidden files and symbolic links stay here" {
  share_one
  printf -- '---\ntype: memory-page\n---\nstays here\n' >"$NOTES/CORE.md"
  echo 'stays here' | tee "$NOTES/.draft.md" >"$TMP/outside.md"
  ln -s "$TMP/outside.md" "$NOTES/link.md"
  mem sync
  assert_equal "$(git -C "$REMOTE" ls-tree -r main | wc -l | tr -d ' ')" 1
  rm "$NOTES/.draft.md" "$NOTES/link.md"
  mem core
  assert_equal "$(g status --porcelain)" ""
}

@test "an unreadable note is not a deletion, and an emptied folder is restored" {
  share_one
  store 'Search uses Tantivy'
  sync_on b
  before=$(git -C "$REMOTE" rev-parse main)
  printf 'caf\351\n' >>"$(field "$ID" path)"
  run -0 mem sync
  assert_contains "$output" "held back from git: it is not UTF-8"
  rm -r "${NOTES:?}"/*
  run -0 mem sync
  assert_contains "$output" "restored 2 missing notes"
  rm -r "$NOTES"
  run -1 mem sync
  assert_equal "$(git -C "$REMOTE" rev-parse main)" "$before"
}

@test "a push that loses a race is merged and tried again" {
  share_one
  store 'Search uses Tantivy'
  on a
  store 'Deploys run on Fridays'
  # shellcheck disable=SC2016  # the hook expands it
  printf '#!/bin/sh\nrm "$0"\nHOME="%s" MEM_VAULT="%s" mem sync\n' "$TMP/b" "$TMP/b/clone/my vault" >"$CLONE/.git/hooks/pre-push"
  chmod +x "$CLONE/.git/hooks/pre-push"
  sync_on a b
  assert_converged
  assert_equal "$(note_count)" 3
}

@test "a remote that refuses pushes can still be followed, with no false conflict" {
  share_one
  commit_file theirs.md 'from b' && g push --quiet
  git -C "$TMP/a/clone" config remote.origin.pushurl "$TMP/nowhere"
  for text in 'Billing uses MySQL' 'Billing uses SQLite'; do
    on b
    mem edit "$ID" --text "$text"
    sync_on b
    on a
    run -1 mem sync
    assert_contains "$output" "committed here, but not pushed"
    assert_equal "$(note_count) $(texts)" "1 [\"$text\"]"
  done
  g config --unset remote.origin.pushurl
  sync_on a b
  assert_converged
}

@test "in the middle of the user's merge, or on a branch that the remote lacks, nothing is pushed" {
  share_one
  store 'Search uses Tantivy'
  g rev-parse HEAD >"$CLONE/.git/MERGE_HEAD"
  before=$(snapshot "$CLONE")
  run -1 mem sync
  assert_contains "$output" "in the middle of a merge"
  assert_equal "$(snapshot "$CLONE")" "$before"
  rm "$CLONE/.git/MERGE_HEAD"
  g checkout --quiet -b draft
  run -1 mem sync
  assert_contains "$output" "origin/draft does not exist"
  refute_contains "$(pushed)" Tantivy
}

@test "in the middle of a cherry-pick or a revert nothing is pushed, with reftable too where git has it" {
  export GIT_DEFAULT_REF_FORMAT=reftable
  share_one
  commit_file mine one && commit_file mine two
  store 'Search uses Tantivy'
  for operation in cherry-pick revert; do
    run -1 git -C "$CLONE" "$operation" HEAD~
    g add mine
    run -1 mem sync
    assert_contains "$output" "in the middle of a $operation"
    g "$operation" --abort
  done
  refute_contains "$(pushed)" Tantivy
}

@test "line endings follow the repository's rules, odd names travel, and a caller's GIT_DIR is ignored" {
  on b
  g config core.autocrlf true
  share_one
  printf '\357\273\277Tea is at four\r\n' >"$NOTES/\"thé\" [1]*.md"
  mem edit "$ID" --tag money
  on a
  mem edit "$ID" --tag sql
  GIT_DIR=$TMP/nowhere GIT_INDEX_FILE=$TMP/nowhere/index sync_on a b a
  assert_equal "$(note_count) $(texts)" '2 ["Billing uses PostgreSQL", "Tea is at four"]'
  assert_equal "$(field "$ID" tags)" '["billing", "sql", "money"]'
  refute_contains "$(pushed)" $'\r'
  assert_equal "$(git -C "$TMP/b/clone" status --porcelain)" ""
}

@test "two machines that merge or supersede in opposite directions keep one memory" {
  share_one
  x=$(store 'Lint with ruff') y=$(store 'Ruff is the linter') p=$(store 'Port is 80') q=$(store 'Port is 81')
  sync_on b a
  mem merge "$x" "$y" && mem link "$p" "$q" --as supersedes
  on b
  mem merge "$y" "$x" && mem link "$q" "$p" --as supersedes
  sync_on a b a
  assert_converged
  assert_equal "$(texts | json '[sum(word in text for text in j) for word in ("Lint with", "the linter", "Port")]')" '[1, 1, 1]'
}

@test "a purge takes neither a later store, an edited copy nor a new note of the same name from another machine" {
  share_one
  echo 'The walrus salary is 90k' >"$NOTES/Untitled.md"
  mem forget --purge "$NOTES/Untitled.md" "$ID"
  sync_on b
  on a
  echo 'Bump the narwhal version first' >"$NOTES/Untitled.md"
  sed 's/Billing/Search/' "$(field "$ID" path)" >"$NOTES/copy.md"
  store 'Billing uses PostgreSQL'
  sync_on a b
  assert_converged
  assert_equal "$(texts)" '["Billing uses PostgreSQL", "Bump the narwhal version first", "Search uses PostgreSQL"]'
}
