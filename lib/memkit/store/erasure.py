"""Erases purged text from the state folder, treating each kind of file as its `purge` says."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Sequence
from functools import partial

from ..state.files import DELETED, LINES_DROPPED, TEXT_REPLACED, StateFile, json_line
from ..state.folder import MachineState, State
from ..state.sessions import Sessions
from .traces import Eraser


def _rewrite(file: StateFile, edit: Callable[[str], str | None]) -> None:
    """Edits each line of a file, and drops those for which the edit returns None."""
    with open(file.path, encoding="utf-8", errors="replace", newline="\n") as opened:
        lines = list(opened)
    if (edited := list(map(edit, lines))) != lines:
        file.replace("".join(filter(None, edited)))


def _without_text(eraser: Eraser, project: str, line: str) -> str:
    """Returns a JSON line without the purged text. It holds a turn, ours or MemPalace's, or a session's facts."""
    try:
        record = json.loads(line)
        turn = record.get("message", record)
        if (erased := eraser.from_turn(turn, "" if "role" in turn else project)) == turn:
            return line
    except (ValueError, AttributeError, KeyError, TypeError):  # torn by a kill, or not JSON at all
        return eraser.erased(line, said_at="")
    turn.update(erased)
    return json_line(record) + "\n"


def _unless_purged(eraser: Eraser, ids: Sequence[str], said_at: str | None, line: str) -> str | None:
    """Returns a line of a log, or None if it holds a purged text or one of these ids."""
    try:
        record = json.loads(line)
        text, project = json_line(record), str(record.get("project") or "")
    except (ValueError, AttributeError):
        text, project = line, ""
    text = re.sub(r"\\[\\nt]", " ", text).replace('\\"', '"')
    holds_it = eraser.erased(text, project, said_at) != text or any(memory_id in line for memory_id in ids)
    return None if holds_it else line


def _session_of(file: StateFile) -> str:
    return os.path.splitext(os.path.basename(file.name))[0]


def erase_memories(state: State, eraser: Eraser, ids: Sequence[str]) -> None:
    """Erases these memories' texts from every file, and drops the lines of logs that name them."""
    MachineState().drop_filters()
    with state.lock("git", 0) as is_idle:  # a running sync needs its scratch files, and removes them itself
        for file in (file for kind in state.kinds if kind.purge == DELETED and is_idle for file in kind.each()):
            file.remove()
    for file in (file for kind in state.kinds if kind.purge in (TEXT_REPLACED, LINES_DROPPED) for file in kind.each()):
        if file.name.endswith(".tmp"):  # left by a kill
            file.remove()
        elif file.purge == LINES_DROPPED:
            _rewrite(file, partial(_unless_purged, eraser, ids, ""))
        elif eraser:
            _rewrite(file, partial(_without_text, eraser, project_of(state, _session_of(file))))


def erase_prompts(state: State, eraser: Eraser) -> None:
    """Drops the logged prompts that repeat a purged text. The hook that logs them has no time to look."""
    for file in state.injected.each():
        _rewrite(file, partial(_unless_purged, eraser, (), None))


def project_of(state: State, session: str) -> str:
    """Returns the project in which a staged session began, which its title belongs to."""
    turns = Sessions(state).turns(session) if state.sessions.named(session).exists() else ()
    return next((str(turn.get("project", "")) for turn in turns), "")


def erase_session(state: State, session: str) -> None:
    """Removes a session's own files, and its lines from the logs."""
    for file in (file for kind in state.named_after_sessions for file in kind.each()):
        if _session_of(file) == session:
            file.remove()
    for file in (file for kind in state.kinds if kind.purge == LINES_DROPPED for file in kind.each()):
        _rewrite(file, lambda line: None if f'"session": {json_line(session)}' in line else line)
