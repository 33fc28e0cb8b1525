"""Holds a project's recurring traps against its checkout: which instruction causes each, and which causes are gone."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import accumulate

from ..errors import MemkitError, counted
from ..files import read_text
from ..memory import shorten
from ..state.traps import KnownTrap, known_traps
from ..workspace import Workspace

MAX_BYTES = 1 << 20  # of an instruction file
NESTED = ("AGENTS.md", "CLAUDE.md")
INCLUDE = r"(?<!\S)@([\w./-]+\.md)"
BANNED = r"(?i)\b(?:never|not|no|don['’]t|avoid|instead of|rather than)\W+(?:\w+\W+){0,2}$"  # just before a name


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
        """Returns the instruction files by path, with those above a missing path and those that any includes.

        CLAUDE.md is often a link to AGENTS.md. A link that leads out of the project is not read.
        """
        texts: dict[str, str] = {}
        names = list(self.files)
        for trap in self.traps:
            folders = accumulate(trap["missing"].split("/")[:-1], lambda folder, part: f"{folder}/{part}")
            names += [f"{folder}/{name}" for folder in folders for name in NESTED]
        for name in names:  # which grows by the files that each includes
            real = os.path.realpath(os.path.join(self.root, name))
            inside = real.removeprefix(self.root + "/")
            if inside != real and inside not in texts and os.path.isfile(real):
                with suppress(OSError, MemkitError):
                    texts[inside] = read_text(real, MAX_BYTES)
                    names += [os.path.join(os.path.dirname(name), each) for each in re.findall(INCLUDE, texts[inside])]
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
            word = f"({re.escape(name)})"
            opening = r"(?<![\w/.-])(?:\./)?" if name in paths or " " in name else r"(?:`|^[ \t$]*)"
            for pattern in (f"`{word}`", rf"{opening}{word}(?![\w-]|[.:]\w)"):
                for file, number, line in self._lines_with(name):
                    if (found := re.search(pattern, line)) and not _is_right(line[: found.start(1)], name, trap):
                        yield WrongInstruction(trap, file, number, line, name)

    def _lines_with(self, name: str) -> Iterator[tuple[str, int, str]]:
        for file in (file for file, text in self._texts.items() if name in text):
            yield from ((file, at, line) for at, line in enumerate(self._texts[file].split("\n"), 1) if name in line)

    @cached_property
    def wrong_instructions(self) -> list[WrongInstruction]:
        """Returns the line behind each trap that has one, the most misleading first."""
        found = filter(None, (next(self._lines_naming(trap), None) for trap in self.traps if not self._exists(trap)))
        return sorted(found, key=lambda each: -each.sessions)

    def _told(self) -> dict[str, int]:
        """Returns how many sessions each trap had when its wrong line was last seen by a hook."""
        pairs = (line.partition(" ") for line in (self.told.lines() if self.traps else ()))
        return {key: int(sessions) for key, _, sessions in pairs if sessions.isdecimal()}

    def tell(self, *, dry_run: bool) -> list[WrongInstruction]:
        """Returns the wrong instructions that no agent has heard of, and notes that one now has."""
        told = self._told()
        changed = [each for each in self.wrong_instructions if each.sessions > told.get(each.key, 0)]
        if changed and not dry_run:
            with suppress(OSError):
                self.told.add_lines(f"{each.key} {each.sessions}" for each in changed)
        return [each for each in changed if each.key not in told]

    def settled_lessons(self) -> set[str]:
        """Returns the ids of the lessons whose cause is gone: the path exists now, or the wrong line no longer does.

        The session that corrected the line may have met the trap once more. If later ones do, it had another cause.
        """
        told, wrong = self._told(), {each.key for each in self.wrong_instructions}

        def is_corrected(trap: KnownTrap) -> bool:
            return trap["key"] not in wrong and len(trap["sessions"]) <= told.get(trap["key"], -1) + 1

        return {each for trap in self.traps if is_corrected(trap) or self._exists(trap) for each in trap["lessons"]}


def _is_right(before: str, name: str, trap: KnownTrap) -> bool:
    """Says whether the text before a name forbids it, or gives it the very prefix with which it worked."""
    prefix = trap["worked"].partition(name)[0].split()[-1:] if name in trap["worked"] else []
    return bool(re.search(BANNED, before) or (prefix and before.rstrip().endswith(prefix[0])))
