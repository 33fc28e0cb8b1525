"""Checks capture: the sources, the extractor, the day's budget and what awaits review."""

import os
import shlex
from collections.abc import Iterator

from ...capture.extractors import Extractor
from ...capture.reading import discover
from ...errors import MemkitError, counted
from ...state.budget import Budget
from ...state.doc_folders import DocFolders
from ...state.ledger import Ledger
from ...state.sessions import Sessions
from ...workspace import Workspace
from . import quick
from .states import NOTE, OK, PROBLEM, USUAL, Check

WITHOUT_MODEL = {
    "rules": "rules find only requests to remember, so they miss asides, corrections and definitions,"
    " and write no cues; MEM_EXTRACTOR=agent has your agent's own model read each session",
    "none": "none, so sessions go into history only",
}


def check(workspace: Workspace) -> Iterator[Check]:
    with Ledger(workspace.state, scratch=True) as ledger:
        captured = len({*ledger.sessions()} & {*Sessions(workspace.state).ids()})
        unread = sum(ledger.mark(source) is None for source in discover())
        due, docs = ledger.due(), ledger.docs()
    clients = sorted({work.client for work in due})
    yield "capture", OK, f"{counted(captured, 'session')} captured"
    if unread:
        yield "capture", NOTE, f"{counted(unread, 'transcript')} never read; mem-capture puts them into history"
    folders = DocFolders(workspace.state)
    # memkit 0.1 did not remember the folders that it was given.
    if loose := sorted(path for path, _ in docs.values() if not folders.around(path) and os.path.exists(path)):
        finding = f"mem maintain does not refresh {counted(len(loose), 'doc')} in history, such as {loose[0]}"
        yield "capture", NOTE, f"{finding}; run mem-capture --docs DIR once more for each folder"
    for folder in folders.projects:
        if not os.path.isdir(folder):
            fix = f"mem-capture --docs {shlex.quote(folder)} --remove takes them out"
            yield "capture", NOTE, f"{folder} is missing, so its docs stay in history as they were; {fix}"
    extractor = Extractor(workspace)
    if extractor.kind in WITHOUT_MODEL:
        yield "extractor", NOTE, WITHOUT_MODEL[extractor.kind]
    else:
        yield "extractor", OK, f"{extractor.kind}; {counted(len(due), 'session')} waiting"
        for client in filter(extractor.uses_model, clients if extractor.kind == "agent" else [""]):
            try:
                extractor.caller(client)
            except MemkitError as error:
                yield "extractor", PROBLEM, str(error)
        yield from quick.extraction(workspace)
    budget = Budget(workspace.settings, workspace.state)
    left = budget.left()
    yield (
        "budget",
        NOTE if not left else USUAL if left == budget.daily else OK,
        f"{left} of {budget.daily} model calls left today",
    )
    if count := sum(workspace.index.awaiting_sizes().values()):
        yield "review", NOTE, f"{counted(count, 'memory')} to confirm or reject with mem review"
