"""Keeps a hook short: starts slow work in a process that outlives the client, and ends a process on time."""

import _thread
import os
import sys
import time
from collections.abc import Callable

from ..state.folder import State

INDEX, CHECK, CODE, CAPTURE, CAPTURE_ONCE_QUIET = "index", "check", "code", "capture", "capture-once-quiet"
FOLLOW, SYNC, PAST, PLUGIN = "follow", "sync", "past", "plugin"
GRACE = 0.5  # seconds for what is done at a deadline, which may wait on the same dead disk
BOOTSTRAP = "import sys; sys.path.insert(0, sys.argv[1]); from memkit.agents.worker import main; main(*sys.argv[2:])"


def start(client: str, job: str, *arguments: str) -> None:
    lib = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    command = [sys.executable, "-I", "-S", "-X", "utf8", "-c", BOOTSTRAP, lib, client, job, *arguments]
    # A client waits until the hook's output is closed, and may then kill its process group.
    silence = [(os.POSIX_SPAWN_OPEN, descriptor, os.devnull, os.O_RDWR, 0) for descriptor in range(3)]
    os.posix_spawn(sys.executable, command, os.environ, file_actions=silence, setpgroup=0)


def is_indexing(state: State) -> bool:
    """Says whether a worker is building the index. A prompt would then only wait out its deadline again."""
    lock = state.lock("indexing", 0)
    if not lock.file.exists():
        return False
    with lock as is_free:
        return not is_free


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
