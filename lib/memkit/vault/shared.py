"""Reads a repository's folder of shared notes. Anyone who can commit writes there, so it is trusted little."""

from __future__ import annotations

import os
from collections.abc import Mapping
from itertools import islice

from ..errors import MemkitError
from ..memory import FIELDS, HEADER_LISTS, SHARED, Memory, today
from ..settings import Settings
from ..state.folder import State
from .folder import Vault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .note import Note

README = f"{SHARED}/README.md"
MAX_ENTRIES, MAX_FOLDERS, MAX_BYTES = 5_000, 100, 10_000_000
MAX_NOTE_BYTES, MAX_NOTE_TRIGGERS, MAX_TRIGGER = 100_000, 100, 500
MAX_NOTE_SECONDS = 0.25  # of processor time, which is many times what the largest ordinary note takes
PERSONAL = {name: field.default for name, field in FIELDS.items() if field.personal}  # as a shared note has them


def is_inside(path: str) -> bool:
    """Says whether a path or glob stays in its repository, whichever of its alternatives is taken."""
    choices = path.replace("\\", "/").replace("{", ",").replace("[[", ",").replace("}", "").split(",")
    return not any(choice.strip().startswith(("/", "~")) or ".." in choice.strip(" ]").split("/") for choice in choices)


class SharedFolder(Vault):
    """Reads and writes .memkit/. Its paths start at the top of a work tree."""

    top = SHARED

    def __init__(self, checkout: str, project: str, settings: Settings, state: State) -> None:
        super().__init__(checkout, settings, state)
        self.project, self.is_default = project, False

    def memory_in(self, note: Note, modified: float) -> Memory | None:
        """Reads a note against a timer, since a text can be made to keep a regular expression busy for minutes."""
        import signal

        def refuse(*_: object) -> None:
            raise MemkitError(f"it takes longer to read than the limit of {MAX_NOTE_SECONDS} s; shorten it")

        signal.signal(signal.SIGVTALRM, refuse)
        signal.setitimer(signal.ITIMER_VIRTUAL, MAX_NOTE_SECONDS)
        try:
            memory = note.memory(modified)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        return memory and self.admitted(memory)

    def admitted(self, memory: Memory) -> Memory | None:
        """Returns a note's memory limited to this repository, and never critical. Refuses too many triggers."""
        if memory.status == "purged" or memory.path.lower() == README.lower():
            return None
        lengths = [len(trigger) for name in HEADER_LISTS for trigger in getattr(memory, name)]
        if len(lengths) > MAX_NOTE_TRIGGERS or max(lengths, default=0) > MAX_TRIGGER:
            limit = f"{MAX_NOTE_TRIGGERS} triggers of {MAX_TRIGGER} characters each"
            raise MemkitError(f"it is past the limit of {limit}; remove or shorten some")
        return memory.but(
            **PERSONAL,
            project=self.project,
            importance="high" if memory.importance == "critical" else memory.importance,
            paths=tuple(filter(is_inside, (path.removeprefix("/") for path in memory.paths))),
            created=min(memory.created, today()),
            updated=min(memory.updated, today()),
        )

    def check_size(self, size: int) -> None:
        if size > MAX_NOTE_BYTES:
            raise MemkitError(f"it is larger than the limit of {MAX_NOTE_BYTES:,} bytes; split it")

    def check_limits(self, written: Mapping[str, str]) -> None:
        """Refuses a folder that is too large, or would be with these files. It looks no further than the limits."""
        sizes = {self.absolute(path): len(text.encode()) for path, text in written.items()}
        folders = [self.absolute(SHARED)] if os.path.isdir(self.absolute(SHARED)) else []
        for folder in islice(folders, MAX_FOLDERS):
            with os.scandir(folder) as entries:
                for entry in islice(entries, max(MAX_ENTRIES + 1 - len(sizes), 0)):
                    folders += [entry.path] if entry.is_dir(follow_symlinks=False) else []
                    sizes.setdefault(entry.path, entry.stat(follow_symlinks=False).st_size)
        for what, count, limit in (
            ("files", len(sizes), MAX_ENTRIES),
            ("folders", len(folders), MAX_FOLDERS),
            ("bytes", sum(size for size in sizes.values() if size <= MAX_NOTE_BYTES), MAX_BYTES),
        ):
            if count > limit:
                holds = "would hold" if written else "holds"
                raise MemkitError(f"{self.shown(SHARED)} {holds} more {what} than the limit of {limit:,}; remove some")

    def read(self, path: str) -> tuple[bytes, os.stat_result]:
        self.check_size(os.lstat(self.absolute(path)).st_size)
        data, status = self._read(path)
        if b"\n<<<<<<< " in b"\n" + data and b"\n>>>>>>> " in data:
            raise MemkitError("it holds both sides of a merge; resolve the conflict")
        return data, status

    def outage(self) -> str:
        return ""

    def open_in_obsidian(self) -> list[str]:
        return []

    def make_folder(self, folder: str) -> None:
        if linked := self._link_problem(folder):
            raise MemkitError(linked)
        os.makedirs(self.absolute(folder), exist_ok=True)
