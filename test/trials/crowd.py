"""32 writers at once, with readers, capture and sync running: crowd.py STORES_EACH"""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from user import HOME, VAULT, jsonl, memories, ok, run

import layers

WRITERS, EACH = 32, int(sys.argv[1])
finished = threading.Event()


def calmly(*command):
    done = run(*command)
    assert done.returncode == 0 and "lock" not in done.stderr, (command, done.stderr)
    return done.stdout


def write(writer):
    for number in range(EACH):
        calmly("mem-store", f"Writer w{writer} owns queue q{writer}x{number}")
        assert f"q{writer}x{number}" in calmly("mem-recall", f"q{writer}x{number}")
        calmly("mem-store", "Everybody shares this memory", "--tag", f"by-{writer}")


def repeat(*command):
    while not finished.is_set():
        calmly(*command)


def talk():
    turns = 0
    while not finished.is_set():
        with (HOME / "talk.jsonl").open("a") as file:
            file.write(jsonl([{"role": "user", "content": f"chatter number {turns}"}]))
        turns += 1
        calmly("mem-capture", str(HOME / "talk.jsonl"))
    return turns


VAULT.mkdir()
(HOME / "talk.jsonl").touch()
with ThreadPoolExecutor(WRITERS + 5) as pool:
    talker = pool.submit(talk)
    commands = (
        ["mem", "sync"],
        ["mem-recall", "writer queue"],
        ["mem-recall", "--history", "chatter"],
        ["mem-capture", str(HOME / "talk.jsonl")],
    )
    others = [pool.submit(repeat, *command) for command in commands]
    try:
        list(pool.map(write, range(WRITERS)))
    finally:
        finished.set()
    for other in others:
        other.result()
ok("mem", "sync")
found = memories()
assert len(found) == len(layers.notes(VAULT)) == layers.check(VAULT) == WRITERS * EACH + 1
assert [len(memory[2]) for memory in found.values() if memory[2]] == [WRITERS]
hits = ok("mem-recall", "--history", "chatter", "--limit", "10000")["results"]
assert sorted(hit["turn"] for hit in hits) == list(range(talker.result()))
