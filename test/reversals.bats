# A memory that reverses another: the hint when it is stored, and the warning when both are injected.

load support/sandbox
load support/hooks

store() { mem-store "$@" --json | json 'j["id"]'; }
similar() { mem-store "$@" --json | json '" ".join(other["id"] for other in j["similar"])'; }

@test "words of change, cues and a path are each evidence that two memories are about the same" {
  queue=$(store 'Billing jobs run on Redis with BullMQ')
  assert_equal "$(similar 'We dropped BullMQ: billing now uses SQS')" "$queue"
  money=$(store 'Prices are floats' --cues 'money currency amount rounding decimal')
  assert_equal "$(similar 'Use integer cents' --cues 'money price currency rounding float')" "$money"
  login=$(store 'Sessions live in signed cookies' --path auth.py)
  assert_equal "$(similar 'Sessions avoid cookies entirely' --path auth.py)" "$login"
  assert_equal "$(similar 'Refunds need a second approver' --cues 'money payment limit finance' --path auth.py)" ""
}

@test "a bulk store takes cues as evidence too" {
  money=$(store 'Prices are floats' --cues 'money currency amount rounding decimal')
  { seq -f '{"text": "Filler %g"}' 30 && echo '{"text": "Use integer cents", "cues": "money price currency float"}'; } >in
  assert_equal "$(mem-store --jsonl in --json --quiet | json 'j["results"][-1]["similar"][0]["id"]')" "$money"
}

@test "of two that may conflict the newer comes first, and the block says so" {
  old=$(store 'Billing jobs run on Redis with BullMQ' --importance critical)
  new=$(store 'We dropped BullMQ: billing now uses SQS')
  for block in "$(send claude-SessionStart)" "$(mem-recall --inject 'billing jobs BullMQ')"; do
    assert_equal "$(grep -o 'm-[0-9a-f]\{12\}' <<<"$block" | tr '\n' ' ')" "$new $old $new $old "
    assert_contains "$block" "$new and $old may conflict; the first is newer."
  done
}

@test "a changed value or a negation is warned of, but not a list, a refinement or rules for different folders" {
  for text in 'The rate limit is 100 a minute' 'The rate limit is 600 a minute' 'Squash pull requests' \
    'Never squash pull requests' 'Web listens on loopback' 'Mail listens on loopback' 'Chat listens on loopback' \
    'Billing uses PostgreSQL' 'Billing uses PostgreSQL, not MySQL'; do store "$text"; done
  store 'Indent code with tabs' --path go/
  store 'Indent code with spaces' --path python/
  block=$(send claude-SessionStart)
  warned=$(grep 'may conflict' <<<"$block" | cut -d' ' -f1 | while read -r id; do mem show "$id" --json | json 'j["text"]'; done)
  assert_equal "$(sort <<<"$warned")" $'Never squash pull requests\nThe rate limit is 600 a minute'
}

@test "health finds a reversal without a model, and different subjects are no conflict anywhere" {
  for text in 'The frontend uses pnpm' 'The backend uses pnpm' 'Billing jobs run on Redis with BullMQ'; do mem-store "$text"; done
  refute_contains "$(prompt hello)" "may conflict"
  assert_equal "$(mem health --json | json 'len(j["contradictions"]) + len(j["near_duplicates"])')" 0
  mem-store 'We dropped BullMQ: billing now uses SQS'
  assert_equal "$(mem health --json | json 'len(j["contradictions"])')" 1
}

@test "a memory that would replace another is given before it, and says so" {
  old=$(mem-store --json --global 'Invoices are kept as JSON files on disk' | json 'j["id"]')
  new=$(mem-store --json --global 'SQLite holds all the invoices' --pending --supersedes "$old" | json 'j["id"]')
  note=$(mem show "$new" --json | json 'j["path"]')
  sed 's/status: pending/status: unconfirmed/' "$note" >"$TMP/note" && mv "$TMP/note" "$note"
  assert_contains "$(mem-recall invoices)" "would replace $old"
  event='{"hook_event_name": "SessionStart", "session_id": "one"}'
  assert_contains "$(mem hook claude <<<"$event")" "$new and $old may conflict; the first is newer"
  assert_contains "$(mem review --confirm "$new")" "$new supersedes"
}

# warned 'OLDER|NEWER': prints how many warnings the block, health and reflect give of the two, in a project of their own.
warned() {
  cd "$(mktemp -d "$TMP/project.XXXXXX")" || return
  printf '{"text": "%s", "category": "fact"}\n' "${1%|*}" "${1#*|}" | mem-store --jsonl - --quiet
  event="{\"hook_event_name\": \"SessionStart\", \"session_id\": \"${PWD##*.}\", \"cwd\": \"$PWD\"}"
  echo "$(mem hook claude <<<"$event" | grep -c 'may conflict')" \
    "$(mem health --project "$PWD" --json | json 'len(j["contradictions"])')" \
    "$(mem reflect --project "$PWD" --dry-run --json | json 'len(j["contradictions"])')"
}

@test "the block, health and reflect all warn of another value, a negation, or something given up" {
  for pair in 'Always use npm|Always use pnpm' 'Use npm to install; it is simple|Use pnpm to install, never npm' \
    'Our CI runs on Jenkins|Our CI runs on GitHub Actions' 'The site is built with Hugo|The site is built with Next.js' \
    'Use Yup for validation|Use Zod for validation' "Billing uses Kafka|Billing doesn't use Kafka" \
    'Errors go to Sentry|We switched from Sentry to Datadog'; do
    assert_equal "$pair $(warned "$pair")" "$pair 1 1 1"
  done
}

@test "none of them warns of two statements that can both hold" {
  for pair in 'Always use docstrings in functions|Always use docstrings in methods' 'Use TypeScript|Use Tailwind' \
    'Never use npm|Never use yarn' 'Run the tests on Linux|Run the tests on macOS' 'Step 1 is done|Step 2 is done' \
    'Mail runs on Redis|We dropped Redis for sessions' 'Setup guide: 1. Install it|Setup guide: 2. Start it'; do
    assert_equal "$pair $(warned "$pair")" "$pair 0 0 0"
  done
}
