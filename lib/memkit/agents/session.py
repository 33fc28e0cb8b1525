"""What the hooks remember of a running session. It is not synced to disk: losing it only repeats a memory."""

from __future__ import annotations

import json
import os
import time
import zlib

from ..errors import describe, warn
from ..files import make_private_folder, remove

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

KEPT_FOR = 30 * 86_400  # as long as clients keep a session


def load(path: str) -> dict[str, Any]:
    try:
        with open(path, "rb") as file:
            value = json.loads(file.read())
    except (OSError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}


def save(path: str, value: dict[str, Any]) -> None:
    try:
        make_private_folder(os.path.dirname(path))
        # Cut after writing, because ext4 flushes a file that was emptied first.
        with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            file.write(json.dumps(value).encode())
            file.truncate()
    except OSError as error:
        warn(describe(error))


class Session:
    """`seen` holds the keys of the lines that the model has been given since the last compaction."""

    def __init__(self, state: str, session_id: str) -> None:
        is_plain = len(session_id) <= 100 and session_id.replace("-", "").replace("_", "").isalnum()
        name = session_id if is_plain and session_id.isascii() else f"{zlib.crc32(ascii(session_id).encode()):08x}"
        self.id, self.path, self.idle_mark = session_id, f"{state}/hooks/{name}.json", f"{state}/hooks/{name}.idle"
        self._saved = load(self.path) if session_id else {}
        self.seen: list[str] = list(self._saved.get("seen", ()))
        self.primed: bool = self._saved.get("primed", False)  # it has its standing memories
        self.prompted: bool = self._saved.get("prompted", False)
        self.greeted: bool = self._saved.get("greeted", False)  # it has had its chance of the notices
        self.offset: int = self._saved.get("offset", 0)  # how much of its transcript was searched for a compaction

    def compacted(self) -> None:
        self.seen, self.primed = [], False

    def save(self) -> None:
        fields = {name: getattr(self, name) for name in ("seen", "primed", "prompted", "greeted", "offset")}
        if self.id and fields != self._saved:
            save(self.path, fields)


def drop_old_sessions(state: str) -> None:
    if os.path.isdir(folder := state + "/hooks"):
        for entry in list(os.scandir(folder)):
            if time.time() - entry.stat().st_mtime > KEPT_FOR:
                remove(entry.path)
