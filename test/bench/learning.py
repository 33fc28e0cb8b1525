"""The closed loop: one person's real sessions, played from an empty store, with no review. It needs Linux.

    learning.py play WORK LABELS GIT_DIR [--sessions FILE] [--product DIR] &
    learning.py answer WORK       gives the model's reply on stdin, if a prompt waits, and prints the next prompt
    learning.py questions WORK    prints what the judge is asked
    learning.py score WORK        reads the judge's answer from WORK/verdicts.json

The sessions go through Claude Code's hooks on their own dates, under libfaketime. Of the tool calls, only edits and
failures are played, so what a command or a file that was only read would trigger is not counted.
"""

import argparse
import contextlib
import ctypes
import json
import os
import re
import sys
import time
from datetime import datetime
from pathlib import Path

from harness import PYTHON, ROOT
from replay import Machine, events, git_file, records

PR_SET_CHILD_SUBREAPER = 36
EDITS = ("Edit", "Write", "MultiEdit")
LINE = r"(?m)^- \[[^]]*\] (.*) \(\d{4}-\d\d-\d\d, m-\w+\)$"
QUESTIONS = """\
Below are things that a person had to repeat to a coding agent, traps that the agent fell into, and numbered memories.
For each repeat and trap, list the memories that cover it: an agent that obeyed the memory would not have had to be
told, or would not have made that call. A memory on the same topic that would not have had this effect does not count.

Then read the last briefing as the person would, and list by number its lines that are not worth having (true only of
one past task, or empty of guidance), those that are wrong (reversed by another line or repeat), and those that
duplicate an earlier line.

Answer with JSON: {"covers": {"KEY": [NUMBER, ...], ...}, "worthless": [...], "wrong": [...], "duplicate": [...]}
"""


class Clocked(Machine):
    """Its clock can be set, and its extractor is whoever runs `answer`."""

    def __init__(self, work, product):
        extractor = f"cmd:{PYTHON} -B {Path(__file__).resolve()} ask {work}"
        super().__init__(product=product, MEM_EXTRACTOR=extractor, MEM_EXTRACTOR_TIMEOUT="1500", TZ="UTC")
        self.env.update(LD_PRELOAD=str(next(Path("/usr/lib").glob("**/libfaketime.so.1"))), NO_FAKE_STAT="1")
        self.now, self.files = 0, set()
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)  # the hooks' workers become our children

    def advance(self, timestamp):
        self.now = max(self.now + 1, datetime.fromisoformat(timestamp[:19] + "+00:00").timestamp())
        self.env["FAKETIME"] = f"{self.now - time.time():+.0f}"

    def wait_for_workers(self):
        with contextlib.suppress(ChildProcessError):
            while True:
                os.wait()

    def check_out(self, git_dir):
        """Gives the work tree the files that the real main branch had by now, all empty but the instructions."""
        git = ("git", "-c", "safe.directory=*", "--git-dir", git_dir)
        commit = self.run(*git, "log", "-1", "--format=%H", "--first-parent", f"--before={self.now:.0f}").strip()
        names = set(self.run(*git, "ls-tree", "-rz", "--name-only", commit).split("\0")[:-1])
        for name in self.files - names:
            (self.repo / name).unlink()
            with contextlib.suppress(OSError):
                os.removedirs((self.repo / name).parent)
        for name in names - self.files:
            (self.repo / name).parent.mkdir(parents=True, exist_ok=True)
            (self.repo / name).touch()
        for name in names & {"CLAUDE.md", "AGENTS.md"}:
            (self.repo / name).write_text(git_file(git_dir, commit, name))
        self.files = names


def play_session(machine, git_dir, ref):
    """Gives what the session was told, as pairs of a transcript's line and a text."""
    text = machine.moved_here(git_file(git_dir, ref["commit"], ref["path"]))
    times = {line: record["timestamp"] for line, record in records(text) if record.get("timestamp")}
    machine.advance(min(times.values()))
    machine.check_out(git_dir)
    told = [(-1, machine.fire("SessionStart", ref["id"], {"source": "startup"}))]
    for line, event, payload in events(text):
        if event != "PostToolUse" or payload["tool_name"] in EDITS:
            machine.advance(times[line])
            told.append((line, machine.fire(event, ref["id"], payload)))
    path = machine.path / f".claude/projects/project/{ref['id']}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    machine.advance(max(times.values()))
    machine.fire("SessionEnd", ref["id"], {"transcript_path": str(path)})
    machine.wait_for_workers()
    return [(line, added) for line, added in told if added]


def play(args):
    args.work.mkdir(parents=True)
    labels = json.loads(args.labels.read_text())
    refs = json.loads((args.sessions or args.labels).read_text())["sessions"]
    result = {"repeats": labels["repeats"], "traps": labels["traps"], "told": [], "calls": [], "status": []}
    try:
        with Clocked(args.work, args.product) as machine:
            for ref in refs:
                result["told"].append(play_session(machine, args.git_dir, ref))
                result["calls"].append(len(list(args.work.glob("*.prompt"))))
                result["status"].append(machine.run("sh", "-c", "cd project && mem"))
            result["briefing"] = machine.fire("SessionStart", "last", {"source": "startup"})
            result["memories"] = machine.json("mem", "list", "--all-projects", "--status", "all", "--limit", "9999")
            machine.wait_for_workers()
    finally:
        (args.work / "result.json").write_text(json.dumps(result))


def ask(args):
    """Stands in for the model: leaves the prompt in WORK, and waits for its reply."""
    name = args.work / f"{len(list(args.work.glob('*.prompt'))):04}"
    name.write_text(sys.stdin.read())
    name.rename(name.with_suffix(".prompt"))
    while not name.with_suffix(".reply").exists():
        time.sleep(0.1)
    print(name.with_suffix(".reply").read_text())


def answer(args):
    def waiting():
        return next((each for each in args.work.glob("*.prompt") if not each.with_suffix(".reply").exists()), None)

    if (prompt := waiting()) and (reply := sys.stdin.read().strip()):
        prompt.with_suffix("").write_text(reply)
        prompt.with_suffix("").rename(prompt.with_suffix(".reply"))
    while not ((prompt := waiting()) or (args.work / "result.json").exists()):
        time.sleep(0.1)
    print(prompt.read_text() if prompt else "NO MORE PROMPTS")


def numbered(result):
    """Gives a number to each text that a session was told."""
    blocks = [*(added for session in result["told"] for _, added in session), result["briefing"]]
    texts = dict.fromkeys(text for block in blocks for text in re.findall(LINE, block))
    return {text: number for number, text in enumerate(texts)}


def questions(args):
    result = json.loads((args.work / "result.json").read_text())
    numbers = numbered(result)
    print(QUESTIONS)
    print("## Repeats", *(f"{one['key']}: {one['summary']}" for one in result["repeats"] if one["savable"]), sep="\n")
    print("\n## Traps", *(f"{one['key']}: {one['summary']}" for one in result["traps"]), sep="\n")
    print("\n## Memories", *(f"{number}. {text}" for text, number in numbers.items()), sep="\n")
    briefed = re.findall(LINE, result["briefing"])
    print("\n## The last briefing", *(f"{numbers[text]}. {text}" for text in briefed), sep="\n")


def score(args):
    result, verdicts = (json.loads((args.work / name).read_text()) for name in ("result.json", "verdicts.json"))
    numbers, prompts = numbered(result), [path.read_text() for path in sorted(args.work.glob("*.prompt"))]

    def is_covered(key, place):
        session, line = map(int, place.split(":"))
        context = "\n".join(added for at, added in result["told"][session] if at < line + (key not in trap_keys))
        return any(numbers[text] in verdicts["covers"].get(key, ()) for text in re.findall(LINE, context))

    def report(name, places):
        missed = [f"{key} {place}" for key, place in places if not is_covered(key, place)]
        print(f"{name}: {len(places) - len(missed)} of {len(places)}; missed {', '.join(missed)}")

    def has_reached_model(trap):
        second = int(trap["occurrences"][1].partition(":")[0])
        return any(re.search(trap["marker"], prompt) for prompt in prompts[: result["calls"][second]])

    trap_keys = {trap["key"] for trap in result["traps"]}
    report("repeats", [(one["key"], at) for one in result["repeats"] if one["savable"] for at in one["occurrences"]])
    report("later traps", [(one["key"], at) for one in result["traps"] for at in one["occurrences"][2:]])
    print("traps that reached the model late:", [one["key"] for one in result["traps"] if not has_reached_model(one)])
    tokens = sum(len(prompt.encode()) for prompt in prompts) // 4
    print(f"{len(prompts)} calls, {tokens} tokens, {tokens // len(result['told'])} for each session")
    faults = {name: len(verdicts[name]) for name in ("worthless", "wrong", "duplicate")}
    lines, tokens = len(re.findall(LINE, result["briefing"])), len(result["briefing"].encode()) // 4
    print(f"last briefing: {lines} lines, {tokens} tokens, {faults}")


if __name__ == "__main__":
    steps = {step.__name__: step for step in (play, ask, answer, questions, score)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=steps)
    parser.add_argument("work", type=lambda path: Path(path).resolve())
    parser.add_argument("labels", type=Path, nargs="?")
    parser.add_argument("git_dir", type=Path, nargs="?")
    parser.add_argument("--sessions", type=Path, help="the file that lists the sessions, if the labels do not")
    parser.add_argument("--product", type=Path, default=ROOT, help="another checkout of memkit to measure")
    arguments = parser.parse_args()
    steps[arguments.step](arguments)
