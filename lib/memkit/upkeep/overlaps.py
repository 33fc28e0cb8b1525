"""Memories of one project that say the same, or seem to say the opposite."""

from __future__ import annotations

import re
from os.path import commonprefix
from sys import intern

from ..index import words
from ..index.english import STOP_WORDS
from ..index.similar import SIMILAR, close_pairs, likeness
from .collection import by_project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection as Container

    from ..memory import Memory
    from .collection import Collection

NUMBER = re.compile(r"\d+(?:[.:]\d+)*")
NEGATIONS = {"not", "no", "never", "without", "cannot", "dont", "stop", "stopped"}
NEGATIONS |= {verb + ending for verb in ("avoid", "dislike", "hate") for ending in ("", "s")}
COMPARISONS = {"over", "than", "instead", "not", "before", "after", "from"}
OPPOSITES = ({"on", "off"}, {"before", "after"}, {"above", "below"}, {"up", "down"})  # stop words, so not stems
MAX_SWAPPED = 2  # words; a longer difference is more likely a rewording


class Overlaps:
    """`duplicates` are groups with the one to keep first. `contradictions` are the older, the newer, and why."""

    def __init__(self, collection: Collection, new: Container[str] | None = None) -> None:
        """With `new` ids, only overlaps that involve one of them."""
        self.collection = collection
        self.duplicates: list[list[Memory]] = []
        self.contradictions: list[tuple[Memory, Memory, str]] = []
        for memories in by_project(collection.memories).values():
            fresh = memories if new is None else [memory for memory in memories if memory.id in new]
            old = [] if new is None else [memory for memory in memories if memory.id not in new]
            if fresh:
                self._search(old + fresh, len(old))
        self.duplicates.sort(key=lambda group: -len(group))

    def _search(self, memories: list[Memory], start: int) -> None:
        texts = [frozenset(map(intern, self.collection.text_stems(memory))) for memory in memories]
        closest: dict[int, tuple[float, int]] = {}
        for at, other, alike in close_pairs(texts, start=start):
            if alike > closest.get(at, (0, 0))[0]:
                closest[at] = (alike, other)
        leaders: dict[int, int] = {}
        groups: dict[int, list[Memory]] = {}
        for at, (_, other) in closest.items():
            # Each is held against its group's first, so that a group cannot drift and no memory is merged twice.
            first = leaders.get(other, other)
            if why := _conflict(memories[other], memories[at], texts[other], texts[at]):
                older, newer = sorted((memories[other], memories[at]), key=lambda memory: memory.updated)
                self.contradictions.append((older, newer, why))
            elif first == other or (
                likeness(texts[at], texts[first]) >= SIMILAR
                and not _conflict(memories[first], memories[at], texts[first], texts[at])
            ):
                leaders[at] = first
                groups.setdefault(first, [memories[first]]).append(memories[at])
        self.duplicates += map(keeper_first, groups.values())


def keeper_first(memories: list[Memory]) -> list[Memory]:
    """A memory that awaits review cannot absorb one that has passed it."""
    return sorted(memories, key=lambda memory: memory.status == "unconfirmed")


def _conflict(one: Memory, other: Memory, ours: frozenset[str], theirs: frozenset[str]) -> str:
    """Why two texts that are alike, with these stems, may not agree; or ""."""
    numbers = set(NUMBER.findall(one.text))
    if numbers and not (numbers <= (others := set(NUMBER.findall(other.text))) or others <= numbers):
        return "the numbers differ"
    first, second = _words(one.text), _words(other.text)
    if _negated(first, second) != _negated(second, first):
        return "one of them is negated"
    if ours == theirs:
        if set(first) ^ set(second) in OPPOSITES:
            return "they use opposite words"
        compare = COMPARISONS.intersection(first, second)
        reordered = compare and words.stems([one.text]) != words.stems([other.text])
        return "the same things are in another order" if reordered else ""
    # A name such as PostgreSQL has three stems.
    few_differ = all(0 < len(own) <= 3 * MAX_SWAPPED for own in (ours - theirs, theirs - ours))
    if few_differ and _differ_in_one_place(_meaningful(first), _meaningful(second)):
        return "they name different things in the same place"
    return ""


def _words(text: str) -> list[str]:
    return words.split(text.lower().replace("’", "'").replace("n't", " not"))


def _meaningful(text: list[str]) -> list[str]:
    return [word for word in text if word not in STOP_WORDS]


def _differ_in_one_place(one: list[str], other: list[str]) -> bool:
    start = len(commonprefix([one, other]))
    end = len(commonprefix([one[start:][::-1], other[start:][::-1]]))
    return all(0 < len(text) - start - end <= MAX_SWAPPED for text in (one, other))


def _negated(text: list[str], other: list[str]) -> bool:
    """True if the text negates something that the other mentions. In "A, not B" and "A", nothing is denied."""
    if NEGATIONS.isdisjoint(text):
        return False
    mentioned = {"", *(word[:4] for word in other)}
    denied = (_meaningful(text[at + 1 : at + 9]) or [""] for at, word in enumerate(text) if word in NEGATIONS)
    return any(following[0][:4] in mentioned for following in denied)
