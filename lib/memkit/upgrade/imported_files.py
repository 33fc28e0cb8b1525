"""Keeps the instruction files that 0.2.0 imported in step, and marks the memories from this machine's files.

0.2.0 recorded only a file's path, which another machine may have too. A path counts as this machine's if this machine
followed that note, if its file still says one of the memories, or if the vault is the default one and not in git.
"""

import os

from ..errors import MemkitError
from ..memory import Memory, content_key
from ..workspace import Workspace


def run(workspace: Workspace) -> None:
    if not os.path.isdir(workspace.vault.root) and workspace.vault.is_default:
        return
    if outage := workspace.vault.outage():
        raise MemkitError(outage)
    if workspace.index.origins(None, 1):
        _adopt(workspace)


def _adopt(workspace: Workspace) -> None:
    from dataclasses import replace

    from ..state.followed import Followed
    from ..store.results import finish
    from ..store.transaction import Transaction
    from ..transfer.following import follow, keys_in_file, record_of
    from ..transfer.instructions import is_instructions
    from ..transfer.origins import fields_for, is_in_repository, name_in, origins_of, this_machine, with_place
    from ..transfer.places import source_of

    is_alone = workspace.vault.is_default and not os.path.exists(workspace.vault.root + "/.git")
    with workspace.state.lock("following"), Transaction(workspace) as transaction:
        followed, by_origin = Followed(workspace.state), dict[str, list[Memory]]()
        for memory in workspace.index.imported():
            for origin in (each for each in origins_of(memory) if each.startswith("::")):
                by_origin.setdefault(with_place(origin, memory.project), []).append(memory)
        seen_here = {memory_id for record in followed.files.values() for memory_id in record.get("ids", ())}
        for origin, memories in by_origin.items():
            path = os.path.expanduser(name_in(origin))
            if is_in_repository(origin):
                # Its checkout is not known, so it counts as away until memkit is used in one.
                if is_instructions("/" + path):
                    away = {"project": memories[0].project, "root": origin, "is_confined": True}
                    followed.files[origin] = {"source": away, "origins": [origin]}
                continue
            if not (is_alone or any(memory.id in seen_here for memory in memories)):
                keys = keys_in_file(followed, path, {}) or ()
                if not any(memory.recallable and content_key("", memory.text) in keys for memory in memories):
                    continue
            for memory in (transaction.changed.get(memory.id, memory) for memory in memories):
                placed = [this_machine(keep=True) + each if each == origin else each for each in origins_of(memory)]
                if memory.path not in workspace.index.problems():
                    transaction.update(memory, touch=False, **fields_for(placed))
            if is_instructions(path) and path not in followed.files:
                # It is recorded as if the person had chosen the project that its memories have.
                options = {"project": min(memory.project for memory in memories) or None}
                source = replace(source_of(os.path.realpath(path)), path=path, options=options)
                followed.files[path] = {"source": record_of(workspace, source)}
        followed.save()
    finish(transaction)
    follow(workspace)
