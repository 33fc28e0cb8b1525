"""Kills commands in mid-step, and checks that nothing is lost: kills.py COUNT [SIGNAL]

The kills are spread evenly over the steps of the commands below. Given enough, every step of each gets one.
"""

import itertools
import os
import random
import shutil
import sys
import urllib.request

from user import HOME, VAULT, count_steps, interfered, jsonl, memories, ok

import layers

TALK = [
    {"role": "user", "content": "Remember that the staging database is wiped every Sunday night."},
    {"role": "assistant", "content": "Noted."},
    {"role": "user", "content": "Remember that I always prefer tabs over spaces in Makefiles."},
]


def prepare(vault_away):
    """Three memories in both layers, one that Mem0 lacks and one that is only staged. Gives the commands to kill."""
    shutil.rmtree(HOME, ignore_errors=True)
    VAULT.mkdir(parents=True)
    stored = ok(
        "mem-store",
        "--jsonl",
        "-",
        stdin=jsonl({"text": f"The {name} is upstairs", "tags": [name]} for name in ("printer", "scanner", "kettle")),
    )
    one, two, three = (result["id"] for result in stored["results"])
    ok("mem", "link", three, two, "--as", "builds-on")
    ok("mem-store", "Lunch is at noon", MEM0_URL="")
    VAULT.rename(HOME / "away")
    assert ok("mem-store", "The VPN needs a token")["action"] == "staged"
    (HOME / "away").rename(VAULT)
    if not vault_away:
        ok("mem-store", "The lift is slow")
    (HOME / "talk.jsonl").write_text(jsonl(TALK))
    (HOME / "MEMORY.md").write_text(
        "".join(f"- Rack {name} holds the {name} servers\n" for name in ("red", "green", "blue", "grey"))
    )
    shutil.rmtree(HOME.parent / "start", ignore_errors=True)
    shutil.copytree(HOME, HOME.parent / "start")
    return {
        "store": ["mem-store", "The printer is downstairs", "--supersedes", one],
        "edit": ["mem", "edit", two, "--text", "The scanner is broken", "--tag", "office"],
        "merge": ["mem", "merge", one, two],
        "purge": ["mem", "forget", "--purge", two],
        "capture": ["mem-capture", str(HOME / "talk.jsonl")],
        "import": ["mem", "import", str(HOME / "MEMORY.md")],
        "sync": ["mem", "sync"],
    }


def reset():
    """Back to the start, with an emptied Mem0 for sync to refill."""
    shutil.rmtree(HOME)
    shutil.copytree(HOME.parent / "start", HOME)
    urllib.request.urlopen(
        urllib.request.Request(os.environ["MEM0_URL"] + "/_control/rows", b"{}", method="DELETE")
    ).close()


def outcome():
    assert not list(VAULT.rglob(".*.tmp")) and ok("mem", "doctor")["ok"]
    notes = layers.notes(VAULT)
    assert len({note["id"] for note in notes.values()}) == len(notes), notes
    layers.check(VAULT)
    history = ok("mem-recall", "--history", "staging noted tabs", "--limit", "50")["results"]
    return memories(), sorted((hit["turn"], hit["text"]) for hit in history)


def trial(name, command, step, signal, before, after):
    reset()
    killed = interfered(command, step, SIGNAL=str(signal))
    assert killed.returncode in (-signal, 130, 0) and len(killed.stderr.splitlines()) <= 3, killed
    for path in VAULT.rglob("*.md"):
        text = path.read_text()
        assert text.endswith("\n") and ("\n## Related\n" in text or "type: memory-" in text), f"half a note: {text!r}"
    now = memories()
    if name in ("capture", "import"):
        assert all(now.get(key) in (before.get(key), after[0].get(key)) for key in {*now, *before}), now
    else:
        assert now in (before, after[0]), now
    ok("mem", "sync")
    assert memories() == now
    layers.check(VAULT)
    ok(*command)
    assert outcome() == after


def main(count, signal=9):
    rng, done = random.Random(1), 0
    rounds = [True] if count < 500 else [True, False]
    for vault_away in rounds:
        commands, plans = prepare(vault_away), []
        reset()
        before = memories()
        for name, command in commands.items():
            reset()
            steps = list(range(1, count_steps(command) + 1))
            ok("mem", "sync")
            after = outcome()
            assert name == "sync" or after[0] != before, f"{name} did nothing"
            rng.shuffle(steps)
            plans.append([(name, command, step, signal, before, after) for step in steps])
        in_turn = [plan for row in itertools.zip_longest(*plans) for plan in row if plan]
        for plan in in_turn[: count // len(rounds)]:
            try:
                trial(*plan)
            except AssertionError as error:
                raise AssertionError(f"{plan[0]}, step {plan[2]}") from error
            done += 1
        print(f"{done} kills so far; this round has {len(in_turn)} steps")


main(*map(int, sys.argv[1:]))
