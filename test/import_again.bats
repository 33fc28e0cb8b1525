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

@test "importing again replaces what memkit 0.1 imported, and doctor says so only until then" {
  released
  run mem doctor
  assert_contains "$output" "6 memories (example.com/team/shop) that memkit 0.1 took from CLAUDE.md"
  assert_contains "$output" "2 memories (example.com/team/shop) that memkit 0.1 took from notes (\""
  assert_contains "$output" "1 memory (global) that memkit 0.1 took from notes (\"Lentil"
  sed '/Frankfurt/d' CLAUDE.md >shorter && mv shorter CLAUDE.md
  echo 'They retry twice.' >>adr/0007-job-queue.md
  mem import CLAUDE.md adr "$HOME/notes"
  assert_equal "$(recalled)" '["7. Job queue: Background jobs run on Sidekiq.\nThey retry twice.", "A winter dinner. I like to use red lentils. Soften two onions, and simmer for half an hour.", "Shop › Fixtures are rebuilt by fixgen. › Never: Edit the generated clients by hand", "Shop › Fixtures are rebuilt by fixgen. › Never: Force-push to the release branch of the shop", "Shop › Fixtures are rebuilt by fixgen. › Never: Mention the name of the largest customer", "Shop › Fixtures are rebuilt by fixgen. › Never: Run the seed script against the live database", "Shop: Fixtures are rebuilt by fixgen.", "The api listens on port 8040", "The rear tyre takes four bar."]'
  refute_contains "$(memories 'm["category"]')" preference
  mem import api/CLAUDE.md
  refute_contains "$(mem doctor)" "memkit 0.1"
  before=$(snapshot "$VAULT")
  mem import CLAUDE.md api/CLAUDE.md adr "$HOME/notes"
  assert_equal "$(snapshot "$VAULT")" "$before"
}

@test "a note of memkit 0.1 is replaced when its file is now read as rules" {
  released
  write memory-bank/bicycle.md '# Bicycle' 'The rear tyre takes four bar.'
  mem import memory-bank --global
  assert_equal "$(texts | grep tyre)" 'Bicycle: The rear tyre takes four bar.'
}

@test "a bullet of memkit 0.1 that was purged, archived or reworded does not come back with its heading" {
  released
  mem forget --purge "$(id_of 'Mention the name of the largest customer')"
  mem forget "$(id_of 'Edit the generated clients by hand')"
  mem edit "$(id_of 'Force-push to the release branch of the shop')" --text 'Only the lead force-pushes'
  run -0 mem import CLAUDE.md
  assert_contains "$output" "line 9: it was purged here"
  refute_stored 'largest customer' "$VAULT"
  assert_equal "$(mem list --json | json 'sorted(m["text"] for m in j["results"] if "push" in m["text"] or "Never" in m["text"])')" \
    '["Only the lead force-pushes", "Shop › Fixtures are rebuilt by fixgen. › Never: Run the seed script against the live database"]'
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
  assert_equal "$(mem list --json | json '[[m["text"], m["paths"]] for m in j["results"]]')" '[["rule: Export by name.", ["web/*.ts"]]]'
}
