"""Checks Python, the config, the vault, the stage and the index."""

import difflib
import os
import shlex
import sqlite3
import sys
from collections.abc import Iterator

from ... import VERSION
from ...errors import MemkitError, counted, some_of
from ...relocation import has_left
from ...settings import DEFAULTS
from ...state.location import Location
from ...workspace import Workspace
from .states import NOTE, OK, PROBLEM, Check


def _shared(shared: Workspace) -> Iterator[Check]:
    shared.index.repair()
    shared.index.refresh(everything=True)
    yield "shared", OK, f"{counted(shared.index.note_count(), 'memory')} in {shared.vault.shown(shared.vault.top)}"
    for path, problem in shared.index.problems().items():
        yield "shared", PROBLEM, f"{shared.vault.shown(path)}: {problem}"


def check(workspace: Workspace) -> Iterator[Check]:
    python = f"Python {sys.version.split()[0]} ({sys.executable})"
    yield "memkit", OK, f"{VERSION} on {python}, SQLite {sqlite3.sqlite_version}"
    for name in workspace.settings.config.keys() - DEFAULTS.keys():
        close = "".join(f"; did you mean {match}?" for match in difflib.get_close_matches(name.upper(), DEFAULTS, 1))
        yield "config", PROBLEM, f"{name} in {workspace.settings.path} is not a setting{close}"
    for name, default in DEFAULTS.items():
        try:
            if default == "off":
                workspace.settings.is_on(name)
            elif default[:1].isdigit():
                workspace.settings.number(name, 1 if "." in default else 1e9)
        except MemkitError as error:
            yield "config", PROBLEM, str(error)
    index, vault, folder = workspace.index, workspace.vault, workspace.state.folder
    index.repair()
    index.refresh(everything=True)
    if trouble := vault.unwritable():
        yield "vault", PROBLEM, trouble
    else:
        yield "vault", OK, f"{counted(index.note_count(), 'memory')} in {vault.root}"
    for path, problem in index.problems().items():
        yield "vault", PROBLEM, f"{vault.shown(path)}: {problem}"
    if workspace.shared:
        yield from _shared(workspace.shared)
    for path in index.paths():
        if vault.absolute(path) != vault.shown(path):
            yield "vault", PROBLEM, f"{vault.shown(path)} has a secret where this says REDACTED; rename it"
    for copy, kept in index.copies().items():
        yield "vault", NOTE, vault.describe_copy(copy, kept)
    if staged := list(workspace.stage.load()):
        fix = "run mem sync once the vault can be written"
        yield "stage", PROBLEM, f"{counted(len(staged), 'change')} staged ({some_of(staged, 5)}); {fix}"
    elif os.path.exists(folder) and not os.access(folder, os.W_OK):
        yield "stage", PROBLEM, f"{folder} cannot be written, so nothing can be stored; fix its permissions"
    else:
        yield "stage", OK, f"nothing is staged in {folder}"
    for other in map(Location, workspace.state.others()):
        stage, named = other.state.changes, f"MEM_VAULT={shlex.quote(other.root) if other.root else 'DIR'}"
        if has_left(other) and (stage.exists() or other.state.sessions.each()):
            fix = f"if it is now this one, run {named} mem setup --vault {shlex.quote(vault.root)}"
            yield "stage", NOTE, f"{other.state.folder} holds the stage and history of a vault that is missing; {fix}"
        elif stage.exists():
            yield "stage", NOTE, f"{stage.path} holds changes for another vault; run {named} mem sync"
    if index.in_memory:
        cause = f"{index.path} is locked or cannot be written"
        yield "index", NOTE, f"{cause}, so each command builds its own; fix its permissions"
    else:
        yield "index", OK, index.path
