"""Writes notes and staged changes into the note index, within one of its transactions."""

import os
import zlib
from collections.abc import Sequence
from functools import partial

from ..batches import batches, marks
from ..errors import MemkitError, describe
from ..files import decode
from ..memory import FIELDS, Memory, content_key, make_id
from ..state.stage import Change
from ..vault.copies import is_copy, is_purged
from ..vault.folder import Vault, is_evicted, settled_stat_digest
from ..vault.note import Note
from . import passages, triggers, words
from .tables import NoteTables, precedence, to_row

SEARCHED = [name for name, field in FIELDS.items() if field.searched]


def _other_words(memory: Memory) -> str:
    repeats_text = " ".join(memory.text[:400].split()).startswith(memory.title.rstrip("…"))
    return " ".join(["" if repeats_text else memory.title, *to_row(memory, SEARCHED)])


class Indexer:
    def __init__(self, index: NoteTables, vault: Vault) -> None:
        self.index, self.db, self.vault = index, index.db, vault
        self._added: dict[int, Memory] = {}  # not yet searchable

    def notes(self, paths: Sequence[str], *, download: bool) -> None:
        ids = [memory_id for path in dict.fromkeys(paths) for memory_id in self._reread(path, download)]
        self._make_searchable(ids)
        if any(ids) and self.db.execute("SELECT 1 FROM memories WHERE n < 0").fetchone():
            self.db.execute("UPDATE stage SET stat_digest = 1")  # staged edits are shown on top of their notes

    def stage(self, changes: dict[str, Change]) -> None:
        ids = [self._drop(n) for (n,) in self.db.execute("SELECT n FROM memories WHERE n < 0").fetchall()]
        written = self.index.ids_with_notes(list(changes))
        for number, (memory_id, change) in enumerate(changes.items(), 1):
            memory = change.after
            if change.before and memory_id in written:
                note = min(self.index.select("n > 0 AND id = ?", (memory_id,)), key=partial(precedence, 1))
                memory = change.applied_to(note) if note.text else note
            ids.append(self._put(-number, memory, change.key))
        self._make_searchable(ids)

    def _reread(self, path: str, download: bool) -> list[str]:
        """Returns the ids that it touched."""
        folder, _, name = path.rpartition("/")
        row = self.db.execute(
            "SELECT n, stat_digest, entry, problem, modified FROM files WHERE path = ?", (path,)
        ).fetchone()
        memory, key, stale, modified = None, "", True, row and row[4]
        try:
            if not download and is_evicted(status := os.lstat(self.vault.absolute(path))):
                if status.st_mtime != modified or row[3]:
                    raise OSError("iCloud has evicted it; mem sync downloads it")
                self.db.execute("UPDATE files SET stat_digest = ? WHERE n = ?", (settled_stat_digest(status), row[0]))
                return []
            data, status = self.vault.read(path)
            state: tuple[int, int, str] = (settled_stat_digest(status), self._entry(path, status), "")
            if row and state[0] and row[1:3] == state[:2]:
                return []  # another process got here first
            try:
                note = Note(decode(data, "it"), path)
            except MemkitError as error:
                note = Note("" if b"\0" in data else data.decode("utf-8-sig", "replace"), path)
                note.problem = str(error)
            memory, key = self.vault.memory_in(note, status.st_mtime), note.header.get("key")
            state, modified = (*state[:2], note.problem), status.st_mtime
        except (FileNotFoundError, NotADirectoryError):
            if not os.path.exists(self.vault.absolute(f"{folder}/.{name}.icloud")):
                self.db.execute("DELETE FROM files WHERE path = ?", (path,))
                return [self._drop(row[0])] if row else []
            state, stale = (0, 0, "iCloud has evicted it; download it"), False
        except MemkitError as error:
            status = os.lstat(self.vault.absolute(path))
            state = (settled_stat_digest(status), self._entry(path, status), str(error))
        except OSError as error:  # unreadable is not deleted: what we knew of it stays
            state, stale = (0, 0, describe(error).removeprefix(self.vault.absolute(path) + ": ")), False
        if row:
            n = row[0]
            self.db.execute(
                "UPDATE files SET (stat_digest, entry, problem, modified) = (?, ?, ?, ?) WHERE n = ?",
                (*state, modified, n),
            )
        else:
            values = (path, folder, *state, modified)
            n = self.db.execute(f"INSERT INTO files VALUES (NULL, {marks(values)})", values).lastrowid
        return [self._drop(n) if row and stale else "", self._put(n, memory, key) if memory else ""]

    def _entry(self, path: str, status: os.stat_result) -> int:
        return zlib.crc32(os.fsencode(os.path.basename(self.vault.absolute(path))), status.st_ino)

    def _put(self, n: int, memory: Memory, key: str) -> str:
        key = content_key(memory.project, memory.text) if memory.text else key
        values = [n, 1, key, *to_row(memory)]
        self.db.execute(f"INSERT INTO memories VALUES ({marks(values)})", values)
        self._added[n] = memory
        return memory.id

    def _drop(self, n: int) -> str:
        row = self.db.execute("SELECT id FROM memories WHERE n = ?", (n,)).fetchone()
        self.db.execute("DELETE FROM memories WHERE n = ?", (n,))
        self.db.execute("DELETE FROM reused_ids WHERE n = ?", (n,))
        passages.remove(self.db, n, 0)
        triggers.remove(self.db, n)
        self._added.pop(n, None)
        return str(row[0]) if row else ""

    def _make_searchable(self, ids: list[str]) -> None:
        """Choose the live row of each of these ids, and make the new live rows searchable."""
        added = self._added
        if any(ids):
            self.db.execute("UPDATE revision SET token = random()")
        for batch in batches(ids):
            contested = (
                f"SELECT id FROM memories WHERE id IN ({marks(batch)}) GROUP BY id HAVING count(*) > 1 OR NOT min(live)"
            )
            for (memory_id,) in self.db.execute(contested, batch).fetchall():
                rows = self.index.numbered(
                    [n for (n,) in self.db.execute("SELECT n FROM memories WHERE id = ?", (memory_id,))]
                )
                for n in rows:
                    passages.remove(self.db, n, 0)
                    triggers.remove(self.db, n)
                    added.pop(n, None)
                added.update(self._choose_live(rows))
        recalled = [(n, memory) for n, memory in sorted(added.items()) if memory.recallable]
        triggers.add(self.db, recalled)
        stems = words.stems(text for _, memory in recalled for text in (memory.text, _other_words(memory)))
        scopes = {
            project: passages.scope_id(self.db, project) for project in {memory.project for _, memory in recalled}
        }
        passages.add(
            self.db,
            [
                (
                    n << passages.SHIFT | scopes[memory.project],
                    text + rest,
                    words.foreignness(memory.text, is_stored=True) > 0,
                    len(text) + len(rest),
                    len(text),
                )
                for (n, memory), text, rest in zip(recalled, stems[::2], stems[1::2])
            ],
            0,
        )

    def _choose_live(self, rows: dict[int, Memory]) -> dict[int, Memory]:
        """Of rows that share an id, one is live. A note that is another memory goes by its path instead."""
        first, *others = sorted(rows, key=lambda n: precedence(n, rows[n]))
        live = {first: rows[first]}
        self.db.execute("UPDATE memories SET live = n = ? WHERE id = ?", (first, rows[first].id))
        kept = first if first > 0 or not others else others.pop(0)  # a staged change stands for the first file
        (key,) = self.db.execute("SELECT key FROM memories WHERE n = ?", (kept,)).fetchone()
        for n in others:
            if not (is_purged(rows[n], key) if rows[kept].status == "purged" else is_copy(rows[n], of=rows[kept])):
                own_id = make_id("path", rows[n].path)
                while self.db.execute("SELECT 1 FROM memories WHERE id = ?", (own_id,)).fetchone():
                    own_id = make_id(own_id, "salt")
                live[n] = rows[n].but(id=own_id)
                self.db.execute("UPDATE memories SET live = 1, id = ? WHERE n = ?", (own_id, n))
                self.db.execute("INSERT OR REPLACE INTO reused_ids VALUES (?, ?)", (n, rows[n].id))
        return live
