"""A repository's folder of shared notes. Anyone who can commit writes there, so little of it is believed."""

from __future__ import annotations

import os

from ..errors import MemkitError
from ..memory import SHARED, Memory, today
from ..settings import Settings
from ..state.folder import State
from .folder import Vault

README = f"{SHARED}/README.md"
MAX_ENTRIES, MAX_BYTES = 5_000, 10 << 20
# These mean something only in one person's vault.
PERSONAL = dict.fromkeys(
    ("mem0_id", "session", "evidence", "supersedes", "imported_from", "imported_place", "also_in", "import_checksum"),
    "",
)


class SharedFolder(Vault):
    """Its paths start at the top of a work tree."""

    top, max_entries = SHARED, MAX_ENTRIES

    def __init__(self, checkout: str, project: str, settings: Settings, state: State) -> None:
        super().__init__(checkout, settings, state)
        self.project, self.is_default = project, False
        self._bytes_read = 0

    def admitted(self, memory: Memory) -> Memory | None:
        if memory.status == "purged" or memory.path.lower() == README.lower():
            return None
        dates = {"created": min(memory.created, today()), "updated": min(memory.updated, today())}
        return memory.but(project=self.project, **PERSONAL, **dates)

    def read(self, path: str) -> tuple[bytes, os.stat_result]:
        if self._bytes_read > MAX_BYTES:
            raise MemkitError(f"the shared notes before it are larger than the limit of {MAX_BYTES:,} bytes")
        data, status = super().read(path)
        self._bytes_read += len(data)
        if b"\n<<<<<<< " in b"\n" + data and b"\n>>>>>>> " in data:
            raise MemkitError("it holds both sides of a merge; resolve the conflict")
        return data, status

    def outage(self) -> str:
        return ""

    def open_in_obsidian(self) -> list[str]:
        return []

    def make_folder(self, folder: str) -> None:
        if linked := self._linked(folder):
            raise MemkitError(linked)
        os.makedirs(self.absolute(folder), exist_ok=True)
