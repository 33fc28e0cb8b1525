"""Finds memories that say nearly the same, without comparing all pairs."""

from __future__ import annotations

from collections import Counter

from . import ranking, words
from .passages import SHIFT, View

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from ..memory import Memory
    from .notes import NoteIndex

SIMILAR = 0.6
RAREST = 5  # two texts are compared if they share one of their rarest stems
NEIGHBOURS = 12  # and a stem brings at most this many of them
FEW = 20  # up to this many memories are searched for one by one; more are compared with the whole store
MAX_SIMILAR = 3


def likeness(one: frozenset[str], other: frozenset[str]) -> float:
    """From 0 to 1: the share of their stems that two texts have in common."""
    shared = len(one & other)
    return 2 * shared / (len(one) + len(other)) if shared > 1 or (shared and one == other) else 0


def close_pairs(
    texts: Sequence[frozenset[str]], least: float = SIMILAR, start: int = 0
) -> Iterable[tuple[int, int, float]]:
    """For each text from `start` on: its position, that of an earlier text that is like it, and how alike they are."""
    counts = Counter(stem for text in texts for stem in text)
    rank = {stem: at for at, stem in enumerate(sorted(sorted(counts), key=counts.__getitem__)) if counts[stem] > 1}
    holders: dict[int, list[int]] = {}
    for at, text in enumerate(texts):
        candidates: set[int] = set()
        for stem in sorted([rank[stem] for stem in text if stem in rank])[:RAREST]:
            earlier = holders.setdefault(stem, [])
            if at >= start:
                candidates.update(earlier[-NEIGHBOURS:])
            earlier.append(at)
        for other in sorted(candidates):
            if (alike := likeness(text, texts[other])) >= least:
                yield at, other, alike


def text_stems(index: NoteIndex, where: str = "1") -> dict[str, tuple[str, frozenset[str]]]:
    """The project, and the stems of the text alone, of each recalled memory by id, oldest first."""
    sql = f"""SELECT memories.id, project, stems, text_length FROM passages JOIN memories ON n = passages.id >> {SHIFT}
              WHERE {where} ORDER BY passages.id"""
    shared: dict[str, str] = {}
    return {
        memory_id: (project, frozenset([shared.setdefault(stem, stem) for stem in stems.split()[:length]]))
        for memory_id, project, stems, length in index.rows(sql)
    }


def _searched(index: NoteIndex, project: str, stems: frozenset[str]) -> list[tuple[float, str]]:
    weights = dict.fromkeys(sorted(stems, key=lambda stem: (-len(stem), stem))[:10], 1.0)
    matches, _ = index.attempt(lambda: ranking.match(View(index.db, [project], 0), weights, relatives=False))
    others = text_stems(index, f"passages.id IN ({','.join(str(match.row) for match in matches[:20])})")
    return [(likeness(stems, other), other_id) for other_id, (_, other) in others.items()]


def similar_to(index: NoteIndex, memories: Sequence[Memory]) -> dict[str, list[Memory]]:
    """For each of these new memories by id, the closest others that are seen together with it."""
    own = [frozenset(stems) for stems in words.stems(memory.text for memory in memories)]
    found: dict[str, list[tuple[float, str]]] = {}
    if len(memories) <= FEW:
        for memory, stems in zip(memories, own):
            found[memory.id] = _searched(index, memory.project, stems)
    else:
        known = text_stems(index)
        for memory, stems in zip(memories, own):
            known.pop(memory.id, None)
            known[memory.id] = (memory.project, stems)
        ids = list(known)
        for at, other, alike in close_pairs([stems for _, stems in known.values()], start=len(ids) - len(memories)):
            if known[ids[other]][0] in ("", known[ids[at]][0]):
                found.setdefault(ids[at], []).append((alike, ids[other]))
    closest = {
        memory_id: [other for alike, other in sorted(pairs, reverse=True) if alike >= SIMILAR and other != memory_id][
            :MAX_SIMILAR
        ]
        for memory_id, pairs in found.items()
    }
    loaded = index.get_many([other for others in closest.values() for other in others])
    return {memory_id: [loaded[other] for other in others if other in loaded] for memory_id, others in closest.items()}
