"""Gemini CLI's chats."""

from __future__ import annotations

import os

from .session import Reader, entries, files, root, text_of, turn
from .speech import said, typed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from .. import Turn
    from .session import Record

ATTACHED_FILES = "--- Content from referenced files ---"
SHELL_NOTICE = "I ran the following shell command:"


class Gemini(Reader):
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
        return not line.startswith(b'{"$') and (b'"gemini"' in line or b'"functionResponse":' not in line[:256])

    def read(self, record: Record) -> list[Turn]:
        kind = record.get("type")
        if "projectHash" in record:
            self.note("id", record.get("sessionId"))
            self.state["child"] = record.get("kind") == "subagent"
        if kind not in ("user", "gemini") or self.state.get("child"):
            return []
        done = [] if self.held_id is not None and record.get("id") == self.held_id else self.held
        text = _typed(record) if kind == "user" else said(text_of(record.get("content")))
        self.held = turn("user" if kind == "user" else "assistant", text, record.get("timestamp"))
        self.held_id = record.get("id")
        return done

    def finish(self) -> list[Turn]:
        return self.held


def _typed(record: Record) -> str:
    content = record.get("displayContent") or record.get("content")  # the first is the prompt before expansion
    if isinstance(content, list) and any(isinstance(part, dict) and "functionResponse" in part for part in content):
        return ""  # a tool's output can spill into text parts beside its response
    text = typed(text_of(content).partition(ATTACHED_FILES)[0])
    return "" if text.startswith(SHELL_NOTICE) else text
