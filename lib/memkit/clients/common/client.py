"""Declares what memkit needs to know of a client, with defaults that suit most clients."""

from __future__ import annotations

import os
import time

from ... import settings
from .reader import DatabaseReader, Reader, mapping, paths_and_command, string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from ...state.hook_session import HookSession
    from .headless import Headless
    from .own_notes import OwnNote
    from .wiring import Wiring

# What an event can mean. START is a session's, or that of its context after a compaction. TOOL comes after a call.
START, PROMPT, TOOL, SUBAGENT = "start", "prompt", "tool", "subagent"
COMPACTION, END, IDLE = "compaction", "end", "idle"


class Call:
    """Holds a tool call that has run. Its paths may be relative. Only a command or a failure has output."""

    def __init__(self, paths: list[str], command: str, output: str) -> None:
        self.paths, self.command, self.output = paths, command, output


class Event:
    """Holds what a client sends to a hook."""

    def __init__(self, payload: dict[str, Any]) -> None:
        self.payload, self.name = payload, payload.get("hook_event_name", "")
        self.time, self.named_agent = time.time(), self.field("agent_id")  # before a client's module amends it

    def field(self, name: str) -> str:
        value = self.payload.get(name)
        return value if isinstance(value, str) else ""

    def transcript(self, start: int, size: int) -> bytes:
        """Returns a part of the session's transcript. A negative `start` counts from its end."""
        try:
            with open(self.field("transcript_path"), "rb") as file:
                file.seek(start if start >= 0 else max(file.seek(0, os.SEEK_END) + start, 0))
                return file.read(size)
        except (OSError, ValueError):
            return b""


class Client:
    name: str  # also that of its command
    reader: type[Reader]
    variables: tuple[str, ...]  # those that move its files; the first names `home`
    default_home: str  # under HOME
    has_own_memory = False  # if so, `own_notes` lists it
    # The instruction files that it always loads, at a project's root and in `home`. Of "A|B" it loads the first.
    project_files: tuple[str, ...] = ()
    personal_files: tuple[str, ...] = ()
    # Words that can stop it loading those, as a variable or in one of `settings_files` in `home` or the project.
    doubts: tuple[str, ...] = ()
    settings_files: tuple[str, ...] = ()
    folder_variable = ""  # names the folder in which a session began, if its commands can leave that
    rule_folders: tuple[str, ...] = ()  # of a project, whose files it loads on demand
    names_subagents = sends_errors = True  # in the payload of each call
    events = {
        "SessionStart": START,
        "UserPromptSubmit": PROMPT,
        "PostToolUse": TOOL,
        "SubagentStart": SUBAGENT,
        "PreCompact": COMPACTION,
        "SessionEnd": END,
    }

    def home(self) -> str:
        """Returns the folder of its personal files."""
        return folder_from(self.variables[0], self.default_home)

    def sources(self) -> list[str]:
        """Returns the files that hold its sessions."""
        raise NotImplementedError

    def wiring(self) -> Wiring:
        """Returns what set-up puts in its folder."""
        raise NotImplementedError

    def ask(self, headless: Headless, prompt: str) -> str:
        """Returns its own model's reply, with no tools, no hooks and no saved session."""
        raise NotImplementedError

    def is_persons_terminal(self) -> bool:
        """Says whether a person is running this command, although the client's variable is set."""
        return False

    def calling_session(self) -> str:
        """Returns the id of the calling session, for a client whose agent can run commands in any folder, or ""."""
        return ""

    def asks_before_commands(self) -> bool:
        """Says whether the user must approve a command that no allow rule covers."""
        return True

    def database_reader(self) -> type[DatabaseReader] | None:
        """Returns the reader of its database, if it keeps its sessions in SQLite."""
        return None

    def own_notes(self, home: str) -> Iterable[OwnNote]:
        """Returns the memory that it keeps by itself. `home` is the folder that its wiring had when it was set up."""
        return ()

    def sender(self, event: Event) -> Client:
        """Returns the client that sent an event, since some clients also run another's hooks."""
        return self

    def meaning(self, event: Event) -> str:
        """Returns what an event means, or "" to ignore it. It may amend the payload, as with a sub-agent's id."""
        return self.events.get(event.name, "")

    def call(self, event: Event) -> Call:
        """Returns the tool call that a TOOL event reports."""
        given = mapping(event.payload.get("tool_input"))
        paths, command = paths_and_command(given)
        folder = string(given.get("workdir") or given.get("dir_path") or given.get("directory"))
        if command and folder and "'" not in folder:
            command = f"cd '{folder}'; {command}"
        response = event.payload.get("tool_response") if command else None
        streams = [response.get("stdout"), response.get("stderr")] if isinstance(response, dict) else [response]
        return Call(paths, command, "\n".join(filter(None, map(string, (event.payload.get("error"), *streams)))))

    def answer(self, event: Event, context: str, summary: str) -> dict[str, Any]:
        """Returns what the hook prints, to give the model `context` and show the user `summary`."""
        shown = {"systemMessage": summary} if summary else {}
        return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": context}, **shown}

    def is_attended(self, event: Event, session: HookSession) -> bool:
        """Says whether a person reads the answers. Where the client does not say, a second prompt does."""
        return bool(event.payload.get("attended", session.prompted))

    def before_prompt(self, event: Event, session: HookSession) -> None:
        """Updates the session with what the client sends no event for, such as an automatic compaction."""

    def process(self) -> str:
        """Returns its process id, so that a session is captured as soon as the client exits after an IDLE event."""
        return ""

    def to_capture(self, event: Event) -> tuple[str, str]:
        """Returns a session's id or a transcript's path, or neither if the client kept none."""
        path = event.field("transcript_path")
        return "", os.path.abspath(path) if os.path.isfile(path) else ""


def folder_from(variable: str, default: str) -> str:
    """Returns the folder that a variable names, or else its default under HOME."""
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or os.path.join(settings.home(), default)))
