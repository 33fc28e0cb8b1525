"""Reads what is remembered: `search` finds memories, `history` turns, and `briefing` what a session starts with."""
