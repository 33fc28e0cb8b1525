"""Moves a memory from the vault into its repository, and back. It is written to one before it leaves the other."""

from __future__ import annotations

import getpass
import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress

from ..errors import MemkitError, warn
from ..external import git
from ..files import decode
from ..index.shared import mutes_of
from ..memory import AWAITING_REVIEW, FIELDS, SHARED, SHARED_ID, Memory, make_id
from ..secrets import REDACTED, clean, redact
from ..settings import home
from ..state.files import StateFile
from ..vault.folder import MAX_NOTE_BYTES
from ..vault.layout import id_part, slug
from ..vault.note import Note, render
from ..vault.shared import MAX_BYTES, MAX_ENTRIES, PERSONAL, README
from ..workspace import Workspace
from .results import Stored, finish
from .status import check_may_share
from .transaction import Transaction

ABOUT = """# Shared memory

Each file here is one thing that people and coding agents should know about this project: a fact, a decision or a
lesson. They are plain Markdown. Read, review, edit and delete them as you would any other file.

With memkit installed, agents recall them when they apply, and `mem share ID` adds one. Nothing here needs memkit.
"""
# What the team may have changed, and what therefore comes back with a note.
EDITED = [name for name, field in FIELDS.items() if field.flag] + ["text", "status", "updated"]


def _copy_of(workspace: Workspace, memory_id: str) -> StateFile:
    return workspace.state.before_sharing.named(memory_id)


def _repository(workspace: Workspace) -> Workspace:
    if not workspace.checkout:
        raise MemkitError("this folder is in no git repository; run mem share in the memory's own")
    check_may_share(workspace)
    shared = workspace.open_shared()
    if reason := shared.vault.unwritable():
        raise MemkitError(reason)
    shared.index.refresh(everything=True)
    return shared


def _author(workspace: Workspace) -> str:
    with suppress(MemkitError):  # git is not installed
        if name := git.ask(workspace.checkout, "config", "user.name"):
            return " ".join(clean(name).split())
    with suppress(KeyError, OSError):  # a user with no name, as in a container
        return getpass.getuser()
    raise MemkitError("a shared note names its author; set that with git config user.name")


def _why_not(workspace: Workspace, memory: Memory) -> str:
    projects = workspace.projects
    if not memory.project:
        return f"it is global, and so your own; mem edit {memory.id} --project . gives it to this project"
    if not workspace.naming.are_one(memory.project, projects.current().name):
        return f"it belongs to {memory.project}; run mem share in that repository"
    if memory.project != projects.current().name and projects.sightings.is_repository(memory.project):
        return f"{memory.project} has it too, and would lose it; mem edit {memory.id} --project . takes it from there"
    if memory.status in AWAITING_REVIEW:
        return f"it is {memory.status}; confirm it with mem review first"
    if not memory.recallable:
        return f"it is {memory.status}; mem restore {memory.id} brings it back"
    if reason := workspace.vault.unwritable() or workspace.index.problems().get(memory.path):
        return reason
    if not memory.path:
        return "it is only staged; run mem sync first"
    written = decode(workspace.vault.read(memory.path)[0], memory.path)
    if REDACTED in render(_for_the_team(memory, "")) or redact(written) != written:
        return f"it holds a secret, or {REDACTED} where one was; reword it with mem edit {memory.id}"
    if "%%" in written and "%%" in memory.text + memory.context + memory.extra:
        return f"it holds a %% comment that Obsidian hides, and the team would see it; mem edit {memory.id} opens it"
    return ""


def _check_room(shared: Workspace, memories: list[Memory]) -> None:
    """A note that is past the folder's limits would be recalled by nobody."""
    walked = os.walk(shared.vault.absolute(SHARED))
    sizes = [os.lstat(f"{folder}/{name}").st_size for folder, folders, files in walked for name in folders + files]
    sizes = [size if size <= MAX_NOTE_BYTES else 0 for size in sizes] + [len(render(one).encode()) for one in memories]
    if memories and (len(sizes) >= MAX_ENTRIES or sum(sizes) > MAX_BYTES):
        limits = f"{MAX_ENTRIES:,} files and {MAX_BYTES:,} bytes"
        raise MemkitError(f"nothing was shared: {SHARED}/ would be past its limits of {limits}; remove some of it")


def _for_the_team(memory: Memory, author: str) -> Memory:
    """Links would name private notes, and a path would name this machine's folders."""
    project = "" if memory.project.startswith("/") else memory.project
    paths = tuple(path for path in memory.paths if not path.startswith(("~", home() + "/")))
    return memory.but(**PERSONAL, links=(), project=project, paths=paths, author=author)


def _write(workspace: Workspace, shared: Workspace, memory: Memory, author: str) -> Memory:
    """The shared note of this memory, which may be there already."""
    note = _for_the_team(memory, author)
    while twin := shared.index.get(note.id):
        if all(getattr(twin, name) == getattr(note, name) for name in EDITED if name != "updated"):
            return twin
        note = note.but(id=make_id(note.id, "salt"))
    text = render(note)
    # Files that differ have different names, so that even two people who share one memory merge cleanly.
    path = f"{SHARED}/{slug(note.title, 55) or 'memory'}-{make_id(text)[-4:]}-{id_part(note.id)}.md"
    readme = {} if os.path.lexists(shared.vault.absolute(README)) else {README: ABOUT}
    Transaction(shared).write_files({**readme, path: text})
    return note.but(path=path, project=memory.project)


def _unmute(transaction: Transaction, memory: Memory) -> None:
    mutes = mutes_of(memory.id, transaction.workspace.projects.current().names)
    transaction.write_files({}, [path for path in mutes if os.path.lexists(transaction.vault.absolute(path))])


def share(workspace: Workspace, names: Sequence[str]) -> list[Stored]:
    """All or none. The vault's note is kept in the state folder, since an uncommitted file is easily lost."""
    shared, results = _repository(workspace), []
    with Transaction(workspace) as transaction:
        memories = {memory.id: memory for memory in (workspace.find(name, or_shared=True) for name in names)}
        for memory in memories.values():
            if reason := not memory.is_shared and _why_not(workspace, memory):
                raise MemkitError(f"{memory.id} was not shared: {reason}")
        _check_room(shared, [memory for memory in memories.values() if not memory.is_shared])
        author = _author(workspace)
        for memory in memories.values():
            if memory.is_shared:
                results.append(Stored(memory, "unchanged"))
                continue
            results.append(Stored(_write(workspace, shared, memory, author), "shared"))
            if not workspace.dry_run:
                written = decode(workspace.vault.read(memory.path)[0], memory.path)
                _copy_of(workspace, memory.id).replace(
                    json.dumps({"path": memory.path, "note": written}, ensure_ascii=False)
                )
            transaction.remove(memory)
            _unmute(transaction, results[-1].memory)
    finish(transaction)
    vars(workspace)["shared"] = shared
    with suppress(MemkitError):
        if git.ask(workspace.checkout, "check-ignore", results[0].memory.path):
            warn(f"git ignores {SHARED}/, so nobody else will get it; take it out of the ignore list")
    return results


def as_it_was(workspace: Workspace, memory_id: str) -> Memory | None:
    """A memory that was shared from this machine, as the vault had it."""
    copy = _copy_of(workspace, memory_id).record() if "/" not in memory_id else {}
    return Note(copy["note"], copy["path"]).memory(time.time()) if copy else None


def _put_back(transaction: Transaction, memory_id: str) -> Memory | None:
    """The note as the vault had it, with its evidence and links, if it was shared from this machine."""
    workspace = transaction.workspace
    memory = as_it_was(workspace, memory_id)
    if not memory or transaction.get(memory_id) or os.path.lexists(workspace.vault.absolute(memory.path)):
        return None
    transaction.write_files({memory.path: _copy_of(workspace, memory_id).record()["note"]})
    transaction.news.append(memory)
    return transaction.update(memory, touch=False, mem0_id="")


def _take_back(transaction: Transaction, theirs: Memory) -> Memory:
    memory_id = theirs.id.removesuffix(SHARED_ID)
    theirs = theirs.but(status="" if theirs.status == "muted" else theirs.status)
    own = transaction.with_text([theirs.project], theirs.text)
    if own and own.status != "purged":
        return transaction.update(own, touch=False, status=theirs.status)
    if own := _put_back(transaction, memory_id):
        return transaction.update(own, touch=False, **{name: getattr(theirs, name) for name in EDITED})
    return transaction.add(theirs.but(id=transaction.free_id(memory_id), path="", author=""))


def _named(workspace: Workspace, shared: Workspace, name: str) -> Memory:
    """A shared note, even one that the person's own hides. Or else their own, or just the id of one that is gone."""
    if hidden := shared.index.get(name):
        return hidden
    try:
        return workspace.find(name, or_shared=True)
    except MemkitError:
        ids = [os.path.basename(file.name)[:-5] for file in workspace.state.before_sharing.each()]
        if len(gone := [each for each in ids if each.startswith((name, "m-" + name))]) != 1 or not name:
            raise
        for path, problem in shared.index.problems().items():
            if path.endswith(f"-{id_part(gone[0])}.md"):
                raise MemkitError(f"{gone[0]} was not taken back: {shared.vault.shown(path)}: {problem}") from None
        return Memory(id=gone[0])


def take_back(workspace: Workspace, names: Sequence[str]) -> list[Stored]:
    """Also a note that was shared from this machine, and has since gone from the work tree."""
    shared, results = _repository(workspace), []
    with Transaction(workspace) as transaction:
        memories = {memory.id: memory for memory in (_named(workspace, shared, name) for name in names)}
        if reason := workspace.vault.unwritable():
            raise MemkitError(f"nothing was taken back: {reason}")
        for memory in memories.values():
            if memory.is_shared:
                results.append(Stored(_take_back(transaction, memory), "unshared"))
                _unmute(transaction, memory)
            elif not memory.text and (own := _put_back(transaction, memory.id)):
                results.append(Stored(own, "restored"))
            else:
                results.append(Stored(workspace.find(memory.id), "unchanged"))
    if not workspace.dry_run:
        for memory in memories.values():
            memory_id = memory.id.removesuffix(SHARED_ID)
            if memory.is_shared:
                Transaction(shared).write_files({}, [note.path for note in shared.index.notes_of(memory_id)])
            _copy_of(workspace, memory_id).remove()
        _tidy(shared)
    return finish(transaction, results)


def _tidy(shared: Workspace) -> None:
    """Leave the repository as it was, once its last note has gone."""
    with suppress(OSError, MemkitError):
        if (
            os.listdir(shared.vault.absolute(SHARED)) == ["README.md"]
            and shared.vault.read(README)[0] == ABOUT.encode()
        ):
            Transaction(shared).write_files({}, [README])
            os.rmdir(shared.vault.absolute(SHARED))
