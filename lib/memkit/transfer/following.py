"""Reimports the clients' own notes and the imported instruction files when they change. It never writes to them."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from ..capture.exclusion import Exclusion
from ..clients import CLIENTS, load_client
from ..clients.common.own_notes import OwnNote
from ..errors import warn
from ..files import is_within
from ..memory import content_key
from ..project.git import real_home
from ..secrets import redact
from ..state.followed import Followed, stat_digest_of
from ..store.checksum import is_as_imported
from ..workspace import Workspace
from .importing import ARCHIVED, IMPORTED, UPDATED, import_items, undo_import
from .instructions import is_instructions
from .items import FAILED, SKIPPED, SOURCE, Item, keys_of
from .origins import name_in, places_of
from .places import Source, other_worktrees, source_of
from .sources import read_again

Files = dict[str, list[Source]]  # each file has one source, or one for each of its parts


def own_notes(homes: Mapping[str, str]) -> Iterator[OwnNote]:
    """Returns the notes that clients keep as their own memory. `homes` has the client of each folder."""
    for folder, client in homes.items():
        yield from load_client(client).own_notes(folder) if client in CLIENTS else ()


def project_of(workspace: Workspace, followed: Followed, note: OwnNote) -> str | None:
    """Returns a note's project ("" for global), or None if its folders are unknown or in several projects."""
    for folder in filter(os.path.isdir, note.folders):
        is_no_project = os.path.realpath(folder) in ("/", real_home())
        followed.projects[folder] = "" if is_no_project else workspace.projects.at(folder).name
    names = {folder and followed.projects.get(folder) for folder in note.folders}
    return names.pop() if len(names) == 1 else None


def record_of(workspace: Workspace, source: Source) -> dict[str, Any]:
    """Returns a source as a record to save. It names projects, since a folder may later belong to another one."""
    record = asdict(source)
    if source.root:
        record["project"] = workspace.projects.at(source.root).name
    if chosen := source.options.get("project"):
        record["options"]["project"] = workspace.naming.named(chosen).name
    return record


def import_and_follow(workspace: Workspace, items: list[Item]) -> list[Item]:
    """Imports what the person named, and keeps the instruction files among it in step from now on."""
    with workspace.state.lock("following"):
        followed, read = Followed(workspace.state), dict[str, list[Item]]()
        for item in items:
            if os.path.isfile(item.source.path) and is_instructions(item.source.path):
                read.setdefault(item.source.path, []).append(item)
        for path, (first, *_) in read.items():
            followed.files.setdefault(path, {})["source"] = record_of(workspace, first.source)
        return _import(workspace, followed, items, read)


def take_back(workspace: Workspace, paths: list[str]) -> list[Item]:
    """Archives what only these files or folders gave and nobody has edited since, and stops keeping them in step."""
    with workspace.state.lock("following"):
        followed, sources = Followed(workspace.state), list(map(source_of, paths))
        archived = undo_import(workspace, followed, sources)
        for path in [path for path in followed.files if any(is_within(path, source.path) for source in sources)]:
            if "source" in followed.files[path]:
                del followed.files[path]
        followed.save()
    return archived


def follow(workspace: Workspace, *, start: Mapping[str, str] | None = None, checkout: str = "") -> dict[str, int]:
    """Reimports the files that have changed, and returns counts. `start` adds clients to follow, by their folders."""
    with workspace.state.lock("following"):
        followed = Followed(workspace.state)
        followed.homes.update(start or {})
        _move_to(workspace, followed, checkout)
        notes = _notes(workspace, followed)
        files = {**_recorded(workspace, followed), **notes}
        followed.save()
        changed = {path for path in files if not _state_of(files[path]).items() <= followed.files[path].items()}
        if not changed or workspace.vault.outage():  # which would hide what the user has purged
            return _counts([])
        workspace.index.refresh()
        # A note's neighbours are read with it, so that its links find them.
        folders = {os.path.dirname(path) for path in changed if path in notes}
        due = [path for path in files if path in changed or (path in notes and os.path.dirname(path) in folders)]
        read = {path: [item for part in files[path] for item in read_again(part)] for path in due}
        for path in read.keys() & notes.keys():
            _skip_unwanted(workspace, followed.files[path].get("ids", []), read[path])
        items = _import(workspace, followed, [item for found in read.values() for item in found], read)
    for item in items:
        if item.action == FAILED and item.source.path in changed:
            warn(f"{item.where} was not imported: {redact(item.reason)}")
    return _counts(items)


def stop_following(workspace: Workspace, client: str) -> bool:
    """Stops following a client, whose memories stay. Says whether it was followed."""
    if client not in Followed(workspace.state).homes.values():
        return False
    with workspace.state.lock("following"):
        followed = Followed(workspace.state)
        followed.homes = {folder: name for folder, name in followed.homes.items() if name != client}
        followed.save()
    return True


def keys_in_file(followed: Followed, path: str, record: Mapping[str, Any]) -> set[str] | None:
    """Returns the content keys of what an import of a file would find now, or None if it cannot all be read."""
    if home := record.get("is_cut") and followed.home_of(path):
        notes = (note for note in own_notes({home: followed.homes[home]}) if note.path == path)
        parts = [_part(note, "") for note in notes]
    else:
        # How another machine imported it is not known, so it is then read both ways.
        forms = [record.get("source", {}).get("options", {}).get("format", "")] if record else ["", "note"]
        parts = [Source(path, "", is_confined=True, options={"format": form}) for form in forms]
    items = [item for part in parts for item in read_again(part)]
    return None if any(item.action == FAILED for item in items) else {*keys_of(items), *record.get("kept", ())}


def _import(workspace: Workspace, followed: Followed, items: list[Item], read: dict[str, list[Item]]) -> list[Item]:
    """Imports items, and records the state of each file in `read` and the memories that came from it."""
    results = import_items(workspace, followed, items)
    for path, found in read.items():
        record, parts = followed.files[path], list(dict.fromkeys(item.source for item in found))
        record.update(_state_of(parts), failed=any(item.action == FAILED for item in found))
        record["ids"] = [item.id for item in found if item.id] or record.get("ids", [])
        record["origins"] = sorted({origin for source in parts for origin in source.origins})
        record["keys"] = sorted(keys_of(found))
        record["kept"] = sorted({content_key("", memory.text) for item in found for memory in item.keeps})
        if not record["stamp"] and "source" not in record:  # a client's note that was deleted
            del followed.files[path]
    followed.save()
    return results


def _counts(items: list[Item]) -> dict[str, int]:
    actions = Counter(item.action for item in items)
    return {action: actions[action] for action in (IMPORTED, UPDATED, ARCHIVED)}


def _part(note: OwnNote, project: str | None) -> Source:
    options = {} if note.text is None else {"format": "list"}
    return Source(note.path, project, is_confined=True, options=options, text=note.text)


def _notes(workspace: Workspace, followed: Followed) -> Files:
    """Returns the followed clients' files. A part gets no project if it is excluded or its project is unknown."""
    exclusion, files = Exclusion(workspace), Files()
    for home, client in followed.homes.items():
        for note in own_notes({home: client}):
            project = project_of(workspace, followed, note)
            if project is not None and not exclusion.covers(note.path, project, *note.folders):
                followed.files.setdefault(note.path, {}).update(home=home, is_cut=note.text is not None)
            else:
                project = None
            files.setdefault(note.path, []).append(_part(note, project))
    return {path: parts for path, parts in files.items() if any(part.project is not None for part in parts)}


def _recorded(workspace: Workspace, followed: Followed) -> Files:
    """Returns the notes that were deleted, and the imported instruction files that still lie in the same project."""
    files = Files()
    for path, record in followed.files.items():
        if followed.is_away(path) or ("source" not in record and stat_digest_of(path)):
            continue
        source = Source(**record.get("source", {"path": path}))
        if source.root and not workspace.naming.are_one(workspace.projects.at(source.root).name, source.project or ""):
            continue
        if source.is_confined:
            # The person's choice of project was for the text that they saw, not for what a later commit adds.
            source.options = {"kept_in" if name == "project" else name: each for name, each in source.options.items()}
        files[path] = [source]
    return files


def _move_to(workspace: Workspace, followed: Followed, checkout: str) -> None:
    """Points the records of a repository's files at this checkout, if the one they were imported from is gone."""
    for path, record in list(followed.files.items()):
        if "source" not in record or not followed.is_away(path) or not (checkout := checkout or workspace.checkout):
            continue
        places = places_of(workspace, checkout)
        names = [name_in(each) for each in record.get("origins", ()) if each.partition("::")[0] in places]
        if names and os.path.isfile(new := f"{checkout}/{names[0]}"):
            del followed.files[path]
            followed.files.setdefault(new, {**record, "source": {**record["source"], "path": new, "root": checkout}})


def _state_of(parts: list[Source]) -> dict[str, Any]:
    """Returns the values that show whether a file needs a reimport.

    They are its stat digest, and those of its copies in other worktrees, or outside a project its parts' projects.
    """
    first = parts[0]
    if not first.root:
        return {"stamp": first.stat_digest, "projects": sorted({part.project or "" for part in parts})}
    name = os.path.relpath(os.path.realpath(first.path), first.root)
    copies = [stat_digest_of(f"{top}/{name}") for top in other_worktrees(first.root)]
    return {"stamp": first.stat_digest, "copies": copies}


def _skip_unwanted(workspace: Workspace, ids: list[str], found: list[Item]) -> None:
    """Skips the parts of a client's note that have no project, and a note whose only memory the user retired."""
    for item in found:
        if item.source.project is None and item.form != SOURCE and not item.action:
            item.set_outcome(SKIPPED, "it is excluded, or its project is not known")
    due = [item for item in found if item.form != SOURCE and not item.action]
    memory = len(ids) == len(due) == 1 and workspace.index.get(ids[0])
    if memory and memory.status in ("archived", "rejected", "purged") and not is_as_imported(memory):
        due[0].set_outcome(SKIPPED, f"it was {memory.status} here")
