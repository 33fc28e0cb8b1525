"""Makes a memory and its rows in Mem0 agree. The note wins over our own row, and another client's row over the note."""

from __future__ import annotations

from typing import Any

from ..external.mem0 import REMOVED, Mem0, Row, copy_id
from ..memory import Memory, make_id
from ..secrets import clean
from ..state.mirror import MirrorState
from .mem0_rows import fields_of, metadata


def is_theirs(row: Row, memory: Memory) -> bool:
    """Says whether a row is another client's, and the memory only a copy of it."""
    is_copy = memory.source == "import" or memory.id == copy_id(row.id)
    return is_copy and not (row.note_id or row.field("obsidian_ref"))


def text_digest(text: str) -> str:
    return make_id(text)[2:]


class RowPlan:
    """Works out what to change, and sends nothing until `send`. `last_seen` is the `digest` of the last plan sent."""

    def __init__(self, memory: Memory, rows: list[Row], last_seen: str | None) -> None:
        self.memory = memory
        self.digest = metadata(memory)["digest"]
        self.changes: dict[str, Any] = {}  # to the note
        self.adds = False
        self.update: tuple[str, str, dict[str, Any] | None] | None = None  # a row's id, text and metadata
        self.rival: Row | None = None  # another client's row, if we cannot tell whether it or the note has changed
        self.both_changed = False
        self.is_held_back = False  # another machine removed its row, and the reason has not reached this vault yet

        unwanted = [row for row in rows if memory.status == "purged" or row.text == REMOVED]
        theirs = [row for row in rows if row not in unwanted and is_theirs(row, memory)]
        ours = sorted((row for row in rows if row not in unwanted + theirs), key=lambda row: row.id)
        if source := next((row for row in theirs if row.id == memory.mem0_id), None):
            self._compare_with_theirs(source, last_seen)
        elif theirs and memory.status == "archived" and not memory.mem0_id and not theirs[0].expired:
            self.changes.update(status="", mem0_id=theirs[0].id)  # we archived it, and its life was extended since
            self._compare_with_theirs(theirs[0], text_digest(memory.text))
        elif not memory.recallable:
            self.changes["mem0_id"] = ""
        elif ours:
            kept = ours.pop(0)  # the lowest id, so that two machines agree without talking to each other
            self.changes["mem0_id"], wanted = kept.id, metadata(memory)
            if kept.text != memory.text or any(kept.metadata.get(name) != value for name, value in wanted.items()):
                self.update = kept.id, memory.text, wanted
        else:
            self.adds = True
        self.deletes = unwanted + ours
        self.changes = {name: value for name, value in self.changes.items() if getattr(memory, name) != value}

    def _compare_with_theirs(self, row: Row, last_seen: str | None) -> None:
        memory, text = self.memory, (fields_of(row) or {}).get("text", self.memory.text)
        self.digest = text_digest(text)
        if not self.changes and not memory.recallable:
            self.digest = last_seen or ""  # the two are compared again once the note is recalled
        elif row.expired:
            self.changes.update(status="archived", mem0_id="")
        elif text == memory.text:
            pass
        elif last_seen == self.digest:
            self.update, self.digest = (row.id, memory.text, None), text_digest(memory.text)  # the user's own edit
        else:
            self.changes["text"] = text
            self.rival = None if last_seen == text_digest(memory.text) else row

    @property
    def is_due(self) -> bool:
        return bool(self.adds or self.update or self.deletes or (self.changes and self.memory.text))

    def counts(self) -> dict[str, int]:
        return {
            "added": int(self.adds),
            "updated": int(bool(self.update)),
            "duplicates deleted" if self.memory.recallable else "deleted": len(self.deletes),
            "followed": int(bool(self.changes.keys() - {"mem0_id"})),
        }

    def consult_history(self, server: Mem0, removed_here: set[str]) -> None:
        """Asks Mem0 whether a missing row was deleted on purpose, and whether a note has its row's earlier text."""
        memory = self.memory
        if self.rival:
            earlier = (clean(text).strip() for text in server.history(self.rival.id) if text)
            self.both_changed = memory.text not in earlier
        if self.adds and memory.mem0_id and memory.mem0_id not in removed_here:
            history = server.history(memory.mem0_id)
            if REMOVED in history:
                self.adds, self.is_held_back = False, True
            elif None in history and memory.id == copy_id(memory.mem0_id):
                self.adds, self.changes = False, {"status": "archived", "mem0_id": ""}

    def send(self, server: Mem0, mirror: MirrorState, tries: int = 1) -> None:
        if self.adds:
            self.changes["mem0_id"] = server.add(self.memory.text, metadata(self.memory), tries)
        if self.update:
            server.update(*self.update)
        for row in self.deletes:
            if row.text != REMOVED:  # otherwise another machine began this removal
                mirror.state.mem0_removed.add_lines([row.id])
            server.delete(row.id)
