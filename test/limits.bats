#!/usr/bin/env bats
# Input past a limit is refused by name, within 256 MB of memory.
# shellcheck disable=SC2154  # bats sets stderr
load support/sandbox
load support/notes
load support/fakes

capped() (
  ulimit -d 262144 2>/dev/null || true # macOS may refuse
  "$@"
)
endless() { tr '\0' "${1:-x}" </dev/zero 2>/dev/null; }
repeated() { python3 -I -c 'import sys; print(sys.argv[1] * int(sys.argv[2]), end="")' "$@"; }

# refused CAUSE COMMAND...
refused() {
  run capped "${@:2}"
  [ "$status" -ne 0 ] || fail "$2 took it"
  assert_equal "${#lines[@]}" 1
  assert_contains "$output" "$1"
}

@test "a memory, a field and a query are refused past their limits" {
  refused 'limit of 400,000 bytes' mem-store - < <(endless)
  refused 'limit of 100,000 characters' mem-store - < <(repeated x 100001)
  refused 'limit of 4,000 characters' mem-store text --title "$(repeated x 4001)"
  refused 'limit of 100' mem-store text --tag "$(seq 101 | tr '\n' ,)"
  refused 'limit of 4,000,000 bytes' mem-recall - < <(endless)
  refused 'limit of 1,000,000 characters' mem-recall - < <(repeated x 1000001)
  [ ! -e "$VAULT" ]
}

@test "a JSON line is refused when it is too long or too deep" {
  refused 'line 1: it is longer than the limit' mem-store --jsonl - < <(endless)
  refused 'nested deeper than the limit of 200' mem-store --jsonl - < <(printf '{"a": ' && repeated '[' 900000)
  refused 'nested deeper than the limit of 200' mem-store --jsonl - <<<"{\"text\": \"a\", \"x\": $(repeated '[' 250)$(repeated ']' 250)}"
}

@test "a transcript line past its limit is skipped and counted" {
  { endless | head -c 300000000 && printf '\n%s\n' '{"role": "user", "content": "the printer jams"}'; } >talk.jsonl
  run capped mem-capture talk.jsonl
  assert_contains "$output" "skipped"
  assert_equal "$(recalled --history printer)" 'the printer jams'
}

@test "a server's reply is refused when it is too large or too deep" {
  start_fake_mem0
  fault "$MEM0_URL" huge
  assert_contains "$(capped mem-store one 2>&1)" 'larger than the limit of 33,554,432 bytes'
  fault "$MEM0_URL" deep
  assert_contains "$(capped mem sync 2>&1)" 'nested deeper than the limit of 200'
}

@test "awkward text at the limits is stored, recalled and searched for" {
  for piece in 'a ' $'\n#' '`' ' -' '<%' 'aB' '東' '[[ ' '"' 'password=' "\\"; do
    { echo "kumquat$((number += 1))" && repeated "$piece" $((90000 / ${#piece})); } >text
    capped mem-store --quiet - <text
    assert_equal "$(capped mem-recall --json --limit 1 "kumquat$number" | json 'len(j["results"][0]["text"]) > 9000')" true
    { repeated "$piece" $((900000 / ${#piece})) | capped mem-recall --quiet - >/dev/null; }
  done
}

@test "awkward notes at the limit are read" {
  store 'The VPN needs a token'
  for piece in $'\n' $'# a\n' $'## Content\n' $'a: "#\n' $'- [\n' "'" $'k: v\n  - x\n'; do
    { printf -- '---\ntags: ["#' && repeated "$piece" $((400000 / ${#piece})) && printf '\n---\n' && repeated "$piece" $((400000 / ${#piece})); } |
      write_note awkward.md
    assert_contains "$(capped mem-recall vpn 2>/dev/null | head -n 1)" '[fact] The VPN needs a token'
  done
}
