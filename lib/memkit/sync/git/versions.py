"""Merges what two machines did to the notes, memory by memory, so that nothing either wrote is lost."""

from __future__ import annotations

import time
from collections import Counter

from ...memory import AWAITING_REVIEW, Memory, content_key, is_same_text, make_id
from ...state.stage import Change
from ...vault.copies import is_purged
from ...vault.layout import NOT_MEMORIES, TOMBSTONE, original_path, tombstone_path
from ...vault.note import Note, render

Texts = dict[str, str]  # by path
BOM = "\ufeff"
BY_HAND = ("text", "extra")  # the fields in which only a person can join two edits


class Version:
    """Holds one machine's file. `key` is its memory's id, which outlives a move, or for any other file its path."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text
        note = self.note()
        self.type = note.header.get("type")
        self.id = "" if self.type in (TOMBSTONE, *NOT_MEMORIES) else note.id()
        self.key = self.id if self.id and original_path(path) == path else path

    def note(self) -> Note:
        return Note(self.text.removeprefix(BOM), self.path)

    def memory(self) -> Memory | None:
        note = self.note()
        return note.memory(time.time()) if self.id and not note.problem else None

    def edited(self, old: Memory, new: Memory) -> str:
        note = self.note()
        note.edit(old, new)
        return (BOM if self.text.startswith(BOM) else "") + str(note)


def merge(base: Texts, ours: Texts, theirs: Texts) -> Texts:
    """Returns the files that take the place of these. Each side lists only the paths on which the three differ."""
    sides = [[Version(path, text) for path, text in sorted(side.items())] for side in (base, ours, theirs)]
    repeated = {key for side in sides for key, count in Counter(each.key for each in side).items() if count > 1}
    by_key = [{each.path if each.key in repeated else each.key: each for each in side} for side in sides]
    kept: list[Version] = []
    for key in sorted({key for side in by_key for key in side}):
        kept += _merged(*(side.get(key) for side in by_key))
    purged = {version.path: version.note().header.get("key") for version in kept if version.type == TOMBSTONE}
    files: Texts = {}
    for version in sorted(kept, key=lambda version: theirs.get(version.path) != version.text):
        tombstone = tombstone_path(version.id)
        memory = version.note().memory(0) if tombstone in purged else None
        if not (memory and is_purged(memory, purged[tombstone])):
            taken = files.get(version.path, version.text) != version.text
            files[_copy_path(version) if taken else version.path] = version.text
    return files


def _copy_path(version: Version) -> str:
    """Names a conflict copy after its content, so that merging again makes no second one."""
    return f"{original_path(version.path)[:-3]} (conflicted copy {make_id(version.text)[2:10]}).md"


def _merged(base: Version | None, ours: Version | None, theirs: Version | None) -> list[Version]:
    if not (ours and theirs):  # an edit or a move beats a deletion
        left = ours or theirs
        return [left] if left and not (base and (left.path, left.text) == (base.path, base.text)) else []
    path = ours.path if base and base.path == theirs.path else theirs.path
    if ours.text == theirs.text or (base and base.text == ours.text) or ours.type == theirs.type == TOMBSTONE:
        return [Version(path, theirs.text)]
    if base and base.text == theirs.text:
        return [Version(path, ours.text)]
    if joined := _joined(base, ours, theirs):
        return [Version(path, joined)]
    return [Version(path, theirs.text), Version(_copy_path(ours), ours.text)]


def _joined(base: Version | None, ours: Version, theirs: Version) -> str:
    """Returns one note with both sides' changes, or "" if only a person can join them."""
    mine, other = ours.memory(), theirs.memory()
    if not (mine and other):
        return ""
    was = base and base.memory()
    memory = _fields(was or _as_first_stored(mine, other), mine, other)
    if not memory:
        return ""
    # With the fields made equal, what still differs is the user's own: properties, comments and sections.
    plain = _lines(base.edited(was, memory) if base and was else render(memory.but(extra="")))
    texts = theirs.edited(other, memory), ours.edited(mine, memory)
    for text, rival in (texts, texts[::-1]):
        if not (_lines(rival) - plain - _lines(text) or (plain - _lines(rival)) & _lines(text)):
            return text
    return ""


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.removeprefix(BOM).split("\n")} - {""}


def _as_first_stored(mine: Memory, other: Memory) -> Memory:
    """Returns a merge base for a memory that both machines stored, made of the values that should lose.

    Those are the original text, a status that awaits review, and an automatic source.
    """
    firsts = [each for each in (mine, other) if content_key(each.project, each.text) == each.id]
    first = firsts[0] if firsts and is_same_text(firsts[0].text, firsts[-1].text) else Memory()
    status = next((each.status for each in (mine, other) if each.status in AWAITING_REVIEW), "")
    source = next((each.source for each in (mine, other) if each.source != "explicit"), "")
    return Memory(text=first.text, project=first.project, status=status, source=source)


def _fields(was: Memory, mine: Memory, other: Memory) -> Memory | None:
    """Merges the fields. Lists are united; otherwise the later edit wins, and on the same day the first pushed."""
    for name in BY_HAND:
        if len({" ".join(getattr(each, name).split()) for each in (was, mine, other)}) == 3:
            return None
    older, newer = sorted((mine, other), key=lambda memory: memory.updated)
    memory = Change(was, newer).applied_to(older)
    if len({mine.context, other.context} - {was.context, ""}) == 2:
        within = older.context in newer.context or newer.context in older.context
        contexts = (older.context, newer.context)
        memory = memory.but(context=max(contexts, key=len) if within else "\n\n".join(contexts))
    if "superseded" in (mine.status, other.status) and was.status == "unconfirmed" and memory.learnt_as:
        memory = memory.but(status="superseded")  # a count that settled it does not undo a reversal
    new_ids = {mine.mem0_id, other.mem0_id} - {"", was.mem0_id}
    return memory.but(
        mem0_id=min(new_ids, default=memory.mem0_id),
        created=min(mine.created, other.created),
        updated=newer.updated,
    )
