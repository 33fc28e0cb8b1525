"""Stages changes to memories together, and then pushes them to the vault."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence

from ..errors import MemkitError
from ..memory import Memory, content_key, is_same_text, make_id, today
from ..state.stage import Change
from ..state.stored import note_by_agent
from ..vault.layout import id_part, is_note_path, note_path
from ..workspace import Workspace
from . import trust
from .push import Push

# The fields of a memory that no longer goes with the files that it was imported from.
NOT_IMPORTED = {"source": "explicit", "imported_from": "", "imported_place": "", "also_in": "", "import_checksum": ""}


class Transaction:
    """Holds the notes' lock, with a fresh index. Leaving without an error stages every change in one step.

        with Transaction(workspace) as transaction:
            transaction.update(workspace.find(name), importance="high")
        finish(transaction)

    Text must have been through `secrets.clean`. Afterwards, `waiting` says why any change is still only staged.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.index, self.vault = workspace, workspace.index, workspace.vault
        self.lock = workspace.state.lock("notes")
        self.changes: dict[str, Change] = {}
        self.changed: dict[str, Memory] = {}  # what this transaction did, as the memories now are
        self.news: list[Memory] = []  # the changes that Mem0 must be sent
        self.added: dict[str, list[str]] = {}  # ids by content key
        self.reworded: list[Memory] = []  # as they were before
        self.has_erased = False  # the index's free pages may hold text that must go
        self.paths: dict[str, str] = {}
        self.waiting = ""

    def __enter__(self) -> Transaction:
        self.lock.__enter__()
        try:
            self.index.refresh()
            self.changes = {**self.workspace.stage.load(), **self.changes}  # a dry run enters again
            self._push()
        except BaseException:
            self.lock.__exit__()
            raise
        return self

    def __exit__(self, error: object, *_: object) -> None:
        try:
            if self.workspace.dry_run:
                self.waiting = self.vault.unwritable() if self.changed else ""
            elif not error:
                if self.news and self.workspace.is_mirrored:
                    from ..state.mirror import MirrorState

                    MirrorState(self.workspace.state).enqueue(self.news)  # first, so that no kill can hide a change
                if self.reworded:
                    from ..state.earlier_texts import keep_texts

                    keep_texts(self.workspace.state, self.reworded)
                if self.changed:
                    new = [self.changed[memory_id] for ids in self.added.values() for memory_id in ids]
                    self.workspace.projects.note_memories({memory.project for memory in new})
                    if new and self.workspace.by_agent:
                        note_by_agent(self.workspace.state, self.workspace.agent_session, [one.id for one in new])
                    self.workspace.stage.save(self.changes)
                    self._push()
                if self.has_erased:
                    self.index.scrub()
        finally:
            self.lock.__exit__()

    def get(self, memory_id: str) -> Memory | None:
        return self.changed.get(memory_id) or self.index.get(memory_id)

    def is_staged(self, memory_id: str) -> bool:
        return bool(self.waiting) and memory_id in self.changes

    def with_text(self, scopes: Sequence[str], text: str) -> Memory | None:
        """Returns the memory with this text in one of these projects, a recalled one first, or else its tombstone."""
        keys = [content_key(scope, text) for scope in self.workspace.projects.links.with_sources(scopes)]
        added = (self.changed[memory_id] for key in keys for memory_id in self.added.get(key, ()))
        indexed = (self.changed.get(known.id, known) for known in self.index.with_keys(keys, or_tombstone=keys[0]))
        found = [
            memory
            for memory in (*added, *indexed)
            if memory.status == "purged" or (is_same_text(memory.text, text) and memory.project in scopes)
        ]
        return min(found, key=lambda one: (one.status == "purged", not one.recallable, one.id), default=None)

    def _record(self, change: Change, *, is_news: bool = True) -> Memory:
        # Mem0 need not hear of a change (`is_news`) that only writes down the memory's id or its mem0_id.
        if self.workspace.by_agent and is_news:
            trust.check(self.workspace, self.get(change.after.id), change.after)
        self.changes[change.after.id], self.changed[change.after.id] = change, change.after
        self.news += [change.after] if is_news else []
        return change.after

    def add(self, memory: Memory) -> Memory:
        self.added.setdefault(content_key(memory.project, memory.text), []).append(memory.id)
        return self._record(Change(None, memory))

    def update(self, memory: Memory, *, touch: bool = True, **fields: object) -> Memory:
        """Changes fields, and with `touch` the date. If none differs, the same object comes back."""
        memory = self.changed.get(memory.id, memory)
        if all(getattr(memory, name) == value for name, value in fields.items()):
            return memory
        if problem := memory.path and self.index.problems().get(memory.path):
            raise MemkitError(f"{self.vault.shown(memory.path)} was not edited: {problem}")
        after = memory.but(**{"updated": max(today(), memory.updated) if touch else memory.updated, **fields})
        earlier = self.changes.get(memory.id)
        self._record(Change(earlier.before if earlier else memory, after), is_news=fields.keys() != {"mem0_id"})
        return self.note_rewording(memory, after) if touch else after

    def note_rewording(self, before: Memory, after: Memory) -> Memory:
        """Keeps a memory's old text so that it can be restored, unless that holds what was purged."""
        if (before.text, before.title) == (after.text, after.title):
            return after
        from .traces import Eraser

        eraser, old = Eraser(self.workspace, self.index.purges()), f"{before.text}\n{before.title}"
        if eraser.erased(old, before.project) != old:
            return self.rename(after)
        self.reworded += [before] if before.text != after.text else []
        return after

    def rename(self, memory: Memory) -> Memory:
        """Names a note anew after its title, also in the links to it, since the old name repeats an erased text."""
        self.has_erased = True
        old, new = (os.path.basename(note_path(each))[:-3] for each in (memory, memory.but(path="")))
        if old == new or not old.endswith("-" + id_part(memory.id)):  # the user chose any other name
            return memory
        problems = self.index.problems()
        for indexed in list(self.index.with_links()):
            other = self.changed.get(indexed.id, indexed)
            links = tuple(link.replace(old, new) for link in other.links)
            texts = {name: getattr(other, name).replace(old, new) for name in ("text", "context")}
            if other.path not in problems and trust.may_change(self.workspace, other):
                self.update(other, touch=False, links=links, **texts)
        return self.update(memory, touch=False, path="")

    def pin_id(self, memory: Memory) -> None:
        """Writes down the id of a hand-written note, where that can be done. Until then a rename changes it."""
        if memory.id != make_id("path", memory.path) or memory.id in self.changes or self.vault.unwritable():
            return
        if os.access(self.vault.absolute(memory.path), os.W_OK) and memory.path not in self.index.problems():
            self._record(Change(memory, memory), is_news=False)

    def purge(self, memory: Memory, key: str = "") -> None:
        """Replaces a memory with a tombstone that has its `traces`. `key` is its content key, if it has no text."""
        key = content_key(memory.project, memory.text) if memory.text else key
        gone = Memory(
            id=memory.id, status="purged", mem0_id=memory.mem0_id, purged_at=memory.purged_at, traces=memory.traces
        )
        self._record(Change(None, gone, key))

    def write_files(self, files: Mapping[str, str | Callable[[bytes], bytes]], removed: Iterable[str] = ()) -> None:
        """Writes pages, and notes from another machine or vault. A text is a new file, and a function an edit.

        New files come first and removals last, so that a kill leaves a text twice rather than not at all.
        """
        if self.workspace.dry_run:
            return
        paths = list(files)
        self.vault.create({path: text for path, text in files.items() if isinstance(text, str)})
        for path, edit in files.items():
            if not isinstance(edit, str):
                self.vault.rewrite(path, edit)
        for path in removed:
            self.vault.delete(path)
            paths.append(path)
        self.index.note_own_writes([path for path in paths if is_note_path(path)])

    def free_id(self, key: str) -> str:
        """Returns a new memory's id: its content key, salted until no other memory has it."""
        while self.get(key):
            key = make_id(key, "salt")
        return key

    def _push(self) -> None:
        if self.changes and not self.workspace.dry_run:
            push = Push(self.workspace, self.changes)
            push.run()
            self.waiting = push.waiting
            self.paths.update(push.paths)
