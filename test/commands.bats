#!/usr/bin/env bats
# What every command shares.
# shellcheck disable=SC2154,SC2016  # bats sets stderr; scripts get a literal $
load support/sandbox
load support/notes

verbs() { mem --help | sed -n '/^everyday:/,$ s/^  \([a-z]*\) .*/\1/p'; }

# on_terminal COMMAND...: its output when that is a terminal.
on_terminal() { python3 -I -c 'import pty, sys; pty.spawn(sys.argv[1:])' "$@" </dev/null; }

@test "every verb has help with the common flags, even with a broken config" {
  mkdir -p "$HOME/.config/memkit" && echo broken >"$HOME/.config/memkit/config"
  for verb in $(verbs); do
    help=$(mem "$verb" --help)
    for part in "$verb" --dry-run --json --quiet --version; do assert_contains "$help" "$part"; done
  done
  assert_equal "$(verbs | wc -l | tr -d ' ')" 30
}

@test "--version is the changelog's newest" {
  version=$(sed -n 's/^## \([0-9][0-9.]*\).*/\1/p' "$ROOT/CHANGELOG.md" | head -n 1)
  for command in mem mem-store mem-recall mem-capture; do assert_equal "$($command --version)" "memkit $version"; done
}

@test "an unknown verb is wrong usage" {
  run mem recal x
  assert_status 2
  assert_equal "$output" "mem: recal is not a verb; did you mean recall? mem --help lists them"
  assert_contains "$(mem search x 2>&1)" "did you mean recall?"
  assert_contains "$(mem add x 2>&1)" "did you mean store?"
  run mem --json list
  assert_status 2
}

@test "with --dry-run, every verb gives one JSON object and changes nothing but the index" {
  store 'The VPN needs a token'
  other=$ID
  repo app git@example.com:team/app.git
  store 'Lunch is at noon' --global --pending
  echo '{"role": "user", "content": "Remember that I always prefer tabs over spaces."}' >talk.jsonl
  echo '- The lift is slow' >MEMORY.md
  cd "$TMP" && repo fresh git@example.com:team/fresh.git
  before=$(snapshot "$HOME/.local" "$HOME/.config")
  for command in 'store new --episode' 'recall vpn' 'recall --history vpn' 'capture ../app/talk.jsonl' "show $ID" list "edit $ID --tag t" \
    "forget $ID" "forget --purge $ID" "restore $ID" "review --confirm $ID" "link $ID $other" core reflect 'tags list' health maintain \
    'import ../app/MEMORY.md' export sync doctor '' "setup --vault $TMP/notes" 'setup claude' 'completion bash'; do
    # shellcheck disable=SC2086
    assert_equal "$command: $(mem $command --dry-run --json 2>/dev/null | json 'type(j).__name__')" "$command: dict"
  done
  assert_equal "$(snapshot "$HOME/.local" "$HOME/.config")" "$before"
  assert_equal "$(ls -A "$HOME")" $'.cache\n.local'
}

@test "colour is only for a terminal, and NO_COLOR turns it off" {
  store 'The VPN needs a token'
  assert_contains "$(TERM=xterm on_terminal mem-recall vpn)" $'\e['
  refute_contains "$(TERM=xterm NO_COLOR=1 on_terminal mem-recall vpn)" $'\e['
  refute_contains "$(TERM=xterm mem-recall vpn)" $'\e['
}

@test "a hand-written note cannot steer the terminal" {
  printf 'The VPN \033]0;title\007 is \302\233 slow\n' | write_note vpn.md
  for output in "$(mem-recall vpn)" "$(mem-recall --json vpn)" "$(mem list)" "$(mem-recall --inject 'slow vpn')" "$(mem health)"; do
    refute_contains "$output" $'\e'
    refute_contains "$output" $'\302\233'
  done
}

@test "long work shows progress on a terminal" {
  many 1200 >in.jsonl
  assert_contains "$(on_terminal mem-store --jsonl in.jsonl)" "storing 500 of 1,200"
}

@test "bash completes verbs, flags and their values" {
  complete_line() {
    bash -c 'eval "$(mem completion bash)"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
      _memkit "$1" "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"; echo "${COMPREPLY[*]}"' bash "$@"
  }
  assert_equal "$(complete_line mem re)" 'recall review resume restore reflect'
  assert_equal "$(complete_line mem forget --p)" --purge
  assert_equal "$(complete_line mem-store text --category d)" decision
  assert_equal "$(complete_line mem setup c)" 'claude codex copilot cursor'
}

@test "zsh completes verbs, flags and their values" {
  command -v zsh || skip "needs zsh"
  complete_line() {
    zsh -fc 'source <(mem completion zsh) && [[ $_comps[mem-recall] == _memkit ]] || exit
      compadd() { print -r -- ${(M)@:#$words[CURRENT]*} }; words=("$@") CURRENT=$#; _memkit' zsh "$@"
  }
  assert_equal "$(complete_line mem re)" 'recall review resume restore reflect'
  assert_equal "$(complete_line mem-recall --inj)" --inject
  assert_equal "$(complete_line mem edit x --importance c)" critical
}

@test "the manual agrees with --help" {
  py support/manual.py | diff "$ROOT/docs/commands.md" -
}

@test "every setting is in the reference, every page in the README, and every link leads to a file" {
  for name in $(mem doctor --json | json '" ".join(j["settings"])'); do assert_contains "$(cat "$ROOT/docs/reference.md")" "\`$name\`"; done
  cd "$ROOT"
  for page in docs/*.md; do assert_contains "$(cat README.md)" "($page)"; done
  for page in ./*.md docs/*.md; do
    while read -r target; do
      [ -e "$(dirname "$page")/$target" ] || fail "$page links to $target"
    done < <(grep -o '\]([^):#]*[)#]' "$page" | sed 's/^..//; s/.$//')
  done
}

@test "the README's first example works from a fresh clone, with the output that it shows" {
  cp -R "$ROOT/bin" "$ROOT/lib" .
  example=$(awk '/^```console/ { inside = 1; next } inside && /^```/ { exit } inside' "$ROOT/README.md")
  actual=$(sed -n 's/^\$ //p' <<<"$example" | bash)
  assert_equal "${actual//$HOME/"~"}" "$(grep -v '^\$ ' <<<"$example" | sed "s/20[0-9]\{2\}-[0-9-]\{5\}/$(date +%F)/")"
}

@test "imports point down the table of layers, and stay in the standard library" {
  py props/structure.py layers
}

@test "no import makes a cycle, even a lazy one" {
  py props/structure.py cycles
}

@test "SQL, state files, writing notes, the gate, child processes and each client have one owner" {
  py props/structure.py owners
}

@test "no two classes share a name" {
  py props/structure.py names
}

@test "a recall, a store and a hook load none of the slow modules" {
  printf '#!/bin/sh\nexec python3 -X importtime "$@"\n' >"$TMP/bin/timed" && chmod +x "$TMP/bin/timed"
  mem list # the first command runs the migrations
  export MEM_PYTHON=$TMP/bin/timed
  {
    mem-store 'Lunch is at noon'
    mem-recall lunch
    mem-recall --history lunch
    for client in opencode claude codex gemini copilot qwen pi kilo droid; do
      for event in UserPromptSubmit BeforeAgent; do
        echo '{"hook_event_name": "'$event'", "prompt": "lunch at noon", "attended": true}' | mem hook $client
      done
    done
  } 2>imports
  grep -q memkit.agents.notices imports
  assert_equal "$(grep -E '[ |](typing|dataclasses|pathlib|subprocess|shutil|urllib)$' imports || true)" ""
}

@test "recall, store and the prompt hook import nothing heavy" {
  printf '#!/bin/sh\nexec python3 -X importtime "$@"\n' >"$TMP/traced" && chmod +x "$TMP/traced"
  store 'The VPN needs a token'
  export MEM_PYTHON=$TMP/traced
  imported=$({
    mem-recall vpn && mem-recall --inject vpn && mem-store 'Lunch is at noon'
    mem hook claude <<<'{"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "vpn token"}'
  } 2>&1 | sed -n 's/^import time:.*| *//p')
  assert_contains "$imported" sqlite3
  assert_equal "$(grep -xE 'typing|dataclasses|pathlib|subprocess|urllib|shutil|tempfile|threading' <<<"$imported")" ""
}
