"""Shares the memory folder between machines, through the git repository that holds the vault."""
