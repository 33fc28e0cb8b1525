"""Remembers that a remote layer just failed, so that the next commands do not wait on it too."""

from __future__ import annotations

import os
import time
import zlib

from ..errors import MemkitError
from ..files import read_text, remove, write_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..settings import Settings

SECONDS = 60
LAYERS = {
    "mem0": ("MEM0_URL", "MEM0_API_KEY", "MEM0_USER_ID"),
    "embeddings": ("MEM_EMBED_URL", "MEM_EMBED_MODEL", "MEM_EMBED_API_KEY"),
}


class Backoff:
    """Around the use of a layer. Entering raises its recent failure, unless `insist`; leaving records how it went."""

    def __init__(
        self, layer: str, settings: Settings, state: str, *, insist: bool = False, read_only: bool = False
    ) -> None:
        destination = os.fsencode(" ".join(map(settings.get, LAYERS[layer])))  # a corrected setting is tried at once
        self.path = f"{state}/{layer}-down-{zlib.crc32(destination):08x}"
        self.insist, self.read_only = insist, read_only

    def __enter__(self) -> None:
        try:
            cause = read_text(self.path) if abs(time.time() - os.stat(self.path).st_mtime) < SECONDS else ""
        except OSError:
            return
        if cause and not self.insist:
            raise MemkitError(f"{cause} a moment ago")

    def __exit__(self, _type: object, error: BaseException | None, _trace: object) -> None:
        try:
            if self.read_only:
                return
            if error is None:
                remove(self.path)
            elif getattr(error, "worth_avoiding", False):
                write_atomically(self.path, str(error).partition("; ")[0].encode(errors="replace"))
        except OSError:
            return  # a sandbox, or a full disk
