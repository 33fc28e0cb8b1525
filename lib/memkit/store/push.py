"""Takes staged changes into the vault. Every step can be repeated, so a kill at any point loses nothing."""

import os
from functools import partial

from ..errors import MemkitError, describe
from ..files import BOM, decode
from ..memory import Memory, is_same_text, make_id
from ..state.stage import Change
from ..vault.layout import note_path, tombstone_path
from ..vault.note import Note, render, render_tombstone
from ..workspace import Workspace


class Push:
    """Writes `changes` into the vault, and removes those that it wrote. `waiting` then says why the rest stay."""

    def __init__(self, workspace: Workspace, changes: dict[str, Change]) -> None:
        self.workspace, self.index, self.vault = workspace, workspace.index, workspace.vault
        self.changes = changes
        self.waiting = self.index.outage
        self.paths: dict[str, str] = {}  # of the notes that it made, by id
        self.new: dict[str, str] = {}
        self.touched: list[str] = []

    def run(self) -> None:
        done: list[str] = []
        existing = self.index.ids_with_notes(list(self.changes))
        writable = {} if self.waiting else self.changes
        for memory_id, change in writable.items():
            try:
                notes = self.index.notes_of(memory_id) if memory_id in existing else []
                self.touched += [note.path for note in notes]
                write = self._purge if change.after.status == "purged" else self._apply
                write(change, notes)
                done.append(memory_id)
            except (OSError, MemkitError) as error:
                self.waiting = describe(error)
        try:
            self.vault.create(self.new)
        except (OSError, MemkitError) as error:
            self.waiting = describe(error)
            done = [memory_id for memory_id in done if memory_id not in self.paths]
        self.index.note_own_writes([*self.touched, *self.new])
        for memory_id in done:
            del self.changes[memory_id]
        if done:
            self.workspace.stage.save(self.changes)
        self.index.refresh_stage()

    def _purge(self, change: Change, notes: list[Memory]) -> None:
        # These get ids of their own, so that no machine takes them for the purged one.
        for other in self.index.reusing_id(change.after.id):
            self.vault.rewrite(other.path, partial(self._edited, Change(other, other), other))
            self.touched.append(other.path)
        if not any(note.status == "purged" for note in notes):
            path = tombstone_path(change.after.id)
            self.vault.create({path: render_tombstone(change.after, change.key)})
            self.touched.append(path)
        for note in notes:
            if note.status != "purged":
                self.vault.delete(note.path)

    def _apply(self, change: Change, notes: list[Memory]) -> None:
        memory = change.after
        while notes and notes[0].status == "purged":
            if change.before or memory.source != "explicit":
                return  # purged on another machine while this waited
            self.vault.delete(notes.pop(0).path)
        while notes and not change.before and not _is_same(notes[0], memory):
            # It was stored while the vault was away, under an id that an edited note has kept.
            memory = memory.but(id=make_id(memory.id, "salt"))
            notes = self.index.notes_of(memory.id)
        if notes:
            self.vault.rewrite(notes[0].path, partial(self._edited, change, notes[0]))
            if change.before and change.before.path and not memory.path:  # see Transaction.rename
                path = f"{os.path.dirname(notes[0].path)}/{os.path.basename(note_path(memory))}"
                self.paths[memory.id] = self.vault.rename(notes[0].path, path)
                self.touched.append(path)
            return
        path = note_path(memory)
        while path in self.new or os.path.lexists(self.vault.absolute(path)):
            if problem := self.index.problems().get(path):
                raise MemkitError(f"{self.vault.absolute(path)}: {problem}")
            path = f"{path[:-3]}-{make_id(path)[2:6]}.md"
        self.new[path] = render(memory)
        self.paths[change.after.id] = path

    def _edited(self, change: Change, indexed: Memory, data: bytes) -> bytes:
        where = self.vault.absolute(indexed.path)
        note = Note(decode(data, where), indexed.path)
        current = note.memory(os.stat(where).st_mtime)
        reusing = self.index.reusing_id(current.id) if current and current.id != indexed.id else []
        if not note.problem and any(other.path == indexed.path for other in reusing):  # its id is another file's
            note.header.set("id", indexed.id)
            return self._edited(change, indexed, _encoded(note, like=data))
        if note.problem or not current or current.id != indexed.id:
            raise MemkitError(f"{where} was not edited: {note.problem or 'it changed while we read it'}")
        wanted = change.applied_to(current)
        only_pins_id = change.before and vars(change.before) == vars(change.after)
        if vars(wanted) == vars(current) and not only_pins_id:
            return data
        note.edit(current, wanted)
        return _encoded(note, like=data)


def _encoded(note: Note, *, like: bytes) -> bytes:
    return (BOM if like.startswith(BOM) else b"") + str(note).encode()


def _is_same(one: Memory, other: Memory) -> bool:
    return one.project == other.project and is_same_text(one.text, other.text)
