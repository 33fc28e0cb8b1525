"""Reads the plain form: one file a session, one turn a line."""

from ..clients.common.actions import short_command, short_error
from ..clients.common.reader import Reader, Record, mapping, string, text_of
from ..clients.common.records import Unusable
from ..clients.common.speech import said
from ..state.turns import PLAN, SUMMARY, Action, Turn

ROLES = {"user": "user", "human": "user", "assistant": "assistant", "model": "assistant", "ai": "assistant"}
NOT_SPEAKERS = ("system", "developer", "tool", "function")


class Plain(Reader):
    client = "plain"

    @staticmethod
    def claims(record: Record) -> bool:
        return "role" in record and ("content" in record or "actions" in record)

    def read(self, record: Record) -> list[Turn]:
        role, content = (
            string(record.get("role")).strip().lower(),
            record.get("content", "" if "actions" in record else False),
        )
        if role in NOT_SPEAKERS:
            return []
        if role not in ROLES:
            raise Unusable("whose role is not user or assistant")
        if content is not None and not isinstance(content, (str, list)):
            raise Unusable("with no text as content")
        extras: Record = {
            key: text for key in ("name", "timestamp", "project") if (text := string(record.get(key)).strip())
        }
        if ROLES[role] == "assistant":
            extras.update({"kind": record["kind"]} if record.get("kind") in (PLAN, SUMMARY) else {})
            extras.update({"actions": actions} if (actions := _actions(record.get("actions"))) else {})
        # A turn with nothing left to keep still holds its place, so that the next has the number that its writer knows.
        text = said(text_of(content), self.private if ROLES[role] == "user" else None)
        return [{"role": ROLES[role], "content": text, **extras}]


def _actions(given: object) -> list[Action]:
    actions = []
    for fields in map(mapping, given if isinstance(given, list) else ()):
        tool, path, command, error = (string(fields.get(name)).strip() for name in ("tool", "path", "command", "error"))
        kept = {
            "path": path,
            "command": command and short_command(command),
            "error": short_error(error),
        }
        if tool or any(kept.values()):
            actions.append({"tool": tool or "tool", **{name: value for name, value in kept.items() if value}})
    return actions
