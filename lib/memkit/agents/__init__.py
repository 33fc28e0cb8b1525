"""What an agent client calls: the hooks, their background worker, and MCP."""
