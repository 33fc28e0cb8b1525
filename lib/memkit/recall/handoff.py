"""Says where a session left off, in a few hundred tokens and without a model."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from itertools import groupby, islice

from ..errors import MemkitError, some_of
from ..files import decode
from ..index.database import Json
from ..index.filters import Filters
from ..index.words import is_unspaced
from ..memory import local_day, shorten, utc
from ..project import branch_at
from ..prose import fitting
from ..secrets import clean
from ..state.hook_session import HookSession
from ..state.sessions import Sessions
from ..state.turns import REJECTED, UNDONE, UNPROMPTED, Action, action_text
from ..vault.inert import restore
from ..vault.layout import ROOT
from ..vault.note import Note
from ..workspace import Workspace
from .history import History, commits_of

HANDOFF = "handoff"  # the kind of episode that holds one

SAVED_FACTS = ("session", "client", "project", "branch", "started", "ended")
# The bytes of each part, in their order. With a plan or a summary, they stay within 600 tokens.
ROOM = {
    "Goal": 260,
    "Plan": 320,
    "Summary": 320,
    "Files changed": 240,
    "Commits": 80,
    "Not in this checkout": 100,
    "Last failure": 220,
    "Last request": 220,
    "Last answer": 400,
    "Said later": 240,
}
AMONG_FACTS = ("Files changed", "Commits", "Not in this checkout")
RUNNING_SECONDS = 600


class Handoff:
    """Holds a session's `facts`, as in mem sessions, and its `parts`: a line for each of ROOM that it has."""

    def __init__(self, facts: Json, parts: dict[str, str]) -> None:
        self.facts = facts
        self.parts = {name: _fitted(parts[name], size) for name, size in ROOM.items() if parts.get(name)}

    def lines(self) -> list[str]:
        facts = self.facts
        where = ", ".join(filter(None, (facts["client"], facts["branch"], local_day(facts["ended"] or ""))))
        heading = _fitted(f"Session {Sessions.short(facts['session'])} ({where}): {facts['title'] or 'untitled'}", 200)
        return [heading, *(f"{name}: {text}" for name, text in self.parts.items())]

    def as_json(self) -> Json:
        parts = {name.lower().replace(" ", "_"): self.parts.get(name) for name in ROOM if name not in AMONG_FACTS}
        return {**self.facts, **parts, "text": "\n".join(self.lines())}


def _fitted(text: str, size: int) -> str:
    return shorten(text, len(" ".join(text[: 4 * size].split()).encode()[:size].decode(errors="ignore")) or 1)


def _files(paths: list[str], size: int) -> str:
    """Returns a list of the paths in so many bytes, with only the latest if not all fit."""
    shown = fitting((path + "," for path in reversed(paths)), size - 20)[::-1]
    more = len(paths) - len(shown)
    return " ".join([*shown, f"and {more:,} more"]) if more else ", ".join(paths)


def _words_in(text: str) -> int:
    """Returns about how many words a text starts with. Two characters of a script with no spaces make one."""
    return len(text[:200].split()) + sum(map(is_unspaced, text[:200])) // 2


def of_session(sessions: Sessions, facts: Json) -> Handoff:
    parts: dict[str, str] = {}
    failed: Action = {}
    has_answered = False  # the agent's last turn was words with no action after them
    for turn in sessions.turns(facts["session"]):
        text = "" if UNDONE in turn else turn["content"]
        if text and "kind" in turn:
            parts[turn["kind"].title()] = text
        elif text and turn["role"] == "user":
            # "hi" is no goal.
            has_goal = _words_in(parts.get("Goal", "")) > 2 or "Plan" in parts or "Summary" in parts
            parts.update({"Last request" if has_goal else "Goal": text, "Last answer": "", "Said later": ""})
        elif text:
            # What follows a notice may be the real answer or an aside, so both are given.
            is_later = parts.get("Said later") or (UNPROMPTED in turn and has_answered)
            parts["Said later" if is_later else "Last answer"] = text
        has_answered = bool(text) and turn["role"] == "assistant" and "actions" not in turn
        for action in (each for each in turn.get("actions", ()) if each.get("error") != REJECTED):
            # A failed command says more than another tool's failure, so only another command replaces it.
            if "error" in action and ("command" in action or "command" not in failed):
                failed = action
                command = {"command": shorten(action["command"], 120)} if "command" in action else {}
                parts["Last failure"] = action_text({**action, **command})
            elif failed and all(action.get(key) == failed.get(key) for key in ("tool", "path", "command")):
                parts["Last failure"], failed = "(it has since worked) " + parts["Last failure"], {}
            elif "command" in failed and "error" not in action and failed["command"] in action.get("command", ""):
                worked = shorten(action["command"], 100)
                parts["Last failure"], failed = f"(it has since worked as `{worked}`) {parts['Last failure']}", {}
    parts["Files changed"] = _files(facts["files"], ROOM["Files changed"])
    parts["Commits"], parts["Not in this checkout"] = commits_of(facts), some_of(facts["not_in_checkout"], 2)
    if "Plan" in parts:
        parts.pop("Summary", None)
    return Handoff(facts, parts)


def _read_saved(workspace: Workspace, path: str) -> Handoff | None:
    try:
        note = Note(decode(workspace.vault.read(path)[0], path), "")
    except (OSError, MemkitError):
        return None  # the index already warns of it
    parts = dict(clean(restore(line[2:])).partition(": ")[::2] for line in note.body if line.startswith("- "))
    files = [path for path in parts.get("Files changed", "").split(", ") if path and not path.startswith("and ")]
    facts: Json = {key: clean(note.header.get(key)) or None for key in SAVED_FACTS}
    facts.update(title=parts.get("Title"), request=parts.get("Last request") or parts.get("Goal"), files=files)
    facts.update(commits=[sha for sha in parts.get("Commits", "").replace(",", "").split() if len(sha) == 7][::-1])
    facts["not_in_checkout"] = []
    parts.pop("Not in this checkout", None)  # that was another machine's
    return Handoff(facts, parts) if facts["session"] else None


def _saved(workspace: Workspace, filters: Filters, name: str) -> list[Handoff]:
    """Returns the hand-offs that mem resume --save kept on any machine, of the last day that has some."""
    folder = f"{ROOT}/episodes"
    try:
        files = [file for file in os.listdir(workspace.vault.absolute(folder)) if f"-{HANDOFF}-" in file]
    except OSError:
        return []
    for _, of_day in groupby(sorted(files, reverse=True), lambda file: file[:10]):
        saved = filter(None, (_read_saved(workspace, f"{folder}/{file}") for file in of_day if file[0] != "."))
        named = (each for each in saved if each.facts["session"].startswith(name))
        if found := [each for each in named if filters.in_scope(each.facts["project"] or "")]:
            return found
    return []


def _is_just_starting(workspace: Workspace, history: History, facts: Json) -> bool:
    """Says whether a session has only just begun, and so is probably the one that asks about the last."""
    if facts["files"] or facts["ended"] < utc(time.time() - RUNNING_SECONDS):
        return False
    roles = [turn["role"] for turn in islice(history.sessions.turns(facts["session"]), 20)]
    is_running = HookSession(workspace.state, facts["session"]).is_running
    return roles.count("user") <= 1 and (is_running or roles[-1:] == ["user"])


def find(workspace: Workspace, projects: Sequence[str] | None, name: str = "") -> Handoff:
    """Returns the hand-off of the session with this id or start of one, or else of the last in these projects.

    That is the last on the branch that is checked out, if it has had one.
    """
    history = History(workspace)
    found = _saved(workspace, Filters(None if name else projects), name)
    branch = ""
    if not name:
        branch = branch_at(os.path.abspath(workspace.projects.folder)) if projects else ""
        here = history.index.newest(projects, branch=branch, limit=2) if branch else []
        newest = here + [each for each in history.index.newest(projects, limit=2) if each not in here]
        has_other = len(newest) > 1 or (newest and found)
        local = newest[1:2] if has_other and _is_just_starting(workspace, history, newest[0]) else newest[:1]
    elif found and not any(session.startswith(name) for session in history.sessions.ids()):
        local = []
    else:
        local = list(history.index.named([history.sessions.find(name)]).values())
    found = [
        of_session(history.sessions, facts) for facts in history.facts(each["session"] for each in local).values()
    ] + found
    if not found:
        raise MemkitError("no session of this project has been captured; mem sessions --all-projects lists the others")
    return max(found, key=lambda handoff: (handoff.facts["branch"] == branch, handoff.facts["ended"] or ""))
