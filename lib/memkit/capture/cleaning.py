"""A reader's turns as they may be staged: with their project, and without secrets or what the user excludes."""

from __future__ import annotations

import os
import re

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


class Cleaning:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.exclusion = workspace, Exclusion(workspace)
        self._projects: dict[str, str | None] = {}
        self.left_out = False  # it has passed over something that is excluded

    def turns(self, piece: Piece) -> list[Turn]:
        turns = []
        for turn in piece.turns:
            project = self._project(turn.get("project", "")) if piece.client == "plain" else self._project_of(piece)
            if project is not None:
                made: Turn = {"role": turn["role"], "content": clean(turn["content"])}
                if "name" in turn:
                    made["name"] = shorten(clean(turn["name"][:1000]), 200)
                if re.fullmatch(r"\d{4}-\d\d-\d\d(?:[T ][\d:.,+Z -]{0,30})?", turn.get("timestamp", "")):
                    made["timestamp"] = turn["timestamp"]
                if project:
                    made["project"] = project
                if "kind" in turn:
                    made["kind"] = turn["kind"]
                folder = turn.get("project", "") if piece.client == "plain" else piece.folder or ""
                if actions := self._actions(
                    turn.get("actions", []), folder if piece.folder or folder.startswith("/") else ""
                ):
                    made["actions"] = actions
                if actions or not action_id(turn):
                    turns.append(made)
            else:
                self.left_out = True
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
                names = self.workspace.projects.named(name).names
            is_ours = self.workspace.state.extractor_folder() in names
            self._projects[place] = None if is_ours or self.exclusion.covers(place, *names) else clean(names[0])
        return self._projects[place]

    def _actions(self, actions: list[Action], folder: str) -> list[Action]:
        """Paths start at the root of the checkout, so that clones and worktrees agree."""
        kept, top = [], folder and checkout_root(folder)
        for action in actions:
            path = said(action.get("path", "")[:MAX_PATH])
            path = path and os.path.normpath(path if path.startswith(folder + "/") else os.path.join(folder, path))
            if self.exclusion.patterns and "\0" not in folder + action.get("command", ""):
                named = [
                    os.path.join(folder, os.path.expanduser(word.strip("\"'")))
                    for word in action.get("command", "").split()
                    if "/" in word or os.path.exists(os.path.join(folder, word))
                ]
                if self.exclusion.covers(path, *map(os.path.normpath, named)):
                    self.left_out = True
                    continue
            place = {"path": shorten(clean(path.removeprefix(top + "/") if top else path), MAX_PATH)} if path else {}
            kept.append({**action, "tool": shorten(clean(action["tool"]), 100), **place})
        return kept
