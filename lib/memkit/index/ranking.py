"""Ranks memories by a query's words, and judges whether any is relevant enough to inject."""

from __future__ import annotations

import math
from collections import Counter
from sqlite3 import Connection

from . import passages
from .english import SHOP_TALK
from .filters import Filters
from .passages import FAINT, MASK, SHIFT, Kin, PassageIndex, Reasons, Term, View, best, saturate, weight_of
from .query import MAX_TERMS, Query

CANDIDATES = 50
LENGTH_WEIGHT = 0.5  # BM25's b
FEEDBACK, FEEDBACK_HITS, FEEDBACK_TERMS = 0.2, 10, 10
RARE = 0.01  # of the rows
THRESHOLD = 0.57  # the relevance that each injected memory needs
SMALL_STORE, TINY_STORE = 100, 20  # a word's rarity, and the odds of a chance match, are never judged on fewer memories
OWN_PROJECT = 1.4  # what a match counts for in this project's memory, against a global one
PLAIN = 0.25  # what an everyday word, or one common to all programming, counts for


class Match:
    def __init__(self, row: int, stems: str, frequencies: dict[Term, float], reasons: Reasons) -> None:
        self.row, self.stems, self.frequencies, self.reasons = row, stems, frequencies, reasons
        self.score = sum(reasons.values())


def view_of(db: Connection, filters: Filters) -> View:
    if filters.only_scope:
        return View(db, filters.projects, 0)
    db.create_function("accepts", 3, lambda kind, tags, day: filters.accepts_fields(kind, tags.split("\n"), day))
    accepted = f"(SELECT accepts(category, tags, updated) FROM memories WHERE n = search.rowid >> {SHIFT})"
    return View(db, filters.projects, 0, accepted)


def match(
    view: View, weights: dict[str, float], kin: dict[str, Kin], limit: int = 0, *, relatives: bool = True
) -> tuple[list[Match], list[Term]]:
    """Returns the rows that hold the rarest terms, best first by BM25, and the terms."""
    terms = view.look_up(weights, kin, relatives=relatives, postings=max(passages.POSTINGS, 4 * limit))
    worth = {term: weights[term.stem] * weight_of(term.stem) * term.idf(view.total) for term in terms if term.visible}
    rough: dict[int, float] = {}
    for term, value in worth.items():
        for row in term.rows:
            rough[row] = rough.get(row, 0) + (value * passages.MOST_NEAR if term.exact else value)
    if FAINT in weights.values() and max(weights.values()) > FAINT:  # such a word finds a row only if it is rare
        finders = [term for term in worth if weights[term.stem] != FAINT or term.count <= 1 + RARE * view.total]
        rough = {row: rough[row] for term in finders for row in term.rows}
    matches = []
    for row, stems, length in passages.fetch(view.db, best(rough, max(CANDIDATES, 2 * limit)), "length"):
        frequencies = {term: frequency for term in worth if (frequency := term.frequency(stems))}
        norm = 1 - LENGTH_WEIGHT + LENGTH_WEIGHT * length / view.mean_length
        reasons = {term.stem: worth[term] * saturate(frequency / norm) for term, frequency in frequencies.items()}
        matches.append(Match(row, stems, frequencies, reasons))
    return sorted(matches, key=lambda found: -found.score), terms


def search(index: PassageIndex, text: str, filters: Filters, limit: int) -> dict[int, Reasons] | None:
    """Returns the score of each match by `memories.n`, or None if the text has no word to search for."""
    view = view_of(index.db, filters)
    query = Query(text, view)
    weights = query.terms
    if not weights:
        return None
    matches, _ = match(view, weights, query.kin, limit)
    scores = {found.row >> SHIFT: found.reasons for found in matches}
    # A sentence that no memory covers is probably worded unlike its answer, so the first hits lend it their words.
    if len(matches) > 1 and len(weights) >= passages.SENTENCE and len(matches[0].frequencies) < len(weights):
        votes: dict[str, float] = {}
        for found in matches[:FEEDBACK_HITS]:
            for stem in dict.fromkeys(found.stems.split()[:200]):
                if stem not in weights and weight_of(stem) == 1:
                    votes[stem] = votes.get(stem, 0) + found.score
        voted = _subjects(sorted(votes, key=votes.__getitem__, reverse=True), FEEDBACK_TERMS, query.is_foreign)
        lent = {stem: votes[stem] for stem in voted}
        related, _ = match(view, lent, {}, relatives=False)
        for found in related:
            share = FEEDBACK * matches[0].score * found.score / related[0].score
            scores.setdefault(found.row >> SHIFT, {})["words of the first hits"] = share
    return scores


def about(index: PassageIndex, work: Counter[str], filters: Filters) -> list[int]:
    """Returns the numbers of the memories that best match the most frequent of these stems."""
    view = view_of(index.db, filters)
    stems = [stem for stem, _ in work.most_common(200) if weight_of(stem) == 1 and stem not in SHOP_TALK]
    matches, _ = match(view, dict.fromkeys(_subjects(stems, MAX_TERMS, view.is_foreign), 1.0), {}, relatives=False)
    return [found.row >> SHIFT for found in matches]


def _subjects(stems: list[str], count: int, is_foreign: bool) -> list[str]:
    """Returns the first stems that are no function words. The index holds those of every language but English."""
    if is_foreign:
        from . import languages

        return languages.subjects(stems[: 10 * count])[:count]
    return stems[:count]


def relevance(index: PassageIndex, prompt: str, filters: Filters) -> dict[int, Reasons]:
    """Returns how much of a prompt each of the best matches explains, by `memories.n`, to compare with THRESHOLD.

    A word that only one memory holds is worth 1 in a store of any size, unlike a BM25 score.
    """
    view = view_of(index.db, filters)
    query = Query(prompt, view)
    matches, terms = match(view, {stem: weight for stem, weight in query.terms.items() if weight != FAINT}, query.kin)
    counts: dict[str, int] = {}
    for term in terms:
        counts[term.stem] = min(counts.get(term.stem, 0) + term.count, view.total)
    scale = math.log(max(view.total, SMALL_STORE) + 1)

    def worth(stem: str, weight: float) -> float:
        kind = PLAIN if weight_of(stem) < 1 or stem in SHOP_TALK else 1
        return weight**2 * kind * math.sqrt(1 - math.log(counts.get(stem) or 1) / scale)

    worths = {stem: worth(stem, weight) for stem, weight in {**query.asked, **query.terms}.items()}
    asked = math.sqrt(1 + sum(worths.values()))
    asked *= math.sqrt(math.log(max(view.visible, TINY_STORE), SMALL_STORE))  # more memories, more chance matches
    scores = {}
    for found in matches:
        share = (1 if found.row & MASK == view.global_scope else OWN_PROJECT) / asked
        scores[found.row >> SHIFT] = {
            term.stem: worths[term.stem] * min(count, saturate(count)) * share
            for term, count in found.frequencies.items()
        }
    return scores
