"""The index of memories: a row for each note and each staged change, kept true to both."""

from __future__ import annotations

import os
from functools import partial

from ..errors import MemkitError, describe, progress
from ..files import decode
from ..memory import FIELDS, LIST_FIELDS, Memory, content_key
from ..vault.folder import settled_stamp, stamp
from ..vault.layout import original_path
from . import freshness, passages, words
from .database import batches, marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from ..stage.changes import Stage
    from ..vault.folder import Vault

BATCH = 500
COLUMNS = ", ".join(FIELDS)
TEXT_FIELDS = FIELDS[: -len(LIST_FIELDS)]


def from_row(row: Sequence[Any]) -> Memory:
    fields = dict(zip(FIELDS, row))
    for name in LIST_FIELDS:
        fields[name] = tuple(fields[name].split("\n")) if fields[name] else ()
    return Memory(**fields)


def _other_words(memory: Memory) -> str:
    repeats_text = " ".join(memory.text[:400].split()).startswith(memory.title.rstrip("…"))
    return " ".join(("" if repeats_text else memory.title, memory.cues, *memory.tags, memory.context, memory.extra))


def _precedence(row: tuple[int, str, str]) -> tuple[object, ...]:
    """Among rows with one id: a staged change, then a tombstone, then the note rather than its copies."""
    n, path, status = row
    return n > 0, status != "purged", original_path(path) != path, len(path), path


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
        CREATE TABLE stage(stamp INT);
        INSERT INTO stage VALUES (0);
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
        self._added: dict[int, Memory] = {}  # since the last _settle

    def refill(self) -> None:
        self._added.clear()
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
            ids = [self._drop(n) for (n,) in self.db.execute("SELECT n FROM memories WHERE n < 0").fetchall()]
            for number, change in enumerate(self.stage.load().values(), 1):
                ids.append(self._put(-number, change.after, change.key))
            self._settle(ids)

        if self.rows("SELECT stamp FROM stage")[0][0] != current():
            self.write(reload)

    def reread(self, paths: Sequence[str]) -> None:
        """Index these notes as they are now, in short transactions so that other commands get their turn."""
        for number, batch in enumerate(batches(paths, BATCH), 1):
            self.write(partial(self._reread_batch, batch))
            if len(paths) > BATCH:
                progress("indexing", number * BATCH, len(paths))

    def _reread_batch(self, paths: Sequence[str]) -> None:
        self._settle([memory_id for path in dict.fromkeys(paths) for memory_id in self._reread(path)])

    def note_own_writes(self, paths: Sequence[str]) -> None:
        """Index what we wrote, and trust the folders that only we changed, so that they need no listing."""
        stamps = [(after, folder, before) for folder, (before, after) in self.vault.own_changes.items()]
        self.vault.own_changes.clear()

        def work() -> None:
            self.reread(paths)
            self.db.executemany("UPDATE folders SET stamp = ? WHERE path = ? AND stamp = ?", stamps)

        if paths:
            self.write(work)

    def _reread(self, path: str) -> list[str]:
        """Returns the ids that it touched."""
        from ..vault.note import Note

        folder, _, name = path.rpartition("/")
        row = self.db.execute("SELECT n, stamp, inode, problem FROM files WHERE path = ?", (path,)).fetchone()
        memory, key, stale = None, "", True
        try:
            data, status = self.vault.read(path)
            state: tuple[int, int, str] = (settled_stamp(status), status.st_ino & 0x7FFFFFFFFFFFFFFF, "")
            if row and state[0] and row[1:3] == state[:2]:
                return []  # another process got here first
            try:
                note = Note(decode(data, "it"), path)
            except MemkitError as error:
                note = Note("" if b"\0" in data else data.decode("utf-8-sig", "replace"), path)
                note.problem = str(error)
            memory, key = note.memory(status.st_mtime), note.header.get("key")
            state = (*state[:2], note.problem)
        except (FileNotFoundError, NotADirectoryError):
            if not os.path.exists(self.vault.absolute(f"{folder}/.{name}.icloud")):
                self.db.execute("DELETE FROM files WHERE path = ?", (path,))
                return [self._drop(row[0])] if row else []
            state, stale = (0, 0, "iCloud has evicted it; download it"), False
        except MemkitError as error:
            status = os.lstat(self.vault.absolute(path))
            state = (settled_stamp(status), status.st_ino & 0x7FFFFFFFFFFFFFFF, str(error))
        except OSError as error:  # unreadable is not deleted: what we knew of it stays
            state, stale = (0, 0, describe(error).removeprefix(self.vault.absolute(path) + ": ")), False
        if row:
            self.db.execute("UPDATE files SET stamp = ?, inode = ?, problem = ? WHERE n = ?", (*state, row[0]))
            n = row[0]
        else:
            n = self.db.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?)", (path, folder, *state)).lastrowid
        return [self._drop(n) if row and stale else "", self._put(n, memory, key) if memory else ""]

    def _put(self, n: int, memory: Memory, key: str) -> str:
        key = content_key(memory.project, memory.text) if memory.text else key
        values = [n, 1, key, *(getattr(memory, name) for name in TEXT_FIELDS)]
        values += ("\n".join(getattr(memory, name)) for name in LIST_FIELDS)
        self.db.execute(f"INSERT INTO memories VALUES ({marks(values)})", values)
        self._added[n] = memory
        return memory.id

    def _drop(self, n: int) -> str:
        row = self.db.execute("SELECT id FROM memories WHERE n = ?", (n,)).fetchone()
        self.db.execute("DELETE FROM memories WHERE n = ?", (n,))
        passages.remove(self.db, n, 0)
        self._added.pop(n, None)
        return str(row[0]) if row else ""

    def _settle(self, ids: list[str]) -> None:
        """Choose the live row of each of these ids, and make the new live rows searchable."""
        added, self._added = self._added, {}
        if any(ids):
            self.db.execute("UPDATE edition SET token = random()")  # tells what is derived from us to look again
        for batch in batches(ids):
            unsettled = (
                f"SELECT id FROM memories WHERE id IN ({marks(batch)}) GROUP BY id HAVING count(*) > 1 OR NOT min(live)"
            )
            for (memory_id,) in self.db.execute(unsettled, batch).fetchall():
                rows = self.db.execute("SELECT n, path, status FROM memories WHERE id = ?", (memory_id,)).fetchall()
                for n, _, _ in rows:
                    passages.remove(self.db, n, 0)
                    added.pop(n, None)
                live = min(rows, key=_precedence)[0]
                self.db.execute("UPDATE memories SET live = n = ? WHERE id = ?", (live, memory_id))
                added[live] = self.select("n = ?", (live,))[0]
        recalled = [(n, memory) for n, memory in sorted(added.items()) if memory.recallable]
        stems = words.stems(text for _, memory in recalled for text in (memory.text, _other_words(memory)))
        scopes = {
            project: passages.scope_id(self.db, project) for project in {memory.project for _, memory in recalled}
        }
        passages.add(
            self.db,
            [
                (n << passages.SHIFT | scopes[memory.project], text + rest, len(text) + len(rest), len(text))
                for (n, memory), text, rest in zip(recalled, stems[::2], stems[1::2])
            ],
            0,
        )

    def verify(self, memories: Sequence[Memory]) -> bool:
        """True if these memories' notes are as indexed. If not, they are indexed again."""
        paths = [] if self.outage else [memory.path for memory in memories if memory.path]
        sql = "SELECT path, stamp FROM files WHERE stamp != 0 AND path IN ({})"
        known = [row for batch in batches(paths) for row in self.rows(sql.format(marks(batch)), batch)]
        if changed := freshness.changed_files(self.vault, known) if known else []:
            self.reread(changed)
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
        return sorted(notes, key=lambda note: _precedence((1, note.path, note.status)))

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
        files = "SELECT 1 FROM files WHERE problem != '' AND n NOT IN (SELECT n FROM memories)"
        return bool(self.rows(f"SELECT 1 FROM folders WHERE problem != '' UNION ALL {files} LIMIT 1"))

    def copies(self) -> dict[str, str]:
        """Notes that are hidden because another file has their id, as sync conflicts leave them, and that file."""
        sql = """SELECT copy.path, kept.path FROM memories copy JOIN memories kept USING (id)
                 WHERE NOT copy.live AND kept.live AND kept.n > 0"""
        return dict(self.rows(sql))
