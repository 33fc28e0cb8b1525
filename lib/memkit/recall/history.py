"""Reading history: the turns of captured sessions and docs that answer a query, and those around one."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from itertools import islice

from ..errors import MemkitError, UsageError
from ..index import turn_ranking, words
from ..index.similar import likeness
from ..index.turn_ranking import Place
from ..index.turns import TurnIndex
from ..project import checkout_root
from ..state.sessions import Sessions
from ..state.turns import Turn, action_text, whole_text
from ..workspace import Workspace
from .excerpt import excerpt
from .search import checked_query

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..index.filters import Filters


EXCERPT = 500
MAX_SESSIONS, TURNS_EACH, MAX_TURNS = 5, 3, 10  # unless a limit is given
WEAK = 0.5  # of the best score
STRONG = 0.5  # of a query, in one passage
MAX_EXCHANGE = 200  # turns that are read to find what came of a hit

NEXT_COMMANDS = 8


class TurnHit:
    def __init__(self, place: Place, turn: Turn) -> None:
        self.session, self.number, self.reasons = place.session, place.turn, place.reasons
        self.place, self.turn = place, turn
        self.text = whole_text(turn) if place.is_action or not turn["content"] else str(turn["content"])
        self.speaker = turn.get("kind") or turn.get("name") or turn["role"]
        self.offset = place.offset  # from where to look for what came of it

    def as_json(self, *, whole: bool = True) -> dict[str, Any]:
        return {
            "session": self.session,
            "turn": self.number,
            "role": self.turn["role"],
            "name": self.turn.get("name"),
            "kind": self.turn.get("kind"),
            "text": self.text if whole else excerpt(self.text, self.reasons, EXCERPT),
            **({"actions": self.turn.get("actions", [])} if whole else {}),
            "time": self.turn.get("timestamp"),
            "project": self.turn.get("project"),
            "score": round(sum(self.reasons.values()), 4),
        }


def _worth_reading(places: list[Place]) -> list[Place]:
    """A few turns of each of the best sessions, up to where the rest is weak."""
    strong = [place for place in places if sum(place.reasons.values()) >= WEAK * sum(places[0].reasons.values())]
    by_session: dict[str, list[Place]] = {}
    for place in strong:
        by_session.setdefault(place.session, []).append(place)
    groups = list(by_session.values())[:MAX_SESSIONS]
    rounds = [
        group[at] for at in range(TURNS_EACH) for group in groups if at < len(group) and (not at or group[at].share)
    ]
    return [place for place in strong if place in rounds[:MAX_TURNS]]


class History:
    """A hook or a hint cannot wait for a lost index to be built again, so it has `may_rebuild` off."""

    def __init__(self, workspace: Workspace, *, may_rebuild: bool = True) -> None:
        self.workspace = workspace
        self.sessions = Sessions(workspace.state)
        self.index = TurnIndex(workspace.cache, self.sessions, may_rebuild=may_rebuild)

    def _hits(self, find: Callable[[], list[Place]]) -> list[TurnHit]:
        for everything in (False, True):
            self.index.catch_up(everything=everything)
            places = self.index.read(find)
            if all(map(self.index.is_current, {place.session for place in places})):
                break
        turns = ((place, next(self.sessions.read(place.session, place.offset), None)) for place in places)
        return [TurnHit(place, found[2]) for place, found in turns if found]

    def search(self, query: str, filters: Filters, limit: int | None = None, path: str = "") -> list[TurnHit]:
        """Best first. With a `path`, the request that led each session to change that file."""
        if filters.category or filters.tags:
            raise UsageError("turns have no category or tags; history is narrowed by date, project or path")
        query = checked_query(query)
        if path:
            return self._changes(query, filters, limit or MAX_TURNS, path)

        def find() -> list[Place]:
            places = turn_ranking.search(self.index, query, filters, limit or 0)
            return places[:limit] if limit else _worth_reading(places)

        return self._hits(find)

    def _changes(self, query: str, filters: Filters, limit: int, path: str) -> list[TurnHit]:
        """Newest first, or those that match the query."""
        folder = os.path.realpath(self.workspace.projects.folder or ".")
        here = os.path.normpath(os.path.join(folder, os.path.expanduser(path)))
        from_root = here.removeprefix(checkout_root(folder) + "/")
        stems = dict.fromkeys(words.stems([f"{query} {os.path.basename(path).rpartition('.')[0]}"])[0], 0.0)
        offsets: dict[str, int] = {}

        def find() -> list[Place]:
            changes = self.index.changes_of(from_root, filters.projects) or self.index.changes_of(
                os.path.normpath(path), filters.projects
            )
            recent = (
                {facts["session"] for facts in self.index.newest(None, since=filters.since)} if filters.since else None
            )
            matches = turn_ranking.search(self.index, query, filters, 200) if query.strip() else []
            ranks = {session: rank for rank, session in enumerate(dict.fromkeys(place.session for place in matches))}
            offsets.update((session, changed_at) for _, session, _, _, changed_at in changes)
            places = [
                Place(session, turn, offset, stems)
                for _, session, turn, offset, _ in changes
                if recent is None or session in recent
            ]
            return sorted(places, key=lambda place: ranks.get(place.session, len(ranks)))[:limit]

        hits = self._hits(find)
        for hit in hits:
            hit.offset = offsets[hit.session]
        return hits

    def has_answer(self, query: str, filters: Filters) -> bool:
        if not os.path.exists(self.index.path):
            return False
        places = self.index.read(lambda: turn_ranking.search(self.index, query, filters, 0))
        return any(place.share >= STRONG for place in places[:MAX_TURNS])

    def outcome(self, hit: TurnHit) -> str:
        """What came of a turn: the agent's last words before the human spoke again."""
        answers = [
            turn["content"] for start, turn in self._exchange(hit) if start > hit.place.offset and "kind" not in turn
        ]
        return str(next(filter(None, reversed(answers)), ""))

    def remedy(self, hit: TurnHit) -> str:
        """After a command of this turn failed, the likest of the next few that worked."""
        failed = [action for action in hit.turn.get("actions", ()) if "command" in action and "error" in action]
        if not (hit.place.is_action and failed):
            return ""
        actions = [
            action for _, turn in self._exchange(hit) for action in turn.get("actions", ()) if "command" in action
        ]
        meant = max(failed, key=lambda action: len(hit.reasons.keys() & words.stems([action_text(action)])[0]))
        wording, after = frozenset(words.split(meant["command"])), actions.index(meant) + 1
        worked = [action["command"] for action in actions[after : after + NEXT_COMMANDS] if "error" not in action]
        alike = {command: likeness(wording, set(words.split(command))) for command in worked}
        return max((command for command in alike if alike[command] >= 0.5), key=alike.__getitem__, default="")

    def _exchange(self, hit: TurnHit) -> Iterator[tuple[int, Turn]]:
        for start, _, turn in islice(self.sessions.read(hit.session, hit.offset), MAX_EXCHANGE):
            if start > hit.offset and turn["role"] != "assistant":
                return
            yield start, turn

    def listed(self, filters: Filters, limit: int | None) -> list[dict[str, Any]]:
        return self.index.newest(filters.projects, since=filters.since, limit=limit or -1)

    def around(self, session: str, number: int, distance: int) -> list[TurnHit]:
        turns = islice(enumerate(self.sessions.read(session)), max(number - distance, 0), number + distance + 1)
        hits = [TurnHit(Place(session, at, offset, {}), turn) for at, (offset, _, turn) in turns]
        if not hits or hits[-1].number < number:
            raise MemkitError(f"session {session} has no turn {number}")
        return hits
