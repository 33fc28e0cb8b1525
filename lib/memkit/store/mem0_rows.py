"""One memory and its rows in Mem0: what they should hold, and how to find them."""

from __future__ import annotations

from collections.abc import Iterable

from ..errors import MemkitError
from ..external.mem0 import REMOVED, Mem0, Row
from ..memory import CATEGORIES, IMPORTANCES, Memory, category_of, make_id
from ..project.git import normalise
from ..secrets import redact
from ..vault.layout import note_path
from .draft import checked, guess_category

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


SENT = ("category", "source", "project", "importance", "status", "updated")


def metadata(memory: Memory) -> dict[str, Any]:
    """Every key is always sent, since an update cannot remove one."""
    fields = {"note_id": memory.id, "obsidian_ref": redact(note_path(memory)), "tags": list(memory.tags)}
    fields.update((name, getattr(memory, name)) for name in SENT)
    return {**fields, "digest": digest(memory.text, fields)}


def digest(text: str, fields: dict[str, Any]) -> str:
    """Shows whether a row is as some memkit wrote it, and whether a note has changed."""
    return make_id(text, *(str(fields.get(name)) for name in ("note_id", "obsidian_ref", "tags", *SENT)))[2:]


def fields_of(row: Row) -> dict[str, Any] | None:
    """A memory's fields from a row that any client may have written; None if it has no usable text."""
    if row.text == REMOVED:
        return None
    given: dict[str, Any] = {"text": row.text, "project": normalise(row.field("project")), "source": "import"}
    category = category_of(row.field("category"))
    given["category"] = category if category in CATEGORIES else guess_category(row.text)
    given["importance"] = row.field("importance") if row.field("importance") in IMPORTANCES else None
    optional = {
        "tags": row.metadata.get("tags"),
        "created": row.created,
        "updated": row.field("updated") or row.created,
    }
    for fields in ({**given, **optional}, given):
        try:
            return checked(fields)
        except MemkitError:
            continue
    return None


def look_up(server: Mem0, memory_id: str, known_as: Iterable[str]) -> list[Row]:
    """A memory's rows. One that another client made has no run_id of ours, and is known only from the note."""
    rows = server.listing(memory_id)
    for row_id in set(known_as) - {"", *(row.id for row in rows)}:
        rows += [row for row in server.get(row_id) if row.note_id in ("", memory_id)]
    return rows
