# For the tests of mem import.

# write PATH LINE...
write() { mkdir -p "$(dirname "$1")" && printf '%s\n' "${@:2}" >"$1"; }

# memories EXPRESSION: that expression of each memory m, sorted.
memories() { mem list --all-projects --status all --json | json "sorted(($1) for m in j['results'])"; }

# texts: those of the recalled memories, sorted, each on one line.
texts() { mem list --all-projects --json | json '"\n".join(sorted(" ".join(m["text"].split()) for m in j["results"]))'; }
