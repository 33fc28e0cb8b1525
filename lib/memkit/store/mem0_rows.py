"""Converts between a memory and its row in Mem0, and finds a memory's rows."""

from __future__ import annotations

from collections.abc import Iterable

from ..errors import MemkitError
from ..external.mem0 import REMOVED, Mem0, Row
from ..memory import CATEGORIES, IMPORTANCES, Memory, category_of, make_id
from ..project.git import normalise
from ..secrets import redact
from ..state.files import Record
from ..vault.layout import note_path
from .draft import checked, guess_category

SENT = ("category", "source", "project", "importance", "status", "updated")


def metadata(memory: Memory) -> Record:
    """Returns what a row holds besides its text. Every key is always there, since an update cannot remove one."""
    fields = {"note_id": memory.id, "obsidian_ref": redact(note_path(memory)), "tags": list(memory.tags)}
    fields.update((name, getattr(memory, name)) for name in SENT)
    return {**fields, "digest": digest(memory.text, fields)}


def digest(text: str, fields: Record) -> str:
    """Returns a hash that shows whether a row is as some memkit wrote it, and whether a note has changed."""
    return make_id(text, *(str(fields.get(name)) for name in ("note_id", "obsidian_ref", "tags", *SENT)))[2:]


def fields_of(row: Row) -> Record | None:
    """Returns a memory's fields from a row that any client may have written, or None if it has no usable text."""
    if row.text == REMOVED:
        return None
    given: Record = {"text": row.text, "project": normalise(row.field("project")), "source": "import"}
    category = category_of(row.field("category"))
    given["category"] = category if category in CATEGORIES else guess_category(row.text)
    given["importance"] = row.field("importance") if row.field("importance") in IMPORTANCES else None
    dates = {"created": row.created, "updated": row.field("updated") or row.created}
    for fields in ({**given, **dates, "tags": row.metadata.get("tags")}, given):
        try:
            return checked(fields)
        except MemkitError:
            continue
    return None


def look_up(server: Mem0, memory_id: str, known_as: Iterable[str]) -> list[Row]:
    """Returns a memory's rows. One that another client made has no run_id of ours, and is known only from the note."""
    rows = server.listing(memory_id)
    for row_id in set(known_as) - {"", *(row.id for row in rows)}:
        rows += [row for row in server.get(row_id) if row.note_id in ("", memory_id)]
    return rows
