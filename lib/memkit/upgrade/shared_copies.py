"""Puts back into the vault the memories that 0.2.0 took out of it when they were shared from this machine."""

import os
import shutil
import time

from ..errors import MemkitError
from ..state.sessions import Sessions
from ..store.muting import mute_marks
from ..store.traces import eraser_of_all
from ..store.transaction import Transaction
from ..vault.layout import id_part
from ..vault.note import Note
from ..workspace import Workspace


def run(workspace: Workspace) -> None:
    folder = os.path.dirname(workspace.state.before_sharing.path)
    if not os.path.isdir(folder):
        return
    with Transaction(workspace) as transaction:
        if reason := workspace.vault.unwritable():
            raise MemkitError(f"the memories that you shared are not back in the vault yet: {reason}")
        for file in workspace.state.before_sharing.each():
            if file.name.endswith(".json") and (copy := file.record()):
                _put_back(transaction, copy["path"], copy["note"])
    shutil.rmtree(folder)


def _put_back(transaction: Transaction, path: str, text: str) -> None:
    """Writes the note as the vault had it, unless its memory has been purged, taken back or stored again since."""
    workspace, note = transaction.workspace, Note(text, path)
    old = note.memory(time.time())
    if not old:
        return
    project = workspace.naming.named(old.project)
    if transaction.get(old.id) or transaction.with_text(project.names, old.text):
        return
    evidence = "" if old.session in Sessions(workspace.state).forgotten() else old.evidence
    mutes = mute_marks(workspace, old.id, project)
    purged = [f"-{id_part(memory_id)}" for memory_id in workspace.index.tombstones()]
    new = old.but(
        shared_as=old.id,
        mem0_id="",  # sharing removed its row
        status="archived" if mutes else old.status,
        evidence=evidence and eraser_of_all(workspace).erased(evidence, old.project),
        links=tuple(link for link in old.links if not any(name in link for name in purged)),
    )
    note.edit(old, new)
    while os.path.lexists(workspace.vault.absolute(path)):
        path = f"{path[:-3]}-{id_part(old.id)}.md"
    transaction.news.append(new)
    transaction.write_files({path: str(note)}, mutes)
