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


def _note_in(data: bytes, path: str) -> Note:
    """Returns a file's note. One that is not UTF-8 is read as far as it can be, and has that as its problem."""
    try:
        return Note(decode(data, "it"), path)
    except MemkitError as error:
        note = Note("" if b"\0" in data else data.decode("utf-8-sig", "replace"), path)
        note.problem = str(error)
        return note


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
        """Indexes one note as it is now, and returns the ids that this touched."""
        folder, _, name = path.rpartition("/")
        row = self.db.execute("SELECT n, stat_digest, problem, modified FROM files WHERE path = ?", (path,)).fetchone()
        n, old_digest, old_problem, modified = row or (None, 0, "", None)
        memory, key, digest, entry, is_outdated = None, "", 0, 0, False
        try:
            if not download and is_evicted(status := os.lstat(self.vault.absolute(path))):
                if status.st_mtime != modified or old_problem:
                    raise OSError("iCloud has evicted it; mem sync downloads it")
                self.db.execute("UPDATE files SET stat_digest = ? WHERE n = ?", (settled_stat_digest(status), n))
                return []
            data, status = self.vault.read(path)
            digest = settled_stat_digest(status)
            if digest and digest == old_digest:
                return []  # another process got here first
            note = _note_in(data, path)
            memory, key = self.vault.memory_in(note, status.st_mtime), note.header.get("key")
            entry, problem, modified, is_outdated = self._entry(path, status), note.problem, status.st_mtime, True
        except (FileNotFoundError, NotADirectoryError):
            if not os.path.exists(self.vault.absolute(f"{folder}/.{name}.icloud")):
                self.db.execute("DELETE FROM files WHERE path = ?", (path,))
                return [self._drop(n)] if n else []
            problem = "iCloud has evicted it; download it"
        except MemkitError as error:
            status = os.lstat(self.vault.absolute(path))
            digest, entry = settled_stat_digest(status), self._entry(path, status)
            problem, is_outdated = str(error), True
        except OSError as error:  # unreadable is not deleted: what we knew of it stays
            problem = describe(error).removeprefix(self.vault.absolute(path) + ": ")
        values = (n, path, folder, digest, entry, problem, modified)
        n = self.db.execute(f"INSERT OR REPLACE INTO files VALUES ({marks(values)})", values).lastrowid or 0
        return [self._drop(n) if row and is_outdated else "", self._put(n, memory, key) if memory else ""]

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
        self._hide(n)
        return str(row[0]) if row else ""

    def _hide(self, n: int) -> None:
        passages.remove(self.db, n, 0)
        triggers.remove(self.db, n)
        self._added.pop(n, None)

    def _make_searchable(self, ids: list[str]) -> None:
        """Chooses the live row of each of these ids, and makes the new live rows searchable."""
        if any(ids):
            self.db.execute("UPDATE revision SET token = random()")
        for batch in batches(ids):
            sql = f"SELECT id FROM memories WHERE id IN ({marks(batch)}) GROUP BY id"
            for (memory_id,) in self.db.execute(sql + " HAVING count(*) > 1 OR NOT min(live)", batch).fetchall():
                numbers = [n for (n,) in self.db.execute("SELECT n FROM memories WHERE id = ?", (memory_id,))]
                for n in numbers:
                    self._hide(n)
                self._added.update(self._choose_live(self.index.numbered(numbers)))
        recalled = [(n, memory) for n, memory in sorted(self._added.items()) if memory.recallable]
        triggers.add(self.db, recalled)
        stems = words.stems(text for _, memory in recalled for text in (memory.text, _other_words(memory)))
        rows = []
        for (n, memory), text, rest in zip(recalled, stems[::2], stems[1::2]):
            passage_id = n << passages.SHIFT | passages.scope_id(self.db, memory.project)
            is_foreign = words.foreignness(memory.text, is_stored=True) > 0
            rows.append((passage_id, text + rest, is_foreign, len(text) + len(rest), len(text)))
        passages.add(self.db, rows, 0)

    def _choose_live(self, rows: dict[int, Memory]) -> dict[int, Memory]:
        """Makes one of the rows that share an id live. A note that is another memory gets an id from its path."""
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
