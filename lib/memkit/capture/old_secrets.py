"""Redacts what an earlier memkit staged, since a reread keeps staged text and a transcript may have expired."""

import os

from ..index.turns import TurnIndex
from ..secrets import redact
from ..state.ledger import Ledger
from ..state.sessions import Sessions
from ..store.traces import edited
from ..workspace import Workspace
from .reading import WORDING


def redact_staged(workspace: Workspace, ledger: Ledger) -> None:
    """Redacts every staged session, once for each value of WORDING. The caller holds the sessions' lock."""
    if workspace.dry_run or ledger.times(WORDING):  # "done" is kept as a turn hash; no real one is so small
        return
    sessions = Sessions(workspace.state)
    for session in sessions.ids():
        sessions.describe(session, edited(sessions.about(session), redact))
        staged = list(sessions.turns(session))
        if (turns := [edited(turn, redact) for turn in staged]) != staged:
            ledger.set_complete(False)
            sessions.replace(session, turns)
            if count := ledger.extent(session)[0]:  # a doc has none
                ledger.set_extent(session, count, os.path.getsize(sessions.path(session)))
    history = TurnIndex(workspace.cache, sessions)
    if sessions.ids() and os.path.exists(history.path):  # deleted rows leave their text in its free pages
        history.catch_up(everything=True)
        history.scrub()
    ledger.set_times(WORDING, 1)
