"""Connects memkit to VS Code's own agent, which has Copilot CLI's folder of hooks and the form of its log."""

from __future__ import annotations

import io
import os
import re

from .. import settings
from ..files import read_or_empty
from ..state.turns import Turn
from .common.client import COMPACTION, IDLE, PROMPT, SUBAGENT, TOOL, Call, Client, Event, folder_from
from .common.questions import object_in
from .common.reader import Record, as_arguments, entries, files, listed, mapping, repository_worked_in, string
from .common.records import Lines
from .copilot import EventLog, checksum, is_from_vscode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .common.wiring import Wiring

HOOK_FILES = {"vscode": "memkit-vscode.json", "copilot": "memkit.json"}  # it runs both, and only the first answers
TERMINAL_NOTICE = r"\[Terminal \S+ notification:"
TAIL = 1 << 19  # bytes of a transcript in which a hook looks for a running sub-agent


class ChatLog(EventLog):
    """Reads a chat's transcript, which has neither its folder nor the output of any call."""

    client, notices, erases, stand_ins = "vscode", (TERMINAL_NOTICE,), False, ("copilot",)

    @staticmethod
    def claims(record: Record) -> bool:
        return record.get("type") == "session.start" and "vscodeVersion" in mapping(record.get("data"))

    def read(self, record: Record) -> list[Turn]:
        kind, data, when = record.get("type"), mapping(record.get("data")), record.get("timestamp")
        if "folder" not in self.state and kind in ("session.start", "user.message"):
            self.move_to(_folder_of(self.path) or repository_worked_in(self.path))
        if _follow_subagents(self.state.setdefault("subagents", {}), record):
            return []
        if kind == "assistant.turn_start":  # an older chat is written out afterwards, with no records of results
            self.state["replayed"] = "." in string(data.get("turnId"))
        made = super().read(record)
        for call in listed(data.get("toolRequests")) if self.state.get("replayed") else ():
            given = object_in(string(call.get("arguments")))
            made += self.action(call.get("toolCallId"), when, call.get("name"), given, "", failed=False)
        return made

    def action(
        self, call_id: object, when: object, tool: object, arguments: object, output: str, *, failed: bool
    ) -> list[Turn]:
        made = []
        for given in _parts(tool, arguments):
            made += super().action(call_id, when, tool, given, output, failed=failed)
        return made


def _parts(tool: object, arguments: object) -> list[Record]:
    """Returns a call's arguments in the usual form, once for each file that it edits."""
    given = mapping(arguments)
    if tool == "memory":  # its `command` and `path` are not a shell's or a file's
        return []
    edits = {string(edit.get("filePath")): edit for edit in listed(given.get("replacements"))}
    return [*edits.values()] or [mapping(as_arguments(given.get("input"))) or given]


def _follow_subagents(running: dict[str, int], record: Record) -> bool:
    """Says whether a sub-agent is at work, whose records are not marked. `running` has their prompts' checksums."""
    kind, data = record.get("type"), mapping(record.get("data"))
    if kind == "tool.execution_start" and string(data.get("toolName")).lower().endswith("subagent"):
        running[string(data.get("toolCallId"))] = checksum(mapping(data.get("arguments")).get("prompt"))
    elif kind == "tool.execution_complete":
        running.pop(string(data.get("toolCallId")), None)
    elif kind == "user.message" and checksum(data.get("content")) not in running.values():
        running.clear()
    return bool(running)


def _running_subagent(event: Event) -> str:
    """Returns the id of the call that started the sub-agent from which an event comes, or ""."""
    tail, running = event.transcript(-TAIL, TAIL), dict[str, int]()
    for record in Lines(io.BytesIO(tail), 0, {}) if b'ubagent"' in tail else ():
        _follow_subagents(running, record)
    prompted = (call for call, prompt in running.items() if prompt == checksum(event.field("prompt")))
    return next(prompted, next(iter(running), ""))


def _folder_of(transcript: str) -> str:
    """Returns the folder of the window whose storage holds a transcript. A remote or multi-root one names none."""
    from urllib.parse import unquote

    about = object_in(read_or_empty(os.path.normpath(transcript + "/../../../workspace.json")))
    scheme, _, path = string(about.get("folder")).partition("://")
    return unquote(path) if scheme == "file" else ""


def _user_folders() -> list[str]:
    """Returns the folders of its user's data on Linux, on macOS and on a remote host, also for Insiders."""
    bases = (folder_from("XDG_CONFIG_HOME", ".config"), settings.home() + "/Library/Application Support")
    local = [f"{base}/{name}/User" for name in ("Code", "Code - Insiders") for base in bases]
    return local + [f"{settings.home()}/.vscode-server{ending}/data/User" for ending in ("", "-insiders")]


def _hook_file(client: str) -> str:
    return f"{settings.home()}/.copilot/hooks/{HOOK_FILES[client]}"  # whatever COPILOT_HOME says


class VSCode(Client):
    name, reader, variables = "vscode", ChatLog, ()
    project_files, rule_folders = (".github/copilot-instructions.md", "AGENTS.md"), (".github/instructions",)
    doubts, settings_files = ("useInstructionFiles", "useAgentsMdFile"), ("settings.json", ".vscode/settings.json")
    names_subagents = False
    events = {"UserPromptSubmit": PROMPT, "PostToolUse": TOOL, "PreCompact": COMPACTION, "Stop": IDLE}

    def home(self) -> str:
        return next(filter(os.path.isdir, _user_folders()), _user_folders()[0])

    def sources(self) -> list[str]:
        windows = (window.path for user in _user_folders() for window in entries(user + "/workspaceStorage"))
        return [path for each in windows for path in files(each + "/GitHub.copilot-chat/transcripts", (".jsonl",), 0)]

    def wiring(self) -> Wiring:
        from .common.wiring import Hooks, Wiring

        # VS Code ignores a matcher. This one keeps Copilot CLI from running the hook after each of its own calls.
        hooks = Hooks(_hook_file(self.name), self.name, dict.fromkeys(self.events, 10), PostToolUse="run_in_terminal")
        is_served = Hooks(_hook_file("copilot"), "copilot", {}).is_present() and not hooks.is_present()
        advice = "VS Code asks before it runs mem-store, unless its setting chat.tools.terminal.autoApprove allows that"
        return Wiring(self.name, self.home(), hooks, advice=advice, folder_shows_it=not is_served)

    def meaning(self, event: Event) -> str:
        borrowed = event.field("hook_of")  # the other client whose hook it has run, if any
        answering = next((client for client in HOOK_FILES if os.path.exists(_hook_file(client))), borrowed)
        if not is_from_vscode(event) or borrowed not in ("", answering):
            return ""
        meaning = "" if re.match(TERMINAL_NOTICE, event.field("prompt")) else super().meaning(event)
        if meaning in (PROMPT, TOOL) and (agent := _running_subagent(event)):
            event.payload["agent_id"] = agent
            return SUBAGENT if meaning == PROMPT else TOOL
        return meaning

    def call(self, event: Event) -> Call:
        parts = _parts(event.field("tool_name"), event.payload.get("tool_input")) or [{}]
        calls = [Client.call(self, Event({**event.payload, "tool_input": given})) for given in parts]
        return Call([path for call in calls for path in call.paths], calls[0].command, calls[0].output)

    def answer(self, event: Event, context: str, summary: str) -> Record:
        return super().answer(event, context, "")  # it would show the summary as a warning


CLIENT = VSCode()
