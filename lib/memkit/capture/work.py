"""Collects what the agent did in a session, against which a model's claims are checked."""

import re
from collections.abc import Iterable, Sequence

from ..clients.common.actions import NO_REASON
from ..globs import covers
from ..shell import steps_of, whole_steps
from ..state.turns import Turn

MIN_ERROR = 8  # characters of an error trigger
PLACEHOLDER = r"<[\w -]+>|\{\w+\}|…"
# These only show or search for text, so an address among their arguments was not used.
LOOKING = r"(?:cd|ls|pwd|echo|printf|cat|head|tail|sed -n|wc|sort|true|[ef]?grep|rg|#|git (?:status|diff|log|show))"


def _lines(command: str) -> list[str]:
    """Returns each step of a command without its quotes, and with … for a placeholder."""
    return list(map(" ".join, whole_steps(re.sub(PLACEHOLDER, "…", command))))


class Work:
    """Holds the commands that `worked` or `failed`, their `errors`, and the project's `paths` that were used."""

    def __init__(self, turns: Iterable[Turn]) -> None:
        actions = [action for turn in turns for action in turn.get("actions", ())]
        succeeded = [action for action in actions if "error" not in action]
        self.worked = list(dict.fromkeys(action["command"] for action in succeeded if "command" in action))
        self.failed = list(dict.fromkeys(each["command"] for each in actions if {"command", "error"} <= each.keys()))
        self.errors = list(
            dict.fromkeys(action["error"] for action in actions if action.get("error", NO_REASON) != NO_REASON)
        )
        self.paths = {path for action in succeeded if (path := action.get("path", "/")) and path[0] not in "/~"}
        self.has_success = bool(succeeded)

    def ran(self, command: str) -> bool:
        return _opens_a_step(command, self.worked)

    def tried(self, command: str) -> bool:
        """Says whether a command was run and failed."""
        return _opens_a_step(command, self.failed)

    def used(self, address: str) -> bool:
        """Says whether a command that worked used an address, rather than only showed it."""
        pattern = rf"(?i)(?<![\w.-]){_pattern(address)}(?![\w-]|\.\w)"
        steps = (step for command in self.worked for step in _lines(command) if not re.match(LOOKING + " ", step + " "))
        return any(re.search(pattern, step) for step in steps)

    def met(self, error: str) -> bool:
        """Says whether a text is part of an error that the agent got."""
        piece = " ".join(error.casefold().split())
        return len(piece) >= MIN_ERROR and any(piece in " ".join(each.casefold().split()) for each in self.errors)

    def touched(self, path: str) -> bool:
        """Says whether a file, a folder, or a glob that is more than wildcards covers a file that the agent used."""
        if ".." in path.split("/") or not re.search(r"\w", path):
            return False
        return any(covers(path, each) for each in self.paths)


def _opens_a_step(command: str, commands: Sequence[str]) -> bool:
    """Says whether each step of a command starts a step of one and the same of `commands`, in whole words."""
    if re.sub(r"\W", "", "".join(_lines(command))) != re.sub(rf"{PLACEHOLDER}|\W", "", command):
        return False  # an open quote or a heredoc hides a part of it
    patterns = [re.compile(_pattern(step) + r"(?!\S)") for step in _lines(command)]
    for each in commands:
        steps = [*_lines(each), *map(" ".join, steps_of(each))]
        if patterns and all(any(map(pattern.match, steps)) for pattern in patterns):
            return True
    return False


def _pattern(text: str) -> str:
    """Returns a pattern in which a placeholder such as <number> matches within one argument. Three bound its time."""
    return r"\S+".join(map(re.escape, re.split(PLACEHOLDER, text, maxsplit=3)))
