"""Edits a memory, by its fields or by hand in its note."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..errors import MemkitError, UsageError, warn
from ..memory import FIELDS, HEADER_LISTS, IF_SET, MUTED, Memory, unite, unite_field
from ..secrets import clean
from ..state.earlier_texts import earlier_texts
from ..workspace import Workspace
from . import draft, trust
from .results import Stored, finish
from .shared_notes import edit_note, edit_note_by_hand
from .status import check_may_edit, set_status
from .transaction import Transaction


def edit(
    workspace: Workspace, name: str, given: dict[str, Any], untag: Sequence[str] = (), worked: bool | None = None
) -> Stored:
    """Sets the `given` fields; tags and triggers are added, and "" clears. `worked` counts a run of a procedure."""
    with Transaction(workspace) as transaction:
        memory = workspace.find(name, or_shared=True)
        note = workspace.shared_note(memory)
        edited = memory if memory.is_shared else _edited(transaction, memory, given, untag)
        if note:
            memory, edited = note, edit_note(workspace, note, _fields(workspace, note, given, untag))
        elif memory.shared_as:
            warn(f"the shared note of {memory.id} is not in this work tree, so only your own copy is edited")
        if worked is not None and edited.kind != "procedure":
            raise UsageError(f"{memory.id} is not a procedure; add --kind procedure to make it one")
    if worked is not None:
        workspace.usage.record_run(memory.id, success=worked)
    is_changed = edited is not memory or bool(transaction.changed) or worked is not None
    return finish(transaction, [Stored(edited, "updated" if is_changed else "unchanged")])[0]


def restore_text(workspace: Workspace, name: str, number: int) -> Stored:
    """Restores one of a memory's earlier texts. They are counted from 1, as mem show lists them."""
    memory = workspace.find(name, or_shared=True)
    if number > len(texts := earlier_texts(workspace.state, memory.id)):
        raise MemkitError(f"{memory.id} has no earlier text {number} on this machine; mem show lists those that it has")
    return edit(workspace, name, {"text": texts[number - 1]})


def _fields(workspace: Workspace, memory: Memory, given: dict[str, Any], untag: Sequence[str]) -> dict[str, Any]:
    """Returns the new values of a memory's fields."""
    fields = draft.checked(given)
    check_may_edit(workspace, memory, {**given, **fields})
    if "project" in given:
        fields["project"] = clean(workspace.naming.named(given["project"]).name) if given["project"] else ""
    fields.update(
        (name, "")
        for name, value in given.items()
        if value == "" and FIELDS[name].header == IF_SET and name not in ("status", *HEADER_LISTS)
    )
    fields.update((f"wanted_{name}", "") for name in ("project", "importance") if name in given)
    for name in fields.keys() & HEADER_LISTS:
        kept = () if "" in draft.words(name, given[name]) else getattr(memory, name)
        added = workspace.naming.from_root(fields[name]) if name == "paths" else fields[name]
        fields[name] = unite_field(name, kept, added)
    unwanted = {draft.tag(tag).casefold() for tag in untag}
    fields["tags"] = tuple(tag for tag in unite(memory.tags, fields.get("tags", ())) if tag.casefold() not in unwanted)
    if fields.get("title") == "":
        fields["title"] = draft.title_of(fields.get("text", memory.text))
    elif "text" in fields:
        fields.setdefault("title", draft.title_after(memory, fields["text"]))
    return fields


def _edited(transaction: Transaction, memory: Memory, given: dict[str, Any], untag: Sequence[str]) -> Memory:
    fields = _fields(transaction.workspace, memory, given, untag)
    status = fields.pop("status", None)
    if "text" in fields or "project" in fields:
        twin = transaction.with_text([fields.get("project", memory.project)], fields.get("text", memory.text))
        if twin and twin.id != memory.id and twin.recallable:
            raise MemkitError(f"{twin.id} already says that; mem merge {twin.id} {memory.id} joins the two")
    # Its date says when it was said, and its importance does not change that.
    changed = {name for name, value in fields.items() if getattr(memory, name) != value}
    memory = transaction.update(memory, touch=bool(changed - {"importance", "wanted_importance"}), **fields)
    touch = MUTED not in (status, memory.status)
    return memory if status is None else set_status(transaction, memory, status, touch=touch)


def edit_by_hand(workspace: Workspace, name: str, open_editor: Callable[[str], None]) -> Stored:
    memory = workspace.find(name, or_shared=True)
    check_may_edit(workspace, memory, FIELDS)
    trust.check_by_user(workspace, "edit a note by hand")
    if note := workspace.shared_note(memory):
        return edit_note_by_hand(workspace, note, open_editor)
    if not memory.path or workspace.index.outage:
        cause = workspace.index.outage or "it is staged"
        raise MemkitError(f"the note of {memory.id} is out of reach, but flags can change it: {cause}")
    if workspace.dry_run:
        return Stored(memory, "unchanged")
    open_editor(workspace.vault.absolute(memory.path))
    with Transaction(workspace) as transaction:
        transaction.index.reread([memory.path])
        edited = workspace.find(memory.path)
        transaction.news += [memory, edited]
        edited = transaction.note_rewording(memory, edited)
    return finish(transaction, [Stored(edited, "unchanged" if vars(edited) == vars(memory) else "updated")])[0]
