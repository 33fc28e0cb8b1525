"""Reads, replaces, appends to and locks the files of the state folder."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable

from ..errors import MemkitError, describe, warn
from ..files import make_private_folder, parse_json, read_or_empty, read_text, remove, temporary_path, write_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Record = dict[str, "Any"]  # a JSON object, or a memory's fields by name

# What a purge does to a kind of file. A database never holds users' text, since a purge could not find it there.
NO_TEXT, TEXT_REPLACED, LINES_DROPPED, DELETED, BY_THE_WRITE_PATH = range(5)
# What becomes of it when the notes go to another vault: it MOVES there unless that vault has its own, it STAYS,
# the lines of both are joined, or it is MERGED by a rule in state/move.py.
MOVES, STAYS, LINES_JOINED, MERGED = range(4)


class StateFile:
    """Stands for one file, or with * in its name for every file of a kind. ** matches all that is in a folder."""

    def __init__(self, folder: str, name: str, purge: int = NO_TEXT, move: int = MOVES) -> None:
        self.folder, self.name, self.path = folder, name, f"{folder}/{name}"
        self.purge, self.move = purge, move

    def named(self, *parts: str) -> StateFile:
        """Returns the file of this kind with these parts in place of each *, or with nothing there."""
        name = self.name.replace("**", "*").replace("*", "%s") % (parts or "")
        return StateFile(self.folder, name, self.purge, self.move)

    def each(self) -> list[StateFile]:
        """Returns the files of this kind that exist, and the temporary copies that a kill left."""
        from fnmatch import fnmatchcase

        top = os.path.dirname(f"{self.folder}/{self.name.partition('*')[0]}")
        patterns = (self.name, temporary_path("/" + self.name).lstrip("/"))
        found = []
        for folder, subfolders, names in os.walk(top):
            if "**" not in self.name:
                subfolders.clear()
            inside = (f"{folder}/{name}"[len(self.folder) + 1 :] for name in sorted(names))
            found += [name for name in inside if any(fnmatchcase(name, pattern) for pattern in patterns)]
        return [StateFile(self.folder, name, self.purge, self.move) for name in found]

    def exists(self) -> bool:
        return os.path.exists(self.path)

    def age(self) -> float:
        """Returns the seconds between its last change and now, or infinity if it is missing."""
        try:
            return abs(time.time() - os.stat(self.path).st_mtime)
        except OSError:
            return float("inf")

    def stat_digest(self) -> int:
        """Returns a number that changes when the file does, or 0 if it is missing."""
        try:
            status = os.stat(self.path)
        except OSError:
            return 0
        return hash((status.st_mtime_ns, status.st_size))

    def read(self) -> str:
        """Returns its text, or "" if it is missing."""
        return read_text(self.path, 1 << 40)

    def lines(self) -> list[str]:
        return list(filter(None, self.read().split("\n")))

    def record(self) -> Record:
        """Returns the JSON object in a file that we can do without, or an empty one if the file is damaged."""
        try:
            value = parse_json(self.read() or "{}", self.path)
        except (OSError, MemkitError):
            return {}
        return value if isinstance(value, dict) else {}

    def records(self) -> list[Any]:
        """Returns the JSON value of each line, and passes over a line that a kill or a full disk cut short."""
        import json

        values = []
        for line in filter(None, read_or_empty(self.path, -1).split("\n")):
            try:
                values.append(json.loads(line))
            except ValueError:
                continue
        return values

    def replace(self, text: str) -> None:
        """Writes the file durably and in one step, or removes it if there is no text. The caller holds its lock."""
        if text:
            write_atomically(self.path, text.encode(errors="replace"))
        else:
            self.remove()

    def set_lines(self, lines: Iterable[str]) -> None:
        """Replaces the file with these lines, unless it has them already."""
        if (lines := list(lines)) != self.lines():
            self.replace("".join(line + "\n" for line in lines))

    def add_lines(self, lines: Iterable[str]) -> None:
        """Appends lines. Each break comes first, so that a line which a kill cut short spoils no other."""
        if text := "".join("\n" + line for line in lines):
            self.append(text)

    def overwrite(self, record: Record) -> None:
        """Writes a record without waiting for the disk, as a hook must. Failing is only a warning."""
        import json

        try:
            # Cut after writing, because ext4 flushes a file that was emptied first.
            with open(self.open(os.O_WRONLY), "wb") as file:
                file.write(json.dumps(record).encode())
                file.truncate()
        except OSError as error:
            warn(describe(error))

    def append(self, text: str) -> int:
        """Appends text in one write, so that it needs no lock, and returns the file's new size."""
        with open(self.open(os.O_WRONLY | os.O_APPEND), "ab") as file:
            file.write(text.encode(errors="replace"))
            return file.tell()

    def open(self, flags: int) -> int:
        """Returns a descriptor. The file is made if need be, closed to other users."""
        make_private_folder(os.path.dirname(self.path))
        return os.open(self.path, flags | os.O_CREAT, 0o600)

    def remove(self) -> None:
        remove(self.path)


def json_line(value: object) -> str:
    """Returns a value as one line of JSON, with its text unescaped so that a purge can search it."""
    import json

    return json.dumps(value, ensure_ascii=False)


class Lock:
    """Holds a lock that dies with its process. Entering returns False if another still has it after `seconds`."""

    def __init__(self, file: StateFile, seconds: float | None, *, pretend: bool) -> None:
        self.file, self.seconds, self.pretend = file, seconds, pretend

    def __enter__(self) -> bool:
        if self.pretend:
            return True
        import fcntl

        self.descriptor, start = self.file.open(os.O_RDWR), time.monotonic()
        while True:
            try:
                fcntl.flock(self.descriptor, fcntl.LOCK_EX | (0 if self.seconds is None else fcntl.LOCK_NB))
                return True
            except BlockingIOError:
                if time.monotonic() - start >= (self.seconds or 0):
                    return False
            time.sleep(0.01)

    def __exit__(self, *_: object) -> None:
        if not self.pretend:
            os.close(self.descriptor)
