"""Where a session left off, in a few hundred tokens and without a model."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from itertools import islice

from ..errors import MemkitError
from ..files import decode
from ..index.filters import Filters
from ..memory import local_day, shorten, utc
from ..secrets import clean
from ..state.hook_session import HookSession
from ..state.sessions import Sessions
from ..state.turns import Action, action_text
from ..vault.layout import ROOT
from ..workspace import Workspace
from .history import History

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


HANDOFF = "handoff"  # the kind of episode that holds one

SAVED_FACTS = ("session", "client", "project", "branch", "started", "ended")
# The bytes of each part, in their order. With a plan or a summary, they stay within 600 tokens.
ROOM = {
    "Goal": 260,
    "Plan": 380,
    "Summary": 380,
    "Files changed": 280,
    "Last failure": 260,
    "Last request": 220,
    "Last answer": 400,
}
RUNNING_SECONDS = 600


class Handoff:
    """`facts` are those of mem sessions. `parts` has a line for each of ROOM that the session has."""

    def __init__(self, facts: dict[str, Any], parts: dict[str, str]) -> None:
        self.facts, self.parts = facts, parts

    def lines(self) -> list[str]:
        facts = self.facts
        where = ", ".join(filter(None, (facts["client"], facts["branch"], local_day(facts["ended"] or ""))))
        heading = _fitted(f"Session {Sessions.short(facts['session'])} ({where}): {facts['title'] or 'untitled'}", 200)
        return [heading, *(f"{name}: {text}" for name, text in self.parts.items())]

    def as_json(self) -> dict[str, Any]:
        parts = {name.lower().replace(" ", "_"): self.parts.get(name) for name in ROOM if name != "Files changed"}
        return {**self.facts, **parts, "text": "\n".join(self.lines())}


def _fitted(text: str, size: int) -> str:
    return shorten(text, len(" ".join(text[: 4 * size].split()).encode()[:size].decode(errors="ignore")) or 1)


def _files(paths: list[str], size: int) -> str:
    """The latest, if not all fit."""
    shown: list[str] = []
    for path in reversed(paths):
        if len(", ".join([path, *shown]).encode()) > size - 20:
            break
        shown.insert(0, path)
    more = len(paths) - len(shown)
    return ", ".join([*shown, *([f"and {more:,} more"] if more else [])])


def of_session(sessions: Sessions, facts: dict[str, Any]) -> Handoff:
    parts: dict[str, str] = {}
    failed: Action = {}
    for turn in sessions.turns(facts["session"]):
        text = turn["content"]
        if "kind" in turn:
            parts[turn["kind"].title()] = text
        elif text and turn["role"] == "user":
            has_goal = len(parts.get("Goal", "").split()) > 2 or "Plan" in parts or "Summary" in parts  # "hi" is none
            parts.update({"Last request" if has_goal else "Goal": text, "Last answer": ""})
        elif text:
            parts["Last answer"] = text
        for action in turn.get("actions", ()):
            if "error" in action and ("command" in action or "command" not in failed):  # a command's says the most
                failed = action
                parts["Last failure"] = action_text(
                    {**action, "command": shorten(action["command"], 120)} if "command" in action else action
                )
            elif failed and all(action.get(key) == failed.get(key) for key in ("tool", "path", "command")):
                parts["Last failure"], failed = "(it has since worked) " + parts["Last failure"], {}
            elif "command" in failed and "error" not in action and failed["command"] in action.get("command", ""):
                worked = shorten(action["command"], 100)
                parts["Last failure"], failed = f"(it has since worked as `{worked}`) {parts['Last failure']}", {}
    parts["Files changed"] = _files(facts["files"], ROOM["Files changed"])
    if "Plan" in parts:
        parts.pop("Summary", None)
    return Handoff(facts, {name: _fitted(parts[name], size) for name, size in ROOM.items() if parts.get(name)})


def _saved(workspace: Workspace, projects: Sequence[str] | None, name: str) -> list[Handoff]:
    """The latest hand-off that mem resume --save kept, on any machine."""
    folder = f"{ROOT}/episodes"
    found: list[tuple[str, Handoff]] = []
    try:
        files = sorted(
            (
                file
                for file in os.listdir(workspace.vault.absolute(folder))
                if f"-{HANDOFF}-" in file and file[0] != "."
            ),
            reverse=True,
        )
    except OSError:
        return []
    for file in files:
        from ..vault.inert import restore
        from ..vault.note import Note

        if found and file[:10] < found[0][0]:
            break
        try:
            note = Note(decode(workspace.vault.read(f"{folder}/{file}")[0], file), "")
        except (OSError, MemkitError):
            continue  # the index names it
        facts: dict[str, Any] = {key: clean(note.header.get(key)) or None for key in SAVED_FACTS}
        if (
            facts["session"]
            and facts["session"].startswith(name)
            and Filters(projects).in_scope(facts["project"] or "")
        ):
            parts = dict(clean(restore(line[2:])).partition(": ")[::2] for line in note.body if line.startswith("- "))
            facts.update(
                title=parts.get("Title"),
                request=parts.get("Last request") or parts.get("Goal"),
                files=[
                    path for path in parts.get("Files changed", "").split(", ") if path and not path.startswith("and ")
                ],
            )
            found.append(
                (
                    file[:10],
                    Handoff(facts, {key: _fitted(parts[key], size) for key, size in ROOM.items() if key in parts}),
                )
            )
    return [handoff for _, handoff in found]


def _is_just_starting(workspace: Workspace, history: History, facts: dict[str, Any]) -> bool:
    """The session that asks where the last one left off has just been captured too, and must not be given itself."""
    if facts["files"] or facts["ended"] < utc(time.time() - RUNNING_SECONDS):
        return False
    roles = [turn["role"] for turn in islice(history.sessions.turns(facts["session"]), 20)]
    is_running = HookSession(workspace.state, facts["session"]).is_running
    return roles.count("user") <= 1 and (is_running or roles[-1:] == ["user"])


def find(workspace: Workspace, projects: Sequence[str] | None, name: str = "") -> Handoff:
    """Of the session with this id or start of one, or else of the last one in these projects."""
    history = History(workspace)
    found = _saved(workspace, None if name else projects, name)
    if not name:
        newest = history.index.newest(projects, limit=2)
        local = (
            newest[1:]
            if (len(newest) > 1 or (newest and found)) and _is_just_starting(workspace, history, newest[0])
            else newest[:1]
        )
    elif found and not any(session.startswith(name) for session in history.sessions.ids()):
        local = []
    else:
        local = list(history.index.named([history.sessions.find(name)]).values())
    found = [of_session(history.sessions, facts) for facts in local] + found
    if not found:
        raise MemkitError("no session of this project has been captured; mem sessions --all-projects lists the others")
    return max(found, key=lambda handoff: handoff.facts["ended"] or "")
