"""Indexes one work tree's shared notes. The index is separate, so that they never reach the vault or Mem0."""

from __future__ import annotations

import os
import time
import zlib
from collections.abc import Iterable, Sequence
from functools import cached_property

from ..batches import batches, marks
from ..errors import MemkitError
from ..memory import SHARED_ID, Memory
from ..vault.layout import MUTED
from ..vault.shared import SharedFolder
from . import triggers
from .freshness import changed_files
from .notes import RECALLED, NoteIndex

FOLDER = "shared"  # in the cache
MAX_TRIGGERS = 5_000  # in the whole folder, with each alternative of a glob as one
BUSY = 4  # on a busy machine, indexing stops once it has taken so many times its processor time


def _checksum(*parts: str) -> str:
    """Returns a short checksum. Importing hashlib would take a tenth of a recall."""
    return f"{zlib.crc32(os.fsencode(' '.join(parts))):08x}"


def mutes_of(memory_id: str, names: Iterable[str]) -> list[str]:
    """Returns the files of the vault that would mute a note, under each name that its project has had."""
    return [f"{MUTED}/{_checksum(name, memory_id.removesuffix(SHARED_ID))}.md" for name in names]


def drop_shared_indexes(cache: str, days: int = 0) -> int:
    """Removes the indexes that have not changed for so many days, and returns how many there were."""
    import shutil

    folders = [entry.path for entry in os.scandir(f"{cache}/{FOLDER}")] if os.path.isdir(f"{cache}/{FOLDER}") else []
    old = [folder for folder in folders if not days or os.path.getmtime(folder) < time.time() - days * 86400]
    for folder in old:
        shutil.rmtree(folder, ignore_errors=True)
    return len(old)


def has_words_of(note: Memory, own: Memory) -> bool:
    """Says whether a shared note still tells an agent what its author's copy does."""
    return (note.text, note.title) == (own.text, own.title)


class SharedIndex(NoteIndex):
    """Indexes .memkit/. A read spends at most `seconds` of processor time on that, and leaves the rest for later."""

    check_all_up_to, latest, at_random = 200, 10, 40
    is_changed_by_git = True

    def __init__(self, own: NoteIndex, folder: SharedFolder, names: Sequence[str], seconds: float) -> None:
        cache = f"{os.path.dirname(own.path)}/{FOLDER}/{_checksum(folder.root, folder.project)}"
        super().__init__(cache, folder, own.stage)
        self.own, self.folder, self.names, self.lock_seconds = own, folder, names, own.lock_seconds
        self.looks_for_edits = own.looks_for_edits
        self.seconds = seconds
        self._deadlines: tuple[float, float] | None = None  # of a read, in processor time and by the clock

    def refresh_stage(self) -> None:
        """Does nothing. Shared notes are never staged, since a change could then land on another branch."""

    def open(self) -> None:
        """Catches up with the folder for a read. Refuses a folder that is past its limits."""
        self.is_fresh = True  # the limits come first
        known = self.rows("SELECT path, stat_digest FROM folders")
        if not known or changed_files(self.vault, known):
            self.folder.check_limits({})
        self._deadlines = time.process_time() + self.seconds, time.monotonic() + BUSY * self.seconds
        try:
            self.refresh()
        except TimeoutError:
            self.is_behind = True
        finally:
            self._deadlines = None
        if self.rows(f"SELECT 1 FROM triggers WHERE kind < {triggers.MENTION} LIMIT 1 OFFSET ?", (MAX_TRIGGERS,)):
            raise MemkitError(f"they have more triggers than the limit of {MAX_TRIGGERS:,}; remove some")

    def reread(self, paths: Sequence[str], *, download: bool = False) -> None:
        def in_time(processor: float, clock: float) -> bool:
            for path in paths:
                if time.process_time() > processor or time.monotonic() > clock:
                    return False
                self._index_notes([path], download)
            return True

        if not (paths and (deadlines := self._deadlines)):
            super().reread(paths, download=download)
        elif not self.write(lambda: in_time(*deadlines)):
            raise TimeoutError  # so that the folders are not recorded as read

    def is_checkout_due(self, root: str, stat_digest: str, projects: Sequence[str]) -> bool:
        return self.is_behind or super().is_checkout_due(root, stat_digest, projects)

    @cached_property
    def mutes(self) -> set[str]:
        """Returns the marks that mute notes, from the vault's index, so that they hold while the vault is away."""
        return set(self.own.column("SELECT path FROM files WHERE folder = ?", (MUTED,)))

    def copies_present(self) -> set[str]:
        """Returns the ids of the person's recalled memories whose shared notes are here, and take their place."""
        copies = self.own.shared_copies(self.names, RECALLED)
        return {copies[note_id] for ids in batches(list(copies)) for note_id in self.keys_by_id(ids)}

    def note_of(self, own: Memory) -> Memory | None:
        return self.notes_shared_from([own]).get(own.id)

    def notes_shared_from(self, memories: Iterable[Memory]) -> dict[str, Memory]:
        """Returns the shared note of each of the person's memories, as its author sees it, by the memory's id."""
        copies = [own for own in memories if own.shared_as and own.project in self.names]
        notes = self.get_many([own.shared_as for own in copies])
        return {own.id: self._as_theirs(notes[own.shared_as], own) for own in copies if own.shared_as in notes}

    def _as_theirs(self, note: Memory, own: Memory) -> Memory:
        """Returns a note as its author sees it: with their copy's id, muted if that is retired, critical if it is."""
        is_critical = own.importance == "critical" and has_words_of(note, own)
        return note.but(
            id=own.id,
            shared_as=note.id,
            status=note.status if own.recallable else "muted",
            importance="critical" if is_critical else note.importance,
        )

    def as_seen(self, memories: Iterable[Memory], *, or_muted: bool = False) -> dict[str, Memory]:
        """Returns notes as the person sees them, by their ids here. It omits muted notes and repeats of a memory."""
        seen, keys = {}, set[str]()
        for batch in batches(list(memories)):
            ids = [memory.id for memory in batch]
            key_of = self.keys_by_id(ids)
            twins = f"SELECT key FROM memories WHERE {RECALLED} AND key IN ({marks(list(key_of))})"
            keys.update(self.own.column(twins, list(key_of.values())))
            taken = self.own.keys_by_id(ids)
            marked = self.own.select(f"live AND shared_as != '' AND shared_as IN ({marks(ids)})", ids)
            copies = {own.shared_as: own for own in marked if own.project in self.names}
            for memory in batch:
                key = key_of.get(memory.id, memory.id)
                if own := copies.get(memory.id):
                    shown = self._as_theirs(memory, own)
                elif key in keys:
                    continue
                else:
                    is_muted = bool(self.mutes) and not self.mutes.isdisjoint(mutes_of(memory.id, self.names))
                    shown = memory.but(
                        id=memory.id + SHARED_ID if memory.id in taken else memory.id,
                        status="muted" if is_muted else memory.status,
                    )
                if or_muted or shown.status != "muted":
                    keys.update([key] if memory.recallable else [])
                    seen[memory.id] = shown
        return seen
