"""Keeps the traps that recur in each project, so that a hook can know them without reading any session."""

from __future__ import annotations

import json
from collections.abc import Container, Iterable

from .folder import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Its `key` and `project`; the path that was `missing`, or the starts of `commands` that fail; its `sessions`; the call
# that last `worked` instead; and the ids of its `lessons`.
KnownTrap = dict[str, "Any"]


def known_traps(state: State, projects: Container[str] | None = None) -> list[KnownTrap]:
    """Gives the traps of these projects, or of all."""
    traps = []
    for line in state.traps.lines():
        try:
            traps.append(json.loads(line))
        except ValueError:
            continue  # the next survey writes it again
    return [trap for trap in traps if projects is None or trap["project"] in projects]


def save_traps(state: State, traps: Iterable[KnownTrap]) -> None:
    """Adds or replaces these traps. One a line, so that a purge drops only those that name its text or session."""
    by_key = {trap["key"]: trap for trap in (*known_traps(state), *traps)}
    if (text := "".join(json.dumps(trap, ensure_ascii=False) + "\n" for trap in by_key.values())) != state.traps.read():
        state.traps.replace(text)
