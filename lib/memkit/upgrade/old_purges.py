"""Erases what earlier purges left behind.

memkit 0.2 let the texts that 0.1 had purged back into titles and commands. Both missed the copies that were cut short.
Their tombstones cannot find such a copy, but the staged session shows where its text was purged.
"""

import re
from functools import partial

from ..errors import MemkitError
from ..state.files import json_line
from ..state.sessions import PURGED, Sessions, safe_id
from ..store.purge import saved_handoffs
from ..store.transaction import Transaction
from ..vault.inert import defuse, restore
from ..workspace import Workspace


def run(workspace: Workspace) -> None:
    """Edits the logged prompts and the saved hand-offs, and has the next sync apply the purges of 0.1 again."""
    state = workspace.state
    if not (state.applied_purges.exists() or state.injected.each()):
        return
    with state.lock("sessions"):
        for file in state.injected.each():
            entries = file.records()
            for entry in entries:
                entry["prompt"] = _as_staged(workspace, entry.get("session", ""), entry.get("prompt", ""))
            if entries != file.records():
                file.set_lines(map(json_line, entries))
        if applied := state.applied_purges.lines():
            _edit_handoffs(workspace)
            state.applied_purges.set_lines(entry for entry in applied if entry.partition(" ")[2])


def _as_staged(workspace: Workspace, session: str, copy: str) -> str:
    """Returns a shortened copy of a turn's start, cut where the staged turn has since been purged."""
    if not (copy.endswith("…") and workspace.state.sessions.named(session := safe_id(session)).exists()):
        return copy
    texts = [" ".join(turn["content"].split()) for turn in Sessions(workspace.state).turns(session)]
    if any(text.startswith(copy[:-1]) for text in texts):
        return copy
    starts = [text[: found.start()] for text in texts for found in re.finditer(re.escape(PURGED), text)]
    kept = [start for start in starts if copy.startswith(start)]
    return max(kept, key=len) + PURGED if kept else copy


def _edit_handoffs(workspace: Workspace) -> None:
    def edit(session: str, data: bytes) -> bytes:
        def part(line: re.Match[str]) -> str:
            kept = _as_staged(workspace, session, copy := restore(line[2]))
            return line[0] if kept == copy else defuse(line[1] + kept)

        parts = r"(?m)^(- (?:Title|Goal|Plan|Summary|Last request|Last answer): )(.*…)"
        return re.sub(parts, part, data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    with Transaction(workspace) as transaction:
        if workspace.index.outage:
            raise MemkitError(workspace.index.outage)
        transaction.write_files({path: partial(edit, session) for path, session in saved_handoffs(workspace).items()})
