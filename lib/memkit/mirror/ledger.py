"""What this machine must still tell Mem0, and which notes it has seen mirrored."""

from __future__ import annotations

import os
import time

from ..errors import MemkitError
from ..files import Lock, make_private_folder, read_text, remove, write_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from ..memory import Memory


class Ledger:
    """Change it only under the vault's lock. Talk to Mem0 only under `lock`, so that two writers add one row."""

    def __init__(self, state: str) -> None:
        self.folder = state + "/mem0"

    def lock(self, deadline: float) -> Lock:
        """The lock, already held."""
        while True:
            lock = Lock(self.folder + "/lock", wait=False)
            if lock.__enter__():
                return lock
            lock.__exit__()
            if time.monotonic() > deadline:
                raise MemkitError("another command is busy with Mem0")
            time.sleep(0.01)

    def _lines(self, name: str) -> list[str]:
        return list(filter(None, read_text(f"{self.folder}/{name}").split("\n")))

    def _append(self, name: str, lines: Iterable[str]) -> None:
        make_private_folder(self.folder)
        with open(os.open(f"{self.folder}/{name}", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "wb") as file:
            file.write("".join(f"\n{line}" for line in lines).encode())  # the break comes first, and ends a torn line

    def _replace(self, name: str, lines: list[str]) -> None:
        if lines != self._lines(name):
            path = f"{self.folder}/{name}"
            write_atomically(path, "".join(f"\n{line}" for line in lines).encode()) if lines else remove(path)

    def enqueue(self, memories: Iterable[Memory]) -> None:
        """The row's id goes along, since a purged note can no longer name it."""
        self._append("queue", (" ".join([memory.id, *memory.mem0_id.split()[:1]]) for memory in memories))

    def queue(self) -> list[str]:
        return self._lines("queue")

    def dequeue(self, taken: list[str], done: set[str]) -> None:
        """Drop the entries of the `done` ids from those `taken`. Entries that came since stay."""
        left = dict.fromkeys(entry for entry in taken if entry.partition(" ")[0] not in done)
        self._replace("queue", [*left, *self.queue()[len(taken) :]])

    def seen(self) -> dict[str, str]:
        """By id, the digest of each note as it was when this machine last compared it with Mem0."""
        return {memory_id: digest for memory_id, _, digest in (line.partition(" ") for line in self._lines("seen"))}

    def saw(self, digests: dict[str, str]) -> None:
        self._append("seen", map(" ".join, digests.items()))

    def saw_only(self, digests: dict[str, str]) -> None:
        self._replace("seen", sorted(map(" ".join, digests.items())))

    def lost(self) -> set[str]:
        """Notes that went when the vault did not look whole. Their rows are neither recalled nor deleted."""
        return set(self._lines("lost"))

    def lost_only(self, ids: Iterable[str]) -> None:
        self._replace("lost", sorted(ids))

    def is_checked(self, url: str) -> bool:
        return self._lines("checked") == [url]

    def set_checked(self, url: str) -> None:
        self._replace("checked", [url] if url else [])


def row_ids(entries: list[str]) -> dict[str, set[str]]:
    """The ids in a queue, newest first, each with the rows that it was known by."""
    found: dict[str, set[str]] = {}
    for entry in reversed(entries):
        memory_id, *rows = entry.split()
        found.setdefault(memory_id, set()).update(rows)
    return found
