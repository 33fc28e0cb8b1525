"""Ranks turns by their own words, their neighbours', their whole session's, their speaker and their date."""

from sqlite3 import Connection

from . import passages, words
from .dates import NamedDate
from .english import WHEN
from .filters import Filters
from .passages import SHIFT, Reasons, Term, View, best, idf, saturate, weight_of
from .query import Query
from .turns import ACTION, HUMAN, SESSION_SHIFT, STEP, TurnIndex

SEEDS, SESSIONS = 50, 10  # the rows that are scored in full, and the best sessions, which each get some more
SESSION_K1, SESSION_B = 2.0, 0.75  # of BM25 over whole sessions
IN_SESSION = (1.0, 0.25, 0.2, 0.8)  # what a passage of each voice counts for there
NEAR = 0.4  # what a near match counts for
NOT_ONESELF = 0.5  # what the agent's words count for when the query says "I" or "my"
DATE, FILE = 8, 2
NAME_WEIGHT, SPEAKER, OPENER = 0.1, 0.3, 0.2
UPDATE_SCORE, UPDATE_WORDS = 0.6, 0.85  # the shares of the best turn's score and words that an update of it has
UPDATE_AMONG = 5  # sessions
WHEN_WEIGHT = 0.3
# What a word counts for in the rows at these distances. A question hands its words on to the answer.
SPREAD = (((-1, 0.25), (0, 1.0), (1, 0.25), (2, 0.35)), ((-1, 0.25), (0, 0.75), (1, 0.75), (2, 0.35)))


class Place:
    """Holds where a hit is in the stage, and why it scored. `share` is how much of the query it has, up to 1."""

    def __init__(
        self, session: str, turn: int, offset: int, reasons: Reasons, share: float = 1, voice: int = HUMAN
    ) -> None:
        self.session, self.turn, self.offset, self.reasons = session, turn, offset, reasons
        self.share, self.voice, self.is_action = share, voice, voice == ACTION


def _session_scores(
    db: Connection, weights: dict[Term, float], wanted: NamedDate
) -> tuple[dict[int, float], dict[int, float]]:
    """Returns two scores for each session: BM25 over the whole of it, and how well its date fits."""
    frequencies: dict[str, dict[int, float]] = {}
    for term in weights:
        found, share = frequencies.setdefault(term.stem, {}), NEAR if term.exact else 1
        for row in term.rows:
            n = row >> SESSION_SHIFT
            found[n] = found.get(n, 0) + share * IN_SESSION[row % STEP]
    length = f"human + {IN_SESSION[1]} * others"
    total, mean = db.execute(f"SELECT count(*), avg({length}) FROM lengths").fetchone()
    numbers = ",".join(map(str, set().union(*frequencies.values())))
    norm = f"{SESSION_K1} * (1 - {SESSION_B} + {SESSION_B} * ({length}) / ?)"
    rows = db.execute(f"SELECT n, {norm}, day FROM lengths WHERE n IN ({numbers})", (mean or 1,)).fetchall()
    norms = {n: norm for n, norm, _ in rows}
    scores = dict.fromkeys(norms, 0.0)
    for term, weight in weights.items():
        if not term.exact:
            found = frequencies[term.stem]
            holders = len(found) * (1 if term.whole or not term.rows else term.visible / len(term.rows))
            value = weight * idf(min(holders, total), total) * (SESSION_K1 + 1)
            for n, frequency in found.items():
                scores[n] += value * frequency / (frequency + norms[n])
    nearness = {day: DATE * wanted.nearness(day) for day in {day for _, _, day in rows}} if wanted else {}
    return scores, {n: nearness[day] for n, _, day in rows if nearness.get(day)}


def _file_scores(index: TurnIndex, text: str, filters: Filters) -> dict[int, float]:
    """Returns a score for each session that changed a file that the query names."""
    scores: dict[int, float] = {}
    for path in words.files_in(text[:1000])[:3]:
        if changes := index.changes_of(path, filters.projects):
            total = index.db.execute("SELECT count(*) FROM lengths").fetchone()[0]
            scores.update((n, FILE * idf(len(changes), total)) for n, *_ in changes)
    return scores


def _seeds(worth: dict[Term, float], context: dict[int, float], count: int) -> list[int]:
    """Returns the rows that hold the rarest terms, and the best two of each of the best sessions."""
    rough: dict[int, float] = {}
    for term, value in worth.items():
        value *= NEAR if term.exact else 1
        for row in term.rows:
            rough[row] = (rough.get(row) or context[row >> SESSION_SHIFT]) + value
    ranked = best(rough)
    seeds, left = ranked[:count], dict.fromkeys(best(context, SESSIONS), 2)
    for row in ranked:
        if left.get(n := row >> SESSION_SHIFT):
            seeds.append(row)
            left[n] -= 1
            if not any(left.values()):
                break
    return seeds


def search(index: TurnIndex, text: str, filters: Filters, limit: int) -> list[Place]:
    """Returns at least `limit` turns if so many match, and some of each of the best sessions."""
    db = index.db
    recent = f"(SELECT day >= '{filters.since}' FROM passages WHERE id = search.rowid)"
    view = View(db, filters.projects, SHIFT, recent if filters.since else "1")
    query = Query(text, view)
    asked = query.terms
    named = [stem for (stem,) in db.execute("SELECT stem FROM speakers") if stem in asked]
    terms = view.look_up(asked, query.kin, postings=max(passages.POSTINGS, 4 * limit))
    special = dict.fromkeys(WHEN, WHEN_WEIGHT) | dict.fromkeys(named, NAME_WEIGHT)
    weights = {term: asked[term.stem] * special.get(term.stem, weight_of(term.stem)) for term in terms}
    worth = {term: weight * term.idf(view.total) for term, weight in weights.items() if term.visible}
    topic, dated = _session_scores(db, weights, NamedDate(text))
    changed = _file_scores(index, text, filters)
    context = {n: score + dated.get(n, 0) + changed.get(n, 0) for n, score in topic.items()}
    seeds = _seeds(worth, context, max(SEEDS, limit))
    # By position, which is an id without its voice.
    near = {row // STEP + step for row in seeds for step, _ in SPREAD[0]}
    ids = (position * STEP + voice for position in near for voice in range(STEP))
    rows = {row[0] // STEP: row for row in passages.fetch(db, ids, "asks, turn, offset, speaker")}
    others = NOT_ONESELF if {"i", "my"}.intersection(words.split(text[:500].lower())) else 1
    reasons: dict[int, Reasons] = {position: {} for position in rows}

    for term, value in worth.items():
        spread: dict[int, float] = {}
        for position in rows.keys() & {row // STEP for row in term.rows} if term.whole else rows:
            if frequency := term.frequency(rows[position][1]):
                for step, share in SPREAD[rows[position][2]]:
                    spread[position + step] = spread.get(position + step, 0) + share * frequency
        for position in spread.keys() & rows.keys():
            score = value * saturate(min(spread[position], passages.MOST_NEAR) if term.exact else spread[position])
            score *= 1 if rows[position][0] % STEP == HUMAN else others
            reasons[position][term.stem] = max(reasons[position].get(term.stem, 0), score)
    whole = sum(weight * term.idf(view.total) for term, weight in weights.items() if not term.exact) or 1
    shares = {position: min(sum(parts.values()) / whole, 1) for position, parts in reasons.items()}
    for position, (row, _, _, turn, _, speaker) in rows.items():
        parts, n = reasons[position], row >> SESSION_SHIFT
        parts["its session"] = topic[n]
        if n in dated:
            parts["its date"] = dated[n]
        if n in changed:
            parts["changed that file"] = changed[n]
        if named == [speaker]:
            parts["its speaker"] = SPEAKER * sum(parts.values())
        if turn == 0:
            parts["opens the session"] = OPENER * sum(parts.values())
    numbers = ",".join(map(str, {row[0] >> SESSION_SHIFT for row in rows.values()}))
    sessions = db.execute(f"SELECT n, session, ended FROM sessions WHERE n IN ({numbers})").fetchall()
    names = {n: name for n, name, _ in sessions}
    places: dict[tuple[str, int], Place] = {}
    for position in best({position: sum(parts.values()) for position, parts in reasons.items()}):
        row, _, _, turn, offset, _ = rows[position]
        if (key := (names[row >> SESSION_SHIFT], turn)) not in places:
            places[key] = Place(*key, offset, reasons[position], shares[position], row % STEP)
    return _updates_first(list(places.values()), {name: ended for _, name, ended in sessions})


def _updates_first(places: list[Place], ended: dict[str, str]) -> list[Place]:
    """Moves to the front the human's latest turn that matches much as the best one does, since it may update that."""
    if not (places and places[0].voice == HUMAN):
        return places
    best_words = {stem: part for stem, part in places[0].reasons.items() if " " not in stem}
    least = UPDATE_SCORE * sum(places[0].reasons.values())
    sessions = list(dict.fromkeys(place.session for place in places))[:UPDATE_AMONG]

    def may_update(place: Place) -> bool:
        shared = sum(part for stem, part in best_words.items() if stem in place.reasons)
        is_alike = sum(place.reasons.values()) >= least and shared >= UPDATE_WORDS * sum(best_words.values())
        return place.voice == HUMAN and place.session in sessions and is_alike

    latest = max(filter(may_update, places), key=lambda place: ended[place.session], default=places[0])
    return [latest, *(place for place in places if place is not latest)]
