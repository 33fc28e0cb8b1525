"""Injects each repository's own memories into a session that began in a folder above several repositories."""

import os
from collections.abc import Iterable

from ..clients.common.client import Call
from ..errors import printable
from ..index.filters import Filters
from ..memory import Memory
from ..project import checkout_root
from ..recall.block import MAX_MEMORIES, inert
from ..recall.triggers import AT_A_TIME, Activity, triggered_memories
from ..workspace import Workspace
from .injection import MAX_BYTES, Injection
from .occasion import Occasion, just_removed

MAX_OPEN = 8  # of the latest repositories, so that a prompt stays quick
THERE = "What is marked [in {folder}] holds only in that repository. Run `mem-recall` and `mem-store` there for it."


def add_for_prompt(occasion: Occasion, injection: Injection, prompt: str) -> None:
    """Adds what a prompt matches or triggers in the other repositories that the session has worked in."""
    from ..recall.search import relevant

    workspace, session = occasion.workspace, occasion.session
    if workspace.checkout and not session.began_above(workspace.checkout):
        return  # it has moved on to a repository that its first folder does not hold
    for other in reversed(_open(workspace, session.repositories)):
        filters = _filters(other)
        hits = relevant(other, prompt, filters, limit=MAX_MEMORIES, seen=injection.seen)
        activity = Activity(workspace.projects.folder, other.checkout).of_prompt(prompt)
        found = triggered_memories(other, activity, filters, injection.seen, AT_A_TIME) + [hit.memory for hit in hits]
        _add(occasion, injection, other, found[: MAX_MEMORIES - len(injection.relevant)])


def add_for_call(occasion: Occasion, injection: Injection, call: Call, activity: Activity) -> None:
    """Adds what a call triggers in the repositories that it touches, and each one's briefing the first time."""
    workspace, session = occasion.workspace, occasion.session
    places = (os.path.dirname(os.path.join(activity.root, path)) for path in activity.paths)
    roots = dict.fromkeys(checkout_root(os.path.normpath(place)) for place in places)
    others = _open(workspace, [root for root in roots if session.began_above(root) or root in session.repositories])
    for other in others:
        session.work_in(other.checkout)
        there = Activity(workspace.projects.folder, other.checkout).of_call(call.paths, call.command, call.output)
        if triggered_memories(other, there, Filters(other.project().scope), injection.seen, 1):
            _add(
                occasion, injection, other, triggered_memories(other, there, _filters(other), injection.seen, AT_A_TIME)
            )
    for each in [workspace, *others]:
        # If another briefing has filled this block, this one comes with the next call there.
        has_room = injection.room() >= min(occasion.budget(), MAX_BYTES // 2)
        if has_room and session.began_above(each.checkout) and each.project().name not in session.briefed:
            _brief(occasion, injection, each)


def _brief(occasion: Occasion, injection: Injection, other: Workspace) -> None:
    """Adds a repository's briefing, or for a sub-agent its critical rules."""
    from ..recall.briefing import briefing, critical

    filters, room = _filters(other), min(occasion.budget(), injection.room() * 3 // 4)  # a quarter is for [in FOLDER]
    is_subagent = occasion.event.field("agent_id")
    chosen = critical(other, filters, room) if is_subagent else briefing(other, filters, room, injection.seen)[0]
    injection.remarks.append(inert(THERE.format(folder=_folder(occasion, other))))
    _add(occasion, injection, other, chosen, standing=True)
    given = injection.relevant + injection.standing
    if not any(memory.id in injection.elsewhere and filters.in_scope(memory.project) for memory in given):
        injection.remarks.pop()
    occasion.session.briefed = [*occasion.session.briefed, other.project().name]


def _add(
    occasion: Occasion, injection: Injection, other: Workspace, memories: list[Memory], *, standing: bool = False
) -> None:
    """Adds those of these memories that are a repository's own, each marked with its folder."""
    own_scope = () if other is occasion.workspace else occasion.workspace.project().scope
    for memory in memories:
        if memory.project and memory.project not in own_scope:
            injection.add(memory, folder=_folder(occasion, other), standing=standing)


def _filters(other: Workspace) -> Filters:
    from .exclusions import outdated

    return Filters(other.project().scope, excluded=outdated(other) | just_removed(other))


def _folder(occasion: Occasion, other: Workspace) -> str:
    above = occasion.session.above
    return printable(other.checkout.removeprefix(above + "/") if above else other.checkout)


def _open(workspace: Workspace, roots: Iterable[str]) -> list[Workspace]:
    """Returns a workspace for each of these work trees but the current one."""
    wanted = [root for root in roots if root != workspace.checkout and os.path.exists(root + "/.git")]
    others = [Workspace(dry_run=workspace.dry_run, folder=root) for root in wanted[-MAX_OPEN:]]
    for other in others:
        other.deadline, other.index.lock_seconds = workspace.deadline, workspace.index.lock_seconds
        other.index.looks_for_edits = False  # the vault is the same, and has just been checked
    return [other for other in others if other.checkout and not other.is_off()]
