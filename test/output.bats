#!/usr/bin/env bats
# How hits and lists read.
# shellcheck disable=SC2154  # bats sets stderr
load support/sandbox
load support/notes

# tool NAME ARGUMENTS EXPRESSION: of j, the text that an MCP client gives its model.
tool() {
  mem mcp <<<"{\"id\": 1, \"method\": \"tools/call\", \"params\": {\"name\": \"$1\", \"arguments\": $2}}" |
    json 'j["result"]["content"][0]["text"]' | tee "$TMP/text" | json "$3"
}

# hits ARGUMENT...: each hit's two lines joined by |, sorted.
hits() { mem-recall "$@" | awk 'NR % 2 { text = $0; next } { print text "|" $0 }' | sort; }

one_good_and_eight_weak() {
  many 8 | mem-store --jsonl - --quiet
  store 'The billing service retries failed webhooks'
}

@test "a hit is its text, then a line with its whole id and date, no path, and its scope where that is not the one searched" {
  repo app git@example.com:team/app.git
  store 'The VPN is slow' && own=$ID
  store 'The VPN needs a token' --global && global=$ID
  repo plain && store 'The VPN drops' && cd "$TMP/app"
  day=$(date +%F)
  assert_equal "$(hits vpn)" "[fact] The VPN is slow|  $own  $day
[fact] The VPN needs a token|  $global  $day  global"
  assert_equal "$(hits vpn --all-projects)" "[fact] The VPN drops|  $ID  $day  ${TMP##*/}/plain
[fact] The VPN is slow|  $own  $day  example.com/team/app
[fact] The VPN needs a token|  $global  $day  global"
  assert_equal "$(hits vpn --project global)" "[fact] The VPN needs a token|  $global  $day"
}

@test "a memory of a project that is only seen from here names that project, in a hit and in the list" {
  store 'The VPN is slow' --project example.com/team/app
  repo fork git@example.com:me/app.git
  git remote add upstream git@example.com:team/app.git
  assert_contains "$(mem-recall vpn)" "$(date +%F)  example.com/team/app"
  assert_contains "$(mem list)" '  example.com/team/app  [fact]'
}

@test "a text of several lines is indented, with its id on a line of its own" {
  store $'Start the VPN:\n```sh\nvpn up\n```' --global
  assert_equal "$(mem-recall vpn | tail -n 3)" "  vpn up
  \`\`\`
  $ID  $(date +%F)  global"
}

@test "weak matches are marked, and past the fifth place they need --limit or --json" {
  one_good_and_eight_weak
  run --separate-stderr mem-recall 'billing service webhooks'
  assert_contains "${lines[0]}" '[fact] The billing service'
  assert_equal "$(grep -c '^\[fact, weak match\] Service' <<<"$output")|${lines[10]}|$stderr" '4|and 4 weaker ones, with --limit 9|'
  assert_equal "$(mem-recall 'billing service webhooks' --limit 9 | grep -c 'weak match')" 8
  assert_equal "$(mem-recall 'billing service webhooks' --json | json '[hit["weak"] for hit in j["results"]].count(True)')" 8
}

@test "good matches are all shown, and so is the text itself" {
  many 8 | mem-store --jsonl - --quiet
  store '我喜欢猫'
  assert_equal "$(mem-recall 'service port' | grep -c '^\[fact\] Service')" 8
  refute_contains "$(mem-recall 猫 2>&1)" match
}

@test "when every match is weak, the output says so" {
  store 'The billing service retries failed webhooks'
  run --separate-stderr mem-recall 'which kubernetes cluster hosts the grafana billing dashboard'
  assert_contains "$output" '[fact, weak match] The billing service'
  assert_equal "$stderr" 'mem-recall: no memory matches well; these are the nearest'
}

@test "MCP's recall keeps a hit's keys, and spends nothing on spaces, the weakest hits or the rest of a long text" {
  one_good_and_eight_weak
  query='billing service webhooks'
  first=$(mem-recall "$query" --json --dry-run | json 'j["results"][:5]')
  assert_equal "$(tool recall "{\"query\": \"$query\"}" 'j["results"]')" "$first"
  refute_contains "$(cat "$TMP/text")" '": '
  assert_equal "$(tool recall "{\"query\": \"$query\", \"limit\": 10}" 'len(j["results"])')" 9
  store "$(seq -f 'Step %g is routine.' 300) The zebra comes last."
  assert_equal "$(tool recall '{"query": "zebra"}' '[(len(h["text"]) <= 1000, "zebra" in h["text"], h["cut"]) for h in j["results"]]')" '[[true, true, true]]'
  assert_equal "$(tool show "{\"id\": \"$ID\"}" 'j["text"].count("routine")')" 300
}

@test "mem list shows each memory's scope" {
  repo app git@example.com:team/payments.git
  store 'The VPN needs a token' --global && global=$ID
  store 'The VPN is slow'
  day=$(date +%F)
  assert_equal "$(mem list)" "$ID  $day  payments  [fact] The VPN is slow
$global  $day  global    [fact] The VPN needs a token"
  assert_equal "$(mem list --all-projects --limit 1)" "$ID  $day  example.com/team/payments  [fact] The VPN is slow"
}
