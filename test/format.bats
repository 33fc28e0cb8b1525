#!/usr/bin/env bats
# Every version must open test/fixtures/format-1 whole. That folder is frozen; its databases are kept as SQL.
load support/sandbox
load support/notes
load support/fakes
load support/mirror

setup() {
  sandbox
  mkdir -p "${VAULT%/*}" "${STATE%/*}"
  cp -R "$FIXTURES/format-1/vault" "$VAULT" && cp -R "$FIXTURES/format-1/state" "$STATE"
  find "$STATE" -name '*.db.sql' -exec python3 -I -c '
import os, sqlite3, sys
for path in sys.argv[1:]:
    sqlite3.connect(path[:-4]).executescript(open(path).read())
    os.remove(path)' {} +
  repo app git@example.com:team/app.git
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

@test "every memory is there, staged or not, before and after a sync" {
  assert_equal "$(listing)" "$EXPECTED"
  start_fake_mem0
  assert_contains "$(mem doctor)" '2 pushes waiting'
  mem sync
  assert_equal "$(listing)" "$EXPECTED"
  assert_layers_agree 7
  mem doctor
}

@test "fields, links, use counts, outcomes and a project's earlier name are kept" {
  assert_equal "$(mem show m-ea17ef8c9b76 --json | json '[j[key] for key in ("project", "cues", "context", "importance", "uses")], len(j["backlinks"])')" \
    '[["example.com/team/old", "database schema", "For transactional DDL", "high", 1], 2]'
  assert_equal "$(field m-368f7484 success_rate)" 1.0
  assert_equal "$(field m-6cce3c53 evidence)" 'Remember that staging is wiped every Sunday night.'
}

@test "ids and a vault's state folder are derived as they were" {
  cp -R "$STATE/vaults/default" "$STATE/vaults/7f63ff6b2591054a"
  assert_equal "$(MEM_VAULT=/no/such/vault recalled vpn)" 'The VPN needs a token'
  assert_equal "$(mem-store --json --project example.com/team/old 'Billing uses PostgreSQL, not MySQL' | json 'j["action"]')" unchanged
  assert_contains "$(mem-store --jsonl - <<<'{"text": "The safe is behind the painting", "source": "import"}')" 'skipped m-98279bda42d4'
  write_note 'facts/By hand.md' <<<'The printer is upstairs'
  assert_equal "$(field '80-memory/facts/By hand.md' id)" m-9e6b291a60e1
}

@test "history is there, and what was captured, forgotten or reflected on is not new" {
  assert_equal "$(recalled --history sunday --limit 1)" 'Remember that staging is wiped every Sunday night.'
  assert_equal "$(mem-capture --json "$FIXTURES"/format-1/*.jsonl | json 'j["sessions"], j["memories"]')" '[0, []]'
  assert_contains "$(mem list --injected)" 'change the database schema'
  mem sync
  mem forget m-63d3b0d6ded1
  before=$(snapshot "$VAULT")
  mem reflect
  assert_equal "$(snapshot "$VAULT")" "$before"
}
