"""Keeps the texts that memories had before they were reworded, so that one can be restored."""

from collections.abc import Callable, Iterable

from ..memory import Memory
from .files import json_line
from .folder import State

KEPT = ("id", "session", "project", "source", "imported_from", "text")


def keep_texts(state: State, memories: Iterable[Memory]) -> None:
    """Records the texts of these memories, one a line, so that erasing a memory or its session drops them."""
    state.earlier_texts.add_lines(json_line({name: getattr(memory, name) for name in KEPT}) for memory in memories)


def earlier_versions(state: State) -> list[Memory]:
    """Returns each recorded text as a memory, oldest first."""
    return [Memory(**entry) for entry in state.earlier_texts.records()]


def drop_texts(state: State, is_unwanted: Callable[[Memory], bool]) -> None:
    entries = state.earlier_texts.records()
    if (kept := [entry for entry in entries if not is_unwanted(Memory(**entry))]) != entries:
        state.earlier_texts.replace("".join(json_line(entry) + "\n" for entry in kept))


def earlier_texts(state: State, memory_id: str) -> list[str]:
    """Returns the texts that a memory has had, oldest first and each once."""
    return list(dict.fromkeys(memory.text for memory in earlier_versions(state) if memory.id == memory_id))
