"""Decides what an agent may write without the user's approval: only in the project where it is, and nothing critical.

Agents obey what we inject, and anything that they read can talk them into storing a memory. So one that an agent wants
to be global, critical or another project's stays in its own project, and awaits review with that wish noted.
Repositories see the confirmed memories of a plain folder above them, so what an agent stores there awaits review too.
"""

from __future__ import annotations

from functools import lru_cache

from ..errors import MemkitError
from ..memory import AWAITING_REVIEW, RETIRED, Memory
from ..project import Project
from ..state.files import Record
from ..workspace import Workspace

GLOBAL = "global"  # as a wanted project
DEPTHS = ("*", "*/*", "*/*/*")  # at which a plain folder is searched for repositories
NO_WISH = {"wanted_project": "", "wanted_importance": ""}


def own_project(workspace: Workspace) -> Project:
    """Returns the agent's project. If it can choose each command's folder, that is where its session runs."""
    if workspace.agent_session:
        from ..state.hook_session import HookSession

        session = HookSession(workspace.state, workspace.agent_session)
        if session.place and not session.began_above(workspace.projects.here + "/"):
            return workspace.projects.at(session.place[0])
    return workspace.projects.current()


def _is_here(workspace: Workspace, project: str) -> bool:
    return bool(project) and project in own_project(workspace).names


@lru_cache(8)
def reaches_repositories(project: Project) -> bool:
    """Says whether a project is a plain folder with a repository under it."""
    if project.is_repository or not project.folder:
        return False
    from glob import escape, iglob

    return any(any(iglob(f"{escape(project.folder)}/{depth}/.git")) for depth in DEPTHS)


def may_change(workspace: Workspace, memory: Memory) -> bool:
    """Says whether the caller may write this memory."""
    if not workspace.by_agent:
        return True
    stays_here = memory.status in (*AWAITING_REVIEW, *RETIRED) or not reaches_repositories(own_project(workspace))
    return stays_here and _is_here(workspace, memory.project) and memory.importance != "critical"


def check_by_user(workspace: Workspace, action: str) -> None:
    """Refuses an action if an agent is taking it without the user's approval."""
    if workspace.by_agent:
        raise MemkitError(f"only the user can {action}; ask them to run this command in a terminal")


def check(workspace: Workspace, before: Memory | None, after: Memory) -> None:
    """Refuses a change that needs the user's approval. Every change of a transaction passes here."""
    was_held = before and before.status in (*AWAITING_REVIEW, "rejected")
    if before and was_held and after.recallable and after.status != before.status:
        check_by_user(workspace, f"confirm {after.id}")
    existing = before if before and before.text else after  # a tombstone has no project
    if not (may_change(workspace, existing) and may_change(workspace, after)):
        check_by_user(workspace, "change or make a memory that is critical or that other projects see, or purge one")


def kept_here(workspace: Workspace, project: str, fields: Record, old: Memory | None) -> Record:
    """Returns the fields with which an agent's memory is stored in the current project.

    `project` is where the agent wants it, and `old` is the memory that it is to supersede.
    """
    is_critical = (fields.get("importance") or (old and old.importance)) == "critical"
    wish = {
        "wanted_project": "" if _is_here(workspace, project) else project or GLOBAL,
        "wanted_importance": "critical" if is_critical else "",
    }
    fields = {**fields, **wish, "mem0_id": ""}  # or it could take over another memory's row in Mem0
    if is_critical:
        fields["importance"] = "high"
    if any(wish.values()) or (old and not may_change(workspace, old)) or reaches_repositories(own_project(workspace)):
        fields["status"] = "pending" if fields.get("status") == "pending" else "unconfirmed"
    return fields


def granted(memory: Memory) -> Record:
    """Returns the fields that change when the user grants what the agent wished for a memory."""
    project = "" if memory.wanted_project == GLOBAL else memory.wanted_project or memory.project
    return {**NO_WISH, "project": project, "importance": memory.wanted_importance or memory.importance}
