"""The recalled memories of a scope, loaded once and lightly, for work that looks at all of them."""

from __future__ import annotations

import gc
from collections import Counter
from functools import cached_property

from ..index.passages import SHIFT
from .selection import RANKED_BY, RECALLED, in_scope, sketches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from ..memory import Memory
    from ..workspace import Workspace

COLUMNS = f"{RANKED_BY}, project, created, title, text, tags, links, cues, path, key"
ONLY_TAGS = "id, tags"


class Collection:
    """`memories` are oldest first. They have only `columns`, among which `key` is the content key."""

    def __init__(self, workspace: Workspace, projects: Sequence[str] | None = None, columns: str = COLUMNS) -> None:
        self.index = workspace.index
        self.scope, self.values = in_scope(projects)
        gc.disable()  # the command ends soon, and looking for cycles takes longer the more is loaded
        self.memories = sketches(self.index, columns, f"{RECALLED} AND {self.scope}", self.values)
        self.memories.sort(key=lambda memory: memory.created)
        self.by_id = {memory.id: memory for memory in self.memories}
        self.uses = workspace.usage.of()

    @cached_property
    def _stems(self) -> dict[str, tuple[str, int]]:
        sql = f"""SELECT memories.id, stems, text_length FROM passages JOIN memories ON n = passages.id >> {SHIFT}
                  WHERE {self.scope}"""
        return {memory_id: (stems, length) for memory_id, stems, length in self.index.rows(sql, self.values)}

    def stems(self, memory: Memory) -> list[str]:
        """Of its text, title, cues, tags and context."""
        return self._stems.get(memory.id, ("", 0))[0].split()

    def text_stems(self, memory: Memory) -> list[str]:
        stems, length = self._stems.get(memory.id, ("", 0))
        return stems.split(None, length)[:length]


def by_project(memories: Iterable[Memory]) -> dict[str, list[Memory]]:
    groups: dict[str, list[Memory]] = {}
    for memory in memories:
        groups.setdefault(memory.project, []).append(memory)
    return groups


def tag_counts(memories: Iterable[Memory]) -> list[tuple[str, int]]:
    """Commonest first. Obsidian ignores a tag's case, so they are in lower case."""
    counts = Counter(tag.lower() for memory in memories for tag in memory.tags)
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))
