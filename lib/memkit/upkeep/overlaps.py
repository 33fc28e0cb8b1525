"""Memories of one project that say the same, or seem to say the opposite."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable
from os.path import commonprefix

from ..index import words
from ..index.english import STOP_WORDS
from ..index.similar import SIMILAR, alike_pairs, likeness, similar_to, tells_of_change
from ..memory import Memory
from ..store.proposals import pair_key
from ..vault.layout import BUILDS_ON, id_part
from .collection import Collection, by_project

NUMBER = re.compile(r"\d\d*(?:[.:]\d+)*")  # unlike \d+, a single \d lets the search skip ahead

NEGATIONS = {"not", "no", "never", "without", "cannot", "dont", "stop", "stopped"}
NEGATIONS |= {verb + ending for verb in ("avoid", "dislike", "hate") for ending in ("", "s")}
COMPARISONS = {"over", "than", "instead", "not", "before", "after", "from"}
OPPOSITES = ({"on", "off"}, {"before", "after"}, {"above", "below"}, {"up", "down"})  # stop words, so not stems
NEWEST, MAX_CHANGES = 1000, 50  # of a project: the memories that are read for words of change, and those followed up
OTHER_SUBJECT = "they are about different things"
MAX_SWAPPED = 2  # words; a longer difference is more likely a rewording


class Wording:
    """What two texts that are alike are compared by."""

    def __init__(self, text: str, stems: Iterable[str]) -> None:
        self.text, self.stems = text, frozenset(stems)
        self.words = words.split(text.lower().replace("’", "'").replace("n't", " not"))
        self.used = set(self.words)
        self.numbers = set(NUMBER.findall(text))

    def denies(self, other: Wording) -> bool:
        """True if it negates something that the other mentions. In "A, not B" and "A", nothing is denied."""
        if NEGATIONS.isdisjoint(self.used):
            return False
        following = (self.words[at + 1 : at + 9] for at, word in enumerate(self.words) if word in NEGATIONS)
        denied = {
            next((word[:4] for word in _meaningful(after) if word not in ("use", "using")), "") for after in following
        }
        return "" in denied or any(word[:4] in denied for word in other.used)


class Overlaps:
    """`duplicates` are groups with the one to keep first. `contradictions` are the older, the newer, and why."""

    def __init__(self, collection: Collection, judged: Container[str], new: Container[str] | None = None) -> None:
        """With `new` ids, only overlaps that involve one of them. A pair that a model has `judged` is left out."""
        self.collection, self.judged = collection, judged
        self.duplicates: list[list[Memory]] = []
        self.contradictions: list[tuple[Memory, Memory, str]] = []
        for memories in by_project(memory for memory in collection.memories if not memory.is_expired).values():
            fresh = memories if new is None else [memory for memory in memories if memory.id in new]
            old = [] if new is None else [memory for memory in memories if memory.id not in new]
            if fresh:
                self._search(old + fresh, len(old))
                self._announced(fresh[-NEWEST:])
        self.duplicates.sort(key=lambda group: -len(group))

    def _announced(self, memories: list[Memory]) -> None:
        """A memory that tells of a change shares few words with the one that it reverses."""
        index, by_id = self.collection.index, self.collection.by_id
        changes = index.get_many(
            [one.id for one in memories if not one.kind and tells_of_change(one.text)][-MAX_CHANGES:]
        )
        known = {frozenset((older.id, newer.id)) for older, newer, _ in self.contradictions}
        alike = {memory.id for group in self.duplicates for memory in group} if changes else set()
        for name, others in similar_to(index, [one for one in changes.values() if one.id not in alike]).items():
            for older, newer in ((by_id[other.id], by_id[name]) for other in others[:1] if other.id in by_id):
                is_open = frozenset((older.id, name)) not in known and pair_key(older, newer) not in self.judged
                if is_open and older.updated <= newer.updated and not older.is_expired:
                    known.add(frozenset((older.id, name)))
                    self.contradictions.append((older, newer, "the newer tells of a change"))

    def _search(self, memories: list[Memory], start: int) -> None:
        texts = self.collection.text_stems(memories)

        def wording(at: int) -> Wording:
            return Wording(memories[at].text, texts[at])

        leaders: dict[int, int] = {}
        groups: dict[int, list[Memory]] = {}
        for at, other in alike_pairs(texts, SIMILAR, start):
            if builds_on(memories[at], memories[other]) or builds_on(memories[other], memories[at]):
                continue
            if self.judged and pair_key(memories[at], memories[other]) in self.judged:
                continue
            # Each is held against its group's first, so that a group cannot drift and no memory is merged twice.
            first, own = leaders.get(other, other), wording(at)
            if (why := _conflict(wording(other), own)) == OTHER_SUBJECT:
                continue
            if why:
                older, newer = sorted((memories[other], memories[at]), key=lambda memory: memory.updated)
                self.contradictions.append((older, newer, why))
            elif first == other or (
                likeness(own.stems, texts[first]) >= SIMILAR and not _conflict(wording(first), own)
            ):
                leaders[at] = first
                groups.setdefault(first, [memories[first]]).append(memories[at])
        self.duplicates += map(keeper_first, groups.values())


def builds_on(memory: Memory, base: Memory) -> bool:
    """An insight or a procedure is meant to be like what it was made from. A link holds its target's id."""
    return bool(memory.kind) and any(line.startswith(BUILDS_ON) and id_part(base.id) in line for line in memory.links)


def keeper_first(memories: list[Memory]) -> list[Memory]:
    """A memory that awaits review cannot absorb one that has passed it."""
    return sorted(memories, key=lambda memory: memory.status == "unconfirmed")


def _conflict(one: Wording, other: Wording) -> str:
    """Why two texts that are alike may not agree; or ""."""
    if not (one.numbers <= other.numbers or other.numbers <= one.numbers):
        return "the numbers differ"
    if one.denies(other) != other.denies(one):
        return "one of them is negated"
    if one.stems == other.stems:
        if one.used ^ other.used in OPPOSITES:
            return "they use opposite words"
        compare = COMPARISONS & one.used & other.used
        reordered = compare and words.stems([one.text]) != words.stems([other.text])
        return "the same things are in another order" if reordered else ""
    few_differ = all(
        not ours.stems <= theirs.stems and len(ours.used - theirs.used - STOP_WORDS) <= MAX_SWAPPED
        for ours, theirs in ((one, other), (other, one))
    )
    if few_differ and _differ_in_one_place(_meaningful(one.words), _meaningful(other.words)):
        opens_alike = _meaningful(one.words)[0] == _meaningful(other.words)[0]
        return "they name different things in the same place" if opens_alike else OTHER_SUBJECT
    return ""


def _meaningful(text: list[str]) -> list[str]:
    return [word for word in text if word not in STOP_WORDS]


def _differ_in_one_place(one: list[str], other: list[str]) -> bool:
    start = len(commonprefix([one, other]))
    end = len(commonprefix([one[start:][::-1], other[start:][::-1]]))
    return all(0 < len(text) - start - end <= MAX_SWAPPED for text in (one, other))
