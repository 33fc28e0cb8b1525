"""Shares a memory with the team as a note in its repository, and takes it back.

The author keeps the memory in the vault, where its `shared_as` holds the id of that note.
"""

from __future__ import annotations

import getpass
from collections.abc import Callable, Sequence
from contextlib import suppress

from ..errors import MemkitError, warn
from ..external import git
from ..index.shared import has_words_of
from ..memory import AWAITING_REVIEW, SHARED, SHARED_ID, Memory, content_key, is_same_text, make_id, unite_field
from ..secrets import clean, redact
from ..vault.layout import slug
from ..vault.note import render
from ..vault.shared import PERSONAL
from ..workspace import SharedStore, Workspace
from .muting import mute_marks
from .removal import name_ending, removal_test
from .results import Stored, finish
from .shared_notes import EDITED, is_of_repository, write
from .transaction import NOT_IMPORTED, Transaction


def _repository(workspace: Workspace) -> SharedStore:
    """Returns this repository's shared notes, freshly indexed, even if there are none yet or too many."""
    if not workspace.checkout:
        raise MemkitError("this folder is in no git repository; run mem share in the memory's own")
    workspace.shared = shared = SharedStore(workspace)
    write(workspace, shared, {})  # which refuses at once if nothing may be written
    shared.index.refresh(everything=True)
    return shared


def _author(workspace: Workspace) -> str:
    with suppress(MemkitError):  # git is not installed
        if name := git.ask(workspace.checkout, "config", "user.name"):
            return " ".join(clean(name).split())
    with suppress(KeyError, OSError):  # a user with no name, as in a container
        return getpass.getuser()
    raise MemkitError("a shared note names its author; set that with git config user.name")


def _why_unsharable(workspace: Workspace, memory: Memory) -> str:
    if not memory.project:
        return f"it is global, and so your own; mem edit {memory.id} --project . gives it to this project"
    if memory.project not in workspace.projects.current().names:
        return f"it belongs to {memory.project}; run mem share in that repository"
    if memory.status in AWAITING_REVIEW:
        return f"it is {memory.status}; confirm it with mem review first"
    if not memory.recallable:
        return f"it is {memory.status}; mem restore {memory.id} brings it back"
    if reason := workspace.vault.unwritable() or workspace.index.problems().get(memory.path):
        return reason
    written = workspace.vault.read(memory.path)[0].decode(errors="replace") if memory.path else ""
    return f"it holds a secret; reword it with mem edit {memory.id}" if redact(written) != written else ""


def _note_for(shared: SharedStore, memory: Memory, author: str, is_removed: Callable[[str], bool]) -> Memory:
    """Returns the note that shares a memory, which may exist already. Links are left out, being to private notes."""
    note = memory.but(
        **PERSONAL,
        id=memory.shared_as or memory.id,
        links=(),
        project="" if memory.project.startswith("/") else memory.project,
        paths=tuple(path for path in memory.paths if is_of_repository(shared.vault, path)),
        author=author,
    )
    # Under an id that the team has removed before, the author's copy would retire again at once.
    while (twin := shared.index.get(note.id)) or is_removed(note.id):
        if twin and twin.path.endswith(name_ending(note.id)) and not is_removed(note.id):
            with suppress(MemkitError):  # one that is past the limits is refused when it is written
                if all(getattr(twin, name) == getattr(shared.vault.admitted(note), name) for name in EDITED):
                    return twin
        note = note.but(id=make_id(note.id, "salt"))
    # Files that differ have different names, so that even two people who share one memory merge cleanly.
    name = f"{slug(note.title, 55) or 'memory'}-{make_id(render(note))[-4:]}{name_ending(note.id)}"
    return note.but(path=f"{SHARED}/{name}")


def share(workspace: Workspace, names: Sequence[str]) -> list[Stored]:
    """Shares all of these memories, or none."""
    shared, results, files = _repository(workspace), [], {}
    author, is_removed = _author(workspace), removal_test(workspace.checkout)
    with Transaction(workspace) as transaction:
        for memory in {one.id: one for one in (workspace.find(name, or_shared=True) for name in names)}.values():
            if reason := not memory.is_shared and _why_unsharable(workspace, memory):
                raise MemkitError(f"{memory.id} was not shared{', nor any other' if names[1:] else ''}: {reason}")
            if note := workspace.shared_note(memory):
                results.append(Stored(note, "unchanged"))
                continue
            note = _note_for(shared, memory, author, is_removed)
            files.update({} if shared.index.get(note.id) else {note.path: render(note)})
            transaction.update(memory, touch=False, shared_as=note.id)
            if memory.imported_from:  # it now goes with the shared note, and no longer with the file that it came from
                transaction.update(memory, touch=False, **NOT_IMPORTED)
            results.append(Stored(note.but(id=memory.id, project=memory.project), "shared"))
        write(workspace, shared, files)
    finish(transaction)
    workspace.note_checkout()
    if git.ask(workspace.checkout, "check-ignore", results[0].memory.path):
        warn(f"git ignores {SHARED}/, so nobody else will get it; take it out of the ignore list")
    return results


def _adopt(transaction: Transaction, shared: SharedStore, note: Memory, own: Memory | None) -> Memory:
    """Makes the person's own copy say what the note now says. A wording that this replaces is archived."""
    own = own or transaction.with_text([note.project], note.text)
    if not own or own.status == "purged":
        return transaction.add(note.but(id=transaction.free_id(note.id), path="", author="", shared_as=note.id))
    fields = {name: getattr(note, name) for name in EDITED}
    private = [path for path in own.paths if not is_of_repository(shared.vault, path)]
    if own.importance == "critical" and has_words_of(note, own):
        fields["importance"] = own.importance
    if not is_same_text(own.text, note.text):
        old_id = transaction.free_id(content_key(own.project, own.text))
        transaction.add(own.but(id=old_id, path="", mem0_id="", shared_as="", status="archived"))
    fields.update(paths=unite_field("paths", note.paths, private), updated=max(own.updated, note.updated))
    fields.update({"status": own.status} if own.status == "superseded" else {})
    return transaction.update(
        own, touch=False, **(fields if own.shared_as else {"status": note.status}), shared_as=note.id
    )


def _note_to_take(workspace: Workspace, shared: SharedStore, memory: Memory) -> Memory | None:
    """Returns the shared note that a memory is, was shared as, or hides by having its id and text."""
    if memory.is_shared:
        return shared.index.get(memory.id) or shared.index.get(memory.id.removesuffix(SHARED_ID))
    if memory.shared_as and memory.project not in ("", *workspace.projects.current().names):
        raise MemkitError(f"{memory.id} belongs to {memory.project}; run mem share --undo in that repository")
    for path, problem in shared.index.problems().items():
        if memory.shared_as and path.endswith(name_ending(memory.shared_as)):
            raise MemkitError(f"{memory.id} was not taken back: {shared.vault.shown(path)}: {problem}")
    note = shared.index.get(memory.shared_as or memory.id)
    return note if note and (memory.shared_as or note.text == memory.text) else None


def take_back(workspace: Workspace, names: Sequence[str]) -> list[Stored]:
    """Removes shared notes from the work tree, and leaves each as an ordinary memory in the vault."""
    shared, copies = _repository(workspace), []
    with Transaction(workspace) as transaction:
        if reason := workspace.vault.unwritable():
            raise MemkitError(f"nothing was taken back: {reason}")
        for memory in {one.id: one for one in (workspace.find(name, or_shared=True) for name in names)}.values():
            if note := _note_to_take(workspace, shared, memory):
                memory = _adopt(transaction, shared, note, None if memory.is_shared else memory)
                transaction.write_files({}, mute_marks(workspace, note.id, workspace.project()))
            elif memory.shared_as:
                warn(f"the note of {memory.id} is not in this work tree; delete it on any branch that has it")
            copies.append(memory)
    # `shared_as` is cleared last, so that after a kill the same command still finds the note.
    with Transaction(workspace) as transaction:
        notes = [note for own in copies if own.shared_as for note in shared.index.notes_of(own.shared_as)]
        write(workspace, shared, {}, [note.path for note in notes])
        for own in copies:
            transaction.update(transaction.get(own.id) or own, touch=False, shared_as="")
    results = [Stored(own, "unshared" if own.shared_as else "unchanged") for own in copies]
    return finish(transaction, results)


def check_may_purge(workspace: Workspace, names: Sequence[str]) -> None:
    """Refuses to purge the author's copy of a note that is here, since its text would still be recalled."""
    for name in names:
        try:
            own = workspace.find(name)
        except MemkitError:  # the purge itself says what is wrong with a name
            continue
        if workspace.shared_note(own):
            fix = f"mem share --undo {own.id} takes it out first"
            raise MemkitError(f"{own.id} is shared through the repository; {fix}")
        if own.shared_as:
            warn(f"{own.id} was shared, and a purge does not reach its note on other branches or in git's history")
