"""A reader's turns as they may be staged: with their project, and without secrets or what the user excludes."""

from __future__ import annotations

import os
import re
from functools import lru_cache

from ..clients.common.speech import said
from ..memory import shorten
from ..project import checkout_root
from ..secrets import clean
from ..state.turns import Action, Turn, action_id
from ..workspace import Workspace
from .exclusion import Exclusion
from .reading import Piece

UNKNOWN_PROJECT = "unknown"  # for a client's session with no folder; global would show it in every project
MAX_PATH = 1000
TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d(?:[T ][\d:.,+Z -]{0,30})?")


class Cleaning:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.exclusion = workspace, Exclusion(workspace)
        self._projects: dict[str, str | None] = {}
        self._paths: dict[tuple[str, str], tuple[str, str]] = {}
        self.left_out = False  # it has passed over something that is excluded

    def turns(self, piece: Piece) -> list[Turn]:
        is_plain = piece.client == "plain"
        turns, shared = [], None if is_plain else self._project_of(piece)
        for turn in piece.turns:
            place = turn.get("project", "")
            if (project := self._project(place) if is_plain else shared) is None:
                self.left_out = True
                continue
            made: Turn = {"role": turn["role"], "content": turn["content"] and clean(turn["content"])}
            if "name" in turn:
                made["name"] = shorten(clean(turn["name"][:1000]), 200)
            if TIMESTAMP.fullmatch(turn.get("timestamp", "")):
                made["timestamp"] = turn["timestamp"]
            if project:
                made["project"] = project
            if "kind" in turn:
                made["kind"] = turn["kind"]
            folder = piece.folder or (place if place.startswith("/") else "")
            if actions := [kept for action in turn.get("actions", ()) if (kept := self._action(action, folder))]:
                made["actions"] = actions
            if actions or not action_id(turn):
                turns.append(made)
        return turns

    def _project_of(self, piece: Piece) -> str | None:
        """A subfolder is the same work as the folder that the session came from, unless it is in a repository."""
        folder = piece.folder or UNKNOWN_PROJECT
        inner, outer = self._project(folder), self._project(piece.base or folder)
        if inner is None or outer is None:
            return None
        if inner != outer and folder.startswith("/") and folder.isprintable():
            return inner if self.workspace.projects.at(folder).is_repository else outer
        return outer

    def _project(self, place: str) -> str | None:
        """The project of a folder or a name: "" for global, and None if it is excluded."""
        if place not in self._projects:
            name = " ".join(clean(place[:1000]).split())
            names: tuple[str, ...] = ("",)
            if place.startswith("/") and place.isprintable():
                names = (*self.workspace.projects.at(place).names, os.path.realpath(place))
            elif name:
                names = self.workspace.naming.named(name).names
            is_ours = self.workspace.state.extractor_folder() in names
            self._projects[place] = None if is_ours or self.exclusion.covers(place, *names) else clean(names[0])
        return self._projects[place]

    def _action(self, action: Action, folder: str) -> Action:
        """Empty if it names something that is excluded."""
        whole, short = self._path(action["path"][:MAX_PATH], folder) if "path" in action else ("", "")
        command = action.get("command", "")
        if self.exclusion.patterns and "\0" not in folder + command:
            named = [
                os.path.join(folder, os.path.expanduser(word.strip("\"'")))
                for word in command.split()
                if "/" in word or os.path.exists(os.path.join(folder, word))
            ]
            if self.exclusion.covers(whole, *map(os.path.normpath, named)):
                self.left_out = True
                return {}
        return {**action, "tool": _tool(action["tool"]), **({"path": short} if "path" in action else {})}

    def _path(self, path: str, folder: str) -> tuple[str, str]:
        """In full, and as it is kept: from the root of the checkout, so that clones and worktrees agree."""
        if (path, folder) not in self._paths:
            whole, top = os.path.normpath(os.path.join(folder, path)), folder and checkout_root(folder)
            short = whole.removeprefix(top + "/") if top else whole
            self._paths[path, folder] = whole, shorten(clean(said(short)), MAX_PATH)
        return self._paths[path, folder]


@lru_cache(1024)
def _tool(name: str) -> str:
    return shorten(clean(name), 100)
