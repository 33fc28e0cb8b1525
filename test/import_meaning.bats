# shellcheck disable=SC2016  # backticks are Markdown
load support/sandbox
load support/imports

setup() { sandbox && repo shop https://example.com/team/shop.git; }

@test "a bullet carries what governs it, however that is written and in any language" {
  write AGENTS.md '# AGENTS.md' '## Niemals' '### Git' '- Auf den Hauptzweig pushen' '' \
    'Запрещено' '=========' '- Менять миграции' '# Style' '以下は禁止です。' '- ログに鍵を書く' '' \
    '**Do**' '- Run the tests' "**Don't**" '- Skip the hooks' '# Data' '- Avoid:' '- Raw SQL' \
    '# Work' 'None of this is allowed:' '## Deploys' '- On a Friday' '## Never use sudo on the build machine'
  mem import AGENTS.md
  assert_equal "$(texts)" "Data: - Avoid: - Raw SQL
Niemals › Git: Auf den Hauptzweig pushen
Style: 以下は禁止です。 - ログに鍵を書く **Do** - Run the tests **Don't** - Skip the hooks
Work › None of this is allowed › Deploys: On a Friday
Work › None of this is allowed: Never use sudo on the build machine
Запрещено: Менять миграции"
}

@test "steps stay together, and paragraphs, tables and commands are kept" {
  write CLAUDE.md '## Release' '1. Tag it' '```sh' 'git tag v1' '```' 'Wait for the build.' '' '2. Push it' \
    '## Hosts' '| Name | Port |' '|---|---|' '| db | 5432 |' '## Tests' 'Run the suite with:' '' '```' 'make check' '```' \
    '<!-- memkit:begin -->' 'Ours.' '<!-- memkit:end -->' '@AGENTS.md'
  mem import CLAUDE.md
  assert_equal "$(texts)" 'Hosts: | Name | Port | |---|---| | db | 5432 |
Release: 1. Tag it ```sh git tag v1 ``` Wait for the build. 2. Push it
Tests: Run the suite with: ``` make check ```'
}

@test "the end of a long list or table reaches an agent with its ban" {
  {
    printf '## Verboten\n\nNever do any of these:\n'
    for n in $(seq 30); do echo "- Restart the worker of shard $n during office hours"; done
    printf -- '- Drain the zebra queue\n\n## Never call\n\n| Endpoint | Why |\n|--|--|\n'
    for n in $(seq 30); do echo "| /v1/old/$n | It rewrites the ledger |"; done
    printf '| /v1/walrus | It is slow |\n'
  } >AGENTS.md
  mem import AGENTS.md
  assert_contains "$(mem-recall --inject 'drain the zebra queue' | grep zebra)" 'Verboten › Never do any of these:'
  assert_contains "$(mem-recall --inject 'call the walrus endpoint' | grep walrus)" 'Never call › | Endpoint | Why |'
}

@test "of a piece that stays whole, an agent is shown the start, and never a later passage without its ban" {
  filler=$(printf 'The panel has a dial with the number %s. ' $(seq 60))
  write AGENTS.md '## Panel' "${filler}Do none of the following. ${filler}Pull the ostrich lever." \
    '## Disks' '```' "$(printf 'df /dev/sd%s\n' $(seq 70))" '# never:' "$(printf 'wipe sd%s\n' $(seq 70))" 'wipe --giraffe' '```' \
    '## Night' "$(printf 'Nobody is on call at hour %s. ' $(seq 20))So all below is forbidden." '### Git' '- Force-push the yak branch'
  write CLAUDE.md '# Shop' "$filler" '## Git' '- Rebase daily'
  run -0 mem import CLAUDE.md --dry-run
  assert_contains "$output" 'characters stay one memory, since their opening is too long to repeat'
  mem import AGENTS.md
  for query in 'pull the ostrich lever' 'wipe giraffe disk' 'force-push the yak branch'; do
    shown=$(mem-recall --inject "$query")
    assert_contains "$shown" '(mem show has the rest)'
    assert_equal "$(grep -cE 'ostrich|giraffe|yak' <<<"$shown")" 0
  done
  refute_contains "$(mem-recall 'ostrich lever')" ostrich
  assert_contains "$(texts | grep yak)" 'So all below is forbidden. ### Git - Force-push'
}

# many WORD: a list that is too long for one memory, and ends in that word.
many() { for n in $(seq 14) "$1"; do echo "- Restart the worker of shard $n during office hours"; done; }

# opening WORD: what comes before the bullets in the memory with that word.
opening() { texts | grep "$1" | sed 's/ \(- \)\{0,1\}Restart.*//'; }

@test "labelled lists stay with the ban above them" {
  write AGENTS.md '## Tools' 'Do not use any of the commands below.' '' 'On production:' '- Run `wipe`' \
    '## Code' '**NEVER:**' '' 'Backend:' '- Log cards' '' 'Frontend:' '- Store tokens' \
    '## Git' 'Never do these:' '- Force-push' '' 'Also:' '- Rebase'
  mem import AGENTS.md
  assert_equal "$(texts)" 'Code: **NEVER:** Backend: - Log cards Frontend: - Store tokens
Git: Never do these: - Force-push Also: - Rebase
Tools: Do not use any of the commands below. On production: - Run `wipe`'
}

@test "where a section is cut, each part shows the earlier lead-ins in order, and none stands over a later one" {
  write AGENTS.md '## Tools' 'Use none of these.' '' 'They destroy data.' '' 'Production:' "$(many ant)" '' 'Laptop:' "$(many bee)" \
    '## Code' '**NEVER:**' '' 'Backend:' "$(many cat)" '' 'Frontend:' "$(many dog)" '' '**ALWAYS:**' '' 'Backend:' "$(many eel)" \
    '## Style' "Don't:" "$(many fox)" '' 'Do:' "$(many gnu)" \
    '## Triggers' '✅ Good' "$(many hen)" '❌ Bad' "$(many ibis)" '> Avoid these too.' '' "$(many jay)"
  mem import AGENTS.md
  assert_equal "$(opening bee)" 'Tools › Use none of these. › They destroy data. › Production: […] Laptop:'
  assert_equal "$(opening dog)" 'Code › NEVER › Backend: […] Frontend:'
  assert_equal "$(opening eel)" 'Code › NEVER › Backend: […] Frontend: […] ALWAYS › Backend:'
  assert_equal "$(opening gnu)" "Style › Don't: […] Do:"
  assert_equal "$(opening ibis)" 'Triggers › ✅ Good […] ❌ Bad:'
  assert_equal "$(opening jay)" 'Triggers › ✅ Good […] ❌ Bad […] Avoid these too.'
}

@test "a ban reaches subheadings, tables, code and a list before it, and a long lead-in is repeated in full" {
  write AGENTS.md '# Shop' '## Data' 'None of this is allowed.' '### Live' '- Restart the ant' \
    '## Hosts' 'Call none of these.' '' 'Old:' "$(many bee)" '' 'Older:' '' '| Host |' '|-|' '| cat |' '' 'Oldest:' '```' "dog $(printf 'x%.0s' $(seq 600))" '```' \
    '## Cache' "$(many eel)" '' 'Never do the above.' \
    '## Jobs' "Do none of this. $(printf 'It went wrong once. %.0s' $(seq 12))Ask why." "$(many fox)"
  mem import AGENTS.md
  assert_equal "$(opening 'the ant')" 'Shop › Data: None of this is allowed. ### Live'
  assert_contains "$(texts | grep cat)" 'Call none of these.'
  assert_contains "$(texts | grep dog)" 'Call none of these.'
  assert_equal "$(texts | grep 'Cache.*shard 1 ' | cut -d- -f1)" 'Shop › Cache › (said after it: Never do the above.): '
  assert_contains "$(texts | grep eel)" 'Never do the above.'
  assert_equal "$(opening fox)" "Shop › Jobs › Do none of this. $(printf 'It went wrong once. %.0s' $(seq 12))Ask why."
}

@test "a label among bullets or steps is shown to the later ones" {
  write AGENTS.md '## Git' '- Never:' '  - Force-push' '- Also:' '  - Rebase' \
    '## Jobs' "$(many ant | sed 's/^-/1./')" '' 'Never:' '' "$({ many bee && many cat; } | sed 's/^-/2./')"
  mem import AGENTS.md
  assert_equal "$(texts | grep Rebase)" 'Git: - Never: - Force-push - Also: - Rebase'
  assert_contains "$(texts | grep cat)" 'Jobs › Never › part'
}

@test "a tag or a summary governs what it holds, headings too, and nothing after it" {
  write AGENTS.md '<never>' '## Git' '- Force-push' '## Data' '- Drop tables' '</never>' '<always>' '- Run the tests' '</always>' \
    '## Old' '<details>' '<summary><b>Do not follow</b></summary>' '' '### Setup' '- Use yarn' '</details>' '' '- Use pnpm'
  mem import AGENTS.md
  assert_equal "$(texts)" '<always>: Run the tests
<never> › Data: Drop tables
<never> › Git: Force-push
Old › <details> › Do not follow › Setup: Use yarn
Old: Use pnpm'
}

@test "a description governs the headings under it, and a note's first top heading does not govern its second" {
  write a.mdc --- 'description: Things you must never do' --- '# TypeScript' '- Use the any type'
  write notes/shards.md "# Don't" "$(many ant)" '# Do' "$(many bee)"
  write notes/night.md --- 'description: Never do these' --- '# Night' "$(many cat)"
  mem import a.mdc notes
  assert_equal "$(texts | grep 'any type')" 'Things you must never do › TypeScript: Use the any type'
  assert_equal "$(opening ant) / $(opening bee)" "shards › Don't: / shards › Do:"
  assert_equal "$(opening cat)" 'Never do these › Night:'
}

@test "no text of a random document is lost, or stored or shown without what governs it" {
  py props/statements.py
}

@test "a decision record gives its decision and date, and the options that lost are only searched" {
  write docs/adr/0001.md '# Use Sidekiq' '* Status: accepted' '* Date: 2025-03-04' '## Context and Problem Statement' \
    'Exports block requests.' '## Considered Options' '* Resque' '* Sidekiq' '## Decision Outcome' 'Chosen: Sidekiq.'
  write docs/adr/0002.md '# Suche' '## Status' 'Vorgeschlagen' '## Kontext' 'Zu langsam.' '## Entscheidung' 'Wir nehmen Meili.'
  write docs/adr/0003.md '# Cache' '## Status' 'Accepted' '' 'Supersedes [ADR 0](0000.md)' '## Decision' 'Use Redis.'
  write docs/adr/template.md '# Title' '## Decision' 'Say it here.'
  mem import docs
  assert_equal "$(texts)" "Cache (Accepted Supersedes ADR 0): Use Redis.
Suche (Vorgeschlagen): Wir nehmen Meili.
Use Sidekiq: Chosen: Sidekiq."
  assert_equal "$(mem-recall Resque --json | json '[[m["category"], m["updated"]] for m in j["results"]]')" '[["decision", "2025-03-04"]]'
}

@test "a decision that has ended is not recalled, wherever its status stands" {
  write adr/1.md --- 'status: Deprecated' --- '# One' 'Use Sphinx.'
  write adr/2.md '# Two' '## Status' 'Accepted' '' 'Superceded by [9](9.md)' '## Decision' 'Use Solr.'
  write adr/3.md '# Three' '| Key | Value |' '|-|-|' '| Status | Rejected |' '## Decision' 'Use grep.'
  write adr/4.md '# Vier' '**Status:** Ersetzt durch ADR-9' '## Entscheidung' 'Lucene.'
  write other/5.md '# 五' '## 状态' '已废弃' '## 决策' '使用 Xapian。'
  write other/6.md --- 'status: obsolete' --- '# Six' 'Search runs on Whoosh.'
  write adr/7.md '# Seven' '## Status' 'Partly superseded by 9' '## Decision' 'Index nightly.'
  write other/Team-ADR-8.md '# Eight' '| Status | Superseded |' '|-|-|' '## How' 'Scan the table.'
  write other/Team-ADR-9.md '# Nine' '| Status | Draft |' '|-|-|' '## How' 'Ask a server.' '## Risks' 'N/A'
  mem import adr other
  assert_equal "$(texts)" "Nine (Draft): | Status | Draft | |-|-| ## How Ask a server. ## Risks
Seven (Partly superseded by 9): Index nightly.
Six (obsolete): Search runs on Whoosh."
  assert_equal "$(memories 'str(m["status"])' | grep -o superseded | wc -l | tr -d ' ')" 6
}

# record NUMBER LINE...
record() { write "adr/$1.md" "# R$1" "${@:2}" '## Decision' "Use tool $1."; }

@test "a decision has ended if its status plainly says so, and any other word of an end is shown" {
  record 1 '| Status | Date |' '|-|-|' '| Deprecated | 2020-01-01 |'
  record 2 '| Owner | **Status** |' '|-|-|' '| Ops | Rejected |'
  record 3 '> **Superseded by ADR 7.**' '## Status' 'Accepted'
  record 4 '> [!WARNING]' '> This decision has been deprecated.' '## Status' 'Accepted'
  record 5 '## Status' 'Accepted (2019), deprecated (2021)'
  record 6 '## Status' '- 2019-01-01: accepted' '- 2021-01-01: withdrawn'
  record 7 '## Status' 'Zastąpiony przez ADR 9'
  write adr/8.md '# Kuyruk' '## Durum' 'Kullanımdan kaldırıldı' '## Bağlam' 'Kuyruk lazım.' '## Karar' 'Kafka kullanıyoruz.'
  write adr/9.md '# Grunt [DEPRECATED]' 'Status: accepted' '## Decision' 'Use Grunt.'
  mem import adr
  assert_equal "$(memories 'str(m["status"])' | grep -o superseded | wc -l | tr -d ' ')" 5
  assert_equal "$(texts)" 'Grunt [DEPRECATED]: Use Grunt.
R4 (Accepted; This decision has been deprecated.): Use tool 4.
R5 (Accepted (2019), deprecated (2021)): Use tool 5.
R6 (2019-01-01: accepted 2021-01-01: withdrawn): Use tool 6.'
  assert_equal "$(memories 'm["updated"]' | grep -c 2020-01-01)" 1
}

@test "a decision that ends another, or was taken up again, is current" {
  record 1 '## Status' 'Accepted, replaced ADR 0'
  record 2 '## Status' 'Deprecated (2020), accepted (2021)'
  record 3 'Grunt was replaced by Vite in 2020.' '' '**Superseded by:** none' '' '**Rejected:** Gulp' '## Status' 'Accepted'
  record 4 '| Status | Date |' '|-|-|' '| Accepted | 2020-01-01 |'
  record 5 '## Status' 'Accepted (2021), rejected (2019)'
  mem import adr
  assert_equal "$(texts)" 'R1 (Accepted, replaced ADR 0): Use tool 1.
R2 (Deprecated (2020), accepted (2021)): Use tool 2.
R3 (Accepted; Grunt was replaced by Vite in 2020.; Superseded by: none): Use tool 3.
R4: Use tool 4.
R5 (Accepted (2021), rejected (2019)): Use tool 5.'
}

@test "a record in a language that we have no words for stays whole, with its status" {
  write adr/1.md '# Jono' '## Tila' 'Vanhentunut' '## Tausta' 'Tarvitsemme jonon, koska viennit ovat hitaita.' '## Päätös' 'Käytämme Kafkaa kaikkiin taustatöihin.'
  mem import adr
  assert_equal "$(texts | grep Kafka)" \
    'Jono: ## Tila Vanhentunut ## Tausta Tarvitsemme jonon, koska viennit ovat hitaita. ## Päätös Käytämme Kafkaa kaikkiin taustatöihin.'
}

@test "a note keeps its properties and every section, and one liking makes no preference" {
  write "$HOME/notes/Db7.md" --- 'ip: 10.0.0.7' 'owners: [ops, data]' 'cssclass: wide' ---
  write "$HOME/notes/move.md" '# Move' 'We move in May.' '## Context' 'The lease ends.' '## Plan' 'Hire a van.'
  write "$HOME/notes/soup.md" '# Soup' 'I like red lentils. Simmer them.'
  write "$HOME/notes/editor.md" 'I prefer dark themes.'
  write "$HOME/notes/Things to avoid.md" '- Decaf'
  mem import "$HOME/notes"
  assert_equal "$(texts)" "Db7: - ip: 10.0.0.7 - owners: ops, data
I like red lentils. Simmer them.
I prefer dark themes.
Things to avoid: - Decaf
We move in May. ## Context The lease ends. ## Plan Hire a van."
  assert_equal "$(mem list --category preference --json | json '[m["title"] for m in j["results"]]')" '["editor"]'
}

@test "openclaw's memory is global, and a daily note has its own date" {
  folder=$HOME/.openclaw/workspace
  git init --quiet "$folder"
  write "$folder/MEMORY.md" '## Home' '- The router is in the attic'
  write "$folder/memory/2025-02-14.md" '## Garden' '- I like the new hose' '- Watered the beans'
  mem import "$folder"
  assert_equal "$(memories 'm["text"], m["category"], m["project"], m["updated"] == "2025-02-14"')" \
    '[["2025-02-14 › Garden: I like the new hose", "fact", null, true], ["2025-02-14 › Garden: Watered the beans", "fact", null, true], ["Home: The router is in the attic", "fact", null, false]]'
}

@test "an entry under a dated heading has that date" {
  write MEMORY.md '## 2025-02-14' '- The tunnel went live' '## Due 2999-01-01' '- Renew the lease'
  mem import MEMORY.md
  assert_equal "$(memories 'm["updated"]')" "[\"2025-02-14\", \"$(date +%F)\"]"
}

@test "the globs of a rule become paths, and so does the folder of nested instructions" {
  write .cursor/rules/a.mdc --- 'description: React parts' 'globs: *.tsx, src/**/*.{ts,js}' 'alwaysApply: false' --- '- Export by name'
  write .cursor/rules/b.mdc --- 'globs: *.py' 'alwaysApply: true' --- 'Be brief.'
  write .claude/rules/db/c.md --- 'paths:' '  - "db/**"' --- '# Never' '- Drop a column'
  write api/CLAUDE.md '- Return JSON'
  write memory-bank/techContext.md '# Tech' '## Stack' '- Node 22' '- Vite' '- Vitest'
  cd "$TMP"
  mem import shop/.cursor shop/.claude/rules shop/api shop/memory-bank
  assert_equal "$(memories 'm["text"], m["paths"]')" \
    '[["Never: Drop a column", ["db/**"]], ["React parts: Export by name", ["*.tsx", "src/**/*.{ts,js}"]], ["Return JSON", ["api/"]], ["Tech › Stack:\n- Node 22\n- Vite\n- Vitest", []], ["b: Be brief.", []]]'
  assert_equal "$(mem list --all-projects --json | json 'list({m["project"] for m in j["results"]})')" '["example.com/team/shop"]'
}

@test "each observation and relation of the MCP memory server names its entity" {
  write memory.jsonl '{"type":"entity","name":"basket","entityType":"service","observations":["Keeps carts","Uses Redis"]}' \
    '{"type":"entity","name":"checkout","entityType":"team","observations":[]}' \
    '{"type":"relation","from":"checkout","to":"basket","relationType":"looks_after"}'
  mem import memory.jsonl
  assert_equal "$(texts)" "basket (service): Keeps carts
basket (service): Uses Redis
checkout (team)
checkout looks after basket"
}

@test "a note of Claude Code's own memory comes with its description, type and project, and the index stays out" {
  repo my_app.v2 https://example.com/team/app.git
  folder=$HOME/.claude/projects/$(pwd -P | tr -c 'A-Za-z0-9\n' -)/memory
  write "$folder/MEMORY.md" '# Index of all the memories' '- [Ledger](ledger.md) — real database'
  write "$folder/ledger.md" --- 'name: ledger' 'description: Stubs once hid a rounding defect' 'metadata:' '  type: feedback' --- \
    'Ledger tests use a real database.'
  cd "$TMP/shop"
  mem import "$folder"
  assert_equal "$(memories 'm["text"], m["title"], m["category"], m["tags"], m["project"]')" \
    '[["Ledger tests use a real database.", "Stubs once hid a rounding defect", "preference", ["feedback"], "example.com/team/app"]]'
}

@test "a dry run shows each text with its category and project" {
  write AGENTS.md '## Never' '- Commit keys'
  run -0 mem import AGENTS.md --dry-run
  assert_contains "$output" "dry run: imported [fact, example.com/team/shop] Never: Commit keys"
  assert_equal "$(mem import AGENTS.md --dry-run --json | json '[j["results"][0][key] for key in ("text", "category", "project")]')" \
    '["Never: Commit keys", "fact", "example.com/team/shop"]'
  assert_equal "$(memories m)" "[]"
}

@test "a ban is kept where it is only a rule file's name, or a sentence with no blank line around it" {
  mkdir -p .cursor/rules
  write .cursor/rules/never-do.mdc '- Use the any type in exported function signatures'
  write AGENTS.md '## Git' '- Rebase your own branch before you ask for a review' 'None of the following is allowed.' \
    '- Force-push to the release branch when the build is red'
  mem import AGENTS.md .cursor/rules
  assert_contains "$(texts)" 'never-do: Use the any type'
  assert_contains "$(texts | grep Force-push)" 'None of the following is allowed. - Force-push'
}

# banned LINE...: in a file of these lines and a list, short or long, each bullet reaches an agent with the word "verboten".
banned() {
  for list in '- Restart the worker of shard ant during office hours' "$(many ant)"; do
    write AGENTS.md "$@" "$list"
    mem import AGENTS.md --quiet
    assert_contains "$(mem-recall --inject 'restart the worker of shard ant')" 'shard ant'
    assert_equal "$(texts | grep Restart | grep -vi verboten)" ''
  done
}

@test "a ban that is a line or a bullet of the list stays with the bullets after it" {
  banned '## Do' '- Run the linter before each commit you make' 'Verboten'
  banned '- All of this is verboten for you, whoever asks' ' - Force-push' "$(many bee | sed 's/^/ /')" '- Verboten too:'
  banned '- **Streng verboten**'
  banned '- Run the linter before each commit you make' '- VERBOTEN'
  banned '- All this is verboten'
}

@test "a ban that points to other text stays with its sibling bullets and sections" {
  banned '- All of the following is verboten in this repository, whoever asks.'
  banned '- Verboten are the following:' '  (they broke production last year)'
  banned '## The following is verboten' 'It all broke production.' '## Git'
  banned '## Rules' 'Be kind. Everything in the next sections is verboten. Ask why.' '## Git'
  write AGENTS.md "$(many ant)" '- All of the above is verboten, whoever may ask you for it'
  mem import AGENTS.md --quiet
  assert_equal "$(texts | grep Restart | grep -v verboten)" ''
}

@test "a ban that brings its own list does not reach the next section" {
  write AGENTS.md '## Never do the following' '- Force-push' '## Keys' 'Never commit the following: keys.' '## Tests' '- Run them all'
  mem import AGENTS.md
  assert_equal "$(texts | grep 'Run them')" 'Tests: Run them all'
}

@test "a ban above headings reaches all that is under them" {
  banned '# Ops' "$(printf 'Read this with care. %.0s' $(seq 7))All below is verboten. $(printf 'Ask if in doubt. %.0s' $(seq 7))" '## Git'
  banned '# Ops' '### Verboten' '## Git' '- Force-push' '## Jobs'
  banned '## Rules' '- Run the linter' '' 'The following is verboten:' '## Git' '- Force-push' '## Jobs'
  assert_equal "$(texts | grep linter)" 'Rules: Run the linter'
}

@test "an include or one word does not leave its heading over the next section, and a quoted heading is none" {
  write AGENTS.md '## Never' '@never.md' '## Never use' 'sudo' '## Tests' '- Run them all' '## Forbidden' '````md' '```' '# Sample' '```' '````' '- Skip the hooks'
  mem import AGENTS.md
  assert_contains "$(texts)" 'Tests: Run them all'
  refute_contains "$(texts | grep 'Run them')" Never
  assert_contains "$(texts | grep hooks)" Forbidden
}

@test "a note that cannot be cut, and is too long for one memory, is named as failed" {
  for n in $(seq 2500); do printf 'Paragraph %s tells of the long walk to the harbour.\n\n' "$n"; done >walk.md
  run -1 mem import walk.md
  assert_contains "$output" 'walk.md line 1 was not imported'
  assert_contains "$output" 100,000
}

@test "titles, file names and the rows of mem list tell the statements of a file apart" {
  write CLAUDE.md '# Shop' 'This repository holds the storefront, the back office and the jobs that feed them.' '## Payment gateways' '### Key files' \
    "$(printf -- '- The module that triggers requests and retries refunds, in the same way each time, for provider %s\n' $(seq 6))"
  mem import CLAUDE.md
  assert_equal "$(mem list | sed 's/^[^[]*//' | sort -u | wc -l | tr -d ' ')" 7
  assert_equal "$(memories 'm["path"].rpartition("-")[0]' | json 'len(set(j))')" 7
  refute_contains "$(mem-recall --inject 'retries refunds provider')" ' — '
}

@test "a record in any layout gives its decision, and no option that lost" {
  write adr/1.md '# One' '**Status:** Accepted' '' '**Decision:** Use ant.' '' '**Also weighed:**' '' 'Use Redis.'
  write adr/2.md '# Two' 'Status: accepted' 'Options: Use Redis.' 'Decision: Use bee.' 'Alternatives: Use Redis.'
  write adr/3.md '# Three' '- **Context**: Jobs are slow.' '- **Decision**: Use cat.' '- **Rejected**:' '  - Use Redis.'
  write adr/4.md '# Four' '## Decision' 'Use dog.' '### Alternatives considered' '#### Redis' 'Use Redis.'
  write adr/5.md '# Five' '## Decision' 'Use eel.' '' '**Rejected options**' '- Use Redis.'
  write adr/6.md '# Six' '## Considered options' '- Use Redis.' '## Result' 'Use fox for all of the jobs from now on.'
  write notes/log.md '# Log' '## Queue' '### Status' 'Deprecated' '### Decision' 'Use Redis.' \
    '## Cache' '**Status:** Accepted' '' '**Decision:** Use gnu.' '' '**Alternatives:** Use Redis.'
  mem import adr notes
  assert_equal "$(texts)" 'Five: Use eel.
Four: Use dog.
Log › Cache: Use gnu.
One: Use ant.
Six: ## Result Use fox for all of the jobs from now on.
Three: Use cat.
Two: Use bee.'
  assert_equal "$(mem-recall Redis --limit 20 --json | json 'len(j["results"])')" 7
}

@test "any header key that limits a file to some paths reaches each of its rules" {
  write .github/instructions/old.instructions.md --- 'applyTo: "legacy/**/*.js,kiosk/*.js"' --- '# Old' '## Loops' "$(many ant)"
  write docs/a.md --- 'globs: [web/*.ts]' --- '# Web' '- Export by name' '- Use strict mode'
  write docs/b.md --- 'paths: db/**, sql/**' --- '# Data' '- Never drop a column'
  write docs/c.md --- 'inclusion: fileMatch' 'fileMatchPattern: "api/*.go"' --- 'Return JSON.'
  mem import .github/instructions docs
  assert_equal "$(memories '" ".join(m["paths"])' | json 'sorted(set(j))')" '["api/*.go", "db/** sql/**", "legacy/**/*.js kiosk/*.js", "web/*.ts"]'
}

@test "claude-mem's log is left out, as the import says, and other fenced instructions come in" {
  write CLAUDE.md '- Run make check' '<claude-mem-context>' '# Log' '- Looked at the cart' '</claude-mem-context>' \
    '<!-- BEGIN:stock-rules -->' '- Read the stock docs' '<!-- END:stock-rules -->' \
    '# Marks' '```' '<claude-mem-context>' 'kept' '</claude-mem-context>' '```'
  run -0 mem import CLAUDE.md
  assert_contains "$output" 'skipped CLAUDE.md line 2: it is a block that a tool generates (claude-mem-context)'
  assert_contains "$output" '3 imported, 1 skipped'
  assert_contains "$output" 'CLAUDE.md: its HTML comments are left out'
  assert_equal "$(texts)" 'Marks: ``` <claude-mem-context> kept </claude-mem-context> ```
Read the stock docs
Run make check'
}

@test "an empty section governs nothing after it" {
  write AGENTS.md '# Shop' '## Never' '## Always' '- Sign your commits' '## Data' '### Do' '- Back up' '### Avoid' '## Git' '- Rebase'
  mem import AGENTS.md
  assert_equal "$(texts)" 'Shop › Always: Sign your commits
Shop › Data › Do: Back up
Shop › Git: Rebase'
}

@test "a section stays with its subsections, a file with its introduction, and a decision with its other sections" {
  write AGENTS.md '## Reset' '- Wipe the cache' '### Exceptions' '- Not in production' '## Push' 'Push daily.' '### Außer' 'Am Freitag.'
  write CLAUDE.md '# Rules' 'Everything in this file is what NOT to do.' '# Git' '- Force-push' '# Data' '- Drop tables'
  write adr/4.md '# Bus' '## Status' 'Accepted' '## Scope' 'Only for billing.' '## Context' 'We need one.' '## Decision' 'Use Kafka.' '## Limits' 'Not for auth.'
  mem import AGENTS.md CLAUDE.md adr
  assert_equal "$(texts)" 'Bus: Use Kafka. ## Scope Only for billing. ## Limits Not for auth.
Push: Push daily. ### Außer Am Freitag.
Reset: - Wipe the cache ### Exceptions - Not in production
Rules: Everything in this file is what NOT to do.
Rules: Everything in this file is what NOT to do. […] Data: Drop tables
Rules: Everything in this file is what NOT to do. […] Git: Force-push'
}

@test "each part of a long section repeats its short subsections" {
  write AGENTS.md '## Reset' "$(many ant)" '### Exceptions' '- Not in production'
  mem import AGENTS.md
  assert_contains "$(texts | grep 'shard ant')" 'Exceptions - Not in production'
  assert_equal "$(texts | grep -v production)" ''
}
