"""Checks for memories that memkit 0.1 imported without their meaning."""

from collections.abc import Iterator

from ...errors import counted, some_of
from ...memory import RETIRED, shorten
from ...transfer import mending
from ...workspace import Workspace
from .states import NOTE, Check


def check(workspace: Workspace) -> Iterator[Check]:
    workspace.index.refresh()
    due: dict[tuple[str, str], list[str]] = {}
    for memory in workspace.index.imported():
        name = mending.file_of(memory)
        if memory.status not in RETIRED and mending.is_old(memory) and (name or mending.is_misread(memory)):
            due.setdefault((memory.project, name), []).append(f'"{shorten(memory.title, 60)}"')
    for (project, name), titles in sorted(due.items()):
        source = name or f"notes ({some_of(sorted(titles), 2)})"
        found = f"{counted(len(titles), 'memory')} ({project or 'global'}) that memkit 0.1 took from {source}"
        fix = "run the same mem import again, or mem forget what has no source now"
        yield "import", NOTE, f"{found} may mislead; {fix}"
