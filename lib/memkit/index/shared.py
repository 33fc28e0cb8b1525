"""The index of one work tree's shared notes. It is apart, so that nothing that writes the vault or Mem0 meets them."""

from __future__ import annotations

import os
import time
import zlib
from collections.abc import Iterable
from functools import cached_property

from ..batches import batches, marks
from ..memory import SHARED_ID, Memory
from ..state.stage import Change, Stage
from ..vault.layout import MUTED
from ..vault.shared import SharedFolder
from .notes import RECALLED, NoteIndex

FOLDER = "shared"  # in the cache


class NoStage(Stage):
    """A change that waited would land on whatever branch was checked out by then."""

    def load(self) -> dict[str, Change]:
        return {}

    def save(self, changes: dict[str, Change]) -> None:
        return


def _checksum(*parts: str) -> str:
    """Not a hash, since importing hashlib would take a tenth of a recall."""
    return f"{zlib.crc32(os.fsencode(' '.join(parts))):08x}"


def mutes_of(memory_id: str, names: Iterable[str]) -> list[str]:
    """The files of the vault that would mute a note, under each name that its project has had."""
    return [f"{MUTED}/{_checksum(name, memory_id.removesuffix(SHARED_ID))}.md" for name in names]


def drop_shared_indexes(cache: str, days: int = 0) -> int:
    """Remove those that have not changed for so many days, as when their work trees are gone. Gives how many."""
    import shutil

    folders = [entry.path for entry in os.scandir(f"{cache}/{FOLDER}")] if os.path.isdir(f"{cache}/{FOLDER}") else []
    old = [folder for folder in folders if not days or os.path.getmtime(folder) < time.time() - days * 86400]
    for folder in old:
        shutil.rmtree(folder, ignore_errors=True)
    return len(old)


class SharedIndex(NoteIndex):
    check_all_up_to, latest, in_turn = 200, 10, 40
    is_changed_by_git = True

    def __init__(self, own: NoteIndex, folder: SharedFolder, stage: NoStage, names: Iterable[str]) -> None:
        cache = f"{os.path.dirname(own.path)}/{FOLDER}/{_checksum(folder.root, folder.project)}"
        super().__init__(cache, folder, stage)
        self.own, self.names, self.lock_seconds = own, names, own.lock_seconds

    def refresh_stage(self) -> None:
        return

    @cached_property
    def mutes(self) -> set[str]:
        """From the vault's index, so that they hold while the vault is away."""
        return {path for (path,) in self.own.rows("SELECT path FROM files WHERE folder = ?", (MUTED,))}

    def as_seen(self, memories: Iterable[Memory], *, or_muted: bool = False) -> dict[str, Memory]:
        """By their ids here: without those that the person has muted, or that a memory of their own says too."""
        seen, keys = {}, set[str]()
        for batch in batches(list(memories)):
            ids = [memory.id for memory in batch]
            key_of = self.keys_by_id(ids)
            twins = f"SELECT key FROM memories WHERE {RECALLED} AND key IN ({marks(list(key_of))})"
            keys.update(key for (key,) in self.own.rows(twins, list(key_of.values())))
            taken = self.own.keys_by_id(ids)
            for memory in batch:
                is_muted = bool(self.mutes) and not self.mutes.isdisjoint(mutes_of(memory.id, self.names))
                if (key := key_of.get(memory.id, memory.id)) not in keys and (or_muted or not is_muted):
                    keys.update([key] if memory.recallable else [])
                    seen[memory.id] = memory.but(
                        id=memory.id + SHARED_ID if memory.id in taken else memory.id,
                        status="muted" if is_muted else memory.status,
                    )
        return seen
