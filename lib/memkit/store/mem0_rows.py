"""One memory and its rows in Mem0: what they should be, and the requests that make them so."""

from __future__ import annotations

from collections.abc import Iterable

from ..errors import MemkitError
from ..memory import CATEGORIES, IMPORTANCES, Memory, category_of, make_id
from ..project import normalise
from ..secrets import redact
from ..vault.layout import note_path
from .draft import checked, guess_category

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..external.mem0 import Mem0, Row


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


def work_for(memory: Memory, rows: list[Row]) -> dict[str, int]:
    """What `align` would do, as counts."""
    if not memory.recallable:
        return {"deleted": len(rows)}
    if not rows:
        return {"added": 1}
    kept = min(rows, key=lambda row: row.id)
    same = kept.text == memory.text and all(
        kept.metadata.get(name) == value for name, value in metadata(memory).items()
    )
    return {"updated": int(not same), "duplicates deleted": len(rows) - 1}


def align(server: Mem0, memory: Memory, rows: list[Row], tries: int = 1) -> str:
    """Leave one true row, or none for a memory that is not recalled, and give its id.

    Of several the lowest id stays, so that two machines agree without talking to each other.
    """
    work = work_for(memory, rows)
    if work.get("added"):
        return server.add(memory.text, metadata(memory), tries)
    ids = sorted(row.id for row in rows)
    kept = ids.pop(0) if memory.recallable else ""
    if work.get("updated"):
        server.update(kept, memory.text, metadata(memory))
    for row_id in ids:
        server.delete(row_id)
    return kept
