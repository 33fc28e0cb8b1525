"""Holds what the clients' modules are built from."""
