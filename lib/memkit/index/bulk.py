"""Every recalled memory of a scope at once, in little space, for work that looks at all of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from sys import intern
from typing import Any

from ..batches import marks
from ..memory import LIST_FIELDS, Memory
from ..vault.layout import MERGED_INTO
from .notes import RECALLED, NoteIndex, in_scope
from .passages import SHIFT

REPEATED = ("category", "kind", "importance", "status", "project", "created", "updated", "expires")
COLUMNS = ("id", *REPEATED, "tags", "links", "paths")
LONG = ("key", "title", "text", "cues", "path")
ONLY_TAGS = ("id", "created", "tags")


def _read_when_used(name: str) -> Any:
    return property(lambda memory: memory.read_long(memory.id).get(name, ""))


class LightMemory(Memory):
    """A memory in a tenth of the space. Its LONG columns are read when they are used; `key` is the content key."""

    __slots__ = (*COLUMNS, "read_long")
    key, title, text, cues, path = map(_read_when_used, LONG)

    def __init__(self, read_long: Callable[[str], dict[str, str]]) -> None:
        self.read_long = read_long


def _load(index: NoteIndex, columns: Sequence[str], where: str, values: Sequence[object] = ()) -> list[LightMemory]:
    split = cache(lambda lines: tuple(lines.split("\n")) if lines else ())

    @lru_cache(64)
    def read_long(memory_id: str) -> dict[str, str]:
        rows = index.rows(f"SELECT {', '.join(LONG)} FROM memories WHERE live AND id = ?", (memory_id,))
        return dict(zip(LONG, rows[0])) if rows else {}

    memories = []
    for rows in index.pages(f"SELECT {', '.join(columns)}, n FROM memories WHERE {where}", "n", values):
        page = [LightMemory(read_long) for _ in rows]
        for name, column in zip(columns, zip(*rows)):
            shared = map(intern, column) if name in REPEATED else map(split, column) if name in LIST_FIELDS else column
            for memory, value in zip(page, shared):
                setattr(memory, name, value)
        memories += page
    return memories


def recalled(index: NoteIndex, projects: Sequence[str] | None, columns: Sequence[str]) -> list[LightMemory]:
    scope, values = in_scope(projects)
    return _load(index, columns, f"{RECALLED} AND {scope}", values)


def replaced(index: NoteIndex) -> list[LightMemory]:
    """The ids and links of the memories that others absorbed or superseded."""
    merged = f"status = 'archived' AND instr(links, '{MERGED_INTO}')"
    return _load(index, ("id", "links"), f"live AND (status = 'superseded' OR {merged})")


def stems(
    index: NoteIndex, projects: Sequence[str] | None, *, with_global: bool = True
) -> Iterator[tuple[str, list[str], int]]:
    """Each memory's id, its stems, and how many of them are its text's."""
    scope, values = in_scope(projects) if with_global else (f"project IN ({marks(projects or ())})", projects or ())
    query = f"""SELECT memories.id, stems, text_length, passages.id
                FROM passages CROSS JOIN memories ON n = passages.id >> {SHIFT} WHERE {scope}"""
    for rows in index.pages(query, "passages.id", values):
        yield from ((memory_id, text.split(), length) for memory_id, text, length, _ in rows)
