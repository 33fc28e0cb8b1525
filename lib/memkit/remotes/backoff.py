"""Remembers that a remote layer just failed, so that the next commands do not wait on it too."""

from __future__ import annotations

import os
import time
import zlib

from ..errors import MemkitError
from ..files import read_text, remove, write_atomically

SECONDS = 60


class Backoff:
    def __init__(self, state: str, *destination: str) -> None:
        """A changed address or key is a new destination, and is tried at once."""
        self.path = f"{state}/down-{zlib.crc32(os.fsencode(' '.join(destination))):08x}"

    def cause(self) -> str:
        """Why the layer failed, if that was a moment ago."""
        try:
            return read_text(self.path) if abs(time.time() - os.stat(self.path).st_mtime) < SECONDS else ""
        except (OSError, MemkitError):
            return ""

    def record(self, cause: str) -> None:
        """With "", the layer works again."""
        try:
            write_atomically(self.path, cause.encode(errors="replace")) if cause else remove(self.path)
        except OSError:
            return  # a sandbox, or a full disk
