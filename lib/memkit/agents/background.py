"""Starts the work that a hook cannot wait for, in a process that outlives both the hook and its client."""

import os
import sys

from ..state.folder import State

INDEX, CHECK, CODE, CAPTURE, CAPTURE_ONCE_QUIET = "index", "check", "code", "capture", "capture-once-quiet"
FOLLOW, SYNC, PAST, PLUGIN = "follow", "sync", "past", "plugin"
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
