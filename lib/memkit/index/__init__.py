"""SQLite indexes of the vault and of the staged sessions. All of it can be rebuilt."""
