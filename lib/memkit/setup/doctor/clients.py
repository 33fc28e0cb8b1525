"""Checks each installed agent's hooks and skill, and shows what the hooks logged."""

import os
import time
from collections.abc import Iterator

from ...clients.common.wiring import Wiring
from ...errors import MemkitError
from ...files import read_text
from ...memory import since_date
from ...state.folder import MachineState
from ...state.journal import Journal
from ...workspace import Workspace
from ..clients import Plan, every_wiring
from .states import NOTE, OK, PROBLEM, Check

SHOWN_FOR, MOST_SHOWN = "7d", 10


def _wired(client: Wiring) -> Check:
    name, fix = client.name, f"run mem setup {client.name}"
    plan = Plan([client.hooks])
    if missing := client.hooks.missing_events():
        cause = f"it lacks {', '.join(missing)}, as after an upgrade of memkit"
        return name, PROBLEM, f"{client.hooks.path} is out of date ({cause}); {fix}"
    if plan.steps or plan.obstacles:
        cause = plan.obstacles.get(client.hooks, "it is incomplete, or calls another copy of memkit")
        return name, PROBLEM, f"{client.hooks.path} is out of date ({cause}); {fix}"
    if any(key not in _text(client.approvals) for key in client.approved):
        return name, NOTE, client.advice
    return name, OK, f"{client.hooks.what} in {client.hooks.path}"


def _lacking(client: Wiring) -> Iterator[Check]:
    name, fix = client.name, f"run mem setup {client.name}"
    if not client.hooks.is_present():
        yield name, NOTE, f"it is installed, but neither recalls nor captures; {fix}"
        return
    if not os.path.exists(client.skill.path):
        yield name, NOTE, f"the skill is missing from {client.skill.path}; {fix}"
    if not client.rules.is_present() and Plan([client.rules]).steps:
        yield name, NOTE, f"it may ask before it runs mem-store; mem setup {name} --yes adds allow rules"


def _text(path: str) -> str:
    try:
        return read_text(path)
    except (MemkitError, OSError):
        return ""


def _logged(workspace: Workspace) -> Iterator[Check]:
    journals = (Journal(MachineState().problems), Journal(workspace.state.problems))
    entries = [entry for journal in journals for entry in journal.entries("client", "message")]
    if cause := _text(mark := MachineState().no_python.path).strip():  # left by launch.sh
        when = time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(os.path.getmtime(mark)))
        entries.append({"time": when, "client": "a hook", "message": cause})
    groups: dict[str, list[dict[str, str]]] = {}
    for entry in sorted(entries, key=lambda entry: entry["time"], reverse=True):
        if entry["time"] >= since_date(SHOWN_FOR):
            groups.setdefault(entry["message"], []).append(entry)
    for message, (last, *earlier) in list(groups.items())[:MOST_SHOWN]:
        times = f"{len(earlier) + 1} times, last " if earlier else ""
        yield "hooks", NOTE, f"{message} ({times}from {last['client']} at {last['time'][:16].replace('T', ' ')})"


def hooks(workspace: Workspace) -> Iterator[Check]:
    """One finding for each client that has our hooks, then what holds for all of them."""
    yield from (_wired(client) for client in every_wiring() if client.hooks.is_present())
    if workspace.settings.is_on("MEM_OFF"):
        yield "hooks", NOTE, f"they do nothing, since MEM_OFF is on ({workspace.settings.origin('MEM_OFF')})"
    yield from _logged(workspace)


def check(workspace: Workspace) -> Iterator[Check]:
    for client in every_wiring():
        if client.is_installed():
            yield from _lacking(client)
    yield from hooks(workspace)
