"""Opens a disposable SQLite file. It is rebuilt when damaged, and kept in memory when it cannot be written."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence

from ..errors import MemkitError
from ..files import make_private_folder, remove

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    T = TypeVar("T")

# For the modules that may not import typing, which takes a tenth of a recall.
Row = tuple["Any", ...]
Json = dict[str, "Any"]

OUT_OF_REACH = ("locked", "readonly", "unable to open", "is full", "i/o error", "permission")
PAGE = 2000


def signed(inode: int) -> int:
    """Returns an inode number that SQLite can hold. Some network file systems use all 64 bits."""
    return inode & (1 << 63) - 1


class Database:
    SCHEMA = ""
    VERSION = 0  # raise it with any change to the schema or to what is indexed
    lock_seconds = 5.0  # to wait for another process's lock

    def __init__(self, path: str) -> None:
        self.path = path
        self.in_memory = self.is_fresh = False
        self._connection: sqlite3.Connection | None = None
        self._attempting = False

    def prepare(self) -> None:
        """Fills in what a new database starts with."""

    def refresh(self) -> None:
        """Catches up with the source. The first query does this by itself, and so does one that repairs the file."""
        self.is_fresh = True

    @property
    def db(self) -> sqlite3.Connection:
        if self._connection is None:
            try:
                make_private_folder(os.path.dirname(self.path))
            except OSError:
                self.in_memory = True
            self._connection = sqlite3.connect(
                ":memory:" if self.in_memory else self.path, self.lock_seconds, isolation_level=None
            )
            self._connection.execute("PRAGMA synchronous = NORMAL")
            if self._version() != self.VERSION:
                self.write(self._create)
        return self._connection

    def _version(self) -> int:
        return int(self.db.execute("PRAGMA user_version").fetchone()[0])

    def _create(self) -> None:
        if self._version() == 0:
            for statement in self.SCHEMA.split(";"):
                self.db.execute(statement)
            self.prepare()
            self.db.execute(f"PRAGMA user_version = {self.VERSION}")
        elif self._version() != self.VERSION:
            raise sqlite3.DatabaseError("another version made it")

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def discard(self) -> None:
        self.close()
        try:
            for suffix in ("-journal", ""):
                remove(self.path + suffix)
        except OSError:
            self.in_memory = True

    def _move_to_memory(self) -> None:
        copy = sqlite3.connect(":memory:", isolation_level=None)
        try:
            if self._connection:
                self._connection.execute("PRAGMA busy_timeout = 0")
                self._connection.execute("BEGIN")  # holds a read lock, without which the copy would wait for ever
                if self._version() == self.VERSION:
                    self._connection.backup(copy)
                    self._connection.close()
                    self._connection, self.in_memory = copy, True
                    return
        except sqlite3.DatabaseError:
            copy.close()
        self.close()
        self.in_memory = True

    def attempt(self, work: Callable[[], T]) -> T:
        """Runs work that uses the database. If that fails, it rebuilds it or moves it to memory, and tries again."""
        if self._attempting:
            return work()
        self._attempting = True
        try:
            for tries in range(4):
                try:
                    if tries or not self.is_fresh:
                        self.refresh()
                    return work()
                except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
                    cause = str(error).lower()
                if "no such module" in cause:
                    raise MemkitError("this Python's SQLite has no FTS5; set MEM_PYTHON to another Python")
                if self.in_memory:
                    self.close()
                elif tries or any(words in cause for words in OUT_OF_REACH):
                    self._move_to_memory()
                else:
                    self.discard()
            raise MemkitError(f"index {self.path}: {cause}")
        finally:
            self._attempting = False

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        return self.attempt(lambda: self.db.execute(sql, values).fetchall())

    def column(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        return [value for (value,) in self.rows(sql, values)]

    def pages(self, query: str, order: str, values: Sequence[object] = ()) -> Iterator[list[Any]]:
        """Yields a query's rows in pages, so that writers get a turn.

        The query must end in a WHERE condition, and its last column must be `order`.
        """
        last: object = -(1 << 62)
        while rows := self.rows(f"{query} AND {order} > ? ORDER BY {order} LIMIT {PAGE}", (*values, last)):
            yield rows
            last = rows[-1][-1]

    def repair(self) -> None:
        """Checks every page, and discards the file if one is damaged."""
        if self.rows("PRAGMA quick_check(1)") != [("ok",)]:
            self.discard()

    def read(self, work: Callable[[], T]) -> T:
        """Runs queries on one state of the database, which also saves locking it for each."""
        return self._within("BEGIN", work)

    def write(self, work: Callable[[], T]) -> T:
        return self._within("BEGIN IMMEDIATE", work)

    def _within(self, begin: str, work: Callable[[], T]) -> T:
        def transaction() -> T:
            db = self.db
            if db.in_transaction:
                return work()
            db.execute(begin)
            with db:
                return work()

        return self.attempt(transaction)

    def scrub(self) -> None:
        """Erases every trace of deleted rows from the file."""
        self.rows("VACUUM")
        if self.in_memory:
            for suffix in ("-journal", ""):
                remove(self.path + suffix)
