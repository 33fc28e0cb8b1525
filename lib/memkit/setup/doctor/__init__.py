"""Checks every layer. A check is a function of a workspace that yields findings."""

from collections.abc import Callable, Iterator

from ...errors import MemkitError, describe
from ...workspace import Workspace
from . import agents, capture, local, servers
from .states import PROBLEM, Check

# These cost the same in a vault of any size, and call no server.
QUICK = (local.config, local.notes, local.stage, servers.pushes, capture.extraction, agents.wiring, agents.hooks)
SLOW = (local.vault, local.other_vaults, servers.endpoints, servers.git, agents.clients, agents.following)
INCOMING = (capture.sessions, capture.formats, capture.extractor, capture.imports)


def _run(workspace: Workspace, *checks: Callable[[Workspace], Iterator[Check]]) -> Iterator[Check]:
    for check in checks:
        try:
            yield from check(workspace)
        except (MemkitError, OSError) as error:
            yield check.__name__, PROBLEM, describe(error)


def findings(workspace: Workspace) -> list[Check]:
    """Returns what mem doctor finds. The index is repaired first, since the other checks read it."""
    return list(_run(workspace, local.index, *QUICK, *SLOW, *INCOMING))


def quick_findings(workspace: Workspace) -> list[Check]:
    """Returns what mem status finds. It calls no server, and reports how each one's last call went instead."""
    return list(_run(workspace, *QUICK, servers.outages))
