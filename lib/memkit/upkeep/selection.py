"""Which memories are strongest, within a budget of tokens: for CORE.md, IDENTITY.md and a session's start."""

from __future__ import annotations

from ..block import line
from ..filters import since_date
from ..index.database import marks
from ..memory import NOT_RECALLED
from ..strength import strength
from ..usage import UNUSED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Callable, TypeVar

    from ..filters import Filters
    from ..memory import Memory
    from ..usage import Use
    from ..workspace import Workspace

    T = TypeVar("T")

RECALLED = f"live AND status NOT IN {NOT_RECALLED}"
STANDING = "(category = 'preference' OR importance = 'critical')"  # word for word as in the index that serves it
UNCONFIRMED_FOR = "30d"
SHORTEST_LINE = 30  # tokens


def tokens_of(text: str) -> int:
    """An estimate that errs high: ids, paths and code take more tokens than prose, and digits most."""
    data = text.encode()
    return (len(data) + 2 * (len(data) - len(data.translate(None, b"0123456789")))) // 3 + 1


def is_standing(memory: Memory) -> bool:
    return memory.category == "preference" or memory.importance == "critical"


def in_scope(projects: Sequence[str] | None) -> tuple[str, Sequence[str]]:
    """An SQL condition, with its values, for global memories and those of these projects."""
    names = ("", *(projects or ()))
    return ("1", ()) if projects is None else (f"project IN ({marks(names)})", names)


def upkeep_scope(workspace: Workspace) -> Sequence[str] | None:
    """In a repository, upkeep shows no other project's memories. Outside one, it covers the whole vault."""
    project = workspace.project()
    return project.names if project.is_repository else None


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
    scope, values = in_scope(filters.projects)
    where = f"{RECALLED} AND {STANDING} AND {scope}"
    order = "status = 'unconfirmed', instr('critical high medium low', importance), updated DESC, id DESC"
    ids = [row[0] for row in workspace.index.rows(f"SELECT id FROM memories WHERE {where} ORDER BY {order}", values)]
    uses = workspace.usage.of(ids)
    # These do not fade, so only use can lift one above the order in which they came.
    room = min(tokens // SHORTEST_LINE + 1, 300)
    shortlist = [*ids[:room], *sorted(uses, key=lambda memory_id: -uses[memory_id].count)[:room]]
    current = workspace.index.get_many(shortlist).values()  # checked against the notes, which may have changed
    wanted = (one for one in current if one.recallable and is_standing(one) and filters.accepts(one))
    return fitting(strongest(wanted, uses)[:room], tokens, line)
