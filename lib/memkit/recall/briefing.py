"""Chooses what a session is told at its start, and the rules that it is reminded of."""

import math
import os
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import zip_longest

from ..batches import batches
from ..errors import printable, some_of
from ..index import ranking
from ..index.english import EVERYDAY
from ..index.filters import Filters
from ..index.passages import best
from ..memory import Memory, local_day, shorten, since_date
from ..project import branch_at
from ..state.usage import UNUSED, Use
from ..vault.repeats import Repeats
from ..workspace import SharedStore, Store, Workspace
from .block import fitting, inert, room_left, size_of
from .strength import strength
from .triggers import Activity, triggered_memories_in

UNCONFIRMED_FOR = "30d"
LAST_SESSION_WITHIN = "7d"
SHARED_PART = 1 / 3
REPEATED_PART = 3 / 4  # of the room, so that what was said for the first time gets in too
REMINDERS, LONGEST_REMINDER = 3, 200  # lines, and characters of each
SPARE = 1.3  # since some will have been given already
SHORTEST_LINE = 70  # bytes
CANDIDATES = 200  # that are compared with the recent work, besides those that a search for its words finds
RECENT_SESSIONS, PASSAGES_EACH = 12, 40


def _is_current(memory: Memory) -> bool:
    """Says whether a memory may be injected and, if it is unconfirmed, is recent."""
    return memory.may_inject and (memory.status != "unconfirmed" or memory.updated >= since_date(UNCONFIRMED_FOR))


def _may_brief(memory: Memory) -> bool:
    """Says whether a memory is recalled, and is not a captured one whose files are gone."""
    return memory.recallable and not (memory.gone and memory.source == "auto-capture")


def _is_critical(memory: Memory) -> bool:
    return memory.importance == "critical" and memory.status != "unconfirmed"


def strongest(memories: Iterable[Memory], uses: dict[str, Use]) -> list[Memory]:
    """Returns the current memories, strongest first and then newest."""
    return sorted(
        filter(_is_current, memories),
        key=lambda memory: (strength(memory, uses.get(memory.id, UNUSED)), memory.updated, memory.id),
        reverse=True,
    )


def _first(workspace: Workspace, store: Store, ids: Sequence[str], room: int) -> list[Memory]:
    """Returns the current ones among these memories, in order, until there are more than can fit."""
    found: list[Memory] = []
    for batch in batches(ids, 10):
        memories = {memory.id: memory for memory in store.index.with_ids(batch) if _is_current(memory)}
        found += [workspace.against_code(memories[each]) for each in batch if each in memories]
        if size_of(found) > room * SPARE:
            break
    return found


def _by_fit(workspace: Workspace, store: Store, filters: Filters, count: int, *, imported: bool) -> list[Memory]:
    """Returns so many memories, by their strength and by how many of the last sessions used their words."""
    index, projects, history = store.index, filters.projects or (), workspace.history()
    sessions = history.recent_words(projects, RECENT_SESSIONS, PASSAGES_EACH) if history else []
    if not (work := Counter(stem for stems in sessions for stem in stems)):
        return []
    withheld = index.withheld(filters)
    numbers = index.weightiest(projects, CANDIDATES, withheld, imported=imported)
    if len(numbers) >= CANDIDATES:
        numbers += [n for n in index.read(lambda: ranking.about(index, work, filters)) if n not in withheld]
    familiarity = {}
    for n, stems in index.text_stems(numbers).items():
        telling = set(stems).difference(EVERYDAY)
        familiarity[n] = 1 + sum(math.log1p(work.get(stem, 0)) for stem in telling) / (len(telling) + 2)
    found = index.numbered(list({*best(familiarity, 2 * count), *numbers[: count // 4]}))
    memories = {n: workspace.against_code(one) for n, one in found.items() if (one.source == "import") == imported}
    uses = workspace.usage.of([memory.id for memory in memories.values()])
    fits = {n: familiarity[n] ** 2 * strength(memory, uses.get(memory.id, UNUSED)) for n, memory in memories.items()}
    return [memories[n] for n in best(fits) if _is_current(memories[n])]


def _said_once(workspace: Workspace, store: Store, filters: Filters, room: int, *, imported: bool) -> list[Memory]:
    """Returns the newest preferences and the other memories in turns, so that neither kind crowds out the other.

    If the others do not all fit, those about this folder come first, and then those that fit the recent work here.
    """
    index, projects, most = store.index, filters.projects or (), room // SHORTEST_LINE + 1
    withheld = index.withheld(filters)
    ids = [each for each in index.preference_ids(projects, imported=imported) if each not in withheld.values()]
    preferences = _first(workspace, store, ids[: 2 * most], room)
    numbers = index.weightiest(projects, most, withheld, imported=imported)
    others = list(map(workspace.against_code, index.numbered(numbers).values()))
    is_crowded = len(others) >= most or room_left([*preferences, *others], room) < 0
    fitting_work = _by_fit(workspace, store, filters, most, imported=imported) if is_crowded else []
    others = fitting_work or strongest(others, workspace.usage.of([memory.id for memory in others]))
    if is_crowded:
        others[:0] = triggered_memories_in(workspace, store, Activity(workspace.projects.folder), filters, (), most)
    return [memory for pair in zip_longest(preferences, others) for memory in pair if memory]


def _repeated(workspace: Workspace, filters: Filters, ids: Sequence[str]) -> list[Memory]:
    """Returns those of these memories that are in scope and still hold. Age does not count against them."""
    found = (workspace.against_code(memory) for batch in batches(ids) for memory in workspace.index.with_ids(batch))
    return [one for one in found if one.may_inject and filters.accepts(one) and not one.gone]


def _ranked(workspace: Workspace, store: Store, filters: Filters, room: int) -> list[Memory]:
    """Returns the critical rules, then the most said, then what was said once, and last what was imported."""
    ranked = _first(workspace, store, store.index.critical_ids(filters.projects or ()), room)
    repeated: list[Memory] = []
    if not store.is_shared:
        repeats = Repeats(workspace.vault.root)
        repeated = _repeated(workspace, filters, repeats.most_said())
        repeated.sort(key=lambda memory: (repeats.times(memory.id), memory.updated), reverse=True)
    ranked = [*sorted(ranked, key=_is_critical, reverse=True), *fitting(repeated, int(room * REPEATED_PART))]
    for imported in (False, True):
        if (left := room_left(ranked, room)) >= SHORTEST_LINE:
            ranked += [*_said_once(workspace, store, filters, max(left, room // 2), imported=imported), *repeated]
    return ranked


def briefing(workspace: Workspace, filters: Filters, room: int, seen: Collection[str]) -> tuple[list[Memory], int]:
    """Returns the memories, less those `seen`, whose lines fit in so many bytes, and how many are left out."""
    own, total = _briefing(workspace, workspace, filters, room, seen)

    def with_shared(shared: SharedStore) -> tuple[list[Memory], int]:
        given = {*seen, *(memory.id for memory in own)}
        # Shared notes get a part, but never the place of the person's critical rules and preferences.
        kept = [memory for memory in own if _is_critical(memory) or memory.category == "preference"]
        theirs, count = _briefing(workspace, shared, filters, min(int(room * SHARED_PART), room - size_of(kept)), given)
        kept += fitting((memory for memory in own if memory not in kept), room - size_of([*kept, *theirs]))
        return [*sorted(kept, key=own.index), *theirs], total + count - len(shared.index.copies_present())

    chosen, total = workspace.ask_shared(with_shared) or (own, total)
    return chosen, max(total - len(chosen) - len(seen), 0)


def _briefing(
    workspace: Workspace, store: Store, filters: Filters, room: int, seen: Collection[str]
) -> tuple[list[Memory], int]:
    """Returns the memories of one store that fit, and how many it has."""
    index = store.index
    for _ in range(3):  # again if a note turns out to have been edited
        ranked = workspace.as_seen(store, _ranked(workspace, store, filters, room)).values()
        chosen = fitting(
            (one for one in ranked if one.id not in seen and _may_brief(one) and filters.accepts(one)), room
        )
        if index.verify(chosen):
            break
    total = sum(size for project, size in index.sizes().items() if filters.in_scope(project))
    return chosen, total - len(index.withheld(filters))


def critical(workspace: Workspace, filters: Filters, room: int) -> list[Memory]:
    """Returns the confirmed critical rules that fit in so many bytes."""
    ids = workspace.index.critical_ids(filters.projects or ())[: room // SHORTEST_LINE + 1]
    memories = strongest(map(workspace.against_code, workspace.index.get_many(ids).values()), {})
    rules = (one for one in memories if _is_critical(one) and filters.accepts(one))
    return fitting(workspace.as_seen(workspace, rules).values(), room)


def reminders(workspace: Workspace, projects: Sequence[str]) -> list[Memory]:
    """Returns the few short rules that the person most often had to repeat although the agent had them."""
    repeats = Repeats(workspace.vault.root)
    ignored = _repeated(workspace, Filters(projects), list(filter(repeats.times_ignored, repeats.paths)))
    ignored.sort(key=lambda memory: (repeats.times_ignored(memory.id), memory.updated), reverse=True)
    return [memory for memory in ignored if len(memory.text) <= LONGEST_REMINDER][:REMINDERS]


def last_session_lines(workspace: Workspace, projects: Sequence[str], own: str) -> list[str]:
    """Returns a few lines on the last session here within a week, which is this branch's if it had one."""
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
