"""Loads the recalled memories of a scope once, for work that looks at all of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from sys import intern

from ..index import bulk, words
from ..memory import FIELDS, Memory
from ..workspace import Workspace


class Collection:
    """Holds the recalled memories of some projects, oldest first. Naming `fields` leaves the others empty."""

    def __init__(self, workspace: Workspace, projects: Sequence[str] | None = None, fields: Sequence[str] = ()) -> None:
        self.index, self.projects = workspace.index, projects
        loaded = bulk.recalled(self.index, projects, fields or FIELDS)
        self.by_id = {memory.id: memory for memory in loaded}  # once each, even if it moved while we read
        self.memories = sorted(self.by_id.values(), key=lambda memory: memory.created)
        self.shared: dict[str, Memory] = {}
        self.uses, self.stale = workspace.usage.of(), workspace.stale

    def include(self, shared: Iterable[Memory]) -> None:
        """Adds shared memories. Only a report may do so, since other users of a collection write to the vault."""
        self.shared = {memory.id: memory for memory in shared}
        self.by_id.update(self.shared)
        self.memories = sorted(self.by_id.values(), key=lambda memory: memory.created)

    def text_stems(self, memories: Sequence[Memory]) -> list[tuple[str, ...]]:
        """Returns the distinct stems of each memory's text. The memories must all be of one project."""
        found = dict.fromkeys((memory.id for memory in memories), tuple[str, ...]())
        for name, stems, length in bulk.stems(self.index, [memories[0].project], with_global=False):
            if name in found:
                found[name] = tuple(map(intern, set(stems[:length])))
        shared = [self.shared[name] for name in found if name in self.shared]
        for memory, stems in zip(shared, words.stems(memory.text for memory in shared)):
            found[memory.id] = tuple(set(stems))
        return list(found.values())


def by_project(memories: Iterable[Memory]) -> dict[str, list[Memory]]:
    groups: dict[str, list[Memory]] = {}
    for memory in memories:
        groups.setdefault(memory.project, []).append(memory)
    return groups


def tag_counts(memories: Iterable[Memory]) -> list[tuple[str, int]]:
    """Returns each tag with its count, commonest first, and in lower case since Obsidian ignores case."""
    counts = Counter(tag.lower() for memory in memories for tag in memory.tags)
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))
