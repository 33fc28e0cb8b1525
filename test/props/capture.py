"""Capture is killed at each of its durable writes in turn; the next run leaves what an unbroken one would."""

import itertools
import json
import os
import shutil
from pathlib import Path

from memkit.capture.run import capture
from memkit.state.sessions import Sessions
from memkit.workspace import Workspace

SAID = ["ok", "Remember that staging runs on port 8443", "ok", "ok", "Remember that invoices are append-only"]


def write(count):
    plain = [{"role": "user", "content": text} for text in SAID[:count]]
    client = [
        {"type": "user", "message": {"content": text}, "timestamp": f"2026-01-01T00:00:0{at}Z", "cwd": "/srv/shop"}
        for at, text in enumerate(["ok", "one", "two", "ok", "three"][:count])
    ]
    for name, records in ("plain", plain), ("client", client):
        Path(f"{name}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))


def run(die_at=None, tear=False):
    """True if it ran to its end. With `tear`, the last write to a staged session lacks its end."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, 9)
        return status == 0
    writes = itertools.count()

    def fsync(descriptor):
        if next(writes) == die_at:
            for path in Path.home().rglob("sessions/*.jsonl"):
                if tear and os.path.samestat(path.stat(), os.fstat(descriptor)):
                    os.truncate(path, path.stat().st_size - 1)
            os._exit(9)

    os.fsync = fsync
    os._exit(len(capture(Workspace(), ["."]).problems))


for tear in False, True:
    for step in itertools.count():
        shutil.rmtree(Path.home())
        write(2)
        assert run()
        write(len(SAID))
        finished = run(step, tear)
        assert run()
        workspace = Workspace()
        sessions = Sessions(workspace.state)
        assert [turn["content"] for turn in sessions.turns("plain")] == SAID, step
        assert [turn["content"] for turn in sessions.turns("client")] == ["ok", "one", "two", "ok", "three"], step
        assert len(list(Path(workspace.vault.root).glob("80-memory/facts/*.md"))) == 2, step
        if finished:
            break
    assert step > 3
