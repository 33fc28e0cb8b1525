"""Connects memkit to GitHub Copilot CLI."""

from __future__ import annotations

import json
import os
import re
import zlib

from ..files import parse_json, read_or_empty
from ..memory import epoch
from ..state.turns import SUMMARY, Turn
from . import load_client
from .common.client import COMPACTION, IDLE, PROMPT, SUBAGENT, TOOL, Call, Client, Event
from .common.reader import INSTANT, PairingReader, Record, as_arguments, entries, mapping, rejected, reply, string, turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .common.headless import Headless
    from .common.wiring import Wiring

HEADLESS = "You are running in non-interactive mode"
AFTER_RESULT = r'\n\nTool "[^"\n]*" \w+\. Additional guidance from |\n?<shellId: \S+ completed with exit code -?\d+>'
EXIT_CODE = r"<(?:shellId: \S+ completed|exited) with exit code -?[1-9]"
NEVER_RAN = ("rejected", "denied")
NOT_LINKED = ("settings.json", "mcp-config.json", "lsp-config.json")


class EventLog(PairingReader):
    """Reads a session's log, without its sub-agents' events, which have an `agentId`."""

    client = "copilot"
    notices = (r"Review: my code changes\Z",)  # how it records /review
    known = (
        r"(?:session|assistant|hook|model|permission|subagent|skill|system|mcp\w*|user_input|elicitation|commands?)\..+"
        r"|user\.message|tool\.(?:execution_\w+|user_requested)|abort|(?:exit_plan_mode|external_tool|tool_search)\..+"
    )
    erases = True

    @staticmethod
    def claims(record: Record) -> bool:
        is_event = "parentId" in record and "." in string(record.get("type")) and isinstance(record.get("data"), dict)
        return is_event and "vscodeVersion" not in record["data"]

    def calls_in(self, record: Record) -> dict[str, Record]:
        data = mapping(record.get("data"))
        call = {"name": data.get("toolName"), "input": as_arguments(data.get("arguments"))}
        return {string(data.get("toolCallId")): call} if record.get("type") == "tool.execution_start" else {}

    def read(self, record: Record) -> list[Turn]:
        kind, data, when = record.get("type"), mapping(record.get("data")), record.get("timestamp")
        if record.get("agentId") or data.get("parentToolCallId"):
            return []
        if kind == "user.message":
            return self._prompt(data, when)
        if kind == "assistant.message":
            return reply(data.get("content"), when)
        if kind == "session.task_complete":
            return reply(data.get("summary"), when)
        if kind == "session.compaction_complete":
            return reply(data.get("summaryContent"), when, SUMMARY)
        if kind == "tool.execution_complete":
            return self._result(data, when)
        if kind == "system.message":
            self.tell_attended(HEADLESS not in string(data.get("content"))[:500])
        elif kind == "system.notification":
            self.note_notice()
        elif kind == "hook.end" and mapping(data.get("output")).get("decision") == "block":
            self.state["sent_back"] = checksum(data["output"].get("reason"))
        elif kind in ("session.start", "session.resume", "session.context_changed"):
            place = mapping(data.get("context", data))
            self.note("id", data.get("sessionId"))
            self.move_to(place.get("cwd"))
            self.tell("branch", place.get("branch"))
            name, host = string(place.get("repository")), string(place.get("repositoryHost")) or "github.com"
            is_on_github = name.count("/") == 1  # a name on Azure DevOps has three parts, and is not the origin's path
            self.name_origin(place.get("gitRoot") or place.get("cwd"), f"{host}:{name}" if is_on_github else "")
        self.calls.update(self.calls_in(record))
        return []

    def _prompt(self, data: Record, when: object) -> list[Turn]:
        """Returns the human's message. The reason with which a hook sends the agent back is logged just like one."""
        if checksum(data.get("content")) == self.state.get("sent_back"):
            del self.state["sent_back"]
            self.undone.append((epoch(string(when)), epoch(string(when)) + INSTANT))  # memkit 0.2 staged it
        elif data.get("source") in (None, "user") and not data.get("isAutopilotContinuation"):
            return turn("user", self.typed(string(data.get("content"))), when)
        self.note_notice()
        return []

    def _result(self, data: Record, when: object) -> list[Turn]:
        call_id, error = string(data.get("toolCallId")), mapping(data.get("error"))
        call = self.answered(call_id)
        output = string(mapping(data.get("result")).get("content") or error.get("message"))
        if error.get("code") in NEVER_RAN:  # but the human may have said why
            said = turn("user", self.typed(output.partition("User feedback:")[2]), when)
            by_user = error["code"] == "rejected" or output.startswith("The user rejected")
            return (rejected(call_id, when, call.get("name"), call.get("input")) if by_user else []) + said
        if call.get("name") == "ask_user" and (answer := re.match(r"(?s)User (?:responded|selected): (.*)", output)):
            from .common.questions import exchange

            given = mapping(call.get("input"))
            return exchange(self, {"question": given.get("message"), **given}, answer[1], when)
        has_error_status = "command" in mapping(call.get("input")) and bool(re.search(EXIT_CODE, output))
        failed = data.get("success") is False or has_error_status
        output = re.split(AFTER_RESULT, output, maxsplit=1)[0]
        return self.action(call_id, when, call.get("name"), call.get("input"), output, failed=failed)

    def finish(self) -> list[Turn]:
        from ..vault.header import Header

        about = read_or_empty(os.path.join(os.path.dirname(self.path), "workspace.yaml"))  # the log has no title
        self.tell("title", Header(about.splitlines(keepends=True)).get("name"))
        return super().finish()


def checksum(text: object) -> int:
    return zlib.crc32(string(text).strip().encode())


def is_from_vscode(event: Event) -> bool:
    """Says whether VS Code's own agent sent an event. In a window with no folder, it names no transcript either."""
    has_no_folder = "timestamp" in event.payload and "cwd" not in event.payload
    return has_no_folder or "copilot-chat/transcripts/" in event.field("transcript_path")


def vscode_or(client: Client, event: Event) -> Client:
    """Returns the sender of an event that came to a client's hook, which VS Code may run too."""
    if not is_from_vscode(event):
        return client
    event.payload["hook_of"] = client.name
    return load_client("vscode")


class Copilot(Client):
    name, reader, variables, default_home = "copilot", EventLog, ("COPILOT_HOME",), ".copilot"
    project_files = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md")
    personal_files, rule_folders = ("copilot-instructions.md",), (".github/instructions",)
    # Not SessionStart, whose context is lost on a resume, nor SubagentStart, whose payload does not name its event.
    events = {
        "UserPromptSubmit": PROMPT,
        "PostToolUse": TOOL,
        "PostToolUseFailure": TOOL,
        "PreCompact": COMPACTION,
        "SessionEnd": IDLE,  # it writes the last of its log, or all of a short one, only after this
    }

    def sources(self) -> list[str]:
        logs = (session.path + "/events.jsonl" for session in entries(self.home() + "/session-state"))
        return list(filter(os.path.isfile, logs))

    def wiring(self) -> Wiring:
        from .common.wiring import Hooks, Wiring

        # Stop is for VS Code, which also runs these hooks, and reports no end of a session.
        folder, seconds = self.home(), dict.fromkeys((*self.events, "Stop"), 10)
        hooks = Hooks(folder + "/hooks/memkit.json", self.name, seconds, PostToolUse="Read|Edit|Write|Bash")
        advice = "Copilot CLI has no allow rules for all repositories, so it asks in each before it runs mem-store"
        is_only_vscodes = [entry.name for entry in entries(folder)] == ["hooks"] and not hooks.is_present()
        return Wiring(self.name, folder, hooks, advice=advice, folder_shows_it=not is_only_vscodes)

    def sender(self, event: Event) -> Client:
        return vscode_or(self, event)

    def meaning(self, event: Event) -> str:
        payload, prompt = event.payload, event.field("prompt")
        payload["tool_input"] = as_arguments(payload.get("tool_input"))
        if "<skill-context " in prompt[:300]:  # the skill's whole text, and then what the human added
            payload["prompt"] = prompt.partition("\nARGUMENTS: ")[2].rpartition("</skill-context>")[0]
        meaning = super().meaning(event)
        return SUBAGENT if meaning == PROMPT and event.field("agent_id") else meaning

    def call(self, event: Event) -> Call:
        call = super().call(event)
        if call.command:
            call.output += string(mapping(event.payload.get("tool_result")).get("text_result_for_llm"))
        return call

    def answer(self, event: Event, context: str, summary: str) -> Record:
        return {"additionalContext": context}

    def process(self) -> str:
        return os.environ.get("COPILOT_LOADER_PID", "")

    def to_capture(self, event: Event) -> tuple[str, str]:
        return event.field("session_id"), ""  # its file may not exist yet

    def ask(self, headless: Headless, prompt: str) -> str:
        """Asks it in a temporary home, since it saves every session. The user's login and models are linked there."""
        import tempfile

        from .common.parts import without_comments

        path = self.home() + "/settings.json"
        settings = mapping(parse_json(without_comments(read_or_empty(path)).strip() or "{}", path))
        flags = ("--silent", "--available-tools=none", "--no-custom-instructions", "--disable-builtin-mcps")
        with tempfile.TemporaryDirectory(prefix="memkit-") as home:
            for entry in entries(self.home()):
                if entry.name.endswith(".json") and entry.name not in NOT_LINKED:
                    os.symlink(entry.path, f"{home}/{entry.name}")
            with open(home + "/settings.json", "w", encoding="utf-8") as file:
                json.dump({**settings, "disableAllHooks": True, "enabledPlugins": {}}, file)
            return headless.run(*flags, "--no-remote-export", *headless.model_flags, prompt=prompt, COPILOT_HOME=home)


CLIENT = Copilot()
