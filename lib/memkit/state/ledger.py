"""Records what capture has done: how far each source and session was read, and a hash of each turn, but no text."""

from __future__ import annotations

import json
import os
import sqlite3
import time
from collections.abc import Callable, Sequence
from typing import Any

from ..errors import MemkitError
from .folder import State

FORMAT = 1
LOCK_SECONDS = 600  # seconds to wait while another run records a large source
SCHEMA = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS capture(id INTEGER PRIMARY KEY, started TEXT, settled INT);
    INSERT OR IGNORE INTO capture VALUES (1, strftime('%Y-%m-%dT%H:%M:%f', 'now'), 0);
    CREATE TABLE IF NOT EXISTS marks(source BLOB PRIMARY KEY, mark TEXT);
    CREATE TABLE IF NOT EXISTS turns(hash INTEGER PRIMARY KEY, times INT);
    CREATE TABLE IF NOT EXISTS docs(session TEXT PRIMARY KEY, source BLOB, digest TEXT);
    CREATE TABLE IF NOT EXISTS sessions(
        id TEXT PRIMARY KEY, client TEXT DEFAULT '', source BLOB, latest TEXT DEFAULT '',
        turns INT DEFAULT 0, size INT DEFAULT 0, extracted INT DEFAULT 0, by_rules INT DEFAULT 0,
        due INT DEFAULT 0, failures INT DEFAULT 0, failed_at REAL DEFAULT 0
    );
    CREATE INDEX IF NOT EXISTS sessions_by_source ON sessions(source);
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""


class Due:
    """Describes a session that awaits extraction. Of its `turns`, the first `extracted` are done."""

    def __init__(self, *row: Any) -> None:
        self.session, self.client, self.extracted, self.turns, self.failures, self.failed_at = row


class Ledger:
    """Opens the ledger in a `with`, or with `scratch` a copy of it in memory. Writers hold the sessions' lock.

    It is not `complete` from before turns are staged until they are recorded here, so a kill in between is noticed.
    """

    def __init__(self, state: State, *, scratch: bool = False) -> None:
        self.file, self.scratch = state.ledger.named(), scratch or state.read_only
        self.path = self.file.path

    def __enter__(self) -> Ledger:
        try:
            self._open()
        except sqlite3.Error as error:
            raise self._explained(error) from None
        return self

    def __exit__(self, _: object, error: object, __: object) -> None:
        self.db.close()
        if isinstance(error, sqlite3.Error):
            raise self._explained(error) from None

    def _open(self) -> None:
        if not self.scratch:
            os.close(self.file.open(os.O_RDONLY))  # SQLite would let others read it
        self.db = sqlite3.connect(":memory:" if self.scratch else self.path, LOCK_SECONDS)
        self.db.execute("PRAGMA fullfsync = ON")
        if self.scratch and os.path.exists(self.path):
            saved = sqlite3.connect(self.path, LOCK_SECONDS)
            saved.backup(self.db)
            saved.close()
        if not (version := self._value("PRAGMA user_version")):
            self.db.executescript(SCHEMA)
        elif version != FORMAT:
            raise MemkitError(f"{self.path} is not in a format that this memkit knows; upgrade memkit")

    def _explained(self, error: sqlite3.Error) -> MemkitError:
        fix = "" if isinstance(error, sqlite3.OperationalError) else "; remove it, and it is rebuilt from the stage"
        return MemkitError(f"{self.path}: {error}{fix}")

    def _value(self, sql: str, *values: object) -> Any:
        row = self.db.execute(sql, values).fetchone()
        return row and row[0]

    def _column(self, sql: str, *values: object) -> list[Any]:
        return [value for (value,) in self.db.execute(sql, values)]

    def _update(self, session: str, changes: str, *values: object) -> None:
        self.db.execute("INSERT OR IGNORE INTO sessions(id) VALUES (?)", (session,))
        self.db.execute(f"UPDATE sessions SET {changes} WHERE id = ?", (*values, session))

    def commit(self) -> None:
        self.db.commit()

    def started(self) -> str:
        """Returns when capture first ran."""
        return str(self._value("SELECT started FROM capture"))

    def is_complete(self) -> bool:
        return bool(self._value("SELECT settled FROM capture"))

    def set_complete(self, complete: bool) -> None:
        self.db.execute("UPDATE capture SET settled = ? WHERE settled != ?", (complete, complete))
        self.commit()

    def sources(self) -> list[str]:
        return list(map(os.fsdecode, self._column("SELECT source FROM marks")))

    def mark(self, source: str) -> dict[str, Any] | None:
        text = self._value("SELECT mark FROM marks WHERE source = ?", os.fsencode(source))
        return dict(json.loads(text)) if text else None

    def set_mark(self, source: str, mark: dict[str, Any] | None) -> None:
        if mark is None:
            self.db.execute("DELETE FROM marks WHERE source = ?", (os.fsencode(source),))
        elif mark != self.mark(source):
            self.db.execute("INSERT OR REPLACE INTO marks VALUES (?, ?)", (os.fsencode(source), json.dumps(mark)))

    def times(self, turn_hash: int) -> int:
        """Returns how often this turn has been staged."""
        return self._value("SELECT times FROM turns WHERE hash = ?", turn_hash) or 0

    def add_once(self, turn_hash: int) -> bool:
        """Counts a turn as staged once, and says whether it is new."""
        return self.db.execute("INSERT OR IGNORE INTO turns VALUES (?, 1)", (turn_hash,)).rowcount > 0

    def set_times(self, turn_hash: int, times: int) -> None:
        self.db.execute("INSERT OR REPLACE INTO turns VALUES (?, ?)", (turn_hash, times))

    def sessions(self, since: str = "") -> list[str]:
        return self._column("SELECT id FROM sessions WHERE latest >= ?", since)

    def start_of_last(self, count: int) -> str:
        """Returns the time at which the oldest of the last so many sessions ended."""
        return self._value("SELECT min(latest) FROM (SELECT latest FROM sessions ORDER BY 1 DESC LIMIT ?)", count) or ""

    def sessions_of(self, sources: Sequence[str]) -> list[str]:
        sql = "SELECT id FROM sessions WHERE source = ?"
        return [session for source in sources for session in self._column(sql, os.fsencode(source))]

    def source_of(self, session: str) -> str:
        return os.fsdecode(self._value("SELECT source FROM sessions WHERE id = ?", session) or "")

    def latest_client(self) -> str:
        return self._value("SELECT client FROM sessions WHERE client NOT IN ('', 'plain') ORDER BY latest DESC") or ""

    def extent(self, session: str) -> tuple[int, int]:
        """Returns how many turns and bytes of a session are known to be staged."""
        return self.db.execute("SELECT turns, size FROM sessions WHERE id = ?", (session,)).fetchone() or (0, 0)

    def set_extent(self, session: str, turns: int, size: int) -> None:
        self._update(session, "turns = ?, size = ?", turns, size)

    def extracted(self, session: str) -> int:
        return self._value("SELECT extracted FROM sessions WHERE id = ?", session) or 0

    def set_extracted(self, session: str, turns: int) -> None:
        self._update(session, "extracted = ?", turns)

    def latest(self, session: str) -> str:
        return self._value("SELECT latest FROM sessions WHERE id = ?", session) or ""

    def note_reading(self, session: str, client: str, source: str, latest: str, *, due: bool) -> None:
        changes = "client = ?, source = ?, latest = max(latest, ?), due = due OR (? AND extracted < turns)"
        self._update(session, changes, client, os.fsencode(source), latest, due)

    def make_due(self, sessions: list[str], since: str, uses_model: Callable[[str], bool]) -> None:
        """Marks these sessions for extraction. A client's model reads again what only the rules have read."""
        self.db.create_function("uses_model", 1, uses_model)
        for changes, condition in (
            ("extracted = 0, by_rules = 0", "by_rules AND uses_model(client)"),
            ("due = 1, failed_at = 0", "extracted < turns AND (failed_at OR NOT due)"),
        ):
            sql = f"UPDATE sessions SET {changes} WHERE id = ? AND latest >= ? AND {condition}"
            self.db.executemany(sql, [(session, since) for session in sessions])

    def due(self) -> list[Due]:
        """Returns the sessions that await extraction: those that failed least first, then the newest."""
        columns = "id, client, extracted, turns, failures, failed_at"
        rows = self.db.execute(f"SELECT {columns} FROM sessions WHERE due ORDER BY failures, latest DESC, id")
        return [Due(*row) for row in rows]

    def read_by_model(self, client: str) -> set[str]:
        """Returns the sessions that a model has been shown, of one client or of all."""
        sql = "SELECT id FROM sessions WHERE extracted AND NOT by_rules AND ? IN ('', client)"
        return set(self._column(sql, client))

    def note_extracted(self, done: Sequence[Due], *, by_rules: bool) -> None:
        for work in done:
            changes = "extracted = ?, by_rules = ?, due = turns > ?, failures = 0"
            self._update(work.session, changes, work.turns, by_rules, work.turns)
        self.commit()

    def note_failure(self, session: str) -> None:
        self._update(session, "failures = failures + 1, failed_at = ?", time.time())
        self.commit()

    def take_in(self, other: Ledger) -> None:
        """Adds what another vault's ledger knows. A source whose marks differ is read again from its start."""
        self.db.execute("ATTACH ? AS other", (other.path,))
        for statement in (
            "UPDATE capture SET started = min(started, (SELECT started FROM other.capture))",
            """UPDATE marks SET mark = '{"stamp": [], "wording": null}'
               WHERE mark != (SELECT mark FROM other.marks theirs WHERE theirs.source = marks.source)""",
            """INSERT OR REPLACE INTO turns SELECT * FROM other.turns theirs
               WHERE times > ifnull((SELECT times FROM main.turns WHERE hash = theirs.hash), 0)""",
            """INSERT OR REPLACE INTO sessions SELECT * FROM other.sessions theirs WHERE (extracted, turns) >
               (SELECT ifnull(max(extracted), -1), max(turns) FROM main.sessions WHERE id = theirs.id)""",
            "INSERT OR IGNORE INTO marks SELECT * FROM other.marks",
            "INSERT OR IGNORE INTO docs SELECT * FROM other.docs",
        ):
            self.db.execute(statement)

    def docs(self) -> dict[str, tuple[str, str]]:
        """Returns the file and the digest of each doc, by its session."""
        rows = self.db.execute("SELECT session, source, digest FROM docs")
        return {session: (os.fsdecode(source), digest) for session, source, digest in rows}

    def set_doc(self, session: str, source: str, digest: str) -> None:
        self.db.execute("INSERT OR REPLACE INTO docs VALUES (?, ?, ?)", (session, os.fsencode(source), digest))

    def drop_doc(self, session: str) -> None:
        self.db.execute("DELETE FROM docs WHERE session = ?", (session,))
