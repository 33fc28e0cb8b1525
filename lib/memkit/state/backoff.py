"""Remembers that a remote layer just failed, so that the next commands do not wait on it too."""

from __future__ import annotations

import os
import zlib

from ..errors import MemkitError
from ..settings import Settings
from .folder import State

SECONDS = 60
LAYERS = {
    "mem0": ("MEM0_URL", "MEM0_API_KEY", "MEM0_USER_ID"),
    "embeddings": ("MEM_EMBED_URL", "MEM_EMBED_MODEL", "MEM_EMBED_API_KEY"),
}


class Backoff:
    """Around the use of a layer. Entering raises its recent failure, unless `insist`; leaving records how it went."""

    def __init__(self, layer: str, settings: Settings, state: State, *, insist: bool = False) -> None:
        destination = os.fsencode(" ".join(map(settings.get, LAYERS[layer])))  # a corrected setting is tried at once
        self.file = state.outages.named(layer, f"{zlib.crc32(destination):08x}")
        self.insist, self.read_only = insist, state.read_only

    def __enter__(self) -> None:
        try:
            if not self.insist and self.file.age() < SECONDS and (cause := self.file.read()):
                raise MemkitError(f"{cause} a moment ago")
        except OSError:
            return

    def __exit__(self, _type: object, error: BaseException | None, _trace: object) -> None:
        try:
            if not self.read_only and (error is None or getattr(error, "worth_avoiding", False)):
                self.file.replace(str(error or "").partition("; ")[0])
        except OSError:
            return  # a sandbox, or a full disk
