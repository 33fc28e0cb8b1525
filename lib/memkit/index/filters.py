"""Says which memories or turns a search may give."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from ..memory import Memory
from ..project import Scope


class Filters:
    """Narrows a search. `projects` are the names in scope besides global, and None means every project.

    `excluded` has the ids of memories that must not be given, such as those that a client has already loaded.
    """

    def __init__(
        self,
        projects: Sequence[str] | None,
        *,
        category: str = "",
        tags: Sequence[str] = (),
        since: str = "",
        excluded: Collection[str] = (),
    ) -> None:
        self.projects, self.category, self.since, self.excluded = projects, category, since, excluded
        self.above = projects.above if isinstance(projects, Scope) else ()
        self.tags = ["-".join(tag.lstrip("#").casefold().split()).rstrip("/") + "/" for tag in tags]

    @property
    def only_scope(self) -> bool:
        return not (self.category or self.tags or self.since)

    def in_scope(self, project: str) -> bool:
        return self.projects is None or not project or project in self.projects

    def accepts_fields(self, category: str, tags: Sequence[str], updated: str) -> bool:
        if self.category not in ("", category) or updated < self.since:
            return False
        has = [f"{tag}/".casefold() for tag in (*tags, f"memory/{category}")] if self.tags else ()
        return all(any(tag.startswith(wanted) for tag in has) for wanted in self.tags)

    def accepts(self, memory: Memory) -> bool:
        if memory.status == "unconfirmed" and memory.project in self.above:
            return False
        is_wanted = self.in_scope(memory.project) and memory.id not in self.excluded
        return is_wanted and self.accepts_fields(memory.category, memory.tags, memory.updated)

    def everywhere(self) -> Filters:
        return Filters(None, category=self.category, tags=self.tags, since=self.since)
