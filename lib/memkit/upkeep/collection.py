"""The recalled memories of a scope, loaded once and lightly, for work that looks at all of them."""

from __future__ import annotations

import gc
from collections import Counter
from functools import cache, cached_property
from sys import intern

from ..index.passages import SHIFT
from ..memory import LIST_FIELDS, Memory
from .selection import RECALLED, in_scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any

    from ..index.notes import NoteIndex
    from ..workspace import Workspace

COLUMNS = (
    *("id", "key", "category", "kind", "importance", "status", "project", "created", "updated"),
    *("title", "text", "cues", "path", "tags", "links"),
)
ONLY_TAGS = ("id", "created", "tags")
REPEATED = {"category", "kind", "importance", "status", "project", "created", "updated"}
PAGE = 2000  # rows at a time, so that no writer waits long for the index


class Sketch(Memory):
    """A memory in a third of the space. It has only the columns that were loaded; `key` is the content key."""

    __slots__ = COLUMNS
    key: str

    def __init__(self) -> None:
        pass


def _pages(index: NoteIndex, query: str, values: Sequence[object], order: str) -> Iterator[list[Any]]:
    """The rows of a query whose first column is `order`."""
    last = -(1 << 62)
    while rows := index.rows(f"{query} AND {order} > ? ORDER BY {order} LIMIT {PAGE}", (*values, last)):
        yield rows
        last = rows[-1][0]


def sketches(index: NoteIndex, columns: Sequence[str], where: str, values: Sequence[object] = ()) -> list[Sketch]:
    split = cache(lambda lines: tuple(lines.split("\n")) if lines else ())
    memories = []
    for rows in _pages(index, f"SELECT n, {', '.join(columns)} FROM memories WHERE {where}", values, "n"):
        page = [Sketch() for _ in rows]
        for name, column in zip(columns, list(zip(*rows))[1:]):
            shared = map(intern, column) if name in REPEATED else map(split, column) if name in LIST_FIELDS else column
            for memory, value in zip(page, shared):
                setattr(memory, name, value)
        memories += page
    return memories


class Collection:
    """`memories` are oldest first."""

    def __init__(
        self, workspace: Workspace, projects: Sequence[str] | None = None, columns: Sequence[str] = COLUMNS
    ) -> None:
        self.index = workspace.index
        self.scope, self.values = in_scope(projects)
        gc.disable()  # the command ends soon, and looking for cycles takes longer the more is loaded
        loaded = sketches(self.index, columns, f"{RECALLED} AND {self.scope}", self.values)
        self.by_id = {memory.id: memory for memory in loaded}  # once each, even if it moved while we read
        self.memories = sorted(self.by_id.values(), key=lambda memory: memory.created)
        self.uses = workspace.usage.of()

    @cached_property
    def _stems(self) -> dict[str, tuple[str, int]]:
        query = f"""SELECT passages.id, memories.id, stems, text_length
                    FROM passages CROSS JOIN memories ON n = passages.id >> {SHIFT} WHERE {self.scope}"""
        pages = _pages(self.index, query, self.values, "passages.id")
        return {memory_id: (stems, length) for rows in pages for _, memory_id, stems, length in rows}

    def stems(self, memory: Memory) -> list[str]:
        """Of its text, title, cues, tags and context."""
        return self._stems.get(memory.id, ("", 0))[0].split()

    def text_stems(self, memory: Memory) -> tuple[str, ...]:
        """Without repeats."""
        stems, length = self._stems.get(memory.id, ("", 0))
        return tuple(map(intern, set(stems.split(None, length)[:length])))


def by_project(memories: Iterable[Memory]) -> dict[str, list[Memory]]:
    groups: dict[str, list[Memory]] = {}
    for memory in memories:
        groups.setdefault(memory.project, []).append(memory)
    return groups


def tag_counts(memories: Iterable[Memory]) -> list[tuple[str, int]]:
    """Commonest first. Obsidian ignores a tag's case, so they are in lower case."""
    counts = Counter(tag.lower() for memory in memories for tag in memory.tags)
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))
