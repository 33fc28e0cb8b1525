"""Finds the commits that a session's commands made, with their files, so that history can be searched by them."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from ..errors import MemkitError
from ..external import git
from ..external.branches import LOG, OFFLINE
from ..files import is_within
from ..memory import epoch, make_id, shorten
from ..secrets import clean
from ..state.turns import COMMIT, Action

COMMITTING = r"\bgit (?:-[cC] \S+ |--?[\w=-]+ )*commit\b"
BEFORE_A_STEP = r"(?=.*&&)"  # which may be the one that failed
MOVING = r"""(?:\bcd| -C) ["']?(/[^\s"';&]+)"""
MAX_COMMITS, MAX_FILES = 5000, 200  # that are read from one repository, and kept of one commit
GIT_SECONDS = 20
LONGEST_CALL = 3600  # seconds between the start of a commit, which dates it, and the result of its call


class Commit(NamedTuple):
    sha: str
    authored: int  # in seconds; a rebase or an amendment keeps it
    title: str
    changes: dict[str, str]  # git's letter for each file


class Commits:
    """Holds each repository's recent commits. Git is asked only once a command has committed there."""

    def __init__(self, is_excluded: Callable[[str], bool]) -> None:
        self.is_excluded = is_excluded
        self.logs: dict[str, tuple[float, list[Commit]]] = {}  # by root, with the time from which each is complete

    def made_by(self, call: Action, root: str, start: str, end: str) -> list[Action]:
        """Returns an action for each commit of a call: those that it printed, or else those made while it ran."""
        printed, command = call.get("printed", "").split(), call.get("command", "")
        if not (printed or "commit" in command):
            return []
        count = len(re.findall(COMMITTING + (BEFORE_A_STEP if "error" in call else ""), command))
        if not (printed or count):
            return []
        ended = epoch(end)
        started = max(epoch(start), ended - LONGEST_CALL)
        log = self._log(root, ended - LONGEST_CALL) if root and ended else []
        found = [next((one for one in log if one.sha.startswith(sha)), Commit(sha, 0, "", {})) for sha in printed]
        if not printed:
            # The copies that a rebase made share a time. More commits than the call made may be others'.
            during = {one.authored: one for one in reversed(log) if int(started) <= one.authored <= ended}
            found = list(during.values()) if len(during) <= count else []
        if not all(is_within(os.path.realpath(folder), root) for folder in re.findall(MOVING, command)):
            found = [one for one in found if printed and one.title]  # the others may be another repository's
        return [self._action(commit, call.get("id", ""), root) for commit in found]

    def _action(self, commit: Commit, call_id: str, root: str) -> Action:
        paths = [path for path in commit.changes if path.isprintable() and not self.is_excluded(f"{root}/{path}")]
        fields = {
            "commit": commit.sha,
            "authored": str(commit.authored or ""),
            "title": shorten(clean(commit.title), 200),
            "files": clean("\n".join(paths[:MAX_FILES])),
            "added": clean("\n".join(path for path in paths[:MAX_FILES] if commit.changes[path] == "A")),
        }
        kept = {name: value for name, value in fields.items() if value}
        return {"tool": COMMIT, **kept, "id": make_id(call_id, commit.sha[:7])[2:]}

    def _log(self, root: str, since: float) -> list[Commit]:
        """Returns the commits of every branch and of the reflog since a time, newest first."""
        if root not in self.logs or since < self.logs[root][0]:
            commits: list[Commit] = []
            limits = (f"--since=@{since:.0f}", f"--max-count={MAX_COMMITS}", "--no-merges", "--all", "--reflog")
            form = ("--name-status", "--no-renames", "--format=%x01%H %at %s")
            with suppress(MemkitError):  # the repository is gone, or git is
                output = git.run(root, *LOG, *limits, *form, variables=OFFLINE, seconds=GIT_SECONDS)
                commits = list(map(_parsed, ("\0" + output.decode(errors="replace")).split("\0\x01")[1:]))
            self.logs[root] = since, commits
        return self.logs[root][1]


def _parsed(entry: str) -> Commit:
    heading, *fields = entry.split("\0")
    sha, authored, title = heading.split(" ", 2)
    return Commit(sha, int(authored or 0), title, dict(zip(fields[1::2], (letter.strip() for letter in fields[::2]))))
