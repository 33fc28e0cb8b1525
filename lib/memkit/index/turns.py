"""The index of history: the staged sessions' turns, cut into passages."""

from __future__ import annotations

import os
import zlib

from ..errors import progress
from ..vault.folder import stamp, trusted_stamp
from . import passages, words
from .database import signed
from .passages import MASK, SHIFT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..state.sessions import Sessions, Turn


PASSAGE = 60  # stems; bounded rows stand in for length normalisation, which would favour "ok, thanks"
BATCH_BYTES = 1 << 20


def thread_of(row: int) -> int:
    return row >> 2 * SHIFT


class TurnIndex(passages.PassageIndex):
    """A thread is what a session said on one day in one project. A passage's id is its thread, scope and position."""

    VERSION = 2
    SCHEMA = f"""
        CREATE TABLE folder(stamp INT);
        INSERT INTO folder VALUES (0);
        CREATE TABLE sessions(name TEXT PRIMARY KEY, inode INT, size INT, checksum INT, turns INT);
        CREATE TABLE threads(id INTEGER PRIMARY KEY, session TEXT, scope INT, day TEXT, size INT);
        CREATE INDEX threads_by_session ON threads(session);
        CREATE TABLE speakers(stem TEXT PRIMARY KEY);
        {passages.SCHEMA.format(columns="turn INT, offset INT, asks INT, speaker TEXT")}
    """

    def __init__(self, cache: str, sessions: Sessions) -> None:
        super().__init__(cache + "/history.db")
        self.sessions = sessions

    def refill(self) -> None:
        self.refresh()

    def refresh(self, *, everything: bool = False) -> None:
        """Catch up with the staged sessions. A grown one costs only its new turns."""
        try:
            status = os.stat(self.sessions.folder)
        except FileNotFoundError:
            status = None
        if not everything and self.rows("SELECT stamp FROM folder")[0][0] == (stamp(status) if status else 0):
            return
        trusted = (trusted_stamp(status) or 1) if status else 0
        known = {name: state for name, *state in self.rows("SELECT name, inode, size FROM sessions")}
        due = [name for name in sorted({*known, *self.sessions.ids()}) if known.get(name) != self._state(name)]
        total = len(due)

        def some() -> int:
            """Index a few megabytes in one transaction, and give how many sessions that finished."""
            done = read = 0
            while done < len(due) and read < 4 * BATCH_BYTES:
                finished, size = self._advance(due[done])
                done, read = done + finished, read + size
            return done

        while due:
            del due[: self.write(some)]
            progress("indexing sessions", total - len(due), total)
        self.rows("UPDATE folder SET stamp = ?", (trusted,))

    def _state(self, name: str) -> list[int] | None:
        try:
            status = os.stat(self.sessions.path(name))
        except FileNotFoundError:
            return None
        return [signed(status.st_ino), status.st_size]

    def is_current(self, name: str) -> bool:
        return [list(row) for row in self.rows("SELECT inode, size FROM sessions WHERE name = ?", (name,))] == [
            self._state(name)
        ]

    def _checksum(self, name: str, size: int) -> int:
        with open(self.sessions.path(name), "rb") as file:
            return zlib.crc32(os.pread(file.fileno(), min(size, 256), max(size - 256, 0)))

    def _advance(self, name: str) -> tuple[bool, int]:
        """Index a session's next turns. Gives whether it is now whole, and the bytes read."""
        state = self._state(name)
        known = self.db.execute("SELECT inode, size, checksum, turns FROM sessions WHERE name = ?", (name,)).fetchone()
        if known and not (state and known[0] == state[0] and known[2] == self._checksum(name, known[1])):
            for thread, scope in self.db.execute("SELECT id, scope FROM threads WHERE session = ?", (name,)).fetchall():
                passages.remove(self.db, thread << SHIFT | scope, SHIFT)
            self.db.execute("DELETE FROM threads WHERE session = ?", (name,))
            self.db.execute("DELETE FROM sessions WHERE name = ?", (name,))
            known = None
        if not state:
            return True, 0
        first, count = (known[1], known[3]) if known else (0, 0)
        turns, size = [], first
        for start, size, turn in self.sessions.read(name, first):
            turns.append((start, turn))
            if size - first >= BATCH_BYTES:
                break
        self._add(name, count, turns)
        row = (name, state[0], size, self._checksum(name, size), count + len(turns))
        self.db.execute("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?)", row)
        return size - first < BATCH_BYTES, size - first

    def _add(self, name: str, number: int, turns: list[tuple[int, Turn]]) -> None:
        texts = words.stems(turn["content"] for _, turn in turns)
        names = words.stems(turn.get("name", "") if turn["role"] != "doc" else "" for _, turn in turns)
        last = self.db.execute(
            "SELECT id, scope, day, size FROM threads WHERE session = ? ORDER BY id DESC LIMIT 1", (name,)
        )
        thread, scope, day, size = last.fetchone() or (0, 0, "", 0)
        scopes = {
            project: passages.scope_id(self.db, project) for project in {turn.get("project", "") for _, turn in turns}
        }
        rows, sizes = [], {}
        for at, ((offset, turn), stems, speaker) in enumerate(zip(turns, texts, names)):
            place = scopes[turn.get("project", "")], turn.get("timestamp", day)[:10]
            for start in range(0, len(stems) or 1, PASSAGE):
                if place != (scope, day) or size >= MASK - 3:
                    (scope, day), size = place, 0
                    thread = self.db.execute(
                        "INSERT INTO threads VALUES (NULL, ?, ?, ?, 0)", (name, scope, day)
                    ).lastrowid
                sizes[thread] = size = size + 1
                asks = len(stems) <= PASSAGE and "?" in turn["content"]
                row = (thread << SHIFT | scope) << SHIFT | size
                rows.append((row, stems[start : start + PASSAGE], number + at, offset, asks, "".join(speaker[:1])))
        passages.add(self.db, rows, SHIFT)
        self.db.executemany(
            "UPDATE threads SET size = ? WHERE id = ?", [(size, thread) for thread, size in sizes.items()]
        )
        self.db.executemany(
            "INSERT OR IGNORE INTO speakers VALUES (?)", {(speaker[0],) for speaker in names if speaker}
        )
