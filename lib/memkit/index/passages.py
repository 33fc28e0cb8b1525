"""Holds the FTS5 table of stems that memories and history both use, and looks up a query's terms at a bounded cost.

A row's id includes the id of its scope, which is its project, so a search can filter without reading the row.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from sqlite3 import Connection

from ..batches import marks
from . import thesaurus
from .database import Database, Row
from .english import EVERYDAY

SCHEMA = """
    CREATE TABLE passages(id INTEGER PRIMARY KEY, stems TEXT, is_foreign INT, {columns});
    CREATE VIRTUAL TABLE search USING fts5(stems, content=passages, content_rowid=id,
                                           tokenize=ascii, detail=none, columnsize=0);
    CREATE VIRTUAL TABLE vocabulary USING fts5vocab(search, row);
    CREATE TABLE frequent(stem TEXT PRIMARY KEY, share REAL) WITHOUT ROWID;
    CREATE TABLE surveyed(size INT);
    INSERT INTO surveyed VALUES (0);
    CREATE TABLE thesaurus(key INTEGER PRIMARY KEY, same BLOB, near BLOB);
    CREATE TABLE scopes(id INTEGER PRIMARY KEY, project TEXT UNIQUE, size INT, length INT, foreign_rows INT)
"""
SHIFT = 20
MASK = (1 << SHIFT) - 1
POSTINGS = 2000  # read for one query, rarest terms first
FREQUENT = 1000  # rows; a stem in more is not counted for each query, but when the index has grown by a quarter
K1 = 1.2
RELATIVE = 0.3  # what "production" counts for when the query says "prod"
SYNONYM = 0.4
MOST_NEAR = 0.8  # however many near matches a row has, they count for less than the word itself
SENTENCE = 3  # terms; fewer are keywords, and are taken at their word
EVERYDAY_WEIGHT = 0.5
FAINT = 0.1  # the weight of what is probably a function word: it orders the rows that other words found
FOREIGN_SHARE = 0.02  # of the rows; past it, a query that shows no language may be in another than English

Reasons = dict[str, float]  # the parts of a score, which add up to it
Kin = tuple[Sequence[str], Sequence[str]]  # the other forms of a word that is not English, and its near matches
NO_KIN: Kin = ((), ())


class PassageIndex(Database):
    def prepare(self) -> None:
        thesaurus.install(self.db)

    def scrub(self) -> None:
        self.rows("INSERT INTO search(search) VALUES ('optimize')")
        super().scrub()


def scope_id(db: Connection, project: str) -> int:
    row = db.execute("SELECT id FROM scopes WHERE project = ?", (project,)).fetchone()
    return int(row[0] if row else db.execute("INSERT INTO scopes VALUES (NULL, ?, 0, 0, 0)", (project,)).lastrowid or 0)


def add(db: Connection, rows: list[Row], scope_shift: int) -> None:
    """Adds rows of an id, a list of stems, `is_foreign` and the schema's other columns. Rising ids are fastest."""
    if rows:
        # Two spaces between stems, so that str.count sees one that is repeated.
        padded = [(row[0], f" {'  '.join(row[1])} ", *row[2:]) for row in rows]
        db.executemany(f"INSERT INTO passages VALUES ({marks(rows[0])})", padded)
        db.executemany("INSERT INTO search(rowid, stems) VALUES (?, ?)", map(_searchable, padded))
        _tally(db, rows, scope_shift, 1)


def remove(db: Connection, prefix: int, scope_shift: int) -> None:
    """Removes the rows whose ids start with this prefix, which is the `n` of a memory or of a session."""
    span = (prefix << SHIFT + scope_shift, (prefix + 1 << SHIFT + scope_shift) - 1)
    if rows := db.execute("SELECT id, stems, is_foreign FROM passages WHERE id BETWEEN ? AND ?", span).fetchall():
        db.executemany("INSERT INTO search(search, rowid, stems) VALUES ('delete', ?, ?)", map(_searchable, rows))
        db.execute("DELETE FROM passages WHERE id BETWEEN ? AND ?", span)
        _tally(db, [(row, stems.split(), is_foreign) for row, stems, is_foreign in rows], scope_shift, -1)


def _searchable(row: Row) -> tuple[int, str]:
    if not row[2]:
        return row[0], row[1]
    from . import forms

    return row[0], row[1] + " ".join(forms.entries(row[1].split()))


def _tally(db: Connection, rows: list[Row], scope_shift: int, factor: int) -> None:
    """Updates the sizes of the rows' scopes, and lists the frequent stems again when the index has changed much."""
    db.executemany(
        "UPDATE scopes SET size = size + ?, length = length + ?, foreign_rows = foreign_rows + ? WHERE id = ?",
        [(factor, factor * len(row[1]), factor * row[2], row[0] >> scope_shift & MASK) for row in rows],
    )
    size, surveyed = db.execute("SELECT total(size), (SELECT size FROM surveyed) FROM scopes").fetchone()
    if abs(size - surveyed) > max(FREQUENT, surveyed / 4):
        db.execute("INSERT INTO search(search) VALUES ('optimize')")
        db.execute("DELETE FROM frequent")
        db.execute("INSERT INTO frequent SELECT term, doc / ? FROM vocabulary WHERE doc > ?", (size, FREQUENT))
        db.execute("UPDATE surveyed SET size = ?", (size,))


def fetch(db: Connection, ids: Iterable[int], columns: str) -> list[Row]:
    return db.execute(f"SELECT id, stems, {columns} FROM passages WHERE id IN ({','.join(map(str, ids))})").fetchall()


def weight_of(stem: str) -> float:
    trivial = stem in EVERYDAY or (len(stem) == 1 and stem.isascii()) or (len(stem) == 2 and stem.isdigit())
    return EVERYDAY_WEIGHT if trivial else 1.0


def idf(count: float, total: int) -> float:
    """Returns how rare a term is. Unlike FTS5's own measure, it stays above zero in a store of five."""
    return math.log(1 + (total - count + 0.5) / (count + 0.5))


def saturate(frequency: float) -> float:
    return frequency * (K1 + 1) / (frequency + K1)


def best(scores: dict[int, float], count: int | None = None) -> list[int]:
    return sorted(scores, key=scores.__getitem__, reverse=True)[:count]


def _numbers(listed: str | None) -> list[int]:
    return list(map(int, listed.split(","))) if listed else []


class Term:
    """Holds a stem to search for or, if it is given the `exact` term, that stem's near matches and synonyms.

    `count` rows hold it, `visible` of those are in scope, and `rows` are the ones that were read. A row that holds the
    stem itself does not count for its near term. `forms` are its other inflections, which count as the stem does.
    """

    def __init__(
        self, stem: str, exact: Term | None = None, synonyms: Sequence[str] = (), forms: Sequence[str] = ()
    ) -> None:
        self.stem, self.exact, self._padded = stem, exact, f" {stem} "
        self.has_relatives = bool(exact) and len(stem) >= 4 and stem.isalpha()
        shorter = [stem[:end] for end in range(4, min(len(stem), 10))] if self.has_relatives else []
        if self.has_relatives:
            synonyms = [other for other in synonyms if other not in shorter and not other.startswith(stem)]
        self.stems = [*shorter, *synonyms] if exact else [stem, *forms]
        choices = [f'"{other}"' for other in self.stems] + ([f'"{stem}"*'] if self.has_relatives else [])
        self.match: str = f"({' OR '.join(choices)}) NOT ({exact.match})" if exact else " OR ".join(choices)
        self._shorter, self._synonyms = ([f" {other} " for other in group] for group in (shorter, synonyms))
        self._forms: list[str] = exact._forms if exact else [f" {form} " for form in forms]
        self.count = self.visible = 0
        self.rows: list[int] = []
        self.whole = False  # whether those are all that may be seen

    def idf(self, total: int) -> float:
        """Returns how rare the term is. A near match is never rarer than the word itself."""
        return idf(min(self.count + (self.exact.count if self.exact else 0), total), total)

    def frequency(self, stems: str) -> float:
        exact = stems.count(self._padded) + (sum(map(stems.count, self._forms)) if self._forms else 0)
        if exact or not self.exact:
            return 0 if self.exact else exact
        found = SYNONYM if self._synonyms and any(map(stems.__contains__, self._synonyms)) else 0
        if self.has_relatives and self._padded[:5] in stems:
            found += RELATIVE * (stems.count(self._padded[:-1]) + sum(map(stems.count, self._shorter)))
        return min(found, MOST_NEAR)


class View:
    """Reads the rows that a search may see.

    Shifting a row's id by `scope_shift` finds its scope. `also` is a further SQL condition on `search.rowid`.
    """

    def __init__(self, db: Connection, projects: Iterable[str] | None, scope_shift: int, also: str = "1") -> None:
        self.db, self.also = db, also
        scopes = db.execute("SELECT id, project, size, length, foreign_rows FROM scopes").fetchall()
        names = None if projects is None else {"", *projects}
        seen = [scope for scope in scopes if names is None or scope[1] in names]
        self.total, self.visible = sum(scope[2] for scope in scopes), sum(scope[2] for scope in seen)
        self.mean_length = max(sum(scope[3] for scope in scopes), 1) / max(self.total, 1)
        self.is_foreign = sum(scope[4] for scope in seen) > FOREIGN_SHARE * self.visible
        self.global_scope = next((scope[0] for scope in scopes if not scope[1]), None)
        ids = ",".join(str(scope[0]) for scope in seen)
        self.in_scope = "1" if self.visible == self.total else f"rowid >> {scope_shift} & {MASK} IN ({ids})"

    def newest(self, match: str, limit: int) -> list[int]:
        rows = f"SELECT rowid FROM search(?) WHERE {self.in_scope} AND {self.also} ORDER BY rowid DESC LIMIT ?"
        return _numbers(self.db.execute(f"SELECT group_concat(rowid) FROM ({rows})", (match, limit)).fetchone()[0])

    def _count(self, term: Term) -> str:
        """Counts a term's rows. For a term that is not frequent, it also returns the ids of those in scope."""
        known = f"SELECT total(share) FROM frequent WHERE stem IN ({marks(term.stems)}) OR (stem > ? AND stem < ?)"
        longer = (term.stem, term.stem + "\U0010ffff" if term.has_relatives else term.stem)
        if self.total > FREQUENT and (share := self.db.execute(known, (*term.stems, *longer)).fetchone()[0]):
            term.count, term.visible = (math.ceil(min(share, 1) * size) for size in (self.total, self.visible))
            return ""
        in_scope = f"CASE WHEN {self.in_scope} THEN rowid END"
        sql = f"SELECT count(*), count({in_scope}), group_concat({in_scope}) FROM search(?)"
        term.count, term.visible, listed = self.db.execute(sql, (term.match,)).fetchone()
        return listed or "" if self.also == "1" else ""

    def rarity(self, stem: str, most: int) -> int:
        """Returns how many rows in scope hold a stem, counting no further than `most`."""
        sql = f"SELECT count(*) FROM (SELECT 1 FROM search(?) WHERE {self.in_scope} LIMIT {most})"
        return int(self.db.execute(sql, (f'"{stem}"',)).fetchone()[0])

    def starting(self, beginning: str, most: int) -> list[str]:
        """Returns the index's words that have this beginning, in any scope."""
        sql = "SELECT term FROM vocabulary WHERE term >= ? AND term <= ? LIMIT ?"
        return [word for (word,) in self.db.execute(sql, (beginning, beginning + "\U0010ffff", most))]

    def look_up(
        self, stems: Iterable[str], kin: Mapping[str, Kin], *, relatives: bool = True, postings: int = POSTINGS
    ) -> list[Term]:
        """Returns the terms of these stems with their rows. It reads at most `postings` rows, rarest term first."""
        stems = list(stems)
        exacts = (Term(stem, forms=kin.get(stem, NO_KIN)[0]) for stem in stems)
        listed = {term: self._count(term) for term in exacts}
        for exact in [term for term in listed if relatives and term.count <= FREQUENT]:
            synonyms = thesaurus.others_for(self.db, exact.stem, near=len(stems) >= SENTENCE)
            near = Term(exact.stem, exact, [*synonyms, *kin.get(exact.stem, NO_KIN)[1]])
            if near.stems or near.has_relatives:
                listed[near] = self._count(near)
        terms = list(listed)
        left, frequent = postings, []
        visible = [term for term in terms if term.visible]
        for term in sorted(visible, key=lambda term: term.visible * (3 if term.exact else 1)):
            if term.visible <= left:
                term.rows = _numbers(listed[term])[::-1] or self.newest(term.match, left)
                term.whole = len(term.rows) < left
                left -= len(term.rows)
            elif not term.exact or not term.exact.visible:
                frequent.append(term)
        if frequent and left > postings // 2:  # mostly frequent words: the rows where they meet, and the newest
            shared = []
            for size in {len(frequent), min(len(frequent), 2)}:
                shared += self.newest(" AND ".join(f"({term.match})" for term in frequent[:size]), left // 4)
            for term in frequent[:2]:
                term.rows = list(dict.fromkeys(shared + self.newest(term.match, left // 4)))
        return terms
