#!/usr/bin/env bats
# Every version must open test/fixtures/format-1, -2 and -3 whole. They are frozen; their databases are kept as SQL.
load support/sandbox
load support/notes
load support/fakes
load support/mirror
load support/capture
load support/hooks

teardown() { stop_servers && workers_are_done; }

# unpack FORMAT: its vault and its state.
unpack() {
  mkdir -p "${VAULT%/*}" "${STATE%/*}"
  cp -R "$FIXTURES/$1/vault" "$VAULT" && cp -R "$FIXTURES/$1/state" "$STATE"
}

make_databases() {
  find "$STATE" -name '*.db.sql' -exec python3 -I -c '
import os, sqlite3, sys
for path in sys.argv[1:]:
    sqlite3.connect(path[:-4]).executescript(open(path).read())
    os.remove(path)' {} +
}

format_1() {
  unpack format-1 && make_databases
  repo app git@example.com:team/app.git
}

# It names files in /home/dev, which becomes this HOME: as text, in Claude Code's folder name, and in SQL's hex.
format_2() {
  export MEM_EXTRACTOR=none
  unpack format-2
  cp -R "$FIXTURES/format-2/app" "$HOME/app" && repo home/app git@example.com:team/app.git
  CLAUDE=$HOME/.claude/projects/${PWD//[^a-zA-Z0-9]/-}
  mkdir -p "${CLAUDE%/*}" && cp -R "$FIXTURES/format-2/claude" "$CLAUDE"
  find "$VAULT" "$STATE" "$CLAUDE" -type f -exec python3 -I -c '
import os, pathlib, re, sys
old, new = ([home, re.sub("[^a-zA-Z0-9]", "-", home)] for home in ("/home/dev", os.environ["HOME"]))
swaps = {**dict(zip(old, new)), **{a.encode().hex().upper(): b.encode().hex().upper() for a, b in zip(old, new)}}
for path in map(pathlib.Path, sys.argv[1:]):
    path.write_bytes(re.sub("|".join(swaps), lambda found: swaps[found[0]], path.read_bytes().decode()).encode())' {} +
  make_databases
}

listing() { mem list --status all --json | json '"\n".join(sorted("|".join([m["text"].split("\n")[0], m["category"], m["status"] or "", *m["tags"]]) for m in j["results"]))'; }
EXPECTED='Billing uses PostgreSQL, not MySQL|decision||infra/db
I prefer tabs, even in <% templates %> and #comments: "always"|preference|
Release the API|other|
Staging is wiped every Sunday night.|fact|unconfirmed
Storage choices follow the schema|other|
The VPN needs a token|fact|
The fax is upstairs|fact|archived
The lift is slow|fact|pending
The queue is Kafka|fact||messaging
The queue is RabbitMQ|fact|superseded'

@test "format 1: every memory is there, staged or not, before and after a sync" {
  format_1
  assert_equal "$(listing)" "$EXPECTED"
  start_fake_mem0
  assert_contains "$(mem doctor)" '2 pushes waiting'
  mem sync
  assert_equal "$(listing)" "$EXPECTED"
  assert_layers_agree 7
  mem doctor
}

@test "format 1: fields, links, use counts, outcomes and a project's earlier name are kept" {
  format_1
  assert_equal "$(mem show m-ea17ef8c9b76 --json | json '[j[key] for key in ("project", "cues", "context", "importance", "uses")], len(j["backlinks"])')" \
    '[["example.com/team/old + example.com/team/app", "database schema", "For transactional DDL", "high", 1], 2]'
  assert_equal "$(field m-368f7484 success_rate)" 1.0
  assert_equal "$(field m-6cce3c53 evidence)" 'Remember that staging is wiped every Sunday night.'
}

@test "format 1: ids and a vault's state folder are derived as they were" {
  format_1
  cp -R "$STATE/vaults/default" "$STATE/vaults/7f63ff6b2591054a"
  assert_equal "$(MEM_VAULT=/no/such/vault recalled vpn)" 'The VPN needs a token'
  assert_equal "$(mem-store --json --project example.com/team/old 'Billing uses PostgreSQL, not MySQL' | json 'j["action"]')" unchanged
  assert_contains "$(mem-store --jsonl - <<<'{"text": "The safe is behind the painting", "source": "import"}')" 'skipped m-98279bda42d4'
  write_note 'facts/By hand.md' <<<'The printer is upstairs'
  assert_equal "$(field '80-memory/facts/By hand.md' id)" m-9e6b291a60e1
}

@test "format 1: history is there, and what was captured, forgotten or reflected on is not new" {
  format_1
  assert_equal "$(recalled --history sunday --limit 1)" 'Remember that staging is wiped every Sunday night.'
  assert_equal "$(mem-capture --json "$FIXTURES"/format-1/*.jsonl | json 'j["sessions"], j["memories"]')" '[0, []]'
  assert_contains "$(mem list --injected)" 'change the database schema'
  mem sync
  mem forget m-63d3b0d6ded1
  before=$(snapshot "$VAULT")
  mem reflect
  assert_equal "$(snapshot "$VAULT")" "$before"
}

EXPECTED_2='Deploys are frozen for the audit|fact|
Invoices are append-only.|fact|
Migrations are in plain SQL|fact|
Open pull requests as drafts|preference|rejected
Otters eat at noon|fact||project
Restart the proxy when it hangs|other|
Run the migrations before the tests|other|
Shop: Never force push to the release branch|fact|
The canteen opens at eight|fact|
The office closes at six|fact|muted
The pool holds 10 connections|fact|
The pool holds 20 connections|fact|
The request timeout is 30 seconds|fact|
The request timeout is 60 seconds|fact|
The shop sells teapots|fact|'

fields() { mem show --json --dry-run "$1" | json "[j[key] for key in '${*:2}'.split()]"; }

@test "format 2: every memory is there, staged, shared, muted or under another name, before and after a sync" {
  format_2
  assert_equal "$(listing)" "$EXPECTED_2"
  start_fake_mem0
  mem sync
  assert_equal "$(listing)" "$EXPECTED_2"
  assert_contains "$(mem0_rows)" 'Restart the proxy when it hangs'
  assert_contains "$(mem0_rows)" 'Invoices are append-only'
  mem doctor
}

@test "format 2: lessons keep their triggers and come on them, and an expired memory stays expired" {
  format_2
  assert_equal "$(fields m-0f06500f kind paths errors commands)" '["lesson", ["db/*.sql"], ["no such table"], ["pytest"]]'
  assert_contains "$(send claude-PostToolUseFailure-command 'error=no such table: refunds')" 'Run the migrations'
  assert_contains "$(send claude-PostToolUseFailure-command 'error=upstream timed out')" 'Restart the proxy'
  assert_equal "$(field m-c3051e27 expires)" 2020-01-01
  assert_equal "$(recalled audit)" 'Deploys are frozen for the audit'
  assert_equal "$(mem-recall --inject 'are deploys frozen for the audit')" ''
}

@test "format 2: a folder keeps its name, and a join that waited for the vault is written" {
  format_2
  assert_equal "$(mkdir -p "$HOME/garden/beds" && cd "$HOME/garden/beds" && recalled roses)" 'The roses are pruned in March'
  mem sync
  MEM_VAULT=$VAULT HOME=$TMP/laptop run -0 recalled teapots --project example.com/team/kiosk
  assert_equal "$output" 'The shop sells teapots'
}

@test "format 2: a shared note is taken back with its evidence and links, and a muted one is heard again" {
  format_2
  assert_equal "$(fields m-b2bd6cbb shared author evidence)" '[true, "dev", null]'
  mem share --undo m-b2bd6cbb
  assert_equal "$(fields m-b2bd6cbb shared evidence)" '[false, "Remember that invoices are append-only."]'
  assert_equal "$(mem show --json m-b2bd6cbb | json '[link["id"] for link in j["links"]]')" '["m-a41d2c1ff8b4"]'
  assert_equal "$(recalled office)" ''
  mem restore m-853f2c6b
  assert_equal "$(recalled office)" 'The office closes at six'
}

@test "format 2: a session keeps its work, and is not captured twice, and its saved handoff opens elsewhere" {
  format_2
  assert_equal "$(mem-capture --json | json 'j["turns"]')" 0
  run -0 mem resume refunds
  assert_contains "$output" '(claude-code, refunds, '
  assert_contains "$output" $'Refund work\nGoal: add partial refunds to billing\nFiles changed: db/schema.sql'
  assert_contains "$output" 'pytest failed: FAILED test_rounding'
  assert_contains "$(mem-recall --history --path db/schema.sql)" 'add partial refunds'
  assert_contains "$(MEM_VAULT=$VAULT HOME=$TMP/laptop mem resume)" 'Cents are rounded twice.'
}

@test "format 2: a proposal can be accepted, and what was judged or turned down is not offered again" {
  format_2
  answers
  mem reflect --everything
  assert_equal "$(calls) $(mem review --json | json '[each["id"] for each in j["proposals"]]')" '0 ["p-63166db15273"]'
  mem review --confirm p-63166db15273
  assert_equal "$(recalled 'pool connections')" 'The pool holds 20 connections'
  claude_session s4 "Open the PR as a draft, please." Done
  answers "Open pull requests as drafts|Open the PR as a draft"
  assert_equal "$(captured --session s4)" "[]"
  assert_equal "$(mem list --status rejected --json | json '[each["text"] for each in j["results"]]')" '["Open pull requests as drafts"]'
}

@test "format 2: a habit that waited for review becomes a memory with its count" {
  format_2
  for file in "$STATE"/vaults/*/reflection/turned-down.jsonl; do mv "$file" "${file%/*}/proposals.jsonl"; done
  assert_equal "$(mem show "$(id_of drafts)" --json | json '[j["status"], j["said"], j["evidence"]]')" \
    '[null, 3, "Open the PR as a draft, please."]'
}

@test "format 2: imports, a followed client and a folder of docs keep up with their sources" {
  format_2
  assert_equal "$(mem import rules.md --format list --json | json '[item["action"] for item in j["results"]]')" '["unchanged"]'
  assert_contains "$(recalled --history fridays)" 'Refunds are paid on Fridays.'
  replace_in rules.md release main && replace_in docs/guide.md Fridays Mondays && replace_in "$CLAUDE/memory/otter.md" noon dusk
  mem import rules.md --format list
  mem maintain
  assert_equal "$(recalled 'force push')" 'Shop: Never force push to the main branch'
  assert_equal "$(recalled otters)" 'Otters eat at dusk'
  assert_equal "$(recalled --history 'paid fridays mondays')" $'# Guide\nRefunds are paid on Mondays.'
}

@test "format 2: a tombstone still erases its text from a later session" {
  format_2
  claude_session later 'As I said, the safe is behind the painting, so look there' Done
  mem-capture
  assert_contains "$(staged later)" 'so look there'
  refute_stored 'behind the painting' "$STATE" "$CACHE"
}

@test "format 3 opens whole: repeats, wishes, earlier texts, traps, the tally and the projects that are off" {
  unpack format-3 && make_databases
  repo app git@example.com:team/app.git
  echo "Read docs/setup.md first." >AGENTS.md
  assert_equal "$(mem show m-c780a9a742f3 --json | json '[j["said"], j["given"], j["status"]]')" '[3, 1, null]'
  assert_equal "$(mem show m-d28e0b0a5e99 --json | json 'j["earlier_texts"]')" '["Billing uses MySQL"]'
  assert_equal "$(field m-098290387f13 wanted_project)" global
  assert_equal "$(mem list --status muted --json | json '[m["text"] for m in j["results"]]')" '["Use the LSP tool"]'
  assert_equal "$(mem stats --json | json '[j["injected"], j["spent"]["tokens"], [week["traps"] for week in j["weeks"]]]')" \
    '[{"times": 1, "tokens": 186}, 1675, [1, 1]]'
  assert_contains "$(mem)" "which misled 3 sessions"
  assert_contains "$(found regression)" s10:0
  assert_equal "$(mem project --project example.com/team/secret --json | json 'j["off"]')" true
}
