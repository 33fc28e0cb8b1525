"""Ranks turns by their own words, their neighbours', their session's, their speaker and their date."""

from __future__ import annotations

from collections import Counter
from sqlite3 import Connection

from . import passages
from .dates import NamedDate
from .passages import SHIFT, PassageIndex, View, best, idf, saturate, weight_of
from .query import Query
from .turns import thread_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .filters import Filters


SEEDS = 60
SESSION, DATE = 0.6, 8
NAME_WEIGHT, SPEAKER, OPENER = 0.2, 0.3, 0.2
# What a word counts for in the rows at these distances. A question hands its words on to the answer.
SPREAD = (((-1, 0.25), (0, 1.0), (1, 0.25), (2, 0.35)), ((-1, 0.25), (0, 0.75), (1, 0.75), (2, 0.35)))


class Place:
    """Where a hit is in the stage, and the parts of its score."""

    def __init__(self, session: str, turn: int, offset: int, reasons: dict[str, float]) -> None:
        self.session, self.turn, self.offset, self.reasons = session, turn, offset, reasons


def search(index: PassageIndex, text: str, filters: Filters, limit: int) -> list[Place]:
    db = index.db
    recent = f"(SELECT day >= '{filters.since}' FROM threads WHERE id = search.rowid >> {2 * SHIFT})"
    view = View(db, filters.projects, SHIFT, recent if filters.since else "1")
    weights = Query(text, view).terms
    named = [stem for (stem,) in db.execute("SELECT stem FROM speakers") if stem in weights]
    thread_count = db.execute("SELECT count(*) FROM threads").fetchone()[0]
    worth = {}
    rough: dict[int, float] = {}
    topic: dict[int, float] = {}
    for term in view.look_up(weights, postings=max(passages.POSTINGS, 4 * limit)):
        weight = weights[term.stem] * (NAME_WEIGHT if term.stem in named else weight_of(term.stem))
        worth[term] = value = weight * idf(term.count, view.total)
        for row in term.rows:
            rough[row] = rough.get(row, 0) + value
        counts = Counter(map(thread_of, term.rows))
        value = (
            SESSION * weight * idf(min(thread_count, len(counts) * term.count / max(len(term.rows), 1)), thread_count)
        )
        for thread, count in counts.items():
            topic[thread] = topic.get(thread, 0) + value * saturate(count)
    dated = _date_scores(db, NamedDate(text), topic)
    context = {thread: score + dated.get(thread, 0) for thread, score in topic.items()}
    seeds = best({row: score + context[thread_of(row)] for row, score in rough.items()}, max(SEEDS, limit))
    near = {row + step for row in seeds for step, _ in SPREAD[0]}
    rows = {row: rest for row, *rest in passages.fetch(db, near, "asks, turn, offset, speaker")}
    reasons: dict[int, dict[str, float]] = {row: {"its session": topic[thread_of(row)]} for row in rows}
    for term, value in worth.items():
        spread: dict[int, float] = {}
        for row in rows.keys() & term.rows if term.whole else rows:
            if frequency := term.frequency(rows[row][0]):
                for step, share in SPREAD[rows[row][1]]:
                    spread[row + step] = spread.get(row + step, 0) + share * frequency
        for row in spread.keys() & rows.keys():
            reasons[row][term.stem] = value * saturate(spread[row])
    for row, (_, _, turn, _, speaker) in rows.items():
        if dated.get(thread_of(row)):
            reasons[row]["its date"] = dated[thread_of(row)]
        if named == [speaker]:
            reasons[row]["its speaker"] = SPEAKER * sum(reasons[row].values())
        if turn == 0:
            reasons[row]["opens the session"] = OPENER * sum(reasons[row].values())
    threads = ",".join(map(str, set(map(thread_of, rows))))
    sessions = dict(db.execute(f"SELECT id, session FROM threads WHERE id IN ({threads})"))
    places: dict[tuple[str, int], Place] = {}
    for row in best({row: sum(parts.values()) for row, parts in reasons.items()}):
        session, turn, offset = sessions[thread_of(row)], rows[row][2], rows[row][3]
        places.setdefault((session, turn), Place(session, turn, offset, reasons[row]))
        if len(places) == limit:
            break
    return list(places.values())


def _date_scores(db: Connection, wanted: NamedDate, threads: dict[int, float]) -> dict[int, float]:
    if not wanted:
        return {}
    days = dict(db.execute(f"SELECT id, day FROM threads WHERE id IN ({','.join(map(str, threads))})"))
    nearness = {day: DATE * wanted.nearness(day) for day in set(days.values())}
    return {thread: nearness[day] for thread, day in days.items()}
