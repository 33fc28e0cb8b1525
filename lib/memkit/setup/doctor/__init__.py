"""Checks of every layer, one module each."""

from collections.abc import Callable, Iterator

from ...errors import MemkitError, describe
from ...workspace import Workspace
from . import hooks, quick
from .states import PROBLEM, Check


def _each(workspace: Workspace, checks: dict[str, Callable[[Workspace], Iterator[Check]]]) -> Iterator[Check]:
    for layer, check in checks.items():
        try:
            yield from check(workspace)
        except (MemkitError, OSError) as error:
            yield layer, PROBLEM, describe(error)


def findings(workspace: Workspace) -> Iterator[Check]:
    from . import capture, clients, following, git, imports, local, schedule, servers

    parts = (local, servers, capture, imports, git, clients, following, schedule)
    return _each(workspace, {part.__name__.rpartition(".")[2]: part.check for part in parts})


def quick_findings(workspace: Workspace) -> Iterator[Check]:
    checks = (quick.config, quick.notes, quick.stage, quick.pushes, quick.outages, quick.extraction, quick.agents)
    return _each(workspace, {**{check.__name__: check for check in checks}, "hooks": hooks.check})
