"""Checks each client's hooks, skill, allow rules and own memory, and shows what the hooks logged."""

import os
import shlex
import time
from collections.abc import Iterator
from contextlib import suppress

from ...clients import every_wiring
from ...errors import MemkitError, counted
from ...files import read_or_empty
from ...memory import since_date
from ...state.folder import MachineState
from ...state.followed import Followed
from ...state.journal import Journal
from ...workspace import Workspace
from ..clients import Plan
from ..plugin import plugin_root
from .states import NOTE, OK, PROBLEM, Check

SHOWN_FOR, MOST_SHOWN = "7d", 10


def wiring(workspace: Workspace) -> Iterator[Check]:
    """Yields one finding for each client that has our hooks."""
    for client in every_wiring():
        if not client.hooks.is_present():
            if root := plugin_root(client.name):
                yield client.name, OK, f"hooks from the plugin in {root}"
            continue
        plan, missing = Plan([client.hooks]), client.hooks.missing_events()
        if missing or plan.steps or plan.obstacles:
            cause = plan.obstacles.get(client.hooks, "it is incomplete, or calls another copy of memkit")
            cause = f"it lacks {', '.join(missing)}, as after an upgrade of memkit" if missing else cause
            yield client.name, PROBLEM, f"{client.hooks.path} is out of date ({cause}); run mem setup {client.name}"
        elif any(key not in read_or_empty(client.approvals) for key in client.approved):
            yield client.name, NOTE, client.advice
        else:
            yield client.name, OK, f"{client.hooks.what} in {client.hooks.path}"


def clients(workspace: Workspace) -> Iterator[Check]:
    from ...clients.common.parts import without_comments
    from ...clients.common.wiring import UNSAFE

    for client in (client for client in every_wiring() if client.is_installed()):
        name, rules, fix = client.name, client.rules, f"run mem setup {client.name}"
        if not client.hooks.is_present():
            if not plugin_root(name):
                yield name, NOTE, f"it is installed, but neither recalls nor captures; {fix}"
            continue
        if not os.path.exists(client.skill.path):
            yield name, NOTE, f"the skill is missing from {client.skill.path}; {fix}"
        with suppress(MemkitError):  # the check of the wiring names a config that is not valid
            if rules.is_present() and rules.made_safe(text := without_comments(rules.read())) != text:
                fix = f"remove its rules for {', '.join(UNSAFE)}"
                yield name, PROBLEM, f"{rules.path} lets agents change any memory; {fix}"
        if not rules.is_present() and Plan([rules]).steps:
            yield name, NOTE, f"it may ask before it runs mem-store; mem setup {name} --yes adds allow rules"


def hooks(workspace: Workspace) -> Iterator[Check]:
    if workspace.settings.is_on("MEM_OFF"):
        yield "hooks", NOTE, f"they do nothing, since MEM_OFF is on ({workspace.settings.origin('MEM_OFF')})"
    journals = (Journal(MachineState().problems), Journal(workspace.state.problems))
    entries = [entry for journal in journals for entry in journal.entries("client", "message")]
    if cause := read_or_empty(mark := MachineState().no_python.path).strip():  # left by launch.sh
        when = time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(os.path.getmtime(mark)))
        entries.append({"time": when, "client": "a hook", "message": cause})
    groups: dict[str, list[dict[str, str]]] = {}
    for entry in sorted(entries, key=lambda entry: entry["time"], reverse=True):
        if entry["time"] >= since_date(SHOWN_FOR):
            groups.setdefault(entry["message"], []).append(entry)
    for message, (last, *earlier) in list(groups.items())[:MOST_SHOWN]:
        times = f"{len(earlier) + 1} times, last " if earlier else ""
        yield "hooks", NOTE, f"{message} ({times}from {last['client']} at {last['time'][:16].replace('T', ' ')})"


def following(workspace: Workspace) -> Iterator[Check]:
    """Checks that the clients' own memory is followed, and names each file or note that is left out."""
    from ...transfer.following import own_notes, project_of

    followed = Followed(workspace.state)
    for client in every_wiring():
        if client.folder not in followed.homes and any(own_notes({client.folder: client.name})):
            fix = f"mem setup {client.name} --follow"
            yield client.name, NOTE, f"the other clients do not know what is in its own memory; {fix} brings it in"
    for path, record in followed.files.items():
        if record.get("failed") and os.path.exists(path) and ("source" in record or followed.home_of(path)):
            yield "import", NOTE, f"{path} could not all be imported; mem import --dry-run {shlex.quote(path)} says why"
    for folder, name in followed.homes.items():
        notes = list(own_notes({folder: name}))
        if files := {note.path for note in notes}:
            yield name, OK, f"its own memory is followed: {counted(len(files), 'file')} in {folder}"
        unplaced = (note for note in notes if project_of(workspace, followed, note) is None)
        for place, *folders in dict.fromkeys((os.path.dirname(note.path), *note.folders) for note in unplaced):
            cause = f"they may be about {' or '.join(folders)}" if folders else "their folder is not known"
            cause = next((f"{each} is missing" for each in folders if not os.path.isdir(each)), cause)
            yield name, NOTE, f"notes in {place} are passed over, since {cause}; mem import takes them with --project"
