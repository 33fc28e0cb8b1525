# mem mcp with the official Python client, and with the agent clients.

load ../support/sandbox
load support/clients

@test "the official client stores, recalls, shows and forgets in each of its modes" {
  cat >"$TMP/client.py" <<'PYTHON'
import asyncio, os, sys
from mcp import Client, StdioServerParameters

async def main(mode):
    async with Client(StdioServerParameters(command="mem", args=["mcp"], env=dict(os.environ)), mode=mode) as client:
        assert "recall" in [tool.name for tool in (await client.list_tools()).tools]
        text = f"The {mode} gateway is called señor"
        stored = (await client.call_tool("store", {"text": text, "cues": "proxy"})).structured_content
        for tool, arguments in (("recall", {"query": "proxy"}), ("show", {"id": stored["id"]})):
            assert text in (await client.call_tool(tool, arguments)).content[0].text
        assert (await client.call_tool("forget", {"id": stored["id"]})).structured_content["action"] == "archived"
        assert (await client.call_tool("show", {"id": "m-none"})).is_error
        print(client.protocol_version)

asyncio.run(main(sys.argv[1]))
PYTHON
  for pair in auto=2026-07-28 legacy=2025-11-25 2026-07-28=2026-07-28; do
    assert_equal "$(time_limit 60 "$MEM_TEST_TOOLS/validators/bin/python" "$TMP/client.py" "${pair%=*}")" "${pair#*=}"
  done
}

@test "Claude Code, Gemini CLI and opencode 1 call its recall tool, and Codex offers it" {
  use_client opencode1 claude codex gemini
  time_limit 60 claude mcp add --scope user memory -- mem mcp </dev/null
  time_limit 60 codex mcp add memory -- mem mcp </dev/null
  time_limit 60 gemini mcp add --scope user --trust memory mem mcp </dev/null
  export OPENCODE_CONFIG_CONTENT='{"mcp": {"memory": {"type": "local", "command": ["mem", "mcp"]}}}'
  mem-store 'The gateway is called Cerberus' --cues proxy --global --quiet
  for call in "claude mcp__memory__recall --allowedTools=mcp__memory" "gemini mcp_memory_recall" "opencode1 memory_recall"; do
    read -r client tool option <<<"$call"
    forget_requests
    model_rule in prompt find "look it up" call "$tool" with '{"query": "proxy"}' say Found
    ask "$client" "look it up" ${option:+"$option"} >/dev/null
    assert_contains "$client $(tool_results)" Cerberus
  done
  forget_requests
  ask codex hello >/dev/null
  model_saw | grep -qF "Search the user's long-term memory"
}

@test "Copilot CLI, Qwen Code and pi call its recall tool" {
  use_client copilot qwen pi
  time_limit 60 copilot mcp add memory -- mem mcp </dev/null
  time_limit 60 qwen mcp add --scope user --trust memory mem mcp </dev/null
  time_limit 60 pi mcp add memory --exposure direct -- mem mcp </dev/null
  mem-store 'The gateway is called Cerberus' --cues proxy --global --quiet
  for call in "copilot memory-recall --allow-tool=memory" "qwen mcp__memory__recall" "pi mcp__memory__recall"; do
    read -r client tool option <<<"$call"
    forget_requests
    model_rule in prompt find "look it up" call "$tool" with '{"query": "proxy"}' say Found
    ask "$client" "look it up" ${option:+"$option"} >/dev/null
    assert_contains "$client $(tool_results)" Cerberus
  done
}
