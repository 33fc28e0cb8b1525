"""Editing a memory: by its fields, or by hand in its note."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..errors import MemkitError, UsageError
from ..memory import FIELDS, IF_SET, SHARED_ID, SIGN_FIELDS, Memory, unite, unite_field
from ..secrets import clean
from ..state.earlier_texts import earlier_texts
from ..workspace import Workspace
from . import draft, trust
from .results import Stored, finish
from .status import check_may_edit, set_status
from .transaction import Transaction


def edit(
    workspace: Workspace, name: str, given: dict[str, Any], untag: Sequence[str] = (), worked: bool | None = None
) -> Stored:
    """`given` is as for a Request. Tags and signs are added, and "" clears. `worked` counts a run of a procedure."""
    workspace, name = _holder(workspace, name)
    if workspace.is_shared and "project" in given:
        raise MemkitError(f"{name} is shared, so it holds in this repository alone; mem share --undo it first")
    with Transaction(workspace) as transaction:
        memory = workspace.find(name)
        edited = _edited(transaction, memory, given, untag)
        if worked is not None and edited.kind != "procedure":
            raise UsageError(f"{memory.id} is not a procedure; add --kind procedure to make it one")
    if worked is not None:
        workspace.usage.record_run(memory.id, success=worked)
    return finish(transaction, [Stored(edited, "unchanged" if edited is memory and worked is None else "updated")])[0]


def restore_text(workspace: Workspace, name: str, number: int) -> Stored:
    """Gives a memory one of its earlier texts again. They are counted from 1, as mem show lists them."""
    workspace.index.refresh()
    memory = workspace.find(name, or_shared=True)
    if number > len(texts := earlier_texts(workspace.state, memory.id)):
        raise MemkitError(f"{memory.id} has no earlier text {number} on this machine; mem show lists those that it has")
    return edit(workspace, name, {"text": texts[number - 1]})


def _holder(workspace: Workspace, name: str) -> tuple[Workspace, str]:
    """The vault or the shared notes, and the memory's name there."""
    if workspace.shared:
        workspace.index.refresh()
        if (memory := workspace.find(name, or_shared=True)).is_shared:
            return workspace.shared, memory.id.removesuffix(SHARED_ID)
    return workspace, name


def _edited(transaction: Transaction, memory: Memory, given: dict[str, Any], untag: Sequence[str]) -> Memory:
    workspace, fields = transaction.workspace, draft.checked(given)
    check_may_edit(workspace, memory, {**given, **fields})
    status = fields.pop("status", None)
    if "project" in given:
        fields["project"] = clean(workspace.naming.named(given["project"]).name) if given["project"] else ""
    fields.update(
        (name, "")
        for name, value in given.items()
        if value == "" and FIELDS[name].header == IF_SET and name not in ("status", *SIGN_FIELDS)
    )
    fields.update((f"wanted_{name}", "") for name in ("project", "importance") if name in given)
    for name in fields.keys() & SIGN_FIELDS:
        kept = () if "" in draft.words(name, given[name]) else getattr(memory, name)
        fields[name] = unite_field(
            name, kept, workspace.naming.from_root(fields[name]) if name == "paths" else fields[name]
        )
    unwanted = {draft.tag(tag).casefold() for tag in untag}
    fields["tags"] = tuple(tag for tag in unite(memory.tags, fields.get("tags", ())) if tag.casefold() not in unwanted)
    if fields.get("title") == "":
        fields["title"] = draft.title_of(fields.get("text", memory.text))
    elif "text" in fields:
        fields.setdefault("title", draft.title_after(memory, fields["text"]))
    if "text" in fields or "project" in fields:
        twin = transaction.with_text([fields.get("project", memory.project)], fields.get("text", memory.text))
        if twin and twin.id != memory.id and twin.recallable:
            raise MemkitError(f"{twin.id} already says that; mem merge {twin.id} {memory.id} joins the two")
    memory = transaction.update(memory, **fields)
    return memory if status is None else set_status(transaction, memory, status)


def edit_by_hand(workspace: Workspace, name: str, open_editor: Callable[[str], None]) -> Stored:
    workspace, name = _holder(workspace, name)
    workspace.index.refresh()
    memory = workspace.find(name)
    check_may_edit(workspace, memory, FIELDS)
    trust.check_by_user(workspace, "edit a note by hand")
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
        transaction.reworded += [memory] if edited.text != memory.text else []
    return finish(transaction, [Stored(edited, "unchanged" if vars(edited) == vars(memory) else "updated")])[0]
