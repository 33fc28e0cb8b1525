"""Puts back into the vault the memories that 0.2.0 took out of it when they were shared from this machine."""

from __future__ import annotations

import os
import time

from ..errors import MemkitError
from ..workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..store.transaction import Transaction


def run(workspace: Workspace) -> None:
    folder = os.path.dirname(workspace.state.before_sharing.path)
    if not os.path.isdir(folder):
        return
    import shutil

    from ..store.transaction import Transaction

    with Transaction(workspace) as transaction:
        if reason := workspace.vault.unwritable():
            raise MemkitError(f"the memories that you shared are not back in the vault yet: {reason}")
        for file in workspace.state.before_sharing.each():
            if file.name.endswith(".json") and (copy := file.record()):
                _put_back(transaction, copy["path"], copy["note"])
    shutil.rmtree(folder)


def _put_back(transaction: Transaction, path: str, text: str) -> None:
    """Writes the note as the vault had it, unless its memory has been purged, taken back or stored again since."""
    from ..index.shared import mutes_of
    from ..state.sessions import Sessions
    from ..store.muting import unmute
    from ..store.traces import eraser_of_all
    from ..vault.layout import id_part
    from ..vault.note import Note

    workspace, note = transaction.workspace, Note(text, path)
    old = note.memory(time.time())
    if not old:
        return
    names = workspace.naming.named(old.project).names
    if not (transaction.get(old.id) or transaction.with_text(names, old.text)):
        is_forgotten = old.session in Sessions(workspace.state).forgotten()
        is_muted = any(os.path.lexists(workspace.vault.absolute(mute)) for mute in mutes_of(old.id, names))
        purged = [f"-{id_part(memory_id)}" for memory_id in workspace.index.tombstones()]
        new = old.but(
            shared_as=old.id,
            mem0_id="",  # sharing removed its row
            status="archived" if is_muted else old.status,
            evidence=""
            if is_forgotten
            else old.evidence and eraser_of_all(workspace).erased(old.evidence, old.project),
            links=tuple(link for link in old.links if not any(name in link for name in purged)),
        )
        note.edit(old, new)
        while os.path.lexists(workspace.vault.absolute(path)):
            path = f"{path[:-3]}-{id_part(old.id)}.md"
        transaction.news.append(new)
        transaction.write_files({path: str(note)})
        unmute(transaction, new, names)
