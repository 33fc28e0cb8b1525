"""Which of the memories in one block may contradict each other. It is better to miss a pair than to cast doubt."""

from collections.abc import Iterator, Sequence

from ..index import words
from ..index.similar import SIMILAR, Subject, closeness, subjects_of, tells_of_change
from ..memory import Memory
from ..workspace import Workspace

MAX_PAIRS = 3
SHORT = 12  # stems; in a longer text, one that differs says little
NEGATIONS = frozenset(("not", "no", "never", "dont", "doesnt", "cannot"))

Pair = tuple[Memory, Memory]  # the newer first, or the person's own before a shared one


def conflicts(workspace: Workspace, memories: Sequence[Memory]) -> list[Pair]:
    if len(memories) < 2:
        return []
    subjects, written = {}, {}
    for store in workspace.stores:
        if held := [memory for memory in memories if memory.is_shared == store.is_shared]:
            subjects.update(subjects_of(store.index, held))
            written.update(store.index.write_order([memory.id for memory in held]))
    known = [memory for memory in memories if memory.id in subjects and memory.id in written]
    newest = sorted(known, key=lambda memory: (memory.updated, memory.created, written[memory.id]), reverse=True)
    pairs = dict.fromkeys((*_proposed(newest), *_announced(newest, subjects), *_nearly_the_same(newest, subjects)))
    meeting = [(newer, older) for newer, older in pairs if _may_meet(newer, older)][:MAX_PAIRS]
    return [(older, newer) if newer.is_shared > older.is_shared else (newer, older) for newer, older in meeting]


def _proposed(memories: Sequence[Memory]) -> Iterator[Pair]:
    """One that awaits review, and the one that it would replace."""
    return (
        (newer, older) for newer in memories if newer.supersedes for older in memories if older.id == newer.supersedes
    )


def _announced(newest: Sequence[Memory], subjects: dict[str, Subject]) -> Iterator[Pair]:
    """A memory that tells of a change, and the closest before it. A lesson tells of a change in the work instead."""
    for at, newer in enumerate(newest[:-1]):
        if newer.kind != "lesson" and tells_of_change(newer.text):
            own = subjects[newer.id]
            near = {older: closeness(own, subjects[older.id], is_change=True) for older in newest[at + 1 :]}
            older = max(near, key=near.__getitem__)
            if near[older] >= SIMILAR:
                yield newer, older


def _nearly_the_same(newest: Sequence[Memory], subjects: dict[str, Subject]) -> Iterator[Pair]:
    """Two texts that differ in one word, or in a "not". Three that do are a list, as of services and their ports."""
    groups: dict[frozenset[str], list[Memory]] = {}
    for memory in newest:
        if 1 < len(stems := subjects[memory.id].text) <= SHORT:
            for rest in (stems, *(stems - {stem} for stem in sorted(stems) if len(stems) > 2)):
                groups.setdefault(rest, []).append(memory)
    for rest, group in groups.items():
        if len(group) == 2:
            newer, older = group
            own = {subjects[memory.id].text - rest for memory in group}
            is_swap = len(own) == 2 and all(own) and all(_is_value(memory, rest) for memory in group)
            if is_swap or _is_negated(newer) != _is_negated(older):
                yield newer, older


def _is_value(memory: Memory, shared: frozenset[str]) -> bool:
    """Whether its own word is a number or ends the text. An earlier one, as "staging" or "production", is a subject."""
    stems = words.stems([memory.text])[0]
    return stems[-1] not in shared or any(stem[0].isdigit() for stem in stems if stem not in shared)


def _is_negated(memory: Memory) -> bool:
    """In "A, not B", nothing of A is denied."""
    return not NEGATIONS.isdisjoint(words.split(memory.text.lower().partition(", not ")[0]))


def _may_meet(newer: Memory, older: Memory) -> bool:
    """Rules for different folders can differ."""
    nested = (one.startswith(other) or other.startswith(one) for one in newer.paths for other in older.paths)
    return not (newer.paths and older.paths) or any(nested)
