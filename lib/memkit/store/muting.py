"""Mutes a shared note for one person. The mark is in the vault, so that it holds on all their machines."""

import os

from ..errors import MemkitError
from ..index.shared import mutes_of
from ..memory import Memory
from ..project import Project
from ..vault.layout import MUTE
from ..workspace import Workspace
from .results import Stored
from .transaction import Transaction

# It holds nothing of the note, whose words stay out of the vault.
MARK = f"""---
type: {MUTE}
status: archived
---

This mutes a shared note. `mem list --status muted` shows it, in its repository.
"""


def mute_marks(workspace: Workspace, note_id: str, project: Project) -> list[str]:
    """Returns the marks in the vault that mute a note under any of its project's names."""
    paths = mutes_of(note_id, workspace.projects.links.with_sources(project.names))
    return [path for path in paths if os.path.lexists(workspace.vault.absolute(path))]


def set_muted(transaction: Transaction, memory: Memory, *, muted: bool) -> Stored:
    if not (muted or memory.recallable):
        raise MemkitError(f"{memory.id} is {memory.status} for the whole team; mem edit --status '' brings it back")
    if muted == (memory.status == "muted"):
        return Stored(memory, "unchanged")
    if reason := transaction.vault.unwritable():
        raise MemkitError(f"{memory.id} was not {'muted' if muted else 'restored'}: {reason}")
    project = transaction.workspace.project()
    if muted:
        transaction.write_files({mutes_of(memory.id, project.names)[0]: MARK})
        return Stored(memory.but(status="muted"), "muted")
    transaction.write_files({}, mute_marks(transaction.workspace, memory.id, project))
    return Stored(memory.but(status=""), "restored")
