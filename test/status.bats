#!/usr/bin/env bats
# mem with no verb.
# shellcheck disable=SC2154,SC2016  # bats sets stderr; a script gets a literal $
load support/sandbox
load support/notes

row() { mem | sed -n "s/^$1  *//p"; }

@test "a new user is told what to do next, and nothing is made" {
  run --separate-stderr -0 mem
  assert_equal "$(row memories)|$(row sessions)|$stderr" 'none yet|none yet|'
  for step in 'mem setup all' 'mem store' 'mem setup --vault DIR' 'mem --help'; do assert_contains "$output" "$step"; done
  [ ! -e "$VAULT" ]
  store 'The VPN needs a token'
  mem setup claude --yes
  assert_equal "$(row next)|$(row agents)" '|claude'
}

@test "at HOME there is no project" {
  cd "$HOME"
  assert_equal "$(row project)" 'none, so what you store here is global'
}

@test "it counts this project's memories and sessions apart from the rest, also after the cache is wiped" {
  repo other git@example.com:team/other.git
  store 'Lunch is at noon'
  store 'The lift is slow' --pending
  repo app git@example.com:team/app.git
  store 'I prefer tabs'
  store 'The VPN needs a token'
  store 'The wiki is gone' && mem forget "$ID"
  store 'Deploys need a ticket' && mem share "$ID"
  store 'The printer jams' --pending
  for name in app other; do
    echo '{"role": "user", "content": "repair the '$name' invoice export", "timestamp": "2026-03-01T12:00:00", "project": "example.com/team/'$name'"}' >"$TMP/$name.jsonl"
    mem-capture --extractor none "$TMP/$name.jsonl"
  done
  for _ in kept wiped; do
    assert_equal "$(mem | head -n 5)" "project   example.com/team/app
vault     $VAULT
memories  1 for this project, 1 global, 1 shared, 1 of other projects
sessions  1, the last on 2026-03-01: repair the app invoice export
review    1 memory, 1 of other projects; run mem review"
    rm -r "$CACHE"
  done
  assert_equal "$(mem --json | json '[j["project"], j["memories"], j["sessions"]["last"]["session"], j["review"], j["ok"]]')" \
    '["example.com/team/app", {"project": 1, "global": 1, "shared": 1, "elsewhere": 1}, "app", {"memories": 1, "proposals": 0, "elsewhere": 1}, true]'
  assert_equal "$(mem status)" "$(mem)"
}

@test "it shows what was last injected here, and not in another project" {
  repo app git@example.com:team/app.git
  store 'The VPN needs a token'
  mem hook claude <<<'{"hook_event_name": "SessionStart", "session_id": "s", "cwd": "'"$PWD"'"}'
  assert_contains "$(row injected)" "1 memory into claude at $(date +%F)"
  assert_contains "$(mem)" "$ID  The VPN needs a token"
  repo other git@example.com:team/other.git
  assert_equal "$(mem --json | json 'j["injected"]')" null
}

@test "a problem comes with its fix, in doctor's words, and the status is still 0" {
  export MEM_VAULT=$TMP/missing
  store 'The VPN needs a token'
  run --separate-stderr -0 mem
  assert_equal "$(sed -n 's/^problem  *//p' <<<"$output")|$stderr" "$(mem doctor | sed -n 's/^problem //p')|"
  assert_contains "$output" 'mount it or run mem setup --vault DIR'
  assert_equal "$(mem --json | json '[j["ok"], j["next"]]')" '[false, []]'
}

@test "so do a config that cannot be read, and hooks that are out of date" {
  mem setup claude --yes
  assert_equal "$(row problem)" ''
  replace_in "$HOME/.claude/settings.json" '"SessionStart"' '"Other"'
  assert_contains "$(row problem)" 'it lacks SessionStart, as after an upgrade of memkit); run mem setup claude'
  echo broken >"$HOME/.config/memkit/config"
  run -0 mem
  assert_contains "$output" 'config line 1 is not NAME=value; fix or remove it'
}

@test "many problems take four lines" {
  for name in a b c d e; do printf '\377\376 %s' $name | write_note $name.md; done
  assert_equal "$(row problem | sed -n '4,$p')" 'and 2 more, which mem doctor lists'
}

@test "it calls no server, but tells of one whose last call failed" {
  serve python3 -uc 'import http.server as h
class Down(h.BaseHTTPRequestHandler):
    do_GET = do_POST = lambda self: self.send_error(503)
server = h.HTTPServer(("127.0.0.1", 0), Down)
print(f"http://127.0.0.1:{server.server_port}")
server.serve_forever()'
  export MEM0_URL=$URL
  assert_equal "$(row problem)$(cat "$TMP"/server.*.log)" ''
  store 'The VPN needs a token'
  assert_contains "$(row problem)" 'mem0: its last call failed'
  assert_equal "$(row note)" 'mem0: 1 push waiting; run mem sync'
}
