"""Runs a hook's background job in a detached process. Each job imports what it needs, so that detaching is quick."""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from .. import errors
from ..clients import load_client
from ..state.folder import MachineState, State
from ..state.hook_session import HookSession, drop_old_sessions
from ..state.journal import log_problems
from ..upgrade import run_pending
from ..workspace import Workspace
from . import background

SECONDS, MAINTAIN_SECONDS = 1800, 3600
QUIET_SECONDS = 180  # longer than a pause between turns, since each capture may cost a call to the model


def main(client: str, job: str, *arguments: str) -> None:
    if os.fork():  # a group's leader cannot leave the terminal's session
        os._exit(0)
    os.setsid()
    os.closerange(3, 1024)  # what the client left open
    state: State | MachineState = MachineState()
    problems: list[str] = []
    errors.held = problems
    background.set_deadline(SECONDS, lambda: log_problems(state, client, [f"{job} was stopped after {SECONDS} s"]))
    try:
        workspace = Workspace()
        state = workspace.state
        JOBS[job](workspace, client, *arguments)
    except Exception as error:
        problems.append(errors.describe(error))
    log_problems(state, client, [f"{job}: {problem}" for problem in problems])


def _index(workspace: Workspace, client: str) -> None:
    lock = workspace.state.lock("indexing", 0)
    with lock as is_ours:
        if is_ours:
            workspace.index.refresh()
            run_pending(workspace)
            lock.file.remove()


def _check(workspace: Workspace, client: str) -> None:
    """Checks every note for edits. It takes no indexing lock, since prompts can be answered meanwhile."""
    if not workspace.vault.outage():
        workspace.index.check_all()


def _code(workspace: Workspace, client: str, root: str) -> None:
    from ..store.removal import retire_removed
    from ..sync.code import check_checkout

    with workspace.state.lock("code", 0) as is_ours:
        if is_ours:
            retire_removed(workspace, root)
            check_checkout(workspace, root)


def _follow(workspace: Workspace, client: str, checkout: str = "") -> None:
    if workspace.state.followed_clients.exists() or workspace.state.followed_notes.exists():
        from ..transfer.following import follow

        try:
            follow(workspace, checkout=checkout)
        except (errors.MemkitError, OSError) as error:  # a capture is not to wait for it
            errors.warn(errors.describe(error))


def _sync(workspace: Workspace, client: str) -> None:
    from ..sync.layers import SyncReport, sync

    sync(workspace, SyncReport())


def _past(workspace: Workspace, client: str, *others: str) -> None:
    from ..capture.past import read_all

    read_all(workspace, [client, *others])


def _plugin(workspace: Workspace, client: str) -> None:
    from ..setup.plugin import install

    if install(workspace, client):
        _past(workspace, client)


def _capture(workspace: Workspace, client: str, session_id: str, transcript: str = "") -> None:
    """Captures a session, and then does the upkeep if it is due, or else only pushes the notes."""
    from ..capture.cues import fill_missing
    from ..capture.run import capture

    _follow(workspace, client)
    with workspace.state.lock("hook capture"):
        report = capture(workspace, [transcript] if transcript else [], session=session_id, may_wait=True)
        for problem in report.problems:
            errors.warn(problem)
        drop_old_sessions(workspace.state)
    try:
        if report.asked and not report.problems:  # so a trivial or unattended session costs no call for cues either
            fill_missing(workspace, report.asked[0])
    finally:
        if workspace.state.maintained.age() > MAINTAIN_SECONDS:
            from ..upkeep.maintain import maintain

            maintain(workspace, for_client=load_client(client))
        elif workspace.settings.is_on("MEM_GIT"):
            _sync(workspace, client)


def _capture_once_quiet(
    workspace: Workspace, client: str, session_id: str, transcript: str, hook_pid: str, client_pid: str
) -> None:
    """Captures a session once it has been idle or its client has exited, unless a later event changes its mark."""
    mark = HookSession(workspace.state, session_id).idle_mark
    while mark.record().get("pid") == int(hook_pid):
        if (mark.age() >= QUIET_SECONDS or _has_exited(client_pid)) and mark.exists():
            mark.remove()
            _capture(workspace, client, session_id, transcript)
            return
        time.sleep(1)


def _has_exited(pid: str) -> bool:
    try:
        os.kill(int(pid), 0)  # which sends no signal
    except (OSError, ValueError, OverflowError) as error:
        return isinstance(error, ProcessLookupError)
    return False


JOBS: dict[str, Callable[..., None]] = {
    background.INDEX: _index,
    background.CHECK: _check,
    background.CODE: _code,
    background.FOLLOW: _follow,
    background.SYNC: _sync,
    background.PAST: _past,
    background.PLUGIN: _plugin,
    background.CAPTURE: _capture,
    background.CAPTURE_ONCE_QUIET: _capture_once_quiet,
}
