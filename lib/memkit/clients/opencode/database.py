"""Reads opencode's database, of version 1, 2 or both, while it may be in use."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple
from urllib.parse import quote

from ...errors import MemkitError
from ...state.turns import Turn
from ..common import records
from ..common.reader import DatabaseReader, Record, mapping, string
from .messages import Export

ABANDONED_AFTER_MS = 3_600_000  # an answer that has not moved for this long will never be completed
DATA = f"substr(CAST(coalesce(data, '') AS BLOB), 1, {records.MAX_BYTES + 1})"


class Layout(NamedTuple):
    """Names one version's tables. Version 1 is ordered by time, because its ids wrap around."""

    sessions: str
    messages: str
    order: str
    role: str
    parts: str
    part_order: str


LAYOUTS = (
    Layout("session_v2", "session_message", "seq", "type", "session_part", "ordinal"),
    Layout("session", "message", "time_created", "NULL", "part", "id"),
)


class Tables(DatabaseReader, Export):
    """Reads the sessions. `progress` holds, for each session, how many rows are done with and the position of the last.

    One position for the whole database would miss forks and imports, whose rows are new but have old times.
    """

    def turns(self) -> Iterator[Turn]:
        path = os.path.realpath(self.path)
        # With no log there is no writer. A plain read-only open would then leave side files, or fail on macOS.
        mode = "mode=ro" if os.path.exists(path + "-wal") else "immutable=1"
        try:
            self.db = sqlite3.connect(f"file:{quote(os.fsencode(path))}?{mode}", uri=True, isolation_level=None)
            with closing(self.db):
                self.db.execute("BEGIN")
                yield from self._sessions()
        except sqlite3.Error as error:
            raise MemkitError(f"{self.path} can't be read as opencode's database: {error}") from None

    def _sessions(self) -> Iterator[Turn]:
        self.tables = {name for (name,) in self.db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        if any(name.startswith("kilo") for name in (os.path.basename(self.path), *self.tables)):
            self.client = "kilo"  # the fork has the same tables, and of late a few of its own
        migrated: dict[str, int] = {}
        for layout in LAYOUTS:
            if not {layout.sessions, layout.messages} <= self.tables:
                continue
            self.is_claimed = True
            sessions = self.db.execute(
                f"SELECT s.id, s.directory, s.title, coalesce(s.time_updated, 0), m.size, m.last"
                f" FROM {layout.sessions} s JOIN (SELECT session_id, count(*) AS size, max({layout.order})  AS last"
                f" FROM {layout.messages} GROUP BY session_id) m ON m.session_id = s.id"
                " WHERE s.parent_id IS NULL ORDER BY s.time_created, s.id"
            )
            for session, folder, title, updated, *extent in sessions.fetchall():
                if migrated.get(session, -1) >= updated:
                    continue  # an upgrade copied it, and version 1 has not touched it since
                migrated[session] = updated
                key = f"{layout.sessions}/{session}"
                self.progress[key] = self.before.get(key, [0, -1])
                if self.progress[key] != extent and self.only not in ("", session):
                    self.passed_over = True
                elif self.progress[key] != extent:
                    self.state = {"id": str(session)}
                    self.tell_title(title)
                    if self._is_run(layout, session):  # version 2 has no such mark, and drops it in an upgrade
                        self.tell_attended(False)
                    yield from self._messages(layout, session, key, self._folders(layout, session, folder))

    def _is_run(self, layout: Layout, session: str) -> bool:
        """Says whether `opencode run` began a session, which shows in a rule that denies the question tool."""
        cursor = self.db.execute(f"SELECT * FROM {layout.sessions} WHERE id = ?", (session,))
        rules = str(dict(zip((column[0] for column in cursor.description), cursor.fetchone())).get("permission"))
        return any('"question"' in rule and '"deny"' in rule for rule in rules.split("}"))

    def _folders(self, layout: Layout, session: str, current: object) -> list[tuple[float, object]]:
        """Returns each folder that the session has been in, with the position from which it was there."""
        rows = self.db.execute(
            f"SELECT {layout.order}, {DATA} FROM {layout.messages}"
            f" WHERE session_id = ? AND {layout.role} = 'location-switched' ORDER BY 1",
            (session,),
        ).fetchall()
        left = (mapping(mapping(self._parse(data).get("previous")).get("location")) for _, data in rows)
        folders = [*(location.get("directory") or current for location in left), current]
        return list(zip([-1, *(position for position, _ in rows)], folders))

    def _messages(self, layout: Layout, session: str, key: str, folders: list[tuple[float, object]]) -> Iterator[Turn]:
        done, last = self.progress[key]
        rows = f"FROM {layout.messages} WHERE session_id = ? AND {layout.order}"
        if self.db.execute(f"SELECT count(*) {rows} <= ?", (session, last)).fetchone()[0] != done:
            done, last = 0, -1  # rows were undone or inserted
            self.shortened.add(session)
        held: list[Turn] = []
        answering = False
        for row, position, role, created, updated, data in self.db.execute(
            f"SELECT id, {layout.order}, {layout.role}, time_created, time_updated, {DATA} {rows} > ?"
            f" ORDER BY {layout.order}, id",
            (session, last),
        ):
            while folders and (folders[0][0] <= position):
                yield from held  # a move ends any answer
                held, answering = [], False
                self.move_to(folders.pop(0)[1])
            info = self._parse(data) if role in (None, "user", "assistant", "compaction") else {}
            role = info["role"] = role or info.get("role")
            self.check_type(string(role))
            turns = self.message(info, self._parts(layout, row), created)
            held += turns
            done += 1
            if role == "assistant":
                answering = not _is_complete(info, updated)
            # A prompt's row is written before its parts, so one with no text may be yet to get it.
            if not answering and (turns or role != "user"):
                yield from held
                held, self.progress[key] = [], [done, position]

    def _parts(self, layout: Layout, row: str) -> list[Record]:
        if layout.parts not in self.tables:
            return []
        query = f"SELECT {DATA} FROM {layout.parts} WHERE message_id = ? ORDER BY {layout.part_order}"
        return [self._parse(data) for (data,) in self.db.execute(query, (row,))]

    def _parse(self, data: bytes | None) -> Record:
        try:
            return records.parse(data or b"")
        except records.Unusable as error:
            error.count(self.skipped)
            return {}


def _is_complete(info: Record, updated: object) -> bool:
    ended = mapping(info.get("time")).get("completed") or info.get("finish") or info.get("error")
    return bool(ended) or not isinstance(updated, int) or time.time() * 1000 - updated > ABANDONED_AFTER_MS
