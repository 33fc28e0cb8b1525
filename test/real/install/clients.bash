# The real agent clients, and the reference readers of what we write for them. Sourced by test/run --real.

npm_tool opencode1 opencode-ai@1.19.5
npm_tool opencode2 @opencode/cli@2.2.5
npm_tool claude @anthropic-ai/claude-code@2.1.358
npm_tool codex @openai/codex@0.177.4
npm_tool gemini @google/gemini-cli@0.72.0
npm_tool copilot @github/copilot@1.0.102
npm_tool qwen @qwen-code/qwen-code@0.24.4
npm_tool pi @earendil-works/pi-coding-agent@1.11.0
# Only this platform's build, since the main packages of these two fetch several.
# shellcheck disable=SC2154  # test/run sets suite
# shellcheck source=/dev/null
platform=$(. "$suite/support/clients.bash" && npm_platform)
npm_tool kilo "@kilocode/cli-$platform@7.7.9"
npm_tool droid "@factory/cli-$platform@0.225.2"
once node22 install_conda node22 nodejs=22.22.3 # the oldest line that Qwen Code and pi run on
npm_tool yaml yaml@2.7.0
npm_tool markdown commonmark markdown-it
pip_tool validators mcp==2.4.1 skills-ref==0.1.1 PyYAML==6.0.2

# The interpreter itself, because a version manager's shim needs the caller's environment.
[ -x "$MEM_TEST_TOOLS/node" ] || ln -sf "$(node -p process.execPath)" "$MEM_TEST_TOOLS/node"
