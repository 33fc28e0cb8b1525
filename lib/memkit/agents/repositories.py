"""Finds the repositories that a session works in besides that of its folder, as when it began above several."""

from __future__ import annotations

import os
from collections.abc import Iterable

from ..project import checkout_root
from ..recall.signs import Scene
from ..state.hook_session import HookSession
from ..workspace import Workspace

MAX_OPEN = 8  # of the latest repositories, so that a prompt stays quick


def touched(workspace: Workspace, session: HookSession, scene: Scene) -> list[Workspace]:
    """Opens the session's repositories that a call works in. One below its first folder becomes one of them."""
    places = (os.path.dirname(os.path.join(scene.root, path)) for path in scene.paths)
    roots = dict.fromkeys(checkout_root(os.path.normpath(place)) for place in places)
    others = _open(workspace, [root for root in roots if session.began_above(root) or root in session.repositories])
    for other in others:
        session.work_in(other.checkout)
    return others


def worked_in(workspace: Workspace, session: HookSession) -> list[Workspace]:
    """Opens those that it has worked in, unless it has moved on to a repository that its first folder does not hold."""
    has_left = workspace.checkout and not session.began_above(workspace.checkout)
    return [] if has_left else _open(workspace, session.repositories)


def _open(workspace: Workspace, roots: Iterable[str]) -> list[Workspace]:
    """Gives a workspace for each of these work trees but the current one."""
    wanted = [root for root in roots if root != workspace.checkout and os.path.exists(root + "/.git")]
    others = [Workspace(dry_run=workspace.dry_run, folder=root) for root in wanted[-MAX_OPEN:]]
    for other in others:
        other.deadline, other.index.lock_seconds = workspace.deadline, workspace.index.lock_seconds
    return [other for other in others if other.checkout]
