load ../support/sandbox

@test "the skill is valid where set-up links it" {
  mem setup claude --yes --quiet
  run "$MEM_TEST_TOOLS/validators/bin/agentskills" validate "$HOME/.claude/skills/memory"
  assert_status 0
  assert_contains "$output" "Valid skill"
}
