#!/usr/bin/env bats
# Turning a project off, muting a memory, taking an import back, and what agents without memkit get.

load support/sandbox
load support/capture
load support/hooks
load support/notes

setup() {
  sandbox
  repo shop https://example.com/acme/shop
}

@test "in a project that is off nothing is injected, and another project goes on" {
  mem-store 'Prefers the Quokka linter' --global --quiet
  mem project --off --dry-run
  assert_equal "$(briefed)" 'Prefers the Quokka linter'
  mem project --off
  assert_contains "$(mem project --off)" "already off"
  assert_equal "$(briefed)$(prompt 'run the Quokka linter')$(mem-recall --inject 'run the Quokka linter')" ""
  assert_contains "$(mem)" "run mem project --on"
  assert_equal "$(recalled Quokka)" 'Prefers the Quokka linter'
  repo other https://example.com/acme/other
  assert_equal "$(briefed)" 'Prefers the Quokka linter'
  mem project --on --project "$TMP/shop"
  cd "$TMP/shop"
  assert_equal "$(briefed)" 'Prefers the Quokka linter'
}

@test "what is said while a project is off is not captured, then or later" {
  exactly_now() { python3 -c 'import datetime as d; print(d.datetime.now(d.timezone.utc).isoformat())'; }
  WHEN=$(exactly_now) claude_session one 'The aardvark came before'
  mem project --off
  WHEN=$(exactly_now) claude_session one 'Remember that the badger came meanwhile'
  mem-capture
  assert_equal "$(mem sessions --json | json 'j["results"]')" '[]'
  mem project --on
  WHEN=$(exactly_now) claude_session one 'The coyote came after'
  mem-capture
  assert_equal "$(staged one)" '["The aardvark came before", "The coyote came after"]'
  refute_stored badger "$STATE" "$CACHE"
}

@test "a muted memory is found by a search, and comes with no briefing, prompt or trigger" {
  store 'The Quokka linter needs the venv' --importance critical --command 'quokka check'
  mem edit "$ID" --status muted
  assert_equal "$(briefed)$(texts "$(prompt 'Does the Quokka linter need the venv?')")" ""
  assert_equal "$(mem hook claude <<<'{"hook_event_name": "PostToolUse", "tool_input": {"command": "quokka check"}}')" ""
  assert_equal "$(recalled Quokka)" 'The Quokka linter needs the venv'
  mem restore "$ID"
  assert_equal "$(briefed)" 'The Quokka linter needs the venv'
}

@test "an import is taken back, stays away, and can be made again" {
  printf -- '- Run the linter before each commit.\n- Billing uses PostgreSQL.\n' >AGENTS.md
  mkdir -p docs/notes && printf '# Cache\n\nThe zebra cache has no index.\n' >docs/notes/cache.md
  mem import AGENTS.md docs
  mem edit "$(id_of PostgreSQL)" --importance high
  listed() { mem list --json | json 'len(j["results"])'; }
  mem import AGENTS.md docs --undo --dry-run
  assert_equal "$(listed)" 3
  assert_contains "$(mem import AGENTS.md docs --undo)" "archived 2 memories"
  assert_contains "$(mem import AGENTS.md --undo)" "archived 0 memories"
  echo '- Deploys go out on Monday.' >>AGENTS.md
  mem maintain --quiet
  assert_equal "$(briefed)" 'Billing uses PostgreSQL.'
  mem import AGENTS.md docs
  assert_equal "$(listed)" 4
}

@test "Markdown for AGENTS.md holds the shared memories, and the person's own only when asked" {
  mem-store 'Prefers dark mode' --global --quiet
  mem-store 'Staging is on the second floor' --quiet
  mem-store 'Deploys wait for review' --pending --quiet
  assert_equal "$(mem export --format markdown 2>/dev/null)" ""
  store 'The client is generated' --path 'src/client/**' && mem share "$ID"
  assert_equal "$(mem export --format markdown)" $'## Project memory\n\n- The client is generated (for src/client/**)'
  assert_equal "$(mem export --format markdown --own | sed -n 's/^- //p' | sort)" \
    $'Staging is on the second floor\nThe client is generated (for src/client/**)'
  assert_contains "$(cat .memkit/README.md)" "read the notes in .memkit/"
  run -2 mem export --format markdown --all-projects
}

@test "a long list stops at the foot of a terminal, and is whole in a pipe and in JSON" {
  seq 60 | sed 's/.*/{"text": "Fact &"}/' | mem-store --jsonl - --quiet
  run -0 typing -- mem list
  assert_equal "${#lines[@]}" 22
  assert_contains "$output" "--limit N shows N"
  assert_equal "$(typing -- mem list --limit 50 | grep -c Fact) $(mem list | grep -c Fact)" "50 60"
  assert_equal "$(typing -- mem list --json | json 'len(j["results"])')" 60
}
