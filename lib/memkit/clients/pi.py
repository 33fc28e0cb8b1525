"""Connects memkit to pi. Its hooks are an extension of ours, which sends events as the other clients do."""

from __future__ import annotations

import os

from ..state.turns import SUMMARY, Turn
from .common.client import COMPACTION, END, PROMPT, TOOL, Client, Event
from .common.own_notes import folder_set_in
from .common.reader import PairingReader, Record, blocks, files, listed, mapping, reply, string, text_of, turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .common.headless import Headless
    from .common.wiring import Wiring

TEMPLATE_SLOTS = (
    r"(?P<argument>\$(?:ARGUMENTS|@|\d+)|\$\{@:\d+(?::\d+)?\}|\$\{(?:\d+|ARGUMENTS|@):-(?P<default>[^}]*)\})"
)


class SessionTree(PairingReader):
    """Reads every branch of a session. A prompt that another has replaced was taken back."""

    client = "pi"
    notices = ("<skill[ >]",)
    known = r"session(?:_info)?|message|compaction|branch_summary|custom(?:_message)?|label|\w+_change"

    @staticmethod
    def claims(record: Record) -> bool:
        if record.get("type") == "message":
            return "parentId" in record and isinstance(record.get("message"), dict)
        return record.get("type") == "session" and "cwd" in record

    def calls_in(self, record: Record) -> dict[str, Record]:
        calls = blocks(record, "toolCall")
        return {string(call.get("id")): {"name": call.get("name"), "input": call.get("arguments")} for call in calls}

    def read(self, record: Record) -> list[Turn]:
        kind, message, when = record.get("type"), mapping(record.get("message")), record.get("timestamp")
        role, text = message.get("role"), text_of(message.get("content"))
        if role == "user":
            self.branch_off(record.get("parentId"), when)
            if not self.state.pop("relayed", False):
                return turn("user", self._prompt(text), when)
            self.note_notice()
        if role == "assistant":
            self.calls.update(self.calls_in(record))
            return reply(text, when)
        if role == "toolResult":
            return self._result(message, text, when)
        if kind in ("compaction", "branch_summary"):
            return reply(record.get("summary"), when, SUMMARY)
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

    def _prompt(self, text: str) -> str:
        from .common.templates import templates_in, without_template

        templates = templates_in(TEMPLATE_SLOTS, CLIENT.home() + "/prompts", f"{self.place()[2]}/.pi/prompts")
        return without_template(self.typed(_unexpanded(text)), templates)

    def _result(self, message: Record, output: str, when: object) -> list[Turn]:
        call_id = string(message.get("toolCallId"))
        call = self.answered(call_id)
        made = []
        for inner in listed(mapping(message.get("nestedCalls")).get("calls")):  # those of a script that it ran
            if inner.get("status") in ("ok", "error"):
                given = inner.get("name"), inner.get("arguments"), _printed(string(inner.get("error")))
                made += self.action(inner.get("id"), when, *given, failed=inner["status"] == "error")
        failed = bool(message.get("isError"))
        return made + self.action(call_id, when, call.get("name"), call.get("input"), _printed(output), failed=failed)


def _printed(output: str) -> str:
    head, status, code = output.rpartition("Command exited with code ")
    return head.removeprefix("(no output)") if status and code.isdigit() else output


def _unexpanded(text: str) -> str:
    """Returns a prompt without the text of a skill or of attached files, which come before what the human typed."""
    if text.startswith('<skill name="'):
        return text.rpartition("\n</skill>")[2]
    before, tag, rest = text.partition('<file name="/')
    return before + rest.rpartition("</file>\n")[2] if tag else text


class Pi(Client):
    name, reader, variables = "pi", SessionTree, ("PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR")
    default_home = ".pi/agent"
    project_files = personal_files = ("AGENTS.override.md|AGENTS.md|CLAUDE.md",)
    events = {"UserPromptSubmit": PROMPT, "PostToolUse": TOOL, "PostCompact": COMPACTION, "SessionEnd": END}

    def sources(self) -> list[str]:
        chosen = folder_set_in(self.home() + "/settings.json", "sessionDir")
        folders = {os.environ.get("PI_CODING_AGENT_SESSION_DIR"), chosen, self.home() + "/sessions"}
        return sorted({path for folder in folders if folder for path in files(folder, (".jsonl",), 1)})

    def asks_before_commands(self) -> bool:
        return False

    def wiring(self) -> Wiring:
        from .common.wiring import Wiring, plugin

        extension = plugin(self.home() + "/extensions/memkit.js", self.name, "extension")
        return Wiring(self.name, self.home(), extension, advice="restart pi, or run /reload, to load the extension")

    def meaning(self, event: Event) -> str:
        event.payload["prompt"] = _unexpanded(event.field("prompt"))
        return super().meaning(event)

    def ask(self, headless: Headless, prompt: str) -> str:
        without = ("session", "tools", "extensions", "skills", "prompt-templates", "context-files")
        flags = (*(f"--no-{each}" for each in without), *(("--model", headless.model) if headless.model else ()))
        return headless.run("--print", *flags, "--system-prompt", headless.SYSTEM, prompt=prompt)


CLIENT = Pi()
