"""Holds the one write path. A change passes these in turn, and every step can be repeated:

draft        what a caller gives is checked and cleaned
transaction  changes are collected under the lock, and staged in one step
push         they go from the stage into the vault
results      they go to Mem0 (`mirror`), and the caller learns where each is now

The other modules are the changes themselves: add, edit, status, review, links, merge, purge and projects.
"""
