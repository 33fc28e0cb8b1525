#!/usr/bin/env bats
# Failures that recur: how they are noticed, briefed, and traced to an instruction file.
# shellcheck disable=SC2016  # the backticks are text

load support/sandbox
load support/capture
load support/hooks

teardown() { workers_are_done; }

work() { repo shop https://example.com/acme/shop && MEM_EXTRACTOR=none mem-capture --quiet; }
said() { mem show "$1" --json | json 'j["said"]'; }
wrong() { mem review --json --quiet | json '[[w["file"], w["line"], w["sessions"], w["worked"]] for w in j["wrong_instructions"]]'; }

# misreads SESSION: the agent looks for a file under a name that it does not have.
misreads() {
  claude_session "$1" "go on"
  claude_tool "$1" Read "file_path=$PWD/.lint.yml" 'File does not exist.' failed
  claude_tool "$1" Read "file_path=$PWD/.lint.yaml" 'rules: all'
}

# fails SESSION COMMAND ERROR FIX
fails() {
  claude_session "$1" "go on"
  claude_tool "$1" Bash "command=$2" "$3" failed
  claude_tool "$1" Bash "command=$4" ok
}

@test "a second session with the same failure shows both at once, with their fixes and their count" {
  work
  answers
  fails one 'gh pr diff 88 --stat' 'unknown flag: --stat' 'gh pr diff 88'
  mem-capture --quiet
  fails two 'gh pr diff 104 --stat' 'unknown flag: --stat' 'gh pr diff 104'
  ends two
  for number in 88 104; do
    assert_contains "$(cat "$TMP/prompt")" "\"sessions\": 2, \"call\": \"gh pr diff $number --stat\""
    assert_contains "$(cat "$TMP/prompt")" "\"then worked\": \"gh pr diff $number\""
  done
}

@test "errors in the code being written are no traps, and cost no call" {
  work
  answers
  for session in one two; do
    fails $session 'go build ./...' 'main.go:3:1: undefined: time' 'go build ./...'
    fails $session 'npm run lint' 'Found 2 errors.' 'npm run lint'
    fails $session 'python app.py' 'NameError: name x is not defined' 'python app.py'
  done
  mem-capture --quiet
  assert_equal "$(calls)" 0
}

@test "a trap's lesson has a path that does not exist, leads by its count, and leaves once the path exists" {
  work
  mem-store 'Prefers short answers' --quiet
  misreads one
  misreads two
  replies '{"kind": "lesson", "failure": 1, "text": "Read `.lint.yaml`; `.lint.yml` does not exist.", "cues": "lint"}'
  mem-capture --quiet
  id=$(id_of lint)
  assert_equal "$(mem show "$id" --json | json '[j["paths"], j["said"], j["stale"]]')" '[[".lint.yml"], 2, []]'
  assert_contains "$(briefed | head -1)" ".lint.yaml"
  misreads three
  MEM_EXTRACTOR=none mem-capture --quiet
  assert_equal "$(said "$id")" 3
  touch .lint.yml
  assert_equal "$(briefed)" "Prefers short answers"
  assert_contains "$(mem-recall lint)" ".lint.yaml"
}

@test "the missing path is read from the message of any shell or runtime" {
  python3 -I -B - "$ROOT/lib" <<'PY'
import sys
sys.path.insert(0, sys.argv[1])
from memkit.capture.failures import failures_in
for error in (
    "(eval):cd:1: no such file or directory: web/app",
    "zsh: no such file or directory: ./web/app",
    "bash: line 1: cd: web/app/: No such file or directory",
    "fatal: cannot change to 'web/app': No such file or directory",
    "Error: ENOENT: no such file or directory, open 'web/app'",
    "FileNotFoundError: [Errno 2] No such file or directory: 'web/app'",
    "python3: can't open file 'web/app': [Errno 2] No such file or directory",
    "rg: web/app: No such file or directory (os error 2)",
):
    turn = {"role": "assistant", "actions": [{"tool": "shell", "command": "run it", "error": error}]}
    assert [each.missing for each in failures_in("one", [turn])] == ["web/app"], error
PY
}

@test "a trap that the model declines is shown again only when its count has doubled" {
  work
  answers
  for session in 1 2 3 4 5; do
    misreads "s$session"
    mem-capture --quiet
    counts+=" $(calls)"
  done
  assert_equal "$counts" " 1 2 2 3 3"
}

@test "a wrong line of an instruction file is named with no model, told once, and goes with the line" {
  work
  printf '# Shop\n\nSee `old/notes.md`.\nCheck `.lint.yml` first.\n' >CLAUDE.md
  misreads one
  mem-capture --quiet
  assert_equal "$(wrong)" "[]"
  misreads two
  mem-capture --quiet
  assert_equal "$(wrong)" '[["CLAUDE.md", 4, 2, "Read .lint.yaml"]]'
  notice='CLAUDE.md:4 names `.lint.yml`, which misled 2 sessions; what worked was `Read .lint.yaml`'
  assert_contains "$(mem)" "$notice"
  assert_contains "$(mem review 2>&1)" "$notice"
  assert_contains "$(SESSION=a prompt hello)" "$notice"
  refute_contains "$(SESSION=b prompt hello)" "misled"
  mem-store 'The lint config ends in yaml' --kind lesson --path .lint.yml --quiet
  misreads three
  mem-capture --quiet
  assert_contains "$(briefed)" "ends in yaml"
  printf '# Shop\n\nCheck `.lint.yaml` first.\n' >CLAUDE.md
  assert_equal "$(wrong) $(briefed)" "[] "
}

@test "a wrong command, prefix or folder is named, but not a command that works or a folder that exists" {
  work
  mkdir -p src/app
  printf '%s\n' 'Use `gh pr diff`, and look in src/app.' 'Run make check.' 'Always put `wrap` first.' 'Verbs are in `app/verbs`.' >AGENTS.md
  ln -s AGENTS.md CLAUDE.md
  claude_session zero "go on"
  claude_tool zero Read "file_path=$PWD/src/app/verbs/old.py" 'import os'
  for session in one two; do
    fails $session 'gh pr diff 88 --stat' 'unknown flag: --stat' 'gh pr diff 88'
    fails $session 'make check' 'make: *** No rule to make target check' 'make test'
    fails $session 'wrap bun run test' "error: unrecognized subcommand 'bun'" 'bun run test'
    claude_tool $session Read "file_path=$PWD/src/app/guessed.py" 'File does not exist.' failed
    claude_tool $session Read "file_path=$PWD/src/app/verbs/$session.py" 'File does not exist.' failed
    claude_tool $session Read "file_path=$PWD/src/app/main.py" 'import sys'
  done
  mem-capture --quiet
  assert_equal "$(wrong | json 'sorted(each[:2] for each in j)')" '[["AGENTS.md", 2], ["AGENTS.md", 3], ["AGENTS.md", 4]]'
}

@test "a command that lacks a prefix or a program is named, also in an included or nested file, until its line is right" {
  work
  mkdir api docs
  echo '@docs/rules.md' >CLAUDE.md
  printf '%s\n' 'We like pytest.' 'Run `python3 -m unittest`.' 'Then run `pytest`.' >docs/rules.md
  echo 'Read `api/conf.yml`.' >api/AGENTS.md
  for session in one two; do
    fails $session 'python3 -m unittest' "ModuleNotFoundError: No module named 'shop'" 'PYTHONPATH=src python3 -m unittest'
    fails $session pytest 'bash: line 1: pytest: command not found' 'uv run pytest'
    claude_tool $session Read "file_path=$PWD/api/conf.yml" 'File does not exist.' failed
  done
  mem-capture --quiet
  assert_equal "$(wrong | json 'sorted(each[:2] for each in j)')" '[["api/AGENTS.md", 1], ["docs/rules.md", 2], ["docs/rules.md", 3]]'
  printf '%s\n' 'Run `PYTHONPATH=src python3 -m unittest`.' 'Then run `uv run pytest`.' >docs/rules.md
  echo 'Read `api/conf.yaml`, not `api/conf.yml`.' >api/AGENTS.md
  assert_equal "$(wrong)" "[]"
}

@test "a line that forbids the command is not blamed, nor one whose command failed on the code" {
  work
  printf '%s\n' 'Do not use `npm test`.' 'Run `npm run build`.' >CLAUDE.md
  for session in one two; do
    fails $session 'npm test' 'npm error Missing script: "test"' 'pnpm test'
    fails $session 'npm run build' "src/$session.ts(3,1): error TS2307: Cannot find module './new'" 'git diff'
  done
  mem-capture --quiet
  assert_equal "$(wrong)" "[]"
}

@test "a command's lesson leaves once the command works, and comes back if a corrected line was not the cause" {
  work
  echo 'Run `make check`.' >AGENTS.md
  mem-store 'The target is called test' --kind lesson --error 'No rule to make' --quiet
  meets() { for session; do fails "$session" 'make check' 'make: *** No rule to make target check' 'make test'; done; mem-capture --quiet; }
  meets one two
  assert_contains "$(briefed)" "called test"
  : >AGENTS.md
  assert_equal "$(briefed)" ""
  meets three four
  assert_contains "$(briefed)" "called test"
  echo 'Run `make check`.' >AGENTS.md
  assert_contains "$(briefed)" "called test"
  claude_session five "go on"
  claude_tool five Bash 'command=make check' ok
  mem-capture --quiet
  assert_equal "$(wrong) $(briefed)" "[] "
}

@test "the usual failures behind a pipe are traps, and a search or a skill comes with the call that then worked" {
  work
  answers
  hidden=($'\xe2\x80\x89ERR_PNPM_NO_SCRIPT' "ls: cannot access 'web': No such file or directory" 'python3: No module named pytest'
    'sh: 1: eslint: not found' 'error Command tc not found.')
  for session in one two; do
    claude_session $session "go on"
    for error in "${hidden[@]}"; do claude_tool $session Bash 'command=run it 2>&1 | tail' "$error"; done
    claude_tool $session Skill skill=ship 'Unknown skill: ship' failed
    claude_tool $session Skill skill=team:ship ok
  done
  mem-capture --quiet
  for shown in ERR_PNPM 'cannot access' 'named pytest' eslint 'Command tc' '"then worked": "Skill team:ship"'; do
    assert_contains "$(cat "$TMP/prompt")" "$shown"
  done
}

@test "a failed search or skill, a failure that a pipe hid and a rejected call are recorded, and a green run is not" {
  work
  claude_session s "go on"
  claude_tool s Grep "path=$PWD/gone" "Path does not exist: $PWD/gone" failed
  claude_tool s Skill skill=commit 'Unknown skill: commit' failed
  claude_tool s Bash 'command=cat -A f | head' 'cat: illegal option -- A'
  claude_tool s Bash 'command=pnpm lint 2>&1 | tail' ' ERR_PNPM_NO_SCRIPT  Missing script: lint'
  claude_tool s Bash 'command=bun test 2>&1 | tail' $'error: Database connection failed\n 12 pass\n 0 fail'
  claude_tool s Bash 'command=git commit -m "a; b"' $'error: Item 3 failed\n[main 1234567] a; b'
  claude_tool s Bash 'command=git push' "The user doesn't want to proceed with this tool use. The tool use was rejected. To tell you how to proceed, the user said:
never push for me" failed
  answers
  mem-capture --quiet
  errors=$(cat "$STATE"/vaults/*/stage/sessions/s.jsonl | python3 -c '
import json, sys
for turn in map(json.loads, sys.stdin):
    for action in turn.get("actions", ()):
        print(action.get("path") or action.get("command") or action["tool"], "=>", action.get("error", "")[:24])')
  assert_equal "$errors" 'gone => Path does not exist: '"${PWD:0:3}"'
Skill commit => Unknown skill: commit
cat -A f | head => cat: illegal option -- A
pnpm lint 2>&1 | tail => ERR_PNPM_NO_SCRIPT Missi
bun test 2>&1 | tail => 
git commit -m "a; b" => 
commit => 
git push => the user rejected the ca'
  assert_contains "$(cat "$TMP/prompt")" '["(rejected) $ git push", "never push for me"]'
}

@test "forgetting a session leaves nothing of its calls among the traps" {
  work
  for session in one two; do fails $session 'make zanzibar' 'make: *** No rule to make target' 'make walrus'; done
  mem-capture --quiet
  mem forget --session one
  mem forget --session two
  assert_equal "$(grep -rl walrus "$STATE" || true)" ""
}
