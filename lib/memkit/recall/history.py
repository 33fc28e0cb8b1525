"""Reading history: searching the turns of captured sessions and docs, and showing those around one."""

from __future__ import annotations

from ..errors import MemkitError
from ..index import turn_ranking
from ..index.turns import TurnIndex
from ..state.sessions import Sessions, Turn
from ..workspace import Workspace
from .search import checked_query

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..index.filters import Filters


EXCERPT = 500


class TurnHit:
    def __init__(self, session: str, number: int, turn: Turn, reasons: dict[str, float]) -> None:
        self.session, self.number, self.turn, self.reasons = session, number, turn, reasons
        self.project = turn.get("project", "")

    @property
    def excerpt(self) -> str:
        """A short turn whole; of a long one, the part around its most telling word."""
        text = self.turn["content"]
        if len(text) <= EXCERPT:
            return text
        lower = text.lower()
        places = (
            lower.find(stem[:-1] or stem)
            for stem in sorted(self.reasons, key=lambda part: -self.reasons[part])
            if " " not in stem
        )
        start = max(0, min(next((place for place in places if place >= 0), 0) - EXCERPT // 4, len(text) - EXCERPT))
        return (
            ("…" if start else "")
            + text[start : start + EXCERPT].strip()
            + ("…" if start + EXCERPT < len(text) else "")
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "session": self.session,
            "turn": self.number,
            "role": self.turn["role"],
            "name": self.turn.get("name"),
            "text": self.turn["content"],
            "time": self.turn.get("timestamp"),
            "project": self.project or None,
            "score": round(sum(self.reasons.values()), 4),
        }


class History:
    def __init__(self, workspace: Workspace) -> None:
        self.sessions = Sessions(workspace.state)
        self.index = TurnIndex(workspace.cache, self.sessions)

    def search(self, query: str, filters: Filters, limit: int) -> list[TurnHit]:
        query = checked_query(query)
        for everything in (False, True):
            self.index.refresh(everything=everything)
            places = self.index.read(lambda: turn_ranking.search(self.index, query, filters, limit))
            if all(map(self.index.is_current, {place.session for place in places})):
                break
        hits = []
        for place in places:
            if found := next(self.sessions.read(place.session, place.offset), None):
                hits.append(TurnHit(place.session, place.turn, found[2], place.reasons))
        return hits

    def around(self, session: str, number: int, distance: int) -> list[TurnHit]:
        from itertools import islice

        turns = islice(enumerate(self.sessions.turns(session)), max(number - distance, 0), number + distance + 1)
        hits = [TurnHit(session, at, turn, {}) for at, turn in turns]
        if not hits or hits[-1].number < number:
            raise MemkitError(f"session {session} has no turn {number}")
        return hits
