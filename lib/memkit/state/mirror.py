"""Records what this machine must still tell Mem0, and which notes it has seen mirrored."""

from collections.abc import Iterable

from ..memory import Memory
from .folder import State


class MirrorState:
    """Reads and writes the records about Mem0. A writer of the queue, `seen` or `lost` holds the notes' lock."""

    def __init__(self, state: State) -> None:
        self.state = state

    def enqueue(self, memories: Iterable[Memory]) -> None:
        """Queues memories, each with its row's id, since a purged note can no longer name its row."""
        self.state.mem0_queue.add_lines(" ".join([memory.id, *memory.mem0_id.split()[:1]]) for memory in memories)

    def queue(self) -> list[str]:
        return self.state.mem0_queue.lines()

    def dequeue(self, taken: list[str], done: set[str]) -> None:
        """Removes the `done` ids from the queue. `taken` is the queue as it was read; entries added since then stay."""
        left = dict.fromkeys(entry for entry in taken if entry.partition(" ")[0] not in done)
        self.state.mem0_queue.set_lines([*left, *self.queue()[len(taken) :]])

    def seen(self) -> dict[str, str]:
        """Returns, by id, the digest of each note as it was when this machine last compared it with Mem0."""
        return dict(line.partition(" ")[::2] for line in self.state.mem0_seen.lines())

    def saw(self, digests: dict[str, str]) -> None:
        self.state.mem0_seen.add_lines(map(" ".join, digests.items()))

    def saw_only(self, digests: dict[str, str]) -> None:
        self.state.mem0_seen.set_lines(sorted(map(" ".join, digests.items())))

    def lost(self) -> set[str]:
        """Returns the notes that vanished while the vault looked incomplete. Their rows are not recalled or deleted."""
        return set(self.state.mem0_lost.lines())

    def lost_only(self, ids: Iterable[str]) -> None:
        self.state.mem0_lost.set_lines(sorted(ids))

    def dismissed(self) -> set[str]:
        """Returns the deleted notes that were copies of other clients' rows. Those rows are not brought in again."""
        return set(self.state.mem0_dismissed.lines())

    def dismissed_only(self, ids: Iterable[str]) -> None:
        self.state.mem0_dismissed.set_lines(sorted(ids))

    def removed(self) -> set[str]:
        """Returns the rows that this machine deleted, so that it can tell them from those that another did."""
        return set(self.state.mem0_removed.lines())

    def baseline(self, url: str) -> tuple[float, int]:
        """Returns the cosine that this server gives to unrelated texts, and on how many rows that was measured."""
        try:
            server, cosine, rows = self.state.mem0_baseline.lines()
            return (float(cosine), int(rows)) if server == url else (0.0, 0)
        except (ValueError, OSError):
            return 0.0, 0

    def set_baseline(self, url: str, cosine: float, rows: int) -> None:
        if not self.state.read_only:
            self.state.mem0_baseline.set_lines([url, str(cosine), str(rows)])

    def is_checked(self, url: str) -> bool:
        return self.state.mem0_checked.lines() == [url]

    def set_checked(self, url: str) -> None:
        self.state.mem0_checked.set_lines([url])


def row_ids(entries: list[str]) -> dict[str, set[str]]:
    """Returns the ids in a queue, newest first, each with the rows that it was known by."""
    found: dict[str, set[str]] = {}
    for entry in reversed(entries):
        memory_id, *rows = entry.split()
        found.setdefault(memory_id, set()).update(rows)
    return found
