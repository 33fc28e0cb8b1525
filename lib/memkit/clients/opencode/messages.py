"""opencode's messages, of version 1 or 2, and the files that `opencode export` writes."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from ...state.turns import SUMMARY, Turn
from ..common.reader import Reader, Record, action, files, mapping, root, string, text_of, turn
from ..common.speech import said, typed

# A slash command is stored as its template, with no flag. These open the built-in ones.
TEMPLATES = (
    "Please analyze this codebase and create an AGENTS.md file",
    "Create or update `AGENTS.md` for this repository",
    "You are a code reviewer. Your job is to review code changes",
)


class Export(Reader):
    client = "opencode"

    @staticmethod
    def sources(environ: Mapping[str, str]) -> list[str]:
        data = root(environ, "XDG_DATA_HOME", ".local/share")
        folder = os.path.join(data, "opencode") if data else ""
        found = [path for path in files(folder, (".db",), depth=0) if os.path.basename(path).startswith("opencode")]
        named = os.path.normpath(os.path.join(folder, environ.get("OPENCODE_DB", "")))
        return [*found, named] if named not in found and os.path.isabs(named) and os.path.isfile(named) else found

    @staticmethod
    def claims(record: Record) -> bool:
        return isinstance(record.get("info"), dict) and ("messages" in record or "parts" in record)

    def read(self, record: Record) -> list[Turn]:
        info = mapping(record.get("info"))
        if "messages" in record:
            self.note("id", info.get("id"))
            self.note("folder", info.get("directory") or mapping(info.get("location")).get("directory"))
            self.state["child"] = bool(info.get("parentID"))
            self.tell("title", given_title(info.get("title")))
            return []
        if self.state.get("child"):
            return []
        info = info or record
        return message(info, record.get("parts"), mapping(info.get("time")).get("created"), self.place()[1])


def given_title(title: object) -> str:
    return "" if string(title).startswith("New session - ") else string(title)


def _action(call: Record, when: object) -> list[Turn]:
    state = mapping(call.get("state"))
    if state.get("status") not in ("completed", "error"):
        return []
    error = mapping(state.get("error")).get("message") or state.get("error")
    output = text_of(state.get("output") or state.get("content") or error)
    failed = state["status"] == "error" or bool(mapping(state.get("metadata")).get("exit"))
    call_id, tool = call.get("callID") or call.get("id"), call.get("tool") or call.get("name")
    return action(call_id, when, tool, state.get("input"), output, failed=failed)


def message(info: Record, parts: object, created: object, folder: str | None) -> list[Turn]:
    """The turn in a message. Version 1 keeps its text in `parts`; version 2 usually keeps it in the message."""
    role = string(info.get("role") or info.get("type"))
    text = text_of(parts or info.get("content") or info.get("text"))
    if role == "compaction" or (role == "assistant" and info.get("summary") is True):
        return turn("assistant", said(string(info.get("summary")) or text), created, SUMMARY)
    if role == "assistant":
        blocks = parts or info.get("content")
        calls = [block for block in blocks if mapping(block).get("type") == "tool"] if isinstance(blocks, list) else []
        return turn(role, said(text), created) + [made for call in calls for made in _action(call, created)]
    if role != "user":
        return []
    from .commands import arguments_in

    text = typed(re.sub(r"(?m)^\[Attachment unavailable after migration: .*\]$", "", text))
    if len(text) > 2 and text[0] == text[-1] == '"' and '"' not in text[1:-1].replace('\\"', ""):
        text = text[1:-1].replace('\\"', '"').strip()  # `opencode run` quotes its argument
    return [] if text.startswith(TEMPLATES) else turn(role, arguments_in(text, folder or ""), created)
