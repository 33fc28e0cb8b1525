#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2089,SC2090  # bats sets stderr; faults hold literal JSON
load support/sandbox
load support/notes
load support/fakes

setup() { sandbox && start_fake_embedder; }
batch_sizes() { requests "$URL" | json '[len(each["body"]["input"]) for each in j]'; }

@test "recall finds by meaning, within the scope and filters" {
  store 'My dog sleeps' --tag home
  store 'The office dog barks' --project elsewhere
  store 'Lunch is at noon'
  assert_equal "$(recalled puppy)" 'My dog sleeps'
  assert_equal "$(recalled puppy --tag work)" ""
  assert_contains "$(mem-recall --inject 'the puppy')" 'My dog sleeps'
  assert_equal "$(MEM_SEMANTIC_THRESHOLD=0.99 recalled puppy)|$(MEM_EMBED_URL='' recalled puppy)" "|"
}

@test "the trigger bits find one memory among many" {
  { many 700 && echo '{"text": "My dog sleeps"}'; } | mem-store --quiet --jsonl -
  assert_equal "$(recalled puppy)" 'My dog sleeps'
}

@test "vectors are made in batches, once for each text and model" {
  many 40 | mem-store --quiet --jsonl -
  assert_equal "$(batch_sizes)" '[6, 32, 8]' # the first measures the model
  forget_requests "$URL"
  store 'My dog sleeps'
  mem-recall puppy
  mem edit "$ID" --tag pets
  rm "$CACHE"/vaults/*/notes.db
  mem-recall puppy
  assert_equal "$(batch_sizes)" '[1, 1, 1]'
  assert_contains "$(MEM_EMBED_MODEL=another mem sync)" "embeddings: 41 made"
}

@test "an edit, or another model under the same name, is followed" {
  store 'My dog sleeps'
  mem-recall puppy
  replace_in "$NOTE" dog car
  assert_equal "$(recalled puppy)|$(recalled automobile)" '|My car sleeps'
  start_fake_embedder --dimensions 100
  assert_equal "$(recalled automobile)" 'My car sleeps'
}

@test "with the endpoint failing, recall is by keyword and says so" {
  store 'My dog sleeps'
  for trouble in down 500 'nonsense body={"data":[{"embedding":["x"]}]}' 'nonsense body={"data":[]}'; do
    # shellcheck disable=SC2086
    fault "$URL" $trouble
    find "$STATE" -name '*-down-*' -delete
    run --separate-stderr mem-recall dog
    assert_contains "$output" 'My dog sleeps'
    assert_contains "$stderr" 'answering from the local index'
  done
  run mem doctor
  assert_status 1
}

@test "a text that the endpoint refuses does not hold up the rest" {
  store 'My dog sleeps'
  store 'My car is red'
  fault "$URL" 400 after=1 times=2
  mem sync
  assert_equal "$({ recalled puppy && recalled automobile; } | grep -c My)" 1
}

@test "a note or query too long for llama.cpp is cut to fit, and turns nothing off" {
  start_fake_embedder --longest 400
  store "My dog sleeps $(printf 'dog %.0s' {1..400})"
  store 'My car is red'
  run --separate-stderr mem-recall "$(printf 'puppy %.0s' {1..300})"
  assert_contains "$output" 'My dog sleeps'
  assert_equal "$stderr|$(recalled automobile)" '|My car is red'
  mem doctor
  start_fake_embedder --longest 100
  run -1 mem doctor
  assert_contains "$output" "raise its limit"
}

@test "the threshold follows the model, unless it is set" {
  store 'My dog sleeps'
  store 'Lunch is at noon'
  mem sync
  start_fake_embedder --baseline 0.75
  assert_contains "$(mem sync)" "embeddings: 2 made"
  assert_equal "$(recalled puppy)|$(recalled volcano)|$(mem-recall --inject 'the volcano')" 'My dog sleeps||'
  assert_contains "$(mem-recall --inject 'the puppy')" 'My dog sleeps'
  assert_equal "$(MEM_SEMANTIC_THRESHOLD=0.5 recalled volcano | grep -c .)" 2
  assert_contains "$(MEM_SEMANTIC_THRESHOLD=0.5 mem doctor)" "unset MEM_SEMANTIC_THRESHOLD"
}

@test "e5 and nomic get their prefixes, and other models none" {
  store 'My dog sleeps'
  while IFS='|' read -r model query document _; do
    forget_requests "$URL"
    MEM_EMBED_MODEL=$model mem-recall puppy
    assert_equal "$(requests "$URL" | json 'j[0]["body"]["input"] + j[-1]["body"]["input"]')" \
      "[\"${query}puppy\", \"${document}My dog sleeps\"]"
  done <<'MODELS'
intfloat/multilingual-E5-large|query: |passage: |
nomic-embed-text:latest|search_query: |search_document: |
all-minilm|||
tuned-3e5f|||
MODELS
}

@test "a short Retry-After is waited for" {
  store 'My dog sleeps'
  fault "$URL" 429 retry_after=1 times=1
  assert_contains "$(mem sync)" "embeddings: 1 made"
}

@test "doctor counts the memories that lack a vector, as after an upgrade, until a sync" {
  mem-store 'The VPN needs a token'
  mem sync
  rm "$CACHE"/vaults/*/vectors-*
  assert_contains "$(mem doctor)" '1 memory not embedded yet; run mem sync'
  mem sync
  refute_contains "$(mem doctor)" 'not embedded'
}
