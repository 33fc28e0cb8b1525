"""Lists the notes of Claude Code's own memory."""

from __future__ import annotations

import os
import re
import struct
from collections.abc import Iterator

from ...files import is_within
from ...project import git_folder
from ...project.git import folders_from
from ..common.own_notes import OwnNote, existing, folders_named, recorded_folder, settings_in
from ..common.reader import Record, entries, files, mapping, string

MAX_NAME = 200  # a longer name under projects/ is cut, and ends in a checksum


def _projects(home: str) -> Record:
    """Gives what it has recorded of each folder in which it was used on a terminal."""
    paths = existing([home], ".claude.json") or [home + ".json"]
    return mapping(settings_in(paths[0]).get("projects"))


def _root(folder: str) -> str:
    """Gives the folder whose memory this one uses: all the folders and worktrees of a repository share one."""
    return (git_folder(folder) or (folder,))[0]


def name_of(folder: str) -> str:
    """Gives a folder's name under projects/, in which every character but a letter or digit of ASCII is a dash."""
    data = folder.encode("utf-16-le", "surrogatepass")
    units = struct.unpack(f"<{len(data) // 2}H", data)
    name = re.sub("[^a-zA-Z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= MAX_NAME:
        return name
    checksum, digits = 0, ""
    for unit in units:
        checksum = (checksum * 31 + unit) % 2**32
    checksum = min(checksum, 2**32 - checksum)
    while checksum:
        checksum, digit = divmod(checksum, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:MAX_NAME]}-{digits}"


def _chosen_folder(settings: str) -> str:
    chosen = os.path.expanduser(string(settings_in(settings).get("autoMemoryDirectory")).replace("\0", ""))
    return os.path.normpath(chosen) if os.path.isabs(chosen) else ""


def own_notes(home: str) -> Iterator[OwnNote]:
    """Lists the notes. Many folders have one name under projects/, so the real one comes from the client's records."""
    projects = entries(home + "/projects")
    recorded = {
        *_projects(home),
        *(recorded_folder(path) for each in projects for path in files(each.path, (".jsonl",), 0)),
    }
    owners: dict[str, set[str]] = {each.path + "/memory": set() for each in projects}
    for folder in filter(os.path.isabs, recorded):
        for each in (folder, _root(folder)):
            owners.get(f"{home}/projects/{name_of(each)}/memory", set()).add(each)
    if chosen := _chosen_folder(home + "/settings.json"):
        owners[chosen] = {""}  # the client loads it in every project
    for place, folders in owners.items():
        if notes := files(place, (".md",), 0):
            about = folders or set(folders_named(os.path.basename(os.path.dirname(place)), "/", name_of))
            yield from (OwnNote(note, about) for note in notes)
    # A project's settings may have come with a clone, so they count only for notes inside that project.
    for folder in sorted(filter(folders_from, filter(os.path.isabs, recorded))):
        for chosen in map(_chosen_folder, existing([folder + "/.claude"], "settings.json", "settings.local.json")):
            for note in files(chosen, (".md",), 0) if chosen and chosen not in owners else ():
                if is_within(os.path.realpath(note), os.path.realpath(_root(folder))):
                    yield OwnNote(note, [_root(folder)])
