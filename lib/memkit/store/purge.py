"""Erasing memories and sessions from every place where we wrote them."""

import os
import re
from collections.abc import Container, Sequence

from ..errors import MemkitError, some_of, warn
from ..index.links import WIKILINK
from ..index.shared import drop_shared_indexes
from ..index.turns import TurnIndex
from ..index.vectors import prune_vectors
from ..memory import AWAITING_REVIEW, RETIRED, Memory, content_key, now
from ..project.git import is_under_git
from ..state.sessions import PURGED, Sessions
from ..state.stored import times_stored
from ..vault.layout import (
    BUILDS_ON,
    EPISODE,
    ID_PART,
    MERGED_INTO,
    NOT_MEMORIES,
    RELATES_TO,
    ROOT,
    SUPERSEDED_BY,
    SUPERSEDES,
    id_part,
    note_path,
)
from ..vault.note import Note
from ..workspace import Workspace
from .erasure import erase_memories, erase_session
from .merge import withdraw
from .results import Stored, finish
from .traces import Eraser, traces_of
from .transaction import Transaction

OWN_RELATIONS = (RELATES_TO, BUILDS_ON, SUPERSEDES, SUPERSEDED_BY, MERGED_INTO, "contradicts")


def _find(workspace: Workspace, name: str) -> Memory:
    """A whole id also names a row of Mem0's that has no note here; the tombstone then removes it."""
    if workspace.is_mirrored and re.fullmatch(r"m-[0-9a-f]{12}", name) and not workspace.index.get(name):
        from ..external.mem0 import Mem0

        if Mem0(workspace.settings).listing(name):
            return Memory(id=name)
    return workspace.find(name, purged=True)


def purge(workspace: Workspace, names: Sequence[str]) -> list[Stored]:
    with workspace.state.lock("sessions"):
        with Transaction(workspace) as transaction:
            memories = [_find(workspace, name) for name in names]
            versions = {memory.id: [memory, *workspace.index.notes_of(memory.id)] for memory in memories}
            traced = [memory.but(traces=traces_of(versions[memory.id]), purged_at=now()) for memory in memories]
            mentions = _mentions([version for each in versions.values() for version in each])
            eraser = Eraser(workspace, traced)
            _erase_copies(transaction, eraser, list(versions), mentions)
            withdraw(transaction, memories)
            _erase_from_notes(transaction, eraser, memories, mentions)
            results = []
            for memory in traced:
                if is_left := any(version.status != "purged" for version in versions[memory.id]):
                    transaction.purge(memory)
                results.append(Stored(transaction.changed.get(memory.id, memory), "purged" if is_left else "unchanged"))
        _scrub(workspace, workspace.index.with_ids(list(versions)))
    for memory in memories:
        _name_those_quoting(workspace, memory, versions)
    return finish(transaction, results)


def _name_those_quoting(workspace: Workspace, memory: Memory, purged: Container[str]) -> None:
    """Another memory is the user's to purge, as an insight that was made from this one."""
    quoting = workspace.index.containing(memory.text.lower().rstrip(".")) if len(memory.text.split()) > 2 else []
    if ids := [other.id for other in quoting if other.id not in purged]:
        warn(f"the text of {memory.id} is also in {some_of(ids, 5)}, which you may want to purge too")


def follow_purges(workspace: Workspace) -> int:
    """Erase from our own files what other machines have purged. Gives how many memories that was."""
    followed, index = set(workspace.state.followed_purges.lines()), workspace.index
    if not (new := [tombstone for tombstone in index.purges() if _entry(tombstone) not in followed]):
        return 0
    with workspace.state.lock("sessions"):
        with Transaction(workspace) as transaction:
            keep_later_stores(transaction, new)
        finish(transaction)
        new = [tombstone for tombstone in index.purges() if _entry(tombstone) not in followed]
        with Transaction(workspace) as transaction:
            _erase_copies(transaction, Eraser(workspace, new), [tombstone.id for tombstone in new], _mentions(new))
        _scrub(workspace, new)
    return len(new)


def keep_later_stores(transaction: Transaction, tombstones: Sequence[Memory]) -> None:
    """What was stored here after another machine's purge is wanted after all, so it goes on under a new id."""
    stored = times_stored(transaction.workspace.state)
    for tombstone in tombstones:
        if tombstone.purged_at and stored.get(tombstone.id, "") > tombstone.purged_at:
            for note in [note for note in transaction.index.notes_of(tombstone.id) if note.text][:1]:
                twin = transaction.index.with_keys([content_key(note.project, note.text)])
                if all(other.id == note.id for other in twin):
                    transaction.add(note.but(id=transaction.free_id(note.id), path="", mem0_id=""))
                transaction.purge(note.but(purged_at=tombstone.purged_at, traces=tombstone.traces))


def _entry(tombstone: Memory) -> str:
    return f"{tombstone.id} {tombstone.purged_at}"


def _scrub(workspace: Workspace, tombstones: Sequence[Memory]) -> None:
    """The last step: deleted rows leave their text in an index's free pages."""
    if not workspace.dry_run:
        workspace.index.scrub()
        prune_vectors(workspace.index)
        drop_shared_indexes(workspace.cache)  # one may hold a memory from before it was taken back
        history = TurnIndex(workspace.cache, Sessions(workspace.state))
        if os.path.exists(history.path):
            history.refresh(everything=True)
            history.scrub()
        followed = workspace.state.followed_purges
        if new := set(map(_entry, tombstones)).difference(followed.lines()):
            followed.append("".join(f"\n{entry}" for entry in sorted(new)))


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
        transaction.write_files(
            {}, [path for path in workspace.index.paths_without_memory() if _is_episode_of(workspace, path, session)]
        )
        unwanted = [memory.id for memory in captured if _is_unwanted(memory, captured)]
        for memory in captured:
            if memory.id not in unwanted:
                transaction.update(memory, touch=False, evidence="")
    return session, purge(workspace, unwanted)


def _is_unwanted(memory: Memory, of_session: Sequence[Memory]) -> bool:
    """One that something from elsewhere superseded had been in use, and stays as the record of what held before."""
    if memory.status == "superseded":
        return any(id_part(other.id) in link for other in of_session for link in memory.links)
    return memory.status in (*AWAITING_REVIEW, *RETIRED)


def _is_episode_of(workspace: Workspace, path: str, session: str) -> bool:
    if workspace.index.outage:
        return False
    header = Note(workspace.vault.read(path)[0].decode("utf-8-sig", "replace"), "").header
    return header.get("type") == EPISODE and header.get("session") == session


def out_of_reach(workspace: Workspace, purged: Sequence[Stored]) -> list[str]:
    """The places that may still hold what was purged."""
    places = []
    if workspace.is_mirrored:
        places.append("Mem0's history of the memory, which only a reset of the server clears")
    elif any(result.memory.mem0_id for result in purged):
        places.append("its row in Mem0, until mem sync runs with MEM0_URL set")
    if is_under_git(os.path.realpath(workspace.vault.root)):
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


def _erase_copies(transaction: Transaction, eraser: Eraser, ids: Sequence[str], mentions: Sequence[str]) -> None:
    """From the state folder, and from episodes and generated pages, which quote and link a memory on one line."""

    def edit(data: bytes) -> bytes:
        text = data.decode(errors="surrogateescape")
        header = Note(text.lstrip("\ufeff"), "").header
        if header.get("type") not in NOT_MEMORIES:
            return data
        lines = (line for line in text.splitlines(keepends=True) if not any(sign in line for sign in mentions))
        project = header.get("project")
        # A line that opens with a link quotes some other memory, which stays.
        kept = (
            eraser.erased(line, project) if line[:2] == "- " and "[[" + ROOT not in line[:20] else line
            for line in lines
        )
        return "".join(kept).encode(errors="surrogateescape")

    if not transaction.workspace.dry_run:
        erase_memories(transaction.workspace.state, eraser, ids)
    if not transaction.index.outage:
        transaction.write_files(dict.fromkeys(transaction.index.paths_without_memory(), edit))


def _erase_from_notes(
    transaction: Transaction, eraser: Eraser, purged: Sequence[Memory], mentions: Sequence[str]
) -> None:
    """Other memories lose their links to these, and their quotes of them. The user's words around a link stay."""
    ids, paths = {memory.id for memory in purged}, {memory.path for memory in purged}

    def unlinked(link: re.Match[str]) -> str:
        path = link[1].strip().removesuffix(".md") + ".md"
        is_another_file = path not in paths and os.path.exists(transaction.vault.absolute(path))
        return PURGED if any(sign in link[0] for sign in mentions) and not is_another_file else link[0]

    emptied = {f"{relation} {PURGED}" for relation in OWN_RELATIONS}
    for indexed in (*transaction.index.with_links(), *transaction.index.captured_or(())):
        other = transaction.changed.get(indexed.id, indexed)
        fields = {name: WIKILINK.sub(unlinked, getattr(other, name)) for name in ("text", "context")}
        links = tuple(new for line in other.links if (new := WIKILINK.sub(unlinked, line)) not in emptied)
        try:
            if other.id not in ids:
                transaction.update(
                    other, touch=False, links=links, evidence=eraser.erased(other.evidence, other.project), **fields
                )
        except MemkitError as error:
            warn(f"{error}; it still names what was purged")
