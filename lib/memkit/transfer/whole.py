"""Validates a memory that another memkit exported, and keeps every field that a note can hold."""

from __future__ import annotations

import os
import re
from typing import Any

from ..errors import MemkitError
from ..index.freshness import MAX_DEPTH
from ..memory import BLOCK, FIELDS, LIST_FIELDS, Memory, today
from ..secrets import clean
from ..state.usage import Use
from ..store import draft
from ..vault.folder import MAX_NOTE_BYTES, Vault
from ..vault.layout import REPEATS, ROOT
from ..vault.note import render
from ..vault.repeats import IGNORED, Repeats


def checked_id(value: object) -> str:
    if not (isinstance(value, str) and re.fullmatch(r"[A-Za-z0-9_-]{1,64}", value)):
        raise MemkitError("its id is missing, or is not letters, digits and dashes")
    return value


def _text(name: str, value: object) -> str:
    text = draft.within(name, value, MAX_NOTE_BYTES)
    return clean(text if FIELDS[name].form == BLOCK else text.replace("\n", " ").replace("\r", " "))


def memory_of(given: dict[str, Any], vault: Vault) -> Memory:
    """Makes a memory of exported fields, within the limits of a note, which are wider than those of a draft."""
    fields: dict[str, Any] = {}
    for name in FIELDS:
        if not (value := given.get(name)):
            continue
        if name in LIST_FIELDS:
            items = value if isinstance(value, (list, tuple)) else [value]
            fields[name] = tuple(filter(None, (_text(name, item) for item in items)))
        else:
            fields[name] = _text(name, value)
    fields.update({name: draft.choice(name, fields[name]) for name in fields.keys() - {"kind"} if FIELDS[name].choices})
    memory = Memory(**fields).but(id=checked_id(given.get("id")))
    if not memory.text or memory.status.lower() == "purged":
        raise MemkitError("it has no text")
    memory = memory.but(
        title=memory.title or draft.title_of(memory.text),
        created=memory.created or memory.updated or today(),
        updated=memory.updated or memory.created or today(),
        path=memory.path if _is_free(memory.path, vault) else "",
    )
    if len(render(memory).encode()) > MAX_NOTE_BYTES:
        raise MemkitError(f"its note would be larger than the limit of {MAX_NOTE_BYTES:,} bytes")
    return memory


def _is_free(path: str, vault: Vault) -> bool:
    """Says whether a new note can have this path and be indexed. Links name a path, so an import tries to keep it."""
    parts = path.split("/")
    if not (parts[0] == ROOT and path[-3:].lower() == ".md" and len(parts) <= MAX_DEPTH and len(path) < 500):
        return False
    if any(part[:1] in ("", ".") or len(part.encode()) > 200 for part in parts) or ".md/" in path.lower():
        return False
    folders = [vault.absolute("/".join(parts[:end])) for end in range(2, len(parts))]
    blocked = any(os.path.islink(folder) or os.path.isfile(folder) for folder in folders)
    return not (blocked or os.path.lexists(vault.absolute(path)))


def use_of(given: dict[str, Any]) -> Use | None:
    counts = given.get("use")
    if not isinstance(counts, dict):
        return None
    numbers: list[Any] = [counts.get(name, 0) for name in vars(Use())]
    if not all(isinstance(number, (int, float)) and 0 <= number < 1e11 for number in numbers):
        raise MemkitError("its use must be counts and a time")
    return Use(*numbers)


def repeats_of(given: dict[str, Any], memory_id: str, counted: Repeats) -> list[str]:
    """Returns the paths of the files that count a memory's exported sessions, less those already `counted`."""
    names = given["repeats"] if isinstance(given.get("repeats"), list) else ()
    found = (re.fullmatch(rf"[\d-]{{10}}_([\da-f]{{12}})(?:{IGNORED})?", str(name)) for name in names)
    known = counted.paths.get(memory_id, {})
    return [f"{REPEATS}/{memory_id}_{name[0]}.md" for name in found if name and name[1] not in known]
