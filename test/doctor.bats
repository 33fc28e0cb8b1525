#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016  # bats sets stderr; configs hold a literal $HOME
load support/sandbox
load support/notes

config() { mkdir -p "$HOME/.config/memkit" && cat >"$HOME/.config/memkit/config"; }
setting() { mem doctor --json | json "j['settings']['$1']['value']"; }

@test "a new user's doctor finds nothing wrong, and makes no vault" {
  run mem doctor
  assert_status 0
  assert_equal "${lines[0]}" "no problems"
  refute_contains "$output" "(the default)"
  refute_contains "$output" "mem0"
  assert_contains "$(mem doctor --all)" "MEM_VAULT=$VAULT (the default)"
  assert_contains "$(mem doctor --all)" "ok      mem0: off"
  [ ! -e "$VAULT" ]
}

@test "problems come first, then notes, what is healthy and the changed settings, and --json has everything" {
  config <<<$'MEM_DAILY_BUDGET=5\nMEM_VALUT=/notes'
  run -1 mem doctor
  assert_equal "$(sed '$d' <<<"$output" | cut -c 1-7 | uniq | tr -d ' ' | paste -sd ' ' -)" 'problem note ok setting'
  assert_equal "$(grep -c '^setting' <<<"$output")" 1
  assert_equal "$(mem doctor --json | json '[sorted(j), [c["state"] for c in j["checks"] if c["layer"] in ("stage", "mem0")]]')" \
    '[["checks", "ok", "settings"], ["ok", "ok"]]'
}

@test "each setting says where it came from, the environment beats the config, and keys are hidden" {
  config <<<$'MEM_DAILY_BUDGET=5\nMEM_EXTRACTOR=none\nMEM0_API_KEY=hush-hush'
  MEM_DAILY_BUDGET=7 run mem doctor
  assert_contains "$output" "MEM_DAILY_BUDGET=7 (set in the environment)"
  assert_contains "$output" "MEM_EXTRACTOR=none (set in $HOME/.config/memkit/config)"
  refute_contains "$output" hush-hush
}

@test "the config is read as people write it" {
  for line in 'MEM_VAULT=~/My Notes' $'\xef\xbb\xbfMEM_VAULT="$HOME/My Notes"\r' "  export MEM_VAULT = '~/My Notes/'  # mine" \
    'MEM_VAULT=${HOME}/My\ Notes # mine'; do
    config <<<"$line"
    assert_equal "$(setting MEM_VAULT)" "$HOME/My Notes"
  done
}

@test "a bad config is named with its line, or its likely meaning" {
  config <<<$'# fine\nMEM_VAULT /notes'
  run mem-recall anything
  assert_status 1
  assert_equal "$output" "mem-recall: $HOME/.config/memkit/config line 2 is not NAME=value; fix or remove it"
  config <<<'MEM_VALUT=/notes'
  assert_contains "$(mem doctor)" "did you mean MEM_VAULT?"
  config <<<'MEM_VAULT=notes'
  assert_contains "$(mem list 2>&1)" "must be an absolute path"
}

@test "a missing vault and what is staged for it are problems, each with its fix" {
  export MEM_VAULT=$TMP/missing
  store 'The VPN needs a token'
  run mem doctor --quiet
  assert_status 1
  assert_equal "$output" "problem vault: vault $TMP/missing is missing (set in the environment); mount it or run mem setup --vault DIR
problem stage: 1 change staged ($ID); run mem sync once the vault can be written"
}

@test "MEM_PYTHON picks the interpreter, from the environment or the config" {
  mkdir "$HOME/my python" && ln -s "$(command -v python3)" "$HOME/my python/py"
  config <<<$'#MEM_PYTHON=/old\nMEM_PYTHON="~/my python/py"\r'
  assert_contains "$(mem doctor)" "($HOME/my python/py)"
  MEM_PYTHON=/missing run mem doctor
  assert_status 1
  assert_contains "$output" "/missing was not found"
}
