"""Reads opencode's messages, of version 1 or 2, and the files that `opencode export` writes."""

import re

from ...state.turns import SUMMARY, Turn
from ..common.reader import Reader, Record, listed, mapping, rejected, reply, string, text_of, turn

KNOWN_PARTS = r"text|tool|reasoning|step-\w+|patch|snapshot|file|retry|agent|subtask|compaction"


class Export(Reader):
    client = "opencode"
    # A slash command is stored as its template, with no flag. These open the built-in ones.
    notices = (
        r'"?(?:Please analyze this codebase and create an AGENTS\.md file|Create or update `AGENTS\.md` for this)',
        r'"?You are a code reviewer\. Your job is to review code changes',
    )
    known = r"user|assistant|compaction|synthetic|system|idle|shell|skill|[\w-]+-switched"

    @staticmethod
    def claims(record: Record) -> bool:
        return isinstance(record.get("info"), dict) and ("messages" in record or "parts" in record)

    def read(self, record: Record) -> list[Turn]:
        info = mapping(record.get("info"))
        if "messages" in record:
            self.note("id", info.get("id"))
            self.note("folder", info.get("directory") or mapping(info.get("location")).get("directory"))
            self.state["child"] = bool(info.get("parentID"))
            self.tell_title(info.get("title"))
            return []
        if self.state.get("child"):
            return []
        info = info or record
        return self.message(info, record.get("parts"), mapping(info.get("time")).get("created"))

    def message(self, info: Record, parts: object, created: object) -> list[Turn]:
        """Returns a message's turns. Version 1 keeps its text in `parts`; version 2 usually keeps it in the message."""
        from .commands import arguments_in

        role, content = string(info.get("role") or info.get("type")), parts or info.get("content")
        text = text_of(content or info.get("text"))
        if role == "compaction" or (role == "assistant" and info.get("summary") is True):
            return reply(string(info.get("summary")) or text, created, SUMMARY)
        if role == "assistant":
            return reply(text, created) + [made for block in listed(content) for made in self._action(block, created)]
        if role != "user":
            return []
        if not text and any(part.get("synthetic") for part in listed(content)):
            self.note_notice()
        text = self.typed(re.sub(r"(?m)^\[Attachment unavailable after migration: .*\]$", "", text))
        if len(text) > 2 and text[0] == text[-1] == '"' and '"' not in text[1:-1].replace('\\"', ""):
            text = text[1:-1].replace('\\"', '"').strip()  # `opencode run` quotes its argument
        return turn(role, arguments_in(text, self.place()[1] or "", self.client), created)

    def tell_title(self, title: object) -> None:
        if not string(title).startswith("New session - "):
            self.tell("title", title)

    def _action(self, call: Record, when: object) -> list[Turn]:
        state = mapping(call.get("state"))
        if not re.fullmatch(KNOWN_PARTS, string(call.get("type"))):
            self.note_unknown(string(call.get("type")))
        if call.get("type") != "tool" or state.get("status") not in ("completed", "error"):
            return []
        error = mapping(state.get("error")).get("message") or state.get("error")
        output = text_of(state.get("output") or state.get("content") or error)
        failed = state["status"] == "error" or bool(mapping(state.get("metadata")).get("exit"))
        call_id, tool = call.get("callID") or call.get("id"), call.get("tool") or call.get("name")
        if failed and output.removeprefix("Error: ").startswith("The user rejected permission"):
            return rejected(call_id, when, tool, state.get("input"))
        if tool == "question" and isinstance(answers := mapping(state.get("metadata")).get("answers"), list):
            from ..common.questions import exchanges

            return exchanges(self, state.get("input"), {str(at): each for at, each in enumerate(answers)}, when)
        return self.action(call_id, when, tool, state.get("input"), output, failed=failed)
