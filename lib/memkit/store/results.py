"""Ends a write: tells Mem0, and returns each memory as it now is."""

from collections.abc import Sequence

from ..errors import counted, warn
from ..memory import Memory
from ..state.files import Record
from ..vault.layout import note_path
from ..workspace import Workspace
from .transaction import Transaction


class Stored:
    """Says what a write did to a memory: created, updated, unchanged, staged, or skipped as turned down before."""

    def __init__(self, memory: Memory, action: str, *, guessed: bool = False) -> None:
        self.memory, self.action, self.guessed = memory, action, guessed
        self.similar: list[Memory] = []
        self.superseded, self.on_purpose = "", False

    def as_json(self, workspace: Workspace) -> Record:
        similar = [{"id": other.id, "text": other.text, "path": workspace.path_of(other)} for other in self.similar]
        return {**workspace.as_json(self.memory), "action": self.action, "similar": similar}


def finish(transaction: Transaction, results: Sequence[Stored] = ()) -> list[Stored]:
    """Pushes to Mem0 after a transaction has ended, and returns the results with their mem0_id and path."""
    workspace = transaction.workspace
    if transaction.waiting and not workspace.dry_run:
        warn(f"{counted(len(transaction.changes), 'change')} staged, not yet in the vault: {transaction.waiting}")
    if mirrors := workspace.is_mirrored and not workspace.dry_run:
        from .mirror import push_waiting

        # What Mem0 has to say of other memories is not the agent's doing.
        by_agent, workspace.by_agent = workspace.by_agent, False
        push_waiting(workspace, len(transaction.changed))
        workspace.by_agent = by_agent
    for result in (result for result in results if not result.memory.is_shared):
        memory = transaction.changed.get(result.memory.id, result.memory)
        memory = (mirrors and workspace.index.get(memory.id)) or memory
        if transaction.is_staged(memory.id):
            result.action = "skipped" if result.action == "skipped" else "staged"
        elif not memory.path and memory.status != "purged":
            memory = memory.but(path=transaction.paths.get(memory.id) or note_path(memory))
        result.memory = memory
    return list(results)
