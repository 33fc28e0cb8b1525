"""Serves a JSON application on a free loopback port, with a request log and faults that a test switches at run time.

An application is a function from a Request to (status, body) or (status, body, headers). The routes under /_control/
need no key, are not logged and never fail. fakes.bash wraps them for bats.

    GET|DELETE /_control/log    the requests so far (time, method, path, lower-case headers, body, fault), or empty it
    POST /_control/fault        {"fault": NAME, OPTION: VALUE...} replaces the fault in force

    fault      the request is    and the client gets
    none       applied           the reply
    down       not applied       a closed connection (for a refused one, stop the server)
    hang       not applied       nothing for `seconds` (600)
    slow       applied at once   the reply after `seconds` (2)
    drip       applied           the reply, one byte every `seconds` (0.2)
    drop       applied           a closed connection
    cut        applied           half of the reply
    401, 502   not applied       that status (any number will do), with `code` and `retry_after` if given
    queue      applied           the reply, once each request before it has had its own `seconds` (0.6)
    nonsense   not applied       200 with `body` (text as it is, the rest as JSON), or else each of NONSENSE in turn
    huge       not applied       200 with `megabytes` (300) of JSON, of no stated length
    deep       not applied       200 with lists nested `depth` (100000) deep
    redirect   not applied       `status` (307), to `url` + the path
    flaky      drop, slow or 502 for a third of the requests, chosen from `seed` (0)

Options of every fault: `match` limits it to requests that start so ("POST /memories"), `after` spares that many of
them first, and `times` ends it after that many.
"""

import contextlib
import json
import random
import socketserver
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit

NONSENSE = (
    b"<html><body>Please sign in to the network</body></html>",
    b"",
    b"\xff\xfe\x00\x80",
    b"null",
    b"[1, 2]",
    b'{"results": "none", "data": "none"}',
    b'{"results": [null, 7], "data": [null, 7]}',
    b'{"results": [{"id": 7, "memory": {}, "score": "high", "metadata": []}], "data": [{"embedding": ["x"]}]}',
)
NOT_FOUND = 404, {"detail": "Not Found"}


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: object


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, application):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.application = application
        self.lock, self.turn = threading.Lock(), threading.Lock()
        self.log = []
        self.switch({"fault": "none"})

    def switch(self, options):
        with self.lock:
            self.options, self.matched, self.random = options, 0, random.Random(options.get("seed", 0))

    def next_fault(self, line):
        """The fault for this request, its options, and how many requests it has met before."""
        with self.lock:
            options = self.options
            if not line.startswith(options.get("match", "")):
                return "none", options, 0
            count = self.matched - options.get("after", 0)
            self.matched += 1
            fault = str(options["fault"]) if 0 <= count < options.get("times", float("inf")) else "none"
            if fault == "flaky":
                fault = self.random.choice(["drop", "slow", "502"] + ["none"] * 6)
            return fault, options, count


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):  # a client may give up, and often should
            super().handle()

    def log_message(self, *_):
        pass

    def respond(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            body = json.loads(raw or b"null")
        except ValueError:
            body = raw.decode(errors="replace")
        url, headers = urlsplit(self.path), {name.lower(): value for name, value in self.headers.items()}
        self.asked = Request(self.command, url.path, dict(parse_qsl(url.query)), headers, body)
        if url.path.startswith("/_control/"):
            self.reply(*self.control())
            return
        fault, self.options, self.count = self.server.next_fault(f"{self.command} {self.path}")
        self.server.log.append(
            {
                "time": time.time(),
                "method": self.command,
                "path": self.path,
                "headers": headers,
                "body": body,
                "fault": fault,
            }
        )
        if fault.isdigit():
            self.refuse(int(fault))
        else:
            getattr(self, f"fault_{fault}")()

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

    def control(self):
        route = self.asked.method, self.asked.path
        if route == ("POST", "/_control/fault"):
            fault = str(self.asked.body.get("fault"))
            if not (fault.isdigit() or fault == "flaky" or hasattr(self, f"fault_{fault}")):
                return 400, {"detail": f"there is no fault named {fault}"}
            self.server.switch(self.asked.body)
            return 200, {}
        if route == ("DELETE", "/_control/log"):
            self.server.log.clear()
            return 200, []
        if route == ("GET", "/_control/log"):
            return 200, list(self.server.log)
        return self.apply()

    def apply(self):
        return self.server.application(self.asked)

    def begin(self, status, body, headers=()):
        """Send the head of a reply, and return the bytes that should follow."""
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        return data

    def reply(self, *reply):
        self.wfile.write(self.begin(*reply))

    def refuse(self, status):
        body = {"detail": f"Injected status {status}.", "code": self.options.get("code", "unknown"), "request_id": "0"}
        self.reply(status, body, {"Retry-After": self.options["retry_after"]} if "retry_after" in self.options else {})

    def fault_queue(self):
        with self.server.turn:
            time.sleep(self.options.get("seconds", 0.6))
        self.fault_none()

    def fault_none(self):
        self.reply(*self.apply())

    def fault_down(self):
        self.close_connection = True

    def fault_hang(self):
        time.sleep(self.options.get("seconds", 600))
        self.close_connection = True

    def fault_slow(self):
        reply = self.apply()
        time.sleep(self.options.get("seconds", 2))
        self.reply(*reply)

    def fault_drip(self):
        for byte in self.begin(*self.apply()):
            self.wfile.write(bytes([byte]))
            time.sleep(self.options.get("seconds", 0.2))

    def fault_drop(self):
        self.apply()
        self.close_connection = True

    def fault_cut(self):
        data = self.begin(*self.apply())
        self.wfile.write(data[: len(data) // 2])
        self.close_connection = True

    def fault_nonsense(self):
        body = self.options.get("body", NONSENSE[self.count % len(NONSENSE)])
        self.reply(200, body.encode() if isinstance(body, str) else body)

    def fault_huge(self):
        self.send_response(200)
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(b'{"results": [], "padding": "')
        for _ in range(self.options.get("megabytes", 300)):
            self.wfile.write(b"x" * 2**20)
        self.wfile.write(b'"}')

    def fault_deep(self):
        depth = self.options.get("depth", 100_000)
        self.reply(200, b'{"results": ' + b"[" * depth + b"]" * depth + b"}")

    def fault_redirect(self):
        self.reply(self.options.get("status", 307), b"", {"Location": self.options["url"] + self.path})


def serve(application):
    """Print the URL, and serve until killed."""
    server = Server(application)
    print(server.url, flush=True)
    server.serve_forever()
