"""Holds a project's recurring traps against its checkout: which instruction causes each, and which causes are gone."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from ..errors import MemkitError, counted
from ..files import read_text
from ..memory import shorten
from ..state.traps import KnownTrap, known_traps
from ..workspace import Workspace

MAX_BYTES = 1 << 20  # of an instruction file


class WrongInstruction:
    """Holds a line of an instruction file that names a path or a command which keeps failing."""

    def __init__(self, trap: KnownTrap, file: str, line: int, text: str, names: str) -> None:
        self.key, self.sessions, self.worked = trap["key"], len(trap["sessions"]), trap["worked"]
        self.file, self.line, self.text, self.names = file, line, shorten(text, 200), names

    def __str__(self) -> str:
        worked = f"; what worked was `{shorten(self.worked, 120)}`" if self.worked else ""
        return f"{self.file}:{self.line} names `{self.names}`, which misled {counted(self.sessions, 'session')}{worked}"

    def as_json(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("file", "line", "text", "names", "sessions", "worked")}


class ProjectTraps:
    """Holds the traps of the project in the working folder. `instruction_files` are paths from its root."""

    def __init__(self, workspace: Workspace, instruction_files: list[str]) -> None:
        self.root, self.files = workspace.checkout, instruction_files
        self.traps = known_traps(workspace.state, workspace.project().names) if self.root else []
        self.told = workspace.state.told_traps

    def _exists(self, trap: KnownTrap) -> bool:
        return bool(trap["missing"]) and os.path.lexists(os.path.join(self.root, trap["missing"]))

    @cached_property
    def _texts(self) -> dict[str, str]:
        texts = {}
        for name in self.files:
            with suppress(OSError, MemkitError):
                texts[name] = read_text(f"{self.root}/{name}", MAX_BYTES)
        return texts

    def _lines_naming(self, trap: KnownTrap) -> Iterator[WrongInstruction]:
        """Returns the lines that name a trap's path or command, by the longest name first.

        A path may lack its first folders. A name that stands alone in backticks comes before any other use of it.
        """
        parts = trap["missing"].split("/")
        paths = ["/".join(parts[start:]) for start in range(max(len(parts) - 1, 1))] if trap["missing"] else []
        for name in (*paths, *trap["commands"]):
            if name in paths and os.path.lexists(os.path.join(self.root, name)):
                continue
            for pattern in (f"`{re.escape(name)}`", rf"(?<![\w/.-])(?:\./)?{re.escape(name)}(?![\w-]|[.:]\w)"):
                for file, text in self._texts.items():
                    if name in text and (found := re.search(pattern, text)):
                        number = text.count("\n", 0, found.start())
                        yield WrongInstruction(trap, file, number + 1, text.split("\n")[number], name)

    @cached_property
    def wrong_instructions(self) -> list[WrongInstruction]:
        """Returns the line behind each trap that has one, the most misleading first."""
        found = filter(None, (next(self._lines_naming(trap), None) for trap in self.traps if not self._exists(trap)))
        return sorted(found, key=lambda each: -each.sessions)

    def tell(self, *, dry_run: bool) -> list[WrongInstruction]:
        """Returns the wrong instructions that no agent has heard of, and notes that one now has."""
        told = self.told.lines() if self.wrong_instructions else ()
        new = [each for each in self.wrong_instructions if each.key not in told]
        if new and not dry_run:
            with suppress(OSError):
                self.told.add_lines(each.key for each in new)
        return new

    def settled_lessons(self) -> set[str]:
        """Returns the ids of the lessons whose cause is gone: the path exists now, or the wrong line no longer does."""
        corrected = set(self.told.lines() if self.traps else ()) - {each.key for each in self.wrong_instructions}
        return {
            each for trap in self.traps if trap["key"] in corrected or self._exists(trap) for each in trap["lessons"]
        }
