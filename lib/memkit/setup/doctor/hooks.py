"""Says if the hooks are off, and shows what they logged."""

import os
import time
from collections.abc import Iterator

from ...errors import MemkitError
from ...files import read_text
from ...memory import since_date
from ...state.folder import MachineState
from ...state.journal import Journal
from ...workspace import Workspace
from .states import NOTE, Check

SHOWN_FOR, MOST_SHOWN = "7d", 10


def text_of(path: str) -> str:
    try:
        return read_text(path)
    except (MemkitError, OSError):
        return ""


def _logged(workspace: Workspace) -> Iterator[Check]:
    journals = (Journal(MachineState().problems), Journal(workspace.state.problems))
    entries = [entry for journal in journals for entry in journal.entries("client", "message")]
    if cause := text_of(mark := MachineState().no_python.path).strip():  # left by launch.sh
        when = time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(os.path.getmtime(mark)))
        entries.append({"time": when, "client": "a hook", "message": cause})
    groups: dict[str, list[dict[str, str]]] = {}
    for entry in sorted(entries, key=lambda entry: entry["time"], reverse=True):
        if entry["time"] >= since_date(SHOWN_FOR):
            groups.setdefault(entry["message"], []).append(entry)
    for message, (last, *earlier) in list(groups.items())[:MOST_SHOWN]:
        times = f"{len(earlier) + 1} times, last " if earlier else ""
        yield "hooks", NOTE, f"{message} ({times}from {last['client']} at {last['time'][:16].replace('T', ' ')})"


def check(workspace: Workspace) -> Iterator[Check]:
    if workspace.settings.is_on("MEM_OFF"):
        yield "hooks", NOTE, f"they do nothing, since MEM_OFF is on ({workspace.settings.origin('MEM_OFF')})"
    yield from _logged(workspace)
