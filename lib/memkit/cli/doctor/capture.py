"""Checks capture: the sources, the extractor, the day's budget and what awaits review."""

from __future__ import annotations

import os

from ...capture.budget import Budget
from ...capture.extractors import Extractor
from ...capture.ledger import Ledger
from ...capture.readers import discover
from ...errors import MemkitError, counted
from ...memory import AWAITING_REVIEW
from ...stage.sessions import Sessions
from . import NOTE, OK, PROBLEM, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...workspace import Workspace

ORDER = 40
WITHOUT_MODEL = {
    "rules": "rules find only English with a telltale phrase, so they miss most asides, corrections and definitions,"
    " and write few cues; MEM_EXTRACTOR=agent has your agent's own model read each session",
    "none": "none, so sessions go into history only",
}


def check(workspace: Workspace) -> Iterator[Finding]:
    with Ledger(workspace, scratch=True) as ledger:
        captured = len({*ledger.column("SELECT id FROM sessions")} & {*Sessions(workspace.state).ids()})
        unread = sum(ledger.mark(source) is None for source in discover(os.environ))
        waiting = ledger.value("SELECT count(*) FROM sessions WHERE due")
        failed = ledger.value("SELECT count(*) FROM sessions WHERE due AND failures")
        clients = ledger.column("SELECT DISTINCT client FROM sessions WHERE due ORDER BY client")
    yield "capture", OK, f"{counted(captured, 'session')} captured"
    if unread:
        yield "capture", NOTE, f"{counted(unread, 'transcript')} never read; mem-capture puts them into history"
    extractor = Extractor(workspace)
    if extractor.kind in WITHOUT_MODEL:
        yield "extractor", NOTE, WITHOUT_MODEL[extractor.kind]
    else:
        yield "extractor", OK, f"{extractor.kind}; {counted(waiting, 'session')} waiting"
        for client in filter(extractor.uses_model, clients if extractor.kind == "agent" else [""]):
            try:
                extractor.caller(client)
            except MemkitError as error:
                yield "extractor", PROBLEM, str(error)
        if failed:
            retry = "mem-capture tries again, and shows the cause"
            yield "extractor", PROBLEM, f"it failed on {counted(failed, 'session')}; {retry}"
    budget = Budget(workspace)
    yield "budget", OK if budget.left() else NOTE, f"{budget.left()} of {budget.daily} model calls left today"
    if count := len(workspace.index.select("live AND status IN (?, ?)", AWAITING_REVIEW)):
        yield "review", NOTE, f"{counted(count, 'memory')} to confirm or reject with mem review"
