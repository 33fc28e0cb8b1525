"""Seeded triggers and tool calls, in a repository with links: the filter never hides a call that Python would answer.

tool_filter.py TRIGGERS CALLS, run in the repository.
"""

import json
import os
import random
import subprocess
import sys

from memkit.clients import load_client
from memkit.clients.common.client import Event
from memkit.index.filters import Filters
from memkit.recall.triggers import Activity, triggered_memories
from memkit.workspace import Workspace

rng = random.Random(28)
WORDS = [first + last for first in ("ka", "Lo", "né", "r", "t", "u") for last in ("bin", "Gux", "7", "_x", "-y", "ab")]
FOLDERS = [f"{one}/{other}" for one, other in zip(WORDS, rng.sample(WORDS, len(WORDS)))]
PYTHON_RAN = "Python ran"


def trigger():
    one, two, three = rng.sample(WORDS, 3)
    folder = rng.choice(FOLDERS)
    return rng.choice(
        [
            ("paths", rng.choice([f"{folder}/**", f"{folder}/{one}.py", f"**/{one}.py", f"{folder}/{one}*.py"])),
            ("commands", rng.choice([f"{one}tool", f"npm run {one}", f"{one}tool {two} --{three}"])),
            ("errors", rng.choice([f"no {one} in '{two}'", f'E: "{one}" {two}/{three}', f"bad {one}\\n{two} {three}"])),
        ]
    )


def disguised(word):
    """As a shell reads it all the same."""
    at = rng.randrange(1, len(word))
    return rng.choice([word, word, f"'{word}'", f'{word[:at]}"{word[at:]}"', f"{word[:at]}\\\n{word[at:]}"])


def printed(error):
    gaps = (" ", "  ", "\n", "\t", "\u00a0", "\u2009", " `")
    error = "".join(rng.choice(gaps) if char == " " else rng.choice([char, char.upper()]) for char in error)
    return rng.choice([error, error, f"{error[:5]}\x1b[31m{error[5:]}"])


def call(triggers):
    """Half of them are made from a trigger that is stored."""
    kind, text = rng.choice(triggers) if rng.random() < 0.5 else trigger()
    folder, name = rng.choice(FOLDERS), rng.choice(WORDS) + ".py"
    if kind == "commands":
        words = " ".join(map(disguised, text.split()))
        command = rng.choice(["{}", "ls\n{}", "X=1 sudo {} | tail", "true;/usr/bin/{}"]).format(words)
        return {"tool_input": {"command": command, "description": "Run"}, "tool_response": {"stdout": "fine"}}
    if kind == "errors":
        output = "log\n" * rng.choice([0, 1, 200]) + printed(text) + "\n"
        return {"tool_input": {"command": "make"}, **rng.choice([{"error": output}, {"tool_response": output}])}
    if "**/" not in text:
        folder = text.rpartition("/")[0]
    name = text.rpartition("/")[2].replace("**", name).replace("*", "more")
    link = f"link{FOLDERS.index(folder)}"
    path = rng.choice([folder, f"{os.getcwd()}/{folder}", f"./x/../{folder}", link, f"x/my {link}"]) + "/" + name
    open(f"{folder}/{name}", "w").close()
    top, inner = folder.split("/")
    commands = (f"cat '{path}'", f"cd {top} && head {inner}/{disguised(name)}", f"cd x\ncat 'my {link}'/{name}")
    given = rng.choice([{"file_path": path}, {"content": "a", "file_path": path}, {"command": rng.choice(commands)}])
    return {"tool_input": given, "tool_response": "text"}


def hook(payload, **variables):
    items = list({"hook_event_name": "PostToolUse", "session_id": "one", "cwd": os.getcwd(), **payload}.items())
    if rng.random() < 0.3:
        rng.shuffle(items)
    text = json.dumps(dict(items), ensure_ascii=rng.random() < 0.5, separators=rng.choice([(",", ":"), None]))
    command, variables = ["mem", "hook", "claude"], {**os.environ, **variables}
    return subprocess.run(command, input=text, env=variables, capture_output=True, encoding="utf-8").stdout


def would_fire(workspace, payload):
    made = load_client("claude").call(Event(payload))
    activity = Activity(os.getcwd()).of_call(made.paths, made.command, made.output)
    return bool(triggered_memories(workspace, activity, Filters(workspace.project().scope), (), 1))


def main(stored, count):
    os.mkdir("x")
    for number, folder in enumerate(FOLDERS):
        os.makedirs(folder)
        os.symlink(folder, f"link{number}")
        os.symlink("../" + folder, f"x/my link{number}")
    triggers = [trigger() for _ in range(stored)]
    lines = (json.dumps({"text": f"Note {at}", kind: [text]}) for at, (kind, text) in enumerate(triggers))
    subprocess.run(["mem-store", "--jsonl", "-", "--quiet"], input="\n".join(lines), encoding="utf-8", check=True)
    with open(stand_in := os.environ["HOME"] + "/python", "w") as file:
        file.write(f"#!/bin/sh\necho {PYTHON_RAN}\n")
    os.chmod(stand_in, 0o755)
    calls, workspace = [call(triggers) for _ in range(count)], Workspace()
    fires = [would_fire(workspace, payload) for payload in calls]
    quiet = {"tool_input": {"command": "true"}}
    while hook(quiet, MEM_PYTHON=stand_in):
        hook(quiet)
    passed = [PYTHON_RAN in hook(payload, MEM_PYTHON=stand_in) for payload in calls]
    hidden = [payload for payload, fired, ran in zip(calls, fires, passed) if fired and not ran]
    assert not hidden, hidden[:3]
    assert sum(fires) > count / 3 and passed.count(False) > count / 50, (sum(fires), passed.count(False))


main(*map(int, sys.argv[1:]))
