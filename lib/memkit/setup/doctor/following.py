"""Checks that the clients' own memory is followed, and names each followed file or note that is left out."""

import os
import shlex
from collections.abc import Iterator

from ...clients import every_wiring
from ...errors import counted
from ...state.followed import Followed
from ...transfer.following import own_notes, project_of
from ...workspace import Workspace
from .states import NOTE, OK, Check


def check(workspace: Workspace) -> Iterator[Check]:
    followed = Followed(workspace.state)
    for client in every_wiring():
        if client.folder not in followed.homes and any(own_notes({client.folder: client.name})):
            fix = f"mem setup {client.name} --follow"
            yield client.name, NOTE, f"the other clients do not know what is in its own memory; {fix} brings it in"
    for path, record in followed.files.items():
        if record.get("failed") and os.path.exists(path) and ("source" in record or followed.home_of(path)):
            yield "import", NOTE, f"{path} could not all be imported; mem import --dry-run {shlex.quote(path)} says why"
    for folder, name in followed.homes.items():
        if notes := list(own_notes({folder: name})):
            yield (
                name,
                OK,
                f"its own memory is followed: {counted(len({note.path for note in notes}), 'file')} in {folder}",
            )
        unplaced = (note for note in notes if project_of(workspace, followed, note) is None)
        for (place, *_), note in {(os.path.dirname(note.path), *note.folders): note for note in unplaced}.items():
            if missing := [each for each in note.folders if not os.path.isdir(each)]:
                cause = f"{missing[0]} is missing"
            else:
                cause = (
                    f"they may be about {' or '.join(note.folders)}" if note.folders else "their folder is not known"
                )
            yield name, NOTE, f"notes in {place} are passed over, since {cause}; mem import takes them with --project"
