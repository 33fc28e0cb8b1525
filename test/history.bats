#!/usr/bin/env bats
# Searching, showing and erasing captured sessions.

load support/sandbox
load support/capture

@test "a hit gives its session, turn, role, text, time and project" {
  repo billing git@example.com:acme/billing.git
  WHEN=2026-03-04T10:00:00Z claude_session s "why is it slow?" "We dropped Redis because of its licence"
  mem-capture
  assert_equal "$(mem-recall --history "dropping redis" --json | json '[j["results"][0][key] for key in "session turn role text time project".split()]')" \
    '["s", 1, "assistant", "We dropped Redis because of its licence", "2026-03-04T10:00:00Z", "example.com/acme/billing"]'
  assert_contains "$(mem-recall --history redis)" "mem show s:1"
}

@test "history is scoped and filtered like memories, and a plain turn with no project is global" {
  PROJECT=shop plain mixed.jsonl "heron in the shop"
  plain mixed.jsonl "heron for all"
  repo billing git@example.com:acme/billing.git
  WHEN=2020-01-01T10:00:00Z claude_session old "heron long ago"
  claude_session new "heron today"
  mem-capture "$HOME/.claude" "$TMP/work"
  assert_equal "$(found heron)" "mixed:1 new:0 old:0"
  assert_equal "$(found heron --project shop)" "mixed:0 mixed:1"
  assert_equal "$(found heron --all-projects)" "mixed:0 mixed:1 new:0 old:0"
  assert_equal "$(found heron --since 1w)" "new:0"
}

@test "mem show prints the turns around a hit" {
  plain long-session.jsonl zero one two three four
  mem-capture .
  assert_equal "$(mem show long:2 --around 1 --json | json '[turn["text"] for turn in j["results"]]')" '["one", "two", "three"]'
  run mem show long:9
  assert_status 1
  assert_contains "$output" "has no turn 9"
}

@test "history outlives the client's clean-up and a wiped or damaged index" {
  claude_session s "about otters"
  mem-capture
  rm -r "$HOME/.claude" "$CACHE"
  mem-capture
  assert_equal "$(found otters)" s:0
  echo rubbish >"$(echo "$CACHE"/vaults/*/history.db)"
  assert_equal "$(found otters)" s:0
}

@test "any query runs, and a turn cannot steer the terminal" {
  plain s.jsonl $'red \e[31mheron\a 数据库迁移'
  mem-capture .
  for query in '"' 'NEAR(a b' '* OR -' "the" "'; DROP TABLE turns"; do found "$query"; done
  assert_equal "$(found 数据库)" s:0
  assert_contains "$(mem-recall --history heron)" "red heron 数据库迁移"
}

@test "a forgotten session is erased for good, even when it grows or is forked" {
  claude_session secret "Remember that the walrus lives on port 8443" ok "Remember that invoices are append-only"
  claude_session other "about herons"
  mem-capture "$HOME/.claude"
  mem review --confirm "$(id_of Invoices)"
  before=$(snapshot "$STATE" "$VAULT")
  mem forget --session secret --dry-run
  assert_equal "$(snapshot "$STATE" "$VAULT")" "$before"
  mem forget --session secret
  refute_stored walrus "$STATE" "$CACHE" "$VAULT"
  claude_session secret "more of the walrus"
  mem-capture --session secret
  sed s/secret/fork/ "$HOME/.claude/projects/p/secret.jsonl" >"$HOME/.claude/projects/p/fork.jsonl"
  mem-capture "$HOME/.claude"
  refute_stored walrus "$STATE" "$CACHE" "$VAULT"
  assert_equal "$(found herons)" other:0
  assert_contains "$(mem list)" "Invoices are append-only"
  mem forget --session secret
}

@test "a forgotten session that gave no memory leaves the index too" {
  plain s.jsonl "about the walrus"
  mem-capture .
  mem forget --session s
  refute_stored walru
}

@test "a purged memory's words leave history, and stay out when the source is read again" {
  plain s.jsonl "Remember that the walrus lives on port 8443" "ok" "about herons"
  mem-capture .
  mem forget --purge "$(id_of walrus)"
  cp s.jsonl new && plain new "Remember that invoices are append-only" && mv new s.jsonl
  assert_equal "$(captured .)" '["Invoices are append-only"]'
  refute_stored walrus
  assert_equal "$(found herons --limit 1)" s:2
}
