"""One vault with the stage, index and state that belong to it. Every operation takes one."""

from __future__ import annotations

import os
import zlib

from .errors import MemkitError, UsageError
from .index.notes import NoteIndex
from .project import Project, named, of_folder
from .settings import Settings, cache_home, default_vault, state_home
from .stage.changes import Stage
from .usage import Usage
from .vault.folder import Vault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .memory import Memory


def _key(vault: str) -> str:
    """Names a vault's state and cache. The default vault's does not change when the home folder moves."""
    real = os.path.realpath(vault)
    if vault == default_vault() or real == os.path.realpath(default_vault()):
        return "default"
    path = os.fsencode(real)
    return f"{zlib.crc32(path):08x}{zlib.adler32(path):08x}"  # hashlib would cost a recall 2 ms


class Workspace:
    """With `dry_run`, operations report what they would do, and change nothing but the index."""

    def __init__(self, *, dry_run: bool = False, vault: str = "", folder: str = "") -> None:
        self.dry_run = dry_run
        self.settings = Settings()
        self.folder = folder  # the working folder; "" for the process's own
        self.deadline: float | None = None  # on time.monotonic(), for all remote layers together
        root = vault or self.settings.vault()
        name = "vaults/" + _key(root)
        self.state, self.cache = f"{state_home()}/{name}", f"{cache_home()}/{name}"
        self.vault = Vault(root, self.settings, self.state)
        self.stage = Stage(self.state)
        self.index = NoteIndex(self.cache, self.vault, self.stage)
        self.usage = Usage(self.state, read_only=dry_run)
        self._projects: dict[str | None, Project] = {}

    def project(self, name: str | None = None) -> Project:
        """The named project, or the working folder's."""
        if name is not None and not name.strip():
            raise UsageError("the project's name is empty; leave it out for the current project")
        if name not in self._projects:
            record = not self.dry_run
            try:
                found = named(name, record=record) if name else of_folder(self.folder or os.getcwd(), record=record)
            except FileNotFoundError:  # the working folder was removed
                found = Project("")
            self._projects[name] = found
        return self._projects[name]

    def find(self, name: str, *, purged: bool = False) -> Memory:
        """The memory that an id, the start of one, or a note's path names. Refresh the index first."""
        name = name.encode(errors="replace").decode().strip()
        if not name:
            raise UsageError("the memory's id is empty")
        inside = (
            os.path.relpath(os.path.realpath(name), os.path.realpath(self.vault.root)) if name.endswith(".md") else name
        )
        prefixes = (name, "m-" + name)
        found = (
            self.index.select_fresh("live AND id = ?", (name,))
            or self.index.select_fresh(
                "live AND id IN (SELECT id FROM memories WHERE n IN (SELECT n FROM files WHERE path IN (?, ?, ?)))",
                (name, name + ".md", inside),
            )
            or self.index.select_fresh(
                "live AND (id BETWEEN ? AND ? OR id BETWEEN ? AND ?) LIMIT 4",
                [bound for prefix in prefixes for bound in (prefix, prefix + "~")],
            )
        )
        if len(found) > 1:
            raise MemkitError(f"{name} names several memories ({', '.join(m.id for m in found)}); give more of the id")
        if not found:
            fix = "mem list shows them" + ", and mem sync brings in those of Mem0" * bool(self.settings.get("MEM0_URL"))
            raise MemkitError(f"no memory has the id or path {name}; {self.index.outage or fix}")
        if found[0].status == "purged" and not purged:
            raise MemkitError(f"{found[0].id} was purged, and its text is gone")
        return found[0]

    def path_of(self, memory: Memory) -> str | None:
        return self.vault.absolute(memory.path) if memory.path else None

    def as_json(self, memory: Memory) -> dict[str, Any]:
        """The fields that --json and MCP give for a memory."""
        always = ("id", "text", "title", "category", "importance", "source", "cues", "context", "created", "updated")
        optional = ("project", "status", "kind", "mem0_id", "session", "evidence", "supersedes")
        return {
            **{name: getattr(memory, name) for name in always},
            **{name: getattr(memory, name) or None for name in optional},
            "tags": list(memory.tags),
            "path": self.path_of(memory),
        }
