"""Memories of one project that say the same, or seem to say the opposite."""

from __future__ import annotations

import re
from os.path import commonprefix
from sys import intern

from ..index.english import STOP_WORDS
from ..index.similar import SIMILAR, close_pairs, likeness
from .collection import by_project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection as Container

    from ..memory import Memory
    from .collection import Collection

WORD = re.compile(r"\w+")
NEGATION = re.compile(r"\b(?:not|no|never|without|avoids?|cannot|dislikes?|hates?|stop(?:ped)?|dont)\b|n['’]t\b")
NUMBER = re.compile(r"\d+(?:[.:]\d+)*")
COMPARISON = re.compile(r"\b(?:over|than|instead|not|before|after|from)\b")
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
            if why := self._conflict(memories[other], memories[at]):
                older, newer = sorted((memories[other], memories[at]), key=lambda memory: memory.updated)
                self.contradictions.append((older, newer, why))
            elif first == other or (
                likeness(texts[at], texts[first]) >= SIMILAR and not self._conflict(memories[first], memories[at])
            ):
                leaders[at] = first
                groups.setdefault(first, [memories[first]]).append(memories[at])
        self.duplicates += map(keeper_first, groups.values())

    def _conflict(self, one: Memory, other: Memory) -> str:
        """Why two texts that are alike may not agree, or ""."""
        first, second = one.text.lower(), other.text.lower()
        numbers, other_numbers = set(NUMBER.findall(first)), set(NUMBER.findall(second))
        if numbers - other_numbers and other_numbers - numbers:
            return "the numbers differ"
        words, other_words = self.collection.text_stems(one), self.collection.text_stems(other)
        ours, theirs = set(words) - set(other_words), set(other_words) - set(words)
        if _negated(first, second) != _negated(second, first):
            return "one of them is negated"
        if not (ours or theirs):
            if set(WORD.findall(first)) ^ set(WORD.findall(second)) in OPPOSITES:
                return "they use opposite words"
            swapped = words != other_words and COMPARISON.search(first) and COMPARISON.search(second)
            return "the same things are in another order" if swapped else ""
        is_swap = ours and theirs and _differ_in_one_place(_words(first), _words(second))
        return "they name different things in the same place" if is_swap else ""


def keeper_first(memories: list[Memory]) -> list[Memory]:
    """A memory that awaits review cannot absorb one that has passed it."""
    return sorted(memories, key=lambda memory: memory.status == "unconfirmed")


def _words(text: str) -> list[str]:
    return [word for word in WORD.findall(text) if word not in STOP_WORDS]


def _differ_in_one_place(one: list[str], other: list[str]) -> bool:
    start = len(commonprefix([one, other]))
    end = len(commonprefix([one[start:][::-1], other[start:][::-1]]))
    return all(0 < len(words) - start - end <= MAX_SWAPPED for words in (one, other))


def _negated(text: str, other: str) -> bool:
    """True if the text negates something that the other mentions. In "A, not B" and "A", nothing is denied."""
    denied = (_words(text[match.end() : match.end() + 80]) or [""] for match in NEGATION.finditer(text))
    return any(words[0][:4] in other for words in denied)
