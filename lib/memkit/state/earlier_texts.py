"""The texts that memories had before they were reworded, so that one can be restored."""

from __future__ import annotations

import json
from collections.abc import Iterable
from contextlib import suppress

from ..memory import Memory
from .folder import State


def keep_texts(state: State, memories: Iterable[Memory]) -> None:
    """Records the texts of these memories, one a line, so that erasing a memory or its session drops them."""
    entries = ({"id": memory.id, "session": memory.session, "text": memory.text} for memory in memories)
    state.earlier_texts.append("".join("\n" + json.dumps(entry, ensure_ascii=False) for entry in entries))


def earlier_texts(state: State, memory_id: str) -> list[str]:
    """Gives the texts that a memory has had, oldest first and each once."""
    texts = []
    for line in state.earlier_texts.lines():
        with suppress(ValueError, KeyError):  # torn by a kill
            if memory_id in line and (entry := json.loads(line))["id"] == memory_id:
                texts.append(entry["text"])
    return list(dict.fromkeys(texts))
