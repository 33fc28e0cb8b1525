"""Muting a shared note for one person. The mark is in the vault, so that it holds on all their machines."""

from __future__ import annotations

import os
from collections.abc import Iterable

from ..errors import MemkitError
from ..index.shared import mutes_of
from ..memory import Memory
from ..vault.layout import MUTE
from .results import Stored
from .transaction import Transaction

# It holds nothing of the note, whose words stay out of the vault.
MARK = f"""---
type: {MUTE}
status: archived
---

This mutes a shared note. `mem list --status muted` shows it, in its repository.
"""


def unmute(transaction: Transaction, note: Memory, names: Iterable[str]) -> None:
    """Removes the marks that mute a note under any of its project's names."""
    marks = mutes_of(note.id, names)
    transaction.write_files({}, [path for path in marks if os.path.lexists(transaction.vault.absolute(path))])


def set_muted(transaction: Transaction, memory: Memory, *, muted: bool) -> Stored:
    if not (muted or memory.recallable):
        raise MemkitError(f"{memory.id} is {memory.status} for the whole team; mem edit --status '' brings it back")
    if muted == (memory.status == "muted"):
        return Stored(memory, "unchanged")
    if reason := transaction.vault.unwritable():
        raise MemkitError(f"{memory.id} was not {'muted' if muted else 'restored'}: {reason}")
    projects = transaction.workspace.projects
    names = projects.links.with_sources(projects.current().names)
    if muted:
        transaction.write_files({mutes_of(memory.id, names)[0]: MARK})
        return Stored(memory.but(status="muted"), "muted")
    unmute(transaction, memory, names)
    return Stored(memory.but(status=""), "restored")
