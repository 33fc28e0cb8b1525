"""The detached process that a hook starts: it captures a session, or finishes the index."""

from __future__ import annotations

import os
import time
from typing import Callable

from .. import errors
from ..files import Lock, remove
from ..settings import state_home
from ..workspace import Workspace
from . import background
from .deadline import set_deadline
from .journal import log_problems
from .session import Session, drop_old_sessions, load

SECONDS = 1800
QUIET_SECONDS = 180  # longer than a pause between turns, since each capture may cost a call to the model


def main(client: str, job: str, *arguments: str) -> None:
    if os.fork():  # a group's leader cannot leave the terminal's session
        os._exit(0)
    os.setsid()
    os.closerange(3, 1024)  # what the client left open
    state = state_home()
    problems: list[str] = []
    errors.held = problems
    set_deadline(SECONDS, lambda: log_problems(state, client, [f"{job} was stopped after {SECONDS} s"]))
    try:
        workspace = Workspace()
        state = workspace.state
        JOBS[job](workspace, *arguments)
    except Exception as error:
        problems.append(errors.describe(error))
    log_problems(state, client, [f"{job}: {problem}" for problem in problems])


def _index(workspace: Workspace) -> None:
    lock = background.index_lock(workspace.state)
    with lock as is_ours:
        if is_ours:
            workspace.index.refresh()
            remove(lock.path)


def _capture(workspace: Workspace, session_id: str, transcript: str = "") -> None:
    from ..capture.run import capture

    with Lock(workspace.state + "/hook-capture.lock"):
        for problem in capture(workspace, [transcript] if transcript else [], session=session_id).problems:
            errors.warn(problem)
        drop_old_sessions(workspace.state)


def _capture_once_quiet(workspace: Workspace, session_id: str, hook_pid: str) -> None:
    """The session's next event removes the mark or writes its own, and this one then has nothing to do."""
    mark = Session(workspace.state, session_id).idle_mark
    while load(mark).get("pid") == int(hook_pid):
        try:
            is_quiet = abs(time.time() - os.path.getmtime(mark)) >= QUIET_SECONDS
        except FileNotFoundError:
            return
        if is_quiet:
            remove(mark)
            _capture(workspace, session_id)
            return
        time.sleep(1)


JOBS: dict[str, Callable[..., None]] = {
    background.INDEX: _index,
    background.CAPTURE: _capture,
    background.CAPTURE_ONCE_QUIET: _capture_once_quiet,
}
