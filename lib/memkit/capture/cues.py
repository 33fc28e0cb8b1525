"""Fills in the cues that memories lack, through the extractor and within the day's budget."""

from collections.abc import Sequence

from ..memory import Memory
from ..secrets import clean
from ..store.draft import checked
from ..store.results import finish
from ..store.transaction import Transaction
from ..workspace import Workspace
from . import answer, prompt
from .exclusion import Exclusion
from .extractors import Extractor, OutOfBudget

BATCH = 25


def fill_missing(workspace: Workspace, client: str = "") -> int:
    """Adds cues, and returns how many memories got them, or in a dry run would. Raises MemkitError if the model fails.

    It leaves half of the day's budget to capture, so that a large import does not hold up new sessions.
    """
    extractor = Extractor(workspace)
    client = client or extractor.usual_client()
    if not extractor.uses_model(client):
        return 0
    if workspace.dry_run:
        return len(_without_cues(workspace))
    filled = 0
    with workspace.state.lock("cues"):
        missing = _without_cues(workspace)
        while missing and extractor.spare_calls():
            batch, room = missing[:BATCH], extractor.room()
            while len(_prompt(batch).encode()) > room and len(batch) > 1:
                batch.pop()
            try:
                reply = extractor.ask(_prompt(batch), client)
            except OutOfBudget:
                break
            filled += _store(workspace, batch, answer.parse_cues(reply))
            del missing[: len(batch)]
    return filled


def _prompt(batch: Sequence[Memory]) -> str:
    lines = (prompt.data_line({"id": one.id, "text": prompt.cut(clean(one.text), prompt.CUED_MEMORY)}) for one in batch)
    return prompt.framed(prompt.CUES, {"memories": lines})


def _without_cues(workspace: Workspace) -> list[Memory]:
    """Returns the newest memories without cues, as many as today's budget covers."""
    exclusion = Exclusion(workspace)
    left_alone = {*workspace.state.without_cues.lines(), *workspace.index.problems()}
    memories = [
        memory
        for memory in workspace.index.without_cues()
        if not {memory.id, memory.path} & left_alone and not exclusion.covers(memory.project)
    ]
    memories.sort(key=lambda memory: memory.updated, reverse=True)
    return memories[: BATCH * Extractor(workspace).spare_calls()]


def _store(workspace: Workspace, batch: Sequence[Memory], cues: dict[str, str]) -> int:
    with Transaction(workspace) as transaction:
        for asked in batch:
            memory = transaction.get(asked.id)
            if memory and memory.id in cues and memory.text == asked.text and not memory.cues:
                transaction.update(memory, touch=False, **checked({"cues": cues[memory.id]}))
    finish(transaction)
    # What the model declines is not put to it every day.
    if declined := "".join(f"{memory.id}\n" for memory in batch if memory.id not in cues):
        workspace.state.without_cues.append(declined)
    return len(transaction.changed)
