load support/sandbox
load support/upkeep

@test "a procedure keeps its steps in order with its conditions, and recall gives them" {
  mem-store 'Release the API' --kind procedure --precondition 'CI is green' --step 'Tag it' --step 'Push the tag' \
    --postcondition 'The image is published'
  assert_equal "$(mem-recall 'push the tag' --json | json 'j["results"][0]["kind"] + ": " + j["results"][0]["text"]')" \
    "procedure: Release the API

Preconditions:
- CI is green

Steps:
1. Tag it
2. Push the tag

Postconditions:
- The image is published"
}

@test "outcomes feed its success rate, and leave the note alone" {
  id=$(remember 'Release the API' --step 'Tag it')
  assert_equal "$(shown "$id" 'j["success_rate"]')" null
  changes_nothing mem edit "$id" --outcome failure --dry-run
  before=$(snapshot "$VAULT")
  for outcome in success success success failure; do mem edit "$id" --outcome "$outcome"; done
  assert_equal "$(shown "$id" 'j["success_rate"]')" 0.75
  assert_contains "$(mem show "$id")" "3 of 4 runs (75%)"
  assert_equal "$(snapshot "$VAULT")" "$before"
}

@test "only a procedure has outcomes" {
  run -2 mem edit "$(remember 'Billing uses PostgreSQL')" --outcome success
  assert_contains "$output" "is not a procedure"
}

@test "it takes 1.4 times as long to fade" {
  assert_equal "$(shown "$(remember_aged 280 'Release the API' --kind procedure)" 'j["strength"]')" \
    "$(shown "$(remember_aged 200 'Billing uses PostgreSQL')" 'j["strength"]')"
}
