"""Takes the queued memories to Mem0 after a write, or leaves them for a later command."""

from __future__ import annotations

import time
from collections.abc import Collection
from functools import cache

from ..errors import MemkitError, counted, describe, some_of, warn
from ..memory import Memory, content_key
from ..state.backoff import Backoff
from ..state.mirror import MirrorState, row_ids
from ..workspace import Workspace
from .draft import title_after
from .transaction import Transaction

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .mem0_plan import RowPlan

SECONDS, SECONDS_EACH = 5.0, 0.5  # how long a command goes on pushing, and how much longer for each memory it changed
BUSY = "another command is busy with Mem0"


def push_waiting(workspace: Workspace, changed: int) -> None:
    """Pushes the queue. It never fails, since the memories are safe in the stage or the vault."""
    mirror = MirrorState(workspace.state)
    deadline = workspace.deadline or time.monotonic() + SECONDS + SECONDS_EACH * changed
    cause = "there was no time for them all"
    try:
        if mirror.queue():
            wait = min(deadline - time.monotonic(), SECONDS)
            backoff = Backoff("mem0", workspace.settings, workspace.state, hurried=bool(workspace.deadline))
            with backoff, workspace.state.lock("mem0", wait) as is_ours:
                if not is_ours:
                    raise MemkitError(BUSY)
                if _push(workspace, mirror, deadline):
                    return
    except (MemkitError, OSError) as error:
        cause = describe(error)
    if waiting := row_ids(mirror.queue()):
        warn(f"{counted(len(waiting), 'push')} to Mem0 waiting for the next write or mem sync: {cause}")


def _push(workspace: Workspace, mirror: MirrorState, deadline: float) -> bool:
    """Pushes until the deadline, and says whether it got through the queue."""
    from ..external.http import RemoteError  # slow to load, and not needed while the server is known to be down
    from ..external.mem0 import Mem0
    from .mem0_plan import RowPlan
    from .mem0_rows import look_up

    with Transaction(workspace):  # under the lock, every queued change is in the index
        taken = mirror.queue()
    server = Mem0(workspace.settings, workspace.deadline)
    if taken and not mirror.is_checked(server.url):
        server.check_generation()
        mirror.set_checked(server.url)
    plans: list[RowPlan] = []
    dropped: set[str] = set()
    seen, removed_here = cache(mirror.seen), cache(mirror.removed)  # a new memory needs neither
    try:
        for memory_id, known_as in row_ids(taken).items():
            if time.monotonic() > deadline:
                return False
            if memory := workspace.index.get(memory_id):
                try:
                    rows = look_up(server, memory_id, {memory.mem0_id, *known_as})
                    plan = RowPlan(memory, rows, seen().get(memory_id) if memory.source == "import" else None)
                    if "text" in plan.changes:
                        warn(f"another client has changed the row of {memory_id}; mem sync brings that in")
                        dropped.add(memory_id)
                        continue
                    plan.consult_history(server, removed_here() if memory.mem0_id else set())
                    plan.send(server, mirror)
                    plans.append(plan)
                except RemoteError as error:
                    if not error.about_text:
                        raise
                    warn(f"{memory_id} is not mirrored: {error}; mem sync tries again")
                    dropped.add(memory_id)
            elif not workspace.index.outage:
                dropped.add(memory_id)  # its note is gone; whether its row goes too is for mem sync to judge
        return True
    finally:
        record(workspace, mirror, plans, taken, dropped)


def record(
    workspace: Workspace, mirror: MirrorState, plans: list[RowPlan], taken: list[str], dropped: Collection[str] = ()
) -> None:
    """Makes the changes that the plans have for their notes, and takes the memories off the queue."""
    if not (plans or dropped):
        return
    if held := [plan.memory.id for plan in plans if plan.is_held_back]:
        warn(
            f"{counted(len(held), 'note')} ({some_of(held, 3)}) not pushed to Mem0, since another machine removed the "
            "row; bring the vault up to date, or empty a note's mem0_id to push it anyway"
        )
    with Transaction(workspace) as transaction:
        broken = workspace.index.problems()
        memories = workspace.index.get_many([plan.memory.id for plan in plans])
        digests = {}
        for plan in plans:
            if memory := memories.get(plan.memory.id):
                may_change = memory.status != "purged" and memory.path not in broken
                if "text" not in plan.changes or (may_change and memory.text == plan.memory.text):
                    digests[memory.id] = plan.digest
                    if may_change:
                        _change_note(transaction, memory, plan)
        if not workspace.index.has_more_than(len(memories)):
            # The vault holds only these, so it was empty a moment ago. That it looks whole now must not mislead sync.
            mirror.lost_only(mirror.lost().union(mirror.seen()) - memories.keys())
            mirror.saw_only({})
        mirror.saw(digests)
        mirror.dequeue(taken, {*(plan.memory.id for plan in plans), *dropped})


def _change_note(transaction: Transaction, memory: Memory, plan: RowPlan) -> None:
    changes = dict(plan.changes)
    if "text" in changes:
        changes["title"] = title_after(memory, changes["text"])
    transaction.update(memory, touch="text" in changes, **changes)
    if plan.both_changed:
        own_id = transaction.free_id(content_key(memory.project, memory.text))
        transaction.add(memory.but(id=own_id, source="explicit", mem0_id="", path=""))
        outcome = f"the note takes the row's text, and {own_id} has yours"
        warn(f"{memory.id} and another client's row were both changed; {outcome}")
