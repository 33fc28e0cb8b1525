"""The signs of recalled memories, each filed under a key that a tool call can look up without reading the others."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from sqlite3 import Connection

from ..batches import batches, marks
from ..memory import IMPORTANCES, Memory
from ..shell import MAX_READ, steps_of
from . import words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


SCHEMA = """
    CREATE TABLE signs(
        kind INT, project TEXT, key TEXT, sign TEXT, rank INT, n INT, PRIMARY KEY (kind, project, key, sign, rank, n)
    ) WITHOUT ROWID;
    CREATE INDEX signs_by_memory ON signs(n);
    CREATE TABLE moves(id TEXT, name TEXT, place TEXT, now TEXT, root TEXT, PRIMARY KEY (id, name, root)) WITHOUT ROWID;
    CREATE TABLE checkouts(root TEXT PRIMARY KEY, stamp TEXT)
"""
ERROR, COMMAND, PATH, MENTION = range(4)  # the kinds, surest first; a mention is a file that a memory's text names
MAX_MENTIONS, MAX_SPELLINGS = 10, 32
MAX_TRIGGERS, MAX_GLOB, MAX_WILDCARDS = 1000, 1000, 12  # of a kind in one memory; characters; in one spelling
# Signs made of nothing but these would fire on every failure, or in every session.
ANY_FAILURE = {
    *("error", "errors", "err", "fail", "failed", "failure", "fatal", "exception", "warning", "panic", "traceback"),
    *("exit", "exited", "code", "status", "with", "not", "found", "command", "test", "tests", "build", "0", "1", "2"),
}
ANY_WORK = {"ls", "cat", "echo", "grep", "rg", "find", "sed", "head", "tail", "git", "sh", "bash"}

Sign = tuple[int, str, str]  # its kind, its key, and the form in which it is matched
# A memory's id, one of its paths or mentions, the file or folder that this was, and what it is now, or "" if gone.
Move = tuple[str, str, str, str]


def plain(output: str) -> str:
    """An error is matched whatever its case, spacing and quotes."""
    return " ".join(output.lower().replace("'", " ").replace('"', " ").replace("`", " ").split())


def words_of(output: str) -> list[str]:
    return output.encode(errors="replace").translate(words.ASCII_WORDS).decode("latin-1").split()


def whole_words(error: str) -> list[str]:
    """At its ends, a piece of output may hold only part of a word."""
    return words_of(f"a{error}a")[1:-1]


def spellings(glob: str) -> list[str]:
    """Spells a glob out for SQLite, which has neither braces nor **. Brackets are text, as in app/[id]/page.tsx.

    A glob that no file could have, or that would be slow to match, has no spelling.
    """
    done: list[str] = []
    if len(glob) > MAX_GLOB or "\0" in glob:
        return done
    if glob.startswith("[[") and glob.endswith("]]"):  # as Obsidian offers to write it
        glob = glob[2:-2].partition("|")[0]
    listed = [each.replace("\\", "/") for each in ([glob] if "{" in glob else glob.split(", "))]
    listed += [each[1:] for each in listed if each.startswith("/")]  # from the project's root, as in .gitignore
    open_ = [os.path.expanduser(each).replace("[", "[[]").removeprefix("./").rstrip("/") for each in listed]
    while open_ and len(done) + len(open_) <= MAX_SPELLINGS:
        glob = open_.pop()
        before, _, rest = glob.partition("{")
        choices, closed, after = rest.partition("}")
        if closed and "," in choices:
            open_ += [before + choice.strip() + after for choice in choices.split(",")]
        elif "**/" in glob:
            open_ += [glob.replace("**/", "", 1), glob.replace("**/", "\0/", 1)]
        elif glob.count("*") <= MAX_WILDCARDS:
            done.append(glob.replace("\0", "**"))
    return done


def fixed_part(glob: str) -> tuple[str, bool]:
    """The folder or file that a spelling starts with, and whether a wildcard follows."""
    start, wildcard, _ = glob.replace("?", "*").replace("[[]", "[").partition("*")
    return start.rpartition("/")[0] if wildcard else start, bool(wildcard)


def mentions(memory: Memory) -> list[str]:
    """The files that its text names, less those that its paths give in full."""
    names = words.files_in(memory.text[:4000])[:MAX_MENTIONS]
    return [name for name in names if not any(path.endswith("/" + name) for path in memory.paths)]


def _keyed(memory: Memory, renamed: Sequence[tuple[str, str]]) -> Iterator[Sign]:
    """Those of its signs that can tell anything. A file's old name stays one, for the branches that have it."""
    for error in map(plain, memory.errors[:MAX_TRIGGERS]):
        if len(error) > 3 and not ANY_FAILURE.issuperset(words_of(error)):
            yield ERROR, max(whole_words(error), key=len, default=""), error
    for command in memory.commands[:MAX_TRIGGERS]:
        if step := next(
            (step for step in steps_of(command[:MAX_READ]) if step[0] != "cd" and " ".join(step) not in ANY_WORK), None
        ):
            yield COMMAND, step[0], " ".join(step)
    paths, names = list(memory.paths[:MAX_TRIGGERS]), mentions(memory)
    for name, now in renamed:
        for listed in (paths, names):
            listed += [now] if name in listed else []
    for glob in (spelling for path in paths for spelling in spellings(path)):
        if glob.strip("*./?"):
            yield PATH, fixed_part(glob)[0], glob
    for name in names:
        yield MENTION, name.rpartition("/")[2], name.removeprefix("./")


def can_fire(field: str, sign: str) -> bool:
    return any(_keyed(Memory(**{field: (sign,)}), ()))


def add(db: Connection, memories: Sequence[tuple[int, Memory]]) -> None:
    def rank(memory: Memory) -> int:
        return IMPORTANCES.index(memory.importance) + (len(IMPORTANCES) if memory.status == "unconfirmed" else 0)

    renamed: dict[str, list[tuple[str, str]]] = {}
    for ids in batches([memory.id for _, memory in memories]):
        sql = f"SELECT id, name, now FROM moves WHERE now != '' AND id IN ({marks(ids)})"
        for memory_id, name, now in db.execute(sql, ids):
            renamed.setdefault(memory_id, []).append((name, now))
    rows = [
        (kind, memory.project, key, sign, rank(memory), n)
        for n, memory in memories
        for kind, key, sign in _keyed(memory, renamed.get(memory.id, ()))
    ]
    db.executemany("INSERT OR IGNORE INTO signs VALUES (?, ?, ?, ?, ?, ?)", rows)


def remove(db: Connection, n: int) -> None:
    db.execute("DELETE FROM signs WHERE n = ?", (n,))


class Signs:
    """Those of some projects, where "" stands for the global memories."""

    def __init__(self, db: Connection, projects: Sequence[str]) -> None:
        self.db, self.projects = db, projects
        self.scope = f"kind = ? AND project IN ({marks(self.projects)})"

    def _rows(self, columns: str, kind: int, where: str, values: Sequence[object] = ()) -> list[Any]:
        sql = f"SELECT {columns} FROM signs WHERE {self.scope} AND {where}"
        return self.db.execute(sql, (kind, *self.projects, *values)).fetchall()

    def keys(self, kind: int) -> list[str]:
        return str(self._rows("coalesce(group_concat(key, ' '), '')", kind, "1")[0][0]).split()

    def under(self, kind: int, keys: Sequence[str]) -> list[Sign]:
        return self._rows("DISTINCT kind, key, sign", kind, f"key IN ({marks(keys)})", keys)

    def globs_of(self, path: str) -> list[Sign]:
        """Those that cover a path or one of its folders, if * may cross folders."""
        keys = ["/".join(path.split("/")[:depth]) for depth in range(min(path.count("/") + 2, 50))]
        where = f"key IN ({marks(keys)}) AND (? GLOB sign OR ? GLOB sign || '/*')"
        return self._rows("DISTINCT kind, key, sign", PATH, where, (*keys, path, path))

    def holders(self, sign: Sign, limit: int, without: Collection[int]) -> list[str]:
        """The ids of the memories with a sign: the confirmed, the more important and the newer first."""
        where = f"key = ? AND sign = ? AND n NOT IN ({','.join(map(str, without))}) ORDER BY rank, n DESC LIMIT ?"
        rows = self._rows("(SELECT id FROM memories WHERE n = signs.n)", sign[0], where, (*sign[1:], limit))
        return [memory_id for (memory_id,) in rows]
