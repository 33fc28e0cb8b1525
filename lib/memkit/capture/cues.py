"""Filling in the cues that memories lack, through the extractor and within the day's budget."""

from __future__ import annotations

from ..draft import checked, clean
from ..files import Lock, read_text, write_atomically
from ..index.database import batches
from ..writer import Transaction
from . import answer, prompt
from .budget import Budget
from .exclusion import Exclusion
from .extractors import Extractor, OutOfBudget
from .ledger import Ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..memory import Memory
    from ..workspace import Workspace

BATCH = 25


def fill_missing(workspace: Workspace) -> int:
    """Gives how many memories got cues, or in a dry run would. Raises MemkitError if the model fails.

    It leaves half of the day's budget to capture, so that a large import does not hold up new sessions.
    """
    extractor = Extractor(workspace)
    client = _usual_client(workspace) if extractor.kind == "agent" else ""
    if not extractor.uses_model(client):
        return 0
    if workspace.dry_run:
        return len(_wanting(workspace))
    filled = 0
    with Lock(workspace.state + "/capture/cues.lock"):
        for batch in batches(_wanting(workspace), BATCH):
            try:
                reply = extractor.ask(prompt.build_for_cues((each.id, clean(each.text)) for each in batch), client)
            except OutOfBudget:
                break
            filled += _store(workspace, batch, answer.parse_cues(reply))
    return filled


def _usual_client(workspace: Workspace) -> str:
    """The client of the latest session. Its model is shown these memories by the hooks in any case."""
    with Ledger(workspace, scratch=True) as ledger:
        sql = "SELECT client FROM sessions WHERE client NOT IN ('', 'plain') ORDER BY latest DESC"
        return ledger.value(sql) or ""


def _passed_over_path(workspace: Workspace) -> str:
    return workspace.state + "/capture/without-cues"


def _wanting(workspace: Workspace) -> list[Memory]:
    """As many as today's budget covers, newest first."""
    budget, exclusion = Budget(workspace), Exclusion(workspace)
    workspace.index.refresh()
    left_alone = {*read_text(_passed_over_path(workspace)).split(), *workspace.index.problems()}
    memories = [
        memory
        for memory in workspace.index.each("live AND cues = '' AND text != ''")
        if memory.recallable and not {memory.id, memory.path} & left_alone and not exclusion.covers(memory.project)
    ]
    memories.sort(key=lambda memory: memory.updated, reverse=True)
    return memories[: BATCH * max(budget.left() - budget.daily // 2, 0)]


def _store(workspace: Workspace, batch: Sequence[Memory], cues: dict[str, str]) -> int:
    with Transaction(workspace) as transaction:
        for asked in batch:
            memory = transaction.get(asked.id)
            if memory and memory.id in cues and memory.text == asked.text and not memory.cues:
                transaction.update(memory, touch=False, **checked({"cues": cues[memory.id]}))
    # What the model declines is not put to it every day.
    if declined := "".join(f"{memory.id}\n" for memory in batch if memory.id not in cues):
        path = _passed_over_path(workspace)
        write_atomically(path, (read_text(path) + declined).encode())
    return len(transaction.changed)
