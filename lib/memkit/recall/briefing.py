"""What a session is told at its start: the strongest standing memories within a budget, and IDENTITY.md's lines."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence

from ..errors import printable, some_of
from ..index.filters import Filters
from ..memory import Memory, local_day, shorten, since_date
from ..project import branch_at
from ..state.usage import UNUSED, Use
from ..workspace import Workspace
from .block import inert, line
from .strength import strength

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")


UNCONFIRMED_FOR = "30d"
SHORTEST_LINE = 30  # tokens

IDENTITY_WIDTH = 120

LAST_SESSION_WITHIN = "7d"


def tokens_of(text: str) -> int:
    """An estimate that errs high: ids, paths and code take more tokens than prose, and digits most."""
    data = text.encode()
    return (len(data) + 2 * (len(data) - len(data.translate(None, b"0123456789")))) // 3 + 1


def is_standing(memory: Memory) -> bool:
    return memory.category == "preference" or memory.importance == "critical"


def strongest(memories: Iterable[Memory], uses: dict[str, Use]) -> list[Memory]:
    """Strongest first, then newest. Unconfirmed memories count only while they are recent."""
    recent = since_date(UNCONFIRMED_FOR)
    return sorted(
        (memory for memory in memories if memory.status != "unconfirmed" or memory.updated >= recent),
        key=lambda memory: (strength(memory, uses.get(memory.id, UNUSED)), memory.updated, memory.id),
        reverse=True,
    )


def fitting(items: Iterable[T], tokens: int, shown: Callable[[T], str]) -> list[T]:
    """The first items that fit when `shown`. A long one does not keep out the shorter ones after it."""
    chosen = []
    for item in items:
        if (cost := tokens_of(shown(item))) <= tokens:
            chosen.append(item)
            tokens -= cost
    return chosen


def standing(workspace: Workspace, filters: Filters, tokens: int) -> list[Memory]:
    """The preferences and critical memories in scope, strongest first. Refresh the index first. It is not use."""
    ids = workspace.index.standing_ids(filters.projects)
    uses = workspace.usage.of(ids)
    # These do not fade, so only use can lift one above the order in which they came.
    room = min(tokens // SHORTEST_LINE + 1, 300)
    shortlist = [*ids[:room], *sorted(uses, key=lambda memory_id: -uses[memory_id].count)[:room]]
    current = workspace.index.get_many(shortlist).values()  # checked against the notes, which may have changed
    wanted = (one for one in current if one.recallable and is_standing(one) and filters.accepts(one))
    return fitting(strongest(wanted, uses)[:room], tokens, line)


def identity_lines(workspace: Workspace, project_names: Sequence[str]) -> list[str]:
    """Lines for the block, less other projects' and what is a standing memory anyway. Refresh the index first.

    mem core records ids rather than text, so a memory since edited, retired or moved is never served as it was.
    """
    recorded = workspace.state.identity.record()
    ids, projects = recorded.get("ids", []), recorded.get("projects", {})
    memories, filters = workspace.index.get_many(ids), Filters(project_names)
    lines = [
        line(memory, IDENTITY_WIDTH)
        for memory in map(memories.get, ids)
        if memory and memory.recallable and filters.accepts(memory) and not is_standing(memory)
    ]
    return lines + [f"- [project] {inert(printable(projects[name]))}" for name in project_names if name in projects]


def last_session_lines(workspace: Workspace, projects: Sequence[str], own: str) -> list[str]:
    """On the last session here within a week: on this branch, if there was one."""
    if not os.path.exists(workspace.cache + "/history.db"):
        return []
    from ..index.turns import TurnIndex
    from ..state.sessions import Sessions

    sessions = Sessions(workspace.state)
    index, since = TurnIndex(workspace.cache, sessions, may_rebuild=False), since_date(LAST_SESSION_WITHIN)
    index.lock_seconds = workspace.index.lock_seconds
    branches = dict.fromkeys((branch_at(os.path.abspath(workspace.projects.folder)), ""))
    recent = (facts for branch in branches for facts in index.newest(projects, since=since, branch=branch, limit=2))
    if not (facts := next((each for each in recent if each["session"] != own and each["project"]), None)):
        return []
    where = ", ".join(filter(None, (local_day(facts["ended"]), facts["client"], facts["branch"])))
    files = some_of([path.rpartition("/")[2] for path in reversed(facts["files"])], 3)
    request = facts["request"] if facts["request"] != facts["title"] else ""
    lines = (
        f"Last session here ({where}): {facts['title'] or 'untitled'}",
        " ".join(filter(None, (files and f"It changed {files}.", request and f"Its last request: {request}"))),
        f"If the user is carrying on with that, run `mem resume {sessions.short(facts['session'])}`.",
    )
    return [inert(printable(shorten(line, 250))) for line in lines if line]
