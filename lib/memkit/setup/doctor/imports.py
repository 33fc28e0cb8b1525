"""Names the imported memories that are not kept in step, because they do not record their file."""

from collections.abc import Iterator

from ...errors import counted
from ...transfer.reimport import file_in_context
from ...workspace import Workspace
from .states import NOTE, Check

MAX_IDS = 20


def check(workspace: Workspace) -> Iterator[Check]:
    imported = [memory for memory in workspace.index.imported() if memory.recallable]
    # A note that was imported again has a second memory of the same title, which does record its file.
    files = {memory.title: memory.imported_from for memory in imported if memory.imported_from}
    due: dict[tuple[str, str], list[str]] = {}
    for memory in imported:
        if name := not memory.import_checksum and (file_in_context(memory) or files.get(memory.title)):
            due.setdefault((memory.project, name), []).append(memory.id)
    for (project, name), ids in sorted(due.items()):
        found = f"{counted(len(ids), 'memory')} ({project or 'global'}) that memkit 0.1 took from {name}"
        fix = f"import that file again, and check what is still listed here before mem forget {' '.join(ids[:MAX_IDS])}"
        yield "import", NOTE, f"{found} may mislead; {fix}"
