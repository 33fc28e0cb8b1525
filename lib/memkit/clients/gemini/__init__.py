"""Gemini CLI."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Iterable, Mapping

from ...errors import MemkitError
from ...state.turns import SUMMARY, Turn
from ..common.client import COMPACTION, END, PROMPT, TOOL, Call, Client, Event
from ..common.reader import Reader, Record, action, entries, files, mapping, root, string, text_of, turn
from ..common.speech import ATTACHED_FILES, said, typed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...state.hook_session import HookSession
    from ..common.headless import Headless
    from ..common.own_notes import OwnNote
    from ..common.wiring import Wiring


SHELL_NOTICE = "I ran the following shell command:"

MAX_SEARCHED = 8 << 20  # bytes of a transcript
HEADLESS_SETTINGS = {
    "hooksConfig": {"enabled": False},
    "tools": {"core": []},
    "skills": {"enabled": False},
    "context": {"includeDirectoryTree": False},
}


class Chat(Reader):
    """A line replaces an earlier one with its id, so each message is held until the next begins.

    Lines that patch or rewind the model's view of the chat are ignored: what was said was still said.
    """

    client = "gemini"

    def __init__(self, path: str, state: Record) -> None:
        super().__init__(path, state)
        self.held: list[Turn] = []
        self.held_id: object = None
        project = os.path.dirname(os.path.dirname(os.path.realpath(path)))
        marker = os.path.join(project, ".project_root")
        if os.path.isfile(marker):
            with open(marker, encoding="utf-8-sig", errors="replace") as file:
                self.note("folder", file.read(4096).strip())

    @staticmethod
    def sources(environ: Mapping[str, str]) -> list[str]:
        home = root(environ, "GEMINI_CLI_HOME", "")
        projects = entries(os.path.join(home, ".gemini/tmp")) if home else []
        return [path for project in projects for path in files(f"{project.path}/chats", (".jsonl", ".json"), depth=0)]

    @staticmethod
    def claims(record: Record) -> bool:
        if "sessionId" in record:
            return "projectHash" in record
        return record.get("type") in ("user", "gemini") and "id" in record and "content" in record

    def wanted(self, line: bytes) -> bool:
        if line.startswith(b'{"$'):
            return b'"summary"' in line[:64]
        return b'"gemini"' in line or b'"functionResponse":' not in line[:256]

    def read(self, record: Record) -> list[Turn]:
        kind = record.get("type")
        if "projectHash" in record:
            self.note("id", record.get("sessionId"))
            self.state["child"] = record.get("kind") == "subagent"
        if "<" not in (title := string(mapping(record.get("$set", record)).get("summary"))):
            self.tell("title", title)
        if kind not in ("user", "gemini") or self.state.get("child"):
            return []
        done = [] if self.held_id is not None and record.get("id") == self.held_id else self.held
        text, when = text_of(record.get("content")), record.get("timestamp")
        if kind == "gemini":
            calls = record["toolCalls"] if isinstance(record.get("toolCalls"), list) else []
            self.held = turn("assistant", said(text), when) + [
                made for call in calls for made in _action(mapping(call), when)
            ]
        elif text.lstrip().startswith("<state_snapshot>"):
            self.held = turn("assistant", said(re.sub("</?state_snapshot>", "", text)), when, SUMMARY)
        else:
            self.held = turn("user", _typed(record), when)
        self.held_id = record.get("id")
        return done

    def finish(self) -> list[Turn]:
        return self.held


def _action(call: Record, when: object) -> list[Turn]:
    if call.get("status") not in ("success", "error"):
        return []
    parts = call["result"] if isinstance(call.get("result"), list) else []
    responses = [mapping(mapping(mapping(part).get("functionResponse")).get("response")) for part in parts]
    output = "\n".join(string(each.get("output") or each.get("error")) for each in responses).partition(
        "<hook_context>"
    )[0]
    output = re.sub(r"(?m)^Output: ", "", output, count=1)
    failed = call["status"] == "error" or bool(re.search(r"(?m)^Exit Code: [1-9]", output))
    return action(call.get("id"), when, call.get("name"), call.get("args"), output, failed=failed)


def _typed(record: Record) -> str:
    content = record.get("displayContent") or record.get("content")  # the first is the prompt before expansion
    if isinstance(content, list) and any(isinstance(part, dict) and "functionResponse" in part for part in content):
        return ""  # a tool's output can spill into text parts beside its response
    text = typed(text_of(content).partition(ATTACHED_FILES)[0])
    return "" if text.startswith(SHELL_NOTICE) else text


def _running_subagent(event: Event) -> str:
    """Its calls look like its parent's. But the parent's transcript stands still while it runs, and its own grows."""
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
    has_own_memory = True
    # Not SessionStart: its context is glued to a headless prompt, and the client then drops that prompt on a resume.
    events = {"BeforeAgent": PROMPT, "AfterTool": TOOL, "PreCompress": COMPACTION, "SessionEnd": END}

    def wiring(self) -> Wiring:
        from ..common.parts import OwnFile
        from ..common.wiring import ALLOWED, Hooks, Wiring, folder_from

        base = folder_from("GEMINI_CLI_HOME", "")
        folder, milliseconds = base + "/.gemini", dict.fromkeys(self.events, 10_000)
        tools = "^(read_file|replace|write_file|run_shell_command)$"
        hooks = Hooks(folder + "/settings.json", self.name, milliseconds, AfterTool=tools, PreCompress="manual")
        hooks.label = {"name": "memkit"}  # or it shows the whole command beside each summary
        policy = (
            f'[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = {json.dumps(ALLOWED)}\n'
            'decision = "allow"\npriority = 100\n'
        )
        rules = OwnFile(folder + "/policies/memkit.toml", "allow rules", "#", policy)
        return Wiring(self.name, folder, hooks, rules, skills=base + "/.agents/skills")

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
        """No event tells of an automatic compaction, but the transcript gains the summary."""
        path = event.field("transcript_path")
        size = os.path.getsize(path) if os.path.isfile(path) else 0
        start = max(session.offset, size - MAX_SEARCHED)
        if session.primed and size > start and b"<state_snapshot>" in event.transcript(start, size - start):
            session.compacted()
        session.offset = size

    def home(self) -> str:
        return os.path.join(root(os.environ, "GEMINI_CLI_HOME", "") or "", ".gemini")

    def own_notes(self, home: str) -> Iterable[OwnNote]:
        from .own_notes import own_notes

        return own_notes(home)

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
