"""Defines the tables of the note index, with a row for each note and each staged change."""

import zlib
from collections.abc import Iterable, Sequence

from ..batches import batches, marks
from ..memory import AWAITING_REVIEW, FIELDS, LIST_FIELDS, Memory
from ..vault.layout import id_part, original_path
from . import passages, triggers
from .database import Row

FILE = "notes.db"
COLUMNS = ", ".join(FIELDS)
AWAITING = f"live AND status IN {AWAITING_REVIEW}"
BUCKETS = 1024  # into which the files of a folder are divided, by `entry`
FROM_A_FILE = "(imported_from != '' OR context GLOB 'From *.md*')"  # 0.1 noted the file in the context


def from_row(row: Row, names: Iterable[str] = FIELDS) -> Memory:
    """Returns a row's memory. Empty fields are left to their defaults, which halves its size."""
    fields = {name: value for name, value in zip(names, row) if value}
    for name in fields.keys() & LIST_FIELDS:
        fields[name] = tuple(fields[name].split("\n"))
    return Memory(**fields)


def to_row(memory: Memory, names: Iterable[str] = FIELDS) -> list[str]:
    return ["\n".join(getattr(memory, name)) if name in LIST_FIELDS else getattr(memory, name) for name in names]


def precedence(n: int, memory: Memory) -> tuple[object, ...]:
    """Returns a sort key for rows with one id: a staged change, a tombstone, the note, and then its copies."""
    path = memory.path
    named_after_id = path.endswith(f"-{id_part(memory.id)}.md")
    return n > 0, memory.status != "purged", original_path(path) != path, not named_after_id, len(path), path


class NoteTables(passages.PassageIndex):
    """Holds the tables. `memories.n` is the note's `files.n`, or negative for a staged change.

    One row of each id is `live`. A live memory that is recalled has one passage, whose id is its `n` followed by its
    scope. `revision` changes whenever a memory does. A note in `reused_ids` has another memory's id in its header, so
    it gets an id from its path. `files.entry` is a checksum of a file's name and inode, which a listing provides.
    """

    VERSION = zlib.crc32(f"18 {COLUMNS}".encode()) >> 1  # so that a new field rebuilds it too
    SCHEMA = f"""
        CREATE TABLE folders(path TEXT PRIMARY KEY, stat_digest INT, problem TEXT);
        CREATE TABLE files(
            n INTEGER PRIMARY KEY, path TEXT UNIQUE, folder TEXT,
            stat_digest INT, entry INT, problem TEXT, modified REAL
        );
        CREATE INDEX files_by_time ON files(modified);
        CREATE INDEX files_by_folder ON files(folder, entry % {BUCKETS}, entry);
        CREATE INDEX fresh_files ON files(stat_digest) WHERE stat_digest = 0;
        CREATE INDEX broken_files ON files(path) WHERE problem != '';
        CREATE TABLE reused_ids(n INTEGER PRIMARY KEY, id TEXT);
        CREATE TABLE stage(stat_digest INT);
        INSERT INTO stage VALUES (0);
        CREATE TABLE revision(token INT);
        INSERT INTO revision VALUES (random());
        CREATE TABLE memories(n INTEGER PRIMARY KEY, live INT, key TEXT, {COLUMNS});
        CREATE INDEX memories_by_id ON memories(id);
        CREATE INDEX memories_by_creation ON memories(project, created, id);
        CREATE INDEX memories_by_key ON memories(key);
        CREATE INDEX standing_memories ON memories(project, status, importance, updated, id, category, source, live)
            WHERE live AND (category = 'preference' OR importance = 'critical');
        CREATE INDEX memories_by_weight ON memories(
            project, (source = 'import'), importance, updated, status, category, source, live
        ) WHERE live;
        CREATE INDEX unconfirmed_memories ON memories(updated, id, project, status, live)
            WHERE live AND status = 'unconfirmed';
        CREATE INDEX awaiting_memories ON memories(project, status, live) WHERE {AWAITING};
        CREATE INDEX memories_by_date ON memories(updated, n, project, status, live) WHERE live;
        CREATE INDEX linking_memories ON memories(links, live) WHERE links != '';
        CREATE INDEX mirrored_memories ON memories(mem0_id) WHERE mem0_id != '';
        CREATE INDEX expiring_memories ON memories(expires) WHERE expires != '';
        CREATE INDEX muted_memories ON memories(project) WHERE status = 'muted';
        CREATE INDEX imported_memories ON memories(project, imported_from) WHERE {FROM_A_FILE};
        CREATE INDEX shared_copies ON memories(shared_as, project, id, status, live) WHERE shared_as != '';
        CREATE INDEX captured_memories ON memories(project) WHERE evidence != '' AND category != 'preference';
        CREATE INDEX tombstones ON memories(id) WHERE status = 'purged';
        CREATE INDEX shadowed_memories ON memories(id) WHERE NOT live;
        {triggers.SCHEMA};
        {passages.SCHEMA.format(columns="length INT, text_length INT")}
    """

    def select(self, where: str = "live", values: Sequence[object] = ()) -> list[Memory]:
        """Returns the memories that meet an SQL condition on their fields, `live` and `key`."""
        return [from_row(row) for row in self.rows(f"SELECT {COLUMNS} FROM memories WHERE {where}", values)]

    def numbered(self, numbers: Sequence[int]) -> dict[int, Memory]:
        rows = self.rows(f"SELECT {COLUMNS}, n FROM memories WHERE n IN ({','.join(map(str, numbers))})")
        return {row[-1]: from_row(row) for row in rows}

    def ids_with_notes(self, ids: Sequence[str]) -> set[str]:
        sql = "SELECT id FROM memories WHERE n > 0 AND id IN ({})"
        return {row[0] for batch in batches(ids) for row in self.rows(sql.format(marks(batch)), batch)}
