"""How often mem-store's `similar` hint, and the warning in a block, name the other half of a pair. Usage: pairs.py.

The pairs in pairs.json are model-written.
"""

import json
import re
from collections import Counter
from pathlib import Path

from harness import Home, jsonl

PAIRS = json.loads(Path(__file__).with_name("pairs.json").read_text())
KINDS = Counter(pair["kind"] for pair in PAIRS)


def report(label, found, others):
    shares = ", ".join(f"{kind} {found[kind]}/{count}" for kind, count in KINDS.items())
    print(f"{label:<24}{shares}; other memories named: {others}")


def hints(label, keys):
    """Each pair sits among both halves of all the others."""
    found, others = Counter(), 0
    with Home() as home:
        records = [{key: pair[half].get(key) for key in keys} for half in ("older", "newer") for pair in PAIRS]
        ids = [result["id"] for result in home.store(records)]
        for at, pair in enumerate(PAIRS):
            home.run("mem", "forget", ids[len(PAIRS) + at], "--purge")
            (result,) = home.store([records[len(PAIRS) + at]])
            named = {other["id"] for other in result["similar"]}
            found[pair["kind"]] += ids[at] in named
            others += len(named - {ids[at]})
    report(label, found, others)


def warnings():
    """Each pair is briefed with two others, since a block warns of three at most."""
    found, others = Counter(), 0
    with Home() as home:
        for start in range(len(PAIRS) // 3):
            some, project = PAIRS[start :: len(PAIRS) // 3], home.path / f"project-{start}"
            project.mkdir()
            records = [{**pair[half], "project": str(project)} for half in ("older", "newer") for pair in some]
            ids = [result["id"] for result in home.store(records)]
            event = {"hook_event_name": "SessionStart", "session_id": str(start), "cwd": str(project)}
            warned = set(
                re.findall(r"(m-\w+) and (m-\w+) may", home.run("mem", "hook", "claude", stdin=jsonl([event])))
            )
            own = {(ids[len(some) + at], ids[at]): pair["kind"] for at, pair in enumerate(some)}
            found.update(own[pair] for pair in warned & own.keys())
            others += len(warned - own.keys())
    report("warned of in a block", found, others)


if __name__ == "__main__":
    hints("hint", ("text", "cues", "paths"))
    hints("hint, from text alone", ("text",))
    warnings()
