#!/usr/bin/env bats
# mem review: confirming and rejecting what was captured or is pending.

load support/sandbox
load support/capture

setup() {
  sandbox
  PROJECT=shop plain s.jsonl "Remember that staging runs on port 8443" ok "Remember that invoices are append-only"
  mem-capture s.jsonl
  mem-store "Moles eat worms" --pending --project garden
}

status_of() { mem show "$(id_of "$1")" --json | json 'j["status"]'; }

@test "it lists every project's captured and pending memories with their evidence, and asks nothing off a terminal" {
  before=$(snapshot "$VAULT")
  run mem review <<<y
  assert_contains "$output" 'evidence: "Remember that staging runs on port 8443"'
  assert_contains "$output" "[fact, pending] Moles eat worms"
  assert_equal "$(snapshot "$VAULT")" "$before"
  assert_equal "$(mem review --project shop --json | json 'len(j["results"])')" 2
  assert_equal "$(mem review --status pending --json | json 'len(j["results"])')" 1
}

@test "it confirms and rejects by id, and a second time changes nothing" {
  assert_equal "$(mem-recall moles --all-projects --quiet)" ""
  mem review --confirm "$(id_of Moles)" --reject "$(id_of Staging)"
  assert_contains "$(mem-recall moles --all-projects)" "Moles eat worms"
  assert_equal "$(mem-recall staging --all-projects --quiet)" ""
  assert_equal "$(awaiting)" '["Invoices are append-only"]'
  before=$(snapshot "$VAULT")
  assert_equal "$(mem review --confirm "$(id_of Moles)" --reject "$(id_of Staging)" --json | json '[r["action"] for r in j["results"]]')" \
    '["unchanged", "unchanged"]'
  assert_equal "$(snapshot "$VAULT")" "$before"
}

@test "all covers what the filters show and the other flag does not name" {
  mem review --confirm all --reject "$(id_of Staging)" --status unconfirmed
  assert_equal "$(status_of Invoices) $(status_of Staging) $(status_of Moles)" "null rejected pending"
  mem review --reject all
  assert_equal "$(awaiting)" "[]"
}

@test "a dry run, a wrong id or a contradiction changes nothing" {
  mem-store "Otters swim"
  moles=$(id_of Moles) otters=$(id_of Otters)
  before=$(snapshot "$VAULT")
  assert_contains "$(mem review --confirm all --dry-run)" "dry run: confirmed $moles"
  run mem review --confirm "$moles" --reject m-nothing
  assert_status 1
  run mem review --confirm "$moles" --reject "$moles"
  assert_status 2
  run mem review --confirm "$moles" --reject "$otters"
  assert_contains "$output" "does not await review; mem forget"
  assert_equal "$(snapshot "$VAULT")" "$before"
}

@test "an agent started with MEM_PENDING cannot confirm what is held, but a user who has it in the config can" {
  MEM_PENDING=on run mem review --confirm all
  assert_status 1
  assert_contains "$output" "leave that to its lead"
  assert_equal "$(status_of Moles) $(status_of Staging)" "pending unconfirmed"
  mkdir -p "$HOME/.config/memkit"
  echo MEM_PENDING=on >>"$HOME/.config/memkit/config"
  mem review --confirm all
  assert_equal "$(awaiting)" "[]"
}

@test "on a terminal it asks about each in turn" {
  typing '?y' 'no\n' 'q' -- mem review
  assert_equal "$(mem list --status all --all-projects --json | json 'sorted(str(m["status"]) for m in j["results"])')" \
    '["None", "pending", "rejected"]'
}

@test "under MEM_PENDING, what an agent's sessions give is not recalled before review" {
  plain gated.jsonl "Remember that releases are cut on Fridays"
  MEM_PENDING=on mem-capture gated.jsonl
  assert_equal "$(status_of Releases)" pending
}

@test "a memory can be reworded and moved as it is confirmed, by flags or on a terminal" {
  run -2 mem review --confirm all --text 'One for all'
  run -2 mem review --global
  mem review --confirm "$(id_of Moles)" --text 'Moles eat grubs' --move-to garden
  typing 'e\n' '\x15Reworded\n' 'm\n' 'global\n' 'y\n' 'q\n' -- mem review
  assert_equal "$(mem list --all-projects --json | json 'sorted([m["text"], m["project"]] for m in j["results"] if not m["status"])')" \
    '[["Moles eat grubs", "garden"], ["Reworded", null]]'
}

@test "on a terminal it shows what is left and the turn before the quote, keeps duplicates together, and can undo" {
  machine other
  claude_session one 'Fix the parser' 'I have pushed it to main.' 'Open pull requests as drafts, please'
  answers 'Open pull requests as drafts|Open pull requests as drafts, please'
  mem-capture --session one --quiet
  mem-store 'Deploys go out on Monday' --pending --quiet
  mem-store 'Always open the pull requests as drafts first' --pending --quiet
  run -0 typing n u y n e '\x1b[D\x1b[D\x1b[D\x7f\x7f\x7fTues\n' 'y\n' '\n' -- mem review
  assert_contains "$output" 'after:    "…I have pushed it to main."'
  assert_contains "$(grep -A 1 '2 of 3, 2 left' <<<"$output" | tail -n 1)" "Always open"
  assert_contains "$output" "it now reads: Deploys go out on Tuesday"
  assert_equal "$(mem list --json | json 'sorted(m["text"] for m in j["results"])')" \
    '["Deploys go out on Tuesday", "Open pull requests as drafts"]'
}

@test "the answers so far are saved when a review is interrupted" {
  typing 'y\n' '\x03' -- mem review
  assert_equal "$(mem review --json | json 'len(j["results"])')" 2
}
