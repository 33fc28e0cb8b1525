"""Reads a Markdown note of another vault, another tool or a client's memory: one memory, unless it is long."""

import os
import re
from itertools import takewhile
from typing import Any

from ..memory import FIELDS, KINDS, Memory, calendar_day, shorten
from ..recall.block import MAX_CHARACTERS
from ..store.draft import MAX_TEXT
from ..vault import layout
from ..vault.header import Header
from ..vault.note import Note
from ..vault.shared import PERSONAL
from . import decisions, documents
from .blocks import BULLET, HEADING, PARAGRAPH, Block, blocks_of, sections, written
from .items import PROJECT_LINK, TOMBSTONE, WHOLE, Item, failed, skipped, typed, with_category
from .places import Source
from .statements import MAX_LEAD, Statement, statements

# These mean something only to the vault that wrote them, or are worked out below.
NOT_KEPT = (*PERSONAL, "id", "path", "source", "project", "category", "kind", "author")
DATES = {"created": ("created", "date"), "updated": ("updated", "modified")}
NOT_MEMORIES = {
    layout.PAGE: "a generated page",
    layout.EPISODE: "an episode",
    layout.REPEAT: "a count",
    "schema": "a schema",
}
CLIENT_TYPES = {"user": "preference", "feedback": "preference", "project": "fact", "reference": "fact"}
# Properties that a field holds, or that only say how a tool shows the note.
NOT_PROPERTIES = {
    *FIELDS.keys() - {"author", "source", "context", "session", "evidence", "links", "path", "text"},
    *("type", "date", "modified", "tag", "alias", "permalink", "slug", "uid", "uuid", "sync_targets", "date created"),
    *("date modified", "cssclass", "cssclasses", "publish", "layout", "parent", "nav_order", "banner", "cover", "icon"),
}
MAX_TOGETHER = 1500  # characters of plain prose that stay one memory
MOSTLY = 0.6  # of a note's sentences


def day_of(name: str) -> str:
    """Returns the date that a file's name starts with, or ""."""
    found = re.match(r"(\d{4})[-_.]?(\d\d)[-_.]?(\d\d)(?!\d)", os.path.basename(name))
    return calendar_day("-".join(found.groups())) if found and found[1][:2] in ("19", "20") else ""


def read(text: str, where: str, path: str, source: Source) -> list[Item]:
    """Reads one note. `path` starts at the folder that is imported, or at the root of the vault that the note is in.

    Unless its source is confined, a note that memkit wrote is kept as it is, with its id and project.
    """
    note = Note(re.sub(r"(?mi)^## Relations[ \t]*$", "## Related", text, count=1), path)  # basic-memory's heading
    header = note.header
    kind_of_note = header.get("type").lower()
    if note.problem and not note.fences:
        return [failed(where, note.problem)]
    if kind_of_note in NOT_MEMORIES:
        return [skipped(where, f"it is {NOT_MEMORIES[kind_of_note]}")]
    if kind_of_note == layout.PROJECT_LINK:
        return [Item(where, {key: header.get(key) for key in header.entries}, PROJECT_LINK)]
    if kind_of_note == layout.TOMBSTONE:
        marks = {"key": header.get("key"), "purged_at": header.get("purged"), "traces": header.get("traces")}
        return [Item(where, {"id": note.id(), **marks}, TOMBSTONE)]
    is_ours = kind_of_note == "memory" or path.startswith(layout.ROOT + "/")
    if not is_ours and not "".join(note.body).strip() and (_properties(header) or header.get("description")):
        note.body = [f"# {header.get('title') or os.path.basename(path)[:-3]}\n"]
    memory = note.memory(os.stat(where if os.path.exists(where) else ".").st_mtime)
    if not memory:
        return [skipped(where, "it is empty")]
    names = [path[:-3], path[:-3].rpartition("/")[2], memory.title, header.get("title"), header.get("permalink")]
    names += header.values("aliases")
    if not source.is_confined and is_ours and header.get("id") == memory.id:
        return [Item(where, {**vars(memory), "source": "import"}, WHOLE, names)]
    fields = {name: getattr(memory, name) for name in FIELDS if name not in NOT_KEPT}
    fields["expires"] = calendar_day(memory.expires)
    dates = {name: next(filter(None, map(header.get, keys)), "")[:10] for name, keys in DATES.items()}
    if dates := {name: day for name, day in dates.items() if re.fullmatch(r"\d{4}-\d\d-\d\d", day)}:
        fields.update({**dict.fromkeys(DATES), **dates})
    if day := (not dates or _is_daily(path)) and day_of(path):
        fields.update(created=day, updated=day)
    if memory.project or is_ours:
        fields["project"] = memory.project or None
    if is_ours:
        kind = memory.kind if memory.kind in KINDS else ""
        fields.update(category=memory.category, kind=kind, mem0_id=memory.mem0_id)
        return [Item(where, fields, names=names)]
    types = [header.get("category"), memory.kind, kind_of_note.strip("[]")]
    fields = typed(fields, types, [*path.split("/")[-2::-1], *memory.tags])
    if source.options.get("format") == "note":
        return [Item(where, with_category(fields, memory.text, share=MOSTLY), names=names)]
    items = _items(note, memory, where, {**fields, "extra": ""}) or [skipped(where, "it is empty")]
    items[0].names = names
    return items


def _is_daily(path: str) -> bool:
    return bool(day_of(path)) and len(os.path.basename(path)) <= len("2027-01-31.md")


def _properties(header: Header) -> list[Block]:
    """Returns a bullet for each property of a header that no field of a memory holds."""
    values = ((key, ", ".join(header.values(key))) for key in header.entries if key not in NOT_PROPERTIES)
    return [Block(BULLET, 1, f"{key}: {value}", "-") for key, value in values if value]


def _client_type(header: Header) -> str:
    """Returns the type of a note that Claude Code wrote for itself, or ""."""
    nested = re.search(r"""\btype: *["']?(\w+)""", header.get("metadata"))
    named = nested[1] if nested else header.get("type")
    return named if named in CLIENT_TYPES and (header.get("name") or header.get("description")) else ""


def _items(note: Note, memory: Memory, where: str, fields: dict[str, Any]) -> list[Item]:
    """Returns the memories of a note that is not memkit's: its decisions, or all of it, or its statements."""
    header, title, blocks = note.header, memory.title, documents.body_of(note)
    links = set(sections(blocks, re.compile("(?i)related")))
    if any(block.mark == "##" for block in links):  # that section becomes the memory's links
        blocks = [block for block in blocks if block not in links]
    all_blocks = blocks
    if blocks and blocks[0].mark == "#":
        title, blocks = blocks[0].text or title, blocks[1:]
    if decided := decisions.read(blocks, os.path.abspath(where), header.get("status"), title):
        return [_decision(decision, where, fields) for decision in decided]
    properties = _properties(header)
    if client_type := _client_type(header):
        title, properties = header.get("description") or header.get("name"), []
        blocks = blocks if blocks and blocks[0].kind == PARAGRAPH else all_blocks  # a list needs its heading
        fields.update(title=title, aliases=header.get("name"), tags=[*fields["tags"], client_type])
        fields.update(category=CLIENT_TYPES[client_type])
    if is_daily := _is_daily(note.path):
        title = title if day_of(where) in title else f"{day_of(where)} {title}"
    is_outdated = decisions.ENDED.match(memory.status) and memory.status not in ("superseded", "rejected")
    status = f" ({memory.status})" if is_outdated else ""
    title = shorten(title, MAX_LEAD) + status

    # Prose makes sense without its title, which is shown after it. A list or a table may not.
    is_prose = bool(blocks) and blocks[0].kind == PARAGRAPH and not (is_daily or status)
    is_plain = is_prose and all(block.kind == PARAGRAPH or (client_type and block.kind != HEADING) for block in blocks)
    has_text = any(block.kind != HEADING for block in blocks)
    # Read as one of our notes, it would hide the sections after a Context or Related from agents.
    later = blocks_of("\n".join((memory.context, *memory.links)))
    has_more = memory.extra or memory.text == memory.title or any(block.kind == HEADING for block in later)
    fields["links"] = tuple(takewhile(lambda line: not line.startswith("#"), memory.links))
    if not (has_text or properties):
        return [Item(where, with_category({**fields, "text": title}, title))] if memory.text == memory.title else []
    body = written(blocks) if has_more else memory.text
    body = "\n\n".join(filter(None, (body if has_text else "", written(properties))))
    if not is_daily and len(title + body) + 2 <= (MAX_TOGETHER if is_plain else MAX_CHARACTERS):
        fields.update(text=body if is_prose else f"{title}:\n{body}", context="" if has_more else memory.context)
        return [Item(where, with_category(fields, memory.text, share=MOSTLY))]
    leads = (*(lead for lead in documents.leads_of(note, all_blocks) if lead not in title), title)
    if all_blocks != blocks and any(block.mark == "#" for block in blocks):  # the first is not over the others
        blocks, leads = all_blocks, (*documents.leads_of(note, all_blocks), os.path.basename(note.path)[:-3] + status)
    parts = list(statements(blocks, leads))
    if properties:
        parts += statements([Block(PARAGRAPH, 1, "Properties:"), *properties], (title,))
    items: list[Item] = []  # the first has the note's title and links
    for part, part_title in zip(parts, documents.titles_of(parts)):
        own: dict[str, Any] = {"title": part_title, "aliases": "", "links": ()} if items else {}
        own = with_category({**fields, **own, "context": ""}, part.body, share=float("inf"))  # never a preference
        items.append(documents.item_of(part, where, own))
    return items


def _decision(decision: decisions.Decision, where: str, fields: dict[str, Any]) -> Item:
    """Makes an item of a decision. The options that lost would mislead, so they go in the context, never injected."""
    fields = {**fields, "category": "decision", "title": decision.title.rpartition(" › ")[2]}
    fields["context"] = written(decision.reasons)[:MAX_TEXT]
    if decision.has_ended:
        fields["status"] = "superseded"
    if decision.day:
        fields.update(created=decision.day, updated=decision.day)
    whole = Statement((decision.heading,), decision.decided or [Block(PARAGRAPH, 1, decision.title)])
    return documents.item_of(whole, where, fields)
