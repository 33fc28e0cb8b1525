"""Checks Python, the index, the config, the vault and the stage."""

import difflib
import os
import shlex
import sqlite3
import sys
from collections.abc import Iterator

from ... import VERSION
from ...errors import MemkitError, counted, some_of
from ...relocation import has_left, root_of, stranded
from ...settings import DEFAULTS
from ...workspace import Workspace
from .states import NOTE, OK, PROBLEM, USUAL, Check


def index(workspace: Workspace) -> Iterator[Check]:
    python = f"Python {sys.version.split()[0]} ({sys.executable})"
    yield "memkit", OK, f"{VERSION} on {python}, SQLite {sqlite3.sqlite_version}"
    for store in workspace.stores:
        store.index.repair()
        store.index.refresh(everything=True)
    if workspace.index.in_memory:
        cause = f"{workspace.index.path} is locked or cannot be written"
        yield "index", NOTE, f"{cause}, so each command builds its own; fix its permissions"
    else:
        yield "index", USUAL, workspace.index.path


def config(workspace: Workspace) -> Iterator[Check]:
    settings = workspace.settings
    for name in settings.config.keys() - DEFAULTS.keys():
        close = "".join(f"; did you mean {match}?" for match in difflib.get_close_matches(name.upper(), DEFAULTS, 1))
        yield "config", PROBLEM, f"{name} in {settings.path} is not a setting{close}"
    for name, default in DEFAULTS.items():
        try:
            if default == "off":
                settings.is_on(name)
            elif default.isdigit():
                settings.number(name)
        except MemkitError as error:
            yield "config", PROBLEM, str(error)


def notes(workspace: Workspace) -> Iterator[Check]:
    if trouble := workspace.vault.unwritable():
        yield "vault", PROBLEM, trouble
    for store in workspace.stores:
        for path, problem in store.index.problems().items():
            yield "shared" if store.is_shared else "vault", PROBLEM, f"{store.vault.shown(path)}: {problem}"


def vault(workspace: Workspace) -> Iterator[Check]:
    index, vault = workspace.index, workspace.vault
    if not vault.unwritable():
        yield "vault", OK, f"{counted(index.note_count(), 'memory')} in {vault.root}"
    if shared := workspace.shared:
        yield "shared", OK, f"{counted(shared.index.note_count(), 'memory')} in {shared.vault.shown(shared.vault.top)}"
    for path in index.paths():
        if vault.absolute(path) != vault.shown(path):
            yield "vault", PROBLEM, f"{vault.shown(path)} has a secret where this says REDACTED; rename it"
    for copy, kept in index.copies().items():
        yield "vault", NOTE, vault.describe_copy(copy, kept)


def stage(workspace: Workspace) -> Iterator[Check]:
    folder = workspace.state.folder
    if staged := list(workspace.stage.load()):
        fix = "run mem sync once the vault can be written"
        yield "stage", PROBLEM, f"{counted(len(staged), 'change')} staged ({some_of(staged, 5)}); {fix}"
    elif os.path.exists(folder) and not os.access(folder, os.W_OK):
        yield "stage", PROBLEM, f"{folder} cannot be written, so nothing can be stored; fix its permissions"
    else:
        yield "stage", USUAL, f"nothing is staged in {folder}"


def other_vaults(workspace: Workspace) -> Iterator[Check]:
    yield from (("stage", NOTE, advice) for advice in stranded(workspace.state, workspace.vault.root))
    for other in workspace.state.others():
        if other.changes.exists() and not has_left(other):
            fix = f"run MEM_VAULT={shlex.quote(root_of(other) or 'DIR')} mem sync"
            yield "stage", NOTE, f"{other.changes.path} holds changes for another vault; {fix}"
