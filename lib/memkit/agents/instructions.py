"""Finds the instruction files of the project in the working folder, for the traps that they may cause."""

from __future__ import annotations

import os

from ..workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..recall.traps import ProjectTraps, WrongInstruction


def project_traps(workspace: Workspace) -> ProjectTraps | None:
    """Returns the project's recurring traps with its instruction files, or None if no trap has recurred."""
    if not (workspace.checkout and workspace.state.traps.exists()):
        return None
    from ..clients import every_client
    from ..recall.traps import ProjectTraps

    root, clients = workspace.checkout, list(every_client())
    names = [name for client in clients for choice in client.project_files for name in choice.split("|")]
    for folder in (f"{root}/{folder}" for client in clients for folder in client.rule_folders):
        names += [os.path.relpath(f"{top}/{name}", root) for top, _, files in os.walk(folder) for name in files]
    return ProjectTraps(workspace, sorted(set(names)))


def wrong_instructions(workspace: Workspace) -> list[WrongInstruction]:
    """Returns the lines of this project's instruction files that keep misleading agents."""
    traps = project_traps(workspace)
    return traps.wrong_instructions if traps else []
