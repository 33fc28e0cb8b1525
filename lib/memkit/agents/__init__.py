"""What connects memkit to agent clients: hooks, their set-up, and MCP."""

CLIENTS = ("opencode", "claude", "codex", "gemini")
