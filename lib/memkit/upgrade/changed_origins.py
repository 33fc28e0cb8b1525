"""Turns the `moved` links of release 0.2 into `kept` links, for the migration `project_names` and for old exports.

A move gave a repository only what its old name had by then, since that name may live on, as a template does. Those
memories and sessions get a name of their own, such as "old + new", which both projects keep. So each has all that it
had and none of what the other stores later, and a memory keeps its id and its one note. The result depends only on the
links and the notes, so two machines agree.
"""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from ..errors import MemkitError, warn
from ..files import decode
from ..memory import content_key, in_utc
from ..project.links import KEPT, ProjectLink
from ..state.reflected import Reflected
from ..state.sessions import Sessions
from ..store.projects import write_waiting
from ..store.purge import saved_handoffs
from ..store.transaction import Transaction
from ..transfer.items import PROJECT_LINK, Item
from ..vault.header import quote
from ..vault.note import Note
from ..vault.project_links import fields_of
from ..workspace import Workspace

OLD_KINDS = ("moved", "undone")
FIELDS = ("kind", "one", "other", "clone", "before", "ids", "revision", "time", "private")


class Moves:
    """Works out the new name of each carried memory and session, and collects the `links` that those names need."""

    def __init__(self, rows: Iterable[Mapping[str, Any]]) -> None:
        given = ({name: str(row.get(name) or "") for name in FIELDS} for row in rows if row.get("kind") in OLD_KINDS)
        ordered = sorted(given, key=lambda row: (row["revision"].zfill(10), row["time"], row["kind"]))
        self.by_name: dict[str, list[dict[str, str]]] = {}
        for move in {(row["one"], row["other"], row["clone"]): row for row in ordered}.values():
            if move["kind"] == "moved" and move["one"] and move["other"] and not move["private"]:
                self.by_name.setdefault(move["one"], []).append(move)
        self.links: dict[tuple[str, str], ProjectLink] = {}

    def of_memory(self, project: str, memory_id: str, created: str) -> str:
        moves = self.by_name.get(project, ())
        return self._name(
            project, (move for move in moves if created < move["before"] or memory_id in move["ids"].split())
        )

    def of_session(self, project: str, started: str) -> str:
        moves = self.by_name.get(project, ())
        return self._name(project, (move for move in moves if move["before"] and started <= move["time"]))

    def _name(self, old: str, moves: Iterable[dict[str, str]]) -> str:
        heirs = sorted({move["other"] for move in moves})
        name = " + ".join([old, *heirs])
        for project in (old, *heirs) if heirs else ():
            # A sub-folder's paths start where it lay in the repository, whose own path went to the same project.
            paths = (path for path, its in self.by_name.items() if any(move["other"] == project for move in its))
            top = min((path for path in (project, *paths) if old.startswith(path + "/") and path[0] == "/"), default="")
            folder = old[len(top) + 1 :] if top else ""
            self.links[name, project] = ProjectLink(kind=KEPT, one=name, other=project, folder=folder, source=old)
        return name


def carry(workspace: Workspace, rows: Iterable[Mapping[str, Any]]) -> None:
    """Renames the project of each memory, session and hand-off that these `moved` links carried.

    A link is added before its name is used, so that a kill hides nothing.
    """
    moves = Moves(rows)
    if not moves.by_name:
        return
    _rename_sessions(workspace, moves)
    with Transaction(workspace) as transaction:
        reflected = Reflected(workspace.state)
        keys, known = reflected.keys(), []  # what was reflected on under its old name is not new under its new one
        for memory in list(workspace.index.each()):
            if (name := moves.of_memory(memory.project, memory.id, memory.created)) != memory.project:
                try:
                    transaction.update(memory, touch=False, project=name)
                    if content_key(memory.project, memory.text) in keys:
                        known.append((name, memory.text))
                except MemkitError as error:
                    warn(f"{error}; it stays with {memory.project} alone")
        _add_links(workspace, moves)
        if known:
            reflected.add(Counter(name for name, _ in known), (content_key(*each) for each in known))
        write_waiting(transaction)
        if not workspace.vault.unwritable():
            _rename_handoffs(transaction, moves)
            write_waiting(transaction)
    workspace.recount_projects()


def _add_links(workspace: Workspace, moves: Moves) -> None:
    for link in moves.links.values():
        workspace.projects.links.take(link)


def _rename_sessions(workspace: Workspace, moves: Moves) -> None:
    sessions = Sessions(workspace.state)
    with workspace.state.lock("sessions"):
        for session in sessions.ids():
            turns, status = list(sessions.turns(session)), os.stat(sessions.path(session))
            if old := moves.by_name.keys() & {turn.get("project") for turn in turns}:
                started = min((in_utc(turn["timestamp"]) for turn in turns if turn.get("timestamp")), default="")
                names = {name: moves.of_session(name, started[:19]) for name in old}
                renamed = [
                    {**turn, "project": names[turn["project"]]} if turn.get("project") in old else turn
                    for turn in turns
                ]
                if renamed != turns:
                    _add_links(workspace, moves)
                    sessions.replace(session, renamed)
                    os.utime(sessions.path(session), (status.st_atime, status.st_mtime))  # it may be its only date


def _rename_handoffs(transaction: Transaction, moves: Moves) -> None:
    def renamed(name: str, data: bytes) -> bytes:
        note = Note(decode(data, "it"), "")
        note.header.set("project", quote(name))
        return str(note).encode()

    for path in saved_handoffs(transaction.workspace):
        header = Note(transaction.vault.read(path)[0].decode("utf-8-sig", "replace"), "").header
        if (name := moves.of_session(header.get("project"), header.get("started")[:19])) != header.get("project"):
            _add_links(transaction.workspace, moves)
            transaction.write_files({path: partial(renamed, name)})


def convert_import(items: list[Item]) -> None:
    """Changes the items of an old export or vault as the migration would have changed that vault."""
    old = [item for item in items if item.form == PROJECT_LINK and item.fields.get("kind") in OLD_KINDS]
    moves = Moves(item.fields for item in old)
    for fields in (item.fields for item in items if item.form != PROJECT_LINK):
        if (project := str(fields.get("project"))) in moves.by_name:
            fields["project"] = moves.of_memory(project, str(fields.get("id")), str(fields.get("created")))
    items[:] = [item for item in items if item not in old]
    items[:0] = [Item(old[0].where, {**fields_of(link)}, PROJECT_LINK) for link in moves.links.values()]
