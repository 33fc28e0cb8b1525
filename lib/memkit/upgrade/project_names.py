"""Converts what releases 0.1 and 0.2 recorded about projects' names.

They carried memories to a repository's new origin unasked: 0.1 through a log on each machine, and 0.2 through links of
the kind `moved`. Their files are left as they are, since another machine may not have upgraded yet.
"""

import os

from ..errors import MemkitError
from ..project.git import canonical, clone_at, real_home
from ..project.links import KINDS, ProjectLink
from ..project.sightings import UNDER_HOME
from ..state.files import StateFile
from ..state.folder import MachineState
from ..vault.layout import PROJECT_LINKS
from ..workspace import Workspace

COLUMNS = ("kind", "one", "other", "clone", "before", "ids", "revision", "time", "file", "due", "private")
Row = dict[str, str]


def run(workspace: Workspace) -> None:
    folder = workspace.vault.absolute(PROJECT_LINKS)
    files = (
        [name for name in os.listdir(folder) if name.startswith(("moved-", "undone-"))] if os.path.isdir(folder) else []
    )
    local, copies, logged = _rows(workspace, "local-links"), _rows(workspace, "vault-links"), _logged_names()
    moves = []
    if files or local or copies or logged or workspace.state.stored.exists():
        moves = local + _take_over_state(workspace, local, copies, logged)
    if reason := workspace.vault.outage():
        raise MemkitError(reason)
    if files or moves:
        from ..vault.project_links import fields_in
        from .changed_origins import carry

        carry(workspace, moves + [fields_in(workspace.vault, name) for name in files])


def _rows(workspace: Workspace, name: str) -> list[Row]:
    rows = (line.split("\t") for line in StateFile(workspace.state.folder, f"projects/{name}").lines())
    return [dict(zip(COLUMNS, row)) for row in rows if len(row) == len(COLUMNS)]


def _logged_names() -> dict[str, list[str]]:
    """Returns the names that each repository was logged under, by its fingerprint. Only 0.1 logged more than one."""
    found: dict[str, list[str]] = {}
    for fingerprint, _, name in (line.partition("\t") for line in MachineState().projects.lines()):
        if name and canonical(name) not in found.setdefault(fingerprint, []):
            found[fingerprint].append(canonical(name))
    return found


def _take_over_state(
    workspace: Workspace, local: list[Row], copies: list[Row], logged: dict[str, list[str]]
) -> list[Row]:
    """Fills the links and sightings from the old state files, and returns the moves that only 0.1's log has."""
    projects, moves = workspace.projects, []
    for row in local + (copies if workspace.vault.outage() else []):
        if row["kind"] in KINDS:
            projects.links.take(
                ProjectLink(**{name: row[name] for name in ("kind", "one", "other", "revision", "time")})
            )
    last_seen, earlier = {row["clone"]: row["one"] for row in local if row["kind"] == "seen"}, set[str]()
    here = projects.clone_around(projects.here)
    # The log has no dates, so it says nothing certain about a vault that is opened after the upgrade.
    is_late = any("project_names" in other.migrations.lines() for other in workspace.state.others())
    for fingerprint, names in logged.items():
        # A move that held in one clone only is left to the user, who is told of each former name that is logged.
        former = [row["one"] for row in local if row["clone"] == fingerprint and row["private"]]
        if (there := names[0].startswith("/") and clone_at(names[0])) and there.fingerprint == fingerprint:
            former.append(names[0])  # so that a later folder at its path gets another name
        if fingerprint not in last_seen:
            is_back = here and here.fingerprint == fingerprint and here.origin in names[:-1]
            if is_late or is_back or names[-1] in earlier:  # or the new origin may have been a mistake
                former += names[:-1]
            else:
                move = {"kind": "moved", "other": names[-1], "clone": fingerprint, "before": "9", "time": "9"}
                moves += [{**move, "one": old} for old in names[:-1]]
        earlier.update(names)
        if fingerprint not in projects.sightings.names:
            for name in (*former, last_seen.get(fingerprint, names[-1])):
                projects.sightings.note_repository(fingerprint, name)
    # Release 0.1 filed the memories of every plain folder under a repository at HOME.
    if (dotfiles := clone_at(real_home())) and dotfiles.fingerprint in logged:
        projects.sightings.note_repository(UNDER_HOME, dotfiles.alias or dotfiles.origin or dotfiles.root)
    # Which folder had a path's memories was not logged. It is taken to be the one that is there now, if any.
    for path in (name for name in (*projects.sizes, *projects.links.labels) if name.startswith("/")):
        if not (os.path.isdir(path) and projects.clone_around(path)):
            projects.sightings.note_folder(path, path)
    projects.forget()
    return moves
