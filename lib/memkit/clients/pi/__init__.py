"""pi. Its hooks are an extension of ours, which sends events as the other clients do."""

from __future__ import annotations

import os
from collections.abc import Mapping

from ...state.turns import SUMMARY, Turn
from ..common.client import COMPACTION, END, PROMPT, TOOL, Client, Event
from ..common.pairing import PairingReader
from ..common.reader import Record, action, files, listed, mapping, root, string, text_of, turn
from ..common.speech import said, typed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..common.headless import Headless
    from ..common.wiring import Wiring


TEMPLATE_SLOTS = (
    r"(?P<argument>\$(?:ARGUMENTS|@|\d+)|\$\{@:\d+(?::\d+)?\}|\$\{(?:\d+|ARGUMENTS|@):-(?P<default>[^}]*)\})"
)


def _home(environ: Mapping[str, str]) -> str:
    return root(environ, "PI_CODING_AGENT_DIR", ".pi/agent") or ""


class SessionTree(PairingReader):
    """Every branch is read, since what was said on one that was left was still said."""

    client = "pi"

    @staticmethod
    def sources(environ: Mapping[str, str]) -> list[str]:
        home = _home(environ)
        folder = environ.get("PI_CODING_AGENT_SESSION_DIR") or (home and home + "/sessions")
        return files(folder, (".jsonl",), depth=1) if folder else []

    @staticmethod
    def claims(record: Record) -> bool:
        if record.get("type") == "message":
            return "parentId" in record and isinstance(record.get("message"), dict)
        return record.get("type") == "session" and "cwd" in record

    def calls_in(self, record: Record) -> dict[str, Record]:
        blocks = listed(mapping(record.get("message")).get("content"))
        calls = (block for block in blocks if block.get("type") == "toolCall")
        return {string(call.get("id")): {"name": call.get("name"), "input": call.get("arguments")} for call in calls}

    def read(self, record: Record) -> list[Turn]:
        kind, message, when = record.get("type"), mapping(record.get("message")), record.get("timestamp")
        role, text = message.get("role"), text_of(message.get("content"))
        if role == "user":
            return [] if self.state.pop("relayed", False) else turn("user", self._typed(text), when)
        if role == "assistant":
            self.calls.update(self.calls_in(record))
            return turn("assistant", said(text), when)
        if role == "toolResult":
            return self._result(message, text, when)
        if kind in ("compaction", "branch_summary"):
            return turn("assistant", said(string(record.get("summary"))), when, SUMMARY)
        if kind == "session":
            self.note("id", record.get("id"))
            self.move_to(record.get("cwd"))
        elif kind == "session_info":
            self.tell("title", record.get("name"))
        elif kind == "custom" and record.get("customType") == "memkit":  # our extension adds what pi does not record
            noted = mapping(record.get("data"))
            self.state["relayed"] = bool(noted.get("relayed"))
            if "attended" in noted:
                self.tell_attended(bool(noted["attended"]))
        return []

    def _typed(self, text: str) -> str:
        from ..common.templates import templates_in, without_template

        folders = (_home(os.environ), f"{self.state.get('folder')}/.pi")
        templates = templates_in(tuple(f"{each}/prompts" for each in folders), TEMPLATE_SLOTS)
        return without_template(typed(_unexpanded(text)), templates)

    def _result(self, message: Record, output: str, when: object) -> list[Turn]:
        call_id = string(message.get("toolCallId"))
        call = self.answered(call_id)
        made = []
        for inner in listed(mapping(message.get("nestedCalls")).get("calls")):  # those of a script that it ran
            if inner.get("status") in ("ok", "error"):
                given = inner.get("name"), inner.get("arguments"), _printed(string(inner.get("error")))
                made += action(inner.get("id"), when, *given, failed=inner["status"] == "error")
        failed = bool(message.get("isError"))
        return made + action(call_id, when, call.get("name"), call.get("input"), _printed(output), failed=failed)


def _printed(output: str) -> str:
    head, status, code = output.rpartition("Command exited with code ")
    return head.removeprefix("(no output)") if status and code.isdigit() else output


def _unexpanded(text: str) -> str:
    """A prompt without the text of a skill or of attached files, which come before what the human typed."""
    if text.startswith('<skill name="'):
        return text.rpartition("\n</skill>")[2]
    before, tag, rest = text.partition('<file name="/')
    return before + rest.rpartition("</file>\n")[2] if tag else text


class Pi(Client):
    name, reader, variables = "pi", SessionTree, ("PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR")
    project_files = personal_files = ("AGENTS.override.md|AGENTS.md|CLAUDE.md",)
    events = {"UserPromptSubmit": PROMPT, "PostToolUse": TOOL, "PostCompact": COMPACTION, "SessionEnd": END}

    def asks_before_commands(self) -> bool:
        return False

    def wiring(self) -> Wiring:
        from ..common.wiring import NoRules, Wiring, folder_from, plugin

        folder = folder_from("PI_CODING_AGENT_DIR", ".pi/agent")
        extension = plugin(folder + "/extensions/memkit.js", self.name, "extension", self.events)
        return Wiring(
            self.name, folder, extension, NoRules(), advice="restart pi, or run /reload, to load the extension"
        )

    def meaning(self, event: Event) -> str:
        event.payload["prompt"] = _unexpanded(event.field("prompt"))
        return super().meaning(event)

    def home(self) -> str:
        return _home(os.environ)

    def ask(self, headless: Headless, prompt: str) -> str:
        without = ("session", "tools", "extensions", "skills", "prompt-templates", "context-files")
        flags = (*(f"--no-{each}" for each in without), *(("--model", headless.model) if headless.model else ()))
        return headless.run("--print", *flags, "--system-prompt", headless.SYSTEM, prompt=prompt)


CLIENT = Pi()
