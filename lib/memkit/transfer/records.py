"""Reads JSON and JSON Lines: our own export, a Mem0 dump, the MCP memory server's graph, or plain records."""

import re
import time
from collections.abc import Iterator
from typing import Any

from ..errors import MemkitError
from ..external.mem0 import copy_id
from ..files import parse_json
from ..memory import FIELDS
from .export import EXPORT_FORMAT, EXPORT_VERSION
from .items import PROJECT_LINK, TOMBSTONE, WHOLE, Item, failed, skipped, typed, with_category

LISTS = ("memories", "results", "items", "notes", "data")
OTHER_NAMES = {  # what other tools call some fields
    "text": ("content", "memory", "body"),
    "created": ("created_at", "date"),
    "updated": ("updated_at", "modified"),
}
# A record may have any field that a person can set. Its category and kind are worked out by `typed`.
GIVEN = (*OTHER_NAMES, "status", "links", *(name for name, field in FIELDS.items() if field.flag))
KEYS = {name: (name, *OTHER_NAMES.get(name, ())) for name in GIVEN if name not in ("category", "kind")}


def read(text: str, name: str) -> Iterator[Item]:
    """Returns the items of one JSON value, or else those of each line."""
    try:
        value = parse_json(text, name) if text.strip() else []
    except MemkitError:
        lines = [(number, line.strip().lstrip("\ufeff")) for number, line in enumerate(text.split("\n"), 1)]
        lines = [(number, line) for number, line in lines if line]
        if len(lines) < 2 or not (name.lower().endswith((".jsonl", ".ndjson")) or re.fullmatch("{.*}", lines[0][1])):
            raise
    else:
        yield from _items(value, name)
        return
    for number, line in lines:
        try:
            yield from _items(parse_json(line, "it"), f"{name} line {number}")
        except MemkitError as error:
            yield failed(f"{name} line {number}", str(error))


def is_export(text: str) -> bool:
    return text.lstrip().startswith("{") and bool(re.search(rf'"format"\s*:\s*"{EXPORT_FORMAT}"', text))


def _items(value: Any, where: str) -> Iterator[Item]:
    if isinstance(value, dict) and value.get("format") == EXPORT_FORMAT:
        yield from _export(value, where)
        return
    if isinstance(value, dict) and isinstance(value.get("entities"), list):  # the reply to read_graph
        value = [*value["entities"], *_listed(value.get("relations") or [])]
    elif isinstance(value, dict) and not value.keys() & KEYS["text"]:
        value = next((value[key] for key in LISTS if isinstance(value.get(key), list)), value)
    if isinstance(value, list):
        for number, each in enumerate(value, 1):
            yield from _entry(each, f"{where} item {number}")
    else:
        yield from _entry(value, where)


def _entry(value: Any, where: str) -> Iterator[Item]:
    """Returns the items of a relation or an entity of the MCP server's graph, or the one item of any other record."""
    keys = value.keys() if isinstance(value, dict) and not value.keys() & KEYS["text"] else set()
    if keys >= {"from", "to", "relationType"}:
        relation = str(value["relationType"]).replace("_", " ")
        yield Item(where, typed({"text": f"{value['from']} {relation} {value['to']}"}, ["entity"]))
    elif keys >= {"name", "observations"}:
        name = f"{value['name']} ({value['entityType']})" if value.get("entityType") else str(value["name"])
        for said in list(filter(None, _listed(value["observations"]))) or [""]:
            if isinstance(said, str):
                yield Item(where, typed({"text": f"{name}: {said}" if said else name}, ["entity"]))
            else:
                yield failed(where, "one of its observations is not text")
    else:
        yield _record(value, where)


def _export(document: dict[str, Any], name: str) -> Iterator[Item]:
    if document.get("version") != EXPORT_VERSION:
        raise MemkitError(f"{name} is in a format that this memkit does not know; upgrade memkit")
    for key, noun, form in (
        ("project_links", "project link", PROJECT_LINK),
        ("tombstones", "tombstone", TOMBSTONE),
        ("memories", "item", WHOLE),
    ):
        if not isinstance(entries := document.get(key, []), list):
            raise MemkitError(f'"{key}" in {name} is not a list')
        for number, entry in enumerate(entries, 1):
            where = f"{name} {noun} {number}"
            yield Item(where, entry, form) if isinstance(entry, dict) else failed(where, "it is not a JSON object")


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _record(value: Any, where: str) -> Item:
    if isinstance(value, str):
        value = {"text": value}
    if not isinstance(value, dict):
        return failed(where, "it is not a JSON object")
    metadata = value["metadata"] if isinstance(value.get("metadata"), dict) else {}
    given = {key.strip().lower(): each for key, each in {**metadata, **value}.items()}
    if not given.keys() & {*KEYS["text"], "title"}:
        return failed(where, 'it has no "text", "content" or "memory"')
    fields = {name: next((given[key] for key in keys if given.get(key)), None) for name, keys in KEYS.items()}
    fields["text"] = fields["text"] or fields["title"]
    if not str(fields["text"] or "").strip():
        return skipped(where, "it is empty")
    for name in ("created", "updated"):
        if isinstance(moment := fields[name], (int, float)) and 1e8 < moment < 1e13:  # Unix time, perhaps in ms
            fields[name] = time.strftime("%Y-%m-%d", time.localtime(moment / 1000 if moment > 1e10 else moment))
    fields["tags"] = [*_listed(given.get("tags")), *_listed(given.get("categories"))]
    for name in KEYS:
        if FIELDS[name].choices and str(fields[name]).strip().lower() not in FIELDS[name].choices:
            del fields[name]  # another tool's scale
    if "project" in given or "memory" in given:
        fields["project"] = given.get("project") or None
    if "memory" in given:  # a row of Mem0's, which a sync then adopts rather than adds again
        for name, key, shape in (("mem0_id", "id", r"[\da-f]{8}-[\da-f-]{27}"), ("id", "note_id", r"m-[\da-f]{12}")):
            fields[name] = given[key] if re.fullmatch(shape, str(given.get(key))) else None
        if fields["mem0_id"] and not fields["id"]:
            fields["id"] = copy_id(fields["mem0_id"])
    types = [each for key in ("category", "kind", "type") for each in _listed(given.get(key)) if isinstance(each, str)]
    fields = typed(fields, types)
    return Item(where, with_category(fields, fields["text"]) if isinstance(fields["text"], str) else fields)
