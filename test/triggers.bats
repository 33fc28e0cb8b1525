# Paths, errors and commands: storing them, and the memories that they bring after a tool call.
# shellcheck disable=SC2016  # the backticks are text

load support/sandbox
load support/hooks

store() { mem-store "$@" --json | json 'j["id"]'; }
work() { repo billing https://example.com/acme/billing && export MEM_BRIEFING_TOKENS=0; }

# call INPUT [FIELD=TEXT]...: the payload after a tool call. Each is a new session's, unless SESSION is set.
call() {
  SESSION=${SESSION:-s$RANDOM$RANDOM} payload claude-UserPromptSubmit hook_event_name=PostToolUse "input=$1" "${@:2}" |
    json '{**j, "tool_input": dict([j["input"].split("=", 1)])}'
}
brought() { mem hook claude | grep -o '\- \[[a-z]*\] [A-Za-z0-9]*' | sed 's/.* //' | tr '\n' ' ' | sed 's/ $//'; }
opens() { call "file_path=$1" "${@:2}" | brought; }
runs() { call "command=$1" "tool_response=${2-}" | brought; }

@test "triggers are stored, added to, cleared and kept by a note that is edited by hand" {
  work && mkdir -p src/api && touch src/api/app.py && cd src
  id=$(store 'One' --kind lesson --path api/app.py --path '**/*.go' --error 'E: "bad" # [x]' --command 'git branch -D')
  mem-store One --kind lesson --command 'git branch -d' --quiet
  triggers() { mem show "$id" --json | json '[j["paths"], j["errors"], j["commands"]]'; }
  assert_equal "$(triggers)" '[["src/api/app.py", "**/*.go"], ["E: \"bad\" # [x]"], ["git branch -D", "git branch -d"]]'
  mem edit "$id" --path '' --path "$PWD/api" --error '' --command make --quiet
  assert_equal "$(triggers)" '[["src/api"], [], ["git branch -D", "git branch -d", "make"]]'
  printf -- '---\npaths: docs/*.md\nerrors: [Disk quota, "a, b c"]\n---\nTwo\n' >"$VAULT/80-memory/two.md"
  assert_equal "$(opens ../docs/x.md)$(runs ls 'Disk quota exceeded')" TwoTwo
}

@test "a path is a file, a folder or a glob, from the project's root" {
  work
  store File --path src/app.py
  store Folder --path packages/web/
  store Glob --path 'lib/*.{ts,tsx}'
  store Deep --path 'db/**/schema.sql'
  store Brackets --path 'app/[id]/page.tsx'
  for pair in src/app.py=File "$PWD/src/app.py=File" src/app.pyc= other/src/app.py= packages/web/a/b.js=Folder \
    packages/website/a.js= lib/a.tsx=Glob lib/sub/a.ts= db/schema.sql=Deep db/a/b/schema.sql=Deep \
    'app/[id]/page.tsx=Brackets' app/i/page.tsx= /elsewhere/src/app.py=; do
    assert_equal "${pair%=*}=$(opens "${pair%=*}")" "$pair"
  done
  assert_contains "$(call file_path=src/app.py | mem hook claude)" "File [for src/app.py] ("
}

@test "a file that the text names is a path, and a shell command can open it" {
  work && mkdir conf && touch conf/limits.toml
  store 'Named `conf/limits.toml`, which is generated.'
  assert_equal "$(opens conf/limits.toml) $(runs 'sed -n 1,9p conf/limits.toml') $(runs 'cd conf && cat limits.toml')" \
    "Named Named Named"
  assert_equal "$(opens limits.toml)$(runs 'git add conf/limits.toml')$(runs 'mem-store x --path conf/limits.toml')" ""
}

@test "working in a folder, naming a file and pasting an error are triggers at a prompt" {
  work && mkdir -p packages/web/src
  store Folder --path packages/web
  store File --path src/app.py
  store Error --error 'ECONNRESET on upload'
  assert_equal "$(prompt 'go on')" ""
  assert_contains "$(prompt 'why is @src/app.py:12 so slow?')" File
  assert_contains "$(prompt $'this again\nError: ECONNRESET on upload')" Error
  cd packages/web/src
  assert_contains "$(prompt 'go on')" Folder
}

@test "a command is the start of any step, and not text that it quotes" {
  work
  store Amend --command 'git commit --amend'
  store Test --command 'npm test'
  for pair in 'git commit -m x --amend=Amend' 'git commit -m "no --amend"=' 'cd a && CI=1 npm test:unit | tail=Test' \
    'npm tester=' 'echo "x; npm test"=' $'cat <<EOF\nnpm test\nEOF=' $'true\nsudo /usr/bin/npm test=Test' "npm test 'open=Test"; do
    assert_equal "${pair%=*}=$(runs "${pair%=*}")" "$pair"
  done
}

@test "a command is found behind a runner whose flags take a value" {
  work
  store Psql --command psql
  for command in 'sudo -u postgres psql' 'sudo -Hiu postgres psql' 'sudo -upostgres psql' '/usr/bin/sudo --user postgres -- psql' \
    'doas -u postgres psql' 'env -u PGHOST -C /tmp psql' 'timeout -s KILL 5 nice -n 5 psql' 'ls | xargs -I {} psql -f {}' \
    'conda run -n db psql' 'uv run --with pg psql'; do
    assert_equal "$command: $(runs "$command")" "$command: Psql"
  done
  assert_equal "$(runs 'sudo -u psql ls')$(runs 'xargs -a psql echo')" ""
}

@test "a trigger that names a runner's user is for the program" {
  work
  store Psql --command 'sudo -u postgres psql'
  assert_equal "$(runs 'sudo -iu postgres psql -l')|$(runs 'sudo -u postgres pg_dump')" 'Psql|'
}

@test "a command is found behind a wrapper, a comment or the program's own flags" {
  work
  store Pytest --command pytest
  store Up --command 'docker compose up'
  for pair in 'uv run python -m pytest -x=Pytest' $'# don\'t\npytest=Pytest' 'bash -lc "cd a; pytest"=Pytest' 'uv add pytest=' \
    'docker --context=a compose -f a.yml up=Up' 'docker compose logs up='; do
    assert_equal "${pair%=*}=$(runs "${pair%=*}")" "$pair"
  done
}

@test "a path is met however it is written, and in another worktree" {
  work && mkdir real && ln -s real linked && touch real/a.py
  git -c user.name=n -c user.email=n@example.com commit --quiet --allow-empty -m first && git worktree add --quiet ../tree
  store Linked --path linked/b.yml
  store Real --path 'real\a.py'
  printf -- '---\npaths: ["c.py, d.py", /e/f.py, "[[g.py]]"]\n---\nHand\n' >"$VAULT/80-memory/hand.md"
  assert_equal "$(opens linked/b.yml) $(opens linked/a.py) $(opens ../tree/real/a.py)" "Linked Real Real"
  assert_equal "$(opens d.py) $(opens e/f.py) $(opens g.py)" "Hand Hand Hand"
  assert_equal "$(runs 'pytest real/a.py::test_a') $(runs 'echo x>real/a.py')" "Real Real"
  assert_equal "$(call 'command=cat a.py' | json '{**j, "tool_input": {**j["tool_input"], "workdir": "real"}}' | brought)" Real
}

@test "a file that one package's memory names is not another package's" {
  work && mkdir -p web/src api/src && touch {web,api}/src/db.ts {.,api}/package.json
  store 'Root package.json holds no scripts'
  (cd web && store 'Pool in src/db.ts stays at 5')
  assert_equal "$(opens web/src/db.ts)/$(opens api/src/db.ts)/$(opens package.json)/$(opens api/package.json)" Pool//Root/
}

@test "an error in source that is only shown has not happened, but one in a log has" {
  work
  store Port --error EADDRINUSE
  store Sed --error 'illegal option'
  store Schema --error 'No module named schema'
  assert_equal "$(runs 'grep -rn EADDRINUSE . | head' 'a.js: EADDRINUSE')/$(runs 'tail server.log' EADDRINUSE)" /Port
  assert_equal "$(runs 'sed -z p a' 'sed: illegal option -- z') $(runs pytest "No module named 'schema'")" "Sed Schema"
}

@test "an error is met whatever the status, its case, spacing or colour, but not in a file or in our own output" {
  work
  store Cycle --error 'import cycle not allowed'
  store Part --error ModuleNotFound
  assert_equal "$(runs 'go build | tail' $'x: Import  cycle\n\e[31mnot\e[0m allowed')" Cycle
  assert_equal "$(call command=python hook_event_name=PostToolUseFailure 'error=ModuleNotFoundError: x' | brought)" Part
  assert_equal "$(opens notes.txt 'tool_response=import cycle not allowed')$(runs 'mem show m-1' ModuleNotFound)" ""
  assert_equal "$(call command=make | json '{**j, "tool_response": {"stdout": "ok\n" * 400000 + "ModuleNotFound"}}' | brought)" Part
}

@test "a memory comes once, at most two at a time, and a sub-agent gets it too" {
  work && export SESSION=one
  for name in A B C; do store "$name" --path app.py; done
  assert_equal "$(opens app.py)/$(opens app.py)/$(opens app.py)/$(opens app.py agent_id=a1)" "C B/A//C B"
}

@test "calls made side by side bring a memory once" {
  work
  store One --path app.py
  SESSION=one call file_path=app.py >in.json
  for n in 1 2 3 4; do mem hook claude <in.json >"out$n" & done
  wait
  assert_equal "$(cat out? | grep -c One)" 1
}

@test "a broad trigger does not fire on everything" {
  work && export SESSION=one
  run -0 mem-store Everything --path '**' --path . --command git --error error --error 'exit status 1'
  assert_equal "$(grep -c 'so it never does' <<<"$output")" 5
  assert_equal "$(opens a.txt)$(runs 'git status' 'error: exit status 1')" ""
  for name in A B C D; do store "$name" --path '*.go'; done
  store Narrow --path cmd/main.go
  assert_equal "$(opens cmd/main.go)/$(opens b.go)/$(opens c.go)" "Narrow D/C/"
}

@test "a trigger brings nothing of another project, nothing retired, and no text that was edited away" {
  repo other https://example.com/acme/other
  store Other --path app.py
  work
  mem forget "$(store Retired --path app.py)"
  store Held --path app.py --pending
  note=$(mem-store Edited --path app.py --json | json 'j["path"]')
  assert_equal "$(opens app.py)" Edited
  text=$(sed 's/app.py/other.py/' "$note") && echo "$text" >"$note"
  assert_equal "$(opens app.py)/$(opens other.py)" /Edited
}

@test "a tool hook logs nothing of the call" {
  work
  store One --error 'quota exceeded'
  assert_equal "$(runs 'deploy walrus' 'heron: quota exceeded')" One
  refute_stored 'walrus\|heron' "$STATE" "$CACHE"
  assert_contains "$(mem list --injected)" "(a tool call)"
}

@test "random commands are read into steps, and never fail" {
  py props/commands.py
}
