"""Connects memkit to Factory Droid."""

from __future__ import annotations

import json
import os
import re

from ...state.turns import PLAN, SUMMARY, Turn
from ..common.client import START, SUBAGENT, Call, Client, Event, folder_from
from ..common.own_notes import existing, settings_in
from ..common.reader import (
    PairingReader,
    Record,
    blocks,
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
    from ..common.headless import Headless
    from ..common.wiring import Wiring

HEAD, TAIL = 4096, 1 << 17  # bytes of a transcript that a hook reads
STATUS = r"\AError: (?:Command failed \(exit code: \d+\))?|\[Process exited with code \d+\]\s*\Z"
ISOLATED = {  # the extractor's settings
    "hooks": {"hooksDisabled": True},
    "mcpPolicy": {"enabled": True, "allowlist": []},
    "cloudSessionSync": False,
}


class Session(PairingReader):
    client = "droid"
    notices = (r"Request (?:cancelled|interrupted) by user$",)
    known = r"session_(?:start|end)|message|(?:compaction|todo)_state|agent_turn_outcome"

    @staticmethod
    def claims(record: Record) -> bool:
        return record.get("type") == "session_start" and "title" in record

    def calls_in(self, record: Record) -> dict[str, Record]:
        return {string(call.get("id")): call for call in blocks(record, "tool_use")}

    def read(self, record: Record) -> list[Turn]:
        message, when = mapping(record.get("message")), record.get("timestamp")
        if record.get("type") == "session_start":
            self._start(record)
        # The client's own messages are for only the model or only the user.
        if self.state.get("child") or message.get("visibility") in ("llm_only", "user_only"):
            return []
        self.state["unused"] = record.get("type") == "session_start"  # every launch leaves a file
        if record.get("summaryKind", "llm_summary") == "llm_summary" and "summaryText" in record:
            return reply(record["summaryText"], when, SUMMARY)
        if message.get("role") == "assistant":
            self.calls.update(self.calls_in(record))
            return reply(message.get("content"), when)
        results = [made for result in blocks(record, "tool_result") for made in self._result(result, when)]
        return results + turn("user", self.typed(text_of(message.get("content"))), when)

    def _start(self, record: Record) -> None:
        self.note("id", record.get("id"))
        self.move_to(record.get("cwd"))
        self.state["child"] = "callingSessionId" in record
        if record.get("title") != "New Session":
            self.tell("title", record.get("sessionTitle") or record.get("title"))
        if {"name": "exec"} in listed(settings_in(self.path.removesuffix("jsonl") + "settings.json").get("tags")):
            self.tell_attended(False)

    def _result(self, result: Record, when: object) -> list[Turn]:
        call_id, failed = string(result.get("tool_use_id")), bool(result.get("is_error"))
        call, output = self.answered(call_id), re.sub(STATUS, "", text_of(result.get("content")))
        tool, given = call.get("name"), _arguments(call.get("name"), call.get("input"))
        if output.startswith("Tool execution cancelled by user"):
            return rejected(call_id, when, tool, given)
        if tool == "ExitSpecMode":
            return [] if failed else reply(given.get("plan"), when, PLAN)
        return self.action(call_id, when, tool, given, output, failed=failed)


def _arguments(tool: object, given: object) -> Record:
    return {"patchText": mapping(given).get("input")} if tool == "ApplyPatch" else mapping(given)


class Droid(Client):
    name, reader, variables = "droid", Session, ("FACTORY_HOME_OVERRIDE",)
    project_files = personal_files = ("AGENTS.md",)
    folder_variable, sends_errors = "FACTORY_PROJECT_DIR", False
    events = {name: meaning for name, meaning in Client.events.items() if meaning != SUBAGENT}

    def home(self) -> str:
        return folder_from(self.variables[0], "") + "/.factory"

    def sources(self) -> list[str]:
        return files(self.home() + "/sessions", (".jsonl",), 1)

    def asks_before_commands(self) -> bool:
        return False  # at any level of autonomy, the model itself rates a command's risk

    def wiring(self) -> Wiring:
        from ..common.wiring import Hooks, Wiring
        from .settings import Allowlist, HooksFile

        # Each of the three places for hooks hides the next, so ours go where the user's are.
        folder = self.home()
        settings, found = folder + "/settings.json", existing([folder], "hooks.json", "hooks/hooks.json")
        is_in_settings = not found and "hooks" in settings_in(settings)
        kind, path = (Hooks, settings) if is_in_settings else (HooksFile, found[0] if found else folder + "/hooks.json")
        hooks = kind(path, self.name, dict.fromkeys(self.events, 10), PostToolUse="Read|Edit|Create|ApplyPatch|Execute")
        return Wiring(self.name, folder, hooks, Allowlist(settings, "{}"))

    def meaning(self, event: Event) -> str:
        meaning, payload = super().meaning(event), event.payload
        payload["tool_input"] = _arguments(event.field("tool_name"), payload.get("tool_input"))
        if b'"callingSessionId":' in event.transcript(0, HEAD).partition(b"\n")[0]:  # a sub-agent's own session
            payload["agent_id"] = event.field("session_id")
            return SUBAGENT if meaning == START else meaning
        if event.field("source") == "resume":  # Droid saves nothing that a hook gave to the model
            payload["source"] = "clear"
        return meaning

    def call(self, event: Event) -> Call:
        """Adds the errors of the calls just before this one, since Droid runs no hook after a call that fails."""
        from ..common.questions import object_in

        call, tail = super().call(event), event.transcript(-TAIL, TAIL)
        since_success = tail.rpartition(b'"is_error":false')[2].decode(errors="replace")
        records = (object_in(line) for line in since_success.split("\n") if '"is_error":true' in line)
        results = (result for record in records for result in blocks(record, "tool_result"))
        call.output = "\n".join([call.output, *(text_of(result.get("content")) for result in results)])
        return call

    def ask(self, headless: Headless, prompt: str) -> str:
        from shutil import rmtree

        settings = headless.write("droid.json", json.dumps(ISOLATED))
        flags = ("--settings", settings, "--only-tools=TodoWrite")  # the list needs a name, and `exec` lacks that tool
        try:
            return headless.run("exec", *flags, *headless.model_flags, prompt=prompt)
        finally:  # it saves every session, under the name of its folder
            rmtree(f"{self.home()}/sessions/{os.path.realpath(headless.folder).replace('/', '-')}", ignore_errors=True)


CLIENT = Droid()
