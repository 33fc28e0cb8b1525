# Shorthands for the tests of the upkeep verbs.

# remember TEXT [FLAG]...: store a memory, and print its id.
remember() { mem-store "$@" --json 2>/dev/null | json 'j["id"]'; }

# remember_aged DAYS TEXT [FLAG]...: the same, last updated so many days ago.
remember_aged() {
  printf '{"text": "%s", "updated": "%sd"}\n' "$2" "$1" |
    mem-store --jsonl - "${@:3}" --json 2>/dev/null | json 'j["results"][0]["id"]'
}

# shown ID EXPRESSION: evaluate Python on what mem show gives, without counting as use.
shown() { mem show "$1" --json --dry-run | json "$2"; }

note_of() { shown "$1" 'j["path"]'; }

# links_of ID: one line for each link, as RELATION ID.
links_of() { shown "$1" '"\n".join("%s %s" % (link["relation"], link["id"]) for link in j["links"])'; }

# evaluate EXPRESSION: print what a hook or mem maintain would get, with the workspace named w.
evaluate() {
  PYTHONPATH=$ROOT/lib python3 -X utf8 -c '
import sys
from memkit.agents import notices
from memkit.store import links
from memkit.upkeep import pages
from memkit.workspace import Workspace
w = Workspace()
w.index.refresh()
value = eval(sys.argv[1])
print("\n".join(value) if isinstance(value, list) else value)' "$1"
}

# changes_nothing COMMAND...: the vault and the state are as they were.
changes_nothing() {
  local before
  before=$(snapshot "$VAULT" "$STATE")
  "$@"
  assert_equal "$(snapshot "$VAULT" "$STATE")" "$before"
}
