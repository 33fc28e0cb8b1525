"""Replays requests recorded against Mem0's own server (mem0ai 2.2.1, pgvector, all-MiniLM-L6-v2) on $MEM0_URL.

Replies must be the recorded ones, but for ids and times. With --scores, the scores must agree within 0.001; without,
only the best hit of a search by meaning is compared. It works under user ids of its own, and deletes their memories.
"""

import json
import os
import re
import sys
import urllib.error
import urllib.request
import uuid
from pathlib import Path

RECORDING = Path(__file__).parents[1] / "fixtures/mem0/current.jsonl"
USERS = {name: f"memkit-test-{uuid.uuid4().hex[:12]}" for name in ("alice", "edge", "exp")}
SCORES = "--scores" in sys.argv


class NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_):
        return None


def call(method, path, body=None, headers=None):
    """The status and the decoded reply."""
    headers = {"X-API-Key": os.environ["MEM0_API_KEY"]} if headers is None else headers
    data = None if body is None else json.dumps(body).encode()
    headers = {"Content-Type": "application/json", **headers}
    request = urllib.request.Request(os.environ["MEM0_URL"] + path, data, headers, method=method)
    try:
        reply = urllib.request.build_opener(NoRedirects).open(request, timeout=60)
    except urllib.error.HTTPError as error:
        reply = error
    with reply:
        return reply.status, json.loads(reply.read() or '""')


def differences(recorded, actual, where):
    if isinstance(recorded, dict) and isinstance(actual, dict) and recorded.keys() == actual.keys():
        for name in recorded:
            varies = name in ("created_at", "updated_at", "request_id") or (name == "id" and "event" in recorded)
            if not (varies and isinstance(actual[name], str)):
                yield from differences(recorded[name], actual[name], f"{where}.{name}")
    elif isinstance(recorded, list) and isinstance(actual, list) and len(recorded) == len(actual):
        for at, pair in enumerate(zip(recorded, actual)):
            yield from differences(*pair, f"{where}[{at}]")
    elif isinstance(recorded, float) and isinstance(actual, float):
        if SCORES and abs(recorded - actual) > 0.001:
            yield f"{where}: recorded {recorded}, got {actual}"
    elif recorded != actual:
        yield f"{where}: recorded {recorded!r}, got {actual!r}"


def comparable(step, reply):
    """Leave out of a list or a search what the server does not promise."""
    if step["status"] != 200 or not isinstance(reply, dict) or "results" not in reply:
        return reply
    if step["path"] == "/search" and SCORES:
        return reply
    if step["path"] == "/search" and "threshold" not in step["body"]:
        return reply["results"][:1]
    return sorted(reply["results"], key=lambda row: row["memory"])


def replay():
    ids = {}
    for line in RECORDING.read_text("utf-8").splitlines():
        line = re.sub(r'(?<=["=])(alice|edge|exp)(?=["&])', lambda found: USERS[found[0]], line)
        step = json.loads(re.sub(r"[0-9a-f-]{36}", lambda found: ids.get(found[0], found[0]), line))
        if step["name"] == "auth_missing" and not os.environ["MEM0_API_KEY"]:
            continue
        status, reply = call(step["method"], step["path"], step["body"], step.get("headers"))
        if status != step["status"]:
            yield f"{step['name']}: recorded status {step['status']}, got {status} {reply}"
        elif "count" in step:  # the recording kept only the number of results
            yield from differences(step["count"], len(reply["results"]), step["name"])
        else:
            yield from differences(comparable(step, step["reply"]), comparable(step, reply), step["name"])
            if (step["method"], step["path"], status) == ("POST", "/memories", 200):
                ids.update((old["id"], new["id"]) for old, new in zip(step["reply"]["results"], reply["results"]))
    counts = {entity["id"]: entity["total_memories"] for entity in call("GET", "/entities")[1]}
    yield from differences([4, None, 1], [counts.get(user) for user in USERS.values()], "entities")


if __name__ == "__main__":
    try:
        problems = list(replay())
    finally:
        for user in USERS.values():
            call("DELETE", f"/memories?user_id={user}")
    sys.exit("\n".join(problems) or None)
