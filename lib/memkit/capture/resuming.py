"""Carrying on from a session, which may have ended a moment ago in another client."""

from __future__ import annotations

from collections.abc import Sequence

from ..errors import warn
from ..recall import handoff
from ..recall.handoff import Handoff
from ..workspace import Workspace
from .run import capture


def resume(workspace: Workspace, projects: Sequence[str] | None, name: str = "") -> Handoff:
    for problem in capture(workspace, extract=False).problems:
        warn(problem)
    return handoff.find(workspace, projects, name)
