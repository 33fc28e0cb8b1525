"""The index of memories: a row for each note and each staged change, kept true to both."""

from __future__ import annotations

import os
from functools import partial

from ..errors import progress
from ..memory import FIELDS, LIST_FIELDS, Memory
from ..vault.folder import stamp
from ..vault.layout import id_part, original_path
from . import freshness, passages
from .database import batches, marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from ..stage.changes import Stage
    from ..vault.folder import Vault
    from .indexer import Indexer

BATCH = 500
COLUMNS = ", ".join(FIELDS)


def from_row(row: Sequence[Any]) -> Memory:
    fields = dict(zip(FIELDS, row))
    for name in LIST_FIELDS:
        fields[name] = tuple(fields[name].split("\n")) if fields[name] else ()
    return Memory(**fields)


def precedence(n: int, memory: Memory) -> tuple[object, ...]:
    """Among rows with one id: a staged change, then a tombstone, then the note rather than its copies."""
    path = memory.path
    named_after_id = path.endswith(f"-{id_part(memory.id)}.md")
    return n > 0, memory.status != "purged", original_path(path) != path, not named_after_id, len(path), path


class NoteIndex(passages.PassageIndex):
    """`memories.n` is the note's `files.n`, or negative for a staged change. One row of each id is `live`.

    A live memory that is recalled has one passage, whose id is its `n` followed by its scope.
    """

    VERSION = 1
    SCHEMA = f"""
        CREATE TABLE folders(path TEXT PRIMARY KEY, stamp INT, problem TEXT);
        CREATE TABLE files(n INTEGER PRIMARY KEY, path TEXT UNIQUE, folder TEXT, stamp INT, inode INT, problem TEXT);
        CREATE INDEX files_by_folder ON files(folder);
        CREATE INDEX unsettled_files ON files(stamp) WHERE stamp = 0;
        CREATE INDEX broken_files ON files(path) WHERE problem != '';
        CREATE TABLE borrowed(n INTEGER PRIMARY KEY, id TEXT);
        CREATE TABLE stage(stamp INT);
        INSERT INTO stage VALUES (0);
        CREATE TABLE scrubbed(tombstones INT);
        INSERT INTO scrubbed VALUES (0);
        CREATE TABLE edition(token INT);
        INSERT INTO edition VALUES (random());
        CREATE TABLE memories(n INTEGER PRIMARY KEY, live INT, key TEXT, {COLUMNS});
        CREATE INDEX memories_by_id ON memories(id);
        CREATE INDEX memories_by_key ON memories(key);
        CREATE INDEX standing_memories ON memories(project, status, importance, updated, id, category, live)
            WHERE live AND (category = 'preference' OR importance = 'critical');
        CREATE INDEX unconfirmed_memories ON memories(updated, id, project, status, live)
            WHERE live AND status = 'unconfirmed';
        CREATE INDEX mirrored_memories ON memories(mem0_id) WHERE mem0_id != '';
        CREATE INDEX shadowed_memories ON memories(id) WHERE NOT live;
        {passages.SCHEMA.format(columns="length INT, text_length INT")}
    """

    def __init__(self, cache: str, vault: Vault, stage: Stage) -> None:
        super().__init__(cache + "/notes.db")
        self.vault, self.stage = vault, stage
        self.outage = ""

    def refill(self) -> None:
        self.refresh()

    def refresh(self, *, everything: bool = False) -> None:
        """Catch up with the vault and the stage. With the vault out of reach, what we knew of it stays."""
        self.outage = self.vault.outage()
        if not self.outage:
            self.attempt(lambda: self._refresh_notes(everything))
        self.refresh_stage()

    def _refresh_notes(self, everything: bool) -> None:
        survey = freshness.Survey(self.db, self.vault, everything=everything)
        if everything:
            due = self.db.execute("SELECT path, stamp FROM files").fetchall()
        else:
            due = freshness.due_for_check(self.db, self.path + ".cursor")
        survey.paths += freshness.changed_files(self.vault, due)
        self.reread(survey.paths)

        def record_folders() -> None:
            for path, state in survey.folders.items():
                self.db.execute("DELETE FROM folders WHERE path = ?", (path,))
                if state:
                    self.db.execute("INSERT INTO folders VALUES (?, ?, ?)", (path, *state))

        if survey.folders:
            self.write(record_folders)

    def refresh_stage(self) -> None:
        def current() -> int:
            try:
                status = os.stat(self.stage.path)
            except (FileNotFoundError, NotADirectoryError):
                return 0
            return stamp(status) ^ hash(status.st_ino)

        def reload() -> None:
            self.db.execute("UPDATE stage SET stamp = ?", (current(),))
            self._indexer().stage(self.stage.load())

        if self.rows("SELECT stamp FROM stage")[0][0] != current():
            self.write(reload)

    def reread(self, paths: Sequence[str]) -> None:
        """Index these notes as they are now, in short transactions so that other commands get their turn."""
        for number, batch in enumerate(batches(paths, BATCH), 1):
            self.write(partial(lambda paths: self._indexer().notes(paths), batch))
            if len(paths) > BATCH:
                progress("indexing", number * BATCH, len(paths))

    def _indexer(self) -> Indexer:
        from .indexer import Indexer

        return Indexer(self)

    def note_own_writes(self, paths: Sequence[str]) -> None:
        """Index what we wrote, and trust the folders that only we changed, so that they need no listing."""
        stamps = [(after, folder, before) for folder, (before, after) in self.vault.own_changes.items()]
        self.vault.own_changes.clear()

        def work() -> None:
            self.reread(paths)
            self.db.executemany("UPDATE folders SET stamp = ? WHERE path = ? AND stamp = ?", stamps)

        if paths:
            self.write(work)

    def edition(self) -> int:
        """Changes whenever a memory does."""
        return int(self.rows("SELECT token FROM edition")[0][0])

    def borrowers(self, memory_id: str) -> list[Memory]:
        """The other memories whose headers hold this id."""
        return self.select("n IN (SELECT n FROM borrowed WHERE id = ?)", (memory_id,))

    def verify(self, memories: Sequence[Memory]) -> bool:
        """True if these memories' notes are as indexed. If not, they are indexed again."""
        paths = [] if self.outage else [memory.path for memory in memories if memory.path]
        sql = "SELECT path, stamp FROM files WHERE stamp != 0 AND path IN ({})"
        known = [row for batch in batches(paths) for row in self.rows(sql.format(marks(batch)), batch)]
        if changed := freshness.changed_files(self.vault, known) if known else []:
            self.reread(changed)
            self.refresh_stage()
        return not changed

    def select(self, where: str = "live", values: Sequence[object] = ()) -> list[Memory]:
        """Memories by an SQL condition on their fields, `live` and `key`. Tombstones have the status "purged"."""
        return [from_row(row) for row in self.rows(f"SELECT {COLUMNS} FROM memories WHERE {where}", values)]

    def select_fresh(self, where: str, values: Sequence[object] = ()) -> list[Memory]:
        memories = self.select(where, values)
        return memories if not memories or self.verify(memories) else self.select(where, values)

    def get(self, memory_id: str) -> Memory | None:
        return next(iter(self.select_fresh("live AND id = ?", (memory_id,))), None)

    def get_many(self, ids: Sequence[str]) -> dict[str, Memory]:
        found = (self.select_fresh(f"live AND id IN ({marks(batch)})", batch) for batch in batches(ids))
        return {memory.id: memory for memories in found for memory in memories}

    def numbered(self, numbers: Sequence[int]) -> dict[int, Memory]:
        rows = self.rows(f"SELECT {COLUMNS}, n FROM memories WHERE n IN ({','.join(map(str, numbers))})")
        return {row[-1]: from_row(row) for row in rows}

    def ids_with_notes(self, ids: Sequence[str]) -> set[str]:
        sql = "SELECT id FROM memories WHERE n > 0 AND id IN ({})"
        return {row[0] for batch in batches(ids) for row in self.rows(sql.format(marks(batch)), batch)}

    def notes_of(self, memory_id: str) -> list[Memory]:
        """Every file in the vault with this id: its tombstone first, then its note, then copies."""
        notes = self.select_fresh("n > 0 AND id = ?", (memory_id,))
        return sorted(notes, key=partial(precedence, 1))

    def each(self, where: str = "live AND status != 'purged'") -> Iterator[Memory]:
        """Like select, a page at a time."""
        last = -(1 << 62)
        while rows := self.rows(
            f"SELECT {COLUMNS}, n FROM memories WHERE n > ? AND {where} ORDER BY n LIMIT 2000", (last,)
        ):
            yield from map(from_row, rows)
            last = rows[-1][-1]

    def problems(self) -> dict[str, str]:
        """What is wrong with each note or folder that could not be read in full."""
        sql = " UNION ALL ".join(
            f"SELECT path, problem FROM {table} WHERE problem != ''" for table in ("folders", "files")
        )
        return dict(self.rows(sql))

    def unread(self) -> bool:
        """True if some note or folder could not be read at all, so that a memory may be in it unseen."""
        files = "SELECT 1 FROM files WHERE problem != '' AND path LIKE '%.md' AND n NOT IN (SELECT n FROM memories)"
        return bool(self.rows(f"SELECT 1 FROM folders WHERE problem != '' UNION ALL {files} LIMIT 1"))

    def copies(self) -> dict[str, str]:
        """Notes that are hidden because another file has their id, as sync conflicts leave them, and that file."""
        sql = """SELECT copy.path, kept.path FROM memories copy JOIN memories kept USING (id)
                 WHERE NOT copy.live AND kept.live AND kept.n > 0"""
        return dict(self.rows(sql))
