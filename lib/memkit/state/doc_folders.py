"""Records the folders whose docs are kept in history."""

from __future__ import annotations

import json

from ..files import is_within
from .folder import State


class DocFolders:
    """Holds in `projects` the project of each folder's docs: "" is global, and None the folder's own."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.projects: dict[str, str | None] = dict(state.doc_folders.records())

    def around(self, path: str) -> str:
        """Returns the innermost folder that holds a path, or ""."""
        return max((folder for folder in self.projects if is_within(path, folder)), key=len, default="")

    def save(self) -> None:
        """Writes the folders. The caller holds the sessions' lock."""
        if not self.state.read_only:
            self.state.doc_folders.set_lines(map(json.dumps, self.projects.items()))
