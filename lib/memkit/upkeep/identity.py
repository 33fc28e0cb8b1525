"""What a session is told of IDENTITY.md.

The record holds ids rather than text, so a memory that was since edited, retired or moved is never served as it was.
"""

from __future__ import annotations

import json

from ..block import inert, line
from ..errors import MemkitError, printable
from ..files import parse_json, read_text, write_atomically
from ..filters import Filters
from .selection import is_standing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..workspace import Workspace

WIDTH = 120


def _path(workspace: Workspace) -> str:
    return workspace.state + "/identity.json"


def record(workspace: Workspace, ids: list[str], projects: dict[str, str]) -> None:
    """Keep the page's memories, and its line about each project. The caller holds the vault's lock."""
    text = json.dumps({"ids": ids, "projects": projects}, ensure_ascii=False)
    try:
        if read_text(_path(workspace)) == text:
            return
    except MemkitError:
        pass  # damaged, and about to be replaced
    write_atomically(_path(workspace), text.encode())


def identity_lines(workspace: Workspace, project_names: Sequence[str]) -> list[str]:
    """Lines for the block, less other projects' and what is a standing memory anyway. Refresh the index first."""
    try:
        recorded = parse_json(read_text(_path(workspace)), "it")
        ids, projects = recorded["ids"], recorded["projects"]
    except (MemkitError, KeyError, TypeError):  # mem core has not run, or will write it again
        return []
    memories, filters = workspace.index.get_many(ids), Filters(project_names)
    lines = [
        line(memory, WIDTH)
        for memory in map(memories.get, ids)
        if memory and memory.recallable and filters.accepts(memory) and not is_standing(memory)
    ]
    return lines + [f"- [project] {inert(printable(projects[name]))}" for name in project_names if name in projects]
