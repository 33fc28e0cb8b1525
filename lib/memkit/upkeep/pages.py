"""Writes the generated pages when they change, never over a user's file, and keeps them out of git."""

import os
import re
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from ..errors import MemkitError, inform, warn
from ..recall.briefing import strongest
from ..store.transaction import Transaction
from ..vault.layout import PAGE, ROOT
from ..vault.note import Note
from ..workspace import Workspace
from . import digests, views
from .collection import Collection

T = TypeVar("T")

CORE, IDENTITY, REFLECTION, BASE = PAGE_NAMES = ("CORE.md", "IDENTITY.md", "REFLECTION.md", "Memories.base")
IGNORE = ".gitignore"
WRITTEN, UNCHANGED, SKIPPED = "written", "unchanged", "skipped"
BEGIN, END = b"# memkit:begin (each machine generates these)", b"# memkit:end"


def path_of(workspace: Workspace, name: str) -> str:
    return workspace.vault.absolute(f"{ROOT}/{name}")


def _is_ours(name: str, data: bytes) -> bool:
    if name == BASE:
        return views.is_unchanged(data)
    return Note(data.decode("utf-8-sig", "replace"), "").header.get("type") == PAGE


def _is_users(workspace: Workspace, name: str) -> bool:
    try:
        return not _is_ours(name, workspace.vault.read(f"{ROOT}/{name}")[0])
    except FileNotFoundError:
        return False
    except (OSError, MemkitError):  # what we cannot read, we cannot know to be ours
        return True


def _ignore(transaction: Transaction) -> None:
    """Lists our pages in .gitignore, even those not yet written, so that all machines make the same file."""
    workspace = transaction.workspace
    names = [name for name in PAGE_NAMES if not _is_users(workspace, name)]
    ours = {f"/{name}".encode() for name in (*PAGE_NAMES, IGNORE)}

    def edit(data: bytes) -> bytes:
        newline = b"\r\n" if b"\r\n" in data else b"\n"
        if block := re.search(rb"(?s)%b\r?\n(.*?)%b(?:\r?\n|\Z)" % (re.escape(BEGIN), re.escape(END)), data):
            strays = [line for line in block[1].splitlines(keepends=True) if line.rstrip() not in ours]
            before, after = data[: block.start()], b"".join([*strays, data[block.end() :]])
        else:
            before, after = data + (b"" if data[-1:] in (b"", b"\n") else newline), b""
        ignored = names if (before + after).strip() else [*names, IGNORE]
        return before + newline.join([BEGIN, *(f"/{name}".encode() for name in ignored), END, after])

    path = f"{ROOT}/{IGNORE}"
    try:
        transaction.write_files({path: edit if os.path.lexists(workspace.vault.absolute(path)) else edit(b"").decode()})
    except MemkitError as error:
        warn(f"{workspace.vault.absolute(path)} does not list the generated pages: {error}")


def _replaced(name: str, page: bytes, old: bytes) -> bytes:
    return page if _is_ours(name, old) else old


def write(transaction: Transaction, texts: dict[str, str]) -> dict[str, str]:
    """Writes these pages, and returns what became of each, by absolute path."""
    workspace, vault, actions = transaction.workspace, transaction.vault, {}
    if not workspace.dry_run:
        vault.make_folder(ROOT)
        _ignore(transaction)
    for name, text in texts.items():
        path, absolute, data = f"{ROOT}/{name}", path_of(workspace, name), text.encode()
        exists = os.path.lexists(absolute)
        if _is_users(workspace, name):
            if name != BASE:  # users are meant to edit that one, so it needs no message
                inform(f"{absolute} is your own file, so it was left; rename it to get the generated page")
            actions[absolute] = SKIPPED
        elif exists and vault.read(path)[0] == data:
            actions[absolute] = UNCHANGED
        else:
            actions[absolute] = WRITTEN
            transaction.write_files({path: partial(_replaced, name, data) if exists else text})
    return actions


def from_whole_vault(workspace: Workspace, prepare: Callable[[Collection], Callable[[Transaction], T]]) -> T:
    """Calls `prepare` on all memories without a lock, and then the function that it returns in a transaction.

    If a memory is purged in between, it starts again, since a page could otherwise bring the text back.
    """
    index = workspace.index

    def tombstones() -> set[str]:
        if index.outage:
            raise MemkitError(index.outage)
        return set(index.tombstones())

    index.refresh(everything=True)
    while True:
        before = tombstones()
        write_pages = prepare(Collection(workspace))
        with Transaction(workspace) as transaction:
            if tombstones() <= before:
                return write_pages(transaction)


def write_core(workspace: Workspace, *, with_reflection: bool = False) -> dict[str, str]:
    def prepare(collection: Collection) -> Callable[[Transaction], dict[str, str]]:
        ranked = strongest(collection.memories, collection.uses)
        texts = {CORE: digests.core(collection, ranked), IDENTITY: digests.identity(collection, ranked)}
        texts[BASE] = views.base(workspace)
        if with_reflection:
            texts[REFLECTION] = digests.reflection(collection)

        return lambda transaction: write(transaction, texts)

    return from_whole_vault(workspace, prepare)


def refresh_pages(workspace: Workspace) -> list[str]:
    """Updates the pages, with REFLECTION.md if mem reflect has made it, and returns the paths that changed."""
    actions = write_core(workspace, with_reflection=os.path.exists(path_of(workspace, REFLECTION)))
    return [path for path, action in actions.items() if action == WRITTEN]
