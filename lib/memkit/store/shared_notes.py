"""Writes into a repository's .memkit/. Every such write comes through `write`, which makes all the checks."""

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from ..errors import MemkitError, warn
from ..files import decode
from ..memory import FIELDS, SHARED, Memory, shorten, today
from ..secrets import REDACTED, redact
from ..settings import home
from ..vault.inert import restore
from ..vault.note import Note
from ..vault.shared import PERSONAL, README, SharedFolder, is_inside
from ..workspace import SharedStore, Workspace
from .results import Stored, finish
from .status import check_may_share
from .transaction import Transaction
from .trust import check_by_user

EDITED = [name for name, field in FIELDS.items() if field.flag] + ["text", "status"]  # what an edit can change
ABOUT = """# Shared memory

Each file here is one thing that people and coding agents should know about this project: a fact, a decision or a
lesson. They are plain Markdown. Read, review, edit and delete them as you would any other file.

With memkit installed, agents recall them when they apply, and `mem share ID` adds one. Nothing here needs memkit.
To point any other agent here, add this line to AGENTS.md or CLAUDE.md:

    Before you start, read the notes in .memkit/, which hold this project's decisions and lessons.
"""


def is_of_repository(folder: SharedFolder, path: str) -> bool:
    """Says whether a path may go to the team. After a leading / it must name something at the repository's top."""
    is_from_top = path.startswith("/") and os.path.lexists(f"{folder.root}/{path.split('/')[1]}")
    return is_inside(path[1:] if is_from_top else path) and not path.startswith(home() + "/")


def _check(folder: SharedFolder, path: str, old: str, new: str) -> None:
    """Refuses what must not reach the team, or could not be recalled. What the file already held may stay."""
    folder.check_size(len(new.encode()))
    note, before = Note(new, path), Note(old, path).memory(0) or Memory()
    if note.problem or not ((after := note.memory(0)) and folder.admitted(after)):
        raise MemkitError(note.problem or "it would hold no memory; delete the file instead")
    known = set(old.splitlines())
    added = restore("\n".join(line for line in new.splitlines() if line not in known))
    if REDACTED in added or redact(added) != added:
        raise MemkitError(f"it holds a secret, or {REDACTED} where one was; reword it")
    if "%%" in added:
        raise MemkitError("it holds a %% comment that Obsidian hides, and the team would see it; take that out")
    if home().rstrip("/") and home().rstrip("/") + "/" in added:
        raise MemkitError(f"it holds a path in {home()}; write that from the repository's top, or take it out")
    if any(each not in before.paths and not is_of_repository(folder, each) for each in after.paths):
        raise MemkitError("one of its paths is outside the repository; take that out")
    for name in (*PERSONAL, "links"):
        if getattr(after, name) and getattr(after, name) != getattr(before, name):
            raise MemkitError(f"its {name} would mean something only in your vault; take that out")


def _text(folder: SharedFolder, path: str) -> str:
    """Returns a note's text with its byte order mark, so that an edit keeps every byte, or "" if there is no note."""
    data = folder.read(path)[0] if os.path.lexists(folder.absolute(path)) else b""
    decode(data, folder.shown(path))
    return data.decode()


def write(workspace: Workspace, shared: SharedStore, notes: Mapping[str, str], removed: Iterable[str] = ()) -> None:
    """Writes notes by their paths, and removes others. It checks them all before it writes one, also in a dry run."""
    folder = shared.vault
    check_may_share(workspace)
    check_by_user(workspace, "change the shared notes")
    if reason := folder.unwritable():
        raise MemkitError(reason)
    old = {path: _text(folder, path) for path in notes}
    for path, text in notes.items():
        try:
            _check(folder, path, old[path].removeprefix("\ufeff"), text.removeprefix("\ufeff"))
        except MemkitError as error:
            raise MemkitError(f"{Note(text, path).id()} was not written to {SHARED}/: {error}") from None
    new = {path: text for path, text in notes.items() if not old[path]}
    readme = {README: ABOUT} if new and not os.path.lexists(folder.absolute(README)) else {}
    if notes:
        folder.check_limits({**readme, **notes})
    if workspace.dry_run:
        return

    def replaced(path: str, data: bytes) -> bytes:
        if data != old[path].encode():
            raise MemkitError(f"{folder.shown(path)} has changed meanwhile; try again")
        return notes[path].encode()

    folder.create({**readme, **new})
    for path in notes.keys() - new:
        folder.rewrite(path, partial(replaced, path))
    for path in (removed := list(removed)):
        folder.delete(path)
    shared.index.note_own_writes([*notes, *removed])
    with suppress(OSError, MemkitError):  # the last note takes the folder with it
        if removed and os.listdir(folder.absolute(SHARED)) == ["README.md"] and ABOUT.startswith(_text(folder, README)):
            folder.delete(README)
            os.rmdir(folder.absolute(SHARED))


def edit_note(workspace: Workspace, note: Memory, fields: dict[str, Any]) -> Memory:
    """Changes fields of a shared note, and returns it as it then is. If none differs, the same object comes back."""
    shared = workspace.shared
    assert shared
    if "project" in fields:
        raise MemkitError(f"{note.id} is shared, so it holds in this repository alone; mem share --undo it first")
    for path in fields.get("paths", ()):
        if not is_of_repository(shared.vault, path) and path not in note.paths:
            warn(f"{shorten(path, 80)} is outside the repository, so it is left out of the shared note")
            fields = {**fields, "paths": tuple(each for each in fields["paths"] if each != path)}
    if fields.get("importance") == "critical" and not note.shared_as:
        raise MemkitError(f"{note.id} is shared, and a shared note is never critical; store a rule of your own")
    text = _text(shared.vault, note.path)
    file = Note(text.removeprefix("\ufeff"), note.path)
    current = file.memory(os.stat(shared.vault.absolute(note.path)).st_mtime)
    if file.problem or not current:
        raise MemkitError(f"{shared.vault.shown(note.path)} was not edited: {file.problem or 'it holds no memory'}")
    changes = {
        name: value for name, value in fields.items() if value not in (getattr(note, name), getattr(current, name))
    }
    if not changes:  # the importance that an author sees may be their copy's, which has changed by itself
        importance = fields.get("importance", note.importance)
        return note if importance == note.importance else note.but(importance=importance)
    file.edit(current, current.but(**changes, updated=today()))
    write(workspace, shared, {note.path: ("\ufeff" if text.startswith("\ufeff") else "") + str(file)})
    return note.but(**changes, updated=today())


def edit_note_by_hand(workspace: Workspace, note: Memory, open_editor: Callable[[str], None]) -> Stored:
    """Opens a draft of a shared note, so that what is saved is checked too. The author's copy changes with it."""
    shared = workspace.shared
    assert shared
    check_may_share(workspace)
    if workspace.dry_run:
        return Stored(note, "unchanged")
    text = _text(shared.vault, note.path)
    descriptor, draft = tempfile.mkstemp(".md", "memkit-")
    with open(descriptor, "wb") as file:
        file.write(text.encode())
    open_editor(draft)
    try:
        with open(draft, "rb") as saved:
            decode(data := saved.read(), draft)
        if data != text.encode():
            if _text(shared.vault, note.path) != text:
                raise MemkitError(f"{shared.vault.shown(note.path)} has changed meanwhile; edit it again")
            write(workspace, shared, {note.path: data.decode()})
    except MemkitError as error:
        raise MemkitError(f"{error}; your draft is {draft}") from None
    os.remove(draft)
    (edited,) = shared.index.at_paths([note.path])
    before = shared.vault.memory_in(Note(text.removeprefix("\ufeff"), note.path), 0)
    changes = {name: getattr(edited, name) for name in EDITED if getattr(edited, name) != getattr(before, name)}
    with Transaction(workspace) as transaction:
        if note.shared_as and (own := transaction.get(note.id)):
            transaction.update(own, **changes)
    return finish(transaction, [Stored(note.but(**changes), "unchanged" if data == text.encode() else "updated")])[0]
