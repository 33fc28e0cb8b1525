"""Reads and writes the vault's files so that no half note is ever left, and says why they cannot be reached."""

from __future__ import annotations

import errno
import os
import stat
import sys
import time
from collections.abc import Callable

from ..errors import MemkitError
from ..files import exchange, make_private_folder, read_or_empty, remove, sync_file, sync_folder
from ..memory import Memory
from ..settings import Settings, default_vault
from ..state.folder import State
from .layout import ROOT, tombstone_path
from .names import masked, unmasked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .note import Note


MAX_NOTE_BYTES = 2 << 20
MAX_OPEN = 200
TICK_NS = 20_000_000  # file times move in steps; a file this fresh can change again without its time changing
BULK = 64  # above this many notes, one sync of the disk is faster than one for each
SF_DATALESS = 0x40000000  # macOS: the file has its name and size, but iCloud holds its content


def stat_digest(status: os.stat_result) -> int:
    """Returns a number that changes whenever the file does."""
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size))


def settled_stat_digest(status: os.stat_result) -> int:
    """Returns the stat digest to remember, or 0 if the file is too fresh for it to prove anything."""
    tick = TICK_NS if status.st_mtime_ns % 1_000_000_000 else 2_000_000_000
    return stat_digest(status) if abs(time.time_ns() - status.st_mtime_ns) >= tick else 0


def is_evicted(status: os.stat_result) -> bool:
    """Says whether only iCloud has the content of a file, so that reading it would wait or fail."""
    return bool(getattr(status, "st_flags", 0) & SF_DATALESS)


def _backdate(target: str | int) -> None:
    """Makes what we just wrote look a tick old, so that the very next change to it is visible."""
    then = time.time_ns() - TICK_NS
    try:
        os.utime(target, ns=(then, then))
    except OSError:
        return  # not our folder; the index looks again instead


class Vault:
    """Reads and writes the folder of notes. Its paths start at the vault's root, and may be masked (see names.py)."""

    top = ROOT  # the folder that holds the notes

    def __init__(self, root: str, settings: Settings, state: State) -> None:
        self.root, self.settings = root, settings
        self.is_default = root == default_vault()
        self.used_mark = state.vault_mark
        self.own_changes: dict[str, tuple[int, int]] = {}  # a folder's stat digests before and after our changes
        self._made: set[str] = set()  # the folders that `make_folder` has checked

    def absolute(self, path: str) -> str:
        return f"{self.root}/{unmasked(self.root, path)}"

    def shown(self, path: str) -> str:
        """Returns an absolute path to print, which stays masked, since an agent may be reading."""
        return f"{self.root}/{path}"

    def memory_in(self, note: Note, modified: float) -> Memory | None:
        """Returns a note's memory, as far as this folder's notes are trusted."""
        return note.memory(modified)

    def describe_copy(self, copy: str, kept: str) -> str:
        """Returns the warning for a note that another file with its id hides."""
        if kept == tombstone_path(os.path.basename(kept)[:-3]):
            return f"{self.shown(copy)} is not recalled, since it was purged; mem forget --purge erases this copy too"
        return f"{self.shown(copy)} is not recalled, since {kept} has its id; keep one of the two"

    def open_in_obsidian(self) -> list[str]:
        """Returns the notes that Obsidian has open or lately had, as far as it has saved that."""
        layout = read_or_empty(f"{self.root}/.obsidian/workspace.json")
        # Its shape is not documented, so any string that is a path of ours counts.
        return [ROOT + "/" + rest.partition('"')[0] for rest in layout.split(f'"{ROOT}/')[1:MAX_OPEN]]

    def outage(self) -> str:
        """Returns why the notes are out of reach, with the fix, or ""."""
        fix = "mount it or run mem setup --vault DIR"
        try:
            os.scandir(self.absolute(ROOT)).close()
            return ""
        except FileNotFoundError:
            if self.is_default and not os.path.islink(self.root):
                return ""
            if not os.path.isdir(self.root):
                cause = "is missing"
            elif self.used_mark.exists():  # a mount point without its disk looks just like this
                cause = f"has lost its {ROOT} folder"
            else:
                return ""
        except OSError as error:
            cause = f"cannot be read: {(error.strerror or '').lower()}"
            if error.errno == errno.EPERM:  # file modes give EACCES
                fix = "on macOS, give the program that runs memkit Full Disk Access, under Privacy & Security"
            elif error.errno == errno.EACCES:
                fix = "fix its permissions"
        return f"vault {self.root} {cause} ({self.settings.origin('MEM_VAULT')}); {fix}"

    def read(self, path: str) -> tuple[bytes, os.stat_result]:
        for _ in range(50):
            data, status = self._read(path)
            if data or settled_stat_digest(status):
                break
            time.sleep(0.001)  # an editor empties a file just before it fills it
        return data, status

    def _read(self, path: str) -> tuple[bytes, os.stat_result]:
        try:
            descriptor = os.open(self.absolute(path), os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        except OSError:
            if os.path.islink(self.absolute(path)):
                raise MemkitError("it is a symbolic link") from None
            raise
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise MemkitError("it is not a regular file")
            if status.st_size > MAX_NOTE_BYTES:
                raise MemkitError(f"it is larger than the limit of {MAX_NOTE_BYTES:,} bytes")
            return os.read(descriptor, status.st_size + 1), status
        finally:
            os.close(descriptor)

    def _link_problem(self, folder: str) -> str:
        unlinked = os.path.normpath(f"{os.path.realpath(self.root)}/{unmasked(self.root, folder)}")
        if os.path.realpath(self.absolute(folder)) == unlinked:
            return ""
        return f"{self.shown(folder)} goes through a symbolic link; replace the link by a folder"

    def make_folder(self, folder: str) -> None:
        if folder in self._made:
            return
        if outage := self.outage():
            raise MemkitError(outage)
        if self.is_default:
            make_private_folder(self.root)
        if linked := self._link_problem(folder):
            raise MemkitError(linked)
        if not os.path.isdir(self.absolute(folder)):
            os.makedirs(self.absolute(folder), exist_ok=True)
            for parent in {"", os.path.dirname(folder)}:
                sync_folder(self.absolute(parent))
        if not self.used_mark.exists() and os.path.isdir(self.absolute(ROOT)):
            self.used_mark.append(self.root)
        self._made.add(folder)

    def _in_folder(self, path: str, action: Callable[..., Any], *arguments: object) -> Any:
        """Runs an action that changes a file's folder, and records it in `own_changes` to save the index a listing."""
        folder = masked(path.rpartition("/")[0])
        absolute = self.absolute(folder)
        before = stat_digest(os.stat(absolute))
        result = action(*arguments)
        _backdate(absolute)
        first, last = self.own_changes.get(folder, (before, before))
        self.own_changes[folder] = (first if last == before else before, settled_stat_digest(os.stat(absolute)))
        return result

    def _temporary(self, path: str) -> str:
        """Returns the path of a file's draft. It is hidden, and always the same, so that kills leave at most one."""
        folder, _, name = path.rpartition("/")
        return self.absolute(f"{folder}/.{name[-60:]}.tmp")

    def _write_draft(self, path: str, data: bytes, *, mode: int | None = None, sync_each: bool = True) -> None:
        temporary = self._temporary(path)
        self.drop_draft(path)
        descriptor = self._in_folder(path, os.open, temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
        try:
            while data:
                data = data[os.write(descriptor, data) :]
            if mode is not None:
                os.fchmod(descriptor, mode)
            _backdate(descriptor)
            if sync_each:
                sync_file(descriptor)
            elif sys.platform == "darwin":  # its sync does not wait; the folder's full sync then covers these
                os.fsync(descriptor)
        except OSError as error:
            remove(temporary)
            raise OSError(error.errno, error.strerror, self.shown(path)) from None
        finally:
            os.close(descriptor)

    def create(self, notes: dict[str, str]) -> None:
        """Writes files whole and durably."""
        folders = {os.path.dirname(path) for path in notes}
        for folder in folders:
            self.make_folder(folder)
        sync_each = len(notes) <= BULK
        try:
            for path, text in notes.items():
                self._write_draft(path, text.encode(), sync_each=sync_each)
            if not sync_each:
                os.sync()
            for path in notes:
                self._in_folder(path, os.replace, self._temporary(path), self.absolute(path))
        except OSError:
            for path in notes:
                self.drop_draft(path)
            raise
        for folder in folders:
            sync_folder(self.absolute(folder))

    def rewrite(self, path: str, edit: Callable[[bytes], bytes]) -> None:
        """Edits a file. If the user saves it meanwhile, the edit is made again on what they saved."""
        self.make_folder(os.path.dirname(path))
        for _ in range(100):
            old, status = self.read(path)
            new = edit(old)
            if new == old:
                self.drop_draft(path)
                return
            if not os.access(self.absolute(path), os.W_OK):
                raise MemkitError(f"{self.shown(path)} is read-only")
            self._write_draft(path, new, mode=stat.S_IMODE(status.st_mode))
            if self._in_folder(path, self._publish_over, path, old):
                return
        raise MemkitError(f"{self.shown(path)} keeps changing; try again")

    def _publish_over(self, path: str, old: bytes) -> bool:
        """Puts the draft in place only if the file still holds `old`, even at the very instant of the change."""
        draft, target = self._temporary(path), self.absolute(path)
        published = self._read(path)[0] == old
        if published and exchange(draft, target):
            sync_folder(os.path.dirname(target))
            with open(draft, "rb") as displaced:
                published = displaced.read() == old
            if not published:
                exchange(draft, target)
        elif published:
            os.replace(draft, target)
            sync_folder(os.path.dirname(target))
        remove(draft)
        return published

    def drop_draft(self, path: str) -> None:
        """Removes what a killed write of this file left behind."""
        if os.path.lexists(self._temporary(path)):
            remove(self._temporary(path))

    def rename(self, path: str, new: str) -> str:
        """Gives a file another name in its folder, unless a file has that name, and returns the path that it has."""
        if os.path.lexists(self.absolute(new)):
            return path
        self._in_folder(path, os.rename, self.absolute(path), self.absolute(new))
        sync_folder(self.absolute(os.path.dirname(path)))
        return new

    def delete(self, path: str) -> None:
        self.make_folder(os.path.dirname(path))
        self.drop_draft(path)
        remove(self.absolute(path))
        sync_folder(self.absolute(os.path.dirname(path)))

    def unwritable(self) -> str:
        """Returns why a note could not be written now, or ""."""
        folder = self.absolute(self.top)
        while not os.path.exists(folder):
            folder = os.path.dirname(folder)
        denied = f"{folder}: not writable"
        return self.outage() or self._link_problem(self.top) or ("" if os.access(folder, os.W_OK | os.X_OK) else denied)
