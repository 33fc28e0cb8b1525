"""Ties sessions to the checkout: which session is behind a commit or a line, and whose work is not there."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress

from ..errors import MemkitError
from ..index.turns import TurnIndex
from ..index.work import Change

GIT_SECONDS = 10
LEAST_SHARE = 1 / 3  # of an uncommitted session's files that must be new, since a lone new file may be scratch


def _ask(root: str, *arguments: str) -> str:
    """Returns git's answer, or "" if it has none."""
    from ..external import git

    with suppress(MemkitError):
        return git.ask(root, *arguments, seconds=GIT_SECONDS) if root else ""
    return ""


def blamed(root: str, path: str, line: int) -> str:
    """Returns the commit that last changed a line, or "" if it is not committed."""
    sha = _ask(root, "blame", "--porcelain", "-w", f"-L{line},{line}", "--", path).partition(" ")[0]
    return sha if sha.strip("0") else ""


def behind_commit(
    index: TurnIndex, root: str, sha: str, projects: Sequence[str] | None, path: str = ""
) -> list[Change]:
    """Returns the requests behind a commit, or behind those of which it is a rebased copy or a squash.

    With a `path`, they are those that led to that file's change.
    """
    if found := index.commit_changes(projects, path, sha=sha):
        return found
    shown = _ask(root, "log", "-1", "--no-show-signature", "--format=%at%n%B", sha + "^{commit}", "--")
    authored, first, *lines = [*shown.split("\n"), ""]
    # A squash lists its commits' titles, or has the only one's with the number of its pull request.
    titles = [line[2:].strip() for line in lines if line.startswith(("* ", "    "))][:200]
    titles += [first.rpartition(" (#")[0]] if " (#" in first else []
    return index.commit_changes(projects, path, authored=int(authored), titles=titles) if authored.isdigit() else []


def missing_work(index: TurnIndex, root: str, session: str) -> list[str]:
    """Returns the files that a session created, if none is in the checkout and its branch has never had that work.

    Git runs only if the files are missing, so it is not for a hook.
    """
    created, changed, titles, started = index.work_of(session)
    is_plain = titles or len(created) >= LEAST_SHARE * changed
    if not (root and created and is_plain) or any(os.path.lexists(f"{root}/{path}") for path in created):
        return []
    log = ("log", "-1", "--no-show-signature", "--format=%H", f"--since={started[:10]} 1 day ago", "HEAD")
    if not _ask(root, "rev-parse", "--verify", "--quiet", "HEAD") or _ask(root, *log, "--", *_literal(created)):
        return []
    # A squash names its commits, and may have renamed their files.
    is_named = titles and _ask(root, *log, "--fixed-strings", *(f"--grep={title}" for title in titles), "--")
    return [] if is_named else created


def _literal(paths: Sequence[str]) -> list[str]:
    return [f":(literal){path}" for path in paths[:100]]
