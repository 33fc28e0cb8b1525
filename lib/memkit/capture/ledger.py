"""What capture has done: each source's mark, each session's progress, and a hash of each turn. It holds no text."""

from __future__ import annotations

import json
import os
import sqlite3
import time

from ..errors import MemkitError
from ..files import make_private_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..workspace import Workspace

FORMAT = 1
PATIENCE = 600  # seconds to wait while another run records a large source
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


def utc(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))


def extractor_folder(workspace: Workspace) -> str:
    """Where a client runs as our extractor. A session from there is never captured."""
    return os.path.realpath(workspace.state) + "/capture/extractor"


class Ledger:
    """Use it in a `with`. Writers hold the sessions' lock. With `scratch` it is a copy in memory.

    `settled` is off from before turns are staged until they are recorded here, so a kill in between is noticed.
    """

    def __init__(self, workspace: Workspace, *, scratch: bool = False) -> None:
        self.path, self.scratch = workspace.state + "/capture/ledger.db", scratch or workspace.dry_run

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
            make_private_folder(os.path.dirname(self.path))
            os.close(os.open(self.path, os.O_RDONLY | os.O_CREAT, 0o600))  # SQLite would let others read it
        self.db = sqlite3.connect(":memory:" if self.scratch else self.path, PATIENCE)
        if self.scratch and os.path.exists(self.path):
            saved = sqlite3.connect(self.path, PATIENCE)
            saved.backup(self.db)
            saved.close()
        if not (version := self.value("PRAGMA user_version")):
            self.db.executescript(SCHEMA)
        elif version != FORMAT:
            raise MemkitError(f"{self.path} is not in a format that this memkit knows; upgrade memkit")

    def _explained(self, error: sqlite3.Error) -> MemkitError:
        damaged = not isinstance(error, sqlite3.OperationalError)
        return MemkitError(f"{self.path}: {error}" + "; remove it, and it is rebuilt from the stage" * damaged)

    def value(self, sql: str, *values: object) -> Any:
        row = self.db.execute(sql, values).fetchone()
        return row and row[0]

    def column(self, sql: str, *values: object) -> list[Any]:
        return [value for (value,) in self.db.execute(sql, values)]

    def settle(self, settled: bool) -> None:
        self.db.execute("UPDATE capture SET settled = ? WHERE settled != ?", (settled, settled))
        self.db.commit()

    def mark(self, source: str) -> dict[str, Any] | None:
        mark: dict[str, Any] | None = json.loads(
            self.value("SELECT mark FROM marks WHERE source = ?", os.fsencode(source)) or "null"
        )
        return mark

    def set_mark(self, source: str, mark: dict[str, Any] | None) -> None:
        if mark is None:
            self.db.execute("DELETE FROM marks WHERE source = ?", (os.fsencode(source),))
        elif mark != self.mark(source):
            self.db.execute("INSERT OR REPLACE INTO marks VALUES (?, ?)", (os.fsencode(source), json.dumps(mark)))

    def times(self, turn_hash: int) -> int:
        """How often this turn has been staged."""
        return self.value("SELECT times FROM turns WHERE hash = ?", turn_hash) or 0

    def set_times(self, turn_hash: int, times: int) -> None:
        self.db.execute("INSERT OR REPLACE INTO turns VALUES (?, ?)", (turn_hash, times))

    def update(self, session: str, changes: str, *values: object) -> None:
        self.db.execute("INSERT OR IGNORE INTO sessions(id) VALUES (?)", (session,))
        self.db.execute(f"UPDATE sessions SET {changes} WHERE id = ?", (*values, session))

    def sessions_of(self, sources: list[str]) -> list[str]:
        sql = "SELECT id FROM sessions WHERE source = ?"
        return [session for source in sources for session in self.column(sql, os.fsencode(source))]
