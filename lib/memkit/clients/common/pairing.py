"""Pairs a tool call with its result, for a client that writes them as two records."""

from __future__ import annotations

from ...state.turns import Turn
from .reader import Reader, Record

MAX_RUNNING = 100


class PairingReader(Reader):
    """A call has a `name` and an `input`."""

    def __init__(self, path: str, state: Record) -> None:
        super().__init__(path, state)
        self.calls: dict[str, Record] = {}  # those that await their result

    def calls_in(self, record: Record) -> dict[str, Record]:
        """The calls that a record makes, by their ids."""
        raise NotImplementedError

    def answered(self, call_id: str) -> Record:
        """The call that a result belongs to. One that was running at the last reading is looked up in the file."""
        if call_id in self.calls or call_id not in self.state.get("running", ()):
            return self.calls.pop(call_id, {})
        from .records import Lines

        with open(self.path, "rb") as file:
            lines = Lines(file, 0, {})
            lines.wanted = lambda line: call_id.encode() in line
            return next((calls[call_id] for calls in map(self.calls_in, lines) if call_id in calls), {})

    def finish(self) -> list[Turn]:
        self.state["running"] = [*self.state.get("running", ()), *self.calls][-MAX_RUNNING:]
        return []
