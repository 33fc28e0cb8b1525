"""The clients whose own memory is followed, and what was last read of it."""

from __future__ import annotations

import json
from typing import Any

from .folder import State


class Followed:
    """`homes` gives the client of each folder, since a hook of one client lacks the variables that move another's.

    `notes` gives, for each file, a `stamp` that changes with it, and the `ids` of the memories that it gave.
    `projects` gives that of each folder that notes are about, which can no longer be told once it is deleted.
    """

    def __init__(self, state: State) -> None:
        self.state = state
        self.homes: dict[str, str] = state.followed_clients.record()
        self.notes: dict[str, dict[str, Any]] = state.followed_notes.record()
        self.projects: dict[str, str] = state.followed_projects.record()

    def save(self) -> None:
        """The caller holds the following lock."""
        state = self.state
        files = (state.followed_clients, state.followed_notes, state.followed_projects)
        for file, record in zip(files, (self.homes, self.notes, self.projects)):
            if not state.read_only and record != file.record():
                file.replace(json.dumps(record) if record else "")
