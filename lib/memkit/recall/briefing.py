"""What a session is told at its start: all that is in scope and fits a budget, and where the last session left off."""

from __future__ import annotations

import math
import os
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from ..batches import batches
from ..errors import printable, some_of
from ..index import ranking
from ..index.english import EVERYDAY
from ..index.passages import best
from ..memory import Memory, local_day, shorten, since_date
from ..project import branch_at
from ..state.usage import UNUSED, Use
from ..workspace import SharedStore, Store, Workspace
from .block import fitting, inert, size_of
from .strength import strength
from .triggers import Activity, triggered_memories_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..index.filters import Filters


UNCONFIRMED_FOR = "30d"
LAST_SESSION_WITHIN = "7d"
SHARED_PART = 1 / 3
SPARE = 1.3  # since some will have been given already
SHORTEST_LINE = 70  # bytes
CANDIDATES = 200  # that are compared with the recent work, besides those that a search for its words finds
RECENT_SESSIONS, PASSAGES_EACH = 12, 40


def _is_current(memory: Memory) -> bool:
    """An unconfirmed memory counts only while it is recent."""
    return not memory.is_expired and (memory.status != "unconfirmed" or memory.updated >= since_date(UNCONFIRMED_FOR))


def _standing_ids(store: Store, filters: Filters) -> list[str]:
    withheld = set(store.index.withheld(filters).values())
    return [each for each in store.index.standing_ids(filters.projects or ()) if each not in withheld]


def strongest(memories: Iterable[Memory], uses: dict[str, Use]) -> list[Memory]:
    """The current ones: strongest first, then newest."""
    return sorted(
        filter(_is_current, memories),
        key=lambda memory: (strength(memory, uses.get(memory.id, UNUSED)), memory.updated, memory.id),
        reverse=True,
    )


def _tier(memory: Memory) -> tuple[bool, bool, bool]:
    is_standing = memory.importance == "critical" or memory.category == "preference"
    return not is_standing, is_standing and memory.status == "unconfirmed", memory.importance != "critical"


def _by_fit(workspace: Workspace, store: Store, filters: Filters, sessions: list[set[str]], count: int) -> list[Memory]:
    """So many memories, by their strength and by how many of these sessions used their words."""
    index, work = store.index, Counter(stem for stems in sessions for stem in stems)
    withheld = index.withheld(filters)
    numbers = index.weightiest(filters.projects or (), CANDIDATES, withheld)
    if len(numbers) >= CANDIDATES:
        numbers += [n for n in index.read(lambda: ranking.about(index, work, filters)) if n not in withheld]
    familiarity = {}
    for n, stems in index.text_stems(numbers).items():
        telling = set(stems).difference(EVERYDAY)
        familiarity[n] = 1 + sum(math.log1p(work.get(stem, 0)) for stem in telling) / (len(telling) + 2)
    memories = index.numbered(list({*best(familiarity, 2 * count), *numbers[: count // 4]}))
    memories = {n: workspace.against_code(memory) for n, memory in memories.items()}
    uses = workspace.usage.of([memory.id for memory in memories.values()])
    fits = {n: familiarity[n] ** 2 * strength(memory, uses.get(memory.id, UNUSED)) for n, memory in memories.items()}
    return [memories[n] for n in best(fits) if _is_current(memories[n])]


def _enough(workspace: Workspace, store: Store, ids: Sequence[str], room: int) -> dict[str, Memory]:
    """The first of these memories, until there are more than can fit."""
    found: dict[str, Memory] = {}
    for batch in batches(ids, 10):
        found.update((memory.id, workspace.against_code(memory)) for memory in store.index.with_ids(batch))
        if size_of(filter(_is_current, found.values())) > room * SPARE:
            break
    return found


def _ranked(workspace: Workspace, store: Store, filters: Filters, room: int) -> list[Memory]:
    """Critical rules, then preferences, then what is about this folder, then what best fits the recent work here."""
    index, projects, most = store.index, filters.projects or (), room // SHORTEST_LINE + 1
    ids = _standing_ids(store, filters)
    used = workspace.usage.of(ids)  # these do not fade, so only use can lift one above the order in which they came
    shortlist = _enough(workspace, store, ids[:most], room)
    shortlist.update(_enough(workspace, store, sorted(used, key=lambda memory_id: -used[memory_id].count)[:most], room))
    standing = sorted(strongest(shortlist.values(), used), key=_tier)
    room -= size_of(standing) if len(ids) < most else room
    if room < SHORTEST_LINE:
        return standing
    most = room // SHORTEST_LINE + 1
    numbers = index.weightiest(projects, most, index.withheld(filters))
    others = list(map(workspace.against_code, index.numbered(numbers).values()))
    is_crowded = len(others) >= most or size_of(others) > room
    history = workspace.history() if is_crowded else None
    if history and (sessions := history.recent_words(projects, RECENT_SESSIONS, PASSAGES_EACH)):
        others = _by_fit(workspace, store, filters, sessions, most)
    else:
        others = strongest(others, workspace.usage.of([memory.id for memory in others]))
    here = (
        triggered_memories_in(workspace, store, Activity(workspace.projects.folder), filters, (), most)
        if is_crowded
        else []
    )
    return [*standing, *here, *others]


def briefing(workspace: Workspace, filters: Filters, room: int, seen: Collection[str]) -> tuple[list[Memory], int]:
    """The memories whose lines fit in so many bytes, and how many are left out."""
    own, total = _briefing(workspace, workspace, filters, room, seen)

    def with_shared(shared: SharedStore) -> tuple[list[Memory], int]:
        given = {*seen, *(memory.id for memory in own)}
        theirs, count = _briefing(workspace, shared, filters, _shared_room(own, room), given)
        return [*fitting(own, room - size_of(theirs)), *theirs], total + count - len(shared.index.copies_present())

    chosen, total = workspace.ask_shared(with_shared) or (own, total)
    return chosen, max(total - len(chosen) - len(seen), 0)


def _shared_room(own: Sequence[Memory], room: int) -> int:
    """Shared notes get a part, but never the place of the person's critical rules and preferences."""
    return min(int(room * SHARED_PART), room - size_of(memory for memory in own if not _tier(memory)[0]))


def _briefing(
    workspace: Workspace, store: Store, filters: Filters, room: int, seen: Collection[str]
) -> tuple[list[Memory], int]:
    """Those that fit, and how many there are."""
    index = store.index
    for _ in range(3):  # again if a note turns out to have been edited
        ranked = workspace.as_seen(store, _ranked(workspace, store, filters, room)).values()
        chosen = fitting(
            (one for one in ranked if one.id not in seen and one.recallable and filters.accepts(one)), room
        )
        if index.verify(chosen):
            break
    total = sum(size for project, size in index.sizes().items() if filters.in_scope(project))
    return chosen, total - len(index.withheld(filters))


def critical(workspace: Workspace, filters: Filters, room: int) -> list[Memory]:
    """The confirmed critical rules that fit in so many bytes."""
    ids = _standing_ids(workspace, filters)[: room // SHORTEST_LINE + 1]
    memories = strongest(map(workspace.against_code, workspace.index.get_many(ids).values()), {})
    rules = (one for one in memories if one.recallable and not any(_tier(one)) and filters.accepts(one))
    return fitting(workspace.as_seen(workspace, rules).values(), room)


def last_session_lines(workspace: Workspace, projects: Sequence[str], own: str) -> list[str]:
    """On the last session here within a week: on this branch, if there was one."""
    if not (index := workspace.history()):
        return []
    since = since_date(LAST_SESSION_WITHIN)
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
        f"If the user is carrying on with that, run `mem resume {index.sessions.short(facts['session'])}`.",
    )
    return [inert(printable(shorten(line, 250))) for line in lines if line]
