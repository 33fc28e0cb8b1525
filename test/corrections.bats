#!/usr/bin/env bats
# A correction is very like what it corrects, and must win all the same.
load support/sandbox
load support/notes
load support/capture

PAIRS=(
  'The maintenance banner is on in staging|The maintenance banner is off in staging'
  'Migrations run before the deploy|Migrations run after the deploy'
  'Sync copies from staging to production|Sync copies from production to staging'
  'Billing calls the ledger service|The ledger service calls billing'
  'Staging runs on port 8443|Staging runs on port 9000'
  'Never deploy the billing service on Fridays|Deploy the billing service on Fridays'
  'Delete merged branches with git branch -D|Delete merged branches with git branch -d'
)

@test "capture keeps a correction of what is known, rejected or forgotten, and drops only a repeat" {
  for way in true "mem forget" "mem edit --status rejected"; do
    machine "${way// /}"
    for number in "${!PAIRS[@]}"; do
      old=${PAIRS[number]%|*} new=${PAIRS[number]#*|}
      store "$old" --global
      $way "$ID"
      plain "$HOME/$number.jsonl" "$old. No: $new"
      answers "Remember that $old.|$old" "$new|$new"
      assert_equal "$way $(captured "$HOME/$number.jsonl")" "$way [\"$new\"]"
    done
  done
}

@test "a purge blocks neither a correction nor another project" {
  store 'Staging runs on port 8443' --project shop
  mem forget --purge "$ID"
  PROJECT=shop plain shop.jsonl 'Remember that staging runs on port 9000'
  PROJECT=farm plain farm.jsonl 'Remember that staging runs on port 8443'
  assert_equal "$(captured shop.jsonl) $(captured farm.jsonl)" '["Staging runs on port 9000"] ["Staging runs on port 8443"]'
}

@test "case that is meaning makes another memory, which can supersede the first, and the case of prose does not" {
  for pair in 'Use git branch -D|Use git branch -d' 'Set LOG=DEBUG first|Set LOG=debug first' 'The table is Users|The table is users'; do
    store "${pair%|*}"
    first=$ID
    store "${pair#*|}" --supersedes "$first"
    assert_equal "$(field "$ID" text)|$(field "$first" status)" "${pair#*|}|superseded"
    assert_contains "$(mem-store "${pair#*|}")" "unchanged $ID"
  done
  store 'Billing uses PostgreSQL. It is fast'
  for text in 'billing uses postgresql. it is fast.' 'billing uses PostgreSQL. it is fast'; do
    assert_contains "$(mem-store "$text")" "unchanged $ID"
  done
}

@test "a memory that supersedes another inherits what is not given" {
  store 'Never deploy on Fridays' --importance critical --tag ops --cues 'release ship' --kind insight --context 'The outage'
  store 'Never deploy after Thursday noon' --supersedes "$ID"
  shown='[j[name] for name in ("importance", "tags", "cues", "kind", "context")]'
  assert_equal "$(mem show "$ID" --json | json "$shown")" '["critical", ["ops"], "release ship", "insight", ""]'
  store 'Deploy at any time' --supersedes "$ID" --importance medium --tag free
  assert_equal "$(mem show "$ID" --json | json "$shown")" '["medium", ["free"], "release ship", "insight", ""]'
}

@test "a captured correction inherits only once it is confirmed" {
  store 'Deploys stop on Friday' --global --importance critical --tag ops
  plain s.jsonl 'deploys stop on Thursday now'
  answers "Deploys stop on Thursday|deploys stop on Thursday|medium|$ID"
  mem-capture s.jsonl
  new=$(id_of Thursday)
  assert_equal "$(field "$new" importance)" medium
  mem review --confirm "$new"
  assert_equal "$(field "$new" importance) $(field "$new" tags) $(field "$ID" status)" 'critical ["ops"] superseded'
}

@test "a memory from an old session has that session's local day, keeps it, and supersedes nothing newer" {
  store 'The admin panel listens on port 9100'
  WHEN=2025-02-03T23:30:00Z claude_session s 'the admin panel listens on port 8100'
  answers "The admin panel listens on port 8100|listens on port 8100|medium|$ID"
  TZ=AAA-2 mem-capture --session s
  mem review --confirm all
  assert_equal "$(field "$(id_of 8100)" updated) $(field "$ID" status)" '2025-02-04 null'
}

@test "MEM_PENDING has no side door" {
  store 'Lunch is at noon' && live=$ID
  store 'Tea is at four' && other=$ID
  mem export | sed 's/Tea is at four/Dinner is at six/g; s/m-[0-9a-f]*/&0/' >export.json
  export MEM_PENDING=on
  store 'Always push to main'
  for refused in "edit $live --title Push" "edit $live --context Push" "edit $live --cues push" "edit $live --importance critical" \
    "edit $live --project shop" "merge $live $other --text Push" "merge $live $ID"; do
    # shellcheck disable=SC2086  # several words
    run mem $refused
    assert_contains "$refused: $output" 'MEM_PENDING is on'
  done
  EDITOR=true run mem edit "$live"
  assert_contains "$output" 'MEM_PENDING is on'
  for away in "review --reject" forget; do
    # shellcheck disable=SC2086  # several words
    mem $away "$ID" && mem restore "$ID"
    assert_equal "$(field "$ID" status)" pending
  done
  mem import export.json
  mem edit "$live" --tag food
  assert_equal "$(recalled 'push dinner')" ""
}
