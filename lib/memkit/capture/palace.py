"""Staged sessions and docs as files that MemPalace can mine, a wing for each project."""

from __future__ import annotations

import contextlib
import glob
import os

from ..errors import MemkitError, describe
from ..files import Lock, read_text, remove, write_atomically
from ..remotes import mempalace
from ..stage.sessions import Sessions
from .exclusion import Exclusion

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..workspace import Workspace
    from . import Turn
    from .run import Outcome


def file_in_palace(workspace: Workspace, outcome: Outcome) -> dict[str, int]:
    """File what the run named, or else everything. Gives the number of new, changed or removed files of each wing."""
    palace = Palace(workspace)
    try:
        mempalace.program()
        with contextlib.nullcontext() if workspace.dry_run else Lock(workspace.state + "/mempalace.lock"):
            with contextlib.nullcontext() if workspace.dry_run else palace.sessions.lock():
                palace.export(outcome.named)
            if not workspace.dry_run:
                palace.mine()
    except MemkitError as error:
        outcome.problems.append(describe(error))
        return {}
    return palace.changed


class Palace:
    """Files are WING/MODE/SESSION.SUFFIX, rewritten only when they change, since MemPalace goes by path and time."""

    def __init__(self, workspace: Workspace) -> None:
        self.dry_run, self.root = workspace.dry_run, workspace.state + "/mempalace"
        self.sessions, self.exclusion = Sessions(workspace.state), Exclusion(workspace)
        self.changed: dict[str, int] = {}
        self.folders: set[str] = set()

    def export(self, named: list[str] | None) -> None:
        staged = set(self.sessions.ids())
        for path in glob.glob(glob.escape(self.root) + "/*/*/*.md"):
            if os.path.basename(path).removesuffix(".md") not in staged:
                self._change(path, "")
        for session in sorted(staged if named is None else staged.intersection(named)):
            by_project: dict[str, list[Turn]] = {}
            for turn in self.sessions.turns(session):
                by_project.setdefault(turn.get("project", ""), []).append(turn)
            for project, turns in by_project.items():
                name, text = mempalace.as_file(session, turns)
                if text and not self.exclusion.covers(project):
                    self._change(f"{self.root}/{mempalace.wing_of(project)}/{name}", text)

    def _change(self, path: str, text: str) -> None:
        folder = os.path.dirname(path)
        self.folders.add(folder)
        if text != read_text(path, 1 << 40):
            wing = folder.split("/")[-2]
            self.changed[wing] = self.changed.get(wing, 0) + 1
            if self.dry_run:
                return
            if text:
                write_atomically(path, text.encode())
            else:
                write_atomically(folder + ".pruning", b"")  # stays until MemPalace has dropped the file too
                remove(path)

    def mine(self) -> None:
        """Unchanged folders too: the last attempt may have failed, or the palace may be a new one."""
        pruning = {path.removesuffix(".pruning") for path in glob.glob(glob.escape(self.root) + "/*/*.pruning")}
        for folder in sorted(self.folders | pruning):
            wing, mode = folder.split("/")[-2:]
            name, text = mempalace.WITNESS
            if folder in pruning and not os.path.exists(f"{folder}/{name}"):
                write_atomically(f"{folder}/{name}", text.encode())
            mempalace.mine(folder, wing, mode)
            if folder in pruning:
                mempalace.prune(folder, wing)
                remove(folder + ".pruning")
