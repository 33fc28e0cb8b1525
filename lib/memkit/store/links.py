"""Adds, removes and redirects the links between memories."""

from __future__ import annotations

import re
from collections.abc import Callable

from ..errors import MemkitError, UsageError, warn
from ..index.links import WIKILINK, Resolver, VaultNames, is_linkable, worded_relation
from ..memory import Memory, shorten, unite
from ..vault.layout import RELATES_TO, SUPERSEDES, link_to
from ..workspace import Workspace
from .results import Stored, finish
from .status import supersede
from .transaction import Transaction

MAX_RELATION = 40


def _checked_relation(relation: str) -> str:
    worded = worded_relation(relation)
    if not worded.replace(" ", "").isalpha() or len(worded) > MAX_RELATION:
        expected = f"words of at most {MAX_RELATION} letters, such as builds-on"
        raise UsageError(f"a relation is {expected}, not {shorten(relation, MAX_RELATION)!r}")
    return worded


def link(
    workspace: Workspace, source_name: str, target_name: str, relation: str | None, *, remove: bool = False
) -> tuple[Stored, str, str]:
    """Adds a link, or removes those of one relation or of any. Returns the source, the relation and the target's id."""
    relation = ("" if remove else RELATES_TO) if relation is None else _checked_relation(relation)
    with Transaction(workspace) as transaction:
        source, target = workspace.find(source_name), workspace.find(target_name)
        changed = (_remove if remove else _add)(transaction, source, target, relation) is not source
        if not remove and relation == SUPERSEDES and target.status != "superseded":
            if not source.recallable:
                raise MemkitError(f"{source.id} is {source.status}, so neither would be recalled")
            changed = bool(supersede(transaction, target, transaction.changed.get(source.id, source)))
    action = "unchanged" if not changed else "unlinked" if remove else "linked"
    return finish(transaction, [Stored(source, action)])[0], relation, target.id


def _add(transaction: Transaction, source: Memory, target: Memory, relation: str) -> Memory:
    if source.id == target.id:
        raise UsageError(f"{source.id} cannot link to itself")
    if not is_linkable(target):
        raise MemkitError(f"Obsidian cannot link to {target.path}; take [ ] | and # out of its name")
    transaction.pin_id(target)
    known = Resolver(transaction.index).links_of(source)
    if any((link.target, link.relation) == (target.id, relation) for link in known):
        return source
    return transaction.update(source, touch=False, links=(*source.links, link_to(target, relation)))


def _remove(transaction: Transaction, source: Memory, target: Memory, relation: str) -> Memory:
    resolver, lines = Resolver(transaction.index), list[str]()
    for line in source.links:
        is_meant = any(relation in ("", link.relation) for link in resolver.links_in(source, line))
        lines += resolver.without([line], [target.id]) if is_meant else [line]
    return transaction.update(source, touch=False, links=tuple(lines))


def redirect(transaction: Transaction, new_target: Callable[[Memory, re.Match[str]], Memory | None]) -> int:
    """Points each wikilink at the memory that `new_target` returns for it, if any. Returns how many notes changed."""
    changed = 0
    for indexed in transaction.index.with_links():
        memory = transaction.changed.get(indexed.id, indexed)

        def pointed(match: re.Match[str], source: Memory = memory) -> str:
            target = new_target(source, match)
            if not target or not is_linkable(target):
                return match[0]
            remark = f" ({match[3]})" if match[3] and not transaction.get(match[3]) else ""  # the user's, not an id
            return link_to(target, "").lstrip().replace("]]", f"{match[2] or ''}]]") + remark

        fields = {name: WIKILINK.sub(pointed, getattr(memory, name)) for name in ("text", "context")}
        links = tuple(WIKILINK.sub(pointed, line) for line in memory.links)
        try:
            links = links if links == memory.links else unite(links)
            changed += transaction.update(memory, touch=False, links=links, **fields) is not memory
        except MemkitError as error:
            warn(f"{error}; its link was not redirected")
    return changed


def repair_links(workspace: Workspace) -> int:
    """Repairs the links that lead nowhere in Obsidian since their note was renamed. Returns how many notes changed."""
    with Transaction(workspace) as transaction:
        workspace.index.refresh(everything=True)
        resolver, names = Resolver(workspace.index), VaultNames(workspace.vault)

        def renamed(_: Memory, match: re.Match[str]) -> Memory | None:
            target_id = resolver.target(match)
            target = transaction.get(target_id) if target_id and match[1] not in names else None
            return target if target and target.path else None

        repaired = 0 if workspace.index.outage else redirect(transaction, renamed)
    finish(transaction)
    return repaired
