"""After a write: takes the queued memories to Mem0, or leaves them for a later command."""

from __future__ import annotations

import time

from ..errors import MemkitError, counted, describe, warn
from ..remotes.backoff import Backoff
from ..writer import Transaction
from .ledger import Ledger, row_ids
from .rows import look_up, metadata, settle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from ..workspace import Workspace

SECONDS, SECONDS_EACH = 5.0, 0.5  # how long a command goes on pushing, and how much longer for each memory it changed


def push_waiting(workspace: Workspace, changed: int) -> None:
    """Never fails: the memories are safe in the stage or the vault."""
    ledger = Ledger(workspace.state)
    deadline = workspace.deadline or time.monotonic() + SECONDS + SECONDS_EACH * changed
    cause = "there was no time for them all"
    try:
        if ledger.queue():
            with Backoff("mem0", workspace.settings, workspace.state):
                lock = ledger.lock(min(deadline, time.monotonic() + SECONDS))
                try:
                    if _push(workspace, ledger, deadline):
                        return
                finally:
                    lock.__exit__()
    except (MemkitError, OSError) as error:
        cause = describe(error)
    if waiting := row_ids(ledger.queue()):
        warn(f"{counted(len(waiting), 'push')} to Mem0 waiting for the next write or mem sync: {cause}")


def _push(workspace: Workspace, ledger: Ledger, deadline: float) -> bool:
    """Gives whether it got through the queue."""
    from ..remotes.http import RemoteError
    from ..remotes.mem0 import Mem0

    with Transaction(workspace, push_to_mem0=False):  # under the lock, every queued change is in the index
        taken = ledger.queue()
    server = Mem0(workspace.settings, workspace.deadline)
    if taken and not ledger.is_checked(server.url):
        server.check_generation()
        ledger.set_checked(server.url)
    settled: dict[str, str] = {}
    refused: set[str] = set()
    try:
        for memory_id, known_as in row_ids(taken).items():
            if time.monotonic() > deadline:
                return False
            memory = workspace.index.get(memory_id)
            if memory:
                try:
                    settled[memory_id] = settle(server, memory, look_up(server, memory_id, {memory.mem0_id, *known_as}))
                except RemoteError as error:
                    if not error.about_text:
                        raise
                    warn(f"{memory_id} is not mirrored: {error}; mem sync tries again")
                    refused.add(memory_id)
            elif not workspace.index.outage:
                settled[memory_id] = ""  # its note is gone; whether its row goes too is for mem sync to judge
        return True
    finally:
        record(workspace, ledger, settled, taken, refused)


def record(
    workspace: Workspace, ledger: Ledger, settled: dict[str, str], taken: list[str], refused: Collection[str] = ()
) -> None:
    """Leave each row's id in its note, and take the memories off the queue."""
    if not (settled or refused):
        return
    with Transaction(workspace, push_to_mem0=False) as transaction:
        broken = workspace.index.problems()
        memories = workspace.index.get_many(list(settled))
        for memory in memories.values():
            if memory.status != "purged" and memory.path not in broken:
                transaction.update(memory, touch=False, mem0_id=settled[memory.id])
        if len(workspace.index.rows("SELECT 1 FROM memories WHERE live LIMIT ?", (len(memories) + 1,))) <= len(
            memories
        ):
            # The vault holds only these, so it was empty a moment ago. That it looks whole now must not mislead sync.
            ledger.lost_only(ledger.lost().union(ledger.seen()) - memories.keys())
            ledger.saw_only({})
        ledger.saw({memory.id: metadata(memory)["digest"] for memory in memories.values()})
        ledger.dequeue(taken, {*settled, *refused})
