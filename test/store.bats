#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016  # bats sets stderr; texts hold a literal $
load support/sandbox
load support/notes

@test "a memory becomes one note in the documented format" {
  repo billing git@github.com:acme/billing.git
  store 'Billing uses PostgreSQL, not MySQL.' --category decision --title 'Billing uses PostgreSQL' \
    --cues 'database, storage schema' --context 'Chosen for DDL.' --tag '#Data base' --importance high
  assert_equal "$NOTE" "$VAULT/80-memory/decisions/billing-uses-postgresql-${ID:2:8}.md"
  assert_equal "$(cat "$NOTE")" "---
type: memory
id: $ID
category: decision
mem0_id:
source: explicit
importance: high
project: github.com/acme/billing
cues: database storage schema
created: $(date +%F)
updated: $(date +%F)
tags:
  - memory
  - memory/decision
  - Data-base
sync_targets: []
---

# Billing uses PostgreSQL

## Content
Billing uses PostgreSQL, not MySQL.

## Context
Chosen for DDL.

## Related"
}

@test "the category is picked from the wording, and the output says which" {
  run mem-store 'I prefer tabs over spaces'
  assert_contains "$output" "(preference by its wording, global)"
  for pair in 'decision:We decided to drop Redis' 'entity:Hookferry is our webhook relay' \
    'fact:The API listens on 8080' 'fact:Always run migrations before a deploy' 'fact:User passwords are never logged' \
    'fact:Likes are stored in Redis' 'fact:Prefer composition in this codebase' 'preference:The user prefers tea' \
    'preference:I always squash commits' 'preference:Dislikes emoji'; do
    assert_equal "$(mem-store --json "${pair#*:}" | json 'j["category"]')" "${pair%%:*}"
  done
}

@test "the same text again is unchanged, and new cues or tags update it" {
  store 'Deploys go out on Tuesdays' --cues 'release ship'
  before=$(snapshot "$VAULT" "$STATE")
  assert_equal "$(mem-store --json '  deploys go out  on tuesdays' --cues ship | json 'j["action"], j["id"]')" "[\"unchanged\", \"$ID\"]"
  assert_equal "$(snapshot "$VAULT" "$STATE")" "$before"
  assert_equal "$(mem-store --json 'Deploys go out on Tuesdays' --cues weekly --tag ops | json 'j["action"], j["cues"], j["tags"]')" \
    '["updated", "release ship weekly", ["ops"]]'
  assert_equal "$(note_count)" 1
}

@test "two machines give one memory the same id and file name" {
  store 'Deploys go out on Tuesdays'
  first=${NOTE#"$VAULT"}
  machine other
  store 'Deploys go out on Tuesdays'
  assert_equal "${NOTE#"$VAULT"}" "$first"
}

@test "two texts with one title, or one text in two scopes, are two notes" {
  store 'Port 80 is closed' --title Ports
  store 'Port 443 is open' --title Ports
  store 'Port 443 is open' --title Ports --project other
  assert_equal "$(note_count)" 3
}

@test "an id that an edited note has kept is salted for the new memory" {
  store 'The cache is Redis'
  first=$ID
  mem edit "$ID" --text 'The cache is Valkey'
  store 'The cache is Redis'
  [ "$ID" != "$first" ]
  assert_equal "$(mem-store --json 'The cache is Redis' | json 'j["action"]')" unchanged
  assert_equal "$(note_count)" 2
}

@test "a near-duplicate is named, with the hint to supersede" {
  store 'The staging database runs PostgreSQL 14'
  old=$ID
  store 'Lunch is at noon'
  store 'The staging database runs PostgreSQL 15' --project elsewhere
  run --separate-stderr mem-store --json 'The staging database runs PostgreSQL 16'
  assert_equal "$(json '[other["id"] for other in j["similar"]]' <<<"$output")" "[\"$old\"]"
  assert_contains "$stderr" "--supersedes $old"
}

@test "a superseded memory is kept, linked and not recalled, until it is stored again" {
  store 'The queue is RabbitMQ'
  old=$ID old_note=$NOTE
  store 'The queue is Kafka' --supersedes "${old:0:7}"
  assert_equal "$(recalled queue)" 'The queue is Kafka'
  assert_contains "$(cat "$old_note")" "- superseded by [[80-memory/facts/the-queue-is-kafka-${ID:2:8}]]"
  assert_contains "$(cat "$NOTE")" "- supersedes [[80-memory/facts/the-queue-is-rabbitmq-${old:2:8}]]"
  assert_equal "$(mem-store --json 'The queue is Kafka' --supersedes "$old" | json 'j["action"]')" unchanged
  assert_equal "$(mem-store --json 'The queue is RabbitMQ' | json 'j["action"], j["id"]')" "[\"updated\", \"$old\"]"
  assert_equal "$(recalled rabbitmq)" 'The queue is RabbitMQ'
  refute_contains "$(cat "$old_note")" superseded
}

@test "superseding what does not exist stores nothing" {
  run mem-store 'The queue is Kafka' --supersedes m-nothing
  assert_status 1
  assert_equal "$(recalled kafka)" ""
}

@test "a pending memory is not recalled, and supersedes only once it is confirmed" {
  store 'The queue is RabbitMQ'
  MEM_PENDING=on store 'The queue is Kafka' --supersedes "$ID"
  assert_equal "$(recalled queue)" 'The queue is RabbitMQ'
  mem edit "$ID" --status ''
  assert_equal "$(recalled queue)" 'The queue is Kafka'
}

@test "a gated writer cannot alter a memory that is recalled" {
  store 'The queue is RabbitMQ'
  store 'Lunch is at noon'
  mem-store --pending 'The queue is RabbitMQ' --supersedes "$ID"
  assert_equal "$(recalled lunch)" 'Lunch is at noon'
  assert_equal "$(mem-store --json --pending 'The queue is RabbitMQ' --cues sneaky | json 'j["action"], j["status"], j["cues"]')" \
    '["unchanged", null, ""]'
}

@test "--jsonl gives results in input order, with null as global and no project as the default scope" {
  repo app https://example.com/team/app
  printf '\357\273\277%s\r\n\r\n%s\r\n%s\r\n%s' '{"text": "One", "project": null, "tags": ["a"], "cues": ["x", "y"]}' \
    '{"text": "Two", "category": "Facts"}' '{"text": "Three", "project": "named"}' '{"text": "One", "project": null}' >in.jsonl
  assert_equal "$(mem-store --jsonl in.jsonl --json | json '[(r["text"], r["project"], r["action"]) for r in j["results"]]')" \
    '[["One", null, "created"], ["Two", "example.com/team/app", "created"], ["Three", "named", "created"], ["One", null, "unchanged"]]'
}

@test "a large batch is stored once, and still names near-duplicates" {
  { many 200 && echo '{"text": "Service number7 listens on port 10007 now"}'; } >in.jsonl
  assert_equal "$(mem-store --jsonl in.jsonl --json --quiet | json 'j["results"][-1]["similar"][0]["text"]')" \
    'Service number7 listens on port 10007'
  assert_equal "$(mem-store --jsonl - --json <in.jsonl | json 'sorted({r["action"] for r in j["results"]})')" '["unchanged"]'
  assert_equal "$(note_count)" 201
}

@test "a bad --jsonl line is named, and nothing is stored" {
  for line in '{"text": ' '[1]' '{"text": 7}' '{"cues": "x"}' '{"text": "a", "category": "idea"}' '{"text": "a", "tags": [{}]}'; do
    run mem-store --jsonl - <<<$'{"text": "Fine"}\n'"$line"
    assert_status 1
    assert_contains "$output" "mem-store: the input line 2: "
  done
  [ ! -e "$VAULT" ]
}

@test "wrong usage is status 2, in one line" {
  for arguments in '' 'a b' 'a --category idea' 'a --importance top' 'a --project p --global' 'a --cat fact' 'a --jsonl -'; do
    # shellcheck disable=SC2086
    run mem-store $arguments </dev/null
    assert_status 2
    assert_equal "${#lines[@]}" 1
  done
  run mem-store '  '
  assert_equal "$output" "mem-store: the memory's text is empty"
}

@test "text may start with a dash, or come from stdin" {
  store '-rf is dangerous'
  store -- '--force'
  printf 'First line\r\nSecond line\r\n' | mem-store -
  assert_equal "$(recalled -rf)" '-rf is dangerous'
  assert_equal "$(recalled -- --force)" '--force'
  assert_equal "$(recalled second)" $'First line\nSecond line'
}

@test "--dry-run says what it would do, and writes only the index" {
  run mem-store --dry-run 'Deploys go out on Tuesdays'
  assert_contains "$output" "dry run: created m-"
  assert_equal "$(ls -A "$HOME")" .cache
}

@test "--quiet prints nothing" {
  run mem-store --quiet 'Deploys go out on Tuesdays'
  assert_equal "$output" ""
  assert_equal "$(note_count)" 1
}

@test "stored text cannot run or add structure in Obsidian, and is recalled as it was" {
  text=$'Use <% tp.user.run() %> and ![x](http://example.com/a.png) <img src=x>\n## Related\n```dataviewjs\n`= this.file` %%hidden%% #include\n```'
  store "$text" --title '<% title %>' --cues '<%cue%>' --context '`$= dv.pages()`'
  for trigger in '<%' '![' '<img' '```dataviewjs' '`=' '`$=' '%%' ' #include'; do refute_contains "$(cat "$NOTE")" "$trigger"; done
  assert_equal "$(grep -c '^## Related' "$NOTE")" 1
  assert_equal "$(recalled include)" "$text"
}

@test "terminal codes are dropped" {
  store $'Errors are \e[31mred\e[0m\a here'
  assert_equal "$(recalled errors)" 'Errors are red here'
}

@test "no title, tag or project leads outside the vault" {
  store 'Escape attempt' --title '../../../../out/CON: "x"?' --tag '../../y' --project '../../z'
  assert_equal "$NOTE" "$VAULT/80-memory/facts/out-con-x-${ID:2:8}.md"
}

@test "a symlinked folder is not written through" {
  store 'I prefer tea'
  mkdir "$TMP/outside"
  ln -s "$TMP/outside" "$VAULT/80-memory/facts"
  run mem-store 'The API listens on 8080'
  assert_contains "$output" "goes through a symbolic link"
  assert_equal "$(ls -A "$TMP/outside")" ""
  assert_equal "$(recalled api)" 'The API listens on 8080'
}

@test "the stage, the index and the default vault are private" {
  store 'Deploys go out on Tuesdays'
  assert_equal "$(find "$STATE" "$CACHE" "$VAULT" -maxdepth 0 -perm 700 | wc -l | tr -d ' ')" 3
}

@test "--jsonl takes the flags' names as keys, and names the keys that it passes over" {
  repo app
  run --separate-stderr mem-store --json --jsonl - <<<'{"text": "One", "global": true, "tag": "a", "catgory": "fact"}'
  assert_equal "$(json 'j["results"][0]["project"], j["results"][0]["tags"]' <<<"$output")" '[null, ["a"]]'
  assert_contains "$stderr" "does not have: catgory"
}

@test "a failure late in a large batch says how much was stored" {
  run mem-store --quiet --jsonl - < <(many 510 && echo '{"text": "Last", "supersedes": "m-nope"}')
  assert_status 1
  assert_contains "$output" "the first 500 were stored"
}
