"""Lists the memories and proposals that await review, and carries out the user's verdicts on them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..errors import MemkitError, UsageError, inform
from ..index.filters import Filters
from ..memory import AWAITING_REVIEW, Memory
from ..workspace import Workspace
from .add import Request, put
from .edit import edit
from .merge import merge
from .proposals import INSIGHT, MERGE, PREFIX, Proposal, Proposals
from .results import Stored, finish
from .status import change_statuses, check_may_confirm, is_review_required, set_status, supersede
from .transaction import Transaction


def awaiting(workspace: Workspace, filters: Filters) -> list[Memory]:
    """Returns the memories that await review, oldest first."""
    return list(filter(filters.accepts, workspace.index.awaiting_review()))


def proposed(workspace: Workspace, filters: Filters) -> list[Proposal]:
    return [each for each in Proposals(workspace).waiting() if filters.in_scope(each.project)]


def named(workspace: Workspace, names: Sequence[str]) -> list[Memory | Proposal]:
    """Returns what each id, or the start of one, names. A proposal that was decided before is left out."""
    proposals = Proposals(workspace)
    found: list[Memory | Proposal] = []
    for name in names:
        if not name.startswith(PREFIX) or name.endswith(".md") or "/" in name:
            found.append(workspace.find(name))
        elif len(like := [each for each in proposals.waiting() if each.id.startswith(name)]) == 1:
            found += like
        elif like:
            raise MemkitError(f"{name} names several proposals; give more of the id")
        elif any(key.startswith(name) for key in proposals.judged()):
            inform(f"{name} was decided before")
        else:
            raise MemkitError(f"no proposal has the id {name}, or it has lapsed; mem review lists those that stand")
    return found


class Verdicts:
    """Carries out verdicts. It collects in `results` the memories that changed, and in `proposals` those decided."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.results: list[Stored] = []
        self.proposals: list[dict[str, str]] = []

    def decide(
        self, confirmed: Sequence[Memory | Proposal], rejected: Sequence[Memory | Proposal], edits: dict[str, Any]
    ) -> Verdicts:
        """Checks every verdict, and then acts on each. `edits` are a text or a project for what is confirmed."""
        workspace = self.workspace
        if {item.id for item in confirmed} & {item.id for item in rejected}:
            raise UsageError("a memory cannot be both confirmed and rejected")
        if (edits and not confirmed) or ("text" in edits and len(confirmed) > 1):
            raise UsageError("a new text goes with one id to confirm, and a new scope with one or more")
        for item in rejected:
            if isinstance(item, Memory) and item.status not in (*AWAITING_REVIEW, "rejected"):
                raise MemkitError(f"{item.id} does not await review; mem forget {item.id} archives it")
        for item in confirmed:
            check_may_confirm(workspace, item if isinstance(item, Memory) else Memory(status="pending"))
            if edits and isinstance(item, Proposal) and not may_reword(item):
                raise UsageError(f"{item.id} has no text or scope of its own; accept it, then use mem edit")

        for action, items in (("confirmed", confirmed), ("rejected", rejected)):
            ids = list(dict.fromkeys(item.id for item in items if isinstance(item, Memory)))
            for memory_id in ids if edits and action == "confirmed" else ():
                edit(workspace, memory_id, edits)
            self.results += change_statuses(workspace, ids, action) if ids else []
            for proposal in {item.id: item for item in items if isinstance(item, Proposal)}.values():
                self._settle(proposal, edits, rejected=action == "rejected")
        return self

    def _settle(self, proposal: Proposal, edits: dict[str, Any], *, rejected: bool) -> None:
        results = [] if rejected else _accept(self.workspace, proposal, edits)
        if results is not None:
            Proposals(self.workspace).settle(proposal, rejected=rejected)
            self.results += results
        action = "rejected" if rejected else "lapsed" if results is None else "accepted"
        self.proposals.append({"id": proposal.id, "action": action})


def may_reword(item: Memory | Proposal) -> bool:
    return item.status in AWAITING_REVIEW if isinstance(item, Memory) else item.action == INSIGHT


def _accept(workspace: Workspace, proposal: Proposal, edits: dict[str, Any]) -> list[Stored] | None:
    """Carries out a proposal. Returns None if it has lapsed, as when another has just retired one of its memories."""
    with Transaction(workspace) as transaction:
        if not proposal.stands(workspace):
            return None
        if proposal.action == INSIGHT:
            results = [_store(transaction, proposal, edits)]
        else:
            kept, *others = proposal.memories
            if kept.status in AWAITING_REVIEW:  # the user has just chosen it
                kept = set_status(transaction, kept, "", touch=False)
            results = [Stored(kept, "kept")]
            if proposal.action != MERGE:
                supersede(transaction, others[0], kept)
                results.append(Stored(others[0], "superseded"))
    results = finish(transaction, results)
    if proposal.action == MERGE and not workspace.dry_run:
        # Where review is required, a merge may join two texts but not choose one.
        return merge(workspace, kept.id, [others[0].id], None if is_review_required(workspace) else kept.text)
    return results


def _store(transaction: Transaction, proposal: Proposal, edits: dict[str, Any]) -> Stored:
    given = {**proposal.fields, "project": proposal.project or None, **edits}
    given.update(kind="insight", builds_on=list(proposal.versions))
    result = put(transaction, Request(transaction.workspace, given))
    if result.memory.status == "pending":  # this is the review that it would wait for
        set_status(transaction, result.memory, "")
    return result
