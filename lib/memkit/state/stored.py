"""Records when each memory was last stored here on purpose, so that another machine's earlier purge spares it.

It also records which memories agents made, so that capture can take a session's private text out of them.
"""

import time
from collections.abc import Iterable, Sequence

from ..errors import describe, warn
from ..memory import now, utc
from .files import json_line
from .folder import State

REPEAT_SECONDS = 60  # the same store within this time, with no sync between, is only the command run twice
NEAR_SECONDS = 120  # at most, between a store and the turn of its call or the next one
SYNCED = "\nsynced"


def _times(text: str) -> dict[str, str]:
    return dict(line.partition(" ")[::2] for line in sorted(text.split("\n")))


def times_stored(state: State) -> dict[str, str]:
    return _times(state.stored.read())


def note_synced(state: State) -> None:
    if (text := state.stored.read()) and not (text.endswith(SYNCED) or state.read_only):
        state.stored.append(SYNCED)


def note_stored(state: State, was_unchanged: dict[str, bool]) -> None:
    """Records that these ids were stored now. `was_unchanged` says of each whether that changed nothing."""
    times = _times(state.stored.read().rpartition(SYNCED)[2]) if any(was_unchanged.values()) else {}
    lately, when = utc(time.time() - REPEAT_SECONDS), now()
    due = [name for name, unchanged in was_unchanged.items() if not unchanged or times.get(name, "") < lately]
    if due and not state.read_only:
        try:
            state.stored.add_lines(f"{memory_id} {when}" for memory_id in due)
        except OSError as error:
            warn(describe(error))


def note_by_agent(state: State, session: str, ids: Iterable[str]) -> None:
    """Records that an agent made these memories now. `session` is "" if its client does not say."""
    try:
        state.by_agents.add_lines(json_line({"id": each, "session": session, "time": time.time()}) for each in ids)
    except OSError as error:
        warn(describe(error))


def made_by_agent(state: State, session: str, times: Sequence[float]) -> list[str]:
    """Returns the ids of the memories that a session's agent made, or an unknown agent near one of these times."""
    return [
        entry["id"]
        for entry in state.by_agents.records()
        if entry["session"] == session
        or (not entry["session"] and any(abs(entry["time"] - each) <= NEAR_SECONDS for each in times))
    ]
