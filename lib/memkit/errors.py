"""Holds the one error type, and the one way to warn."""

from __future__ import annotations

import sys
from collections.abc import Sequence

CONTROLS = dict.fromkeys([*range(9), *range(11, 32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A)])

BAR = 24  # characters

program = "mem"
quiet = False
held: list[str] | None = None  # hooks and MCP collect warnings here, since their stderr is not the user's


class MemkitError(Exception):
    """Reports a failure that the user can act on. The message is one line: the cause, then the fix."""

    status = 1


class UsageError(MemkitError):
    status = 2


def printable(text: str) -> str:
    """Returns text without the characters that could control a terminal."""
    return text if text.isprintable() else text.translate(CONTROLS)


def describe(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        reason = error.strerror.lower()
        return f"{error.filename}: {reason}" if error.filename else reason
    return str(error) or type(error).__name__


def warn(message: str) -> None:
    if held is not None:
        held.append(message)
    else:
        print(f"{program}: {printable(message)}", file=sys.stderr)


def inform(message: str) -> None:
    """Prints a message that --quiet drops, since nothing is wrong."""
    if not quiet and held is None:
        warn(message)


def progress(doing: str, done: int, total: int) -> None:
    """Shows on a terminal a bar that fills through long work and is gone at its end."""
    if total > 1 and not quiet and held is None and sys.stderr.isatty():
        bar = ("█" * (BAR * done // total)).ljust(BAR, "░")
        line = f"{bar} {doing} {done:,} of {total:,}" if done < total else ""
        print("\r\x1b[K" + line, end="", file=sys.stderr, flush=True)


def counted(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith(("ry", "py")) else noun + ("es" if noun.endswith("sh") else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def some_of(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (", …" if len(names) > most else "")
