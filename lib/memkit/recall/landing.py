"""Ties sessions to the checkout: which session is behind a commit or a line, and whose work is not there."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress

from ..errors import MemkitError, inform
from ..index.turns import TurnIndex
from ..index.work import DAY, Change, SessionFiles
from ..memory import epoch
from ..project import branch_at

GIT_SECONDS = 10
LEAST_SHARE = 1 / 3  # of an uncommitted session's files that must be new, since a lone new file may be scratch
MAX_COMMITS, MAX_PATHS = 200, 100  # that are asked about at once


def _ask(root: str, *arguments: str) -> str:
    """Returns git's answer, or "" if it has none."""
    from ..external import git

    with suppress(MemkitError):
        return git.ask(root, "-c", "core.quotePath=off", *arguments, seconds=GIT_SECONDS) if root else ""
    return ""


def _log(root: str, *arguments: str) -> str:
    return _ask(root, "log", "--no-show-signature", *arguments)


def _commits(root: str, *arguments: str) -> list[tuple[int, str, list[str]]]:
    """Returns when each of some commits was authored, with its message and its files."""
    form = ("--no-merges", f"--max-count={MAX_COMMITS}", "--name-only", "--no-renames", "--format=%x00%at%x00%B%x00")
    _, *fields = _log(root, *form, *arguments).split("\0")
    paths = (files.strip("\n").splitlines() for files in fields[2::3])
    return list(zip((int(authored or 0) for authored in fields[::3]), fields[1::3], paths))


def blamed(root: str, path: str, line: int) -> tuple[str, str]:
    """Returns the commit that last changed a line, which is "" if it is not committed, and the file's name then."""
    answer = _ask(root, "blame", "--porcelain", "-w", f"-L{line},{line}", "--", path)
    sha, named = answer.partition(" ")[0], re.search(r"(?m)^filename (.*)", answer)
    return (sha, named[1]) if named and sha.strip("0") else ("", path)


def behind_commit(
    index: TurnIndex, root: str, sha: str, projects: Sequence[str] | None, path: str = ""
) -> list[Change]:
    """Returns the requests behind a commit, or behind those that it copies, squashes or merges.

    With a `path`, they are those that led to that file's change.
    """
    if found := index.commit_changes(projects, path, sha=sha):
        return found
    commits = _commits(root, sha + "^{commit}", "--ignore-missing", f"^{sha}^", "--")
    for authored, message, files in commits:
        # A squash lists its commits' titles, or has the only one's with the number of its pull request.
        first, *lines = message.split("\n")
        titles = [line[2:].strip() for line in lines if line.startswith(("* ", "    "))][:MAX_COMMITS]
        titles += [first.rpartition(" (#")[0]] if " (#" in first else []
        found += index.commit_changes(projects, path, authored=authored, titles=titles, among=files)
    if not found:
        for authored, _, files in commits:
            found += index.changes_before(authored, [path] if path else files[:MAX_PATHS], projects)
        if found:
            inform(f"no session made commit {sha[:7]}; this is the last that changed its files before it")
    return list({change[:3]: change for change in found}.values())


def missing_work(index: TurnIndex, root: str, session: str) -> list[str]:
    """Returns the files that a session created, or else committed on another branch, if that work never came here.

    It may run git, so it is not for a hook.
    """
    work = index.work_of(session)
    paths = list(work.created or (work.committed if work.branch != branch_at(root) else ()))
    if not paths or any(os.path.lexists(f"{root}/{path}") for path in work.created):
        return []
    since = f"--since={work.started[:10]} 1 day ago"
    if _has_changed(root, since, paths) or not _ask(root, "rev-parse", "--verify", "--quiet", "HEAD"):
        return []
    if not work.committed:
        ignored = _ask(root, "check-ignore", "--", *paths[:MAX_PATHS]).splitlines()
        paths = [path for path in paths if path not in ignored]
        if len(paths) < LEAST_SHARE * len(work.changed) or _was_committed_by_hand(root, since, work):
            return []
    return [] if not paths or _has_landed_elsewhere(root, since, paths, work.titles) else paths


def _has_changed(root: str, since: str, paths: Sequence[str]) -> bool:
    """Says whether a commit of this branch has changed one of these files."""
    return bool(_log(root, "-1", "--full-history", "--format=%H", since, "HEAD", "--", *_literal(paths)))


def _literal(paths: Sequence[str]) -> list[str]:
    return [f":(literal){path}" for path in paths[:MAX_PATHS]]


def _was_committed_by_hand(root: str, since: str, work: SessionFiles) -> bool:
    """Says whether this branch has a commit, from the session or the day after, of its files alone."""
    start, end = epoch(work.started), epoch(work.ended) + DAY
    commits = _commits(root, since, "--full-diff", "HEAD", "--", *_literal(work.changed))
    return any(start <= authored <= end and set(files) <= set(work.changed) for authored, _, files in commits)


def _has_landed_elsewhere(root: str, since: str, paths: Sequence[str], titles: Sequence[str]) -> bool:
    """Says whether a squash names the commits that added these files, or the files came under other names."""
    greps = [f"--grep={title}" for title in titles]
    if greps and _log(root, "-1", "--format=%H", since, "--fixed-strings", *greps, "HEAD", "--"):
        return True
    renames = ("--all", "--reflog", "--reverse", "-M", "--diff-filter=R", "--name-status", "--format=")
    names = set(paths)
    for old, new in re.findall(r"(?m)^R\d+\t(.*)\t(.*)", _log(root, *renames, since, "--not", "HEAD", "--")):
        names.update([new] if old in names else [])
    added = _log(root, "--diff-filter=A", "--no-renames", "--name-only", "--format=", since, "HEAD", "--").splitlines()
    return not set(map(os.path.basename, names)).isdisjoint(map(os.path.basename, added))
