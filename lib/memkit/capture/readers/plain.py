"""The plain form: one file a session, one turn a line."""

from __future__ import annotations

from memkit.capture.readers.records import Unusable
from memkit.capture.readers.session import Reader, string, text_of, turn
from memkit.capture.readers.speech import said

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memkit.capture import Turn
    from memkit.capture.readers.session import Record

ROLES = {"user": "user", "human": "user", "assistant": "assistant", "model": "assistant", "ai": "assistant"}
NOT_SPEAKERS = ("system", "developer", "tool", "function")


class Plain(Reader):
    client = "plain"

    @staticmethod
    def claims(record: Record) -> bool:
        return "role" in record and "content" in record

    def read(self, record: Record) -> list[Turn]:
        role, content = string(record.get("role")).strip().lower(), record.get("content", False)
        self.note("project", record.get("project"))
        if role in NOT_SPEAKERS:
            return []
        if role not in ROLES:
            raise Unusable("whose role is not user or assistant")
        if content is not None and not isinstance(content, (str, list)):
            raise Unusable("with no text as content")
        turns = turn(ROLES[role], said(text_of(content)), string(record.get("timestamp")))
        extras = {key: string(record.get(key)) for key in ("name", "project") if string(record.get(key))}
        return [{**made, **extras} for made in turns]
