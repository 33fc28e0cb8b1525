"""Notices the failures that recur in a project, with no model, and counts them for their lessons."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from ..index.turns import TurnIndex
from ..memory import Memory, make_id
from ..shell import steps_of, whole_steps
from ..state.sessions import Sessions
from ..state.traps import KnownTrap, save_traps
from ..state.turns import Turn
from ..store.repeats import count_sessions
from ..store.results import finish
from ..store.transaction import Transaction
from ..vault.repeats import Repeats
from ..workspace import Workspace
from .candidate import day_of
from .exclusion import Exclusion
from .failures import Failure, call_text, failures_in, likeness

MAX_SESSIONS = 100  # the latest of a project
MAX_WORDS = 5  # of the start of a command that an instruction file may have taught
NOT_INSTALLED = r"([\w.-]+): (?:command )?not found(?!: )|command not found: (\S+)"
VARYING = r"\S*/\S*|\b[0-9a-f]{7,}\b|\d+"  # paths, hashes and numbers in an error


@dataclass
class Trap:
    """Holds the failures that have one cause, oldest first. `missing` is the path that they look for, if any."""

    key: str
    missing: str
    failures: list[Failure] = field(default_factory=list)

    @property
    def sessions(self) -> set[str]:
        return {failure.session for failure in self.failures}

    @property
    def days(self) -> dict[str, str]:
        return {failure.session: day_of(failure.turn) for failure in self.failures}

    def is_taught_by(self, lesson: Memory) -> bool:
        """Says whether a lesson's triggers name this trap."""
        if self.missing:
            return any(f"{path.rstrip('*')}/".startswith(self.missing + "/") for path in lesson.paths)
        errors = [failure.action["error"].casefold() for failure in self.failures]
        return any(trigger.casefold() in error for trigger in lesson.errors for error in errors)


class TrapSurvey:
    """Holds a project's latest sessions, oldest first, and their traps."""

    def __init__(self, workspace: Workspace, project: str, also: Iterable[str] = ()) -> None:
        self.workspace, self.project = workspace, project
        self.names = workspace.naming.named(project).names if project else ("",)
        sessions = Sessions(workspace.state)
        latest = TurnIndex(workspace.cache, sessions).newest(self.names, limit=MAX_SESSIONS)
        self.turns: dict[str, list[Turn]] = {}
        for session in dict.fromkeys([*(facts["session"] for facts in reversed(latest)), *also]):
            with suppress(FileNotFoundError):  # it was forgotten meanwhile
                self.turns[session] = list(sessions.turns(session))
        self.actions = [
            action
            for turns in self.turns.values()
            for turn in turns
            if self.is_here(turn)
            for action in turn.get("actions", ())
        ]
        self.traps = self._traps()

    def is_here(self, turn: Turn) -> bool:
        return turn.get("project", "") in self.names

    def _traps(self) -> list[Trap]:
        """Keys each failure by its missing path, or else by its error without the parts that vary."""
        last_used = {  # for each folder, the number of the last session that had it
            path[:at]: number
            for number, turns in enumerate(self.turns.values())
            for turn in turns
            for path in (action.get("path", "") for action in turn.get("actions", ()) if "error" not in action)
            for at, char in enumerate(path)
            if char == "/"
        }
        traps: dict[str, Trap] = {}
        keys: dict[str, str] = {}  # by missing path
        for number, (session, turns) in enumerate(self.turns.items()):
            for failure in (each for each in failures_in(session, turns) if self.is_here(each.turn)):
                missing = keys.setdefault(failure.missing, _first_gone(failure.missing, last_used, number))
                key = missing or re.sub(VARYING, "#", failure.line.casefold())
                traps.setdefault(key, Trap(key, missing)).failures.append(failure)
        return list(traps.values())

    def lessons(self) -> list[Memory]:
        return [one for one in self.workspace.index.lessons() if one.project in self.names]

    def record(self) -> None:
        """Counts each trap's sessions for its lessons, and saves the recurring traps for the hooks."""
        recurring, known = [trap for trap in self.traps if len(trap.sessions) > 1], []
        with Transaction(self.workspace) as transaction:
            lessons, repeats = self.lessons(), Repeats(self.workspace.vault.root)
            for trap in recurring:
                taught = list(filter(trap.is_taught_by, lessons))
                for lesson in () if transaction.vault.unwritable() else taught:  # the next survey makes up for it
                    count_sessions(transaction, repeats, lesson, trap.days)
                known.append(self._known(trap, taught))
        finish(transaction)
        if known:
            with self.workspace.state.lock("sessions"):
                save_traps(self.workspace.state, known)

    def _known(self, trap: Trap, lessons: Sequence[Memory]) -> KnownTrap:
        fixed = [failure for failure in trap.failures if failure.fix and likeness(failure.action, failure.fix)]
        return {
            "key": make_id(self.project, trap.key)[2:],
            "project": self.project,
            "missing": trap.missing,
            "commands": [] if trap.missing else self._wrong_starts(trap),
            "sessions": [{"session": session, "day": day} for session, day in sorted(trap.days.items())],
            "worked": call_text(fixed[-1].fix or {}) if fixed else "",
            "lessons": [lesson.id for lesson in lessons],
        }

    def _wrong_starts(self, trap: Trap) -> list[str]:
        """Returns the starts of commands that failed in most of its sessions and have not worked since, longest first.

        A prefix counts too, such as a wrapper's name, if the same command then worked without it.
        """
        first = next(at for at, action in enumerate(self.actions) if action is trap.failures[0].action)
        since = {action["command"] for action in self.actions[first:] if "command" in action and "error" not in action}

        def has_worked(start: str) -> bool:
            return any(start in _starts(whole_steps(command), fewest=1) for command in since if start in command)

        sessions: dict[str, set[str]] = {}
        prefixes: set[str] = set()
        for failure in trap.failures:
            command = failure.action.get("command", "")
            prefix, _, rest = command.partition(" ")
            is_prefix = rest and failure.fix and failure.fix.get("command", "").split()[:2] == rest.split()[:2]
            steps = steps_of(command)
            unknown = {step[0] for step in steps} & {"".join(name) for name in re.findall(NOT_INSTALLED, failure.line)}
            prefixes.update([prefix] if is_prefix else ())
            for start in (*_starts(steps), *unknown, *([prefix] if is_prefix else ())):
                sessions.setdefault(start, set()).add(failure.session)
        usual = (start for start in sessions if len(sessions[start]) > max(1, len(trap.sessions) / 2))
        wrong = (start for start in usual if start in prefixes or not has_worked(start))
        return sorted(wrong, key=lambda start: (-len(start), start))


def _starts(steps: list[list[str]], fewest: int = 2) -> set[str]:
    """Returns the first few words of each step, in each length."""
    return {" ".join(step[:end]) for step in steps for end in range(fewest, min(len(step), MAX_WORDS) + 1)}


def _first_gone(path: str, last_used: Mapping[str, int], since: int) -> str:
    """Returns a missing path as far as its first part that no session has used since, as a whole folder may be gone."""
    part = path
    while last_used.get(parent := os.path.dirname(part), -1) < since and parent.strip("/"):
        part = parent
    return part if parent.strip("/") else path


def projects_with_news(traps: Sequence[KnownTrap], session: str, turns: Sequence[Turn]) -> set[str]:
    """Returns the projects in which these turns have a failure, or run a command that used to fail."""
    commands = [action.get("command", "") for turn in turns for action in turn.get("actions", ())] if traps else []
    retried = (trap for trap in traps if any(start in each for start in trap["commands"] for each in commands))
    return {trap["project"] for trap in retried} | {one.turn.get("project", "") for one in failures_in(session, turns)}


def notice_traps(workspace: Workspace, projects: Iterable[str]) -> None:
    """Surveys each of these projects, and records its traps."""
    exclusion = Exclusion(workspace)
    for project in projects:
        if project and not exclusion.covers(project):
            TrapSurvey(workspace, project).record()
