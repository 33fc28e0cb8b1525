"""Exports staged sessions and docs as files that MemPalace can mine, with a wing for each project."""

from __future__ import annotations

import os

from ..errors import MemkitError, describe
from ..external import mempalace
from ..state.sessions import Sessions
from ..state.turns import Turn
from ..workspace import Workspace
from .exclusion import Exclusion
from .report import CaptureReport


def file_in_palace(workspace: Workspace, report: CaptureReport) -> dict[str, int]:
    """Exports what the run named, or else everything, and returns how many files changed in each wing."""
    palace = Palace(workspace)
    try:
        mempalace.program()
        with workspace.state.lock("mempalace"):
            with workspace.state.lock("sessions"):
                palace.export(report.named)
            if not workspace.dry_run:
                palace.mine()
    except MemkitError as error:
        report.problems.append(describe(error))
        return {}
    return palace.changed


class Palace:
    """Keeps the files WING/MODE/SESSION.SUFFIX. Only changed ones are written, since MemPalace goes by their time."""

    def __init__(self, workspace: Workspace) -> None:
        self.dry_run, self.files = workspace.dry_run, workspace.state.palace
        self.sessions, self.exclusion = Sessions(workspace.state), Exclusion(workspace)
        self.changed: dict[str, int] = {}
        self.folders: set[str] = set()

    def export(self, named: list[str] | None) -> None:
        staged = set(self.sessions.ids())
        for name in self._names(".md"):
            if os.path.basename(name) not in staged:
                self._change(name + ".md", "")
        for session in sorted(staged if named is None else staged.intersection(named)):
            by_project: dict[str, list[Turn]] = {}
            for turn in self.sessions.turns(session):
                by_project.setdefault(turn.get("project", ""), []).append(turn)
            for project, turns in by_project.items():
                name, text = mempalace.as_file(session, turns)
                if text and not self.exclusion.covers(project):
                    self._change(f"{mempalace.wing_of(project)}/{name}", text)

    def _names(self, suffix: str) -> list[str]:
        top = self.files.named().path
        return [file.path[len(top) : -len(suffix)] for file in self.files.each() if file.name.endswith(suffix)]

    def _change(self, name: str, text: str) -> None:
        folder, file = os.path.dirname(name), self.files.named(name)
        self.folders.add(folder)
        if text != file.read():
            wing = os.path.dirname(folder)
            self.changed[wing] = self.changed.get(wing, 0) + 1
            if not self.dry_run:
                if not text:
                    self.files.named(folder + ".pruning").append("")  # stays until MemPalace has dropped the file too
                file.replace(text)

    def mine(self) -> None:
        """Has MemPalace mine each folder, changed or not: the last attempt may have failed, or the palace be new."""
        pruning = set(self._names(".pruning"))
        for folder in sorted(self.folders | pruning):
            (wing, mode), path = folder.split("/"), self.files.named(folder).path
            name, text = mempalace.WITNESS
            if folder in pruning and not (witness := self.files.named(f"{folder}/{name}")).exists():
                witness.replace(text)
            mempalace.mine(path, wing, mode)
            if folder in pruning:
                mempalace.prune(path, wing)
                self.files.named(folder + ".pruning").remove()
