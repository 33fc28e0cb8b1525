"""Reads a Markdown note of another vault, NoteDiscovery or basic-memory as one memory."""

import re

from ..memory import FIELDS, KINDS, calendar_day
from ..vault import layout
from ..vault.note import Note
from .items import TOMBSTONE, WHOLE, Item, failed, skipped, typed

# These mean something only to the vault that wrote them, or are worked out below.
NOT_KEPT = (
    *("id", "path", "source", "session", "evidence", "supersedes", "mem0_id", "imported_from", "import_checksum"),
    *("project", "category", "kind"),
)
DATES = {"created": ("created", "date"), "updated": ("updated", "modified")}
NOT_MEMORIES = {layout.PAGE: "a generated page", layout.EPISODE: "an episode", "schema": "a schema"}


def read(text: str, where: str, path: str, modified: float) -> Item:
    """`path` starts at the folder that is imported, or at the root of the vault that the note is in."""
    note = Note(re.sub(r"(?mi)^## Relations[ \t]*$", "## Related", text, count=1), path)  # basic-memory's heading
    header = note.header
    kind_of_note = header.get("type").lower()
    if note.problem and not note.fences:
        return failed(where, note.problem)
    if kind_of_note in NOT_MEMORIES:
        return skipped(where, f"it is {NOT_MEMORIES[kind_of_note]}")
    if kind_of_note == layout.TOMBSTONE:
        return Item(
            where,
            {
                "id": note.id(),
                "key": header.get("key"),
                "purged_at": header.get("purged"),
                "traces": header.get("traces"),
            },
            TOMBSTONE,
        )
    memory = note.memory(modified)
    if not memory:
        return skipped(where, "it is empty")
    names = [path[:-3], path[:-3].rpartition("/")[2], memory.title, header.get("title"), header.get("permalink")]
    names += header.values("aliases")
    is_ours = kind_of_note == "memory" or path.startswith(layout.ROOT + "/")
    if is_ours and header.get("id") == memory.id:
        return Item(where, {**vars(memory), "source": "import"}, WHOLE, names)
    fields = {name: getattr(memory, name) for name in FIELDS if name not in NOT_KEPT}
    fields["expires"] = calendar_day(memory.expires)
    dates = {name: next(filter(None, map(header.get, keys)), "")[:10] for name, keys in DATES.items()}
    if dates := {name: day for name, day in dates.items() if re.fullmatch(r"\d{4}-\d\d-\d\d", day)}:
        fields.update({**dict.fromkeys(DATES), **dates})
    if memory.project or is_ours:
        fields["project"] = memory.project or None
    if is_ours:
        fields.update(
            category=memory.category, kind=memory.kind if memory.kind in KINDS else "", mem0_id=memory.mem0_id
        )
        return Item(where, fields, names=names)
    types = [header.get("category"), memory.kind, kind_of_note]
    return Item(where, typed(fields, types, [*path.split("/")[-2::-1], *memory.tags]), names=names)
