"""Calls the REST API of a self-hosted Mem0 server."""

from __future__ import annotations

import os
import time
from urllib.parse import urlencode

from ..memory import make_id
from ..settings import Settings
from ..state.backoff import MAX_PAUSE
from .embeddings import SHORT
from .http import RemoteError, call, checked_url

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LIST_LIMIT = 1000
SECONDS = 3.0
MAX_TRIES, MAX_SILENCE = 10, 12.0  # when persistent: tries of one request; seconds without any good reply
# A row's last text before we delete it. The server's history keeps it, which tells other machines that the row went
# on purpose. A server that was emptied or replaced has no such entry.
REMOVED = "(removed by memkit)"


class Row:
    def __init__(self, given: dict[str, Any]) -> None:
        self.id: str = given["id"]
        self.text: str = given["memory"]
        self.user, self.created = given.get("user_id"), str(given.get("created_at") or "")[:10]
        self.metadata: dict[str, Any] = given["metadata"] if isinstance(given.get("metadata"), dict) else {}
        self.note_id = self.field("note_id")
        self.hash = given.get("hash")
        last_day = given.get("expiration_date")
        self.expired = isinstance(last_day, str) and "" < last_day < time.strftime("%Y-%m-%d", time.gmtime())
        # The server halves `score` whenever some memory holds all the query's words, so only the cosine has a scale.
        details = given.get("score_details")
        cosine = details.get("semantic_score") if isinstance(details, dict) else given.get("score")
        self.cosine = float(cosine) if isinstance(cosine, (int, float)) and -2 <= cosine <= 2 else 0.0

    @property
    def memory_id(self) -> str:
        return self.note_id or copy_id(self.id)

    def field(self, name: str) -> str:
        value = self.metadata.get(name)
        return value if isinstance(value, str) else ""


def copy_id(row_id: str) -> str:
    """Returns the id of the note that is made from another client's row. It is the same on every machine."""
    return make_id("mem0", row_id)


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
    """Calls one server for one user. With `persistent`, it repeats what is safe to repeat after a passing fault."""

    def __init__(self, settings: Settings, deadline: float | None = None, *, persistent: bool = False) -> None:
        self.url = checked_url(settings.get("MEM0_URL"), f"MEM0_URL ({settings.origin('MEM0_URL')})")
        self.name = f"Mem0 at {self.url}"
        self.user = user_id(settings)
        key = settings.get("MEM0_API_KEY").strip()
        self.headers = {"X-API-Key": key} if key else {}  # a stale key is refused even where auth is off
        self.deadline, self.persistent = deadline, persistent
        self.last_reply, self.last_seconds = time.monotonic(), 0.0  # when it came, and how long it took

    def may_retry(self, error: RemoteError, tries: int) -> bool:
        """Says whether to send a failed request again, and if so waits first."""
        silent = tries >= 3 and time.monotonic() - self.last_reply > MAX_SILENCE
        if not self.persistent or error.lasting or tries >= MAX_TRIES or silent or error.retry_after > MAX_PAUSE:
            return False
        time.sleep(error.retry_after or 0.02 * tries)
        return True

    def _once(self, method: str, route: str, body: object = None, seconds: float = SECONDS) -> Any:
        start = time.monotonic()
        left = seconds if self.deadline is None else min(seconds, self.deadline - start)
        try:
            reply = call(self.name, method, self.url + route, body, headers=self.headers, seconds=left)
        except RemoteError as error:
            if error.code in (401, 403):
                raise RemoteError(f"{self.name} refused the key; set MEM0_API_KEY to a valid one", error.code) from None
            if error.code == 502 and self._embedder_refused(error, body):
                error.about_text, error.lasting, error.worth_avoiding = True, True, False
            raise
        self.last_reply = time.monotonic()
        self.last_seconds = self.last_reply - start
        return reply

    def _embedder_refused(self, error: RemoteError, body: Any) -> bool:
        """Says whether the text is at fault. Mem0 reports llama.cpp's refusal of a long text as an outage."""
        if "provider_unavailable" not in error.detail or not body:
            return "provider_bad_request" in error.detail
        if len(body.get("query") or body.get("text") or body["messages"][0]["content"]) <= SHORT:
            return False
        try:
            self._once("POST", "/search", {"query": "memory", "filters": {"user_id": self.user}, "top_k": 1})
        except RemoteError:
            return False
        return True

    def _call(self, method: str, route: str, body: object = None, seconds: float = SECONDS) -> Any:
        tries = 0
        while True:
            tries += 1
            try:
                return self._once(method, route, body, seconds + tries - 1)
            except RemoteError as error:
                if not self.may_retry(error, tries):
                    raise

    def _found(self, route: str) -> Any:
        """Returns what is at a route, or None if there is nothing."""
        try:
            return self._call("GET", route)
        except RemoteError as error:
            if error.code != 404:
                raise
            return None

    def _nonsense(self) -> RemoteError:
        return RemoteError(f"{self.name} gave a reply that Mem0 would not; check MEM0_URL")

    def _rows(self, reply: Any) -> list[Row]:
        rows = reply.get("results") if isinstance(reply, dict) else None
        if not isinstance(rows, list) or not all(map(_is_row, rows)):
            raise self._nonsense()
        return [Row(row) for row in rows]

    def check_generation(self) -> None:
        """Refuses a server before 2.0.8. It gives no version, so only the fields of its API show that."""
        if (api := self._found("/openapi.json")) is None:
            return  # hidden by a proxy; add() still refuses a server that rewrites
        try:
            listing = [field["name"] for field in api["paths"]["/memories"]["get"].get("parameters", [])]
        except (KeyError, TypeError, AttributeError):
            raise self._nonsense() from None
        if listing and "top_k" not in listing:
            raise RemoteError(f"{self.name} is older than 2.0.8, and may damage memories; upgrade it", lasting=True)

    def listing(self, note_id: str = "", most: int = LIST_LIMIT) -> list[Row]:
        """Returns the user's rows, or one note's. A note's id is its row's run_id, the only filter that a list has."""
        scope = {"user_id": self.user, **({"run_id": note_id} if note_id else {})}
        query = urlencode({**scope, "top_k": most, "show_expired": "true"})
        return self._rows(self._call("GET", f"/memories?{query}", seconds=SECONDS if note_id or most == 1 else 10))

    def get(self, row_id: str) -> list[Row]:
        """Returns the row, if it exists and is this user's."""
        reply = self._found(f"/memories/{row_id}") if _is_uuid(row_id) else None
        rows = [] if reply is None else self._rows({"results": [reply]})
        return [row for row in rows if row.user in (None, self.user)]

    def history(self, row_id: str) -> list[str | None]:
        """Returns each text that a row has had, with None for its deletion, or nothing for an unknown row."""
        if not _is_uuid(row_id) or (events := self._found(f"/memories/{row_id}/history")) is None:
            return []
        if not isinstance(events, list) or not all(isinstance(event, dict) for event in events):
            raise self._nonsense()
        return [None if event.get("event") == "DELETE" else str(event.get("new_memory")) for event in events]

    def count(self) -> int | None:
        """Returns how many rows the user has, if the server can tell."""
        try:
            entities = self._call("GET", "/entities", seconds=10)
            users = {each["id"]: int(each["total_memories"]) for each in entities if each["type"] == "user"}
        except (RemoteError, KeyError, TypeError, ValueError):
            return None
        return users.get(self.user) if sum(users.values()) < 10_000 else None  # it stops counting there

    def _search(
        self, query: str, most: int, filters: dict[str, Any], seconds: float = SECONDS, **more: bool
    ) -> list[Row]:
        body = {"query": query, "filters": {"user_id": self.user, **filters}, "top_k": most, "threshold": 0}
        return self._rows(self._call("POST", "/search", {**body, "explain": True, **more}, seconds))

    def search(self, query: str, most: int, projects: list[str] | None = None) -> list[Row]:
        filters = {"project": {"in": projects}} if projects else {}
        try:
            return self._search(query, most, filters)
        except RemoteError as error:
            if not error.about_text or len(query) <= SHORT:
                raise
        return self._search(query[:SHORT], most, filters)

    def search_among(self, query: str, rows: list[Row]) -> list[Row]:
        return self._search(query, len(rows), {"hash": {"in": [row.hash for row in rows]}})

    def search_all(self, most: int) -> list[Row]:
        return self._search("memory", most, {}, 30, show_expired=True)

    def add(self, text: str, metadata: dict[str, Any], tries: int = 1) -> str:
        """Adds a row, and returns its id. It is never repeated here, since the server would make a second row."""
        body = {
            "messages": [{"role": "user", "content": text}],
            "user_id": self.user,
            "run_id": metadata["note_id"],
            "metadata": metadata,
            "infer": False,
        }
        rows = self._rows(self._once("POST", "/memories", body, SECONDS + tries - 1))
        if [row.text for row in rows] != [text]:
            raise RemoteError(f"{self.name} did not store the text as it was sent; upgrade the server", lasting=True)
        return rows[0].id

    def update(self, row_id: str, text: str, metadata: dict[str, Any] | None = None) -> None:
        body = {"text": text, **({"metadata": metadata} if metadata else {})}
        self._expect_message(self._call("PUT", f"/memories/{row_id}", body))

    def delete(self, row_id: str) -> None:
        try:
            self.update(row_id, REMOVED)
            self._expect_message(self._call("DELETE", f"/memories/{row_id}"))
        except RemoteError as error:
            if error.code != 404:
                raise

    def _expect_message(self, reply: Any) -> None:
        if not (isinstance(reply, dict) and "message" in reply):
            raise self._nonsense()


def _is_row(given: object) -> bool:
    name = given.get("id") if isinstance(given, dict) and isinstance(given.get("memory"), str) else None
    return isinstance(name, str) and len(name) <= 64 and name.isascii() and name.replace("-", "").isalnum()


def _is_uuid(value: str) -> bool:
    """Says whether an id is a UUID. The server answers 502 to any other."""
    return len(value) == 36 and not value.lower().strip("0123456789abcdef-")
