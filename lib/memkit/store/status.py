"""Changes a memory's status, and enforces the review that MEM_PENDING requires."""

import os
from collections.abc import Container, Iterable, Mapping

from ..errors import MemkitError, UsageError, warn
from ..memory import AWAITING_REVIEW, FIELDS, IMPORTANCES, MUTED, RETIRED, Memory, unite
from ..vault.layout import SUPERSEDED_BY, SUPERSEDES, link_to
from ..workspace import Workspace
from . import trust
from .results import Stored, finish
from .transaction import Transaction

STATUS_ACTIONS = {  # the status that each gives, and those that it applies to (None: any)
    "archived": ("archived", None),
    "restored": ("", (*RETIRED, MUTED)),
    "confirmed": ("", (*AWAITING_REVIEW, "rejected")),
    "rejected": ("rejected", AWAITING_REVIEW),
}


def is_review_required(workspace: Workspace) -> bool:
    """Says whether new words wait for review before they are recalled."""
    return workspace.settings.is_on("MEM_PENDING")


def check_may_edit(workspace: Workspace, memory: Memory, fields: Mapping[str, object]) -> None:
    """Refuses, where review is required, an edit that changes what agents are told or where they are told it."""
    reviewed = fields.keys() - {"tags"} - ({"importance"} if fields.get("importance") != "critical" else set())
    if is_review_required(workspace) and ("status" in reviewed or (reviewed and memory.recallable)):
        raise MemkitError(f"MEM_PENDING is on, so propose the change with mem-store --supersedes {memory.id}")


def _has_a_lead(workspace: Workspace) -> bool:
    """Says whether another agent or a person started this one with MEM_PENDING, and so does the reviewing.

    Set in the config, it covers the reviewer too, who must still be able to confirm.
    """
    return bool(os.environ.get("MEM_PENDING")) and is_review_required(workspace)


def check_may_share(workspace: Workspace) -> None:
    if _has_a_lead(workspace):
        raise MemkitError(
            "an agent started with MEM_PENDING cannot share, edit or take back a shared note; leave that to its lead"
        )


def check_may_confirm(workspace: Workspace, memory: Memory) -> None:
    if _has_a_lead(workspace) and memory.status in ("pending", "rejected"):
        raise MemkitError("an agent started with MEM_PENDING cannot confirm what is held; leave that to its lead")


def change_statuses(workspace: Workspace, names: Iterable[str], action: str) -> list[Stored]:
    """Applies one of STATUS_ACTIONS to all the named memories, or to none. A shared note is muted, not archived."""
    status, applies_to = STATUS_ACTIONS[action]
    if action == "restored" and is_review_required(workspace):
        status = "pending"  # nothing shows whether it had passed review
    results, confirms = [], action == "confirmed"
    with Transaction(workspace) as transaction:
        for memory in [workspace.find(name, or_shared=action in ("archived", "restored")) for name in names]:
            if memory.is_shared:
                from .muting import set_muted

                results.append(set_muted(transaction, memory, muted=action == "archived"))
                continue
            changed = memory
            if applies_to is None or memory.status in applies_to:
                changed = transaction.update(memory, touch=False, **trust.granted(memory)) if confirms else memory
                changed = set_status(transaction, changed, status, touch=bool(status))
                if action == "rejected" and SUPERSEDES in "".join(memory.links):
                    _restore_replaced(transaction, memory)
            results.append(Stored(changed, "unchanged" if changed is memory else action))
    return finish(transaction, results)


def _restore_replaced(transaction: Transaction, rejected: Memory) -> None:
    """Brings back what a rejected memory had replaced without review."""
    from ..index.links import Resolver

    for link in Resolver(transaction.index).links_of(rejected):
        old = transaction.get(link.target) if link.relation == SUPERSEDES else None
        if old and old.status == "superseded" and old.session != rejected.session:
            status = "" if old.learnt_as else "unconfirmed"
            transaction.update(old, touch=False, status=status, links=without_successor(old))


def without_successor(memory: Memory) -> tuple[str, ...]:
    """Returns a memory's links, less the one to what superseded it."""
    return tuple(link for link in memory.links if not link.startswith(SUPERSEDED_BY))


def set_status(transaction: Transaction, memory: Memory, status: str, *, touch: bool = True) -> Memory:
    """Sets a status. With "", the memory is recalled again, and replaces the one that it was waiting to supersede.

    Without `touch` it keeps its date, since approving an old statement does not make it a new one.
    """
    links = memory.links if status else without_successor(memory)
    # Only confirming grants an agent's wish, so it lapses when the memory gets past review in another way.
    memory = transaction.update(memory, touch=touch, status=status, links=links, **({} if status else trust.NO_WISH))
    if not status and memory.supersedes:
        old = transaction.get(memory.supersedes)
        memory = transaction.update(memory, touch=False, supersedes="")
        if old and old.status != "purged":
            if memory.source != "explicit":
                memory = inherit(transaction, old, memory)
            memory = supersede(transaction, old, memory)
    return memory


def inherit(transaction: Transaction, old: Memory, new: Memory, given: Container[str] = ()) -> Memory:
    """Adds to a memory what the one that it supersedes had, where the user gave nothing else."""
    fields = {name: getattr(new, name) or getattr(old, name) for name, field in FIELDS.items() if field.inherited}
    if new.importance == Memory.importance or IMPORTANCES.index(old.importance) < IMPORTANCES.index(new.importance):
        fields["importance"] = old.importance
    return transaction.update(new, touch=False, **{name: value for name, value in fields.items() if name not in given})


def supersede(transaction: Transaction, old: Memory, new: Memory) -> Memory:
    if old.id == new.id:
        raise UsageError(f"{old.id} already says this, so it cannot supersede itself")
    if old.status == "purged":
        return new
    old = transaction.changed.get(old.id, old)
    if old.shared_as:
        warn(f"{old.id} is superseded only for you; mem share --undo {old.id} takes it from the team too")
    transaction.update(old, status="superseded", links=unite(old.links, [link_to(new, SUPERSEDED_BY)]))
    return transaction.update(new, touch=False, links=unite(new.links, [link_to(old, SUPERSEDES)]))
