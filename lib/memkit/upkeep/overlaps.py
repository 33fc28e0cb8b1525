"""Finds memories of one project that say the same, or the opposite."""

from collections.abc import Container, Iterable

from ..index import words
from ..index.similar import SIMILAR, alike_pairs
from ..memory import Memory
from ..recall.claims import NEGATIONS
from ..recall.conflicts import contradictions
from ..store.proposals import pair_key
from ..vault.layout import BUILDS_ON, id_part
from .collection import Collection, by_project

ARTICLES = frozenset(("a", "an", "the"))


class Overlaps:
    """Holds `duplicates`, as groups with the one to keep first, and `contradictions`, as (older, newer, why)."""

    def __init__(self, collection: Collection, among: Iterable[Memory], judged: Container[str]) -> None:
        self.collection, self.judged = collection, judged
        self.duplicates: list[list[Memory]] = []
        self.contradictions: list[tuple[Memory, Memory, str]] = []
        for memories in by_project(memory for memory in among if not memory.is_expired).values():
            self._find_duplicates(memories)
            found = contradictions(sorted(memories, key=lambda memory: memory.updated))
            self.contradictions += [(older, newer, why) for older, newer, why in found if self._is_open(older, newer)]
        self.duplicates.sort(key=lambda group: -len(group))

    def _is_open(self, one: Memory, other: Memory) -> bool:
        """Says whether a pair is still in question: no model has judged it, and neither builds on the other."""
        is_judged = self.judged and pair_key(one, other) in self.judged
        return not (is_judged or builds_on(one, other) or builds_on(other, one))

    def _find_duplicates(self, memories: list[Memory]) -> None:
        leaders: dict[int, int] = {}
        groups: dict[int, list[Memory]] = {}
        texts = self.collection.text_stems(memories)
        for at, other in alike_pairs(texts, SIMILAR):
            # Each is compared with its group's first, so that a group cannot drift and no memory is merged twice.
            first = leaders.get(other, other)
            may_repeat = len({*texts[at], *texts[first]}) == max(len(texts[at]), len(texts[first]))
            if may_repeat and _repeats(memories[at], memories[first]) and self._is_open(memories[at], memories[other]):
                leaders[at] = first
                groups.setdefault(first, [memories[first]]).append(memories[at])
        self.duplicates += map(keeper_first, groups.values())


def _repeats(one: Memory, other: Memory) -> bool:
    """Says whether one text has all the words of the other, in order, with no negation added among them."""
    shorter, longer = sorted((_wording(one.text), _wording(other.text)), key=len)
    matched = 0
    for word in longer:
        if matched < len(shorter) and word == shorter[matched]:
            matched += 1
        elif matched < len(shorter) and word in NEGATIONS:
            return False
    return matched == len(shorter) and not any(contradictions((one, other)))


def _wording(text: str) -> list[str]:
    return [word.removesuffix("s") for word in words.split(text.lower()) if word not in ARTICLES]


def builds_on(memory: Memory, base: Memory) -> bool:
    """Says whether a memory is an insight or a procedure made from the other, and so is meant to be like it."""
    return bool(memory.kind) and any(line.startswith(BUILDS_ON) and id_part(base.id) in line for line in memory.links)


def keeper_first(memories: list[Memory]) -> list[Memory]:
    """Puts the unconfirmed memories last, so that in a merge none of them absorbs a confirmed one."""
    return sorted(memories, key=lambda memory: memory.status == "unconfirmed")
