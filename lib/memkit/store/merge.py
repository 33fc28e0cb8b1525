"""Merges memories that say the same into one, in a single transaction."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..errors import MemkitError, UsageError, warn
from ..index import bulk
from ..index.links import Resolver, links_around
from ..memory import AWAITING_REVIEW, BLOCK, FIELDS, IMPORTANCES, LIST, RETIRED, WORDS, Memory, unite, unite_field
from ..vault.layout import MERGED_INTO, SUPERSEDED_BY, link_to
from ..workspace import Workspace
from . import draft
from .links import redirect
from .repeats import take_over_counts
from .results import Stored, finish
from .status import check_may_edit
from .transaction import Transaction


def merge(workspace: Workspace, keep_name: str, names: Sequence[str], text: str | None = None) -> list[Stored]:
    """Merges memories, and returns the kept one and then the others. `text` replaces their joined texts."""
    with Transaction(workspace) as transaction:
        workspace.index.refresh(everything=True)  # every link must be seen
        resolver = Resolver(workspace.index)
        before = keep = workspace.find(keep_name)
        others = {memory.id: memory for memory in map(workspace.find, names)}
        due = {other.id: other for other in others.values() if not _is_merged(resolver, keep, other)}
        if text is not None or not all(other.recallable for other in due.values()):
            check_may_edit(workspace, keep, {"text": text})
        for other in due.values():
            _check(workspace, keep, other)
            keep = _absorb(transaction, resolver, keep, other, join_texts=text is None)
        take_over_counts(transaction, keep, due.values())
        reworded = draft.checked({"text": text})
        if reworded:
            reworded["title"] = draft.title_after(before, reworded["text"])
        keep = transaction.update(keep, links=resolver.without(keep.links, due), **reworded)
        redirect(transaction, lambda source, at: keep if resolver.target(at) in due and source.id not in due else None)
    for use in workspace.usage.of(list(due)).values():
        workspace.usage.add({keep.id: use})
    results = [Stored(before, "merged" if transaction.changed else "unchanged")]
    results += [Stored(other, "archived" if other.id in due else "unchanged") for other in others.values()]
    return finish(transaction, results)


def withdraw(transaction: Transaction, purged: Sequence[Memory]) -> None:
    """Removes purged text from the memories that it was merged into, and warns of merged notes that remain."""
    ids = {memory.id for memory in purged}
    for memory in purged:
        outward, inward = links_around(transaction.index, memory) if memory.text else ([], [])
        for link in inward:
            if link.relation == MERGED_INTO and link.source.id not in ids:
                other = link.source.id
                warn(f"{memory.id} absorbed {other}, whose archived note remains; mem forget {other} --purge erases it")
        for link in outward:
            if link.relation == MERGED_INTO and link.target not in ids and (keep := transaction.get(link.target)):
                text = _without(keep.text, memory.text)
                context = _without(_without(keep.context, memory.context), memory.extra)
                transaction.update(keep, touch=False, text=text or keep.text, context=context)
                if text in ("", keep.text):
                    warn(f"{memory.id} was merged into {keep.id}, which may still say the same")


def _without(text: str, paragraphs: str) -> str:
    return f"\n\n{text}\n\n".replace(f"\n\n{paragraphs}\n\n", "\n\n").strip()


def _is_merged(resolver: Resolver, keep: Memory, other: Memory) -> bool:
    into = [link.target for link in resolver.links_of(other) if link.relation == MERGED_INTO]
    return other.status == "archived" and keep.id in into


def _check(workspace: Workspace, keep: Memory, other: Memory) -> None:
    if keep.id == other.id:
        raise UsageError(f"{keep.id} cannot be merged into itself")
    if not workspace.naming.are_one(keep.project, other.project):
        scopes = " and ".join(
            f"{one.id} is {f'in {one.project}' if one.project else 'global'}" for one in (keep, other)
        )
        raise MemkitError(f"{scopes}; to merge them, first move one with mem edit ID --project P or --global")
    if keep.shared_as:
        raise MemkitError(f"{keep.id} is shared, so the merged text would not be given; mem share --undo it first")
    if keep.status in RETIRED:
        raise MemkitError(f"{keep.id} is {keep.status}; keep the other one, or run mem restore {keep.id}")
    if keep.status in AWAITING_REVIEW and other.recallable and other.status != keep.status:
        raise MemkitError(f"{keep.id} is {keep.status}; keep {other.id} instead, or confirm it with mem review")


def _joined(first: str, second: str) -> str:
    """Returns both texts, or the first if it has the second as whole paragraphs. Part of one may mean the opposite."""

    def plain(text: str) -> str:
        return "\n".join(["", *(" ".join(part.split()).rstrip(".") for part in text.split("\n\n")), ""])

    return first if not second or plain(second) in plain(first) else f"{first}\n\n{second}".strip()


def _merged(name: str, keep: Memory, other: Memory) -> Any:
    """Returns both values of a field, or the kept memory's if the field has room for only one."""
    ours, theirs, form = getattr(keep, name), getattr(other, name), FIELDS[name].form
    if form == LIST:
        return unite_field(name, ours, theirs)
    if form == WORDS:
        return f"{ours} {theirs}".strip()
    return _joined(ours, theirs) if form == BLOCK else ours or theirs


def _absorb(transaction: Transaction, resolver: Resolver, keep: Memory, other: Memory, *, join_texts: bool) -> Memory:
    """Archives the other memory, and adds to the kept one each field that storing a memory again would change.

    The remaining fields say where a note came from, and stay with it.
    """
    own = {(link.relation, link.target) for link in resolver.links_of(keep) if link.target}
    inherited = [
        line
        for line in resolver.without(other.links, [keep.id])
        if not line.startswith((SUPERSEDED_BY, MERGED_INTO))
        and not ("[[" in line and all((link.relation, link.target) in own for link in resolver.links_in(other, line)))
    ]
    if bool(keep.expires) != bool(other.expires):
        warn(f"only one of the two expires, so the merged memory does not; mem edit {keep.id} --expires DATE sets it")
    fields = {name: _merged(name, keep, other) for name, field in FIELDS.items() if field.again}
    fields.update(
        text=_joined(keep.text, other.text) if join_texts else keep.text,
        context=_joined(fields["context"], other.extra),
        importance=min(keep.importance, other.importance, key=IMPORTANCES.index),
        expires=keep.expires and other.expires and max(keep.expires, other.expires),
        links=unite(keep.links, inherited),
    )
    prose = {name: value for name, value in fields.items() if FIELDS[name].form in (BLOCK, WORDS) and value}
    keep = transaction.update(keep, **{**fields, **draft.checked(prose)})
    transaction.update(other, status="archived", links=unite(other.links, [link_to(keep, MERGED_INTO)]))
    return keep


def undo_circles(workspace: Workspace) -> int:
    """Restores the lowest id of each group that two machines retired in favour of each other. Returns how many."""
    resolver = Resolver(workspace.index)
    successors = {
        memory.id: link.target
        for memory in bulk.replaced(workspace.index)
        for link in resolver.links_of(memory)
        if link.relation in (MERGED_INTO, SUPERSEDED_BY)
    }
    kept = []
    while successors:
        trail = [next(iter(successors))]
        while trail[-1] in successors:
            trail.append(successors.pop(trail[-1]))
        if trail[-1] in trail[:-1]:
            kept.append(min(trail[trail.index(trail[-1]) :]))
    if not kept:
        return 0
    with Transaction(workspace) as transaction:
        for memory in workspace.index.with_ids(kept):
            links = tuple(line for line in memory.links if not line.startswith((MERGED_INTO, SUPERSEDED_BY)))
            transaction.update(memory, touch=False, status="", links=links)
            warn(f"{memory.id} and the memory that replaced it had replaced each other, so it is recalled again")
    finish(transaction)
    return len(kept)
