"""Erases memories and sessions from every place where we wrote them."""

import os
import re
from collections.abc import Container, Mapping, Sequence
from itertools import starmap

from ..errors import MemkitError, some_of, warn
from ..index.links import WIKILINK, Resolver
from ..index.shared import drop_shared_indexes
from ..index.turns import TurnIndex
from ..index.vectors import prune_vectors
from ..memory import AWAITING_REVIEW, HEADER_LISTS, RETIRED, Memory, content_key, now
from ..project.git import is_under_git
from ..relocation import stranded
from ..state.sessions import PURGED, Sessions
from ..state.stored import times_stored
from ..vault import layout
from ..vault.inert import defuse, restore
from ..vault.layout import EPISODE, ID_PART, MERGED_INTO, NOT_MEMORIES, ROOT, SUPERSEDED_BY, id_part, note_path
from ..vault.note import Note
from ..workspace import Workspace
from .erasure import erase_memories, erase_session
from .merge import withdraw
from .phrases import phrases_of
from .repeats import drop_counts
from .results import Stored, finish
from .traces import Eraser, trace_of
from .transaction import Transaction

OWN_RELATIONS = (layout.RELATES_TO, layout.BUILDS_ON, layout.SUPERSEDES, SUPERSEDED_BY, MERGED_INTO, "contradicts")


def _find(workspace: Workspace, name: str) -> Memory:
    """Returns the named memory. A whole id also names a row in Mem0 with no note here, which a tombstone removes."""
    if workspace.is_mirrored and re.fullmatch(r"m-[0-9a-f]{12}", name) and not workspace.index.get(name):
        from ..external.mem0 import Mem0

        if Mem0(workspace.settings).listing(name):
            return Memory(id=name)
    return workspace.find(name, purged=True)


def purge(workspace: Workspace, names: Sequence[str]) -> list[Stored]:
    """Erases these memories and every copy that we made of them, and names the other memories that hold their text."""
    with workspace.state.lock("sessions"):
        with Transaction(workspace) as transaction:
            memories = [_find(workspace, name) for name in names]
            versions = {memory.id: [memory, *workspace.index.notes_of(memory.id)] for memory in memories}
            phrases = phrases_of(workspace, versions)
            unpurged = {name for name, each in versions.items() if any(one.status != "purged" for one in each)}
            traced = [
                _traced(versions[one.id], phrases[one.id]).but(purged_at=now()) if one.id in unpurged else one
                for one in memories
            ]
            mentions = _mentions([version for each in versions.values() for version in each])
            eraser = Eraser(workspace, traced, [phrase for each in phrases.values() for phrase in each])
            _erase_copies(transaction, eraser, list(versions), mentions)
            withdraw(transaction, memories)
            drop_counts(transaction, versions)
            _erase_from_notes(transaction, eraser, memories, mentions)
            results = []
            for memory in traced:
                if memory.id in unpurged:
                    transaction.purge(memory)
                action = "purged" if memory.id in unpurged else "unchanged"
                results.append(Stored(transaction.changed.get(memory.id, memory), action))
        _scrub(workspace, workspace.index.with_ids(list(versions)))
    if eraser:
        _warn_of_holders(transaction, eraser, versions)
    return finish(transaction, results)


def _traced(versions: Sequence[Memory], phrases: Sequence[tuple[str, str]]) -> Memory:
    """Returns a memory with the traces of these phrases, and those that its tombstone has."""
    traces = [*(trace for one in versions for trace in one.traces.split()), *starmap(trace_of, phrases)]
    return versions[0].but(traces=" ".join(dict.fromkeys(filter(None, traces))))


def _warn_of_holders(transaction: Transaction, eraser: Eraser, purged: Container[str]) -> None:
    """Warns of the other memories that hold the purged text, since only the user may change or purge those."""

    def holds_it(memory: Memory) -> bool:
        title = "" if memory.text.startswith(memory.title.rstrip("…")) else memory.title
        items = [item for name in HEADER_LISTS for item in getattr(memory, name)]
        text = "\n".join([memory.text, title, memory.context, memory.extra, memory.path, *items])
        return memory.id not in purged and eraser.erased(text, memory.project if eraser.keys else "") != text

    ours = (transaction.changed.get(memory.id, memory) for memory in transaction.index.each())
    if ids := [memory.id for memory in ours if holds_it(memory)]:
        fix = f"reword each with mem edit, or run mem forget --purge {' '.join(ids)}"
        warn(f"the purged text is also in {some_of(ids, 5)}; {fix}")
    shared = transaction.workspace.shared
    for memory in filter(holds_it, shared.index.each()) if shared else ():
        warn(f"the purged text is also in the shared note {memory.path}; mem share --undo {memory.id} takes it back")


def apply_others_purges(workspace: Workspace) -> int:
    """Erases from our own files what other machines have purged, and returns how many memories that was."""
    if not _unapplied(workspace):
        return 0
    with workspace.state.lock("sessions"):
        with Transaction(workspace) as transaction:
            keep_later_stores(transaction, _unapplied(workspace))
        finish(transaction)
        new = _unapplied(workspace)
        earlier = phrases_of(workspace, {tombstone.id: () for tombstone in new})  # only this machine has these
        eraser = Eraser(workspace, [_traced([tombstone], earlier[tombstone.id]) for tombstone in new])
        with Transaction(workspace) as transaction:
            _erase_copies(transaction, eraser, [tombstone.id for tombstone in new], _mentions(new))
        _scrub(workspace, new)
    return len(new)


def _unapplied(workspace: Workspace) -> list[Memory]:
    """Returns the tombstones whose text has not been erased on this machine."""
    applied = set(workspace.state.applied_purges.lines())
    return [tombstone for tombstone in workspace.index.purges() if _applied_line(tombstone) not in applied]


def keep_later_stores(transaction: Transaction, tombstones: Sequence[Memory]) -> None:
    """Moves to a new id each memory that was stored here after another machine purged it, so that it stays."""
    stored = times_stored(transaction.workspace.state)
    for tombstone in tombstones:
        if tombstone.purged_at and stored.get(tombstone.id, "") > tombstone.purged_at:
            for note in [note for note in transaction.index.notes_of(tombstone.id) if note.text][:1]:
                twin = transaction.index.with_keys([content_key(note.project, note.text)])
                if all(other.id == note.id for other in twin):
                    transaction.add(note.but(id=transaction.free_id(note.id), path="", mem0_id=""))
                transaction.purge(note.but(purged_at=tombstone.purged_at, traces=tombstone.traces))


def _applied_line(tombstone: Memory) -> str:
    return f"{tombstone.id} {tombstone.purged_at}"


def _scrub(workspace: Workspace, tombstones: Sequence[Memory]) -> None:
    """Clears the indexes' free pages, where deleted rows leave their text, and records these purges as applied."""
    if workspace.dry_run:
        return
    workspace.index.scrub()
    prune_vectors(workspace.index)
    drop_shared_indexes(workspace.cache)  # one may hold a memory from before it was taken back
    history = TurnIndex(workspace.cache, Sessions(workspace.state))
    if os.path.exists(history.path):
        history.catch_up(everything=True)
        history.scrub()
    if not workspace.index.outage:  # or the next sync must still erase the vault's episodes and pages
        applied = workspace.state.applied_purges
        applied.add_lines(sorted(set(map(_applied_line, tombstones)).difference(applied.lines())))


def purge_session(workspace: Workspace, name: str) -> tuple[str, list[Stored]]:
    """Erases a session, its saved hand-offs and its unwanted memories. The other memories lose only its quote."""
    sessions = Sessions(workspace.state)
    with workspace.state.lock("sessions"), Transaction(workspace) as transaction:
        handoffs = saved_handoffs(workspace)
        elsewhere = {*handoffs.values(), *([name] if workspace.index.of_session(name) else [])}
        session = sessions.find(name, sessions.forgotten() | elsewhere)
        if not workspace.dry_run:
            sessions.forget(session)
            erase_session(workspace.state, session)
        transaction.write_files({}, [path for path in handoffs if handoffs[path] == session])
        drop_counts(transaction, session=session)
        captured = {memory.id: memory for memory in workspace.index.of_session(session)}
        resolver = Resolver(workspace.index)
        unwanted = [memory.id for memory in captured.values() if _is_unwanted(resolver, memory, captured)]
        for memory in captured.values():
            if memory.id not in unwanted:
                transaction.update(memory, touch=False, evidence="")
    return session, purge(workspace, unwanted)


def _is_unwanted(resolver: Resolver, memory: Memory, of_session: Mapping[str, Memory]) -> bool:
    """Says whether a memory is purged with its session.

    A merged one is, only if the memory that absorbed it is. One that another session superseded had been in use, so it
    stays as the record of what held before.
    """
    successors = {link.relation: link.target for link in resolver.links_of(memory) if link.target}
    if memory.status == "archived" and MERGED_INTO in successors:
        others = {name: other for name, other in of_session.items() if name != memory.id}
        keep = others.get(successors[MERGED_INTO])
        return keep is not None and _is_unwanted(resolver, keep, others)
    if memory.status == "superseded":
        return successors.get(SUPERSEDED_BY) in of_session
    return memory.status in (*AWAITING_REVIEW, *RETIRED)


def saved_handoffs(workspace: Workspace) -> dict[str, str]:
    """Returns the session of each saved hand-off, by its path."""
    paths = [] if workspace.index.outage else workspace.index.paths_without_memory()
    headers = {path: Note(workspace.vault.read(path)[0].decode("utf-8-sig", "replace"), "").header for path in paths}
    return {
        path: one.get("session") for path, one in headers.items() if one.get("type") == EPISODE and one.get("session")
    }


def out_of_reach(workspace: Workspace, purged: Sequence[Stored]) -> list[str]:
    """Returns the places that may still hold what was purged."""
    places = ["the vault's episodes and pages while it is away, so repeat this later"] if workspace.index.outage else []
    if workspace.is_mirrored:
        places.append("Mem0's history of the memory, which only a reset of the server clears")
    elif any(result.memory.mem0_id for result in purged):
        places.append("its row in Mem0, until mem sync runs with MEM0_URL set")
    if any(stranded(workspace.state, workspace.vault.root)):
        places.append("the stage and history of a missing vault, which mem doctor names")
    if is_under_git(os.path.realpath(workspace.vault.root)):
        places.append("the vault's git history")
    return [*places, "copies kept by other programs: your agents' transcripts, MemPalace, sync tools and backups"]


def _mentions(memories: Sequence[Memory]) -> list[str]:
    """Returns the strings by which a link can name these notes. Links are erased since a file name repeats the text."""
    names = [note_path(memory)[:-3].rpartition("/")[2] for memory in memories if memory.text]
    starts = [before + name for name in names for before in ("/", "[[")]
    starts += ["-" + part for memory in memories if len(part := id_part(memory.id)) == ID_PART]
    links = [start + end for start in starts for end in ("]]", "|", "#", ".md")]
    return links + [f"({memory.id})" for memory in memories]


def _erase_copies(transaction: Transaction, eraser: Eraser, ids: Sequence[str], mentions: Sequence[str]) -> None:
    """Erases from the state folder, episodes and generated pages. A line that links a purged memory goes whole."""

    def erased(line: str, project: str) -> str:
        text = restore(line)
        if linked := re.match(rf"(- \[\[{ROOT}/[^|\]]*)(.*)(\s*)", text):  # it quotes another memory
            return line if eraser.erased(linked[2], project) == linked[2] else f"{linked[1]}]]{linked[3]}"
        if not line.startswith(("- ", "branch: ")) or (kept := eraser.erased(text, project, "")) == text:
            return line
        return defuse(kept) if line.startswith("- ") else ""

    def edit(data: bytes) -> bytes:
        text = data.decode(errors="surrogateescape")
        header = Note(text.lstrip("\ufeff"), "").header
        if header.get("type") not in NOT_MEMORIES:
            return data
        lines = (line for line in text.splitlines(keepends=True) if not any(each in line for each in mentions))
        return "".join(erased(line, header.get("project")) for line in lines).encode(errors="surrogateescape")

    if not transaction.index.outage:
        transaction.write_files(dict.fromkeys(transaction.index.paths_without_memory(), edit))
    if not transaction.workspace.dry_run:  # last, since a purge that is repeated after a kill needs the earlier texts
        erase_memories(transaction.workspace.state, eraser, ids)


def _erase_from_notes(
    transaction: Transaction, eraser: Eraser, purged: Sequence[Memory], mentions: Sequence[str]
) -> None:
    """Takes the links to these memories, and the quotes of them, out of all others. Words around a link stay."""
    ids, paths = {memory.id for memory in purged}, {memory.path for memory in purged}

    def unlinked(link: re.Match[str]) -> str:
        path = link[1].strip().removesuffix(".md") + ".md"
        is_another_file = path not in paths and os.path.exists(transaction.vault.absolute(path))
        return PURGED if any(mention in link[0] for mention in mentions) and not is_another_file else link[0]

    emptied = {f"{relation} {PURGED}" for relation in OWN_RELATIONS}
    for indexed in (*transaction.index.with_links(), *transaction.index.captured_or(())):
        other = transaction.changed.get(indexed.id, indexed)
        fields = {name: WIKILINK.sub(unlinked, getattr(other, name)) for name in ("text", "context")}
        links = tuple(new for line in other.links if (new := WIKILINK.sub(unlinked, line)) not in emptied)
        try:
            if other.id not in ids:
                evidence = eraser.erased(other.evidence, other.project, "")
                transaction.update(other, touch=False, links=links, evidence=evidence, **fields)
        except MemkitError as error:
            warn(f"{error}; it still names what was purged")
