"""Codex CLI's rollouts."""

from __future__ import annotations

import re

from .session import Reader, files, mapping, root, string, text_of, turn
from .speech import said, typed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from .. import Turn
    from .session import Record

ROLES = {"UserMessage": "user", "user_message": "user", "AgentMessage": "assistant", "agent_message": "assistant"}


class Codex(Reader):
    """Only events are read: `response_item` lines repeat them, mixed with the client's own text under role user."""

    client = "codex"
    previous = ("", "")

    @staticmethod
    def sources(environ: Mapping[str, str]) -> list[str]:
        home = root(environ, "CODEX_HOME", ".codex")
        folders = [f"{home}/sessions", f"{home}/archived_sessions"] if home else []
        return [path for folder in folders for path in files(folder, (".jsonl", ".jsonl.zst"))]

    @staticmethod
    def claims(record: Record) -> bool:
        return record.get("type") in ("session_meta", "event_msg", "response_item") and "payload" in record

    def wanted(self, line: bytes) -> bool:
        if b'"response_item"' in line[:128]:
            return False
        return b'Message"' in line or b'_message"' in line or b'"cwd"' in line

    def read(self, record: Record) -> list[Turn]:
        kind, payload = record.get("type"), mapping(record.get("payload"))
        if kind == "session_meta" and "child" not in self.state:  # any later header was copied from a parent
            self.state["child"] = "subagent" in mapping(payload.get("source")) or (
                payload.get("thread_source") == "subagent"
            )
            self.note("id", payload.get("id"))
            self.move_to(payload.get("cwd"))
        elif kind == "turn_context":
            self.move_to(payload.get("cwd"))
        elif kind == "event_msg" and not self.state.get("child"):
            item = mapping(payload.get("item")) if payload.get("type") == "item_completed" else payload
            return self._message(item, record.get("timestamp"))
        return []

    def _message(self, item: Record, when: object) -> list[Turn]:
        form = string(item.get("type"))
        if form not in ROLES:
            return []
        role, text = ROLES[form], text_of(item.get("content") or item.get("message"))
        if role == "user" and text.lstrip().startswith("# "):  # an editor puts its open files and selection first
            text = re.split(r"(?m)^## My request(?: for Codex)?:", text)[-1]
        text = typed(text) if role == "user" else said(text)
        previous, self.previous = self.previous, (form, text)
        in_both_forms = previous[1] == text and previous[0] != form and ROLES.get(previous[0]) == role
        return [] if in_both_forms else turn(role, text, when)
