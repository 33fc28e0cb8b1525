# The harness itself: each real client talks to the mock model and obeys it.

load ../support/sandbox
load support/clients

# completes_a_turn CLIENT [OPTION]...: the options are what the client needs to allow the command `probe`.
completes_a_turn() {
  model_says "capital of Peru" "Lima, señor"
  run --separate-stderr ask "$1" "What is the capital of Peru?"
  assert_status 0
  assert_equal "$output" "Lima, señor"
  assert_contains "$(model_saw)" "What is the capital of Peru?"

  # shellcheck disable=SC2016  # for the probe to expand
  printf '#!/bin/sh\necho "probed $1 in $HOME"\n' >"$TMP/bin/probe"
  chmod +x "$TMP/bin/probe"
  model_runs "use the probe" 'probe "two words"' "Probed"
  run --separate-stderr ask "$1" "Please use the probe" "${@:2}"
  assert_status 0
  assert_equal "$output" "Probed"
  assert_contains "$(tool_results)" "probed two words in $HOME"
}

@test "opencode 1 completes a turn and runs a scripted command" {
  completes_a_turn opencode1
}

@test "opencode 2 completes a turn and runs a scripted command" {
  completes_a_turn opencode2
}

@test "Claude Code completes a turn and runs a scripted command" {
  completes_a_turn claude --allowedTools 'Bash(probe:*)'
}

@test "Codex completes a turn and runs a scripted command" {
  completes_a_turn codex
}

@test "Gemini CLI completes a turn and runs a scripted command" {
  completes_a_turn gemini --allowed-tools 'run_shell_command(probe)'
}

@test "five clients share one HOME, and the opencodes take turns" {
  use_client opencode1 opencode2 claude codex gemini
  for client in opencode2 opencode1 claude codex gemini opencode2; do
    model_says "who is there" "$client"
    assert_equal "$(ask "$client" "who is there")" "$client"
  done
  assert_contains "$(opencode --version)" 2.2.5
  use_client opencode1
  assert_contains "$(opencode --version)" 1.19.5
}

@test "Codex runs a hook only once it is trusted" {
  use_client codex
  echo '{"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "echo from-the-hook"}]}]}}' \
    >"$HOME/.codex/hooks.json"
  model_says_anywhere from-the-hook "Hooked"
  assert_equal "$(ask codex hello)" "OK"
  trust_codex_hooks
  assert_equal "$(ask codex hello)" "Hooked"
}

@test "the mock answers a plain chat completion, and skips a command when no shell is offered" {
  model_says hello '{"memories": []}'
  model_runs hello "probe"
  run python3 -c '
import sys, urllib.request
print(urllib.request.urlopen(sys.argv[1], sys.argv[2].encode()).read().decode())' \
    "$MODEL_URL/v1/chat/completions" '{"messages": [{"role": "user", "content": "hello"}]}'
  assert_equal "$(json 'j["choices"][0]["message"]["content"]' <<<"$output")" '{"memories": []}'
  assert_equal "$(model_requests '[request["prompt"] for request in j]')" '["hello"]'
  forget_requests
  assert_equal "$(model_requests 'len(j)')" 0
}

@test "a command past its time limit is killed with its children" {
  run time_limit 0.2 sh -c 'sleep 600; echo survived'
  assert_status 124
  assert_equal "$output" "sh did not finish in 0.2 s"
}
