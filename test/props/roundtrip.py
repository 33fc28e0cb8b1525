"""Importing an export on another machine gives the same memories, for stored and hand-written notes."""

import json
import os
import random
import subprocess
import tempfile
from pathlib import Path

PIECES = [
    *("billing", "Postgres", "naïve", "日本語", "🙂", "no", "12:30", "a,b", "it's", '"quoted"', "back\\slash", "\t"),
    *("#tag", "# heading", "## Context", "## Other", "---", "- item", "```", "```dataview", "<% code %>", "%%"),
    *("[[link]]", "![[embed]]", "`= 1`", "key: value", "\u2060", "\u2028", "\n", "\n", "\n\n", " ", "  "),
]
rng = random.Random(1)


def text():
    return "".join(rng.choice(PIECES) + rng.choice(("", " ")) for _ in range(rng.randrange(12)))


def line():
    return " ".join(text().split())


def record(number):
    return {
        "text": f"{text()} {number} {text()}",
        "title": line(),
        "context": text(),
        "cues": line(),
        "tags": [line() for _ in range(rng.randrange(3))],
        "links": [f"relates to [[{number}]] {line()}" for _ in range(rng.randrange(2))],
        "project": rng.choice([None, "billing", "example.com/team/shop", "/no/such/folder"]),
        "status": rng.choice(["", "", "archived", "pending", "unconfirmed", "rejected", "draft"]),
        "created": f"20{rng.randrange(10, 26)}-03-04",
        "session": rng.choice(["", "s-1"]),
        "evidence": line(),
    }


def hand_written():
    keys = ["kind: recipe", "cues: a, b, A", "tags: [a.b, 2024]", "status: Done", "created: 2020-13-45", "mem0_id: x"]
    header = "---\n" + "".join(key + "\n" for key in rng.sample(keys, rng.randrange(4))) + "---\n"
    parts = [f"## {name}\n{text()}\n" for name in ("Content", "Context", "Related", "Notes") if rng.random() < 0.5]
    rng.shuffle(parts)
    return (
        rng.choice(["", header])
        + rng.choice(["", "# Same title\n"])
        + rng.choice(["same\n", text() + "\n"])
        + "".join(parts)
    )


def mem(home, *arguments, stdin=""):
    environment = {**os.environ, "HOME": str(home)}
    done = subprocess.run(["mem", *arguments], input=stdin.encode(), env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


with tempfile.TemporaryDirectory() as scratch:
    first, second = Path(scratch, "first"), Path(scratch, "second")
    mem(first, "store", "--jsonl", "-", stdin="".join(json.dumps(record(number)) + "\n" for number in range(300)))
    for number in range(300):
        (first / f".local/share/memkit/vault/80-memory/Note {number}.md").write_bytes(hand_written().encode())
    exported = mem(first, "export")
    mem(second, "import", "-", stdin=exported)
    before, after = (json.loads(each)["memories"] for each in (exported, mem(second, "export")))
    assert len(before) == len(after) > 550
    for one, other in zip(before, after):
        assert one == other, {
            name: (one.get(name), other.get(name)) for name in {*one, *other} if one.get(name) != other.get(name)
        }
    assert json.loads(mem(second, "import", "-", "--json", stdin=exported))["unchanged"] == len(before)
