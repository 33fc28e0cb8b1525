"""Prints a verb's reply, and formats memories for a terminal."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator

from ..errors import printable
from ..files import json_pieces
from ..memory import Memory
from ..workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace
    from typing import Any

    from ..store.results import Stored


BOLD, DIM, RED, YELLOW = "1", "2", "31", "33"


class Styled(str):
    """Marks a line to be coloured on a terminal."""

    style = ""


def styled(text: str, style: str) -> str:
    line = Styled(text)
    line.style = style
    return line


class Reply:
    """Holds `data` for --json, the `answer` that was asked for, and a `report` of changes, which --quiet drops."""

    def __init__(self, data: dict[str, Any], answer: Iterable[str] = (), report: Iterable[str] = (), status: int = 0):
        self.data, self.answer, self.report, self.status = data, answer, report, status

    def emit(self, args: Namespace) -> int:
        if args.json:
            sys.stdout.writelines(json_pieces({**self.data, "dry_run": True} if args.dry_run else self.data, "results"))
            return self.status
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        for line in self.answer:
            if colour and isinstance(line, Styled):
                print(f"\x1b[{line.style}m{printable(line)}\x1b[0m")
            else:
                print(printable(line))
        for line in () if args.quiet else self.report:
            print(("dry run: " if args.dry_run else "") + printable(line))
        return self.status


def screenful(lines: Iterable[str], args: Namespace) -> Iterator[str]:
    """Yields a list's lines. On a terminal it stops at the foot of the screen, unless --limit says how many."""
    columns, rows = os.get_terminal_size(sys.stdout.fileno()) if sys.stdout.isatty() else (0, 0)
    room = max((rows or 24) - 3, 5) if sys.stdout.isatty() and not args.limit else float("inf")
    for number, line in enumerate(lines):
        room -= len(line) // (columns or 80) + 1
        if room < 0 < number:
            yield styled("There are more: --limit N shows N, and a pipe, such as | less, gets all.", DIM)
            return
        yield line


def listed(*parts: str) -> str:
    """Joins the parts that are not empty with commas."""
    return ", ".join(filter(None, parts))


def scope_of(memory: Memory) -> str:
    return f"project {memory.project}" if memory.project else "global"


def label(memory: Memory, *more: str) -> str:
    stale = f"expired {memory.expires}" if memory.is_expired else "stale" if memory.gone else ""
    marks = (memory.category, memory.kind, memory.status, "shared" if memory.is_shared else "", stale, *more)
    return f"[{listed(*marks)}]"


def one_line(memory: Memory, scope: str = "") -> str:
    shown = memory.summary()
    is_title_hidden = shown.endswith("…") and not all(word in shown for word in memory.title.rstrip("…").split())
    if memory.source == "import" and is_title_hidden and not memory.subject:
        shown = f"{memory.summary(60)} — {memory.title}"  # the statements of one file open alike
    text = f"{label(memory)} {shown}{memory.subject}"
    return "  ".join(filter(None, (memory.id, memory.updated, scope, text)))


def indented(text: str) -> str:
    return text.replace("\n", "\n  ")


def changes_reply(workspace: Workspace, results: list[Stored]) -> Reply:
    """Returns the reply of a verb that changed memories. A single result's fields are also at the JSON's top level."""
    data = [result.as_json(workspace) for result in results]
    report = []
    for result in results:
        memory = result.memory
        status = f" ({memory.status})" if memory.status not in ("", result.action) else ""
        report.append(f"{result.action} {memory.id}{status} {memory.summary(80)}".rstrip())
    return Reply({**(data[0] if len(data) == 1 else {}), "results": data}, report=report)


def why(reasons: dict[str, float]) -> str:
    return styled("  why: " + ", ".join(f"{reason} {value:.2f}" for reason, value in reasons.items()), DIM)
