"""The one write path: changes are staged together, then pushed to the vault and to Mem0."""

from __future__ import annotations

from .errors import MemkitError, counted, warn
from .files import Lock
from .index.database import marks
from .memory import Memory, content_key, make_id, today
from .push import Push
from .stage.changes import Change
from .vault.layout import note_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .workspace import Workspace


class Transaction:
    """Holds the vault's write lock, with a fresh index. Leaving without an error stages every change in one step.

        with Transaction(workspace) as transaction:
            transaction.update(workspace.find(name), importance="high")

    Text must have been through `draft.clean`. Afterwards, `waiting` says why any change is still only staged.
    """

    def __init__(self, workspace: Workspace, *, push_to_mem0: bool = True) -> None:
        self.workspace, self.index, self.vault = workspace, workspace.index, workspace.vault
        self.push_to_mem0 = push_to_mem0
        self.lock = Lock(workspace.state + "/lock")
        self.changes: dict[str, Change] = {}
        self.changed: dict[str, Memory] = {}  # what this transaction did, as the memories now are
        self.added: dict[str, str] = {}  # ids by content key
        self.paths: dict[str, str] = {}
        self.waiting = ""

    def __enter__(self) -> Transaction:
        if self.workspace.dry_run:
            self.index.refresh()
            self.changes = {**self.workspace.stage.load(), **self.changes}
            return self
        self.lock.__enter__()
        try:
            self.index.refresh()
            self.changes = self.workspace.stage.load()
            self._push()
        except BaseException:
            self.lock.__exit__()
            raise
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if self.workspace.dry_run:
            self.waiting = self.vault.unwritable() if self.changed else ""
            return
        try:
            if not error and self.changed:
                self.mirror_later(list(self.changed.values()))
                self.workspace.stage.save(self.changes)
                self._push()
        finally:
            self.lock.__exit__()
        if not error and self.push_to_mem0:
            if self.waiting:
                warn(f"{counted(len(self.changes), 'change')} staged, not yet in the vault: {self.waiting}")
            if self.workspace.settings.get("MEM0_URL"):
                from .mirror.push import push_waiting

                push_waiting(self.workspace, len(self.changed))

    def get(self, memory_id: str) -> Memory | None:
        return self.changed.get(memory_id) or self.index.get(memory_id)

    def is_staged(self, memory_id: str) -> bool:
        return bool(self.waiting) and memory_id in self.changes

    def outcome(self, memory: Memory) -> Memory:
        """After leaving: the memory with the path that it got, or in a dry run would get."""
        memory = self.changed.get(memory.id, memory)
        if self.workspace.settings.get("MEM0_URL") and not self.workspace.dry_run:
            memory = self.index.get(memory.id) or memory
        if memory.path or memory.status == "purged" or self.is_staged(memory.id):
            return memory
        return memory.but(path=self.paths.get(memory.id) or note_path(memory))

    def with_key(self, keys: list[str]) -> Memory | None:
        """The memory with one of these content keys, or the tombstone of one; a recalled one first."""
        found = [self.changed[self.added[key]] for key in keys if key in self.added]
        where = f"live AND (key IN ({marks(keys)}) OR (id = ? AND status = 'purged'))"
        found = found or [
            self.changed.get(known.id, known) for known in self.index.select_fresh(where, [*keys, keys[0]])
        ]
        return min(
            found, key=lambda memory: (memory.status == "purged", not memory.recallable, memory.id), default=None
        )

    def add(self, memory: Memory, key: str) -> Memory:
        self.added[key] = memory.id
        self.changes[memory.id] = Change(None, memory)
        self.changed[memory.id] = memory
        return memory

    def update(self, memory: Memory, *, touch: bool = True, **fields: Any) -> Memory:
        """Change fields, and with `touch` the date. If none differs, the same object comes back."""
        memory = self.changed.get(memory.id, memory)
        if all(getattr(memory, name) == value for name, value in fields.items()):
            return memory
        if problem := memory.path and self.index.problems().get(memory.path):
            raise MemkitError(f"{self.vault.absolute(memory.path)} was not edited: {problem}")
        after = memory.but(**{"updated": max(today(), memory.updated) if touch else memory.updated, **fields})
        earlier = self.changes.get(memory.id)
        self.changes[memory.id] = Change(earlier.before if earlier else memory, after)
        self.changed[memory.id] = after
        return after

    def purge(self, memory: Memory) -> None:
        gone = Memory(id=memory.id, status="purged", mem0_id=memory.mem0_id)
        key = content_key(memory.project, memory.text) if memory.text else ""
        self.changes[memory.id] = Change(None, gone, key)
        self.changed[memory.id] = gone

    def free_id(self, key: str) -> str:
        """A new memory's id: its content key, salted until no other memory has it."""
        while self.get(key):
            key = make_id(key, "salt")
        return key

    def mirror_later(self, memories: list[Memory]) -> None:
        """Note that Mem0 must catch up with these."""
        if self.push_to_mem0 and self.workspace.settings.get("MEM0_URL"):
            from .mirror.ledger import Ledger

            Ledger(self.workspace.state).enqueue(memories)

    def _push(self) -> None:
        if self.changes:
            push = Push(self.workspace, self.changes)
            push.run()
            self.waiting = push.waiting
            self.paths.update(push.paths)
