"""Connects memkit to a vault, the clients and a scheduler, and checks all of it."""
