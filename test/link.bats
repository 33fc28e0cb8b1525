load support/sandbox
load support/upkeep

@test "a link is a wikilink under Related, and a second run changes nothing" {
  a=$(remember 'Billing uses PostgreSQL')
  b=$(remember 'Invoices are append only')
  changes_nothing mem link "$a" "$b" --as builds-on --dry-run
  assert_equal "$(mem link "$a" "$b" --as builds-on)" "linked $a builds on $b"
  assert_equal "$(tail -n 2 "$(note_of "$a")")" "## Related
- builds on [[80-memory/facts/invoices-are-append-only-${b:2:8}]]"
  changes_nothing mem link "$a" "$b" --as 'Builds on'
  mem link "$a" "$b"
  assert_equal "$(links_of "$a")" "builds on $b
relates to $b"
}

@test "removal takes one relation or all, and keeps the other links of a line" {
  a=$(remember 'Billing uses PostgreSQL')
  b=$(remember 'Invoices are append only')
  mem link "$a" "$b" --as contradicts
  echo "- see [[Roadmap]] [[invoices-are-append-only-${b:2:8}|invoices]]" >>"$(note_of "$a")"
  mem link "$a" "$b" --remove --as contradicts
  assert_equal "$(links_of "$a")" "see None
see $b"
  mem link "$a" "$b" --remove
  assert_equal "$(tail -n 1 "$(note_of "$a")")" "- see [[Roadmap]]"
  changes_nothing mem link "$a" "$b" --remove
}

@test "a link survives a rename, and repair mends it for Obsidian with its alias" {
  a=$(remember 'Billing uses PostgreSQL')
  b=$(remember 'Invoices are append only')
  mem link "$a" "$b"
  echo "- see [[invoices-are-append-only-${b:2:8}#Content|this]] first" >>"$(note_of "$a")"
  mv "$(note_of "$b")" "$VAULT/80-memory/Ledger rules.md"
  assert_equal "$(shown "$b" 'len(j["backlinks"])')" 2
  assert_equal "$(evaluate 'links.repair_links(w)')" 1
  assert_equal "$(tail -n 2 "$(note_of "$a")")" "- relates to [[80-memory/Ledger rules]] ($b)
- see [[80-memory/Ledger rules#Content|this]] ($b) first"
  changes_nothing evaluate 'links.repair_links(w)'
}

@test "repair leaves links that Obsidian can follow, and those that lead to no memory" {
  a=$(remember 'Billing uses PostgreSQL')
  mkdir "$VAULT/Projects"
  echo 'The plan' | tee "$VAULT/Projects/plan.md" >"$VAULT/80-memory/plan.md"
  echo "- [[Projects/plan]] [[plan]] [[Nowhere]]" >>"$(note_of "$a")"
  changes_nothing evaluate 'links.repair_links(w)'
}

@test "notes saved on Windows keep their bytes, and one without an id gains it so that it can be renamed" {
  mkdir -p "$VAULT/80-memory"
  printf '\xef\xbb\xbf# One\r\n\r\nThe first note\r\n' >"$VAULT/80-memory/one.md"
  printf '\xef\xbb\xbf# Two\r\n\r\nThe second note\r\n' >"$VAULT/80-memory/two.md"
  a=$(shown 80-memory/one.md 'j["id"]')
  b=$(shown 80-memory/two.md 'j["id"]')
  mem link "$a" "$b"
  printf '\xef\xbb\xbf---\r\nid: %s\r\n---\r\n# Two\r\n\r\nThe second note\r\n' "$b" | cmp - "$VAULT/80-memory/two.md"
  assert_equal "$(grep -vc $'\r$' "$VAULT/80-memory/one.md")" 0
  changes_nothing mem link "$a" "$b"
  mv "$VAULT/80-memory/two.md" "$VAULT/80-memory/deux.md"
  assert_equal "$(links_of "$a")" "relates to $b"
}

@test "supersedes retires the second memory, and never both" {
  a=$(remember 'Billing uses PostgreSQL')
  b=$(remember 'Billing uses MySQL')
  mem link "$a" "$b" --as supersedes
  assert_equal "$(mem-recall billing --json | json '[hit["id"] for hit in j["results"]]')" "[\"$a\"]"
  assert_equal "$(links_of "$a")" "supersedes $b"
  changes_nothing mem link "$a" "$b" --as supersedes
  changes_nothing run mem link "$b" "$a" --as supersedes
  assert_equal "$output" "mem link: $b is superseded, so neither would be recalled"
}

@test "a link to itself, to nothing, or with markup for a relation is refused" {
  a=$(remember 'Billing uses PostgreSQL')
  b=$(remember 'Invoices are append only')
  changes_nothing run -2 mem link "$a" "$a"
  assert_equal "$output" "mem link: $a cannot link to itself"
  changes_nothing run -1 mem link "$a" m-none
  changes_nothing run -2 mem link "$a" "$b" --as '[[x]]'
  assert_contains "$output" "a relation is words"
}
