"""Connecting memkit to a vault, the clients and a scheduler, and checking all of it."""
