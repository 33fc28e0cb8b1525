"""Checks each installed agent's hooks and skill."""

import os
from collections.abc import Iterator
from contextlib import suppress

from ...clients import every_wiring
from ...clients.common.parts import without_comments
from ...clients.common.wiring import UNSAFE, Wiring
from ...errors import MemkitError
from ...workspace import Workspace
from ..clients import Plan
from . import hooks
from .states import NOTE, OK, PROBLEM, Check


def _wired(client: Wiring) -> Check:
    name, fix = client.name, f"run mem setup {client.name}"
    plan = Plan([client.hooks])
    if missing := client.hooks.missing_events():
        cause = f"it lacks {', '.join(missing)}, as after an upgrade of memkit"
        return name, PROBLEM, f"{client.hooks.path} is out of date ({cause}); {fix}"
    if plan.steps or plan.obstacles:
        cause = plan.obstacles.get(client.hooks, "it is incomplete, or calls another copy of memkit")
        return name, PROBLEM, f"{client.hooks.path} is out of date ({cause}); {fix}"
    if any(key not in hooks.text_of(client.approvals) for key in client.approved):
        return name, NOTE, client.advice
    return name, OK, f"{client.hooks.what} in {client.hooks.path}"


def _allows_too_much(client: Wiring) -> bool:
    text = without_comments(client.rules.read()) if client.rules.is_present() else ""
    with suppress(MemkitError):  # the check of the hooks names a config that is not valid
        return client.rules.made_safe(text) != text
    return False


def _lacking(client: Wiring) -> Iterator[Check]:
    name, fix = client.name, f"run mem setup {client.name}"
    if not client.hooks.is_present():
        yield name, NOTE, f"it is installed, but neither recalls nor captures; {fix}"
        return
    if not os.path.exists(client.skill.path):
        yield name, NOTE, f"the skill is missing from {client.skill.path}; {fix}"
    if _allows_too_much(client):
        yield (
            name,
            PROBLEM,
            f"{client.rules.path} lets agents change any memory; remove its rules for {', '.join(UNSAFE)}",
        )
    if not client.rules.is_present() and Plan([client.rules]).steps:
        yield name, NOTE, f"it may ask before it runs mem-store; mem setup {name} --yes adds allow rules"


def wired(wirings: list[Wiring]) -> list[Check]:
    """One finding for each client that has our hooks."""
    return [_wired(client) for client in wirings if client.hooks.is_present()]


def check(workspace: Workspace) -> Iterator[Check]:
    wirings = every_wiring()
    for client in wirings:
        if client.is_installed():
            yield from _lacking(client)
    yield from wired(wirings)
    yield from hooks.check(workspace)
