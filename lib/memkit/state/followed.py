"""The clients whose own memory is followed, and what was last read of it."""

from __future__ import annotations

import json
from typing import Any

from .folder import State


class Followed:
    """`homes` gives the client of each folder, since a hook of one client lacks the variables that move another's.

    `notes` gives, for each file, a `stamp` that changes with it, and the `ids` of the memories that it gave.
    """

    def __init__(self, state: State) -> None:
        self.state = state
        self.homes: dict[str, str] = state.followed_clients.record()
        self.notes: dict[str, dict[str, Any]] = state.followed_notes.record()

    def save(self) -> None:
        """The caller holds the following lock."""
        for file, record in ((self.state.followed_clients, self.homes), (self.state.followed_notes, self.notes)):
            if not self.state.read_only and record != file.record():
                file.replace(json.dumps(record) if record else "")
