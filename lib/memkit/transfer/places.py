"""Decides from where a file lies which project it speaks for. A project's file speaks for that project alone."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from ..clients import every_client
from ..errors import MemkitError
from ..files import is_within
from ..project import checkout_root
from ..project.git import real_home
from ..settings import home
from ..state.followed import stat_digest_of
from .instructions import is_instructions

OTHER_TOOLS = re.compile(r"/\.cursor(/rules.*)?|/\.openclaw/workspace.*")  # their personal folders, below HOME
# The end of a folder's path where a tool keeps the instructions of the folder above.
TOOL_FOLDER = re.compile(r"/(\.[^/]+(/(rules|instructions)(/.*)?)?|memory-bank)$")


@dataclass(eq=False)
class Source:
    """A file or folder that is imported, or with no path the standard input."""

    path: str = ""  # absolute, with its links not followed
    project: str | None = None  # that it speaks for, by name or folder; "" is global, and None means it does not say
    root: str = ""  # the project's folder that it lies in
    is_confined: bool = False  # to `project`: it cannot choose another, or make a memory critical
    # What the person chose: format, tags, pending and project (None for global). `kept_in` is a project that they
    # chose earlier, where the memories that it has already given stay.
    options: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.stat_digest = self.path and stat_digest_of(
            self.path
        )  # taken before it is read, so that no later change is missed
        self.origins: list[str] = []  # all that mean it, which an import works out


def repository_of(path: str) -> str:
    """Gives the top of the work tree around a path, or "". A HOME that is kept in git is no project."""
    root = checkout_root(path)
    return root if os.path.realpath(root) != real_home() and os.path.exists(root + "/.git") else ""


def source_of(path: str) -> Source:
    """Places a file or folder, and refuses a link that leads out of the project in which it lies."""
    given, real = os.path.abspath(path), os.path.realpath(path)
    for each in (given, real):
        folder = each if os.path.isdir(each) else os.path.dirname(each)
        if (project := _of_own_note(each)) is not None:
            return Source(given, project, is_confined=True)
        if _is_personal(folder):
            return Source(given, "")
        if root := repository_of(folder) or _plain_project(each, folder):
            root = os.path.realpath(root)
            if not is_within(real, root):
                raise MemkitError(f"{path} is a link out of the project in {root}; to import {real}, name that itself")
            return Source(given, root, root, is_confined=True)
    return Source(given)


def scope_of(file: str) -> str | None:
    """Gives the project that a file speaks for: "" for the person's own instructions, and None if it does not say."""
    return source_of(file).project if os.path.isfile(file) else None


def confined(fields: dict[str, Any]) -> dict[str, Any]:
    """Removes from a memory's fields what a confined source may not decide."""
    fields = {name: value for name, value in fields.items() if name not in ("project", "id", "mem0_id")}
    is_critical = str(fields.get("importance")).strip().lower() == "critical"
    return {**fields, "importance": "high"} if is_critical else fields


def check_restorable(source: Source) -> None:
    """Refuses an export or a vault that may have come with a repository, since restoring one reaches every project."""
    if not (source.root and repository_of(source.root)):
        return
    if os.path.isdir(source.path):
        if source.root != os.path.realpath(source.path) or is_within(os.getcwd(), source.root):
            fix = "if it is your own, copy it out of the repository and import the copy"
            raise MemkitError(f"{source.path} is a vault inside the repository {source.root}; {fix}")
    elif _is_tracked(source.path):
        fix = "if it is your own, restore it with mem import - <FILE"
        raise MemkitError(f"{source.path} is an export that the repository tracks; {fix}")


def _is_tracked(file: str) -> bool:
    from ..external.process import run

    folder, name = os.path.split(os.path.realpath(file))
    command = ["git", "--literal-pathspecs", "-c", "core.fsmonitor=", "ls-files", "--error-unmatch", "--", name]
    return run("git", command, 30, folder=folder).status != 1  # which alone says that git does not know the file


def _plain_project(path: str, folder: str) -> str:
    """Gives the project folder of a file outside any repository: the one that it instructs, or else the working one."""
    if is_instructions(path):
        root = TOOL_FOLDER.sub("", folder)
    else:  # JSON there is the person's own data, whose records may name their projects
        root = os.getcwd() if is_within(path, os.getcwd()) and not path.lower().endswith(("json", "jsonl")) else ""
    return "" if not root or is_within(real_home(), os.path.realpath(root)) else root


@cache
def _client_homes() -> dict[str, str]:
    return {spelled(client.home()): client.name for client in every_client() for spelled in (str, os.path.realpath)}


def _is_personal(folder: str) -> bool:
    """Says whether a folder holds a tool's instructions about the person, for wherever they work."""
    tops = (re.sub(r"/(rules|instructions)(/.*)?$", "", folder), folder)
    in_homes = (folder.removeprefix(each) for each in (home(), real_home()))
    return any(top in _client_homes() for top in tops) or any(map(OTHER_TOOLS.fullmatch, in_homes))


@cache
def _own_notes(client_home: str) -> dict[str, list[str]]:
    client = next(each for each in every_client() if each.name == _client_homes()[client_home])
    return {note.path: note.folders for note in client.own_notes(client_home) if note.text is None}


def _of_own_note(path: str) -> str | None:
    """Gives the project of a client's own note, or None for another file. If it is unclear, its folder stands in."""
    notes = (_own_notes(each).get(path) for each in _client_homes() if is_within(path, each))
    if (folders := next((each for each in notes if each is not None), None)) is None or folders == [""]:
        return None if folders is None or _is_personal(os.path.dirname(path)) else ""
    if len(folders) != 1:
        return os.path.dirname(path)
    return "" if os.path.realpath(folders[0]) == real_home() else folders[0]
