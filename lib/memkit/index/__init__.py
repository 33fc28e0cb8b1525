"""Keeps SQLite indexes of the vault and of the staged sessions. All of them can be rebuilt."""
