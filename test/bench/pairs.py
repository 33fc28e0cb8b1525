"""How often mem-store's `similar` hint, and a warning of a conflict, name the other half of a pair.

pairs.py                        on the model-written pairs of pairs.json
pairs.py TOPICS.json even|odd   on the changing rules of MemoryCode's topics with such an id
"""

import json
import random
import re
import sys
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


def briefed(home, project):
    """Gives the ids, newer and older, of each pair that a project's briefing warns of."""
    event = {"hook_event_name": "SessionStart", "session_id": project.name, "cwd": str(project)}
    return set(re.findall(r"(m-\w+) and (m-\w+) may", home.run("mem", "hook", "claude", stdin=jsonl([event]))))


def changing_rules(path, half):
    """Makes 20 stores of 12 rules, in which three then change. A warning is true if it names the two of one topic."""
    data, rng = json.loads(Path(path).read_text()), random.Random(1)
    topics = [one["text"] for one in data["instructions"] + data["fillers_instruction"] if one["id"] % 2 == half]
    true, warned = set(), {"block": set()}
    with Home() as home:
        for number in range(20):
            changed = rng.sample([texts for texts in topics if len(texts) > 1], 3)
            steady = [rng.choice(texts) for texts in rng.sample([one for one in topics if one not in changed], 9)]
            older, newer = zip(*(rng.sample(texts, 2) for texts in changed))
            project = home.path / f"project-{number}"
            project.mkdir()
            records = [{"text": text, "project": str(project)} for text in (*older, *steady, *newer)]
            ids = [result["id"] for result in home.store(records)]
            true.update(map(frozenset, zip(ids[:3], ids[-3:])))
            warned["block"].update(map(frozenset, briefed(home, project)))
        warned["health"] = set(map(frozenset, home.json("mem", "health", "--all-projects")["contradictions"]))
    for place, pairs in warned.items():
        print(f"{place:<8}{len(pairs & true)} of {len(pairs)} warnings are true, of {len(true)} changes")


def warnings():
    """Each pair is briefed with two others, since a block warns of three at most."""
    found, others = Counter(), 0
    with Home() as home:
        for start in range(len(PAIRS) // 3):
            some, project = PAIRS[start :: len(PAIRS) // 3], home.path / f"project-{start}"
            project.mkdir()
            records = [{**pair[half], "project": str(project)} for half in ("older", "newer") for pair in some]
            ids = [result["id"] for result in home.store(records)]
            warned = briefed(home, project)
            own = {(ids[len(some) + at], ids[at]): pair["kind"] for at, pair in enumerate(some)}
            found.update(own[pair] for pair in warned & own.keys())
            others += len(warned - own.keys())
    report("warned of in a block", found, others)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        sys.exit(changing_rules(sys.argv[1], ("even", "odd").index(sys.argv[2])))
    hints("hint", ("text", "cues", "paths"))
    hints("hint, from text alone", ("text",))
    warnings()
