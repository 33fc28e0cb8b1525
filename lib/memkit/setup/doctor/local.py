"""Checks Python, the config, the vault, the stage and the index."""

import shlex
import sqlite3
import sys
from collections.abc import Iterator

from ... import VERSION
from ...errors import counted
from ...relocation import has_left, root_of, stranded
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
    yield from (("stage", NOTE, advice) for advice in stranded(workspace.state, vault.root))
    for other in workspace.state.others():
        if other.changes.exists() and not has_left(other):
            fix = f"run MEM_VAULT={shlex.quote(root_of(other) or 'DIR')} mem sync"
            yield "stage", NOTE, f"{other.changes.path} holds changes for another vault; {fix}"
    if index.in_memory:
        cause = f"{index.path} is locked or cannot be written"
        yield "index", NOTE, f"{cause}, so each command builds its own; fix its permissions"
    else:
        yield "index", USUAL, index.path
