"""Prepares a reader's turns for the stage: adds their project, and removes secrets and what the user excludes."""

from __future__ import annotations

import os
import re
import shlex
from functools import cache, lru_cache

from ..clients.common.speech import said
from ..errors import warn
from ..memory import epoch, shorten
from ..project import checkout_root
from ..secrets import clean
from ..state.turns import UNPROMPTED, Action, Turn, action_id
from ..workspace import Workspace
from .commits import Commits
from .exclusion import Exclusion
from .places import Places, TurnPlace, is_folder
from .reading import Piece

UNKNOWN_PROJECT = "unknown"  # for a client's session with no folder; global would show it in every project
MAX_PATH = 1000
INNER_WORKTREE = re.compile(r"^(?:\.?worktrees|\.(?!git/)[^/]+/worktrees)/[^/]+/")  # where clients and people keep them
TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d(?:[T ][\d:.,+Z -]{0,30})?")


class Cleaning:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.exclusion = workspace, Exclusion(workspace)
        self.places = Places(workspace.state)
        self.project, self._is_excluded = cache(self._project), cache(self._excludes)
        self._warn_once = cache(warn)
        self.commits, self.last_time = Commits(self.exclusion.covers), ""  # the time of the turn before
        self.left_out = False  # it has passed over something that is excluded

    def turns(self, piece: Piece, source: str) -> list[Turn]:
        is_plain = piece.client == "plain"
        turns, places = [], map(_own_place, piece.turns) if is_plain else self.places.of_turns(piece, source)
        for turn, place in zip(piece.turns, places):
            project = self.project(place.project) if is_plain else self._project_of(piece, place)
            if project is None or (self.exclusion.times_off.switches and self._was_off(project, turn, source)):
                self.left_out = True
                continue
            made: Turn = {"role": turn["role"], "content": turn["content"] and clean(turn["content"])}
            if "name" in turn:
                made["name"] = shorten(clean(turn["name"][:1000]), 200)
            if TIMESTAMP.fullmatch(turn.get("timestamp", "")):
                made["timestamp"] = turn["timestamp"]
            if project:
                made["project"] = project
            made.update({key: turn[key] for key in ("kind", UNPROMPTED) if key in turn})
            folder = piece.folder or (place.project if place.root else "")
            if actions := [kept for one in turn.get("actions", ()) if (kept := self._action(one, folder, place.root))]:
                made["actions"] = actions
            if actions or not action_id(turn):
                turns.append(made)
            started, self.last_time = self.last_time, made.get("timestamp", "")
            for call in () if is_plain else actions:
                commits = self.commits.made_by(call, place.root if place.is_repository else "", started, self.last_time)
                turns += [{**made, "content": "", "actions": [commit]} for commit in commits]
                call.pop("printed", None)
        return turns

    def _was_off(self, project: str, turn: Turn, source: str) -> bool:
        """Says whether memkit was off in a project when a turn was said, so that turning it on brings none of it."""
        off = self.exclusion.times_off.projects(epoch(turn.get("timestamp", "")) or os.path.getmtime(source))
        return bool(off and project) and not off.isdisjoint(self.workspace.naming.named(project).names)

    def _project_of(self, piece: Piece, place: TurnPlace) -> str | None:
        """Returns the project of a client's turn, or None if that or the turn's folder is excluded."""
        folders = (piece.folder or "", piece.base or "", place.root)
        if any(map(self._is_excluded, folders)) or None in map(self.project, place.candidates):
            return None
        if place.candidates:
            self._warn_once(
                f"some turns in {place.root} may be from before its present repository, so they are kept apart; "
                f"if they are its own, run mem project --join {shlex.quote(place.project)} there"
            )
        return self.project(place.project or UNKNOWN_PROJECT)

    def _excludes(self, folder: str) -> bool:
        """Says whether a folder is excluded by its path, whichever repository is there now."""
        real = os.path.realpath(folder) if is_folder(folder) else ""
        return real == self.workspace.state.extractor_folder() or self.exclusion.covers(folder, real)

    def _project(self, place: str) -> str | None:
        """Returns the project of a folder or a name: "" for global, and None if it is excluded."""
        names: tuple[str, ...] = ("",)
        if is_folder(place):
            names = (*self.workspace.projects.at(place).names, os.path.realpath(place))
        elif name := " ".join(clean(place[:1000]).split()):
            names = self.workspace.naming.named(name).names
        is_ours = self.workspace.state.extractor_folder() in names
        return None if is_ours or self.exclusion.covers(place, *names) else clean(names[0])

    def _action(self, action: Action, folder: str, root: str) -> Action:
        """Returns an action as it is staged, or an empty one if it names something that is excluded."""
        whole, short = _path(action["path"][:MAX_PATH], folder, root) if "path" in action else ("", "")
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


@lru_cache(1024)
def _tool(name: str) -> str:
    return shorten(clean(name), 100)


@lru_cache(1024)
def _path(path: str, folder: str, root: str) -> tuple[str, str]:
    """Returns a path in full, and as it is kept: from the root of the checkout, so that clones and worktrees agree."""
    whole = os.path.normpath(os.path.join(folder, path))
    short = INNER_WORKTREE.sub("", whole.removeprefix(root + "/")) if root else whole
    return whole, shorten(clean(said(short)), MAX_PATH)


def _own_place(turn: Turn) -> TurnPlace:
    """Returns the place that a turn in the plain form names."""
    name = turn.get("project", "")
    return TurnPlace(name, checkout_root(name) if is_folder(name) else "", is_repository=False)
