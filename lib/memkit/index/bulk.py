"""Reads all memories of a scope a page at a time, for work that looks at every one."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from ..batches import marks
from ..memory import Memory
from ..vault.layout import MERGED_INTO
from .notes import RECALLED, NoteIndex, in_scope
from .passages import SHIFT


def recalled(index: NoteIndex, projects: Sequence[str] | None, fields: Collection[str]) -> Iterator[Memory]:
    scope, values = in_scope(projects)
    return index.paged(f"{RECALLED} AND {scope}", values, fields=fields)


def replaced(index: NoteIndex) -> Iterator[Memory]:
    """Yields the memories that others absorbed or superseded."""
    merged = f"status = 'archived' AND instr(links, '{MERGED_INTO}')"
    return index.paged(f"live AND (status = 'superseded' OR {merged})")


def stems(
    index: NoteIndex, projects: Sequence[str] | None, *, with_global: bool = True
) -> Iterator[tuple[str, list[str], int]]:
    """Yields each memory's id, its stems, and how many of those come from its text."""
    scope, values = in_scope(projects) if with_global else (f"project IN ({marks(projects or ())})", projects or ())
    query = f"""SELECT memories.id, stems, text_length, passages.id
                FROM passages CROSS JOIN memories ON n = passages.id >> {SHIFT} WHERE {scope}"""
    for rows in index.pages(query, "passages.id", values):
        yield from ((memory_id, text.split(), length) for memory_id, text, length, _ in rows)
