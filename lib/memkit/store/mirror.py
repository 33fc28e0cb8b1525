"""After a write: takes the queued memories to Mem0, or leaves them for a later command."""

import time
from collections.abc import Collection

from ..errors import MemkitError, counted, describe, warn
from ..state.backoff import Backoff
from ..state.mirror import MirrorState, row_ids
from ..workspace import Workspace
from .mem0_rows import align, look_up, metadata
from .transaction import Transaction

SECONDS, SECONDS_EACH = 5.0, 0.5  # how long a command goes on pushing, and how much longer for each memory it changed

BUSY = "another command is busy with Mem0"


def push_waiting(workspace: Workspace, changed: int) -> None:
    """Never fails: the memories are safe in the stage or the vault."""
    mirror = MirrorState(workspace.state)
    deadline = workspace.deadline or time.monotonic() + SECONDS + SECONDS_EACH * changed
    cause = "there was no time for them all"
    try:
        if mirror.queue():
            wait = min(deadline - time.monotonic(), SECONDS)
            with Backoff("mem0", workspace.settings, workspace.state), workspace.state.lock("mem0", wait) as is_ours:
                if not is_ours:
                    raise MemkitError(BUSY)
                if _push(workspace, mirror, deadline):
                    return
    except (MemkitError, OSError) as error:
        cause = describe(error)
    if waiting := row_ids(mirror.queue()):
        warn(f"{counted(len(waiting), 'push')} to Mem0 waiting for the next write or mem sync: {cause}")


def _push(workspace: Workspace, mirror: MirrorState, deadline: float) -> bool:
    """Gives whether it got through the queue."""
    from ..external.http import RemoteError
    from ..external.mem0 import Mem0

    with Transaction(workspace):  # under the lock, every queued change is in the index
        taken = mirror.queue()
    server = Mem0(workspace.settings, workspace.deadline)
    if taken and not mirror.is_checked(server.url):
        server.check_generation()
        mirror.set_checked(server.url)
    aligned: dict[str, str] = {}
    refused: set[str] = set()
    try:
        for memory_id, known_as in row_ids(taken).items():
            if time.monotonic() > deadline:
                return False
            memory = workspace.index.get(memory_id)
            if memory:
                try:
                    aligned[memory_id] = align(server, memory, look_up(server, memory_id, {memory.mem0_id, *known_as}))
                except RemoteError as error:
                    if not error.about_text:
                        raise
                    warn(f"{memory_id} is not mirrored: {error}; mem sync tries again")
                    refused.add(memory_id)
            elif not workspace.index.outage:
                aligned[memory_id] = ""  # its note is gone; whether its row goes too is for mem sync to judge
        return True
    finally:
        record(workspace, mirror, aligned, taken, refused)


def record(
    workspace: Workspace, mirror: MirrorState, aligned: dict[str, str], taken: list[str], refused: Collection[str] = ()
) -> None:
    """Leave each row's id in its note, and take the memories off the queue."""
    if not (aligned or refused):
        return
    with Transaction(workspace) as transaction:
        broken = workspace.index.problems()
        memories = workspace.index.get_many(list(aligned))
        for memory in memories.values():
            if memory.status != "purged" and memory.path not in broken:
                transaction.update(memory, touch=False, mem0_id=aligned[memory.id])
        if not workspace.index.has_more_than(len(memories)):
            # The vault holds only these, so it was empty a moment ago. That it looks whole now must not mislead sync.
            mirror.lost_only(mirror.lost().union(mirror.seen()) - memories.keys())
            mirror.saw_only({})
        mirror.saw({memory.id: metadata(memory)["digest"] for memory in memories.values()})
        mirror.dequeue(taken, {*aligned, *refused})
