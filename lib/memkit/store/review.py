"""Review: the memories that await it, and the user's verdicts on them."""

from collections.abc import Sequence

from ..errors import MemkitError, UsageError
from ..index.filters import Filters
from ..memory import AWAITING_REVIEW, Memory
from ..workspace import Workspace
from .results import Stored
from .status import change_statuses, check_may_confirm


def awaiting(workspace: Workspace, filters: Filters) -> list[Memory]:
    """Oldest first."""
    return list(filter(filters.accepts, workspace.index.awaiting_review()))


def decide(workspace: Workspace, confirmed: Sequence[Memory], rejected: Sequence[Memory]) -> list[Stored]:
    """Every verdict is checked before any is acted on."""
    if {memory.id for memory in confirmed} & {memory.id for memory in rejected}:
        raise UsageError("a memory cannot be both confirmed and rejected")
    for memory in rejected:
        if memory.status not in (*AWAITING_REVIEW, "rejected"):
            raise MemkitError(f"{memory.id} does not await review; mem forget {memory.id} archives it")
    for memory in confirmed:
        check_may_confirm(workspace, memory)
    results = []
    for action, memories in (("confirmed", confirmed), ("rejected", rejected)):
        if memories:
            results += change_statuses(workspace, dict.fromkeys(memory.id for memory in memories), action)
    return results
