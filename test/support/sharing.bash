# A repository with shared notes. Load it after the sandbox and the hooks.

ORIGIN=git@github.com:acme/billing.git

setup() {
  sandbox
  repo billing "$ORIGIN"
  git config user.name "First Author"
}

teardown() { stop_servers && workers_are_done; }

store() { mem-store --json "$@" | json 'j["id"]'; }
found() { mem-recall --json "$@" | json '[(each["text"], each["shared"]) for each in j["results"]]'; }
texts() { mem list --json "$@" | json 'sorted(each["text"] for each in j["results"])'; }
field() { mem show "$1" --json | json "j['$2']"; }
commit() { git add --all && git commit --quiet -m "${1:-Change}"; }

# theirs NAME TEXT [HEADER LINE]...: a note that someone else has put in the repository.
theirs() {
  mkdir -p .memkit
  { printf '%s\n' --- 'type: memory' "${@:3}" --- '' '## Content' "$2"; } >".memkit/$1.md"
}
