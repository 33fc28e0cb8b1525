"""Counts what was given to agents and what was spent on models, for mem stats. It holds ids and sizes, but no text."""

import json
from collections.abc import Sequence

from ..memory import now
from .folder import State

BYTES_A_TOKEN = 4


def _note(state: State, project: str, **counts: object) -> None:
    try:
        if not state.read_only:
            state.tally.add_lines([json.dumps({"time": now(), "project": project, **counts})])
    except OSError:
        return  # a sandbox, or a full disk


def note_given(state: State, project: str, block: str, ids: Sequence[str]) -> None:
    _note(state, project, injected=len(block.encode()), given=ids)


def note_call(state: State, project: str, prompt: str, reply: str) -> None:
    _note(state, project, spent=len((prompt + reply).encode(errors="replace")))


def times_given(state: State, memory_id: str) -> int:
    return state.tally.read().count(json.dumps(memory_id))
