"""Finds the items in a file or folder, and picks the reader for each file. Sources are only ever read."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from ..errors import MemkitError, describe
from ..files import read_text
from ..vault.folder import MAX_NOTE_BYTES
from ..vault.layout import ROOT, original_path
from ..vault.note import Note
from ..workspace import Workspace
from . import decisions, documents, notes, records
from .instructions import has_instruction_name
from .items import DRAFT, FAILED, SOURCE, Item, failed, skipped
from .places import Source, check_restorable, confined, source_of

FORMS = ("note", "list", "json")
MAX_BYTES = 100 << 20
MARKDOWN, JSON = (".md", ".markdown", ".mdc"), (".json", ".jsonl", ".ndjson")
GRAPHS = ("memory.jsonl", "memory.json")  # the only JSON that is looked for in a folder
NOT_NOTES = ("templates", "_templates", "_attachments")


def read(workspace: Workspace, name: str, options: Mapping[str, Any]) -> Iterator[Item]:
    """Gives the items of a file or folder that the person named, each with its source."""
    if not os.path.exists(name):
        raise MemkitError(f"{name}: no such file or folder")
    own = os.path.realpath(workspace.vault.absolute(ROOT)) + "/"
    if (os.path.realpath(name) + "/").startswith(own) or os.path.realpath(f"{name}/{ROOT}") + "/" == own:
        raise MemkitError(f"{name} holds the memories of the vault in use, which need no import")
    source = replace(source_of(name), options=dict(options))
    if os.path.isdir(name):
        return _folder(name.rstrip("/") or "/", source)
    text = text_of(name, options.get("format", ""))
    if source.is_confined and name.lower().endswith(JSON) and records.is_export(text):
        check_restorable(source)
        source = Source(source.path, options=source.options)
    return read_file(source, text, name)


def text_of(file: str, form: str = "") -> str:
    return read_text(file, MAX_NOTE_BYTES if file.lower().endswith(MARKDOWN) and form != "json" else MAX_BYTES)


def read_file(source: Source, text: str, name: str, path: str = "") -> Iterator[Item]:
    """Gives the items of a source's text, and then one that says it was read to its end, unless any failed."""
    form, is_whole = source.options.get("format", ""), True
    for item in _admitted(source, read_string(text, name, form, path, restores=not source.is_confined)):
        item.source, is_whole = source, is_whole and item.action != FAILED
        yield item
    if is_whole:
        yield Item(name, {}, SOURCE, source=source)


def _admitted(source: Source, items: Iterable[Item]) -> Iterator[Item]:
    """Lets a confined source give only ordinary memories of its own project. Every item of a file passes here."""
    for item in items:
        if source.is_confined and item.form != DRAFT:
            item = skipped(item.where, "only your own export or vault can restore it")
        item.fields = confined(item.fields) if source.is_confined else item.fields
        yield item


def read_string(text: str, name: str, form: str = "", path: str = "", *, restores: bool = True) -> Iterator[Item]:
    """Picks the reader for a text. `path` is given for a file that was found in a folder."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    base = os.path.basename(name)
    is_markdown = base.lower().endswith(MARKDOWN) or has_instruction_name(base)
    is_json = base.lower().endswith(JSON) or (not is_markdown and text.lstrip()[:1] in "{[")
    if form == "json" or (is_json and not form):
        yield from records.read(text, name)
    elif len(text) > MAX_NOTE_BYTES:
        raise MemkitError(f"{name} is larger than the limit of {MAX_NOTE_BYTES:,} bytes for Markdown")
    elif not (form or is_markdown or base.lower().endswith(".txt")) and os.path.isfile(name):
        raise MemkitError(f"{name} is not Markdown or JSON; if it is, say which with --format")
    elif form == "list" or (not form and _is_document(text, name, path)):
        yield from documents.read(Note(text, ""), name)
    else:
        yield from notes.read(
            text, name, os.path.splitext(path or base)[0] + ".md", is_one=form == "note", restores=restores
        )


def _is_document(text: str, name: str, path: str) -> bool:
    is_loose = not path and not notes.day_of(name) and not decisions.PLACE.search(os.path.abspath(name))
    note = Note(text, "")
    return documents.is_document(name) or documents.is_scoped(note, name) or (is_loose and documents.is_list(note))


def _folder(top: str, source: Source) -> Iterator[Item]:
    is_vault = os.path.isdir(f"{top}/{ROOT}")
    start = ROOT + "/" if os.path.basename(os.path.realpath(top)) == ROOT else ""
    if is_vault or start:
        check_restorable(replace(source, path=os.path.dirname(source.path)) if start else source)
    errors: list[OSError] = []
    for folder, subfolders, files in os.walk(top, onerror=errors.append):
        linked = [name for name in subfolders if os.path.islink(f"{folder}/{name}")]
        subfolders[:] = sorted(name for name in subfolders if name[0] != ".")
        for name in sorted(name for name in (*files, *linked) if name[0] != "."):
            file = f"{folder}/{name}"
            path = start + os.path.relpath(file, top)
            if reason := _why_not(file, path, is_vault):
                yield skipped(file, reason)
                continue
            try:
                own = Source(os.path.abspath(file)) if is_vault or start else source_of(file)
                own = replace(source, path=own.path) if source.root and not (own.root or is_vault or start) else own
                own.options = source.options
                yield from read_file(own, read_text(file, MAX_NOTE_BYTES), file, path)
            except (MemkitError, OSError) as error:
                yield failed(file, describe(error).replace(file + ": ", "").replace(file, "it"))
    yield from (failed(error.filename, (error.strerror or "").lower()) for error in errors)
    yield Item(top, {}, SOURCE, source=source)


def _why_not(file: str, path: str, is_vault: bool) -> str:
    if os.path.islink(file) or not os.path.isfile(file):
        return "it is a symbolic link or a special file"
    if not path.lower().endswith(MARKDOWN) and os.path.basename(path) not in GRAPHS:
        return "it is not Markdown"
    if is_vault and not path.startswith(ROOT + "/"):
        return f"it is outside the vault's {ROOT} folder; name it to import it"
    is_blank_record = decisions.PLACE.search(os.path.abspath(file)) and file.lower().endswith("template.md")
    if is_blank_record or any(folder.lower() in NOT_NOTES for folder in path.split("/")[:-1]):
        return "it is a template or an attachment"
    if original_path(file) != file and os.path.exists(original_path(file)):
        return "it is a sync tool's conflict copy"
    return ""
