"""Erasing memories and sessions from every place where we wrote them."""

import os
import re
from collections.abc import Sequence

from ..errors import MemkitError, warn
from ..index import words
from ..index.turns import TurnIndex
from ..index.vectors import prune_vectors
from ..memory import AWAITING_REVIEW, RETIRED, Memory
from ..project import git_folder
from ..state.sessions import Sessions
from ..vault.layout import ID_PART, NOT_MEMORIES, id_part, note_path
from ..workspace import Workspace
from .erasure import erase_memories, erase_session, phrases_of, without_lines
from .merge import withdraw
from .results import Stored, finish
from .transaction import Transaction


def _find(workspace: Workspace, name: str) -> Memory:
    """A whole id also names a row of Mem0's that has no note here; the tombstone then removes it."""
    if workspace.is_mirrored and re.fullmatch(r"m-[0-9a-f]{12}", name) and not workspace.index.get(name):
        from ..external.mem0 import Mem0

        if Mem0(workspace.settings).listing(name):
            return Memory(id=name)
    return workspace.find(name, purged=True)


def purge(workspace: Workspace, names: Sequence[str]) -> list[Stored]:
    with workspace.state.lock("sessions"):
        return _purge(workspace, names, Sessions(workspace.state))


def _purge(workspace: Workspace, names: Sequence[str], sessions: Sessions) -> list[Stored]:
    # Copies go first: once the note is gone, a second try after a kill would not know what to look for.
    with Transaction(workspace) as transaction:
        memories = [_find(workspace, name) for name in names]
        versions = [version for memory in memories for version in (memory, *workspace.index.notes_of(memory.id))]
        if not workspace.dry_run:
            sessions.note_purged(words.stems(text for each in versions for text in (each.text, each.evidence)))
            erase_memories(workspace.state, versions)
            _erase_from_pages(transaction, versions)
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
        prune_vectors(workspace.index)
        history = TurnIndex(workspace.cache, sessions)
        if os.path.exists(history.path):
            history.refresh(everything=True)
            history.scrub()
    return finish(transaction, results)


def purge_session(workspace: Workspace, name: str) -> tuple[str, list[Stored]]:
    """Erase a session with its memories that were never confirmed. The others keep their text, and lose its quote."""
    sessions = Sessions(workspace.state)
    session = name if name in sessions.forgotten() else sessions.find(name)
    if not workspace.dry_run:
        with workspace.state.lock("sessions"):
            sessions.forget(session)
            erase_session(workspace.state, session)
    with Transaction(workspace) as transaction:
        captured = workspace.index.of_session(session)
        unwanted = [memory.id for memory in captured if memory.status in (*AWAITING_REVIEW, *RETIRED)]
        for memory in captured:
            if memory.id not in unwanted:
                transaction.update(memory, touch=False, evidence="")
    return session, purge(workspace, unwanted)


def out_of_reach(workspace: Workspace, purged: Sequence[Stored]) -> list[str]:
    """The places that may still hold what was purged."""
    places = []
    if workspace.is_mirrored:
        places.append("Mem0's history of the memory, which only a reset of the server clears")
    elif any(result.memory.mem0_id for result in purged):
        places.append("its row in Mem0, until mem sync runs with MEM0_URL set")
    if git_folder(os.path.realpath(workspace.vault.root)):
        places.append("the vault's git history")
    return [*places, "copies kept by other programs: your agents' transcripts, MemPalace, sync tools and backups"]


def _mentions(memories: Sequence[Memory]) -> list[str]:
    """How links name these notes, before and after a rename. A file name repeats the text's start, so links go too."""
    names = [note_path(memory)[:-3].rpartition("/")[2] for memory in memories if memory.text]
    starts = [before + name for name in names for before in ("/", "[[")]
    starts += ["-" + part for memory in memories if len(part := id_part(memory.id)) == ID_PART]
    return [
        *(start + end for start in starts for end in ("]]", "|", "#", ".md")),
        *(f"({memory.id})" for memory in memories),
    ]


def _erase_from_pages(transaction: Transaction, memories: Sequence[Memory]) -> None:
    """Episodes and generated pages are ours, and quote or link a memory on one line."""
    signs = [*_mentions(memories), *phrases_of(memories)]
    types = tuple(f"\ntype: {kind}".encode() for kind in NOT_MEMORIES)

    def edit(data: bytes) -> bytes:
        is_ours = any(kind in data[:500] for kind in types)
        return (
            without_lines(data.decode(errors="surrogateescape"), signs).encode(errors="surrogateescape")
            if is_ours
            else data
        )

    if not transaction.index.outage:
        transaction.write_files(dict.fromkeys(transaction.index.paths_without_memory(), edit))


def _unlink(transaction: Transaction, memories: Sequence[Memory]) -> None:
    signs, ids = _mentions(memories), {memory.id for memory in memories}
    for other in transaction.index.with_links():
        if other.id not in ids:
            try:
                other = transaction.changed.get(other.id, other)
                links = tuple(link for link in other.links if not any(sign in link for sign in signs))
                transaction.update(other, touch=False, links=links)
            except MemkitError as error:
                warn(f"{error}; it still links to what was purged")
