"""The hooks' bounded logs: what went wrong, and what was injected. One JSON object a line."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterable

from ..memory import shorten
from ..secrets import redact
from .files import StateFile
from .folder import MachineState, State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


MAX_BYTES = 32 << 10  # of each of a log's two files
MAX_PROBLEM = 500


class Journal:
    def __init__(self, kind: StateFile) -> None:
        self.newer, self.older = kind.named(), kind.named(".old")

    def add(self, **entry: object) -> None:
        line = json.dumps({"time": time.strftime("%Y-%m-%dT%H:%M:%S"), **entry}, ensure_ascii=False) + "\n"
        try:
            if self.newer.append(line) > MAX_BYTES:
                os.replace(self.newer.path, self.older.path)
        except OSError:
            return  # a full or read-only disk, and nowhere left to say so

    def entries(self, *fields: str) -> list[dict[str, Any]]:
        """Those that have these fields, oldest first."""
        found = []
        for path in filter(os.path.exists, (self.older.path, self.newer.path)):
            with open(path, "rb") as file:
                for line in file:
                    try:
                        entry = json.loads(line)
                        found.append({name: entry[name] for name in ("time", *fields)})
                    except (ValueError, KeyError, TypeError):
                        continue  # cut short by a full disk
        return found


def log_problems(state: State | MachineState, client: str, messages: Iterable[str]) -> None:
    for message in dict.fromkeys(messages):
        Journal(state.problems).add(client=client, message=shorten(redact(message), MAX_PROBLEM))
