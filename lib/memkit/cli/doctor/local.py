"""Checks Python, the config, the vault, the stage and the index."""

from __future__ import annotations

import difflib
import glob
import os
import sqlite3
import sys

from ... import VERSION
from ...errors import MemkitError, counted
from ...settings import DEFAULTS
from . import NOTE, OK, PROBLEM, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...workspace import Workspace

ORDER = 10


def check(workspace: Workspace) -> Iterator[Finding]:
    yield (
        "memkit",
        OK,
        f"{VERSION} on Python {sys.version.split()[0]} ({sys.executable}), SQLite {sqlite3.sqlite_version}",
    )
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
    index, vault = workspace.index, workspace.vault
    if index.rows("PRAGMA quick_check(1)") != [("ok",)]:
        index.discard()
    index.refresh(everything=True)
    if trouble := vault.unwritable():
        yield "vault", PROBLEM, trouble
    else:
        total = index.rows("SELECT count(*) FROM memories WHERE live AND n > 0 AND status != 'purged'")[0][0]
        yield "vault", OK, f"{counted(total, 'memory')} in {vault.root}"
    for path, problem in index.problems().items():
        yield "vault", PROBLEM, f"{vault.absolute(path)}: {problem}"
    for copy, kept in index.copies().items():
        yield "vault", NOTE, vault.describe_copy(copy, kept)
    if staged := list(workspace.stage.load()):
        ids = ", ".join(staged[:5]) + ", …" * (len(staged) > 5)
        yield (
            "stage",
            PROBLEM,
            f"{counted(len(staged), 'change')} staged ({ids}); run mem sync once the vault can be written",
        )
    elif os.path.exists(workspace.state) and not os.access(workspace.state, os.W_OK):
        yield "stage", PROBLEM, f"{workspace.state} cannot be written, so nothing can be stored; fix its permissions"
    else:
        yield "stage", OK, f"nothing is staged in {workspace.state}"
    for path in glob.glob(
        glob.escape(os.path.dirname(workspace.state)) + "/*" + workspace.stage.path.removeprefix(workspace.state)
    ):
        if path != workspace.stage.path:
            yield "stage", NOTE, f"{path} holds changes for another vault; run mem sync with MEM_VAULT set to that one"
    if index.in_memory:
        yield (
            "index",
            NOTE,
            f"{index.path} is locked or cannot be written, so each command builds its own; fix its permissions",
        )
    else:
        yield "index", OK, index.path
