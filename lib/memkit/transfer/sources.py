"""Finds the items in a file or folder, and picks the reader for each file. Sources are only ever read."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ..errors import MemkitError, describe
from ..files import read_text
from ..project import Projects, checkout_root, git_folder
from ..settings import home
from ..store import draft
from ..vault.folder import MAX_NOTE_BYTES
from ..vault.layout import ROOT, original_path
from ..workspace import Workspace
from . import bullets, notes, records
from .items import FAILED, SOURCE, Item, failed, skipped

FORMS = ("note", "list", "json")
MAX_BYTES = 100 << 20
MARKDOWN, JSON = (".md", ".markdown"), (".json", ".jsonl", ".ndjson")
LISTS = ("memory.md", "claude.md", "claude.local.md", "agents.md", "gemini.md")
CLIENT_FOLDERS = (".claude", ".codex", ".gemini", ".config/opencode")  # where a list is about the person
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


def origin_of(path: str, *, is_own: bool = True) -> str:
    """A file as `imported_from` names it. `is_own` says that the repository around it is the memory's project."""
    path, own_home = os.path.realpath(path), os.path.realpath(home())
    root = checkout_root(path)
    if is_own and root != own_home and os.path.exists(root + "/.git"):
        path = os.path.relpath(path, root)
    elif (path + "/").startswith(own_home + "/"):
        path = "~" + path.removeprefix(own_home)
    return draft.words("the file's name", os.fsencode(path).decode("utf-8", "backslashreplace"))[0]


def is_in_project(projects: Projects, path: str, project: str) -> bool:
    around = projects.at(path if os.path.isdir(path) else os.path.dirname(path))
    return around.is_repository and projects.are_one(around.name, project)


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
    is_json = base.lower().endswith(JSON) or (not base.lower().endswith(MARKDOWN) and text.lstrip()[:1] in "{[")
    if form == "json" or (is_json and not form):
        yield from records.read(text, name)
    elif len(text) > MAX_NOTE_BYTES:
        raise MemkitError(f"{name} is larger than the limit of {MAX_NOTE_BYTES:,} bytes for Markdown")
    elif form == "list" or (not form and (base.lower() in LISTS or (not path and bullets.is_list(text)))):
        scope = _scope_of_list(name)
        for item in bullets.read(text, name):
            item.fields["default_project"] = scope
            yield item
    elif form or base.lower().endswith((*MARKDOWN, ".txt")) or not os.path.isfile(name):
        modified = os.stat(name if os.path.exists(name) else ".").st_mtime
        yield notes.read(text, name, os.path.splitext(path or base)[0] + ".md", modified)
    else:
        raise MemkitError(f"{name} is not Markdown or JSON; if it is, say which with --format")


def _scope_of_list(name: str) -> str | None:
    """The repository that the file instructs, "" for a client's own global file, and None if it does not say."""
    folder = os.path.realpath(os.path.dirname(name))
    if folder in [os.path.realpath(f"{home()}/{client}") for client in CLIENT_FOLDERS]:
        return ""
    repository = os.path.isfile(name) and git_folder(folder)
    return folder if repository and repository[0] != os.path.realpath(home()) else None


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
    if not path.lower().endswith(MARKDOWN):
        return "it is not Markdown"
    if is_vault and not path.startswith(ROOT + "/"):
        return f"it is outside the vault's {ROOT} folder; name it to import it"
    if any(folder.lower() in NOT_NOTES for folder in path.split("/")[:-1]):
        return "it is a template or an attachment"
    if original_path(file) != file and os.path.exists(original_path(file)):
        return "it is a sync tool's conflict copy"
    return ""
