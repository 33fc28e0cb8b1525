"""Keeps the hooks' bounded logs of what went wrong and what was injected, with one JSON object a line."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable

from ..memory import shorten
from .files import Record, StateFile, json_line
from .folder import MachineState, State

MAX_BYTES = 32 << 10  # of each of a log's two files
MAX_PROBLEM = 500


class Journal:
    def __init__(self, kind: StateFile) -> None:
        self.newer, self.older = kind.named(), kind.named(".old")

    def add(self, **entry: object) -> None:
        try:
            if self.newer.append(json_line({"time": time.strftime("%Y-%m-%dT%H:%M:%S"), **entry}) + "\n") > MAX_BYTES:
                os.replace(self.newer.path, self.older.path)
        except OSError:
            return  # a full or read-only disk, and nowhere left to say so

    def entries(self, *fields: str) -> list[Record]:
        """Returns the time and these fields of each entry that has them, oldest first."""
        names, entries = ("time", *fields), self.older.records() + self.newer.records()
        whole = (entry for entry in entries if isinstance(entry, dict) and entry.keys() >= set(names))
        return [{name: entry[name] for name in names} for entry in whole]


def log_problems(state: State | MachineState, client: str, messages: Iterable[str]) -> None:
    from ..secrets import redact

    for message in dict.fromkeys(messages):
        Journal(state.problems).add(client=client, message=shorten(redact(message), MAX_PROBLEM))
