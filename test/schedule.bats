# shellcheck disable=SC2154,SC2016  # bats sets stderr; the fakes expand their own variables
load support/sandbox

fake() { printf '#!/bin/sh\n%s\n' "$2" >"$TMP/bin/$1" && chmod +x "$TMP/bin/$1"; }

fake_crontab() {
  export TABLE=$TMP/table
  fake crontab 'case $1 in -) cat >"$TABLE" ;; -l) cat "$TABLE" 2>/dev/null || { echo "no crontab for test" >&2; exit 1; } ;; esac'
}

# fake_service TOOL ASKS STARTS STOPS: logs its calls, and remembers whether the job is loaded.
fake_service() {
  export CALLS=$TMP/calls
  fake "$1" "case \" \$* \" in *' $2 '*) test -e \"\$CALLS.on\"; exit ;; *' $3 '*) touch \"\$CALLS.on\" ;;
    *' $4 '*) rm -f \"\$CALLS.on\" ;; esac; echo \"\$*\" >>\"\$CALLS\""
}

@test "the schedule is only printed unless it is asked for" {
  fake_crontab
  run -0 --separate-stderr mem setup --schedule cron
  assert_contains "$output" "17 * * * * /usr/bin/env "
  assert_contains "$output" "/bin/mem"
  assert_contains "$stderr" "--install installs this"
  mem setup --schedule cron --install --dry-run
  [ ! -e "$TABLE" ]
}

@test "a cron line is added once beside the user's own, and removed without a trace" {
  fake_crontab
  printf 'MAILTO=me\n\n0 3 * * * backup # caf\351\n' | tee "$TABLE" >"$TMP/before"
  mem setup --schedule --install
  run -0 mem setup --schedule --yes
  assert_equal "$output" "nothing to change"
  XDG_STATE_HOME=$TMP/state mem setup --schedule --install
  assert_equal "$(grep -ac maintain "$TABLE") $(grep -ac XDG_STATE_HOME "$TABLE")" "1 1"
  mem setup --schedule --remove
  cmp "$TABLE" "$TMP/before"
}

@test "the user's last cron line stays whole when it has no final newline" {
  fake_crontab
  printf '0 3 * * * backup' >"$TABLE"
  mem setup --schedule cron --install
  assert_equal "$(head -n 1 "$TABLE") $(grep -c '^17 ' "$TABLE")" '0 3 * * * backup 1'
}

@test "the cron line runs from a path with a space and a percent sign, and finds the agent clients" {
  fake_crontab
  copy="$TMP/it's 100% mine"
  mkdir -p "$copy/clients"
  cp -R "$ROOT/bin" "$ROOT/lib" "$copy"
  fake codex 'exit 1' && mv "$TMP/bin/codex" "$copy/clients"
  export XDG_DATA_HOME=$copy/data
  mem-store 'Billing uses PostgreSQL'
  PATH=$copy/clients:$PATH "$copy/bin/mem" setup --schedule cron --install
  assert_contains "$(cat "$TABLE")" 'mine/clients:'
  refute_contains "$(sed 's/\\%//g' "$TABLE")" %
  run -0 env -i HOME="$HOME" "$(command -v sh)" -c "$(cut -d ' ' -f 6- "$TABLE" | sed 's/\\%/%/g')"
  assert_equal "$output" ""
  [ -f "$copy/data/memkit/vault/80-memory/CORE.md" ]
}

@test "a crontab that cannot be read is never replaced" {
  fake crontab 'if [ "$1" = -l ]; then echo "permission denied" >&2; exit 1; fi; touch "$HOME/replaced"'
  run -1 mem setup --schedule cron --install
  assert_equal "$output" "mem setup: crontab -l failed: permission denied"
  [ ! -e "$HOME/replaced" ]
}

@test "with no scheduler, removing does nothing and installing names what is missing" {
  run -0 mem setup --schedule --remove --quiet
  assert_equal "$output" ""
  run -1 mem setup --schedule systemd --install
  assert_contains "$output" "systemctl was not found"
  assert_equal "$(snapshot "$HOME/.config")" ""
  run -2 mem setup --install
}

@test "a systemd timer is enabled once, replaces the cron line, and is removed" {
  fake_crontab
  fake_service systemctl is-active enable disable
  mem setup --schedule cron --install
  export XDG_CACHE_HOME="$TMP/50% \$of \"it\""
  mem setup --schedule systemd --install
  assert_contains "$(cat "$HOME/.config/systemd/user/memkit-maintain.service")" '/50%% $$of \"it\"" '
  run -0 mem setup --schedule --install
  assert_equal "$output$(cat "$TABLE")" "nothing to change"
  mem setup --schedule --remove
  assert_equal "$(cat "$CALLS")" \
    $'--user daemon-reload\n--user enable --now memkit-maintain.timer\n--user disable --now memkit-maintain.timer'
  assert_equal "$(ls -A "$HOME/.config/systemd/user")" ""
}

@test "a launchd agent is a valid property list, loaded once, and removed" {
  fake_service launchctl print bootstrap bootout
  plist=$HOME/Library/LaunchAgents/memkit.maintain.plist
  export XDG_CACHE_HOME="$TMP/a & <b>"
  mem setup --schedule launchd --install
  mem setup --schedule launchd --install
  assert_equal "$(grep bootstrap "$CALLS")" "bootstrap gui/$(id -u) $plist"
  run -0 python3 -c 'import plistlib, sys; print(*plistlib.load(open(sys.argv[1], "rb"))["ProgramArguments"], sep="|")' "$plist"
  assert_contains "$output" "|XDG_CACHE_HOME=$TMP/a & <b>|$ROOT/bin/mem|maintain|--quiet"
  assert_contains "$(tr -d '\n\t' <"$plist")" "<key>MaterializeDatalessFiles</key><true/>"
  mem setup --schedule --remove
  [ ! -e "$plist" ]
  [ ! -e "$CALLS.on" ]
}

@test "another clone's install takes over each kind of job, and keeps its variables" {
  fake_crontab
  fake_service systemctl is-active enable disable
  fake_service launchctl print bootstrap bootout
  for copy in "$TMP/it's 1% & old" "$TMP/it's 2% & new"; do
    mkdir "$copy" && cp -R "$ROOT/bin" "$ROOT/lib" "$ROOT/install.sh" "$copy"
  done
  for scheduler in cron systemd launchd; do
    XDG_CACHE_HOME=$TMP/mine "$copy/bin/mem" setup --schedule $scheduler --install
    expected=$(cat "$TABLE" "$HOME"/.config/systemd/user/* "$HOME"/Library/LaunchAgents/* 2>/dev/null || true)
    XDG_CACHE_HOME=$TMP/mine "$TMP/it's 1% & old/bin/mem" setup --schedule $scheduler --install
    assert_contains "$("$copy/install.sh" --yes)" "point mem maintain"
    assert_equal "$(cat "$TABLE" "$HOME"/.config/systemd/user/* "$HOME"/Library/LaunchAgents/* 2>/dev/null)" "$expected"
    assert_equal "$("$copy/install.sh" --yes)" ""
  done
}

@test "a setting that only this shell has is named, and a key is never written" {
  MEM0_API_KEY=key-of-this-shell run -0 mem setup --schedule cron
  assert_contains "$output" "cron will not see MEM0_API_KEY"
  refute_contains "$output" key-of-this-shell
}
