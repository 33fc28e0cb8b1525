"""Exchanges JSON over HTTP, with one deadline for the whole exchange, a bounded reply, and no redirects."""

from __future__ import annotations

import json
import re
import socket
import threading
import time
from email.utils import mktime_tz, parsedate_tz
from http.client import HTTPConnection, HTTPException, HTTPMessage, HTTPResponse
from urllib.parse import urlsplit

from ..errors import MemkitError, describe
from ..files import parse_json
from ..memory import shorten
from ..secrets import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_REPLY_BYTES = 32 << 20
MAX_RETRY_AFTER = 3600.0  # seconds; a server's wrong clock must not switch it off for days


class RemoteError(MemkitError):
    """Says how a server failed. `code` is the HTTP status, or 0. If it is `lasting`, a retry at once is no use."""

    def __init__(self, message: str, code: int = 0, *, lasting: bool = False) -> None:
        super().__init__(message)
        self.code, self.lasting = code, lasting or (300 <= code < 500 and code not in (408, 429))
        self.about_text = code in (400, 413, 422)  # it refuses what was sent, and may well take something else
        self.worth_avoiding = not self.about_text  # the next commands leave the server alone; see state/backoff.py
        self.timed_out = False
        self.retry_after = 0.0  # seconds for which the server asked to be left alone
        self.detail = ""  # the start of the server's reply


def checked_url(url: str, what: str) -> str:
    """Returns a server's address without its last slash, or raises an error that calls it `what`."""
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.isascii() or " " in url:
        raise RemoteError(f"{what} must be an address such as http://localhost:8888, not {redact(url)}", lasting=True)
    if parts.username or parts.query:
        raise RemoteError(
            f"{what} must not hold a user name, password or query; the key has its own setting", lasting=True
        )
    return url.rstrip("/")


def _is_loopback(host: str) -> bool:
    return bool(re.fullmatch(r"((.+\.)?localhost|127\.[\d.]+|0\.0\.0\.0|::1)\.?", host))


def _through_urllib(method: str, url: str, data: bytes | None, headers: dict[str, str], seconds: float) -> HTTPResponse:
    from urllib import request
    from urllib.error import URLError

    # Only these handlers: the usual set follows redirects, and loads the system's certificates even for plain HTTP.
    opener = request.OpenerDirector()
    if not _is_loopback(urlsplit(url).hostname or ""):
        opener.add_handler(request.ProxyHandler())
    opener.add_handler(request.HTTPSHandler() if urlsplit(url).scheme == "https" else request.HTTPHandler())
    try:
        reply: HTTPResponse = opener.open(request.Request(url, data, headers, method=method), timeout=seconds)
    except URLError as error:
        raise error.reason if isinstance(error.reason, OSError) else OSError(error.reason) from None
    return reply


def _exchange(
    method: str, url: str, data: bytes | None, headers: dict[str, str], seconds: float
) -> tuple[int, HTTPMessage, bytes]:
    parts = urlsplit(url)
    if parts.scheme == "http" and _is_loopback(parts.hostname or ""):
        # No proxy or certificate can apply, and importing urllib.request takes longer than a search.
        connection = HTTPConnection(parts.netloc, timeout=seconds)
        connection.request(method, parts._replace(scheme="", netloc="").geturl(), data, headers)
        reply = connection.getresponse()
    else:
        reply = _through_urllib(method, url, data, headers, seconds)
    with reply:
        if (reply.length or 0) > MAX_REPLY_BYTES or len(body := reply.read(MAX_REPLY_BYTES + 1)) > MAX_REPLY_BYTES:
            raise MemkitError(f"its reply is larger than the limit of {MAX_REPLY_BYTES:,} bytes")
        return reply.status, reply.headers, body


def _retry_after(value: str) -> float:
    """Returns the seconds that a Retry-After header asks for, as a number or a date, or 0 if it is neither."""
    try:
        date = parsedate_tz(value)
        seconds = mktime_tz(date) - time.time() if date else int(value)
    except (ValueError, OverflowError):
        return 0.0
    return min(max(seconds, 1.0), MAX_RETRY_AFTER)


def call(name: str, method: str, url: str, body: object = None, *, headers: dict[str, str], seconds: float) -> Any:
    """Returns the reply's JSON. `name` stands for the server in errors, which never hold a header's value.

    If the server asks for a pause that leaves half of the time, the request is sent again after it.
    """
    deadline = time.monotonic() + seconds
    while True:
        try:
            return _send(name, method, url, body, headers, deadline - time.monotonic())
        except RemoteError as error:
            if not 0 < error.retry_after <= (deadline - time.monotonic()) / 2:
                raise
            time.sleep(error.retry_after)


def _send(name: str, method: str, url: str, body: object, headers: dict[str, str], seconds: float) -> Any:
    if not all(value.isascii() and value.isprintable() for value in headers.values()):
        raise RemoteError(f"{name}: its key holds characters that HTTP does not allow", lasting=True)
    data = None if body is None else json.dumps(body).encode()
    sent = {"Content-Type": "application/json", "Connection": "close", **headers}
    results: list[Any] = []

    def work() -> None:
        try:
            results.append(_exchange(method, url, data, sent, seconds))
        except (OSError, HTTPException, ValueError, MemkitError) as error:
            results.append(error)

    if seconds > 0:
        # A socket's timeout covers neither the name look-up nor a server that sends a byte at a time.
        worker = threading.Thread(target=work, daemon=True)
        worker.start()
        worker.join(seconds)
    if not results or isinstance(results[0], socket.timeout):
        error = RemoteError(f"{name} did not answer within {max(seconds, 0):.1f} s")
        error.timed_out = True
        raise error
    if isinstance(failure := results[0], Exception):
        cause, refused = shorten(describe(failure), 200), isinstance(failure, ConnectionRefusedError)
        if "certificate" in cause.lower():
            raise RemoteError(f"{name} failed: {cause}; point SSL_CERT_FILE at the right roots", lasting=True)
        error = RemoteError(f"{name} failed: {cause}", lasting=refused)
        error.worth_avoiding = not refused  # a refusal costs no wait, and the server may be back at any moment
        raise error
    code, reply_headers, reply = results[0]
    if 300 <= code < 400:
        location = shorten(redact(reply_headers.get("Location", "")), 200)
        raise RemoteError(f"{name} redirects to {location}; set that address if you trust it", code)
    # After these two, the request was not carried out, so any kind may be sent again.
    if code in (429, 503) and (pause := _retry_after(reply_headers.get("Retry-After", ""))):
        error = RemoteError(f"{name} is busy, and asked for a pause of {pause:,.0f} s; try again after that", code)
        error.retry_after = pause
        raise error
    if code >= 400:
        detail = redact(reply[:2000].decode(errors="replace"))
        for value in headers.values():
            detail = detail.replace(value.removeprefix("Bearer "), "[key]")
        error = RemoteError(f"{name} answered {code}: {shorten(detail, 160)}", code)
        error.detail = detail
        raise error
    try:
        return parse_json(reply, f"the reply of {name}")
    except MemkitError as problem:
        raise RemoteError(str(problem)) from None
