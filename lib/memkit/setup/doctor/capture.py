"""Checks what comes in: the sessions, the docs, the extractor with its budget, and the imported memories."""

import os
import shlex
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from ...errors import counted, some_of
from ...state.budget import Budget
from ...state.doc_folders import DocFolders
from ...state.ledger import Ledger
from ...state.sessions import Sessions
from ...workspace import Workspace
from .states import NOTE, OK, PROBLEM, USUAL, Check

WITHOUT_MODEL = {
    "rules": "rules find only requests to remember, so they miss asides, corrections and definitions,"
    " and write no cues; MEM_EXTRACTOR=agent has your agent's own model read each session",
    "none": "none, so sessions go into history only",
}


def sessions(workspace: Workspace) -> Iterator[Check]:
    from ...capture.reading import discover

    with Ledger(workspace.state, scratch=True) as ledger:
        captured = len({*ledger.sessions()} & {*Sessions(workspace.state).ids()})
        unread = sum(ledger.mark(source) is None for source in discover())
    yield "capture", OK, f"{counted(captured, 'session')} captured"
    if unread:
        yield "capture", NOTE, f"{counted(unread, 'transcript')} never read; mem-capture puts them into history"
    for folder in DocFolders(workspace.state).projects:
        if not os.path.isdir(folder):
            fix = f"mem-capture --docs {shlex.quote(folder)} --remove takes them out"
            yield "capture", NOTE, f"{folder} is missing, so its docs stay in history as they were; {fix}"
    if count := sum(workspace.index.awaiting_sizes().values()):
        yield "review", NOTE, f"{counted(count, 'memory')} to confirm or reject with mem review"


def formats(workspace: Workspace) -> Iterator[Check]:
    """Names the types of record and the tools that the readers have met, and could make nothing of."""
    with Ledger(workspace.state, scratch=True) as ledger:
        marks = [mark for mark in map(ledger.mark, ledger.sources()) if mark and mark.get("unknown")]
    for client in sorted({mark["client"] for mark in marks}):
        theirs = [mark["unknown"] for mark in marks if mark["client"] == client]
        names = some_of([name for name, _ in Counter(chain(*theirs)).most_common()], 5)
        found = f"memkit does not know {names} in {counted(len(theirs), 'transcript')} of {client}"
        yield "capture", NOTE, f"{found}, so history may lack some of their work; a newer memkit reads them again"


def extractor(workspace: Workspace) -> Iterator[Check]:
    from ...capture.extractors import Extractor

    budget = Budget(workspace.settings, workspace.state)
    left = budget.left()
    state = NOTE if not left else USUAL if left == budget.daily else OK
    yield "budget", state, f"{left} of {budget.daily} model calls left today"
    chosen = Extractor(workspace)
    if chosen.kind in WITHOUT_MODEL:
        yield "extractor", NOTE, WITHOUT_MODEL[chosen.kind]
        return
    with Ledger(workspace.state, scratch=True) as ledger:
        due = ledger.due()
    yield "extractor", OK, f"{chosen.kind}; {counted(len(due), 'session')} waiting"
    for client in filter(chosen.uses_model, sorted({work.client for work in due}) if chosen.kind == "agent" else [""]):
        chosen.caller(client)  # which fails if that model cannot be called


def extraction(workspace: Workspace) -> Iterator[Check]:
    if workspace.settings.get("MEM_EXTRACTOR").lower() in WITHOUT_MODEL or not workspace.state.ledger.named().exists():
        return
    with Ledger(workspace.state) as ledger:
        failed = [work.session for work in ledger.due() if work.failures]
    if failed:
        # After several failures a session is left alone for a while, unless a command names it.
        retry = " && ".join(f"mem-capture --session {shlex.quote(session)}" for session in failed[:5])
        advice = f"to try again and see the cause, run {retry}"
        yield "extractor", PROBLEM, f"it failed on {counted(len(failed), 'session')}; {advice}"


def imports(workspace: Workspace) -> Iterator[Check]:
    """Names the imported memories that are not kept in step, because they do not record their file."""
    from ...transfer.reimport import file_in_context

    imported = [memory for memory in workspace.index.imported() if memory.recallable]
    # A note that was imported again has a second memory of the same title, which does record its file.
    files = {memory.title: memory.imported_from for memory in imported if memory.imported_from}
    due: dict[tuple[str, str], list[str]] = {}
    for memory in imported:
        if name := not memory.import_checksum and (file_in_context(memory) or files.get(memory.title)):
            due.setdefault((memory.project, name), []).append(memory.id)
    for (project, name), ids in sorted(due.items()):
        found = f"{counted(len(ids), 'memory')} ({project or 'global'}) that memkit 0.1 took from {name}"
        fix = f"import that file again, and check what is still listed here before mem forget {' '.join(ids[:20])}"
        yield "import", NOTE, f"{found} may mislead; {fix}"
