"""The folders whose docs are kept in history."""

from __future__ import annotations

import json
from contextlib import suppress

from ..files import is_within
from .folder import State


class DocFolders:
    """`projects` holds them, the last named last, each with its docs' project: "" is global, and None its own."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.projects: dict[str, str | None] = {}
        for line in state.doc_folders.lines():
            with suppress(ValueError, TypeError):
                folder, project = json.loads(line)
                self.projects[folder] = project

    def around(self, path: str) -> str:
        """The innermost that holds a path, or ""."""
        return max((folder for folder in self.projects if is_within(path, folder)), key=len, default="")

    def save(self) -> None:
        """The caller holds the sessions' lock."""
        text = "".join(json.dumps(each) + "\n" for each in self.projects.items())
        if not self.state.read_only and text != self.state.doc_folders.read():
            self.state.doc_folders.replace(text)
