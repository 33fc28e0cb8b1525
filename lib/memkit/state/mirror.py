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
    """Change the queue and the notes seen or lost only under the notes' lock."""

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

    def dismissed(self) -> set[str]:
        """Notes of other clients' rows that the user deleted. The rows stay, and are not brought in again."""
        return set(self.state.mem0_dismissed.lines())

    def dismissed_only(self, ids: Iterable[str]) -> None:
        _replace(self.state.mem0_dismissed, sorted(ids))

    def removed(self) -> set[str]:
        """The rows that this machine deleted, so that it can tell them from those that another did."""
        return set(self.state.mem0_removed.lines())

    def will_remove(self, row_id: str) -> None:
        self.state.mem0_removed.append(_text([row_id]))

    def baseline(self, url: str) -> tuple[float, int]:
        """The cosine that this server gives to unrelated texts, and on how many rows that was measured."""
        try:
            server, cosine, rows = self.state.mem0_baseline.lines()
            return (float(cosine), int(rows)) if server == url else (0.0, 0)
        except (ValueError, OSError):
            return 0.0, 0

    def set_baseline(self, url: str, cosine: float, rows: int) -> None:
        if not self.state.read_only:
            _replace(self.state.mem0_baseline, [url, str(cosine), str(rows)])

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
