"""Remembers that a remote layer just failed, so that the next commands do not wait on it too."""

from __future__ import annotations

import os
import time
import zlib

from ..errors import MemkitError
from ..settings import Settings
from .folder import State

SECONDS = 60
MAX_PAUSE = 60  # seconds of a server's Retry-After that mem sync waits out
LAYERS = {
    "mem0": ("MEM0_URL", "MEM0_API_KEY", "MEM0_USER_ID"),
    "embeddings": ("MEM_EMBED_URL", "MEM_EMBED_MODEL", "MEM_EMBED_API_KEY"),
}


class Backoff:
    """Guards a call to a server. Entering raises its recent failure, unless `insist`; leaving records how it went.

    A `hurried` command, such as a hook, times out sooner than others do, so its time-outs hold back only other hurried
    commands. A pause that the server asked for holds back all.
    """

    def __init__(
        self, layer: str, settings: Settings, state: State, *, insist: bool = False, hurried: bool = False
    ) -> None:
        destination = os.fsencode(" ".join(map(settings.get, LAYERS[layer])))  # a corrected setting is tried at once
        key = f"{zlib.crc32(destination):08x}"
        self.failure, self.hurried_failure = state.outages.named(layer, key), state.outages.named(layer, key + "-hook")
        self.insist, self.hurried, self.read_only = insist, hurried, state.read_only

    def __enter__(self) -> None:
        try:
            for file in (self.failure, self.hurried_failure) if self.hurried else (self.failure,):
                cause, _, asked = file.read().partition("\n")
                left = (int(asked) if asked.isdecimal() else SECONDS) - file.age()
                if not cause or left <= 0:
                    continue
                if not self.insist or (asked and left > MAX_PAUSE):
                    raise MemkitError(f"{cause} a moment ago")
                if asked:
                    time.sleep(left)
        except OSError:
            return

    def __exit__(self, _type: object, error: BaseException | None, _trace: object) -> None:
        if self.read_only:
            return
        try:
            if error is None:
                self.failure.remove()
                if self.hurried or self.insist:
                    self.hurried_failure.remove()
            elif getattr(error, "worth_avoiding", False):
                file = self.hurried_failure if self.hurried and getattr(error, "timed_out", False) else self.failure
                cause, asked = str(error).partition("; ")[0], getattr(error, "retry_after", 0)
                file.replace(f"{cause}\n{int(asked) + 1}" if asked else cause)
        except OSError:
            return  # a sandbox, or a full disk
