"""Every recalled memory of a scope at once, in little space, for work that looks at all of them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from sys import intern

from ..memory import LIST_FIELDS, Memory
from ..vault.layout import MERGED_INTO
from .notes import RECALLED, NoteIndex, in_scope
from .passages import SHIFT

COLUMNS = (
    *("id", "key", "category", "kind", "importance", "status", "project", "created", "updated"),
    *("title", "text", "cues", "path", "tags", "links"),
)
ONLY_TAGS = ("id", "created", "tags")
REPEATED = {"category", "kind", "importance", "status", "project", "created", "updated"}


class LightMemory(Memory):
    """A memory in a third of the space. It has only the columns that were loaded; `key` is the content key."""

    __slots__ = COLUMNS
    key: str

    def __init__(self) -> None:
        pass


def _load(index: NoteIndex, columns: Sequence[str], where: str, values: Sequence[object] = ()) -> list[LightMemory]:
    split = cache(lambda lines: tuple(lines.split("\n")) if lines else ())
    memories = []
    for rows in index.pages(f"SELECT {', '.join(columns)}, n FROM memories WHERE {where}", "n", values):
        page = [LightMemory() for _ in rows]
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


def stems_by_id(index: NoteIndex, projects: Sequence[str] | None) -> dict[str, tuple[str, int]]:
    """Each memory's stems, and how many of them are its text's."""
    scope, values = in_scope(projects)
    query = f"""SELECT memories.id, stems, text_length, passages.id
                FROM passages CROSS JOIN memories ON n = passages.id >> {SHIFT} WHERE {scope}"""
    pages = index.pages(query, "passages.id", values)
    return {memory_id: (stems, length) for rows in pages for memory_id, stems, length, _ in rows}
