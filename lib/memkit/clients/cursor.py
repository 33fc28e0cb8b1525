"""Connects memkit to Cursor, whose editor and command line share their hooks and transcripts."""

from __future__ import annotations

import os
import re
import time

from .. import settings
from ..state.turns import Turn
from .common.client import COMPACTION, END, IDLE, PROMPT, START, TOOL, Call, Client, Event
from .common.questions import object_in
from .common.reader import (
    Reader,
    Record,
    as_arguments,
    blocks,
    entries,
    files,
    mapping,
    reply,
    repository_worked_in,
    string,
    text_of,
    turn,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .common.wiring import Wiring

PROMPT_TIME = r"<timestamp>\w+, (\w+ \d+, \d+, \d+:\d+)\s([AP]M) \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)"
WAKING_PROMPT = "Briefly inform the user about the task result|Perform any necessary follow-up actions"


class AgentTranscript(Reader):
    """Reads a transcript, in which only a prompt has a time, and a call has neither an id nor a result."""

    client, known, stand_ins = "cursor", "|turn_ended", ()
    notices = (WAKING_PROMPT, r"(?:.*\n+)?Implement the plan as specified, it is attached")

    @staticmethod
    def claims(record: Record) -> bool:
        return "role" in record and "content" not in record and "content" in mapping(record.get("message"))

    def read(self, record: Record) -> list[Turn]:
        content = mapping(record.get("message")).get("content")
        if record.get("role") == "user":
            return self._prompt(text_of(content))
        if record.get("role") != "assistant":
            return []
        when = self.state.get("time")
        made = reply(re.sub(r"(?m)^\[REDACTED\]$", "", text_of(content)), when)  # which stands for its reasoning
        for call in blocks(record, "tool_use"):
            self.state["calls"] = self.state.get("calls", 0) + 1
            call_id = f"{when or self.state['id']} {self.state['calls']} {call}"  # a copy of the chat has the same
            made += self.action(call_id, when, call.get("name"), as_arguments(call.get("input")), "", failed=False)
        return made

    def _prompt(self, text: str) -> list[Turn]:
        if "folder" not in self.state:
            name = os.path.basename(self.path.rpartition("/agent-transcripts/")[0])
            fitting = _folders_named(_dashed(name), "/") if name else []
            fitting = [folder for folder in fitting if os.path.exists(folder + "/.git")] or fitting
            self.move_to(fitting[0] if len(fitting) == 1 else repository_worked_in(self.path))
        added, _, query = text.partition("<user_query>")
        if when := _time_in(added):
            self.state.update(time=when, calls=0)
        if re.match(WAKING_PROMPT, query.lstrip()):
            self.note_notice()
        return turn("user", self.typed(query.rpartition("</user_query>")[0].strip()), self.state.get("time"))


def _time_in(text: str) -> int:
    """Returns the end of a prompt's minute in epoch milliseconds, so that it is not before the prompt's hook, or 0."""
    from calendar import timegm

    if not (found := re.search(PROMPT_TIME, text)):
        return 0
    clock, half, sign, hours, minutes = found.groups("0")
    offset = (int(hours) * 3600 + int(minutes) * 60) * (-1 if sign == "-" else 1)
    try:
        return (timegm(time.strptime(clock + half, "%b %d, %Y, %I:%M%p")) - offset + 59) * 1000
    except ValueError:
        return 0


def _dashed(path: str) -> str:
    return "".join(word + "-" for word in re.findall("[A-Za-z0-9]+", path))


def _folders_named(name: str, top: str) -> list[str]:
    """Returns the folders from `top` down that Cursor would give this name, which keeps only letters and digits."""
    inner = (entry.path for entry in entries(top) if name.startswith(_dashed(entry.path)) and os.path.isdir(entry))
    found = [folder for path in inner for folder in _folders_named(name, path)]
    return [top, *found] if _dashed(top) == name else found


class Cursor(Client):
    name, reader, variables = "cursor", AgentTranscript, ()
    project_files, rule_folders = ("AGENTS.md",), (".cursor/rules",)
    events = {
        "sessionStart": START,
        "beforeSubmitPrompt": PROMPT,
        "postToolUse": TOOL,
        "postToolUseFailure": TOOL,
        "preCompact": COMPACTION,
        "stop": IDLE,  # a chat in the editor may never be closed
        "sessionEnd": END,
    }

    def home(self) -> str:
        return settings.home() + "/.cursor"

    def sources(self) -> list[str]:
        projects = entries(self.home() + "/projects")
        return [path for project in projects for path in files(project.path + "/agent-transcripts", (".jsonl",), 1)]

    def wiring(self) -> Wiring:
        from .common.wiring import FlatHooks, Wiring

        seconds = dict.fromkeys(self.events, 10)
        hooks = FlatHooks(self.home() + "/hooks.json", self.name, seconds, postToolUse="Read|Write|Delete|Shell")
        advice = "Cursor's sandbox may keep mem-store from the vault; add mem-store to its list of allowed commands"
        return Wiring(self.name, self.home(), hooks, advice=advice)

    def meaning(self, event: Event) -> str:
        payload, roots = event.payload, event.payload.get("workspace_roots")
        payload["session_id"] = event.field("conversation_id") or event.field("session_id")
        # The hook runs in Cursor's own folder, and a call's `cwd` is empty or only that command's.
        payload["cwd"] = string(roots[0]) if isinstance(roots, list) and roots else settings.home()
        payload["error"] = event.field("error_message")
        is_cut_short = payload.get("is_interrupt")  # the model then reads no answer
        return "" if is_cut_short or re.match(WAKING_PROMPT, event.field("prompt")) else super().meaning(event)

    def call(self, event: Event) -> Call:
        given, result = mapping(as_arguments(event.payload.get("tool_input"))), object_in(event.field("tool_output"))
        given["workdir"] = given.get("cwd") or given.get("working_directory")
        event.payload.update(tool_input=given, tool_response=result.get("output", result))  # its docs say `stdout`
        return super().call(event)

    def answer(self, event: Event, context: str, summary: str) -> Record:
        return {"additional_context": context, **({"continue": True} if self.events[event.name] == PROMPT else {})}

    def to_capture(self, event: Event) -> tuple[str, str]:
        return event.field("session_id"), super().to_capture(event)[1]  # its command line may name no transcript


CLIENT = Cursor()
