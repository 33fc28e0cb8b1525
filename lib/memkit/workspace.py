"""Puts together one vault with its stage, index and state. Every operation takes such a workspace."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import cached_property

from .errors import MemkitError, UsageError, describe, warn
from .index.notes import NoteIndex
from .memory import FIELDS, IF_SET, SHARED, SHARED_ID, Memory, calendar_day, shorten
from .project import Project, Projects, checkout_root
from .project.links import Links
from .project.sightings import Sightings
from .relocation import state_of
from .settings import Settings
from .state.stage import Stage
from .state.usage import Usage
from .vault.folder import Vault
from .vault.layout import PROJECT_LINKS
from .vault.names import masked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    from .index.shared import SharedIndex
    from .index.turns import TurnIndex
    from .project.naming import Naming
    from .vault.shared import SharedFolder

    T = TypeVar("T")


HOOK_SECONDS, COMMAND_SECONDS = 0.15, 1.0  # that a read may spend on indexing shared notes


class Store:
    """Holds a folder of notes with its index."""

    vault: Vault
    index: NoteIndex
    is_shared = False

    def named(self, name: str) -> list[Memory]:
        """Returns the memories that an id, the start of one, or a note's path names."""
        paths = [name, name + ".md"] if "/" in name else []
        if name.endswith(".md"):
            paths.append(os.path.relpath(os.path.realpath(name), os.path.realpath(self.vault.root)))
        return (
            self.index.with_ids([name])
            or self.index.at_paths([masked(path) for path in paths])
            or self.index.with_id_like(name)
        )


class SharedStore(Store):
    """Holds the shared notes of the work tree that a workspace is in."""

    vault: SharedFolder
    index: SharedIndex
    is_shared = True

    def __init__(self, workspace: Workspace) -> None:
        from .index.shared import SharedIndex
        from .vault.shared import SharedFolder

        project = workspace.projects.current()
        self.vault = SharedFolder(workspace.checkout, project.name, workspace.settings, workspace.state)
        seconds = HOOK_SECONDS if workspace.deadline else COMMAND_SECONDS
        self.index = SharedIndex(
            workspace.index, self.vault, workspace.projects.links.with_sources(project.names), seconds
        )


class Workspace(Store):
    """Holds the person's vault. With `dry_run`, operations say what they would do, and change only the index."""

    def __init__(self, *, dry_run: bool = False, vault: str = "", folder: str = "") -> None:
        self.dry_run = dry_run
        self.by_agent = False  # an agent is writing without the user's approval; see store/trust.py
        self.agent_session = ""  # its session, if it could have chosen the working folder unasked
        self.settings = Settings()
        self._folder = folder
        self.deadline: float | None = None  # on time.monotonic(), for all remote layers together
        root = vault or self.settings.vault()
        self.state = state_of(root, dry_run=dry_run)
        self.cache = self.state.cache
        self.vault = Vault(root, self.settings, self.state)
        self.stage = Stage(self.state)
        self.index = NoteIndex(self.cache, self.vault, self.stage)
        self.usage = Usage(self.state)

    @property
    def is_mirrored(self) -> bool:
        return bool(self.settings.get("MEM0_URL"))

    @cached_property
    def shared(self) -> SharedStore | None:
        """Returns this work tree's shared notes, or None if it has none that can be read."""
        if not (self.checkout and os.path.lexists(folder := f"{self.checkout}/{SHARED}")):
            return None
        if os.path.islink(folder):
            warn(f"{folder} is a symbolic link, so it is not read; replace the link by a folder")
            return None
        self.shared = SharedStore(self)
        self.ask_shared(lambda shared: shared.index.open())
        return self.shared

    def ask_shared(self, ask: Callable[[SharedStore], T]) -> T | None:
        """Returns what `ask` finds in the shared notes, or None if there are none. A failure is only a warning."""
        try:
            return ask(self.shared) if self.shared else None
        except Exception as error:  # strangers write them, so no failure of theirs may cost the person's own
            warn(f"answering without the shared notes: {describe(error)}")
            self.shared = None
            return None

    @property
    def stores(self) -> list[Store]:
        """Returns the places from which memories are read: the vault, then the shared notes."""
        return [self, self.shared] if self.shared else [self]

    def store_of(self, memory: Memory) -> Store:
        return self.shared if memory.is_shared and self.shared else self

    def shared_note(self, memory: Memory) -> Memory | None:
        """Returns the shared note that a memory is, or that it was shared as, if that is in this work tree."""
        if memory.shared_as and not memory.is_shared:
            return self.ask_shared(lambda shared: shared.index.note_of(memory))
        return memory if memory.is_shared else None

    def as_seen(self, store: Store, memories: Iterable[Memory]) -> dict[str, Memory]:
        """Returns a store's memories as the person is shown them, by their ids in that store.

        A shared note replaces its author's copy. If the team has changed the note, the copy is left out, and the
        note is shown only when it is found itself.
        """
        if isinstance(store, SharedStore):
            return store.index.as_seen(memories)
        memories, seen = list(memories), {}
        copies = [memory for memory in memories if memory.shared_as]
        notes = self.ask_shared(lambda shared: shared.index.notes_shared_from(copies)) if copies else None
        for memory in memories:
            if not (note := notes and notes.get(memory.id)):
                seen[memory.id] = memory
            elif all(getattr(note, name) == getattr(memory, name) for name in ("text", "title", "status", "expires")):
                seen[memory.id] = self.against_code(note)
        return seen

    @cached_property
    def naming(self) -> Naming:
        from .project.naming import Naming

        return Naming(self.projects)

    def project(self, typed: str | None = None) -> Project:
        """Returns the project that was typed, or else the current one."""
        return self.projects.current() if typed is None else self.naming.chosen(typed)

    def is_off(self, typed: str | None = None) -> bool:
        """Says whether the user has turned memkit off in a project, or else in the current one."""
        if not self.state.times_off.exists():
            return False
        from .state.times_off import TimesOff

        return not TimesOff(self.state).projects().isdisjoint(self.project(typed).names)

    def upkeep_scope(self, typed: str | None = None) -> tuple[str, ...] | None:
        """Returns the names whose memories upkeep may change. Outside a repository it is None, meaning all."""
        return self.project(typed).names if typed is not None or self.project().is_repository else None

    @cached_property
    def projects(self) -> Projects:
        in_vault = []
        if self.state.links_copy.exists() or os.access(f"{self.vault.root}/{PROJECT_LINKS}", os.F_OK):
            from .vault.project_links import read_all  # most vaults have no links

            in_vault = read_all(self.vault, self.state)
        return Projects(self._folder, self.index.sizes(), Links(self.state, in_vault), Sightings(self.state))

    def recount_projects(self) -> None:
        """Tells `projects` how many memories each name has now, after notes have changed."""
        self.projects.sizes = self.index.sizes()
        self.projects.forget()

    def history(self) -> TurnIndex | None:
        """Returns the history index without bringing it up to date, or None if it has not been built."""
        if not os.path.exists(self.cache + "/history.db"):
            return None
        from .index.turns import TurnIndex
        from .state.sessions import Sessions

        index = TurnIndex(self.cache, Sessions(self.state), may_rebuild=False)
        index.lock_seconds = self.index.lock_seconds
        return index

    def find(self, name: str, *, purged: bool = False, or_shared: bool = False) -> Memory:
        """Returns the memory that an id, the start of one, or a note's path names.

        For a note that the person shared, that is their own copy.
        """
        name = name.encode(errors="replace").decode().strip()
        if not name:
            raise UsageError("the memory's id is empty")
        found = self.named(name)
        if self.shared and not any(memory.id == name for memory in found):
            self.shared.index.refresh()
            own = {memory.id for memory in found}
            theirs = self.shared.index.as_seen(self.shared.named(name.removesuffix(SHARED_ID)), or_muted=True)
            for note in (note for note_id, note in theirs.items() if own.isdisjoint((note_id, note.id))):
                found += self.index.with_ids([note.id]) if note.shared_as else [note]
        if len(found) > 1:
            raise MemkitError(f"{name} names several memories ({', '.join(m.id for m in found)}); give more of the id")
        if not found:
            fix = "mem list shows them" + (", and mem sync brings in those of Mem0" if self.is_mirrored else "")
            raise MemkitError(f"no memory has the id or path {name}; {self.index.outage or fix}")
        if found[0].status == "purged" and not purged:
            raise MemkitError(f"{found[0].id} was purged, and its text is gone")
        if found[0].is_shared and not or_shared:
            fix = "mem edit changes it for everyone, mem forget mutes it for you, and mem share --undo makes it yours"
            raise MemkitError(f"{found[0].id} is shared through the repository; {fix}")
        return found[0]

    def path_of(self, memory: Memory) -> str | None:
        return self.store_of(memory).vault.shown(memory.path) if memory.path else None

    @cached_property
    def checkout(self) -> str:
        """Returns the top of the current repository's work tree, or "" outside one."""
        is_repository = self.projects.current().is_repository
        return checkout_root(os.path.realpath(self.projects.folder or ".")) if is_repository else ""

    def note_checkout(self) -> None:
        """Records this checkout, so that `mem maintain` finds it from anywhere."""
        file = self.state.checkout_file(self.checkout)
        if self.checkout and not (self.dry_run or file.exists()):
            file.overwrite({"root": self.checkout})

    def against_code(self, memory: Memory) -> Memory:
        """Returns a copy with `gone` and `renamed` set from git's last report, where the disk still agrees with it."""
        if memory.gone or memory.renamed or not (moves := self.store_of(memory).index.moves_of(memory)):
            return memory
        here = self.checkout if memory.project in self.projects.current().names else ""
        found = {}
        for checked, name, place, now in moves:
            root = here or checked
            is_missing = os.path.exists(checked + "/.git") and not os.path.lexists(f"{root}/{place}")
            if is_missing and (root == checked or not now or os.path.lexists(f"{root}/{now}")):
                found[name] = now
        return memory.but(
            paths=tuple(dict.fromkeys(found.get(path) or path for path in memory.paths)),
            gone=tuple(name for name, now in found.items() if not now),
            renamed=tuple((name, now) for name, now in found.items() if now),
        )

    def stale(self, memory: Memory) -> list[str]:
        """Returns the reasons why a memory may no longer hold."""
        reasons = [f"expired after {memory.expires}"] if memory.is_expired else []
        if memory.expires and not calendar_day(memory.expires):
            reasons.append(f"its expires, {shorten(memory.expires, 40)!r}, is not a date such as 2027-01-31")
        return reasons + [f"{name} is gone" for name in self.against_code(memory).gone]

    def as_json(self, memory: Memory) -> dict[str, Any]:
        """Returns the fields that --json and MCP show of a memory."""
        memory = self.against_code(memory)
        data = {name: getattr(memory, name) for name, field in FIELDS.items() if field.json}
        data.update((name, None) for name in list(data) if data[name] == "" and FIELDS[name].json == IF_SET)
        return {**data, "path": self.path_of(memory), "shared": memory.is_shared, "stale": self.stale(memory)}
