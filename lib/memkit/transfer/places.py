"""Decides from where a file lies which project it speaks for. A project's file speaks for that project alone."""

from __future__ import annotations

import glob
import os
import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from ..clients import every_client, load_client
from ..errors import MemkitError
from ..files import is_within, read_or_empty
from ..project import checkout_root, git_folder
from ..project.git import real_home
from ..settings import home
from ..state.followed import stat_digest_of
from .instructions import instructed_folder, is_instructions, rule_folder_names

OTHER_TOOLS = re.compile(r"/\.cursor(/rules.*)?|/\.openclaw/workspace.*")  # their personal folders, below HOME


@dataclass(eq=False)
class Source:
    """Describes a file or folder that is imported. With no path, it is the standard input."""

    path: str = ""  # absolute, with its links not resolved
    project: str | None = None  # a name or a folder; "" is global, and None leaves it to the items
    root: str = ""  # the project's folder that it lies in
    is_confined: bool = False  # to `project`: it cannot choose another, or make a memory critical
    # What the person chose: format, tags, pending and project (None for global). `kept_in` is a project that they
    # chose earlier, where the memories already imported from it stay.
    options: dict[str, Any] = field(default_factory=dict)
    text: str | None = None  # of one part of a file, where a client keeps several projects' notes in it

    def __post_init__(self) -> None:
        self.stat_digest = stat_digest_of(self.path)  # taken before it is read, so that no later change is missed
        self.origins: list[str] = []  # filled in by Reimport.origins


def repository_of(path: str) -> str:
    """Returns the top of the work tree around a path, or "". A HOME that is kept in git is no project."""
    root = checkout_root(path)
    return root if os.path.realpath(root) != real_home() and os.path.exists(root + "/.git") else ""


def other_worktrees(root: str) -> list[str]:
    """Returns the tops of the other work trees of the repository that is checked out at `root`."""
    if not (found := root and git_folder(root)):
        return []
    links = glob.glob(glob.escape(found[1]) + "/worktrees/*/gitdir")
    tops = (os.path.dirname(os.path.join(os.path.dirname(link), read_or_empty(link).strip())) for link in links)
    return sorted({os.path.realpath(top) for top in (found[0], *tops) if git_folder(top) == found} - {root})


def ignored_in(root: str) -> tuple[str, ...]:
    """Returns the files and folders that git ignores in a work tree, each with a final slash. Without git, none."""
    from ..external.process import run

    command = ["git", "-c", "core.fsmonitor=", "ls-files", "-z", "--others", "--ignored", "--exclude-standard"]
    try:
        listed = run("git", [*command, "--directory"], 30, folder=root).output if repository_of(root) else b""
    except (MemkitError, OSError):
        return ()
    return tuple(f"{root}/{name.rstrip('/')}/" for name in os.fsdecode(listed).split("\0") if name)


def source_of(path: str) -> Source:
    """Returns the source for a path, with its project. It refuses a link that leads out of that project."""
    given, real = os.path.abspath(path), os.path.realpath(path)
    for each in (given, real):
        folder = each if os.path.isdir(each) else os.path.dirname(each)
        if _is_personal(folder):
            return Source(given, "")
        for notes in (_own_notes(top) for top in _client_homes() if is_within(each, top)):
            if each in notes:  # if its project is unclear, its own folder stands in
                project = notes[each][0] if len(notes[each]) == 1 else folder
                is_global = not project or os.path.realpath(project) == real_home()
                return Source(given, "" if is_global else project, is_confined=True)
        if root := repository_of(folder) or _plain_project(each, folder):
            root = os.path.realpath(root)
            if not is_within(real, root):
                raise MemkitError(f"{path} is a link out of the project in {root}; to import {real}, name that itself")
            return Source(given, root, root, is_confined=True)
    return Source(given)


def _plain_project(path: str, folder: str) -> str:
    """Returns the project folder of a file outside any repository: the one it instructs, or the working folder."""
    if is_instructions(path):
        root = instructed_folder(folder)
    else:  # JSON there is the person's own data, whose records may name their projects
        root = os.getcwd() if is_within(path, os.getcwd()) and not path.lower().endswith(("json", "jsonl")) else ""
    return "" if not root or is_within(real_home(), os.path.realpath(root)) else root


@cache
def _client_homes() -> dict[str, str]:
    return {spelled(client.home()): client.name for client in every_client() for spelled in (str, os.path.realpath)}


@cache
def _own_notes(client_home: str) -> dict[str, list[str]]:
    """Returns each file of a client's own memory, with the folders that it may be about."""
    notes = load_client(_client_homes()[client_home]).own_notes(client_home)
    return {note.path: note.folders for note in notes if note.text is None}


def _is_personal(folder: str) -> bool:
    """Says whether a folder holds a tool's instructions about the person, for wherever they work."""
    is_rules = any(is_within(folder, f"{top}/{name}") for top in _client_homes() for name in rule_folder_names())
    below_home = (folder.removeprefix(each) for each in (home(), real_home()))
    return is_rules or folder in _client_homes() or any(map(OTHER_TOOLS.fullmatch, below_home))
