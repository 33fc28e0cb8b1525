"""Ends the process on time, whatever it is waiting for."""

import _thread
import os
import time
from collections.abc import Callable

GRACE = 0.5  # seconds for the last words, which may wait on the same dead disk


def set_deadline(seconds: float, last_words: Callable[[], None]) -> None:
    """Calls `last_words` and exits after so long. It uses a thread, since no signal is handled while SQLite waits."""

    def end(after: float, first: Callable[[], object]) -> None:
        time.sleep(after)
        try:
            first()
        finally:
            os._exit(0)

    def speak() -> None:
        _thread.start_new_thread(end, (GRACE, time.time))
        last_words()

    _thread.start_new_thread(end, (seconds, speak))
