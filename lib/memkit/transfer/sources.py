"""Finds the items in a file or folder, and picks the reader for each file. Sources are only ever read."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ..errors import MemkitError, describe
from ..files import read_text
from ..vault.folder import MAX_NOTE_BYTES
from ..vault.layout import ROOT, original_path
from ..vault.note import Note
from ..workspace import Workspace
from . import decisions, documents, notes, records
from .items import DRAFT, FAILED, SOURCE, Item, failed, skipped
from .places import origin_of as origin_of
from .places import scope_of

FORMS = ("note", "list", "json")
MAX_BYTES = 100 << 20
MARKDOWN, JSON = (".md", ".markdown", ".mdc"), (".json", ".jsonl", ".ndjson")
GRAPHS = ("memory.jsonl", "memory.json")  # the only JSON that is looked for in a folder
NOT_NOTES = ("templates", "_templates", "_attachments")


def read(workspace: Workspace, source: str, form: str = "") -> Iterator[Item]:
    if not os.path.exists(source):
        raise MemkitError(f"{source}: no such file or folder")
    own = os.path.realpath(workspace.vault.absolute(ROOT)) + "/"
    if (os.path.realpath(source) + "/").startswith(own) or os.path.realpath(f"{source}/{ROOT}") + "/" == own:
        raise MemkitError(f"{source} holds the memories of the vault in use, which need no import")
    if os.path.isdir(source):
        return _folder(source.rstrip("/") or "/", form)
    limit = MAX_NOTE_BYTES if source.lower().endswith(MARKDOWN) and form != "json" else MAX_BYTES
    return _file(read_text(source, limit), source, form)


def _file(text: str, name: str, form: str, path: str = "") -> Iterator[Item]:
    file, is_whole = os.path.realpath(name) if os.path.isfile(name) else "", True
    for item in read_string(text, name, form, path):
        item.file, is_whole = file, is_whole and item.action != FAILED
        yield item
    if file and is_whole:
        yield Item(name, {}, SOURCE, file=file)


def read_string(text: str, name: str, form: str = "", path: str = "") -> Iterator[Item]:
    """`path` is given for a file that was found in a folder."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    base = os.path.basename(name)
    is_markdown = base.lower().endswith(MARKDOWN) or base.lower() in documents.NAMES
    is_json = base.lower().endswith(JSON) or (not is_markdown and text.lstrip()[:1] in "{[")
    if form == "json" or (is_json and not form):
        scope = scope_of(name) if base in GRAPHS else None
        for item in records.read(text, name):
            item.fields.update({"default_project": scope} if item.form == DRAFT else {})
            yield item
    elif len(text) > MAX_NOTE_BYTES:
        raise MemkitError(f"{name} is larger than the limit of {MAX_NOTE_BYTES:,} bytes for Markdown")
    elif not (form or is_markdown or base.lower().endswith(".txt")) and os.path.isfile(name):
        raise MemkitError(f"{name} is not Markdown or JSON; if it is, say which with --format")
    elif form == "list" or (not form and _is_document(text, name, path)):
        yield from documents.read(Note(text, ""), name)
    else:
        yield from notes.read(text, name, os.path.splitext(path or base)[0] + ".md", is_one=form == "note")


def _is_document(text: str, name: str, path: str) -> bool:
    is_loose = not path and not notes.day_of(name) and not decisions.PLACE.search(os.path.abspath(name))
    note = Note(text, "")
    return documents.is_document(name) or documents.is_scoped(note, name) or (is_loose and documents.is_list(note))


def _folder(top: str, form: str) -> Iterator[Item]:
    is_vault = os.path.isdir(f"{top}/{ROOT}")
    start = ROOT + "/" if os.path.basename(os.path.realpath(top)) == ROOT else ""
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
                yield from _file(read_text(file, MAX_NOTE_BYTES), file, form, path)
            except (MemkitError, OSError) as error:
                yield failed(file, describe(error).replace(file + ": ", "").replace(file, "it"))
    yield from (failed(error.filename, (error.strerror or "").lower()) for error in errors)
    yield Item(top, {}, SOURCE, file=os.path.realpath(top))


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
