"""What this machine must still tell Mem0, and which notes it has seen mirrored."""

from collections.abc import Iterable

from ..memory import Memory
from .files import StateFile
from .folder import State


def _text(lines: Iterable[str]) -> str:
    return "".join(f"\n{line}" for line in lines)  # the break comes first, and so ends a torn line


def _replace(file: StateFile, lines: list[str]) -> None:
    if lines != file.lines():
        file.replace(_text(lines))


class MirrorState:
    """Change it only under the notes' lock."""

    def __init__(self, state: State) -> None:
        self.state = state

    def enqueue(self, memories: Iterable[Memory]) -> None:
        """The row's id goes along, since a purged note can no longer name it."""
        self.state.mem0_queue.append(_text(" ".join([memory.id, *memory.mem0_id.split()[:1]]) for memory in memories))

    def queue(self) -> list[str]:
        return self.state.mem0_queue.lines()

    def dequeue(self, taken: list[str], done: set[str]) -> None:
        """Drop the entries of the `done` ids from those `taken`. Entries that came since stay."""
        left = dict.fromkeys(entry for entry in taken if entry.partition(" ")[0] not in done)
        _replace(self.state.mem0_queue, [*left, *self.queue()[len(taken) :]])

    def seen(self) -> dict[str, str]:
        """By id, the digest of each note as it was when this machine last compared it with Mem0."""
        return {
            memory_id: digest for memory_id, _, digest in (line.partition(" ") for line in self.state.mem0_seen.lines())
        }

    def saw(self, digests: dict[str, str]) -> None:
        self.state.mem0_seen.append(_text(map(" ".join, digests.items())))

    def saw_only(self, digests: dict[str, str]) -> None:
        _replace(self.state.mem0_seen, sorted(map(" ".join, digests.items())))

    def lost(self) -> set[str]:
        """Notes that went when the vault did not look whole. Their rows are neither recalled nor deleted."""
        return set(self.state.mem0_lost.lines())

    def lost_only(self, ids: Iterable[str]) -> None:
        _replace(self.state.mem0_lost, sorted(ids))

    def is_checked(self, url: str) -> bool:
        return self.state.mem0_checked.lines() == [url]

    def set_checked(self, url: str) -> None:
        _replace(self.state.mem0_checked, [url] if url else [])


def row_ids(entries: list[str]) -> dict[str, set[str]]:
    """The ids in a queue, newest first, each with the rows that it was known by."""
    found: dict[str, set[str]] = {}
    for entry in reversed(entries):
        memory_id, *rows = entry.split()
        found.setdefault(memory_id, set()).update(rows)
    return found
