"""Finds the texts that are alike, without comparing all pairs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

from ..batches import marks
from ..memory import Memory
from . import words
from .english import EVERYDAY
from .notes import NoteIndex
from .passages import SHIFT, View, best

SIMILAR = 0.6
RAREST = 5  # two texts are compared if they share two of their rarest stems
RECENT = 48  # the holders of a stem that are kept at least, when thousands of texts pass
MAX_STEMS, MAX_CANDIDATES, MAX_SIMILAR = 100_000, 12, 3
CUES, CHANGE, SAME_PATH = 0.15, 0.2, 0.1  # what each adds to the share of stems that two memories have in common
FEWEST_CUES = 4  # in common, since two or three meet by chance
CHANGES = (
    *("no longer", "any more", "anymore", "from now on", "now use", "now uses", "now run", "now runs", "is now"),
    *("are now", "we now", "dropped", "replaced", "replaces", "switched", "moved", "migrated", "renamed", "removed"),
    *("deleted", "stopped", "retired", "deprecated", "abandoned", "cancelled", "canceled", "reverted", "is gone"),
    *("shut down", "turned off", "changed to", "raised to", "lowered to", "upgraded to", "used to be"),
)
SUBJECTS = f"""SELECT memories.id, stems, text_length, paths, cues != ''
               FROM passages JOIN memories ON n = passages.id >> {SHIFT} WHERE {{}}"""


class Subject:
    """Holds what a memory is about: the stems of its `text`, and as its `topic` also those of its cues."""

    def __init__(self, stems: list[str], text_length: int, paths: Sequence[str], has_cues: bool) -> None:
        self.text, self.paths = frozenset(stems[:text_length]), paths
        self.topic = frozenset(stems) - EVERYDAY if has_cues else frozenset()


def tells_of_change(text: str) -> bool:
    said = f" {' '.join(words.split(text[:1000].lower()))} "
    return any(f" {phrase} " in said for phrase in CHANGES if phrase in said)


def closeness(new: Subject, old: Subject, *, is_change: bool) -> float:
    """Returns SIMILAR or more if two memories are likely about the same. A reversal shares cues but few words."""
    near = likeness(new.text, old.text)
    if near and is_change:
        near = max(near, likeness(new.text - EVERYDAY, old.text - EVERYDAY) + CHANGE)
    if len(new.topic & old.topic) >= FEWEST_CUES:
        near = max(near, likeness(new.topic, old.topic) + CUES)
    return near + SAME_PATH if new.paths and any(path in old.paths for path in new.paths) else near


def likeness(one: frozenset[str], other: Collection[str]) -> float:
    """Returns the share of their stems that two texts have in common, from 0 to 1. Neither may repeat a stem."""
    shared = len(one.intersection(other))
    return 2 * shared / (len(one) + len(other)) if shared > 1 or shared == len(one) == len(other) == 1 else 0


class Sieve:
    """Finds the texts that share rare stems with another. A text must be added before its candidates are asked for."""

    def __init__(self) -> None:
        self.holders: dict[str, list[int]] = {}
        self.last = 0

    def add(self, number: int, stems: Iterable[str]) -> None:
        self.last = number
        for stem in stems:
            holders = self.holders.setdefault(stem, [])
            holders.append(number)
            if len(holders) > 2 * RECENT:
                del holders[:RECENT]

    def candidates(self, stems: Collection[str]) -> list[int]:
        lists = sorted([holders for stem in sorted(stems) if len(holders := self.holders.get(stem, ())) > 1], key=len)
        lists = lists[:RAREST] if len(stems) > 1 else lists + lists  # a single stem pairs with itself
        once: set[int] = set()
        twice: set[int] = set()
        for holders in lists:
            twice |= once.intersection(holders)
            once.update(holders)
        if len(twice) <= MAX_CANDIDATES:
            return sorted(twice)
        scores = dict.fromkeys(sorted(twice, reverse=True), 0.0)
        for holders in lists:
            for number in twice.intersection(holders):
                scores[number] += 1 / len(holders)
        return best(scores, MAX_CANDIDATES)

    def catch_up(self, index: NoteIndex) -> None:
        """Adds the memories that are new in the index."""
        query = "SELECT stems, id FROM passages WHERE id > ?"
        for stems, number in chain.from_iterable(index.pages(query, "id", (self.last,))):
            self.add(number, set(stems.split()))
        if len(self.holders) > MAX_STEMS:
            self.holders = dict(list(self.holders.items())[-MAX_STEMS // 2 :])


def _sieve_for(index: NoteIndex, memory: Memory, subject: Subject) -> Sieve:
    """Returns a sieve of only one memory's stems, the longest if there are many. The memory's number in it is 0."""
    sieve, view = Sieve(), View(index.db, [memory.project], 0)
    own = index.column("SELECT n FROM memories WHERE id = ?", (memory.id,))
    for stems in (subject.text, subject.topic - subject.text):
        for stem in sorted(stems, key=lambda stem: (-len(stem), stem))[: 3 * RAREST]:
            rows = view.newest(f'"{stem}"', 4 * RECENT)
            sieve.holders[stem] = [0, *(row for row in rows if row >> SHIFT not in own)]
    return sieve


def similar_to(index: NoteIndex, memories: Sequence[Memory], sieve: Sieve | None = None) -> dict[str, list[Memory]]:
    """Returns, for each of these new memories by id, the closest others in its project or global."""
    closest = {}
    stems = words.stems(text for memory in memories for text in (memory.text, memory.cues))
    for memory, text, cues in zip(memories, stems[::2], stems[1::2]):
        subject = Subject(text + cues, len(text), memory.paths, bool(cues))
        holders = sieve or index.read(partial(_sieve_for, index, memory, subject))
        # The text has a turn of its own, or rare cues could hide a memory that says the very same.
        others = {*holders.candidates(subject.text), *(holders.candidates(subject.topic) if cues else ())}
        wanted = f"passages.id IN ({marks(list(others))}) AND memories.id != ? AND project IN ('', ?)"
        rows = index.rows(SUBJECTS.format(wanted), (*others, memory.id, memory.project)) if len(others) > 1 else ()
        is_change = bool(rows) and tells_of_change(memory.text)
        found = []
        for other, held, length, paths, has_cues in rows:
            old = Subject(held.split(), length, paths.split("\n"), has_cues)
            found.append((closeness(subject, old, is_change=is_change), other))
        closest[memory.id] = [other for near, other in sorted(found, reverse=True)[:MAX_SIMILAR] if near >= SIMILAR]
    loaded = index.get_many(list({other for others in closest.values() for other in others}))
    return {memory_id: [loaded[other] for other in others if other in loaded] for memory_id, others in closest.items()}


def alike_groups(memories: Sequence[Memory], texts: Sequence[Collection[str]], least: float) -> list[list[Memory]]:
    """Returns the memories in groups, each with the earlier one whose text it is most like."""
    leaders: dict[int, int] = {}
    for at, other in alike_pairs(texts, least):
        leaders[at] = leaders.get(other, other)
    groups: dict[int, list[Memory]] = {}
    for at, memory in enumerate(memories):
        groups.setdefault(leaders.get(at, at), []).append(memory)
    return list(groups.values())


def alike_pairs(texts: Sequence[Collection[str]], least: float, start: int = 0) -> Iterator[tuple[int, int]]:
    """Yields the position of each text from `start` on that is like an earlier one, with that of the closest."""
    counts, sieve = Counter(chain.from_iterable(texts)), Sieve()
    rank = {stem: at for at, stem in enumerate(sorted(sorted(counts), key=counts.__getitem__)) if counts[stem] > 1}
    for at, text in enumerate(texts):
        # Since all texts are known, each goes under its rarest stems alone, and so stays in the sieve far longer.
        rarest = sorted(rank.keys() & text, key=rank.__getitem__)[:RAREST]
        sieve.add(at, rarest)
        if at >= start and len(others := sieve.candidates(rarest)) > 1:
            own = frozenset(text)
            alike, other = max((likeness(own, texts[other]), -other) for other in others if other != at)
            if alike >= least:
                yield at, -other
