"""Indexes the work of each session: the files that it changed or created, and its commits."""

from __future__ import annotations

from collections.abc import Sequence

from ..batches import marks
from ..state.turns import Action, changed_path
from .passages import PassageIndex

# A session's `n` and name, the turn and offset of a request, and the offset of the change that it led to.
Change = tuple[int, str, int, int, int]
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
    ) -> list[Change]:
        """Returns the last change before each commit that has this hash, time or one of these titles, newest first."""
        scope, names = sessions_in(projects)
        has_hash = "? != '' AND (instr(sha, ?) = 1 OR instr(?, sha) = 1)"
        is_it = f"({has_hash} OR authored = ? OR commits.title IN ({marks(titles)}))"
        sql = f"""SELECT n, session, commits.asked_turn, commits.asked_offset, offset, turn, files
                  FROM commits JOIN sessions USING (n) WHERE {is_it} AND {scope} ORDER BY ended DESC, turn DESC"""
        found = []
        for n, session, *asked, turn, files in self.rows(sql, (sha, sha, sha, authored, *titles, *names)):
            if not (path and files) or path in files.split("\n"):
                paths = [path] if path else files.splitlines()
                sql = f"""SELECT asked_turn, asked_offset, offset FROM changes WHERE n = ? AND turn <= ?
                          AND path IN ({marks(paths)}) ORDER BY turn DESC LIMIT 1"""
                found.append((n, session, *(self.rows(sql, (n, turn, *paths)) or [asked])[0]))
        return list({change[:3]: change for change in found}.values())

    def work_of(self, session: str) -> tuple[list[str], int, list[str], str]:
        """Returns the files that a session created, how many it changed, its commits' titles, and when it started.

        If it committed, only the files that its commits added count as created.
        """
        for n, started in self.rows("SELECT n, started FROM sessions WHERE session = ?", (session,)):
            commits = self.rows("SELECT title, added FROM commits WHERE n = ? AND title != ''", (n,))
            added = [path for _, paths in commits for path in paths.splitlines()]
            created = added if commits else self.column("SELECT path FROM written WHERE n = ?", (n,))
            changed = self.column("SELECT count(DISTINCT path) FROM changes WHERE n = ?", (n,))[0]
            return list(dict.fromkeys(created)), changed, [title for title, _ in commits], started
        return [], 0, [], ""
