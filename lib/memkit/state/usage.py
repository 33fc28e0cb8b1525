"""Counts each memory's uses, and how its procedure went. Counters stay out of notes, which must merge cleanly."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Sequence
from functools import cached_property

from ..batches import batches, marks
from ..errors import MemkitError
from ..files import make_private_folder
from .folder import State


class Use:
    def __init__(self, count: int = 0, last: float = 0, successes: int = 0, failures: int = 0) -> None:
        self.count, self.last, self.successes, self.failures = count, last, successes, failures


UNUSED = Use()


class Usage:
    """Reads and adds to the counts. So as not to fail or delay a recall, it does nothing if the file is unusable."""

    def __init__(self, state: State) -> None:
        self.file, self.path, self.read_only = state.usage, state.usage.named().path, state.read_only

    @cached_property
    def _db(self) -> sqlite3.Connection:
        return sqlite3.connect(self.path, 0.2)

    def of(self, ids: Sequence[str] | None = None) -> dict[str, Use]:
        """Returns the use of these memories, or of all. Unused ones are left out."""
        if not os.path.exists(self.path):
            return {}
        queries = [("", ())] if ids is None else [(f"WHERE id IN ({marks(batch)})", batch) for batch in batches(ids)]
        try:
            rows = [row for where, batch in queries for row in self._db.execute(f"SELECT * FROM uses {where}", batch)]
        except sqlite3.DatabaseError:
            return {}
        return {row[0]: Use(*row[1:]) for row in rows}

    def add(self, uses: dict[str, Use], *, durably: bool = True) -> bool:
        if self.read_only or not uses:
            return True
        try:
            make_private_folder(os.path.dirname(self.path))
            with self._db as db:
                db.execute(f"PRAGMA synchronous = {'FULL' if durably else 'OFF'}")
                db.execute("PRAGMA fullfsync = ON")
                db.execute(
                    "CREATE TABLE IF NOT EXISTS uses(id PRIMARY KEY, count, last, successes, failures) WITHOUT ROWID"
                )
                db.executemany(
                    """INSERT INTO uses VALUES (:id, :count, :last, :successes, :failures) ON CONFLICT(id) DO UPDATE
                       SET count = count + :count, last = max(last, :last),
                           successes = successes + :successes, failures = failures + :failures""",
                    [{"id": memory_id, **vars(use)} for memory_id, use in uses.items()],
                )
        except (OSError, sqlite3.OperationalError):
            return False
        except sqlite3.DatabaseError:  # damaged beyond reading: set it aside and count afresh
            del self._db
            os.replace(self.path, self.file.named(".damaged").path)
            self.file.named("-journal").remove()
            return self.add(uses, durably=durably)
        return True

    def count(self, ids: Sequence[str]) -> None:
        self.add(dict.fromkeys(ids, Use(1, time.time())), durably=False)

    def record_run(self, memory_id: str, *, success: bool) -> None:
        if not self.add({memory_id: Use(1, time.time(), int(success), int(not success))}):
            raise MemkitError(f"{self.path} cannot be written, so the outcome was not recorded")
