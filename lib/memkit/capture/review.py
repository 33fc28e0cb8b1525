"""Review: the memories that await it, and the user's verdicts on them."""

from __future__ import annotations

import os

from ..errors import MemkitError, UsageError
from ..memory import AWAITING_REVIEW
from ..store import change_statuses

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..filters import Filters
    from ..memory import Memory
    from ..store import Stored
    from ..workspace import Workspace


def awaiting(workspace: Workspace, filters: Filters) -> list[Memory]:
    """Oldest first."""
    found = workspace.index.select_fresh("live AND status IN (?, ?) ORDER BY created, n", AWAITING_REVIEW)
    return [memory for memory in found if filters.accepts(memory)]


def decide(workspace: Workspace, confirmed: Sequence[Memory], rejected: Sequence[Memory]) -> list[Stored]:
    """Every verdict is checked before any is acted on."""
    if {memory.id for memory in confirmed} & {memory.id for memory in rejected}:
        raise UsageError("a memory cannot be both confirmed and rejected")
    for memory in rejected:
        if memory.status not in (*AWAITING_REVIEW, "rejected"):
            raise MemkitError(f"{memory.id} does not await review; mem forget {memory.id} archives it")
    # In the config it gates every agent of one user, who reviews under that same config.
    is_gated = os.environ.get("MEM_PENDING") and workspace.settings.is_on("MEM_PENDING")
    if is_gated and any(memory.status in ("pending", "rejected") for memory in confirmed):
        raise MemkitError("an agent started with MEM_PENDING cannot confirm what is held; leave that to its lead")
    results = []
    for action, memories in (("confirmed", confirmed), ("rejected", rejected)):
        if memories:
            results += change_statuses(workspace, dict.fromkeys(memory.id for memory in memories), action)
    return results
