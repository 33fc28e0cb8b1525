load support/sandbox
load support/upkeep

phase() { shown "$1" 'j["phase"]'; }

@test "a memory goes from active to fading to dormant, and is still found" {
  assert_equal "$(phase "$(remember_aged 30 'The first fact')")" active
  assert_equal "$(phase "$(remember_aged 200 'The second fact')")" fading
  old=$(remember_aged 9000 'The zanzibar gateway listens on a socket')
  assert_equal "$(phase "$old")" dormant
  remember 'The gateway was replaced'
  assert_equal "$(mem-recall 'zanzibar gateway' --json | json 'j["results"][0]["id"]')" "$old"
}

@test "critical memories and confirmed preferences do not fade" {
  assert_equal "$(shown "$(remember_aged 3000 'Keys are in the safe' --importance critical)" 'j["strength"]')" 1.0
  liking=$(remember_aged 3000 'I prefer tabs')
  assert_equal "$(phase "$liking")" active
  guess=$(echo '{"text": "I prefer tea", "status": "unconfirmed", "updated": "3000d"}' |
    mem-store --jsonl - --json | json 'j["results"][0]["id"]')
  assert_equal "$(phase "$guess")" dormant
}

@test "importance slows fading" {
  assert_equal "$(phase "$(remember_aged 150 'A high fact' --importance high)")" active
  assert_equal "$(phase "$(remember_aged 150 'A low fact' --importance low)")" fading
}

@test "of two equal matches the fresher comes first" {
  remember_aged 900 'The gateway port is alpha'
  fresh=$(remember 'The gateway port is gamma')
  remember_aged 900 'The gateway port is delta'
  assert_equal "$(mem-recall 'gateway port' --json | json 'j["results"][0]["id"]')" "$fresh"
}

@test "being shown or asked for revives a memory without touching its note, and being injected does not" {
  asked=$(remember_aged 900 'The zanzibar gateway listens on port 8443')
  seen=$(remember_aged 900 'The old wiki is gone')
  before=$(snapshot "$VAULT")
  assert_contains "$(mem-recall --inject 'which port does the zanzibar gateway listen on?')" "$asked"
  mem list
  mem health
  assert_equal "$(phase "$asked")" dormant
  mem-recall zanzibar
  mem show "$seen"
  assert_equal "$(phase "$asked") $(phase "$seen")" "active active"
  assert_equal "$(snapshot "$VAULT")" "$before"
}
