"""Takes purged text out of the state folder, each kind of file in the way that it names."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Sequence
from functools import partial

from ..state.files import DELETED, LINES_DROPPED, TEXT_REPLACED, StateFile
from ..state.folder import State
from .traces import Eraser


def _rewrite(file: StateFile, edit: Callable[[str], str | None]) -> None:
    """Edit each line. None drops it."""
    with open(file.path, encoding="utf-8", errors="replace", newline="\n") as opened:
        lines = list(opened)
    if (edited := list(map(edit, lines))) != lines:
        file.replace("".join(filter(None, edited)))


def _without_text(eraser: Eraser, line: str) -> str:
    """A turn of ours or of MemPalace's, or a session's facts. Only its texts change, never a key or a project."""
    try:
        record = json.loads(line)
        turn = record.get("message", record)
        if (erased := eraser.from_turn(turn)) == turn:
            return line
    except (ValueError, AttributeError, KeyError, TypeError):  # torn by a kill, or not JSON at all
        return eraser.erased(line)
    turn.update(erased)
    return json.dumps(record, ensure_ascii=False) + "\n"


def _session_of(file: StateFile) -> str:
    return os.path.splitext(os.path.basename(file.name))[0]


def erase_memories(state: State, eraser: Eraser, ids: Sequence[str]) -> None:
    def kept(line: str) -> str | None:
        text = line.replace("\\n", " ")
        return line if eraser.erased(text) == text and not any(memory_id in line for memory_id in ids) else None

    with state.lock("git", 0) as is_idle:  # a running sync needs its scratch files, and removes them itself
        for file in (file for kind in state.kinds if kind.purge == DELETED and is_idle for file in kind.each()):
            file.remove()
    for file in (file for kind in state.kinds if kind.purge in (TEXT_REPLACED, LINES_DROPPED) for file in kind.each()):
        if file.name.endswith(".tmp"):  # left by a kill
            file.remove()
        elif file.purge == LINES_DROPPED:
            _rewrite(file, kept)
        elif file.purge == TEXT_REPLACED and eraser:
            _rewrite(file, partial(_without_text, eraser))


def erase_session(state: State, session: str) -> None:
    for file in (file for kind in state.named_after_sessions for file in kind.each()):
        if _session_of(file) == session:
            file.remove()
    for file in (file for kind in state.kinds if kind.purge == LINES_DROPPED for file in kind.each()):
        _rewrite(file, lambda line: None if f'"session": {json.dumps(session, ensure_ascii=False)}' in line else line)
