"""Checks Python, the config, the vault, the stage and the index."""

import shlex
import sqlite3
import sys
from collections.abc import Iterator

from ... import VERSION
from ...errors import counted
from ...relocation import has_left
from ...state.location import Location
from ...workspace import Workspace
from . import quick
from .states import NOTE, OK, PROBLEM, USUAL, Check


def check(workspace: Workspace) -> Iterator[Check]:
    python = f"Python {sys.version.split()[0]} ({sys.executable})"
    yield "memkit", OK, f"{VERSION} on {python}, SQLite {sqlite3.sqlite_version}"
    yield from quick.config(workspace)
    index, vault, shared = workspace.index, workspace.vault, workspace.shared
    for store in workspace.stores:
        store.index.repair()
        store.index.refresh(everything=True)
    yield from quick.notes(workspace)
    if not vault.unwritable():
        yield "vault", OK, f"{counted(index.note_count(), 'memory')} in {vault.root}"
    if shared:
        yield "shared", OK, f"{counted(shared.index.note_count(), 'memory')} in {shared.vault.shown(shared.vault.top)}"
    for path in index.paths():
        if vault.absolute(path) != vault.shown(path):
            yield "vault", PROBLEM, f"{vault.shown(path)} has a secret where this says REDACTED; rename it"
    for copy, kept in index.copies().items():
        yield "vault", NOTE, vault.describe_copy(copy, kept)
    yield from list(quick.stage(workspace)) or [("stage", USUAL, f"nothing is staged in {workspace.state.folder}")]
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
        yield "index", USUAL, index.path
