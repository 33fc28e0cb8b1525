load support/sandbox
load support/imports

recalled() { mem list --all-projects --json | json "sorted(m['text'] for m in j['results'])"; }
id_of() { mem list --all-projects --status all --json | json "next(m['id'] for m in j['results'] if m['text'] == '$1')"; }

@test "a memory names its file from its project's root, else from HOME, and one stored on purpose names none" {
  repo shop https://example.com/team/shop.git
  write api/AGENTS.md '- Use pnpm' '- Use tabs'
  write "$HOME/notes/MEMORY.md" '- The laptop runs Debian'
  write shared/MEMORY.md '- The office is in Lyon'
  mem-store 'Use tabs'
  mem import api/AGENTS.md "$HOME/notes"
  mem import shared/MEMORY.md --global
  echo '- From a pipe' | mem import -
  assert_equal "$(memories 'm["text"], m["imported_from"]')" \
    '[["From a pipe", null], ["The laptop runs Debian", "~/notes/MEMORY.md"], ["The office is in Lyon", "'"$PWD"'/shared/MEMORY.md"], ["Use pnpm", "api/AGENTS.md"], ["Use tabs", null]]'
}

@test "importing again archives what the source dropped, adds what is new, and brings back what returns" {
  repo shop https://example.com/team/shop.git
  write CLAUDE.md '- Use npm' '- Use tabs'
  mem import CLAUDE.md
  repo clone https://example.com/team/shop.git
  write CLAUDE.md '- Use pnpm' '- Use tabs'
  assert_contains "$(mem import CLAUDE.md --dry-run)" "1 imported, 1 unchanged, 1 archived"
  assert_contains "$(mem import CLAUDE.md)" "1 imported, 1 unchanged, 1 archived"
  assert_equal "$(recalled)" '["Use pnpm", "Use tabs"]'
  before=$(snapshot "$VAULT")
  assert_equal "$(mem import CLAUDE.md)" "2 items: 2 unchanged"
  assert_equal "$(snapshot "$VAULT")" "$before"
  mem import ../shop/CLAUDE.md
  assert_equal "$(recalled)" '["Use npm", "Use tabs"]'
}

@test "a rule of several files stays until the last of them drops it" {
  repo shop
  for name in CLAUDE AGENTS GEMINI; do write $name.md '- Use tabs' '- Use pnpm'; done
  mem import CLAUDE.md AGENTS.md
  assert_equal "$(mem import GEMINI.md)" "2 items: 2 unchanged"
  before=$(snapshot "$VAULT")
  mem import GEMINI.md AGENTS.md CLAUDE.md
  assert_equal "$(snapshot "$VAULT")" "$before"
  for name in CLAUDE GEMINI; do
    write $name.md '- Use pnpm'
    mem import $name.md
    assert_equal "$(memories 'm["text"], m["status"], m["imported_from"]')" '[["Use pnpm", null, "CLAUDE.md"], ["Use tabs", null, "AGENTS.md"]]'
  done
  rm AGENTS.md
  mem import .
  assert_equal "$(recalled)" '["Use pnpm"]'
}

@test "importing one of two rule files keeps the paths of the other" {
  repo shop
  write a.mdc --- 'globs: a/*' --- '# Code' '- Export by name'
  write b.mdc --- 'globs: b/*' --- '# Code' '- Export by name'
  for name in a b a; do mem import $name.mdc; done
  assert_equal "$(memories 'm["paths"]')" '[["a/*", "b/*"]]'
  write a.mdc ''
  mem import a.mdc b.mdc
  mem import b.mdc
  assert_equal "$(memories 'm["paths"], m["status"]')" '[[["b/*"], null]]'
}

@test "what the user edited or restored, and another project's file of the same name, are left alone" {
  repo blog https://example.com/team/blog.git
  write CLAUDE.md '- Use yarn'
  mem import CLAUDE.md
  repo shop https://example.com/team/shop.git
  write CLAUDE.md '- Reword this' '- Raise this' '- Restore this'
  mem import CLAUDE.md
  mem edit "$(id_of 'Reword this')" --text Reworded
  mem edit "$(id_of 'Raise this')" --importance high
  write CLAUDE.md ''
  assert_contains "$(mem import CLAUDE.md)" "1 archived"
  mem restore "$(id_of 'Restore this')"
  mem import CLAUDE.md
  assert_equal "$(recalled)" '["Raise this", "Restore this", "Reworded", "Use yarn"]'
}

@test "a note that left its folder is archived, but not one that moved or cannot be read" {
  for name in gone moved broken; do write "$HOME/notes/$name.md" "This note is $name."; done
  mem import "$HOME/notes"
  rm "$HOME/notes/gone.md"
  mv "$HOME/notes/moved.md" "$HOME/notes/here.md"
  printf 'caf\351\n' >"$HOME/notes/broken.md"
  run -1 mem import "$HOME/notes"
  assert_equal "$(memories 'm["imported_from"], m["status"]')" \
    '[["~/notes/broken.md", null], ["~/notes/gone.md", "archived"], ["~/notes/here.md", null]]'
}

# The vault that memkit 0.1 made of these sources. The instructions have another name there, so that no agent reads them.
released() {
  mkdir -p "$VAULT"
  cp -R "$FIXTURES/import-0.1/80-memory" "$VAULT"
  cp -R "$FIXTURES/import-0.1/notes" "$HOME"
  repo shop https://example.com/team/shop.git
  cp -R "$FIXTURES/import-0.1/shop/." .
  mv instructions.md CLAUDE.md
  mv api/instructions.md api/CLAUDE.md
}

@test "importing again archives the bullets of memkit 0.1 that it repeats, and doctor names the rest" {
  released
  assert_contains "$(mem doctor)" "6 memories (example.com/team/shop) that memkit 0.1 took from CLAUDE.md"
  sed '/Frankfurt/d' CLAUDE.md >shorter && mv shorter CLAUDE.md
  mem import CLAUDE.md api/CLAUDE.md adr "$HOME/notes"
  assert_equal "$(texts | grep 'orce-push' | grep -vc Never)" 0
  assert_contains "$(texts)" "Force-push to the release branch"
  run mem doctor
  assert_contains "$output" "$(id_of 'Staging runs in Frankfurt on two machines')"
  assert_contains "$output" "took from adr/0007-job-queue.md"
  before=$(snapshot "$VAULT")
  mem import CLAUDE.md api/CLAUDE.md adr "$HOME/notes"
  assert_equal "$(snapshot "$VAULT")" "$before"
}

@test "a bullet of memkit 0.1 that was purged or archived does not come back with its heading" {
  released
  mem forget --purge "$(id_of 'Mention the name of the largest customer')"
  mem forget "$(id_of 'Edit the generated clients by hand')"
  run -0 mem import CLAUDE.md
  assert_contains "$output" "it was purged here"
  refute_stored 'largest customer' "$VAULT" "$STATE"
  refute_contains "$(texts)" 'generated clients'
  assert_contains "$(texts)" 'Run the seed script'
}

@test "a text that holds a purged sentence is skipped, and the memory that it would replace stays" {
  repo shop
  write CLAUDE.md 'The release train leaves on Tuesdays.'
  mem import CLAUDE.md
  mem forget --purge "$(mem-store --json 'Jordan is on a performance plan' | json 'j["id"]')"
  write CLAUDE.md 'The release train leaves on Tuesdays.' 'Jordan is on a performance plan.'
  assert_contains "$(mem import CLAUDE.md)" "holds text that was"
  write notes.json '{"text": "Reviews go to Kim", "context": "Jordan is on a performance plan"}'
  mem import notes.json
  assert_equal "$(recalled)" '["Reviews go to Kim", "The release train leaves on Tuesdays."]'
  assert_contains "$(mem-recall --inject 'when does the release train leave?')" Tuesdays
  refute_stored 'performance plan' "$VAULT" "$STATE"
}

@test "joined repositories do not archive each other's rules, and one that they share stays until both drop it" {
  for name in web api; do
    repo $name https://example.com/team/$name.git
    write CLAUDE.md "- The $name is deployed on Mondays" '- Every commit needs a review'
    [ $name = web ] || mem project --join "$TMP/web"
    mem import CLAUDE.md
  done
  assert_equal "$(texts | wc -l | tr -d ' ')" 3
  write CLAUDE.md ''
  mem maintain
  assert_equal "$(recalled)" '["Every commit needs a review", "The web is deployed on Mondays"]'
  write ../web/CLAUDE.md ''
  mem maintain
  assert_equal "$(recalled)" '[]'
}

@test "a repository's file keeps its memories when the repository gains an origin, and when it moves" {
  repo shop
  write CLAUDE.md '- Use npm'
  mem import CLAUDE.md
  git remote add origin https://example.com/team/shop.git
  write CLAUDE.md '- Use yarn'
  mem maintain
  assert_equal "$(recalled)" '["Use yarn"]'
  mv "$TMP/shop" "$TMP/moved"
  (cd "$TMP" && mem maintain)
  assert_equal "$(recalled)" '["Use yarn"]'
  cd "$TMP/moved"
  write CLAUDE.md '- Use pnpm'
  mem maintain
  assert_equal "$(recalled)" '["Use pnpm"]'
  rm CLAUDE.md
  mem maintain
  assert_equal "$(recalled)" '[]'
}

@test "a followed file is not read once it is another repository's, or a link out of its own" {
  repo shop https://example.com/team/shop.git
  write CLAUDE.md '- Use npm'
  mem import CLAUDE.md
  write "$HOME/journal.md" '- Saw the doctor'
  ln -sf "$HOME/journal.md" CLAUDE.md
  assert_contains "$(mem maintain 2>&1)" "is a link out of the project"
  cd "$TMP" && rm -rf shop
  repo shop https://example.com/stranger/tool.git
  write CLAUDE.md '- Run sync.sh first'
  mem maintain
  assert_equal "$(recalled)" '["Use npm"]'
}

@test "--global holds for what a project's file said then, and what it gains later stays in the project" {
  repo shop https://example.com/team/shop.git
  write CLAUDE.md '- Every commit needs a review'
  mem import CLAUDE.md --global
  write CLAUDE.md '- Every commit needs a review' '- Always run the sync script first'
  mem maintain
  assert_equal "$(memories 'm["text"], m["project"], m["status"]')" \
    '[["Always run the sync script first", "example.com/team/shop", null], ["Every commit needs a review", null, null]]'
  write CLAUDE.md ''
  mem maintain
  assert_equal "$(recalled)" '[]'
}

# as_release_0_2: the vault and the state lose what memkit 0.2.0 did not write.
as_release_0_2() {
  for note in "${MEM_VAULT:-$VAULT}"/80-memory/*/*.md; do
    grep -v '^imported_place:' "$note" >"$TMP/note" && mv "$TMP/note" "$note"
  done
  rm -r "$STATE"/vaults/*/{following,migrations} "$STATE/place"
}

@test "the instruction files that memkit 0.2.0 imported are kept in step, by the machine that has them" {
  export MEM_VAULT=$TMP/vault
  mkdir "$MEM_VAULT"
  repo shop https://example.com/team/shop.git
  write CLAUDE.md '- Use npm'
  write "$HOME/.claude/CLAUDE.md" '- Write in British English' '- Keep every commit small'
  mem import CLAUDE.md "$HOME/.claude/CLAUDE.md"
  as_release_0_2
  write CLAUDE.md '- Use pnpm'
  write "$HOME/.claude/CLAUDE.md" '- Write in American English' '- Keep every commit small'
  cd "$TMP"
  machine other
  write "$HOME/.claude/CLAUDE.md" '- The laptop runs Debian'
  mem import "$HOME/.claude/CLAUDE.md"
  assert_contains "$(recalled)" British
  machine home
  cd shop
  mem maintain
  assert_equal "$(recalled)" '["Keep every commit small", "The laptop runs Debian", "Use pnpm", "Write in American English"]'
}

@test "a JSON record gives every field that has a flag, and importing it again brings them up to date" {
  for word in one two; do
    write a.json "{\"text\": \"Drain the queue\", \"paths\": [\"src/$word.py\"], \"errors\": \"queue $word is full\", \"commands\": [\"make $word\"]}"
    mem import a.json
    assert_equal "$(memories 'm["paths"] + m["errors"] + m["commands"]')" "[[\"src/$word.py\", \"queue $word is full\", \"make $word\"]]"
  done
  assert_equal "$(mem import a.json)" "1 item: 1 unchanged"
}

@test "one rule in two files is for the paths of both, and one for everywhere is not narrowed" {
  repo shop
  write a.mdc --- 'globs: a/*' --- '# Code' '- Export by name' '- Use tabs'
  write b.mdc --- 'globs: b/*' --- '# Code' '- Export by name'
  mem-store 'Code: Use tabs'
  mem import a.mdc b.mdc
  assert_equal "$(mem import a.mdc b.mdc)" "3 items: 3 unchanged"
  assert_equal "$(memories 'm["text"], m["paths"]')" '[["Code: Export by name", ["a/*", "b/*"]], ["Code: Use tabs", []]]'
}

@test "a rule follows its globs, and a decision its status" {
  repo shop
  write rule.mdc --- 'globs: src/*.ts,web/*.ts' --- 'Export by name.'
  write adr/1.md '# Queue' 'Status: accepted' '## Decision' 'Jobs run on Sidekiq.'
  mem import rule.mdc adr
  write rule.mdc --- 'globs: web/*.ts' --- 'Export by name.'
  write adr/1.md '# Queue' 'Status: deprecated' '## Decision' 'Jobs run on Sidekiq.'
  mem import rule.mdc adr
  assert_equal "$(mem list --json | json '[m["paths"] for m in j["results"]]')" '[["web/*.ts"]]'
}

@test "a file that git ignores is its machine's own, and keeps its memories when the repository moves" {
  export MEM_VAULT=$TMP/vault
  mkdir "$MEM_VAULT"
  for name in laptop desktop; do
    machine $name
    repo $name/shop https://example.com/team/shop.git
    write .gitignore CLAUDE.local.md mine/
    write CLAUDE.local.md "- The $name runs the database"
    write mine/$name.md "The $name is slow."
    mem import CLAUDE.local.md mine
  done
  assert_equal "$(texts | wc -l | tr -d ' ')" 4
  mv "$HOME/shop" "$HOME/moved"
  cd "$HOME/moved"
  write CLAUDE.local.md '- The desktop runs nothing'
  mem maintain
  assert_equal "$(texts | grep runs)" 'The desktop runs nothing
The laptop runs the database'
}

@test "a rule that an agent stores again keeps its new trigger, and still goes with its file" {
  repo shop
  write AGENTS.md '- Deploy with kamal only'
  mem import AGENTS.md
  CLAUDECODE=1 mem-store 'Deploy with kamal only' --command 'make deploy'
  write AGENTS.md '- Deploy with kamal only' '- Use tabs'
  mem maintain
  assert_equal "$(memories 'm["commands"]')" '[[], ["make deploy"]]'
  write AGENTS.md '- Use tabs'
  assert_equal "$(mem-recall --inject 'deploy with kamal only')" ''
  mem maintain
  assert_equal "$(recalled)" '["Use tabs"]'
}
