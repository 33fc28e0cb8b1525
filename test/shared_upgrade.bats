# The upgrade from 0.2.0, which moved a shared memory out of the vault.
load support/sandbox
load support/hooks
load support/sharing

# old_share TEXT [FIELDS]: stores a memory, sets $id, and leaves of it what mem share of 0.2.0 left on this machine.
old_share() {
  id=$(echo "{\"text\": \"$1\"${2:+, $2}}" | mem-store --json --jsonl - | json 'j["results"][0]["id"]')
  note=$(field "$id" path)
  mkdir -p "$TMP/before-sharing"
  python3 -c 'import json, sys; print(json.dumps({"path": sys.argv[1], "note": open(sys.argv[2]).read()}))' \
    "${note#"$VAULT/"}" "$note" >"$TMP/before-sharing/$id.json"
}

upgrade() {
  mv "$TMP/before-sharing" "$STATE/vaults/default/"
  rm "$STATE/vaults/default/migrations"
}

@test "what 0.2.0 shared is back in the vault, and retires once the team removes it" {
  cp -R "$FIXTURES/format-2/app" "$HOME/app" && repo home/app git@example.com:team/app.git && commit
  mkdir -p "$STATE/vaults/default" "$VAULT/80-memory"
  cp -R "$FIXTURES/format-2/state/vaults/default/before-sharing" "$STATE/vaults/default"
  cp -R "$FIXTURES/format-2/vault/80-memory/muted" "$VAULT/80-memory"
  assert_equal "$(found invoices office)" '[["Invoices are append-only.", true]]'
  assert_equal "$(find "$STATE" -name before-sharing)" ""
  git checkout --quiet -b other && git rm --quiet -r .memkit && commit && mem sync
  assert_equal "$(found invoices office) $(field m-b2bd6cbb mem0_id)" '[["Invoices are append-only.", false]] null'
  git checkout --quiet main && git merge --quiet other && mem sync
  assert_equal "$(texts) $(field m-b2bd6cbb status)" '[] archived'
}

@test "the upgrade brings back nothing that was purged or forgotten since, and nothing twice" {
  echo '{"role": "user", "content": "hello"}' >"$TMP/s1.jsonl" && mem-capture --extractor none "$TMP/s1.jsonl"
  old_share 'The vendor contact is Pat' && purged=$id
  old_share 'Staging runs on port 8443' "\"session\": \"s1\", \"evidence\": \"Sam broke it\", \"builds_on\": \"$purged\""
  rm "$note"
  old_share 'Refunds take a day'
  mem forget --purge "$purged" && mem forget --session s1
  upgrade
  assert_equal "$(texts --status all)" '["Refunds take a day", "Staging runs on port 8443"]'
  for gone in 'Sam broke' 'vendor'; do refute_stored "$gone"; done
}

@test "the upgrade waits while the vault is away" {
  old_share 'Refunds take a day' && rm "$note" && mem list
  upgrade && mv "$VAULT" "$TMP/away" && ln -s "$TMP/nowhere" "$VAULT"
  assert_equal "$(texts)" '[]'
  rm "$VAULT" && mv "$TMP/away" "$VAULT"
  assert_equal "$(texts)" '["Refunds take a day"]'
}
