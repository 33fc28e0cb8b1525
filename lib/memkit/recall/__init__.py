"""The one read path: `search` for memories, `history` for turns, `briefing` for a session's start, and the `block`."""
