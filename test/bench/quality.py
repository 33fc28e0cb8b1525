"""Recall quality through the commands, with default settings: quality.py DATA [--no-cues] [--speed] [SET]...

DATA holds recall-preferences.json, recall-coding.json and locomo-half.json. The sets are preferences, coding,
locomo and gate, or the path of a .json file of the coding set's form, such as a translation of it. With MEM0_URL (and
MEM0_API_KEY) or MEM_EMBED_URL in the environment, that semantic layer is on. --speed times a set's prompts instead.
"""

import argparse
import json
import os
import random
import re
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from statistics import mean

from harness import PROJECTS, Home, jsonl, memories

LAYERS = ("MEM0_URL", "MEM0_API_KEY", "MEM_EMBED_URL", "MEM_EMBED_MODEL", "MEM_SEMANTIC_THRESHOLD")
DEPTH = 200  # turns asked for, so that the ranking holds ten distinct sessions


def new_home():
    return Home(
        MEM0_USER_ID=f"bench-{uuid.uuid4().hex}", **{name: os.environ[name] for name in LAYERS if name in os.environ}
    )


def each(work, items):
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(work, items))


def share(relevant, found):
    return len(set(relevant) & set(found)) / len(set(relevant))


def percent(values):
    return f"{100 * mean(values):.1f}"


def memory_set(stores, cues):
    """For each prompt: its relevant ids, the first five recalled, and those injected."""
    outcomes = []
    for store in stores:
        with new_home() as home:
            fields = ("text", "category", "project", *["cues"] * cues)
            stored = home.store([{name: memory[name] for name in fields} for memory in store["memories"]])
            labels = {result["id"]: memory["id"] for result, memory in zip(stored, store["memories"])}

            def ask(prompt, home=home, labels=labels):
                scope = ["--project", prompt["project"]] if prompt["project"] else []
                replies = (
                    home.json("mem-recall", "-", *scope, *mode, stdin=prompt["text"])
                    for mode in (["--limit", "5"], ["--inject"])
                )
                return prompt["relevant"], *([labels[hit["id"]] for hit in reply["results"]] for reply in replies)

            outcomes += [ask(prompt) for prompt in store["prompts"]]
    return outcomes


def report_memories(name, outcomes):
    needed = [outcome for outcome in outcomes if outcome[0]]
    line = f"{name}: recall@5 {percent(share(relevant, found) for relevant, found, _ in needed)}"
    line += f"; --inject recall {percent(share(relevant, injected) for relevant, _, injected in needed)}"
    if silent := [not injected for relevant, _, injected in outcomes if not relevant]:
        line += f" at silence {percent(silent)}"
    print(line, flush=True)


def locomo_sessions(conversation):
    """Each session's turns in the plain form, by its number."""
    sessions = {}
    for name, turns in conversation.items():
        if found := re.fullmatch(r"session_(\d+)", name):
            time = datetime.strptime(conversation[name + "_date_time"], "%I:%M %p on %d %B, %Y").isoformat()
            sessions[found[1]] = [
                {
                    "role": "user" if turn["speaker"] == conversation["speaker_a"] else "assistant",
                    "name": turn["speaker"],
                    "content": " ".join(filter(None, (turn["text"], turn.get("blip_caption")))),
                    "timestamp": time,
                }
                for turn in turns
            ]
    return sessions


def locomo_questions(sample):
    """Each question that has evidence, with its (session, turn) pairs."""
    for question in sample["qa"]:
        places = re.findall(r"D(\d+):(\d+)", " ".join(question["evidence"]))
        if places:
            yield question["question"], [(session, int(turn) - 1) for session, turn in places]


def report_locomo(outcomes):
    turns = percent(share(relevant, found[:10]) for relevant, found in outcomes)
    sessions = percent(
        share([session for session, _ in relevant], list(dict.fromkeys(session for session, _ in found))[:10])
        for relevant, found in outcomes
    )
    print(f"locomo, {len(outcomes)} questions: session recall@10 {sessions}; turn recall@10 {turns}", flush=True)


def locomo(path):
    outcomes = []
    for sample in json.loads(path.read_text()):
        with Home() as home:
            (home.path / "sessions").mkdir()
            for name, turns in locomo_sessions(sample["conversation"]).items():
                (home.path / "sessions" / f"{name}.jsonl").write_text(jsonl(turns))
            home.run("mem-capture", "sessions", "--extractor", "none")

            def ask(question, home=home):
                reply = home.json("mem-recall", "--history", "--limit", str(DEPTH), question[0])
                return question[1], [(hit["session"], hit["turn"]) for hit in reply["results"]]

            outcomes += each(ask, list(locomo_questions(sample)))
    return outcomes


def gate(path):
    """--inject on the coding set in stores of 5, and padded with docstrings to 10,000 in the prompts' own scope."""
    (store,) = json.loads(path.read_text())
    rng, small = random.Random(1), []
    for prompt in store["prompts"]:
        needed = [memory for memory in store["memories"] if memory["id"] in prompt["relevant"]]
        others = [
            each for each in store["memories"] if each not in needed and each["project"] in (None, prompt["project"])
        ]
        small.append({"memories": needed + rng.sample(others, 5 - len(needed)), "prompts": [prompt]})
    report_memories("5 memories", memory_set(small, cues=True))
    padding = [
        {**each, "id": "padding", "project": None} for each in memories(10_000 - len(store["memories"]), length=1)
    ]
    report_memories("10,000 memories", memory_set([{**store, "memories": store["memories"] + padding}], cues=True))


def speed(name, store):
    """Among 1,000 notes in the set's language, each made of two of its memories."""
    rng = random.Random(1)
    pairs = [rng.sample(store["memories"], 2) for _ in range(1000)]
    with Home() as home:
        home.store(
            {"text": f"{one['text']} {other['text']}", "cues": one["cues"], "project": rng.choice(PROJECTS)}
            for one, other in pairs
        )
        for mode in ([], ["--inject"]):
            command = ["mem-recall", *mode, "--project", PROJECTS[-1], "--"]
            calls = [([*command, prompt["text"]], "") for prompt in store["prompts"] if prompt["relevant"]]
            home.time(" ".join((name, *mode)), calls)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", default=["preferences", "coding", "locomo"])
    parser.add_argument("--no-cues", action="store_true")
    parser.add_argument("--speed", action="store_true")
    args = parser.parse_intermixed_args()
    for name in args.sets:
        if name == "locomo":
            report_locomo(locomo(args.data / "locomo-half.json"))
        elif name == "gate":
            gate(args.data / "recall-coding.json")
        else:
            path = Path(name) if name.endswith(".json") else args.data / f"recall-{name}.json"
            stores = json.loads(path.read_text(encoding="utf-8"))
            if args.speed:
                speed(path.stem, stores[0])
            else:
                report_memories(path.stem.removeprefix("recall-"), memory_set(stores, not args.no_cues))
