"""Keeps each project's traps, which are failures that recur, so that a hook need not read any session."""

from __future__ import annotations

from collections.abc import Container, Iterable

from .files import Record, json_line
from .folder import State

# Its `key` and `project`; the path that was `missing`, or the starts of `commands` that fail; its `sessions`; the call
# that last `worked` instead; and the ids of its `lessons`.
KnownTrap = Record


def known_traps(state: State, projects: Container[str] | None = None) -> list[KnownTrap]:
    """Returns the traps of these projects, or of all."""
    return [trap for trap in state.traps.records() if projects is None or trap["project"] in projects]


def save_traps(state: State, traps: Iterable[KnownTrap]) -> None:
    """Adds or replaces these traps. Each has its own line, so that a purge drops only those that it concerns."""
    by_key = {trap["key"]: trap for trap in (*known_traps(state), *traps)}
    state.traps.set_lines(map(json_line, by_key.values()))
