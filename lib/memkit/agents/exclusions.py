"""Finds the imported memories that are excluded from a session: those already loaded, or gone from their files."""

import os
from contextlib import suppress

from ..clients.common.client import Client, Event
from ..errors import MemkitError
from ..files import read_text
from ..state.followed import stat_digest_of
from ..state.hook_session import HookSession
from ..workspace import Workspace

MAX_BYTES = 30_000  # a client may cut a longer file: Codex does at 32 KiB


def outdated(workspace: Workspace) -> set[str]:
    """Returns the ids of the imported memories that have left their files."""
    if not workspace.index.origins(workspace.project().scope, 1):
        return set()
    from ..transfer.outdated import ImportedFiles

    return ImportedFiles(workspace).outdated()


def excluded(workspace: Workspace, client: Client, event: Event, session: HookSession) -> set[str]:
    """Returns the excluded ids. The session keeps the answer until a memory or one of the files changes.

    It first restores the rules that are back in their files, since the next import comes after the briefing.
    """
    saved, revisions = session.exclusions, [store.index.revision() for store in workspace.stores]
    if saved.get("revisions") != revisions or any(
        stat_digest_of(path) != stat_digest for path, stat_digest in saved["stamps"].items()
    ):
        from ..transfer.outdated import ImportedFiles

        files = ImportedFiles(workspace)
        if returned := files.returned():
            from ..transfer.reimport import bring_back

            bring_back(workspace, returned)
        # A client loads its files when a session starts, so what they gain later is not already loaded.
        loaded = saved.get("loaded")
        if loaded is None:
            paths = _loaded_files(workspace, client, event)
            loaded = sorted({key for path in paths for key in files.keys_in(path) or ()})
        loaded_ids = files.with_keys(set(loaded))
        ids = sorted(files.outdated() | loaded_ids)
        session.exclusions = {
            "revisions": revisions,
            "stamps": files.stat_digests,
            "loaded": loaded,
            "loaded_ids": sorted(loaded_ids),
            "ids": ids,
        }
    return set(session.exclusions["ids"])


def _loaded_files(workspace: Workspace, client: Client, event: Event) -> list[str]:
    """Returns the files that a client is sure to have loaded. Repeating a rule costs less than leaving it out."""
    folder = os.path.realpath(os.environ.get(client.folder_variable) or workspace.projects.folder or ".")
    if event.field("agent_id") or _may_skip_files(client, folder):
        return []
    places = [(client.home(), client.personal_files)]
    if workspace.checkout in ("", folder):
        places.append((folder, client.project_files))
    choices = ([f"{place}/{name}" for name in names.split("|")] for place, listed in places for names in listed)
    first = (next(filter(os.path.isfile, paths), "") for paths in choices)
    return [path for path in first if path and os.path.getsize(path) <= MAX_BYTES]


def _may_skip_files(client: Client, folder: str) -> bool:
    """Says whether a client's settings or variables mention anything that can change what it loads."""
    paths = filter(
        os.path.isfile, (f"{top}/{name}" for top in (client.home(), folder) for name in client.settings_files)
    )
    with suppress(OSError, MemkitError):
        settings = "".join(read_text(path, 1 << 20) for path in paths)
        return any(word in settings or word in os.environ for word in client.doubts)
    return True
