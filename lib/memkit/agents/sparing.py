"""Keeps from a session the imported memories that its client gives it already."""

from __future__ import annotations

import os

from ..clients.common.client import TOOL, Client, Event
from ..state.hook_session import HookSession
from ..workspace import Workspace


def spare(workspace: Workspace, client: Client, event: Event, session: HookSession) -> None:
    """Bring `session.spared` up to date. Refresh the index first."""
    before, here = session.spared, os.path.realpath(workspace.projects.folder or ".")
    revisions = [store.index.revision() for store in workspace.stores]
    is_call = client.events.get(event.name) == TOOL and not event.payload.get("error")
    read = client.call(event).paths[:1] if is_call else []  # a tool that reads takes one file
    if not read and before.get("revisions") == revisions:
        return
    context = client.context(before.get("folder") or here, event)
    files = before["files"] if before else context.at_start()
    for path in read:
        files = [*files, *context.after_reading(os.path.realpath(os.path.join(here, path.replace("\0", ""))))]
    basis = {"folder": context.folder, "files": list(dict.fromkeys(files)), "revisions": revisions}
    if all(before.get(name) == value for name, value in basis.items()):
        return
    from ..clients.common.context import text_in
    from ..recall.loaded import said_by

    def ids(paths: list[str]) -> list[str]:
        texts = {os.path.realpath(path): context.shown(path, text_in(path)) for path in paths}
        return [each for store in workspace.stores if texts for each in said_by(workspace, store, texts)]

    at_hand = [] if session.primed else ids(context.at_hand())  # only the briefing leaves these out
    critical = {one.id for one in workspace.index.with_ids(at_hand) if one.importance == "critical"}
    left_to_it = [each for each in at_hand if each not in critical]
    session.spared = {**basis, "loaded": ids(files), "at hand": left_to_it}
