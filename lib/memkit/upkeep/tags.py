"""What tags say about each other, and which ones suit a memory."""

import heapq
import math
from collections import Counter
from sys import intern

from ..index import words
from ..index.english import EVERYDAY, SHOP_TALK
from ..memory import Memory
from .collection import Collection, tag_counts

NEIGHBOURS = 10
LEAST_SCORE = 0.1
DOMINANT, ENOUGH_TO_JUDGE = 0.5, 10  # a tag on more than this share, of at least so many memories, sorts nothing


def related(collection: Collection, tag: str) -> list[tuple[str, int, float]]:
    """The tags seen with a tag or one under it: on how many memories, and their share of those with either."""
    holders = [one for one in collection.memories if any(f"{own.lower()}/".startswith(f"{tag}/") for own in one.tags)]
    counts = dict(tag_counts(collection.memories))
    rows = [
        (other, both, both / (len(holders) + counts[other] - both))
        for other, both in tag_counts(holders)
        if other != tag
    ]
    return sorted(rows, key=lambda row: -row[2])


def suggested(collection: Collection, memory: Memory) -> list[tuple[str, float]]:
    """Tags in use that the memory lacks, best first: those that it mentions, and those of memories like it."""
    own = set(words.stems([" ".join((memory.text, memory.title, memory.cues, memory.context, *memory.tags))])[0])
    telling = own - EVERYDAY - SHOP_TALK
    tagged = [other for other in collection.memories if other.tags and other.id != memory.id]
    held = {name: tuple(map(intern, telling.intersection(stems))) for name, stems, _ in collection.stems()}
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
    """Tags that sort nothing, or that split one topic, each with the reason."""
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
