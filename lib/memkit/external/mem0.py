"""The self-hosted Mem0 server's REST API, as far as we use it."""

from __future__ import annotations

import os
import time
from urllib.parse import quote, urlencode

from ..settings import Settings
from .http import RemoteError, call, checked_url

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


LIST_LIMIT = 1000
SECONDS = 3.0
MAX_TRIES, MAX_SILENCE = 10, 12.0  # when persistent: for one request, and seconds without any good reply


class Row:
    def __init__(self, given: dict[str, Any]) -> None:
        self.id: str = given["id"]
        self.text: str = given["memory"]
        self.user, self.created = given.get("user_id"), str(given.get("created_at") or "")[:10]
        self.metadata: dict[str, Any] = given["metadata"] if isinstance(given.get("metadata"), dict) else {}
        self.note_id = self.field("note_id")
        # The server halves `score` whenever some memory holds all the query's words, so only the cosine has a scale.
        details = given.get("score_details")
        cosine = details.get("semantic_score") if isinstance(details, dict) else given.get("score")
        self.cosine = float(cosine) if isinstance(cosine, (int, float)) and -2 <= cosine <= 2 else 0.0

    def field(self, name: str) -> str:
        value = self.metadata.get(name)
        return value if isinstance(value, str) else ""


def user_id(settings: Settings) -> str:
    import pwd

    try:
        user = settings.get("MEM0_USER_ID") or pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        raise settings.invalid("MEM0_USER_ID", "set, since this user has no login name") from None
    if user.split() != [user]:
        raise settings.invalid("MEM0_USER_ID", "one word")
    return user


class Mem0:
    """With `persistent`, a request that is safe to repeat is repeated after a passing fault."""

    def __init__(self, settings: Settings, deadline: float | None = None, *, persistent: bool = False) -> None:
        self.url = checked_url(settings.get("MEM0_URL"), f"MEM0_URL ({settings.origin('MEM0_URL')})")
        self.name = f"Mem0 at {self.url}"
        self.user = user_id(settings)
        key = settings.get("MEM0_API_KEY").strip()
        self.headers = {"X-API-Key": key} if key else {}  # a stale key is refused even where auth is off
        self.deadline, self.persistent = deadline, persistent
        self.last_reply = time.monotonic()

    def may_retry(self, error: RemoteError, tries: int) -> bool:
        silent = tries >= 3 and time.monotonic() - self.last_reply > MAX_SILENCE
        if not self.persistent or error.lasting or tries >= MAX_TRIES or silent:
            return False
        time.sleep(0.02 * tries)
        return True

    def _once(self, method: str, route: str, body: object = None, seconds: float = SECONDS) -> Any:
        left = seconds if self.deadline is None else min(seconds, self.deadline - time.monotonic())
        try:
            reply = call(self.name, method, self.url + route, body, headers=self.headers, seconds=left)
        except RemoteError as error:
            if error.code in (401, 403):
                raise RemoteError(f"{self.name} refused the key; set MEM0_API_KEY to a valid one", error.code) from None
            raise
        self.last_reply = time.monotonic()
        return reply

    def _call(self, method: str, route: str, body: object = None, seconds: float = SECONDS) -> Any:
        tries = 0
        while True:
            tries += 1
            try:
                return self._once(method, route, body, seconds + tries - 1)
            except RemoteError as error:
                if not self.may_retry(error, tries):
                    raise

    def _nonsense(self) -> RemoteError:
        return RemoteError(f"{self.name} gave a reply that Mem0 would not; check MEM0_URL")

    def _rows(self, reply: Any) -> list[Row]:
        rows = reply.get("results") if isinstance(reply, dict) else None
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            raise self._nonsense()
        if not all(isinstance(row.get("memory"), str) and _is_id(row.get("id")) for row in rows):
            raise self._nonsense()
        return [Row(row) for row in rows]

    def check_generation(self) -> None:
        """Servers before 2.0.8 rewrite text, rank backwards or lose metadata. Only their fields tell them apart."""
        try:
            api = self._call("GET", "/openapi.json")
        except RemoteError as error:
            if error.code == 404:
                return  # hidden by a proxy; add() still refuses a server that rewrites
            raise
        try:
            listing = [field["name"] for field in api["paths"]["/memories"]["get"].get("parameters", [])]
        except (KeyError, TypeError, AttributeError):
            raise self._nonsense() from None
        if listing and "top_k" not in listing:
            harm = (
                "ranks backwards or loses metadata" if "'infer'" in str(api) else "rewrites and deletes other memories"
            )
            raise RemoteError(f"{self.name} is older than 2.0.8, and {harm}; upgrade it", lasting=True)

    def listing(self, note_id: str = "", most: int = LIST_LIMIT) -> list[Row]:
        """The user's rows, or one note's. A note's id is its row's run_id, the only field that a list can filter by."""
        query = urlencode({"user_id": self.user, **({"run_id": note_id} if note_id else {}), "top_k": most})
        return self._rows(self._call("GET", f"/memories?{query}", seconds=SECONDS if note_id or most == 1 else 10))

    def get(self, row_id: str) -> list[Row]:
        """The row, if it exists and is this user's."""
        try:
            reply = self._call("GET", f"/memories/{quote(row_id, safe='')}") if _is_uuid(row_id) else None
        except RemoteError as error:
            if error.code != 404:
                raise
            reply = None
        return [
            row for row in self._rows({"results": [] if reply is None else [reply]}) if row.user in (None, self.user)
        ]

    def count(self) -> int | None:
        """How many rows the user has, if the server can tell."""
        try:
            entities = self._call("GET", "/entities", seconds=10)
            users = {each["id"]: int(each["total_memories"]) for each in entities if each["type"] == "user"}
        except (RemoteError, KeyError, TypeError, ValueError):
            return None
        return users.get(self.user) if sum(users.values()) < 10_000 else None  # it stops counting there

    def search(self, query: str, most: int, projects: list[str] | None = None, seconds: float = SECONDS) -> list[Row]:
        filters = {"user_id": self.user, **({"project": {"in": projects}} if projects else {})}
        body = {"query": query, "filters": filters, "top_k": most, "threshold": 0, "explain": True}
        return self._rows(self._call("POST", "/search", body, seconds))

    def add(self, text: str, metadata: dict[str, Any], tries: int = 1) -> str:
        """Never repeated here: the server does not dedup, so after a failure the caller looks first."""
        body = {
            "messages": [{"role": "user", "content": text}],
            "user_id": self.user,
            "run_id": metadata["note_id"],
            "metadata": metadata,
            "infer": False,
        }
        rows = self._rows(self._once("POST", "/memories", body, SECONDS + tries - 1))
        if [row.text for row in rows] != [text]:
            raise RemoteError(
                f"{self.name} did not store the text as it was sent; upgrade it to 2.0.8 or later", lasting=True
            )
        return rows[0].id

    def update(self, row_id: str, text: str, metadata: dict[str, Any]) -> None:
        self._expect_message(self._call("PUT", f"/memories/{row_id}", {"text": text, "metadata": metadata}))

    def delete(self, row_id: str) -> None:
        try:
            self._expect_message(self._call("DELETE", f"/memories/{row_id}"))
        except RemoteError as error:
            if error.code != 404:
                raise

    def _expect_message(self, reply: Any) -> None:
        if not (isinstance(reply, dict) and "message" in reply):
            raise self._nonsense()


def _is_id(value: object) -> bool:
    return isinstance(value, str) and len(value) <= 64 and value.isascii() and value.replace("-", "").isalnum()


def _is_uuid(value: str) -> bool:
    """The server answers 502 to any other id."""
    return len(value) == 36 and not value.lower().strip("0123456789abcdef-")
