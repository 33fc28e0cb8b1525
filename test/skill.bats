load support/sandbox
load support/capture

# commands FILE: the lines of its sh blocks.
# shellcheck disable=SC2016
commands() { sed -n '/^```sh$/,/^```$/p' "$1" | grep '^mem'; }

@test "every command in the skill runs" {
  repo billing https://example.com/acme/billing
  claude_session earlier 'add partial refunds'
  captured=$(mem-store 'Held for review' --pending --json | json 'j["id"]')
  while read -r command; do
    command=${command/CAPTURED_ID/$captured}
    eval "${command/ ID/ ${id-}}" >>said </dev/null || fail "$command"
    [ -n "${id-}" ] || id=$(mem list --json | json 'j["results"][0]["id"]')
  done < <(commands "$ROOT/SKILL.md")
  assert_contains "$(cat said)" "[decision] Billing uses PostgreSQL"
  assert_contains "$(cat said)" "Goal: add partial refunds"
  assert_contains "$(mem list)" CockroachDB
  assert_contains "$(mem review --list)" "Releases are cut on Tuesdays"
}

@test "the skill is short enough to load often" {
  [ "$(wc -c <"$ROOT/SKILL.md")" -lt 4500 ]
}
