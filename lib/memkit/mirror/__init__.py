"""Keeps Mem0 a mirror of the memories that are recalled: one row each, pointing at its note."""
