"""What a file's place says: its name in `imported_from`, and the project that it speaks of."""

from __future__ import annotations

import os
import re

from ..clients.claude.context import name_of
from ..clients.common.context import folders_named
from ..project import checkout_root
from ..project.naming import Naming
from ..settings import home
from ..store import draft

# Where a file is about the person, wherever they work.
PERSONAL = re.compile(
    r"~/(?:\.(?:claude|codex|gemini|copilot|qwen|pi/agent|cursor|config/opencode)(?:/(?:rules|instructions).*)?"
    r"|\.openclaw/workspace.*)"
)
MEMORY_OF_FOLDER = re.compile(r"/projects/(-[^/]*)/memory(?:/|$)")  # Claude Code's, named after the working folder


def repository_of(path: str) -> str:
    """The top of the work tree around a real path, or "". A HOME that is kept in git is no project."""
    root = checkout_root(path)
    return root if root != os.path.realpath(home()) and os.path.exists(root + "/.git") else ""


def origin_of(path: str, *, is_own: bool = True) -> str:
    """A file as `imported_from` names it. `is_own` says that the repository around it is the memory's project."""
    path = os.path.realpath(path)
    root = is_own and repository_of(path)
    name = os.path.relpath(path, root) if root else _from_home(path, os.path.realpath(home()))
    return draft.words("the file's name", os.fsencode(name).decode("utf-8", "backslashreplace"))[0]


def _from_home(path: str, own_home: str) -> str:
    return "~" + path.removeprefix(own_home) if (path + "/").startswith(own_home + "/") else path


def is_in_project(naming: Naming, path: str, project: str) -> bool:
    around = naming.projects.at(path if os.path.isdir(path) else os.path.dirname(path))
    return around.is_repository and naming.are_one(around.name, project)


def scope_of(file: str) -> str | None:
    """The project that a file instructs, "" for a client's own global file, and None if it does not say."""
    if not os.path.isfile(file):
        return None
    given, own_home = os.path.dirname(os.path.abspath(file)), os.path.realpath(home())
    folder = os.path.realpath(given)
    if PERSONAL.fullmatch(_from_home(given, home())) or PERSONAL.fullmatch(_from_home(folder, own_home)):
        return ""
    if named := MEMORY_OF_FOLDER.search(given):
        fitting = {os.path.realpath(each) for each in folders_named(named[1], "/", name_of)}
        worked_in = fitting.pop() if len(fitting) == 1 else named[1]  # of several, none is the likelier
        return "" if worked_in == own_home else worked_in
    return folder if repository_of(folder) else None
