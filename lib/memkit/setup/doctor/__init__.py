"""Checks of every layer, one module each."""

from collections.abc import Iterator

from ...errors import MemkitError, describe
from ...workspace import Workspace
from . import capture, clients, git, imports, local, servers
from .states import PROBLEM, Check


def findings(workspace: Workspace) -> Iterator[Check]:
    for part in (local, servers, capture, imports, git, clients):
        try:
            yield from part.check(workspace)
        except (MemkitError, OSError) as error:
            yield part.__name__.rpartition(".")[2], PROBLEM, describe(error)
