# Kilo and Factory Droid, on the sessions and payloads that they wrote.

load support/sandbox
load support/hooks

setup() {
  sandbox
  repo project https://example.com/acme/billing
  export MEM_EXTRACTOR=none
  SESSIONS=$HOME/.factory/sessions/p HOOKS=$HOME/.factory/hooks.json SETTINGS=$HOME/.factory/settings.json
}

teardown() { workers_are_done; }

here() { sed "s|/home/dev/proj|$PWD|g" "$@"; }
listed() { mem sessions --json --quiet | json "sorted($1 for s in j['results'])"; }
said() { mem-recall --history "$1" --json | json '[r["text"] for r in j["results"] if r["role"] == "user"]'; }

# droid_sessions FOLDER
droid_sessions() {
  mkdir -p "$1"
  for file in "$FIXTURES"/droid/*; do here "$file" >"$1/${file##*/}"; done
}

# kilo_database PATH
kilo_database() {
  mkdir -p "$(dirname "$1")"
  here "$FIXTURES/kilo/v7.sql" | python3 -c 'import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.stdin.read())' "$1"
}

@test "each client's session is captured under its own name, without a sub-agent's or a hook's words" {
  droid_sessions "$SESSIONS"
  kilo_database "$HOME/.local/share/kilo/kilo.db"
  assert_equal "$(mem-capture 2>&1)" "captured 6 turns of 2 sessions" # a prompt, the actions and an answer
  assert_equal "$(listed '[s["client"], s["title"], s["files"]]')" \
    '[["droid", "Move the port, Droid", ["src/app.py"]], ["kilo", "Port work", ["src/app.py"]]]'
  assert_equal "$(said port | json 'sorted(j)')" '["Move the port, Droid", "Move the port, Kilo"]'
  assert_contains "$(mem-recall --history 'port in use')" "error: port in use"
  for text in Quokka CHILD "Current date" "Process exited"; do refute_stored "$text" "$STATE"; done
  refute_contains "$(mem doctor)" "memkit does not know"
}

@test "their sessions are found where a variable moves them, and Kilo's database is known by its tables" {
  droid_sessions "$TMP/a/.factory/sessions/p"
  kilo_database "$TMP/b/mine"
  FACTORY_HOME_OVERRIDE=$TMP/a KILO_DB=$TMP/b/mine mem-capture --quiet
  assert_equal "$(listed 's["client"]')" '["droid", "kilo"]'
}

@test "a headless run of either client is marked as unattended" {
  droid_sessions "$SESSIONS"
  kilo_database "$HOME/.local/share/kilo/kilo.db"
  mem-capture --extractor none --quiet
  assert_equal "$(grep -rl '"attended": "no"' "$STATE"/vaults/*/stage/facts | wc -l | tr -d ' ')" 2
}

@test "a Droid session in which nothing was said causes no warning" {
  mkdir -p "$SESSIONS"
  head -n 2 "$FIXTURES/droid/main.jsonl" >"$SESSIONS/empty.jsonl"
  refute_contains "$(mem-capture 2>&1)" "gives no turns"
}

@test "Droid is briefed again on a resume, and its sub-agent gets only the critical rules" {
  droid_sessions "$SESSIONS"
  mem-store 'Never deploy on Fridays' --importance critical --quiet
  mem-store 'Prefers short answers' --quiet
  assert_contains "$(send droid-SessionStart)" "Prefers short answers"
  assert_contains "$(send droid-SessionStart source=resume)" "Prefers short answers"
  assert_equal "$(texts "$(SESSION=two send droid-SessionStart transcript_path="$SESSIONS/child.jsonl")")" "Never deploy on Fridays"
}

@test "Droid meets the lesson of a failed call after its next call, and a patched file's memory" {
  droid_sessions "$SESSIONS"
  mem-store 'Stop the old server first' --kind lesson --error 'port in use' --quiet
  mem-store 'Amounts are whole cents' --path src/ledger.py --quiet
  assert_equal "$(send droid-PostToolUse-Edit transcript_path="$SESSIONS/main.jsonl")" "" # others have succeeded since
  sed '/"is_error":true/q' "$SESSIONS/main.jsonl" >"$TMP/failed.jsonl"
  assert_contains "$(send droid-PostToolUse-Edit transcript_path="$TMP/failed.jsonl")" "Stop the old server first"
  patch=$(payload droid-PostToolUse-Edit tool_name=ApplyPatch |
    json 'dict(j, tool_input={"input": "*** Begin Patch\n*** Add File: src/ledger.py\n+x\n*** End Patch"})')
  assert_contains "$(mem hook droid <<<"$patch")" "whole cents"
}

@test "set-up adds both clients' parts, a second run changes nothing, and --remove undoes it" {
  mem setup kilo droid --yes --dry-run
  [ ! -e "$HOME/.factory" ]
  mem setup kilo droid --yes
  assert_contains "$(cat "$HOME/.config/kilo/plugins/memkit.js")" '/bin/mem", "kilo"]'
  assert_equal "$(json 'j["permission"]["bash"]["mem list *"]' <"$HOME/.config/kilo/kilo.jsonc")" allow
  assert_equal "$(json 'j["SessionEnd"][0]["hooks"][0]["command"]' <"$HOOKS")" "$ROOT/bin/mem hook droid 2>/dev/null || true"
  assert_equal "$(json j <"$SETTINGS")" '{"commandAllowlist": ["mem-store", "mem-recall"]}'
  assert_equal "$(mem setup all --yes 2>&1)" "nothing to change"
  mem setup all --remove
  assert_equal "$(find "$HOME/.factory" "$HOME/.config/kilo" -type f)" ""
}

@test "Droid's hooks go beside the user's own, which another file would hide" {
  own='{"SessionEnd": [{"hooks": [{"type": "command", "command": "mine"}]}]}'
  for pair in "settings.json:{\"hooks\": $own}" "hooks/hooks.json:$own" "hooks.json:$own"; do
    file=$HOME/.factory/${pair%%:*}
    mkdir -p "$(dirname "$file")" && echo "${pair#*:}" >"$file"
    mem setup droid --yes --quiet
    assert_equal "$(grep -rl 'mem hook droid' "$HOME/.factory")" "$file"
    assert_equal "$(json 'len(j.get("hooks", j)["SessionEnd"])' <"$file")" 2
    mem setup droid --remove --quiet
    assert_equal "$(json j <"$file")" "${pair#*:}"
  done
}

@test "mem doctor finds Droid's hooks calling another copy, and --relink mends them" {
  mem setup droid --yes --quiet
  sed "s|$ROOT|/old|" "$HOOKS" >"$TMP/moved" && mv "$TMP/moved" "$HOOKS"
  assert_contains "$(mem doctor || true)" "$HOOKS is out of date"
  mem setup --relink
  assert_contains "$(mem doctor)" "ok      droid: hooks in $HOOKS"
}

@test "Kilo gets no allow rules if any of its configs allows every command" {
  mkdir -p "$HOME/.config/kilo"
  echo '{}' >"$HOME/.config/kilo/kilo.jsonc"
  echo '{"permission": {"bash": "allow"}}' >"$HOME/.config/kilo/config.json"
  mem setup kilo --yes --quiet
  refute_stored mem-store "$HOME/.config/kilo"
}

@test "a command that Kilo asked about counts as the user's, although Kilo sets opencode's variable too" {
  mem setup kilo --yes --quiet
  id=$(KILO=1 OPENCODE=1 mem-store 'Prefers short answers' --global --json | json 'j["id"]')
  assert_contains "$(mem list)" "unconfirmed] Prefers"
  KILO=1 OPENCODE=1 mem review --confirm "$id"
  refute_contains "$(mem list)" unconfirmed
}
