"""Lists the notes of Qwen Code's own memory."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from ...project import checkout_root
from ..common.own_notes import OwnNote, folders_named, recorded_folder
from ..common.reader import entries, files


def _memory_base(home: str) -> str:
    return os.environ.get("QWEN_CODE_MEMORY_BASE_DIR") or os.environ.get("QWEN_RUNTIME_DIR") or home


def _name_of(folder: str) -> str:
    """Gives a folder's name under projects/. JavaScript counts a character beyond the first 65,536 as two."""
    return re.sub(r"[^A-Za-z0-9]", lambda found: "--" if ord(found[0]) > 0xFFFF else "-", folder)


def own_notes(home: str) -> Iterator[OwnNote]:
    """Lists the notes. Many folders have one name under projects/, so the real one comes from the client's records."""
    base = _memory_base(home)
    yield from (OwnNote(note, [""]) for note in files(base + "/memories", (".md",)))
    projects = entries(base + "/projects")
    recorded = {recorded_folder(path) for each in projects for path in files(each.path + "/chats", (".jsonl",), 0)}
    roots = set(map(checkout_root, filter(os.path.isabs, recorded)))
    for project in projects:
        if notes := files(project.path + "/memory", (".md",)):
            about = {root for root in roots if _name_of(root) == project.name}
            about = about or set(folders_named(project.name, "/", _name_of))
            yield from (OwnNote(note, about) for note in notes)
