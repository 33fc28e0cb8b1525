"""Finds the texts that are alike, in time and memory linear in their number."""

from __future__ import annotations

from collections import Counter, defaultdict
from itertools import chain

from ..index.similar import RAREST

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    Stems = tuple[str, ...]  # without repeats; a set would take five times the memory

NEIGHBOURS = 3  # the earlier texts that one pair of stems brings


def _candidates(texts: Sequence[Stems]) -> list[list[int]]:
    """For each text, the last few earlier ones that share two of its rarest stems."""
    counts = Counter(chain.from_iterable(texts))
    rank = {stem: at for at, stem in enumerate(sorted(sorted(counts), key=counts.__getitem__)) if counts[stem] > 1}
    partners: dict[int, list[tuple[int, list[int]]]] = defaultdict(list)
    for at, text in enumerate(texts):
        rarest = sorted([rank[stem] for stem in text if stem in rank])[:RAREST]
        entry = (at, rarest if len(text) > 1 else [*rarest, len(counts)])  # a single stem pairs with itself
        for first in entry[1][:-1]:
            partners[first].append(entry)
    found: list[list[int]] = [[] for _ in texts]
    # One stem at a time, since a table of every pair would outgrow the processor's caches, and then the memory.
    for first, entries in partners.items():
        holders: dict[int, list[int]] = {}
        for at, rarest in entries:
            for second in rarest[rarest.index(first) + 1 :]:
                if earlier := holders.get(second):
                    found[at] += earlier[-NEIGHBOURS:]
                    earlier.append(at)
                else:
                    holders[second] = [at]
    return found


def closest(texts: Sequence[Stems], least: float, start: int = 0) -> Iterator[tuple[int, int]]:
    """For each text from `start` on that is like an earlier one: its position, and that of the likest."""
    for at, others in enumerate(_candidates(texts)[start:], start):
        own = frozenset(texts[at])
        best, likest = 0.0, 0
        for other in sorted(set(others)):
            if (alike := 2 * len(own.intersection(texts[other])) / (len(own) + len(texts[other]))) > best:
                best, likest = alike, other
        if best >= least:
            yield at, likest
