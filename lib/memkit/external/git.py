"""Runs git with a time limit, without prompts, and on the repository that we name rather than the caller's."""

from __future__ import annotations

import os

from ..errors import MemkitError
from ..secrets import redact
from . import process

TIME_LIMIT = 120
INHERITED = (  # a git hook that runs us has these set for its own repository
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE"),
    *("GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_REPLACE_REF_BASE", "GIT_CONFIG", "GIT_CONFIG_PARAMETERS"),
    *("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"),
    *("GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
)
UNATTENDED = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
}


class GitError(MemkitError):
    """Says that git ran, and failed."""


def run(
    folder: str,
    *arguments: str,
    stdin: bytes = b"",
    variables: dict[str, str] | None = None,
    seconds: float = TIME_LIMIT,
) -> bytes:
    """Returns what git prints. If it is missing, too slow or fails, the error gives the reason in one line."""
    name, environment = f"git {arguments[0]}", {**dict.fromkeys(INHERITED), **UNATTENDED, **(variables or {})}
    try:
        done = process.run(name, ["git", "-C", folder, *arguments], seconds, stdin=stdin, variables=environment)
    except FileNotFoundError:
        raise MemkitError("git was not found; install it, or put it on PATH") from None
    if done.status:
        raise GitError(f"{name} failed: {_reason(done.complaint) or f'status {done.status}'}")
    return done.output


def ask(folder: str, *arguments: str, seconds: float = TIME_LIMIT) -> str:
    """Returns git's answer without its last line break, or "" if it says no."""
    try:
        return os.fsdecode(run(folder, *arguments, seconds=seconds)).removesuffix("\n")
    except GitError:
        return ""


def _reason(complaint: str) -> str:
    lines = [" ".join(line.split()) for line in complaint[:10_000].splitlines()]
    useful = (line for line in lines if line and not line.startswith(("hint:", "To ", "From ", "Warning:", "warning:")))
    return redact(next(useful, "").removeprefix("fatal: ").removeprefix("error: "))[:300]
