load support/sandbox
load support/upkeep

pair() {
  keep=$(remember 'Billing uses PostgreSQL' --tag db --cues 'database sql' --context 'From the review')
  absorb=$(remember 'The billing database is Postgres 16' --tag DB --tag ops --cues 'sql version' --importance high)
  other=$(remember 'Invoices are append only')
}

@test "merging joins the fields, redirects links and archives the absorbed note" {
  pair
  mem link "$other" "$absorb" --as builds-on
  mem link "$absorb" "$other"
  mem link "$keep" "$absorb"
  mem show "$absorb"
  changes_nothing mem merge "$keep" "$absorb" --dry-run
  assert_equal "$(mem merge "$keep" "$absorb" --json | json '[one["action"] for one in j["results"]]')" '["merged", "archived"]'
  assert_equal "$(shown "$keep" '[j[key] for key in ("text", "tags", "cues", "importance", "context", "uses")]')" \
    '["Billing uses PostgreSQL\n\nThe billing database is Postgres 16", ["db", "ops"], "database sql version", "high", "From the review", 1]'
  assert_equal "$(links_of "$keep")" "relates to $other"
  assert_equal "$(links_of "$other")" "builds on $keep"
  assert_equal "$(shown "$absorb" 'j["status"]')" archived
  assert_contains "$(links_of "$absorb")" "merged into $keep"
  changes_nothing mem merge "$keep" "$absorb"
}

@test "several go at once, under the caller's wording, and links between them vanish" {
  pair
  mem link "$other" "$absorb"
  mem merge "$keep" "$absorb" "$other" --text 'Billing keeps append-only invoices in PostgreSQL 16'
  assert_equal "$(shown "$keep" '[j["text"], j["links"]]')" '["Billing keeps append-only invoices in PostgreSQL 16", []]'
  assert_equal "$(shown "$keep" 'j["title"]')" 'Billing keeps append-only invoices in PostgreSQL 16'
  assert_equal "$(mem list --json | json 'len(j["results"])')" 1
}

@test "a wikilink in another memory's text is redirected too" {
  pair
  prose=$(remember "See [[the-billing-database-is-postgres-16-${absorb:2:8}|the database]] first")
  mem merge "$keep" "$absorb"
  assert_equal "$(shown "$prose" 'j["text"]')" "See [[80-memory/facts/billing-uses-postgresql-${keep:2:8}|the database]] first"
}

@test "a repeated text is not doubled, but a part of a sentence is kept" {
  kept=$(remember $'Keep the history.\n\nDo not squash commits.')
  mem merge "$kept" "$(remember 'Do not squash commits')" "$(remember 'squash commits')"
  assert_equal "$(shown "$kept" 'j["text"]')" $'Keep the history.\n\nDo not squash commits.\n\nsquash commits'
}

@test "memories of different scopes are not merged" {
  a=$(remember 'The port is 80' --project one)
  b=$(remember 'The port is 80' --project two)
  c=$(remember 'The port is 80' --global)
  changes_nothing run -1 mem merge "$a" "$b"
  assert_contains "$output" "$a is in one and $b is in two"
  changes_nothing run -1 mem merge "$c" "$a"
  changes_nothing run -1 mem merge "$a" "$c"
}

@test "a repository that gained an origin is still one project" {
  repo billing
  a=$(remember 'Billing uses PostgreSQL')
  git remote add origin git@example.com:acme/billing.git
  mem merge "$(remember 'Billing runs on Postgres')" "$a"
  assert_equal "$(shown "$a" 'j["status"]')" archived
}

@test "nothing is merged into itself or into a memory that is not recalled" {
  pair
  changes_nothing run -2 mem merge "$keep" "$keep"
  changes_nothing run -1 mem merge "$(remember 'Billing uses PostgreSQL')" m-none
  held=$(remember 'Billing may use Postgres' --pending)
  changes_nothing run -1 mem merge "$held" "$keep"
  mem merge "$keep" "$absorb"
  changes_nothing run -1 mem merge "$absorb" "$keep"
  assert_contains "$output" "$absorb is archived"
}

@test "a kill at any write leaves a merge whole or undone" {
  pair
  mem link "$other" "$absorb"
  cp -Rp "$HOME" "$TMP/before"
  for step in 1 2 3 4 5 6 7 8 9; do
    rm -rf "$HOME" && cp -Rp "$TMP/before" "$HOME"
    PYTHONPATH=$ROOT/lib run python3 -c '
import os, sys
from memkit import cli
left = [int(sys.argv.pop(1))]
def dying(descriptor):
    left[0] -= 1
    left[0] or os.kill(os.getpid(), 9)
os.fsync = dying
cli.mem()' "$step" merge "$keep" "$absorb"
    assert_status $((step < 9 ? 137 : 0))
    assert_equal "$(mem-recall Postgres --json | json 'sum("Postgres 16" in hit["text"] for hit in j["results"])')" 1
    mem merge "$keep" "$absorb"
    assert_equal "$(grep -c 'Postgres 16' "$(note_of "$keep")") $(links_of "$other")" "1 relates to $keep"
    grep -q '^status: archived' "$(note_of "$absorb")"
  done
}

@test "purging an absorbed memory takes its text out of the kept one, and purging that names what it absorbed" {
  pair
  mem merge "$keep" "$absorb" "$other"
  mem forget "$absorb" --purge
  refute_stored 'Postgres 16'
  assert_equal "$(shown "$keep" 'j["text"]')" $'Billing uses PostgreSQL\n\nInvoices are append only'
  run -0 mem forget "$keep" --purge
  assert_contains "$output" "mem forget $other --purge erases it"
}
