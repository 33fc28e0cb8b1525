"""Imports the clients' own memory, and again whenever it changes. Their files are only ever read."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Mapping

from ..capture.exclusion import Exclusion
from ..clients import CLIENTS, load_client
from ..clients.common.context import OwnNote
from ..errors import MemkitError, describe, warn
from ..files import is_within
from ..memory import make_id
from ..secrets import redact
from ..settings import home
from ..state.followed import Followed
from ..workspace import Workspace
from . import renewal, sources
from .importing import ARCHIVED, IMPORTED, UPDATED, import_items
from .items import FAILED, SOURCE, Item

Parts = list[tuple[OwnNote, str]]  # of one file, each with its project


def own_notes(homes: Mapping[str, str]) -> Iterator[OwnNote]:
    for folder, client in homes.items():
        yield from load_client(client).own_notes(folder) if client in CLIENTS else ()


def project_of(workspace: Workspace, followed: Followed, note: OwnNote) -> str | None:
    """Global is "". None unless the note's folders are all known to be of one project."""
    for folder in filter(os.path.isdir, note.folders):
        is_no_project = os.path.realpath(folder) in ("/", os.path.realpath(home()))
        followed.projects[folder] = "" if is_no_project else workspace.projects.at(folder).name
    names = {folder and followed.projects.get(folder) for folder in note.folders}
    return names.pop() if len(names) == 1 else None


def follow(workspace: Workspace, *, start: Mapping[str, str] | None = None) -> dict[str, int]:
    """Bring in what has changed, and count it. `start` adds clients, by their folders, to those that are followed."""
    with workspace.state.lock("following"):
        followed = Followed(workspace.state)
        followed.homes.update(start or {})
        files = _files(workspace, followed)
        followed.save()
        stamps = {path: _stamp(path, parts) for path, parts in files.items()}
        changed = [path for path in files if followed.notes.get(path, {}).get("stamp") != stamps[path]]
        gone = [path for path in followed.notes if _has_gone(path, followed.homes)]
        if not (changed or gone) or workspace.vault.outage():  # which would hide what the user has purged
            return _counts([])
        workspace.index.refresh()
        # A note's neighbours are read with it, so that its links find them.
        folders = set(map(os.path.dirname, changed))
        due = [path for path in files if os.path.dirname(path) in folders]
        read = {path: list(_read(workspace, path, files[path])) for path in due}
        for path, found in read.items():
            ids = followed.notes.get(path, {}).get("ids", [])
            if _is_dismissed(workspace, ids, found):
                found.clear()
        # Only files that were seen here count as gone, since another machine's notes may have the same origins.
        items = [item for found in read.values() for item in found]
        items += [Item(path, {}, SOURCE, file=os.path.realpath(path)) for path in gone]
        import_items(workspace, items, {})
        for path, found in read.items():
            ids = [item.id for item in found if item.id] or followed.notes.get(path, {}).get("ids", [])
            followed.notes[path] = {"stamp": stamps[path], "ids": ids}
            for item in (item for item in found if item.action == FAILED and path in changed):
                warn(f"{item.where} was not imported: {redact(item.reason)}")
        for path in gone:
            del followed.notes[path]
        followed.save()
    return _counts(items)


def stop_following(workspace: Workspace, client: str) -> bool:
    """Its memories stay. False if it was not followed."""
    if client not in Followed(workspace.state).homes.values():
        return False
    with workspace.state.lock("following"):
        followed = Followed(workspace.state)
        followed.homes = {folder: name for folder, name in followed.homes.items() if name != client}
        followed.save()
    return True


def _counts(items: list[Item]) -> dict[str, int]:
    actions = Counter(item.action for item in items)
    return {action: actions[action] for action in (IMPORTED, UPDATED, ARCHIVED)}


def _files(workspace: Workspace, followed: Followed) -> dict[str, Parts]:
    exclusion, files = Exclusion(workspace), dict[str, Parts]()
    for note in own_notes(followed.homes):
        project = project_of(workspace, followed, note)
        if project is not None and not exclusion.covers(note.path, project, *note.folders):
            files.setdefault(note.path, []).append((note, project))
    return files


def _stamp(path: str, parts: Parts) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return make_id(str((status.st_mtime_ns, status.st_ctime_ns, status.st_size)), *(project for _, project in parts))


def _has_gone(path: str, homes: Mapping[str, str]) -> bool:
    """A client whose whole folder is missing may be on a disk that is away."""
    try:
        os.lstat(path)
    except OSError as error:
        is_followed = any(is_within(path, folder) and os.path.isdir(folder) for folder in homes)
        return is_followed and isinstance(error, FileNotFoundError)
    return False


def _read(workspace: Workspace, path: str, parts: Parts) -> Iterator[Item]:
    for note, project in parts:
        try:
            items = list(sources.read(workspace, path) if note.text is None else _read_part(path, note.text))
        except (MemkitError, OSError) as error:
            items = [Item(path, {}, file=os.path.realpath(path)).ends(FAILED, describe(error))]
        for item in items:
            item.fields.update(project=project or None, default_project=None)
            yield item


def _read_part(path: str, text: str) -> Iterator[Item]:
    for item in (*sources.read_string(text, path, "list"), Item(path, {}, SOURCE)):
        item.file = os.path.realpath(path)
        yield item


def _is_dismissed(workspace: Workspace, ids: list[str], found: list[Item]) -> bool:
    """Whether a note is one memory that the user turned down, which must not return when the client rewords it."""
    if len(ids) != 1 or sum(item.form != SOURCE and not item.action for item in found) != 1:
        return False
    memory = workspace.index.get(ids[0])
    return bool(memory and memory.status in ("archived", "rejected", "purged") and not renewal.is_as_imported(memory))
