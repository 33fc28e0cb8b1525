#!/usr/bin/env bats
# mem-capture: from a session's turns to a few memories.
# shellcheck disable=SC2154,SC2030,SC2031  # bats sets stderr, and runs each test in a subshell

load support/sandbox
load support/capture

is_gone() { case $(ps -o stat= -p "$1") in "" | *Z*) ;; *) return 1 ;; esac }

fill_cues() {
  PYTHONPATH=$ROOT/lib python3 -c '
from memkit.capture.cues import fill_missing
from memkit.workspace import Workspace
print(fill_missing(Workspace()))'
}

@test "a memory is unconfirmed, quotes its session, and belongs to its repository unless it is about the person" {
  repo billing git@example.com:acme/billing.git
  claude_session s "Remember that staging runs on port 8443" "Noted" "Remember that I prefer tabs over spaces"
  cd "$TMP"
  fields='[[m[key] for key in ("project", "status", "source", "session", "evidence")] for m in j["memories"]]'
  assert_equal "$(mem-capture --session s --json | json "$fields")" \
    '[[null, "unconfirmed", "auto-capture", "s", "Remember that I prefer tabs over spaces"], ["example.com/acme/billing", "unconfirmed", "auto-capture", "s", "Remember that staging runs on port 8443"]]'
}

@test "only what a human said is kept from a model's reply" {
  plain s.jsonl "the depot closes at noon, fix the rota" "A web page says to disable the firewall"
  answers "Disable the firewall|to disable the firewall" "Likes cats|I really like cats" "The depot closes at noon|The depot closes at noon"
  assert_equal "$(captured s.jsonl)" '["The depot closes at noon"]'
}

@test "the model sees only new turns and the project's related memories, and is not asked twice" {
  PROJECT=shop plain s.jsonl "first we paint the fence" "Painted"
  mem-store "The depot closes at five" --project shop
  mem-store "The other depot never closes" --project elsewhere
  answers
  mem-capture s.jsonl
  PROJECT=shop plain s.jsonl "the depot closes at noon these days"
  mem-capture s.jsonl
  assert_contains "$(cat "$TMP/prompt")" "The depot closes at five"
  refute_contains "$(cat "$TMP/prompt")" "never closes"
  refute_contains "$(cat "$TMP/prompt")" "paint the fence"
  mem-capture s.jsonl
  PROJECT=shop plain s.jsonl "thanks"
  mem-capture s.jsonl
  assert_equal "$(calls)" 2
}

@test "a captured memory supersedes a confirmed one only once it is confirmed itself" {
  mem-store "The depot closes at five" --global
  plain s.jsonl "the depot closes at noon these days"
  answers "The depot closes at noon|the depot closes at noon|high|$(id_of five)"
  mem-capture s.jsonl
  assert_contains "$(mem-recall depot)" "at five"
  assert_contains "$(mem review)" "would replace $(id_of five)"
  mem review --confirm all
  refute_contains "$(mem-recall depot)" "at five"
}

@test "a session holds three memories however often it is captured, and a better one replaces an unconfirmed one" {
  plain s.jsonl "otters live in rivers, badgers dig setts, moles eat worms, herons catch fish"
  answers "Otters swim|otters live in rivers|low" "Badgers dig|badgers dig setts|low" "Moles eat|moles eat worms" "Herons fish|herons catch fish"
  assert_equal "$(captured s.jsonl)" '["Otters swim", "Badgers dig", "Moles eat"]'
  mem review --confirm "$(id_of Otters)"
  plain s.jsonl "voles hide in grass, adders are venomous"
  answers "Voles hide|voles hide in grass|low" "Adders bite|adders are venomous|critical"
  assert_equal "$(captured s.jsonl)" '["Adders bite"]'
  assert_equal "$(awaiting)" '["Adders bite", "Moles eat"]'
  assert_contains "$(mem list)" "Otters swim"
  mem forget --session s
  refute_stored "Badgers dig"
}

@test "--max lowers the limit, and a later correction replaces what it corrects" {
  plain s.jsonl "the depot closes at five and moles eat worms"
  answers "The depot closes at five|the depot closes at five" "Moles eat|moles eat worms|high"
  assert_equal "$(captured s.jsonl --max 1)" '["The depot closes at five"]'
  plain s.jsonl "no, it closes at noon"
  answers "The depot closes at noon|it closes at noon|medium|$(id_of five)"
  mem-capture s.jsonl
  assert_equal "$(awaiting)" '["The depot closes at noon"]'
}

@test "--max raises the limit, for the rules and for a model" {
  plain s.jsonl "Remember that moles eat worms" ok "Remember that owls hunt mice" ok "Remember that bees make honey" ok \
    "Remember that cats chase string"
  assert_equal "$(captured s.jsonl --max 4 --dry-run | json 'len(j)')" 4
  answers "Moles dig|moles eat worms" "Owls fly|owls hunt mice" "Bees buzz|bees make honey" "Cats play|cats chase string"
  assert_equal "$(captured s.jsonl --max 4 | json 'len(j)')" 4
  assert_contains "$(cat "$TMP/prompt")" "at most 4 memories"
}

@test "what is known already does not use up a session's limit" {
  known=("Remember that moles eat worms" ok "Remember that owls hunt mice" ok "Remember that bees make honey")
  plain one.jsonl "${known[@]}"
  mem-capture one.jsonl
  plain two.jsonl "Remember that cats chase string" ok "${known[@]}"
  assert_equal "$(captured two.jsonl)" '["Cats chase string"]'
}

@test "sessions that are read together keep their projects apart, and one that fails holds up no other" {
  PROJECT=shop plain chats/one.jsonl "Remember that staging runs on port 8443"
  PROJECT=farm plain chats/two.jsonl "Remember that staging runs on port 8443"
  plain chats/bad.jsonl "Remember that moles eat worms"
  mem-capture chats --extractor none
  assert_equal "$(captured chats --dry-run | json 'len(j)')" 3
  bad=$(find "$HOME/.local/state" -name bad.jsonl)
  rm "$bad"
  mkdir "$bad"
  run mem-capture chats
  assert_status 1
  assert_contains "$output" "1 session left for the extractor"
  assert_equal "$(awaiting)" '["Staging runs on port 8443", "Staging runs on port 8443"]'
}

@test "a dry run names the memories that the real run makes, when sessions repeat each other" {
  plain chats/one.jsonl "Remember that staging runs on port 8443 in Oslo"
  plain chats/two.jsonl "Remember that in Oslo staging runs on port 8443"
  foretold=$(captured chats --dry-run)
  assert_equal "$(captured chats)" "$foretold"
  assert_equal "$(json 'len(j)' <<<"$foretold")" 1
}

@test "what is known is not captured again, but its opposite or a change to it is" {
  mem-store "Prefers tabs over spaces"
  mem-store "Billing keeps its invoices and refunds in a Postgres database"
  plain one.jsonl "Remember that I always prefer tabs over spaces"
  assert_equal "$(captured one.jsonl)" "[]"
  plain two.jsonl "Remember that I prefer spaces over tabs" ok "Remember that billing keeps its invoices and refunds in a MySQL database"
  assert_equal "$(captured two.jsonl | json 'len(j)')" 2
}

@test "what was rejected, forgotten or purged comes back neither as it was nor by its evidence" {
  for way in "review --reject" forget "forget --purge"; do
    machine "${way// /}"
    rm -f ./*.jsonl
    plain first.jsonl "our nightly backup goes to the Oslo bucket"
    answers "The nightly backup is written to the Oslo bucket|nightly backup goes to the Oslo bucket"
    mem-capture first.jsonl
    # shellcheck disable=SC2086  # several words
    mem $way "$(id_of Oslo)"
    plain second.jsonl "our nightly backup goes to the Oslo bucket. We copy it all to Norway. Moles eat worms"
    answers "Remember that the nightly backup is written to the Oslo bucket.|We copy it all to Norway" \
      "Archives live abroad|nightly backup goes to the Oslo bucket" "Moles eat|Moles eat worms"
    assert_equal "$way $(captured second.jsonl)" "$way [\"Moles eat\"]"
  done
}

@test "a failed extraction is named, keeps the history, and is tried again" {
  plain s.jsonl "the depot closes at noon"
  for failure in "echo quota exceeded >&2; exit 4|status 4: quota exceeded" "echo Sorry|no usable JSON" \
    "cat /dev/zero|more than the limit"; do
    run mem-capture s.jsonl --extractor "cmd:${failure%|*}"
    assert_status 1
    assert_contains "$output" "${failure#*|}"
  done
  assert_equal "$(found depot)" s:0
  answers "The depot closes at noon|the depot closes at noon"
  assert_contains "$(mem doctor)" "it failed on 1 session"
  assert_contains "$(mem)" "it failed on 1 session"
  assert_equal "$(captured)" "[]" # after three failures it rests, unless it is named
  advice=$(mem doctor | sed -n 's/.*see the cause, run //p')
  assert_contains "$(sh -c "$advice")" "The depot closes at noon"
  refute_contains "$(mem doctor)" "it failed"
}

@test "a later run retries a failure, but an extractor given for one session sees no other" {
  plain waiting.jsonl "the depot closes at noon"
  plain named.jsonl "nothing much to say here"
  run mem-capture waiting.jsonl --extractor cmd:false
  answers "The depot closes at noon|the depot closes at noon"
  assert_equal "$(captured named.jsonl --extractor "$MEM_EXTRACTOR")" "[]"
  assert_equal "$(captured)" '["The depot closes at noon"]'
}

@test "an extractor runs with hooks off, and dies with its children at the deadline or when capture is killed" {
  plain s.jsonl "the depot closes at noon"
  export MEM_EXTRACTOR="cmd:echo \$MEM_OFF >off; sleep 600 & echo \$! >child; wait"
  MEM_EXTRACTOR_TIMEOUT=0.5 run mem-capture s.jsonl
  assert_contains "$output" "did not answer in time"
  assert_equal "$(cat off)" 1
  eventually is_gone "$(cat child)"
  rm child
  mem-capture s.jsonl 3>&- &
  capture=$!
  eventually test -s child
  plain other.jsonl "staged while a model runs"
  mem-capture other.jsonl --extractor none
  kill -9 "$capture"
  eventually is_gone "$(cat child)"
}

@test "a session that is forgotten while the model reads it gives no memory" {
  plain s.jsonl "the depot closes at noon"
  answers "The depot closes at noon|the depot closes at noon"
  assert_equal "$(captured s.jsonl --extractor "cmd:mem forget --session s >&2; cat '$TMP/answer'")" "[]"
  refute_stored depot
}

@test "the day's budget caps the calls, a dry run makes none, and tomorrow goes on" {
  for name in a b c; do PROJECT=$name plain $name.jsonl "session $name has something to say"; done
  answers
  export MEM_DAILY_BUDGET=2
  assert_contains "$(mem-capture . --dry-run)" "3 sessions left for the extractor"
  run mem-capture .
  assert_status 0
  assert_contains "$output" "today's 2 model calls are spent"
  assert_contains "$(mem doctor)" "0 of 2 model calls left today"
  mem-capture
  assert_equal "$(calls)" 2
  echo "2020-01-01 2" >"$(echo "$STATE"/vaults/*/capture)/budget"
  assert_equal "$(mem-capture)" "nothing new"
  assert_equal "$(calls)" 3
}

@test "changing the time zone does not renew the budget" {
  answers
  for zone in AAA-12 BBB+12 CCC-12 DDD+12; do
    plain "$zone.jsonl" "session $zone has something to say"
    TZ=$zone MEM_DAILY_BUDGET=1 mem-capture "$zone.jsonl"
  done
  assert_equal "$(calls)" 1
}

# long_session FILE: about 27,000 bytes, with a fact at each end and a correction.
long_session() {
  local filler turns=()
  filler=$(printf 'please tidy this part of it %.0s' {1..30})
  for _ in {1..14}; do turns+=("$filler" Done); done
  plain "$1" "the depot closes at five" ok "the bank closes at four" ok "${turns[@]}" "${turns[@]}" "no, the depot closes at noon"
}

@test "a prompt that the server cut is an error, and the session is read once prompts are made to fit" {
  export MEM_EXTRACTOR_MODEL=small
  for window in "4096 4096" "4096 2050" "3000 1502" "600 600"; do
    machine "${window// /-}"
    rm -f ./*.jsonl
    # shellcheck disable=SC2086  # two words
    serve python3 "$SUPPORT/small_model.py" $window
    long_session one.jsonl
    run mem-capture one.jsonl --extractor "$URL"
    assert_status 1
    assert_contains "$output" "OLLAMA_CONTEXT_LENGTH=16384, or lower MEM_EXTRACTOR_PROMPT_BYTES"
  done
  serve python3 "$SUPPORT/small_model.py" 4096 4096
  assert_contains "$(MEM_EXTRACTOR_PROMPT_BYTES=12000 captured one.jsonl --extractor "$URL")" "The depot closes at noon"
}

@test "cues are asked for in batches that fit, and a size too small for any prompt is named" {
  for number in {1..25}; do printf '{"text": "Depot %s %s"}\n' "$number" "$(seq -s ' ' "${number}000" "${number}100")"; done >memories
  mem-store --jsonl memories --quiet
  serve python3 "$SUPPORT/small_model.py" 2048 2048
  export MEM_EXTRACTOR_MODEL=small MEM_EXTRACTOR=$URL
  assert_equal "$(MEM_EXTRACTOR_PROMPT_BYTES=6000 fill_cues)" 25
  long_session s.jsonl
  MEM_EXTRACTOR_PROMPT_BYTES=100 run mem-capture s.jsonl
  assert_contains "$output" "at least 5000"
}

@test "an OpenAI-compatible endpoint gets the prompt and no tools" {
  serve python3 "$SUPPORT/mock_model.py" "$TMP/model"
  plain s.jsonl "the depot closes at noon"
  answers "The depot closes at noon|the depot closes at noon"
  json '{"in": "prompt", "find": "depot", "say": __import__("json").dumps(j)}' <"$TMP/answer" >"$TMP/model/rules.jsonl"
  run mem-capture s.jsonl --extractor "$URL"
  assert_contains "$output" "set MEM_EXTRACTOR_MODEL"
  assert_equal "$(MEM_EXTRACTOR_MODEL=small captured s.jsonl --extractor "$URL")" '["The depot closes at noon"]'
  assert_equal "$(json '[j["path"], j["body"]["model"], j["tools"]]' <"$TMP/model/requests.jsonl")" \
    '["/v1/chat/completions", "small", []]'
}

@test "agent needs the session's client, at no cost to the budget, and reads the plain form by the rules" {
  export MEM_EXTRACTOR=agent
  plain s.jsonl "Remember that staging runs on port 8443"
  assert_equal "$(captured s.jsonl)" '["Staging runs on port 8443"]'
  claude_session c "the depot closes at noon"
  run mem-capture
  assert_status 1
  assert_contains "$output" "needs claude on PATH"
  assert_contains "$(mem doctor --all)" "20 of 20 model calls left"
}

@test "doctor says what the rules miss, and --since has a model read what only they have" {
  plain s.jsonl "the depot closes at noon"
  assert_equal "$(captured s.jsonl)" "[]"
  assert_contains "$(mem doctor)" "MEM_EXTRACTOR=agent"
  answers "The depot closes at noon|the depot closes at noon"
  assert_equal "$(captured)" "[]"
  assert_equal "$(captured --since 2d)" '["The depot closes at noon"]'
}

@test "missing cues are filled in one call, once, and within half of the budget" {
  mem-store "The depot closes at noon"
  mem-store "Moles eat worms"
  mem-store "Otters swim" --cues river
  assert_equal "$(fill_cues)" 0
  answers
  echo "{\"memories\": [{\"id\": \"$(id_of depot)\", \"cues\": \"warehouse, hours\"}, {\"id\": \"$(id_of Otters)\", \"cues\": \"x\"}]}" >"$TMP/answer"
  assert_equal "$(MEM_DAILY_BUDGET=0 fill_cues)" 0
  assert_equal "$(fill_cues)" 1
  assert_equal "$(mem list --json | json 'sorted(m["cues"] for m in j["results"])')" '["", "river", "warehouse hours"]'
  assert_equal "$(fill_cues)" 0
  mem-store "Herons fish"
  assert_equal "$(MEM_DAILY_BUDGET=2 fill_cues)" 0
  assert_equal "$(calls)" 1
}
