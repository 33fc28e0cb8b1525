# Helpers for tests that look at notes. The sandbox is loaded first.

# store ARGUMENT...: store a memory, and set ID and NOTE.
store() {
  local reply
  reply=$(mem-store --json --quiet "$@")
  ID=${reply#*\"id\": \"} && ID=${ID%%\"*}
  NOTE=$(json 'j["path"] or ""' <<<"$reply")
  export ID NOTE
}

# recalled ARGUMENT...: the texts that mem-recall gives, one a line.
recalled() { mem-recall --json --quiet "$@" | json '"\n".join(hit["text"] for hit in j["results"])'; }

# field ID NAME: one of a memory's fields.
field() { mem show --json --dry-run "$1" | json "j['$2']"; }

note_count() { find "$VAULT/80-memory" -name '*.md' ! -path '*/tombstones/*' | wc -l | tr -d ' '; }

# write_note PATH: a note from stdin, under 80-memory.
write_note() {
  mkdir -p "$(dirname "$VAULT/80-memory/$1")"
  cat >"$VAULT/80-memory/$1"
}

# replace_in FILE OLD NEW: edit in place, as Obsidian does, keeping the inode.
replace_in() {
  python3 -X utf8 -c '
import sys
path, old, new = sys.argv[1:]
text = open(path, newline="").read()
assert old in text, f"{old!r} is not in {path}"
open(path, "w", newline="").write(text.replace(old, new))' "$@"
}

# named_vault: use an existing folder that the user named as the vault.
named_vault() {
  export VAULT=$TMP/disk/vault MEM_VAULT=$TMP/disk/vault
  mkdir -p "$VAULT"
}

# many COUNT: JSON Lines of that many different memories.
many() { seq "$1" | awk '{ print "{\"text\": \"Service number" $1 " listens on port " 10000 + $1 "\"}" }'; }

# unprivileged COMMAND...: file modes bind it, even when the tests run as root.
unprivileged() {
  if [ "$(id -u)" = 0 ]; then
    python3 -c '
import ctypes, os, sys
for capability in (1, 2):  # CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH, dropped by PR_CAPBSET_DROP
    assert ctypes.CDLL(None).prctl(24, capability, 0, 0, 0) == 0
os.execvp(sys.argv[1], sys.argv[1:])' "$@"
  else
    "$@"
  fi
}
