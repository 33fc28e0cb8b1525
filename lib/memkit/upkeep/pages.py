"""Writing the generated pages: only when they change, never over a user's file, and out of git."""

from __future__ import annotations

import os
import re

from ..errors import MemkitError, inform, warn
from ..vault.layout import PAGE, ROOT
from ..vault.note import Note
from ..writer import Transaction
from . import digests, identity
from .collection import Collection
from .selection import strongest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, TypeVar

    from ..workspace import Workspace

    T = TypeVar("T")

CORE, IDENTITY, REFLECTION = NAMES = ("CORE.md", "IDENTITY.md", "REFLECTION.md")
IGNORE = ".gitignore"
WRITTEN, UNCHANGED, SKIPPED = "written", "unchanged", "skipped"
BEGIN, END = b"# memkit:begin (each machine generates these)", b"# memkit:end"


def path_of(workspace: Workspace, name: str) -> str:
    return workspace.vault.absolute(f"{ROOT}/{name}")


def _is_ours(data: bytes) -> bool:
    return Note(data.decode("utf-8-sig", "replace"), "").header.get("type") == PAGE


def _is_users(workspace: Workspace, name: str) -> bool:
    try:
        return not _is_ours(workspace.vault.read(f"{ROOT}/{name}")[0])
    except FileNotFoundError:
        return False
    except (OSError, MemkitError):  # what we cannot read, we cannot know to be ours
        return True


def _ignore(workspace: Workspace) -> None:
    """Name every page, written or not, so that all machines make the same file. What is the user's stays in git."""
    names = [name for name in NAMES if not _is_users(workspace, name)]
    ours = {f"/{name}".encode() for name in (*NAMES, IGNORE)}

    def edit(data: bytes) -> bytes:
        newline = b"\r\n" if b"\r\n" in data else b"\n"
        if block := re.search(rb"(?s)%b\r?\n(.*?)%b(?:\r?\n|\Z)" % (re.escape(BEGIN), re.escape(END)), data):
            strays = [line for line in block[1].splitlines(keepends=True) if line.rstrip() not in ours]
            before, after = data[: block.start()], b"".join([*strays, data[block.end() :]])
        else:
            before, after = data + newline * (data[-1:] not in (b"", b"\n")), b""
        ignored = names if (before + after).strip() else [*names, IGNORE]
        return before + newline.join([BEGIN, *(f"/{name}".encode() for name in ignored), END, after])

    path = f"{ROOT}/{IGNORE}"
    try:
        if os.path.lexists(workspace.vault.absolute(path)):
            workspace.vault.rewrite(path, edit)
        else:
            workspace.vault.create({path: edit(b"").decode()})
    except MemkitError as error:
        warn(f"{workspace.vault.absolute(path)} does not list the generated pages: {error}")


def write(workspace: Workspace, texts: dict[str, str]) -> dict[str, str]:
    """What became of each page, by absolute path. The caller holds the vault's lock."""
    vault, outcomes = workspace.vault, {}
    if not workspace.dry_run:
        vault.make_folder(ROOT)
        _ignore(workspace)
    for name, text in texts.items():
        path, absolute, data = f"{ROOT}/{name}", path_of(workspace, name), text.encode()
        exists = os.path.lexists(absolute)
        if _is_users(workspace, name):
            inform(f"{absolute} is your own file, so it was left; rename it to get the generated page")
            outcomes[absolute] = SKIPPED
        elif exists and vault.read(path)[0] == data:
            outcomes[absolute] = UNCHANGED
        else:
            outcomes[absolute] = WRITTEN
            if not workspace.dry_run:
                if exists:
                    vault.rewrite(path, lambda old, data=data: data if _is_ours(old) else old)  # type: ignore[misc]
                else:
                    vault.create({path: text})
                workspace.index.note_own_writes([path])
    return outcomes


def from_whole_vault(workspace: Workspace, prepare: Callable[[Collection], Callable[[], T]]) -> T:
    """`prepare` does the long work while others may write, and gives the step that writes under the vault's lock.

    After a purge in between it starts again, or a page could bring the text back.
    """
    index = workspace.index

    def tombstones() -> set[tuple[str]]:
        if index.outage:
            raise MemkitError(index.outage)
        return set(index.rows("SELECT id FROM memories WHERE status = 'purged'"))

    index.refresh(everything=True)
    while True:
        before = tombstones()
        finish = prepare(Collection(workspace))
        with Transaction(workspace, push_to_mem0=False):
            if tombstones() <= before:
                return finish()


def write_core(workspace: Workspace, *, with_reflection: bool = False) -> dict[str, str]:
    def prepare(collection: Collection) -> Callable[[], dict[str, str]]:
        ranked = strongest(collection.memories, collection.uses)
        identity_page, ids, projects = digests.identity(collection, ranked)
        texts = {CORE: digests.core(collection, ranked), IDENTITY: identity_page}
        if with_reflection:
            texts[REFLECTION] = digests.reflection(collection)

        def finish() -> dict[str, str]:
            outcomes = write(workspace, texts)
            if not workspace.dry_run:
                identity.record(workspace, ids, projects)
            return outcomes

        return finish

    return from_whole_vault(workspace, prepare)


def refresh_pages(workspace: Workspace) -> list[str]:
    """Bring the pages up to date, REFLECTION.md once mem reflect has made it. Returns the paths rewritten."""
    outcomes = write_core(workspace, with_reflection=os.path.exists(path_of(workspace, REFLECTION)))
    return [path for path, outcome in outcomes.items() if outcome == WRITTEN]
