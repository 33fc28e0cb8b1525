"""Remembers which repositories and folders this machine has seen under which names, since a path can be reused."""

import os
import time

from ..errors import MemkitError
from ..state.folder import State

FOLDER, REPOSITORY = "folder", "repository"
UNDER_HOME = "~"  # in place of a fingerprint, it stands for every plain folder under HOME
CLOCK_TICK = 0.01  # the seconds by which the time of a file may lag


class Sightings:
    """Reads and extends the log. Each line has a kind, the identity of a folder or repository, and its name."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.names: dict[str, list[str]] = {}  # by a repository's fingerprint, with its latest name last
        self.folders: dict[str, str] = {}  # by name, the inode and time at which a plain folder got its first memory
        try:
            for line in state.sightings.lines():
                self._read(*line.split("\t")[:3])
        except (OSError, MemkitError):
            pass  # they are logged again

    def _read(self, kind: str, identity: str = "", name: str = "") -> None:
        if kind == REPOSITORY and name:
            self.names[identity] = [*(old for old in self.names.get(identity, ()) if old != name), name]
        elif kind == FOLDER and name:
            self.folders.setdefault(name, identity)

    def _log(self, kind: str, identity: str, name: str) -> None:
        self._read(kind, identity, name)
        if name.isprintable() and not self.state.read_only:
            try:
                self.state.sightings.append(f"\n{kind}\t{identity}\t{name}")
            except OSError:
                return  # a sandbox; the next command outside it logs the name

    def note_repository(self, fingerprint: str, name: str) -> None:
        self._log(REPOSITORY, fingerprint, name)

    def note_folder(self, name: str, folder: str) -> None:
        """Logs which folder it is that has memories under this name, unless that is known."""
        if name not in self.folders:
            inode = os.stat(folder).st_ino if os.path.isdir(folder) else 0
            self._log(FOLDER, f"{inode} {time.time()}", name)

    def is_repository(self, name: str) -> bool:
        """Says whether any repository has gone by this name."""
        return any(name in names for names in self.names.values())

    def is_same_folder(self, name: str, folder: str) -> bool:
        """Says whether this is certainly the folder that got the first memory of that name."""
        inode, _, then = self.folders.get(name, "").partition(" ")
        if not (then and os.path.isdir(folder) and inode == str(os.stat(folder).st_ino)):
            return False
        return _birth(folder) + CLOCK_TICK < float(then)  # a later folder may have been given the same inode


def _birth(folder: str) -> float:
    """Returns the time at which a folder was made, or infinity if its file system does not say."""
    if born := getattr(os.stat(folder), "st_birthtime", 0):
        return float(born)
    try:
        import ctypes
        import struct

        wanted, status = 0x800, ctypes.create_string_buffer(256)  # STATX_BTIME, and a struct statx
        ctypes.CDLL(None).statx(0, os.fsencode(folder), 0, wanted, status)  # Python has no call for it on Linux
    except (ImportError, AttributeError):
        return float("inf")
    given, seconds, nanoseconds = struct.unpack_from("I76xqI", status)
    return float(seconds + nanoseconds / 1e9) if given & wanted else float("inf")
