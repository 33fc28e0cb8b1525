"""Indexes the work of each session: the files that it changed or created, and its commits."""

from __future__ import annotations

from collections.abc import Sequence

from ..batches import marks
from ..memory import utc
from ..state.turns import Action, changed_path
from .passages import PassageIndex

# A session's `n` and name, the turn and offset of a request, and the offset of the change that it led to.
Change = tuple[int, str, int, int, int]
DAY = 86400  # seconds
WORK_TABLES = ("changes", "commits", "written")
WORK_SCHEMA = """
    CREATE TABLE changes(
        n INT, path TEXT, name TEXT, turn INT, offset INT, asked_turn INT, asked_offset INT,
        PRIMARY KEY (n, path, asked_turn)
    ) WITHOUT ROWID;
    CREATE TABLE commits(
        n INT, turn INT, sha TEXT, authored INT, title TEXT, files TEXT, added TEXT, offset INT, asked_turn INT,
        asked_offset INT, PRIMARY KEY (n, turn, sha)
    ) WITHOUT ROWID;
    CREATE TABLE written(n INT, path TEXT, PRIMARY KEY (n, path)) WITHOUT ROWID;
    CREATE INDEX changes_by_name ON changes(name);
"""


class SessionFiles:
    """Holds a session's files. If it committed, only those that its commits added count as `created`."""

    created: Sequence[str] = ()
    committed: Sequence[str] = ()
    changed: Sequence[str] = ()
    titles: Sequence[str] = ()  # of the commits that added a file
    branch = started = ended = ""


def sessions_in(projects: Sequence[str] | None) -> tuple[str, Sequence[str]]:
    places = f"SELECT 1 FROM places WHERE n = sessions.n AND project IN ('', {marks(projects or ())})"
    return (f"EXISTS ({places})", projects) if projects else ("1", ())


class WorkIndex(PassageIndex):
    """Holds the part of the index of history that is about files and commits."""

    def _add_work(self, n: int, action: Action, turn: int, offset: int, asked: list[int]) -> None:
        """Indexes the files that an action changed, wrote whole or removed, and its commit."""
        db, paths = self.db, list(filter(None, [changed_path(action)]))
        if paths and paths[0][0] not in "/~" and any(word in action["tool"].lower() for word in ("write", "create")):
            db.execute("INSERT OR IGNORE INTO written VALUES (?, ?)", (n, paths[0]))
        elif any(word in action.get("command", "") for word in ("rm ", "mv ")):
            named = "SELECT path FROM changes WHERE n = ? AND instr(?, name)"
            db.execute(f"DELETE FROM written WHERE n = ? AND path IN ({named})", (n, n, action["command"]))
        elif "commit" in action:
            details = (action.get(name, "") for name in ("commit", "authored", "title", "files", "added"))
            db.execute(
                f"INSERT OR IGNORE INTO commits VALUES ({marks(range(10))})", (n, turn, *details, offset, *asked)
            )
            known = set(self.column("SELECT path FROM changes WHERE n = ?", (n,)))
            paths = [path for path in action.get("files", "").splitlines() if path not in known]
        for path in paths:
            row = (n, path, path.rpartition("/")[2], turn, offset, *asked)
            db.execute(f"INSERT OR IGNORE INTO changes VALUES ({marks(row)})", row)

    def changes_of(self, path: str, projects: Sequence[str] | None, *, is_folder: bool = False) -> list[Change]:
        """Returns each session's first change of the file or folder with this path or end of one, newest first."""
        end = "/" + path.strip("/")
        condition, values = "name = ? AND substr('/' || path, ?) = ?", [end.rpartition("/")[2], -len(end), end]
        if is_folder:
            condition, values = "instr('/' || path, ?)", [end.rstrip("/") + "/"]
        scope, names = sessions_in(projects)
        sql = f"""SELECT n, session, changes.asked_turn, changes.asked_offset, min(offset)
                  FROM changes JOIN sessions USING (n) WHERE {condition} AND {scope} GROUP BY n ORDER BY ended DESC"""
        return self.rows(sql, (*values, *names))

    def commit_changes(
        self,
        projects: Sequence[str] | None,
        path: str,
        *,
        sha: str = "",
        authored: int = -1,
        titles: Sequence[str] = (),
        among: Sequence[str] = (),
    ) -> list[Change]:
        """Returns the requests behind each commit that has this hash, time or one of these titles, newest first.

        Since many commits are called "fix lint", a title counts only for a commit with a file `among` these.
        """
        scope, names = sessions_in(projects)
        is_sure = "(? != '' AND (instr(sha, ?) = 1 OR instr(?, sha) = 1) OR authored = ?)"
        sql = f"""SELECT n, session, commits.asked_turn, commits.asked_offset, offset, turn, files, {is_sure} AS is_sure
                  FROM commits JOIN sessions USING (n) WHERE (is_sure OR commits.title IN ({marks(titles)}))
                  AND {scope} ORDER BY ended DESC, turn DESC"""
        found: list[Change] = []
        for n, session, *asked, turn, files, sure in self.rows(sql, (sha, sha, sha, authored, *titles, *names)):
            paths = files.splitlines()
            if (sure or set(paths).intersection(among)) and (not (path and paths) or path in paths):
                found += self._requests(n, session, turn, [path] if path else paths) or [(n, session, *asked)]
        return list({change[:3]: change for change in found}.values())

    def _requests(self, n: int, session: str, turn: int, paths: Sequence[str]) -> list[Change]:
        """Returns the requests for the changes to these files that were uncommitted at a turn, newest first."""
        earlier = self.rows("SELECT asked_turn, files FROM commits WHERE n = ? AND turn < ? ORDER BY turn", (n, turn))
        committed = {path: asked_turn for asked_turn, files in earlier for path in files.splitlines()}
        sql = f"""SELECT path, asked_turn, asked_offset, offset FROM changes WHERE n = ? AND turn <= ?
                  AND path IN ({marks(paths)}) ORDER BY turn DESC"""
        rows = self.rows(sql, (n, turn, *paths))
        return [(n, session, asked, start, end) for path, asked, start, end in rows if asked > committed.get(path, -1)]

    def changes_before(self, authored: int, paths: Sequence[str], projects: Sequence[str] | None) -> list[Change]:
        """Returns the requests of the session that changed most of these files in the day before a time."""
        scope, names = sessions_in(projects)
        sql = f"""SELECT n, session, turns FROM changes JOIN sessions USING (n) WHERE path IN ({marks(paths)})
                  AND started <= ? AND ended >= ? AND {scope} GROUP BY n HAVING 2 * count(DISTINCT path) >= ?
                  ORDER BY count(DISTINCT path) DESC, started DESC LIMIT 1"""
        best = self.rows(sql, (*paths, utc(authored + 1), utc(authored - DAY), *names, len(paths)))
        return [change for n, session, turns in best for change in self._requests(n, session, turns, paths)]

    def work_of(self, session: str) -> SessionFiles:
        work = SessionFiles()
        sql = "SELECT n, branch, started, ended FROM sessions WHERE session = ?"
        for n, work.branch, work.started, work.ended in self.rows(sql, (session,)):
            commits = self.rows("SELECT title, added, files FROM commits WHERE n = ? AND title != ''", (n,))
            work.titles = [title for title, added, _ in commits if added]
            work.committed = list({path: None for *_, files in commits for path in files.splitlines()})
            added = list({path: None for _, added, _ in commits for path in added.splitlines()})
            work.created = added if commits else self.column("SELECT path FROM written WHERE n = ?", (n,))
            work.changed = self.column("SELECT DISTINCT path FROM changes WHERE n = ? AND path NOT GLOB '[/~]*'", (n,))
        return work
