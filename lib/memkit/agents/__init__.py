"""Answers the hooks of agent clients, and does their background work."""
