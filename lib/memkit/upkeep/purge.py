"""Erasing memories and sessions from every place where we wrote them."""

from __future__ import annotations

import json
import os
import re

from ..embedding import prune_vectors
from ..errors import MemkitError, warn
from ..files import remove, write_atomically
from ..history import History
from ..index import words
from ..memory import AWAITING_REVIEW, RETIRED, Memory
from ..project import git_folder
from ..store import Stored, finish
from ..vault.inert import defuse
from ..vault.layout import ID_PART, NOT_MEMORIES, id_part, note_path
from ..writer import Transaction
from .merge import withdraw

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Callable

    from ..workspace import Workspace

PURGED = "[purged]"
MIN_PHRASE = 8  # a shorter text turns up by chance in other sentences, which must stay as they are
TEXT_FILES = (".jsonl", ".json", ".md", ".txt", ".log", ".tmp")


def purge(workspace: Workspace, names: Sequence[str]) -> list[Stored]:
    history = History(workspace)
    if workspace.dry_run:
        return _purge(workspace, names, history)
    with history.sessions.lock():
        return _purge(workspace, names, history)


def _find(workspace: Workspace, name: str) -> Memory:
    """A whole id also names a row of Mem0's that has no note here; the tombstone then removes it."""
    if workspace.settings.get("MEM0_URL") and re.fullmatch(r"m-[0-9a-f]{12}", name) and not workspace.index.get(name):
        from ..remotes.mem0 import Mem0

        if Mem0(workspace.settings).listing(name):
            return Memory(id=name)
    return workspace.find(name, purged=True)


def _purge(workspace: Workspace, names: Sequence[str], history: History) -> list[Stored]:
    # Copies go first: once the note is gone, a second try after a kill would not know what to look for.
    with Transaction(workspace) as transaction:
        memories = [_find(workspace, name) for name in names]
        versions = [version for memory in memories for version in (memory, *workspace.index.notes_of(memory.id))]
        if not workspace.dry_run:
            history.sessions.note_purged(words.stems(text for each in versions for text in (each.text, each.evidence)))
            _erase_from_state(workspace, versions)
            _erase_from_pages(workspace, versions)
        withdraw(transaction, memories)
        _unlink(transaction, versions)
        results = []
        for memory in memories:
            left = any(version.id == memory.id and version.status != "purged" for version in versions)
            if left:
                transaction.purge(memory)
            results.append(Stored(transaction.changed.get(memory.id, memory), "purged" if left else "unchanged"))
    if not workspace.dry_run:
        workspace.index.scrub()
        prune_vectors(workspace)
        if os.path.exists(history.index.path):
            history.index.refresh(everything=True)
            history.index.scrub()
    return finish(transaction, results)


def purge_session(workspace: Workspace, name: str) -> tuple[str, list[Stored]]:
    """Erase a session with its memories that were never confirmed. The others keep their text, and lose its quote."""
    history = History(workspace)
    session = name if name in history.sessions.forgotten() else history.find(name)
    if not workspace.dry_run:
        with history.sessions.lock():
            history.sessions.forget(session)
            for path in _state_files(workspace):
                if os.path.splitext(os.path.basename(path))[0] == session:
                    remove(path)
                elif path.endswith(".log"):
                    _rewrite(path, lambda text: _without_lines(text, [session]))
    with Transaction(workspace) as transaction:
        captured = workspace.index.select_fresh("live AND session = ?", (session,))
        unwanted = [memory.id for memory in captured if memory.status in (*AWAITING_REVIEW, *RETIRED)]
        for memory in captured:
            if memory.id not in unwanted:
                transaction.update(memory, touch=False, evidence="")
    return session, purge(workspace, unwanted)


def out_of_reach(workspace: Workspace, purged: Sequence[Stored]) -> list[str]:
    """The places that may still hold what was purged."""
    places = []
    if workspace.settings.get("MEM0_URL"):
        places.append("Mem0's history of the memory, which only a reset of the server clears")
    elif any(result.memory.mem0_id for result in purged):
        places.append("its row in Mem0, until mem sync runs with MEM0_URL set")
    if git_folder(os.path.realpath(workspace.vault.root)):
        places.append("the vault's git history")
    return [*places, "copies kept by other programs: your agents' transcripts, MemPalace, sync tools and backups"]


def _phrases(memories: Sequence[Memory]) -> list[str]:
    """Longest first, in each spelling that our files use."""
    texts = {text for memory in memories for text in (memory.text, memory.text.rstrip("."), memory.evidence)}
    spellings = {
        spelling
        for text in texts
        if len(text) >= MIN_PHRASE
        for spelling in (
            text,
            " ".join(text.split()),
            defuse(text),
            json.dumps(text)[1:-1],
            json.dumps(text, ensure_ascii=False)[1:-1],
        )
    }
    return sorted(spellings, key=len, reverse=True)


def _mentions(memories: Sequence[Memory]) -> list[str]:
    """How links name these notes, before and after a rename. A file name repeats the text's start, so links go too."""
    names = [note_path(memory)[:-3].rpartition("/")[2] for memory in memories if memory.text]
    starts = [before + name for name in names for before in ("/", "[[")]
    starts += ["-" + part for memory in memories if len(part := id_part(memory.id)) == ID_PART]
    return [
        *(start + end for start in starts for end in ("]]", "|", "#", ".md")),
        *(f"({memory.id})" for memory in memories),
    ]


def _without_lines(text: str, signs: list[str]) -> str:
    return "".join(line for line in text.splitlines(keepends=True) if not any(sign in line for sign in signs))


def _without_phrases(text: str, phrases: list[str]) -> str:
    for phrase in phrases:
        text = text.replace(phrase, PURGED)
    return text


def _state_files(workspace: Workspace) -> list[str]:
    paths = [
        f"{folder}/{name}"
        for folder, _, names in os.walk(workspace.state)
        for name in names
        if name.endswith(TEXT_FILES)
    ]
    return [path for path in paths if path != workspace.stage.path]


def _rewrite(path: str, edit: Callable[[str], str]) -> None:
    if path.endswith(".tmp"):  # left by a kill
        remove(path)
        return
    with open(path, encoding="utf-8", errors="replace", newline="") as file:
        text = file.read()
    if (edited := edit(text)) != text:
        write_atomically(path, edited.encode())


def _erase_from_state(workspace: Workspace, memories: Sequence[Memory]) -> None:
    phrases = _phrases(memories)
    for path in _state_files(workspace):
        if path.endswith(".log"):
            _rewrite(path, lambda text: _without_lines(text, [*phrases, *(memory.id for memory in memories)]))
        elif path.endswith((".json", ".jsonl")):
            _rewrite(path, lambda text: _without_phrases(text, [phrase for phrase in phrases if _is_json_text(phrase)]))
        else:
            _rewrite(path, lambda text: _without_phrases(text, phrases))


def _is_json_text(phrase: str) -> bool:
    """True if it can stand only inside a JSON string, so that replacing it breaks no structure."""
    try:
        return isinstance(json.loads(f'"{phrase}"'), str)
    except ValueError:
        return False


def _erase_from_pages(workspace: Workspace, memories: Sequence[Memory]) -> None:
    """Episodes and generated pages are ours, and quote or link a memory on one line."""
    signs = [*_mentions(memories), *_phrases(memories)]
    types = tuple(f"\ntype: {kind}".encode() for kind in NOT_MEMORIES)

    def edit(data: bytes) -> bytes:
        is_ours = any(kind in data[:500] for kind in types)
        return (
            _without_lines(data.decode(errors="surrogateescape"), signs).encode(errors="surrogateescape")
            if is_ours
            else data
        )

    if not workspace.index.outage:
        for (path,) in workspace.index.rows(
            "SELECT path FROM files WHERE problem = '' AND n NOT IN (SELECT n FROM memories)"
        ):
            workspace.vault.rewrite(path, edit)


def _unlink(transaction: Transaction, memories: Sequence[Memory]) -> None:
    signs, ids = _mentions(memories), {memory.id for memory in memories}
    for other in transaction.index.each("live AND links != ''"):
        if other.id not in ids:
            try:
                other = transaction.changed.get(other.id, other)
                links = tuple(link for link in other.links if not any(sign in link for sign in signs))
                transaction.update(other, touch=False, links=links)
            except MemkitError as error:
                warn(f"{error}; it still links to what was purged")
