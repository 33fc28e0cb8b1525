"""Finds the memories whose wording plainly contradicts each other. Anything subtler is left to the model."""

from collections.abc import Iterable, Iterator, Sequence

from ..memory import Memory
from ..workspace import Workspace
from .claims import claims_of

MAX_PAIRS = 3

Pair = tuple[Memory, Memory]  # the newer first, or the person's own before a shared one


def contradictions(memories: Iterable[Memory]) -> Iterator[tuple[Memory, Memory, str]]:
    """Yields (older, newer, why) for memories that answer one question differently. Pass them oldest first."""
    latest: dict[str, tuple[str, Memory]] = {}
    for newer in memories:
        found = {}
        for question, answer, why in claims_of(newer.text):
            earlier, older = latest.get(question, (answer, newer))
            latest[question] = answer, newer
            if earlier != answer and older is not newer and _may_meet(newer, older):
                found[older.id] = older, newer, why
        yield from found.values()


def conflicts(workspace: Workspace, memories: Sequence[Memory]) -> list[Pair]:
    """Returns the pairs of a block to warn of: those that contradict, and those where one would replace the other."""
    if len(memories) < 2:
        return []
    written = {}
    for store in workspace.stores:
        written.update(store.index.write_order([memory.id for memory in memories]))
    known = {memory.id: memory for memory in memories if memory.id in written}
    oldest = sorted(known.values(), key=lambda memory: (memory.updated, memory.created, written[memory.id]))
    proposed = [(newer, known[newer.supersedes]) for newer in oldest if newer.supersedes in known]
    found = [(newer, older) for older, newer, _ in contradictions(oldest)]
    pairs = list(dict.fromkeys(proposed[::-1] + found[::-1]))[:MAX_PAIRS]
    return [(older, newer) if newer.is_shared > older.is_shared else (newer, older) for newer, older in pairs]


def _may_meet(newer: Memory, older: Memory) -> bool:
    """Says whether two memories can apply to one file, since rules for different folders may differ."""
    nested = (one.startswith(other) or other.startswith(one) for one in newer.paths for other in older.paths)
    return not (newer.paths and older.paths) or any(nested)
