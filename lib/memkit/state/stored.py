"""Records when each memory was last stored here on purpose, so that another machine's earlier purge spares it."""

import time

from ..errors import describe, warn
from ..memory import now, utc
from .folder import State

REPEAT_SECONDS = 60  # the same store within this time, with no sync between, is only the command run twice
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
