"""The hooks' bounded logs: what went wrong, and what was injected. One JSON object a line."""

from __future__ import annotations

import json
import os
import time

from ..files import make_private_folder
from ..secrets import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

PROBLEMS, INJECTED = "problems", "injected"
MAX_BYTES = 32 << 10  # of each of a log's two files
MAX_PROBLEM = 500


class Journal:
    """`state` is a vault's state folder, or memkit's own when the config cannot say which vault."""

    def __init__(self, state: str, name: str) -> None:
        self.path, self.older = f"{state}/{name}.log", f"{state}/{name}.old.log"

    def add(self, **entry: object) -> None:
        line = json.dumps({"time": time.strftime("%Y-%m-%dT%H:%M:%S"), **entry}, ensure_ascii=False) + "\n"
        try:
            make_private_folder(os.path.dirname(self.path))
            with open(os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "ab") as file:
                file.write(line.encode(errors="replace"))
                if file.tell() > MAX_BYTES:
                    os.replace(self.path, self.older)
        except OSError:
            return  # a full or read-only disk, and nowhere left to say so

    def entries(self, *fields: str) -> list[dict[str, Any]]:
        """Those that have these fields, oldest first."""
        found = []
        for path in filter(os.path.exists, (self.older, self.path)):
            with open(path, "rb") as file:
                for line in file:
                    try:
                        entry = json.loads(line)
                        found.append({name: entry[name] for name in ("time", *fields)})
                    except (ValueError, KeyError, TypeError):
                        continue  # cut short by a full disk
        return found


def log_problems(state: str, client: str, messages: Iterable[str]) -> None:
    for message in dict.fromkeys(messages):
        Journal(state, PROBLEMS).add(client=client, message=redact(message)[:MAX_PROBLEM])
