"""Finds which of this machine's notes may be committed, and writes those that arrive."""

import os
from collections.abc import Collection
from functools import partial

from ...errors import MemkitError, counted, describe
from ...files import decode
from ...secrets import redact
from ...store.transaction import Transaction
from ...vault.folder import MAX_NOTE_BYTES
from ...vault.inert import restore
from ...vault.layout import PAGE, ROOT
from ...vault.names import masked
from ...workspace import Workspace
from .repository import Notes, Repository, differing
from .versions import Texts, Version

FEW_DELETIONS = 10


class Overtaken(MemkitError):
    """Says that the user or another machine changed something meanwhile, so the exchange must start again."""


class WorkTree:
    """Holds the notes on disk. `notes` is what may be committed, and `held` says why each other note is left out."""

    def __init__(self, workspace: Workspace, repository: Repository, *commits: str, read_only: bool = False) -> None:
        """Reads the notes that differ anywhere between the files, the user's index and these commits."""
        self.workspace, self.vault, self.repository = workspace, workspace.vault, repository
        self.texts: Texts = {}
        self.held: dict[str, str] = {}
        self.held_ids: set[str] = set()
        repository.left_out.update(self._pages())
        staged = repository.staged()
        suspects = (differing(staged, *map(repository.notes, commits)) | repository.touched()) - repository.left_out
        for path in sorted(suspects):
            self._read(path)
        hashed = repository.hash_files(self.texts, write=not read_only)
        for path in hashed:
            self._check_unchanged(path, self.vault.read(path)[0])  # else git hashed text that we never checked
        self.notes: Notes = {**{path: blob for path, blob in staged.items() if path not in suspects}, **hashed}

    def _pages(self) -> list[str]:
        """Returns the generated pages, which stay here since each machine makes its own."""
        folder = self.vault.absolute(ROOT)
        names = [name for name in os.listdir(folder) if name.endswith(".md")] if os.path.isdir(folder) else []
        return [path for name in sorted(names) if self._is_page(path := f"{ROOT}/{name}")]

    def _is_page(self, path: str) -> bool:
        try:
            return Version(path, self.vault.read(path)[0][:500].decode(errors="replace")).type == PAGE
        except (MemkitError, OSError):
            return False

    def _hold(self, path: str, reason: str) -> None:
        self.held[masked(path)] = reason
        self.repository.left_out.add(path)

    def _read(self, path: str) -> None:
        folder, _, name = path.rpartition("/")
        try:
            text = _text(self.vault.read(path)[0])
        except (FileNotFoundError, NotADirectoryError):
            if os.path.exists(self.vault.absolute(f"{folder}/.{name}.icloud")):
                self._hold(path, "iCloud has evicted it")
        except (MemkitError, OSError) as error:
            self._hold(path, describe(error).removeprefix(self.vault.absolute(path) + ": "))
        else:
            if redact(restore(text)) != restore(text) or masked(path) != path:
                self._hold(path, "it holds a secret; remove that")
                self.held_ids.add(Version(path, text).id)
            else:
                self.texts[path] = text

    def texts_in(self, commit: str, paths: Collection[str]) -> Texts:
        """Returns these notes as a commit has them. Any that we could not write are left out."""
        notes, texts = self.repository.notes(commit), {}
        for path, data in self.repository.read(commit, notes.keys() & paths, MAX_NOTE_BYTES + 1).items():
            try:
                texts[path] = _text(data)
            except MemkitError as error:
                self._hold(path, f"as committed, {error}")
                continue
            if self.held_ids and Version(path, texts[path]).id in self.held_ids - {""}:
                self.repository.left_out.add(path)  # moving a note that is held back must not read as deleting it
        return texts

    def lost(self, head: str) -> Texts:
        """Returns the committed notes whose absence looks like an accident: all of them are gone, or most of many."""
        committed = self.repository.notes(head)
        blobs = set(self.notes.values())
        missing = [path for path, blob in committed.items() if path not in self.notes and blob not in blobs]
        texts = self.texts_in(head, missing)
        ids = {path: Version(path, text).id for path, text in texts.items()}
        moved_or_purged = self.workspace.index.ids_with_notes(list(ids.values()))
        gone = {path: text for path, text in texts.items() if ids[path] not in moved_or_purged}
        wiped = not self.notes or len(gone) == len(committed) > 1
        return gone if wiped or len(gone) > max(FEW_DELETIONS, len(committed) // 2) else {}

    def _check_unchanged(self, path: str, data: bytes) -> None:
        if data != self.texts.get(path, "").encode():
            raise Overtaken(f"{self.vault.absolute(path)} keeps changing; try again")

    def write(self, transaction: Transaction, files: Texts, removed: Collection[str] = ()) -> None:
        """Writes and removes files, and checks at the last moment that each is still as we read it."""
        if clashes := [path for path in files if path not in self.texts and os.path.lexists(self.vault.absolute(path))]:
            raise Overtaken(f"{counted(len(clashes), 'file')} in the way of incoming notes, such as {clashes[0]}")

        def replace(path: str, data: bytes) -> bytes:
            self._check_unchanged(path, data)
            return files[path].encode()

        def may_go(path: str) -> bool:
            self._check_unchanged(path, self.vault.read(path)[0])
            return not self._is_respelled(path, removed)

        edits = {path: partial(replace, path) for path in files if path in self.texts}
        transaction.write_files({**files, **edits}, filter(may_go, removed))

    def _is_respelled(self, path: str, removed: Collection[str]) -> bool:
        """Says whether a note was renamed only in case, which on macOS leaves one file under both names."""
        if not os.path.exists(self.vault.absolute(path.swapcase())):
            return False
        return any(other.casefold() == path.casefold() and other not in removed for other in self.texts)


def _text(data: bytes) -> str:
    """Returns a note's text, with its byte order mark if it has one."""
    if len(data) > MAX_NOTE_BYTES:
        raise MemkitError(f"it is larger than the limit of {MAX_NOTE_BYTES:,} bytes")
    decode(data, "it")
    return data.decode()
