"""Finds the items in a file or folder, and picks the reader for each file. Sources are only ever read."""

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
from .instructions import has_instruction_name, is_instructions
from .items import DRAFT, FAILED, SOURCE, Item, failed, skipped
from .places import Source, repository_of, source_of

FORMS = ("note", "list", "json")
MAX_BYTES = 100 << 20
MARKDOWN, JSON = (".md", ".markdown", ".mdc"), (".json", ".jsonl", ".ndjson")
GRAPHS = ("memory.jsonl", "memory.json")  # the only JSON that is looked for in a folder
NOT_NOTES = ("templates", "_templates", "_attachments")


def read(workspace: Workspace, name: str, options: Mapping[str, Any]) -> Iterator[Item]:
    """Returns the items of a file or folder that the person named, each with its source.

    Restoring a vault or an export reaches every project, so one that may have come with a repository is refused.
    """
    if not os.path.exists(name):
        raise MemkitError(f"{name}: no such file or folder")
    own = os.path.realpath(workspace.vault.absolute(ROOT)) + "/"
    if (os.path.realpath(name) + "/").startswith(own) or os.path.realpath(f"{name}/{ROOT}") + "/" == own:
        raise MemkitError(f"{name} holds the memories of the vault in use, which need no import")
    source = replace(source_of(name), options=dict(options))
    if os.path.isdir(name):
        return _folder(name.rstrip("/") or "/", source)
    text = _text_of(name, source)
    if source.is_confined and name.lower().endswith(JSON) and records.is_export(text):
        if source.root and repository_of(source.root) and _is_tracked(name):
            fix = "if it is your own, restore it with mem import - <FILE"
            raise MemkitError(f"{source.path} is an export that the repository tracks; {fix}")
        source = Source(source.path, options=source.options)
    return read_file(source, text, name)


def _is_tracked(file: str) -> bool:
    from ..external.process import run

    folder, name = os.path.split(os.path.realpath(file))
    command = ["git", "--literal-pathspecs", "-c", "core.fsmonitor=", "ls-files", "--error-unmatch", "--", name]
    return run("git", command, 30, folder=folder).status != 1  # only status 1 means that the file is untracked


def _text_of(file: str, source: Source) -> str:
    is_markdown = file.lower().endswith(MARKDOWN) and source.options.get("format") != "json"
    return read_text(file, MAX_NOTE_BYTES if is_markdown else MAX_BYTES)


def read_again(source: Source) -> list[Item]:
    """Returns the items of a file that was imported before. A missing file is empty, and an error is a failed item."""
    path, text = source.path, source.text
    try:
        if source.root:
            source_of(path)  # which refuses a link that now leads out of the project
        if text is None and source.stat_digest and not os.path.isfile(path):
            raise MemkitError(f"{path} is not a file that can be read")
        text = _text_of(path, source) if text is None else text
        return list(read_file(source, text, path)) if text else [Item(path, {}, SOURCE, source=source)]
    except (MemkitError, OSError) as error:
        return [Item(path, {}, source=source).set_outcome(FAILED, describe(error))]


def read_file(source: Source, text: str, name: str, path: str = "") -> Iterator[Item]:
    """Yields the items of a source's text, and then a SOURCE item unless any of them failed.

    Every item passes here, so this is where a confined source is limited to ordinary memories of its own project.
    """
    is_whole = True
    for item in _items(source, text.replace("\r\n", "\n").replace("\r", "\n"), name, path):
        if source.is_confined:
            item = item if item.form == DRAFT else skipped(item.where, "only your own export or vault can restore it")
            item.fields = {key: value for key, value in item.fields.items() if key not in ("project", "id", "mem0_id")}
            if str(item.fields.get("importance")).strip().lower() == "critical":
                item.fields["importance"] = "high"
        item.source, is_whole = source, is_whole and item.action != FAILED
        yield item
    if is_whole:
        yield Item(name, {}, SOURCE, source=source)


def _items(source: Source, text: str, name: str, path: str) -> Iterable[Item]:
    """Picks the reader for a text. `path` is given for a file that was found in a folder."""
    base, form = os.path.basename(name), source.options.get("format", "")
    is_markdown = base.lower().endswith(MARKDOWN) or has_instruction_name(base)
    is_json = base.lower().endswith(JSON) or (not is_markdown and text.lstrip()[:1] in "{[")
    if form == "json" or (is_json and not form):
        return records.read(text, name)
    if len(text) > MAX_NOTE_BYTES:
        raise MemkitError(f"{name} is larger than the limit of {MAX_NOTE_BYTES:,} bytes for Markdown")
    if not (form or is_markdown or base.lower().endswith(".txt")) and os.path.isfile(name):
        raise MemkitError(f"{name} is not Markdown or JSON; if it is, say which with --format")
    note = Note(text, "")
    is_loose = not path and not notes.day_of(name) and not decisions.PLACE.search(os.path.abspath(name))
    is_list = is_instructions(name) or documents.is_scoped(note, name) or (is_loose and documents.is_list(note))
    if form == "list" or (is_list and not form):
        return documents.read(note, name)
    return notes.read(text, name, os.path.splitext(path or base)[0] + ".md", source)


def _folder(top: str, source: Source) -> Iterator[Item]:
    start = ROOT + "/" if os.path.basename(os.path.realpath(top)) == ROOT else ""
    is_vault = bool(start) or os.path.isdir(f"{top}/{ROOT}")
    if is_vault and source.root and repository_of(source.root):
        fix = f"if it is your own, copy its {ROOT} folder out of the repository and import the copy"
        raise MemkitError(f"{source.path} is a vault in the repository {source.root}; {fix}")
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
                own = Source(os.path.abspath(file)) if is_vault else source_of(file)
                own = replace(source, path=own.path) if source.root and not (own.root or is_vault) else own
                own.options = source.options
                yield from read_file(own, read_text(file, MAX_NOTE_BYTES), file, path)
            except (MemkitError, OSError) as error:
                yield failed(file, describe(error).replace(file + ": ", "").replace(file, "it"))
    yield from (failed(error.filename, (error.strerror or "").lower()) for error in errors)
    yield Item(top, {}, SOURCE, source=source)


def _why_not(file: str, path: str, is_vault: bool) -> str:
    """Returns why a file in a folder is not imported, or ""."""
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
