"""Finds memories that say nearly the same, without comparing all pairs."""

from __future__ import annotations

from . import ranking, words
from .database import marks
from .passages import SHIFT, View, best

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..memory import Memory
    from .notes import NoteIndex

SIMILAR = 0.6
RAREST = 5  # two texts are compared if they share two of their rarest stems
RECENT = 48  # in a bulk store, the holders of a stem that are kept
MAX_STEMS, MAX_CANDIDATES, MAX_SIMILAR = 100_000, 12, 3
TEXTS = f"""SELECT memories.id, project, stems, text_length FROM passages JOIN memories ON n = passages.id >> {SHIFT}
            WHERE passages.id IN ({{}})"""


def likeness(one: frozenset[str], other: frozenset[str]) -> float:
    """From 0 to 1: the share of their stems that two texts have in common."""
    shared = len(one & other)
    return 2 * shared / (len(one) + len(other)) if shared > 1 or (shared and one == other) else 0


def similar_to(index: NoteIndex, memories: Sequence[Memory], sieve: Sieve | None = None) -> dict[str, list[Memory]]:
    """For each of these new memories by id, the closest others that are seen together with it."""
    closest = {}
    for memory, listed in zip(memories, words.stems(memory.text for memory in memories)):
        stems = frozenset(listed)
        others = sieve.candidates(stems) if sieve else _searched(index, memory.project, stems)
        found = [
            (likeness(stems, frozenset(text.split()[:length])), other)
            for other, project, text, length in (index.rows(TEXTS.format(marks(others)), others) if others else ())
            if other != memory.id and project in ("", memory.project)
        ]
        closest[memory.id] = [other for alike, other in sorted(found, reverse=True)[:MAX_SIMILAR] if alike >= SIMILAR]
    loaded = index.get_many(list({other for others in closest.values() for other in others}))
    return {memory_id: [loaded[other] for other in others if other in loaded] for memory_id, others in closest.items()}


def _searched(index: NoteIndex, project: str, stems: frozenset[str]) -> list[int]:
    weights = dict.fromkeys(sorted(stems, key=lambda stem: (-len(stem), stem))[:10], 1.0)
    matches, _ = index.attempt(lambda: ranking.match(View(index.db, [project], 0), weights, relatives=False))
    return [match.row for match in matches[:20]]


class Sieve:
    """Stands in for a search when thousands of memories are stored. It holds the last few passages of each stem."""

    def __init__(self, index: NoteIndex) -> None:
        self.index = index
        self.holders: dict[str, list[int]] = {}
        self.last = 0

    def catch_up(self) -> None:
        sql = "SELECT id, stems, text_length FROM passages WHERE id > ? ORDER BY id LIMIT 1000"
        while rows := self.index.rows(sql, (self.last,)):
            for self.last, stems, length in rows:
                for stem in set(stems.split()[:length]):
                    holders = self.holders.setdefault(stem, [])
                    holders.append(self.last)
                    if len(holders) > 2 * RECENT:
                        del holders[:RECENT]
        if len(self.holders) > MAX_STEMS:
            self.holders = dict(list(self.holders.items())[-MAX_STEMS // 2 :])

    def candidates(self, stems: frozenset[str]) -> list[int]:
        lists = sorted([holders for stem in sorted(stems) if len(holders := self.holders.get(stem, ())) > 1], key=len)
        once: set[int] = set()
        twice: set[int] = set()
        for holders in lists[:RAREST]:
            twice |= once.intersection(holders)
            once.update(holders)
        if len(twice) <= MAX_CANDIDATES:
            return sorted(twice) if len(twice) > 1 else []  # one of them is the memory itself
        scores = dict.fromkeys(sorted(twice), 0.0)
        for holders in lists[:RAREST]:
            for row in twice.intersection(holders):
                scores[row] += 1 / len(holders)
        return best(scores, MAX_CANDIDATES)
