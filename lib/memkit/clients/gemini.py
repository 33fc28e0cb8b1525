"""Connects memkit to Gemini CLI."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Iterator

from ..errors import MemkitError
from ..files import read_or_empty
from ..memory import epoch
from ..state.turns import SUMMARY, Turn
from .common.client import COMPACTION, END, PROMPT, TOOL, Call, Client, Event, folder_from
from .common.own_notes import OwnNote, existing
from .common.reader import (
    INSTANT,
    Reader,
    Record,
    entries,
    files,
    listed,
    mapping,
    rejected,
    reply,
    string,
    text_of,
    turn,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..state.hook_session import HookSession
    from .common.headless import Headless
    from .common.wiring import Wiring

ATTACHED_FILES = "--- Content from referenced files ---"
AROUND_OUTPUT = r"(?m)^(?:</?untrusted_context>|Process Group PGID:).*"
MAX_SEARCHED = 8 << 20  # bytes of a transcript
HEADLESS_SETTINGS = {
    "hooksConfig": {"enabled": False},
    "tools": {"core": []},
    "skills": {"enabled": False},
    "context": {"includeDirectoryTree": False},
}


class Chat(Reader):
    """Reads a chat. A line replaces an earlier one with its id, so each message is held until the next begins.

    Lines that patch the model's view of the chat are ignored: what was said was still said.
    """

    client = "gemini"
    added_tags = ("hook_context", "session_context", "state_snapshot")
    notices = (
        "<session_context[ >]",
        "I ran the following shell command:",
        "System: (?:Please continue|Potential loop)",
    )
    known = "user|gemini|info|error|warning"

    def __init__(self, path: str, state: Record) -> None:
        super().__init__(path, state)
        self.held: list[Turn] = []
        self.held_id: object = None
        marker = os.path.dirname(os.path.dirname(os.path.realpath(path))) + "/.project_root"
        if path and os.path.isfile(marker):
            self.note("folder", read_or_empty(marker, 4096).strip())

    @staticmethod
    def claims(record: Record) -> bool:
        if "sessionId" in record:
            return "projectHash" in record
        return record.get("type") in ("user", "gemini") and "id" in record and "content" in record

    def read(self, record: Record) -> list[Turn]:
        kind = record.get("type")
        if "projectHash" in record:
            self.note("id", record.get("sessionId"))
            self.state["child"] = record.get("kind") == "subagent"
        if "<" not in (title := string(mapping(record.get("$set", record)).get("summary"))):
            self.tell("title", title)
        if string(record.get("$rewindTo")):
            self.take_back(record["$rewindTo"], epoch(self.state.get("latest", "")) + INSTANT)
        if kind not in ("user", "gemini") or self.state.get("child"):
            return []
        if kind == "user" and any("functionResponse" in part for part in listed(record.get("content"))):
            return []  # a tool's output can spill into text parts beside its response
        done = [] if self.held_id is not None and record.get("id") == self.held_id else self.held
        text, when = text_of(record.get("content")), record.get("timestamp")
        self.note("latest", when)
        if kind == "gemini":
            actions = [made for call in listed(record.get("toolCalls")) for made in self._action(call, when)]
            self.held = reply(text, when) + actions
        elif text.lstrip().startswith("<state_snapshot>"):
            self.held = reply(re.sub("</?state_snapshot>", "", text), when, SUMMARY)
        else:
            self.note_prompt(record.get("id"), when)
            prompt = text_of(record.get("displayContent") or text)  # the first is the prompt before expansion
            self.held = turn("user", self.typed(prompt.partition(ATTACHED_FILES)[0]), when)
        self.held_id = record.get("id")
        return done

    def _action(self, call: Record, when: object) -> list[Turn]:
        if call.get("status") == "cancelled":
            return rejected(call.get("id"), when, call.get("name"), call.get("args"))
        if call.get("status") not in ("success", "error"):
            return []
        responses = [
            mapping(mapping(part.get("functionResponse")).get("response")) for part in listed(call.get("result"))
        ]
        output = "\n".join(string(each.get("output") or each.get("error")) for each in responses)
        output = re.sub(r"(?m)^Output: ", "", output.partition("<hook_context>")[0], count=1)
        if call.get("name") == "ask_user" and call["status"] == "success":
            from .common.questions import exchanges, object_in

            return exchanges(self, call.get("args"), mapping(object_in(output).get("answers")), when)
        failed = call["status"] == "error" or bool(re.search(r"(?m)^Exit Code: [1-9]", output))
        output = re.sub(AROUND_OUTPUT, "", output)
        return self.action(call.get("id"), when, call.get("name"), call.get("args"), output, failed=failed)

    def finish(self) -> list[Turn]:
        return self.held


def _projects(home: str) -> list[os.DirEntry[str]]:
    """Returns the folder of each project's chats and notes. In its macOS sandbox, the client keeps them in .cache."""
    return entries(home + "/tmp") + entries(os.path.dirname(home) + "/.cache/.gemini/tmp")


def _running_subagent(event: Event) -> str:
    """Returns the sub-agent that made a call, or "": while one runs, its transcript is newer than its parent's."""
    parent = event.field("transcript_path")
    try:
        children = os.scandir(os.path.join(os.path.dirname(parent), event.field("session_id")))
        written, name = max((child.stat().st_mtime_ns, child.name) for child in children)
        return name if written > os.stat(parent).st_mtime_ns else ""
    except (OSError, ValueError):  # it has had none
        return ""


class Gemini(Client):
    name, reader, variables = "gemini", Chat, ("GEMINI_CLI_HOME",)
    project_files = personal_files = ("GEMINI.md",)
    doubts = ("fileName", "folderTrust", "DO_NOT_TRUST")
    settings_files = ("settings.json", "trustedFolders.json", ".gemini/settings.json")
    has_own_memory, names_subagents = True, False
    # Not SessionStart: its context is glued to a headless prompt, and the client then drops that prompt on a resume.
    events = {"BeforeAgent": PROMPT, "AfterTool": TOOL, "PreCompress": COMPACTION, "SessionEnd": END}

    def home(self) -> str:
        return folder_from("GEMINI_CLI_HOME", "") + "/.gemini"

    def sources(self) -> list[str]:
        projects = _projects(self.home())
        return [path for project in projects for path in files(project.path + "/chats", (".jsonl", ".json"), 0)]

    def wiring(self) -> Wiring:
        from .common.parts import OwnFile
        from .common.wiring import ALLOWED, Hooks, Wiring

        folder, milliseconds = self.home(), dict.fromkeys(self.events, 10_000)
        tools = "^(read_file|replace|write_file|run_shell_command)$"
        hooks = Hooks(folder + "/settings.json", self.name, milliseconds, AfterTool=tools, PreCompress="manual")
        hooks.label = {"name": "memkit"}  # or it shows the whole command beside each summary
        policy = (
            f'[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = {json.dumps(ALLOWED)}\n'
            'decision = "allow"\npriority = 100\n'
        )
        rules = OwnFile(folder + "/policies/memkit.toml", "allow rules", "#", policy)
        return Wiring(self.name, folder, hooks, rules, skills=os.path.dirname(folder) + "/.agents/skills")

    def meaning(self, event: Event) -> str:
        if event.name == "PreCompress" and event.field("trigger") != "manual":
            return ""  # it fires before every call to the model
        if mapping(event.payload.get("tool_response")).get("error"):
            return ""  # the client drops the context of a tool that failed, so a memory would only seem given
        if event.name == "AfterTool":
            event.payload["agent_id"] = _running_subagent(event)
        return super().meaning(event)

    def call(self, event: Event) -> Call:
        call = super().call(event)
        if call.command:
            call.output = text_of(mapping(event.payload.get("tool_response")).get("llmContent"))
        return call

    def answer(self, event: Event, context: str, summary: str) -> Record:
        # The summary is still shown in a terminal, but no longer printed as a warning by a headless run.
        return {**super().answer(event, context, summary), "suppressOutput": True}

    def before_prompt(self, event: Event, session: HookSession) -> None:
        """Finds an automatic compaction, which has no event, by the summary that the transcript gains."""
        path = event.field("transcript_path")
        size = os.path.getsize(path) if os.path.isfile(path) else 0
        start = max(session.offset, size - MAX_SEARCHED)
        if session.primed and size > start and b"<state_snapshot>" in event.transcript(start, size - start):
            session.compacted()
        session.offset = size

    def own_notes(self, home: str) -> Iterator[OwnNote]:
        yield from (OwnNote(path, [""]) for path in existing([home], "GEMINI.md"))
        for project in _projects(home):
            about = read_or_empty(project.path + "/.project_root").strip().splitlines()
            yield from (OwnNote(path, about) for path in files(project.path + "/memory", (".md",), 0))

    def ask(self, headless: Headless, prompt: str) -> str:
        import contextlib
        import uuid

        headless.write(".gemini/settings.json", json.dumps(HEADLESS_SETTINGS))
        # The folder's settings count only if it is trusted, and --skip-trust is not enough for that.
        variables = {
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_SYSTEM_MD": headless.write("system.md", headless.SYSTEM),
        }
        flags, chat = ("-e", "none", "--allowed-mcp-server-names", "none"), str(uuid.uuid4())
        try:
            return headless.run(*flags, *headless.model_flags, "--session-id", chat, prompt=prompt, **variables)
        finally:
            headless.deadline = time.monotonic() + 15
            with contextlib.suppress(MemkitError):  # a chat that stays is not captured, since its folder is ours
                headless.run("--delete-session", chat, **variables)


CLIENT = Gemini()
