"""Ends the process on time, whatever it is waiting for."""

import _thread
import os
import time
from collections.abc import Callable

GRACE = 0.5  # seconds for `on_timeout`, which may wait on the same dead disk


def set_deadline(seconds: float, on_timeout: Callable[[], None]) -> None:
    """Calls `on_timeout` and exits after so long. It uses a thread, since no signal is handled while SQLite waits."""

    def end(after: float, first: Callable[[], object]) -> None:
        time.sleep(after)
        try:
            first()
        finally:
            os._exit(0)

    def time_out() -> None:
        _thread.start_new_thread(end, (GRACE, time.time))
        on_timeout()

    _thread.start_new_thread(end, (seconds, time_out))
