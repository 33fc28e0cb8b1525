"""Indexes history: the staged sessions, with their turns cut into passages."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterable, Sequence

from ..batches import batches, marks
from ..errors import progress
from ..memory import in_utc, local_day, shorten, utc
from ..state.sessions import Sessions
from ..state.turns import PLAN, Turn, action_text, changed_path
from ..vault.folder import settled_stat_digest, stat_digest
from . import passages, words
from .database import Json, signed
from .passages import MASK, SHIFT
from .work import WORK_SCHEMA, WORK_TABLES, WorkIndex, sessions_in

PASSAGE = 60  # stems; bounded rows stand in for length normalisation, which would favour "ok, thanks"
BATCH_BYTES = 1 << 20
# Whose words a passage holds. An outline is a plan or a summary.
HUMAN, AGENT, ACTION, OUTLINE = VOICES = range(4)
SESSION_SHIFT = 2 * SHIFT  # from a passage's id to its session's `n`
STEP = len(VOICES)  # from one passage's id to the next
TITLE_WIDTH = 100
FEWEST_SESSIONS, MOST_SESSIONS = 20, 100  # that a person's habits are judged on
FACTS = ("session", "client", "project", "branch", "title", "started", "ended", "request")
PROGRESS = "turns, passages, opening, request, started, ended, asked_turn, asked_offset"
REAL_SESSIONS = "NOT is_doc AND turns"
REQUEST = 3  # stems; "yes, do it" says neither what a session is about, nor why a file was changed


def _opening(turn: Turn) -> str:
    """Returns what can stand for a missing title: a request, or the heading of a plan."""
    is_plan = turn.get("kind") == PLAN
    if turn["role"] == "doc":
        return str(turn.get("name", ""))
    text = turn["content"].lstrip("# ").partition("\n")[0] if is_plan else turn["content"]
    return shorten(text, TITLE_WIDTH) if is_plan or turn["role"] == "user" else ""


def _action_words(turn: Turn) -> str:
    """Returns the text of a turn's actions. A file that was only read gives its name, since folders match too much."""
    texts = (
        action_text(action)
        if action.keys() & {"command", "error", "commit"} or changed_path(action)
        else os.path.basename(action.get("path", ""))
        for action in turn.get("actions", ())
    )
    return "\n".join(dict.fromkeys(texts))


class TurnIndex(WorkIndex):
    """Indexes turns. A passage's id is made of its session's `n`, its scope, its position and its voice."""

    VERSION = 6
    SCHEMA = f"""
        CREATE TABLE folder(stat_digest INT);
        INSERT INTO folder VALUES (0);
        CREATE TABLE sessions(
            n INTEGER PRIMARY KEY, session TEXT UNIQUE, inode INT, size INT DEFAULT 0, facts INT, checksum INT,
            turns INT DEFAULT 0, passages INT DEFAULT 0, is_doc INT DEFAULT 0, client TEXT, project TEXT, branch TEXT,
            title TEXT, opening TEXT DEFAULT '', request TEXT DEFAULT '', asked_turn INT, asked_offset INT,
            started TEXT DEFAULT '', ended TEXT DEFAULT ''
        );
        CREATE INDEX sessions_by_end ON sessions(ended);
        CREATE TABLE lengths(n INTEGER PRIMARY KEY, human INT, others INT, day TEXT);
        CREATE TABLE places(n INT, project TEXT, PRIMARY KEY (n, project)) WITHOUT ROWID;
        {WORK_SCHEMA}
        CREATE TABLE speakers(stem TEXT PRIMARY KEY);
        {passages.SCHEMA.format(columns="turn INT, offset INT, asks INT, speaker TEXT, day TEXT")}
    """

    def __init__(self, cache: str, sessions: Sessions, *, may_rebuild: bool = True) -> None:
        super().__init__(cache + "/history.db")
        self.sessions, self.may_rebuild = sessions, may_rebuild

    def refresh(self) -> None:
        self.is_fresh = True
        if self.may_rebuild:
            self.catch_up()

    def catch_up(self, *, everything: bool = False) -> None:
        """Indexes what is new in the staged sessions. One that has grown costs only its new turns."""
        self.is_fresh = True
        try:
            status = os.stat(self.sessions.folder)
        except FileNotFoundError:
            status = None
        if not everything and self.column("SELECT stat_digest FROM folder") == [stat_digest(status) if status else 0]:
            return
        trusted = (settled_stat_digest(status) or 1) if status else 0
        known = {name: state for name, *state in self.rows("SELECT session, inode, size, facts FROM sessions")}
        due = [name for name in sorted({*known, *self.sessions.ids()}) if known.get(name) != self._state(name)]
        total = len(due)

        def some() -> int:
            """Indexes a few megabytes in one transaction, and returns how many sessions that finished."""
            done = read = 0
            while done < len(due) and read < 4 * BATCH_BYTES:
                finished, size = self._advance(due[done])
                done, read = done + finished, read + size
            return done

        while due:
            del due[: self.write(some)]
            progress("indexing sessions", total - len(due), total)
        self.rows("UPDATE folder SET stat_digest = ?", (trusted,))

    def _state(self, name: str) -> list[int] | None:
        try:
            status = os.stat(self.sessions.path(name))
        except FileNotFoundError:
            return None
        return [signed(status.st_ino), status.st_size, self.sessions.state.session_facts.named(name).stat_digest()]

    def is_current(self, name: str) -> bool:
        rows = self.rows("SELECT inode, size, facts FROM sessions WHERE session = ?", (name,))
        return list(map(list, rows)) == [self._state(name)]

    def _checksum(self, name: str, size: int) -> int:
        with open(self.sessions.path(name), "rb") as file:
            return zlib.crc32(os.pread(file.fileno(), min(size, 256), max(size - 256, 0)))

    def _advance(self, name: str) -> tuple[bool, int]:
        """Indexes a session's next turns. Returns whether it is now whole, and the bytes read."""
        db, state = self.db, self._state(name)
        known = db.execute("SELECT n, size, inode, checksum FROM sessions WHERE session = ?", (name,)).fetchone()
        if known and not (state and known[2:] == (state[0], self._checksum(name, known[1]))):
            passages.remove(db, known[0], SHIFT)
            for table in ("sessions", "lengths", "places", *WORK_TABLES):
                db.execute(f"DELETE FROM {table} WHERE n = ?", known[:1])
        if not state:
            return True, 0
        db.execute("INSERT OR IGNORE INTO sessions(session) VALUES (?)", (name,))
        n, first = db.execute("SELECT n, size FROM sessions WHERE session = ?", (name,)).fetchone()
        turns, size = [], first
        for start, size, turn in self.sessions.read(name, first):
            turns.append((start, turn))
            if size - first >= BATCH_BYTES:
                break
        if turns:
            self._add(n, name, turns)
        facts = map(self.sessions.about(name).get, ("client", "branch", "title"))
        self._update(n, "inode, size, facts, checksum", state[0], size, state[2], self._checksum(name, size))
        self._update(n, "client, branch, title", *facts)
        return size - first < BATCH_BYTES, size - first

    def _update(self, n: int, columns: str, *values: object) -> None:
        self.db.execute(f"UPDATE sessions SET ({columns}) = ({marks(values)}) WHERE n = ?", (*values, n))

    def _add(self, n: int, name: str, turns: list[tuple[int, Turn]]) -> None:
        db, sql = self.db, f"SELECT {PROGRESS} FROM sessions WHERE n = ?"
        first, position, opening, request, started, ended, *asked = db.execute(sql, (n,)).fetchone()
        said = words.stems(turn["content"] for _, turn in turns)
        done = words.stems(_action_words(turn) for _, turn in turns)
        names = words.stems(turn.get("name", "") if turn["role"] != "doc" else "" for _, turn in turns)
        projects = [turn.get("project", "") for _, turn in turns]
        scopes = {project: passages.scope_id(db, project) for project in set(projects)}
        rows, day = [], local_day(started and ended)
        for number, ((offset, turn), stems, acted, speaker) in enumerate(zip(turns, said, done, names), first):
            if timestamp := turn.get("timestamp"):
                day, moment = local_day(timestamp), timestamp if timestamp.endswith("Z") else in_utc(timestamp)
                started, ended = min(started or moment, moment), max(ended, moment)
            opening = opening or (_opening(turn) if len(stems) >= REQUEST else "")
            if turn["role"] == "user":
                request = shorten(turn["content"], TITLE_WIDTH) or request
            if turn.get("kind") == PLAN or (turn["role"] == "user" and (len(stems) >= REQUEST or asked[0] is None)):
                asked = [number, offset]
            for action in turn.get("actions", ()):
                self._add_work(n, action, number, offset, [number, offset] if asked[0] is None else asked)

            asks = len(stems) <= PASSAGE and "?" in turn["content"]
            is_foreign = words.foreignness(turn["content"], is_stored=True) > 0
            own_voice = OUTLINE if "kind" in turn else AGENT if turn["role"] == "assistant" else HUMAN
            for voice, part in ((own_voice, stems), (ACTION, acted)):
                fewest = 0 if voice == ACTION or acted else 1  # a turn with no stems at all still gets a passage
                for start in range(0, len(part) or fewest, PASSAGE):
                    position += 1
                    if position < MASK // STEP - STEP:
                        row = (n << SHIFT | scopes[turn.get("project", "")]) << SHIFT | position * STEP + voice
                        passage = part[start : start + PASSAGE]
                        rows.append((row, passage, is_foreign, number, offset, asks, "".join(speaker[:1]), day))
        ended = ended or utc(os.path.getmtime(self.sessions.path(name))) + "Z"  # a plain session need give no times
        passages.add(db, rows, SHIFT)
        human = sum(len(row[1]) for row in rows if row[0] % STEP == HUMAN)
        others = sum(len(row[1]) for row in rows) - human
        db.execute("INSERT OR IGNORE INTO lengths VALUES (?, 0, 0, ?)", (n, local_day(started)))
        db.execute("UPDATE lengths SET human = human + ?, others = others + ? WHERE n = ?", (human, others, n))
        self._update(n, PROGRESS, first + len(turns), position, opening, request, started, ended, *asked)
        self._update(n, "is_doc, project", turns[0][1]["role"] == "doc", projects[-1])
        db.executemany("INSERT OR IGNORE INTO places VALUES (?, ?)", [(n, project) for project in scopes])
        db.executemany("INSERT OR IGNORE INTO speakers VALUES (?)", {(speaker[0],) for speaker in names if speaker})

    def _facts(self, where: str, values: Sequence[object], projects: Sequence[str] | None, limit: int) -> list[Json]:
        """Returns the FACTS, the changed `files` and the `commits` of sessions, newest first."""
        scope, names = sessions_in(projects)
        paths = "SELECT path AS item FROM changes WHERE n = sessions.n GROUP BY path ORDER BY min(turn)"
        commits = "SELECT sha AS item FROM commits WHERE n = sessions.n ORDER BY turn"
        lists = ", ".join(f"(SELECT group_concat(item, char(10)) FROM ({items}))" for items in (paths, commits))
        columns = ", ".join(FACTS).replace("title", "coalesce(title, nullif(opening, ''), request)")
        sql = f"SELECT {columns}, {lists} FROM sessions WHERE {where} AND {scope} ORDER BY ended DESC, n DESC LIMIT ?"
        return [
            {name: value or None for name, value in zip(FACTS, row)}
            | {"files": files.split("\n") if files else [], "commits": (shas or "").split()}
            for *row, files, shas in self.rows(sql, (*values, *names, limit))
        ]

    def named(self, names: Sequence[str]) -> dict[str, Json]:
        found = (self._facts(f"session IN ({marks(batch)})", batch, None, -1) for batch in batches(names))
        return {facts["session"]: facts for each in found for facts in each}

    def newest(
        self, projects: Sequence[str] | None, *, since: str = "", branch: str = "", limit: int = -1
    ) -> list[Json]:
        """Returns the sessions, newest first, that ended on the local day `since` or later, and on this branch."""
        start = since and in_utc(since + "T00:00:00")
        return self._facts(f"{REAL_SESSIONS} AND ended >= ? AND ? IN ('', branch)", (start, branch), projects, limit)

    def count(self, projects: Sequence[str] | None) -> int:
        """Returns how many sessions these projects have."""
        scope, names = sessions_in(projects)
        return int(self.rows(f"SELECT count(*) FROM sessions WHERE {REAL_SESSIONS} AND {scope}", names)[0][0])

    def recent_words(self, projects: Sequence[str], sessions: int, passages_each: int) -> list[set[str]]:
        """Returns the stems of each of the last sessions: what was asked, planned and done, but not the answers."""
        scope, names = sessions_in(projects)
        ends = f"SELECT n FROM sessions WHERE {REAL_SESSIONS} AND {scope} ORDER BY ended DESC LIMIT ?"
        rows = f"SELECT stems FROM passages WHERE id BETWEEN ? AND ? AND id % {STEP} != {AGENT} LIMIT ?"
        spans = ((n << SESSION_SHIFT, (n + 1 << SESSION_SHIFT) - 1) for (n,) in self.rows(ends, (*names, sessions)))
        texts = (self.rows(f"SELECT group_concat(stems, '') FROM ({rows})", (*span, passages_each)) for span in spans)
        return [set((text[0][0] or "").split()) for text in texts]

    def typed_shares(self, stems: Iterable[str]) -> dict[str, float]:
        """Returns, for each stem, the fraction of recent sessions, in any project, in which the human typed it."""
        last = f"SELECT n FROM lengths WHERE human ORDER BY n DESC LIMIT {MOST_SESSIONS}"
        ((first, total),) = self.rows(f"SELECT coalesce(min(n), 0), max(count(*), {FEWEST_SESSIONS}) FROM ({last})")
        typed = f"rowid >= {first << SESSION_SHIFT} AND rowid % {STEP} = {HUMAN}"
        sql = f"SELECT count(DISTINCT rowid >> {SESSION_SHIFT}) FROM search(?) WHERE {typed}"
        return {stem: self.rows(sql, (f'"{stem}"',))[0][0] / total for stem in stems}
