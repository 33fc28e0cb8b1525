"""Finds the tags that go together, that would suit a memory, or that are of little use."""

import heapq
import math
from collections import Counter
from sys import intern

from ..index import bulk, words
from ..index.english import EVERYDAY, SHOP_TALK
from ..memory import Memory
from .collection import Collection, tag_counts

NEEDED = ("id", "created", "tags")  # all that is read of a collection's memories here
NEIGHBOURS = 10
LEAST_SCORE = 0.1
DOMINANT, ENOUGH_TO_JUDGE = 0.5, 10  # the share at which a tag is too common; the fewest memories to judge by


def related(collection: Collection, tag: str) -> list[tuple[str, int, float]]:
    """Returns the tags that occur with a tag or its subtags.

    Each comes with how many memories have both, and that number as a share of the memories that have either.
    """
    holders = [one for one in collection.memories if any(f"{own.lower()}/".startswith(f"{tag}/") for own in one.tags)]
    counts = dict(tag_counts(collection.memories))
    rows = [
        (other, both, both / (len(holders) + counts[other] - both))
        for other, both in tag_counts(holders)
        if other != tag
    ]
    return sorted(rows, key=lambda row: -row[2])


def suggested(collection: Collection, memory: Memory) -> list[tuple[str, float]]:
    """Returns scored tags that a memory lacks, best first: those that it mentions, and those of similar memories."""
    own = set(words.stems([" ".join((memory.text, memory.title, memory.cues, memory.context, *memory.tags))])[0])
    distinctive = own - EVERYDAY - SHOP_TALK
    tagged = [other for other in collection.memories if other.tags and other.id != memory.id]
    indexed = bulk.stems(collection.index, collection.projects)
    held = {name: tuple(map(intern, distinctive.intersection(stems))) for name, stems, _ in indexed}
    shared = [held.get(other.id, ()) for other in tagged]
    counts = Counter(stem for stems in shared for stem in stems)
    weights = {stem: math.log(1 + len(tagged) / count) for stem, count in counts.items()}
    whole = sum(weights.values()) or 1
    likeness = [sum(map(weights.__getitem__, stems)) / whole for stems in shared]
    scores: dict[str, float] = {}
    nearest = heapq.nlargest(NEIGHBOURS, range(len(tagged)), key=likeness.__getitem__)
    for at in nearest:
        for tag in map(str.lower, tagged[at].tags):
            scores[tag] = 1 - (1 - scores.get(tag, 0)) * (1 - likeness[at] ** 2 / 2)
    known = [tag for tag, _ in tag_counts(tagged)]
    for tag, stems in zip(known, words.stems(tag.rpartition("/")[2] for tag in known)):
        if stems and own.issuperset(stems):
            scores[tag] = 0.5 + scores.get(tag, 0) / 2
    has = {tag.lower() for tag in memory.tags}
    rows = [(tag, round(score, 3)) for tag, score in scores.items() if score >= LEAST_SCORE and tag not in has]
    return sorted(rows, key=lambda row: (-row[1], row[0]))


def lopsided(collection: Collection) -> list[tuple[str, str]]:
    """Returns the tags that are too common, too rare or another tag's spelling, each with the reason."""
    counts, total = tag_counts(collection.memories), len(collection.memories)
    found, once, spellings = [], [], dict[str, str]()
    for tag, count in counts:
        first = spellings.setdefault(tag.replace("-", "").replace("_", "").removesuffix("s"), tag)
        if first != tag:
            found.append((tag, f"another spelling of {first}"))
        elif total >= ENOUGH_TO_JUDGE and count > DOMINANT * total:
            found.append((tag, f"on {count / total:.0%} of memories"))
        elif total >= ENOUGH_TO_JUDGE and count == 1:
            once.append((tag, "on one memory"))
    return found + once
