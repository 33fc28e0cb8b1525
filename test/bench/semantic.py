"""Mem0 and embeddings: what memkit adds to the server's own time, and 1,000 stores through a faulty Mem0.

Both use the fakes of test/support/, so the figures hold no model's time.
"""

import json
import statistics
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager

from harness import FLOOR, PROJECTS, PYTHON, ROOT, Home, memories, prompts

SUPPORT = ROOT / "test/support"


@contextmanager
def served(script):
    with subprocess.Popen([PYTHON, SUPPORT / script], stdout=subprocess.PIPE, env={}, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def post(url, body):
    """Seconds until the reply has been read."""
    start = time.perf_counter()
    request = urllib.request.Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
    with urllib.request.urlopen(request) as reply:
        reply.read()
    return time.perf_counter() - start


def overhead(label, home, same_request):
    """Recall's time less that of its request alone."""
    ours, floors = [], []
    for text in prompts(41):
        floors.append(home.seconds(*FLOOR))
        same_request(text)  # the fakes cache some of their work
        ours.append(home.seconds("mem-recall", "--project", PROJECTS[-1], text) - same_request(text))
    print(f"{label:<44}{statistics.median(ours) / statistics.median(floors):7.2f}x floor", flush=True)


def speed():
    with served("fake_mem0.py") as url, Home(MEM0_URL=url, MEM0_USER_ID="bench") as home:
        home.store(memories(1000))
        search = {"filters": {"user_id": "bench"}, "top_k": 100, "threshold": 0, "explain": True}
        overhead(
            "mem-recall with Mem0, 1,000 notes", home, lambda text: post(url + "/search", {**search, "query": text})
        )
    with served("fake_embedder.py") as url, Home(MEM_EMBED_URL=url + "/v1", MEM_EMBED_MODEL="fake") as home:
        home.store(memories(10_000))
        overhead("mem-recall with 10,000 vectors", home, lambda text: post(url + "/v1/embeddings", {"input": [text]}))


def faults():
    with served("fake_mem0.py") as url, Home(MEM0_URL=url, MEM0_USER_ID="bench") as home:
        post(url + "/_control/fault", {"fault": "flaky", "seconds": 0.2})
        for memory in memories(1000):
            for mark in home.path.glob(".local/state/memkit/vaults/*/*-down-*"):
                mark.unlink()  # or one failure would spare the next minute's stores
            home.run("mem-store", memory["text"])
        home.run("mem", "sync")
        post(url + "/_control/fault", {"fault": "none"})
        print("in each layer, cross-referenced:", home.run(PYTHON, SUPPORT / "layers.py", home.vault), end="")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("speed", "faults"):
        {"speed": speed, "faults": faults}[name]()
