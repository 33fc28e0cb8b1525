"""The plain form: one file a session, one turn a line."""

from ..clients.common.reader import Reader, Record, string, text_of
from ..clients.common.records import Unusable
from ..clients.common.speech import said
from ..state.sessions import Turn

ROLES = {"user": "user", "human": "user", "assistant": "assistant", "model": "assistant", "ai": "assistant"}
NOT_SPEAKERS = ("system", "developer", "tool", "function")


class Plain(Reader):
    client = "plain"

    @staticmethod
    def claims(record: Record) -> bool:
        return "role" in record and "content" in record

    def read(self, record: Record) -> list[Turn]:
        role, content = string(record.get("role")).strip().lower(), record.get("content", False)
        if role in NOT_SPEAKERS:
            return []
        if role not in ROLES:
            raise Unusable("whose role is not user or assistant")
        if content is not None and not isinstance(content, (str, list)):
            raise Unusable("with no text as content")
        extras = {key: text for key in ("name", "timestamp", "project") if (text := string(record.get(key)).strip())}
        # A turn with nothing left to keep still holds its place, so that the next has the number that its writer knows.
        return [{"role": ROLES[role], "content": said(text_of(content)), **extras}]
