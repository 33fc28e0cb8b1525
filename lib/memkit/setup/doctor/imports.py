"""Checks for memories that memkit 0.1 imported without their meaning."""

from collections import Counter
from collections.abc import Iterator

from ...errors import counted
from ...memory import RETIRED
from ...transfer import mending
from ...workspace import Workspace
from .states import NOTE, Check


def check(workspace: Workspace) -> Iterator[Check]:
    workspace.index.refresh()
    due = Counter(
        (memory.project, mending.file_of(memory))
        for memory in workspace.index.imported()
        if memory.status not in RETIRED
        and mending.is_old(memory)
        and (mending.file_of(memory) or mending.is_misread(memory))
    )
    for (project, name), count in sorted(due.items()):
        found = f"{counted(count, 'memory')} ({project or 'global'}) that memkit 0.1 took from {name or 'notes'}"
        fix = "run the same mem import again, or mem forget what has no source now"
        yield "import", NOTE, f"{found} may mislead; {fix}"
