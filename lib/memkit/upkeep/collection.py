"""The recalled memories of a scope, loaded once and lightly, for work that looks at all of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from sys import intern

from ..index import bulk
from ..memory import Memory
from ..workspace import Workspace


class Collection:
    """`memories` are oldest first."""

    def __init__(
        self, workspace: Workspace, projects: Sequence[str] | None = None, columns: Sequence[str] = bulk.COLUMNS
    ) -> None:
        self.index, self.projects = workspace.index, projects
        loaded = bulk.recalled(self.index, projects, columns)
        self.by_id = {memory.id: memory for memory in loaded}  # once each, even if it moved while we read
        self.memories = sorted(self.by_id.values(), key=lambda memory: memory.created)
        self.uses = workspace.usage.of()

    @cached_property
    def _stems(self) -> dict[str, tuple[str, int]]:
        return bulk.stems_by_id(self.index, self.projects)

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
