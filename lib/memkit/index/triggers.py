"""Indexes each trigger of a recalled memory under a key, so that a tool call reads only those that may match."""

from collections.abc import Collection, Iterator, Sequence
from sqlite3 import Connection

from ..batches import batches, marks
from ..globs import fixed_part, matches, spellings
from ..memory import IMPORTANCES, Memory
from ..shell import MAX_READ, steps_of
from . import words
from .database import Row

SCHEMA = """
    CREATE TABLE triggers(
        kind INT, project TEXT, key TEXT, trigger TEXT, rank INT, n INT,
        PRIMARY KEY (kind, project, key, trigger, rank, n)
    ) WITHOUT ROWID;
    CREATE INDEX triggers_by_memory ON triggers(n);
    CREATE TABLE moves(id TEXT, name TEXT, place TEXT, now TEXT, root TEXT, PRIMARY KEY (id, name, root)) WITHOUT ROWID;
    CREATE TABLE checkouts(root TEXT PRIMARY KEY, stat_digest TEXT)
"""
ERROR, COMMAND, PATH, MENTION = range(4)  # the kinds, surest first; a mention is a file that a memory's text names
MAX_TRIGGERS, MAX_MENTIONS = 1000, 10  # of a kind in one memory
# Triggers made of nothing but these would fire on every failure, or in every session.
ANY_FAILURE = {
    *("error", "errors", "err", "fail", "failed", "failure", "fatal", "exception", "warning", "panic", "traceback"),
    *("exit", "exited", "code", "status", "with", "not", "found", "command", "test", "tests", "build", "0", "1", "2"),
}
ANY_WORK = {"ls", "cat", "echo", "grep", "rg", "find", "sed", "head", "tail", "git", "sh", "bash"}

Trigger = tuple[int, str, str]  # its kind, its key, and the form in which it is matched
# A memory's id, one of its paths or mentions, the file or folder that this was, and what it is now, or "" if gone.
Move = tuple[str, str, str, str]


def plain(output: str) -> str:
    """Returns output in the form in which errors are matched: whatever their case, spacing and quotes."""
    return " ".join(output.lower().replace("'", " ").replace('"', " ").replace("`", " ").split())


def words_of(output: str) -> list[str]:
    return output.encode(errors="replace").translate(words.ASCII_WORDS).decode("latin-1").split()


def whole_words(error: str) -> list[str]:
    """Returns the words of an error, less those at its ends, which may be only parts of words."""
    return words_of(f"a{error}a")[1:-1]


def mentions(memory: Memory) -> list[str]:
    """Returns the files that a memory's text names, less those that its paths give in full."""
    names = words.files_in(memory.text[:4000])[:MAX_MENTIONS]
    return [name for name in names if not any(path.endswith("/" + name) for path in memory.paths)]


def _keyed(memory: Memory, renamed: Sequence[tuple[str, str]]) -> Iterator[Trigger]:
    """Yields a memory's triggers that are specific enough. A renamed file keeps its old name, for other branches."""
    for error in map(plain, memory.errors[:MAX_TRIGGERS]):
        if len(error) > 3 and not ANY_FAILURE.issuperset(words_of(error)):
            yield ERROR, max(whole_words(error), key=len, default=""), error
    for command in memory.commands[:MAX_TRIGGERS]:
        steps = (step for step in steps_of(command[:MAX_READ]) if step[0] != "cd" and " ".join(step) not in ANY_WORK)
        if step := next(steps, None):
            yield COMMAND, step[0], " ".join(step)
    paths, names = list(memory.paths[:MAX_TRIGGERS]), mentions(memory)
    for name, now in renamed:
        for listed in (paths, names):
            listed += [now] if name in listed else []
    for glob in (spelling for path in paths for spelling in spellings(path)):
        if glob.strip("*./?"):
            yield PATH, fixed_part(glob)[0], glob
    for name in (name for name in names if any(map(str.isalnum, name))):
        yield MENTION, name.rpartition("/")[2], name.removeprefix("./")


def can_fire(field: str, trigger: str) -> bool:
    return any(_keyed(Memory(**{field: (trigger,)}), ()))


def add(db: Connection, memories: Sequence[tuple[int, Memory]]) -> None:
    def rank(memory: Memory) -> int:
        return IMPORTANCES.index(memory.importance) + (len(IMPORTANCES) if memory.status == "unconfirmed" else 0)

    renamed: dict[str, list[tuple[str, str]]] = {}
    for ids in batches([memory.id for _, memory in memories]):
        sql = f"SELECT id, name, now FROM moves WHERE now != '' AND id IN ({marks(ids)})"
        for memory_id, name, now in db.execute(sql, ids):
            renamed.setdefault(memory_id, []).append((name, now))
    rows = [
        (kind, memory.project, key, trigger, rank(memory), n)
        for n, memory in memories
        for kind, key, trigger in _keyed(memory, renamed.get(memory.id, ()))
    ]
    db.executemany("INSERT OR IGNORE INTO triggers VALUES (?, ?, ?, ?, ?, ?)", rows)


def remove(db: Connection, n: int) -> None:
    db.execute("DELETE FROM triggers WHERE n = ?", (n,))


class Triggers:
    """Looks up the triggers of some projects, where "" stands for the global memories."""

    def __init__(self, db: Connection, projects: Sequence[str]) -> None:
        self.db, self.projects = db, projects
        self.scope = f"kind = ? AND project IN ({marks(self.projects)})"

    def _rows(self, columns: str, kind: int, where: str, values: Sequence[object] = ()) -> list[Row]:
        sql = f"SELECT {columns} FROM triggers WHERE {self.scope} AND {where}"
        return self.db.execute(sql, (kind, *self.projects, *values)).fetchall()

    def keys(self, kind: int) -> list[str]:
        return str(self._rows("coalesce(group_concat(key, ' '), '')", kind, "1")[0][0]).split()

    def under(self, kind: int, keys: Sequence[str]) -> list[Trigger]:
        return self._rows("DISTINCT kind, key, trigger", kind, f"key IN ({marks(keys)})", keys)

    def globs_of(self, path: str) -> list[Trigger]:
        """Returns the triggers that cover a path or one of its folders."""
        keys = ["/".join(path.split("/")[:depth]) for depth in range(min(path.count("/") + 2, 50))]
        # SQLite rules out most of them, so that few patterns need compiling.
        where = f"key IN ({marks(keys)}) AND ? GLOB trigger || '*'"
        likely = self._rows("DISTINCT kind, key, trigger", PATH, where, (*keys, path))
        return [trigger for trigger in likely if matches(trigger[2], path)]

    def holders(self, trigger: Trigger, limit: int, without: Collection[int]) -> list[str]:
        """Returns the ids of the memories with a trigger: the confirmed, the more important and the newer first."""
        where = f"key = ? AND trigger = ? AND n NOT IN ({','.join(map(str, without))}) ORDER BY rank, n DESC LIMIT ?"
        rows = self._rows("(SELECT id FROM memories WHERE n = triggers.n)", trigger[0], where, (*trigger[1:], limit))
        return [memory_id for (memory_id,) in rows]
