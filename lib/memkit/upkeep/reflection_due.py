"""What the last reflections covered, and whether enough is new for another.

The record's first line is each project's size, which is all that a hook reads. The second is the content keys.
"""

from __future__ import annotations

import json

from ..files import write_atomically
from ..filters import Filters
from .selection import upkeep_scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from ..workspace import Workspace

ENOUGH = 25


def _path(workspace: Workspace) -> str:
    return workspace.state + "/reflected.jsonl"


def _recorded(workspace: Workspace, number: int, kind: type) -> Any:
    """One line of the record. Without it everything is new, which loses nothing."""
    try:
        with open(_path(workspace), "rb") as file:
            value = json.loads([file.readline() for _ in range(number)][-1])
    except (OSError, ValueError):
        value = None
    return value if isinstance(value, kind) else kind()


def _sizes(workspace: Workspace, filters: Filters) -> dict[str, int]:
    rows = workspace.index.rows("SELECT project, size FROM scopes")
    return {project: size for project, size in rows if filters.in_scope(project)}


def is_due(workspace: Workspace) -> bool:
    """True if mem reflect, run in the working folder, would find enough that is new. Refresh the index first."""
    before = _recorded(workspace, 1, dict)
    sizes = _sizes(workspace, Filters(upkeep_scope(workspace)))
    return bool(sum(max(size - before.get(project, 0), 0) for project, size in sizes.items()) >= ENOUGH)


def reflected(workspace: Workspace) -> set[str]:
    return set(_recorded(workspace, 2, list))


def mark_reflected(workspace: Workspace, filters: Filters, keys: Iterable[str]) -> None:
    """The caller holds the vault's lock."""
    sizes = {**_recorded(workspace, 1, dict), **_sizes(workspace, filters)}
    lines = (sizes, sorted(reflected(workspace).union(keys)))
    write_atomically(_path(workspace), "".join(json.dumps(line) + "\n" for line in lines).encode())
