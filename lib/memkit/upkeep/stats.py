"""Counts what was learnt, given and spent, and what still had to be repeated. It estimates no saving."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from typing import Any

from ..index.filters import Filters
from ..memory import AWAITING_REVIEW, Memory, calendar_day, local_day
from ..recall.history import History
from ..state.tally import BYTES_A_TOKEN
from ..state.traps import known_traps
from ..vault.repeats import Repeats
from ..workspace import Workspace

Json = dict[str, Any]


def most_said(workspace: Workspace, filters: Filters) -> list[Json]:
    """Returns the recalled memories that the person said in a session, the most often said first."""
    index, repeats = workspace.index, Repeats(workspace.vault.root)
    memories = {one.id: one for one in (*index.with_ids(repeats.most_said()), *index.captured_or(()))}
    said = (one for one in memories.values() if one.recallable and one.kind != "lesson" and filters.accepts(one))
    entries = (_entry(one, sum(day >= filters.since for day in repeats.days(one.id) or [one.created])) for one in said)
    return sorted((entry for entry in entries if entry["times"]), key=lambda entry: -entry["times"])


def _entry(memory: Memory, times: int) -> Json:
    return {"id": memory.id, "text": memory.text, "times": times}


def _weeks(workspace: Workspace, scope: Filters, since: str) -> list[Json]:
    """Returns for each week its sessions, and how often a thing was said again or a known trap was met again."""
    repeats, days = Repeats(workspace.vault.root), dict[str, list[str]]()
    days["sessions"] = [local_day(facts["ended"]) for facts in History(workspace).listed(scope, None)]
    said = (one for one in workspace.index.with_ids(list(repeats.paths)) if one.kind != "lesson")
    # A captured memory's first session is counted with the others, and is no repeat.
    days["repeats"] = [day for one in said if scope.accepts(one) for day in repeats.days(one.id)[bool(one.session) :]]
    traps = known_traps(workspace.state, scope.projects)
    days["traps"] = [day for trap in traps for day in sorted(each["day"] for each in trap["sessions"])[1:]]
    weeks: dict[date, Counter[str]] = defaultdict(Counter)
    for name, listed in days.items():
        for day in (date.fromisoformat(day) for day in map(calendar_day, listed) if day and day >= since):
            weeks[day - timedelta(day.weekday())][name] += 1
    return [{"week": str(monday), **{name: weeks[monday][name] for name in days}} for monday in sorted(weeks)]


def stats(workspace: Workspace, filters: Filters, limit: int) -> Json:
    """Returns the figures of the filters' projects and period, with at most `limit` memories in each list."""
    scope, since = Filters(filters.projects), filters.since
    entries = [
        entry
        for entry in workspace.state.tally.records()
        if (scope.projects is None or entry["project"] in scope.projects) and local_day(entry["time"]) >= since
    ]
    given = Counter(memory_id for entry in entries for memory_id in entry.get("given", ()))
    recalled = {
        memory.id: memory
        for store in workspace.stores
        for memory in workspace.as_seen(store, store.index.newest(scope, None)).values()
    }
    most = [_entry(recalled[each], times) for each, times in given.most_common() if each in recalled]
    never = [memory for memory in reversed(recalled.values()) if memory.id not in given]
    captured = (one for one in workspace.index.captured_or(()) if scope.accepts(one) and one.created >= since)
    learnt = [one for one in captured if one.recallable or one.status in AWAITING_REVIEW]
    elsewhere = sum(size for project, size in workspace.index.sizes().items() if not scope.in_scope(project))
    return {
        "counted_from": local_day(entries[0]["time"]) if entries else None,
        "injected": _cost([entry["injected"] for entry in entries if "injected" in entry]),
        "spent": _cost([entry["spent"] for entry in entries if "spent" in entry]),
        "learnt": {
            "memories": len(learnt),
            "lessons": sum(one.kind == "lesson" for one in learnt),
            "awaiting_review": sum(one.status in AWAITING_REVIEW for one in learnt),
        },
        "said_most": most_said(workspace, filters)[:limit],
        "given_most": most[:limit],
        "never_given": [_entry(memory, 0) for memory in never[:limit]],
        "memories": {"recalled": len(recalled), "never_given": len(never), "elsewhere": elsewhere},
        "weeks": _weeks(workspace, scope, since),
    }


def _cost(sizes: list[int]) -> dict[str, int]:
    return {"times": len(sizes), "tokens": sum(sizes) // BYTES_A_TOKEN}
