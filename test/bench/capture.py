"""Capture's speed, and the quality of an extractor.

    capture.py speed [--megabytes 500] [--sessions 1000] [--speech 0.05]
    capture.py setup [--megabytes 1000] [--sessions 5000]      set-up on a machine with that past
    capture.py quality DATA [--extractor E] [--set NAME=VALUE]... [--verbose]
    capture.py quality DATA --dump FOLDER      write each session's prompt to FOLDER/ID.txt
    capture.py quality DATA --replay FOLDER    score the answers in FOLDER/ID.json, through cmd:

DATA is a JSON list of sessions: id, project, turns (role, text) and durable (key_words).
A memory is right when it holds the key words of a durable statement of its session.
"""

import argparse
import json
import random
import shlex
import shutil
import time
import uuid
from datetime import datetime, timedelta
from pathlib import Path

from harness import Home, jsonl, prompts, sentences


def write_transcript(path, size, speech, rng):
    """A Claude Code session of about `size` bytes, of which the share `speech` is what was typed and answered."""
    prose, clock = sentences(), datetime(2025, 1, 1) + timedelta(minutes=rng.randrange(400_000))
    outputs = [" ".join(rng.choices(prose, k=rng.randrange(2, 80))) for _ in range(20)]
    folder = f"/srv/project-{rng.randrange(6)}"
    written = said = 0
    with path.open("w") as file:
        while written < size:
            if said > speech * written:
                call_id, name = f"toolu_{rng.getrandbits(96):x}", rng.choice(prose).split()[1]
                tool = rng.choice(("Bash", "Read", "Edit"))
                given = {"command": f"make {name} 2>&1 | tail"} if tool == "Bash" else {"file_path": f"{folder}/{name}"}
                result = {"tool_use_id": call_id, "type": "tool_result", "content": rng.choice(outputs)}
                lines = [("assistant", [{"type": "tool_use", "id": call_id, "name": tool, "input": given}])]
                lines.append(("user", [{**result, "is_error": rng.random() < 0.05}]))
            else:
                asked, answer = (" ".join(rng.choices(prose, k=rng.randint(1, most))) for most in (4, 20))
                lines = [("user", asked), ("assistant", [{"type": "text", "text": answer}])]
                said += len(asked) + len(answer)
            for role, content in lines:
                clock += timedelta(milliseconds=rng.randrange(1, 3000))
                record = {"isSidechain": False, "type": role, "message": {"role": role, "content": content}}
                record.update(timestamp=clock.isoformat(timespec="milliseconds") + "Z", cwd=folder, sessionId=path.stem)
                written += file.write(json.dumps(record, separators=(",", ":")) + "\n")
    return written


def write_past(projects, sizes, speech, rng):
    """A session of each size, over six projects. Prints and gives the bytes that were written."""
    written = 0
    for number, size in enumerate(sizes):
        path = projects / f"project-{number % 6}" / f"{uuid.UUID(int=rng.getrandbits(128))}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        written += write_transcript(path, size, speech, rng)
    print(f"{len(sizes):,} sessions, {written / 1e6:.0f} MB, {speech:.0%} of it speech")
    return written


def setup(args):
    sizes = [args.megabytes * 10**6 / args.sessions] * args.sessions
    with Home() as home:
        write_past(home.path / ".claude/projects", sizes, args.speech, random.Random(1))
        start = time.perf_counter()
        print(f"{'mem setup':<44}{home.seconds('mem', 'setup', 'claude', '--yes', '--no-model'):9.1f} s", flush=True)
        home.time("mem-recall meanwhile", [(["mem-recall", text], "") for text in prompts(21)])
        stores = [(["mem-store", text, "--global"], "") for text in prompts(6, seed=3)]
        home.time("mem-store meanwhile", stores)
        while len(home.json("mem", "sessions", "--all-projects")["results"]) < args.sessions:
            assert not list(home.path.rglob("problems.log"))
            time.sleep(3)
        print(f"{'the whole past, in the background':<44}{time.perf_counter() - start:9.1f} s")
        home.time("mem-recall --history", [(["mem-recall", "--history", "--all-projects", q], "") for q in prompts(21)])
        home.time("mem stats", [(["mem", "stats", "--all-projects"], "")] * 11)
        home.time("mem setup again", [(["mem", "setup", "claude", "--yes", "--no-model"], "")] * 4)


def speed(args):
    rng, total = random.Random(1), args.megabytes * 10**6
    sizes = [total * 0.4] + [total * 0.6 / (args.sessions - 1)] * (args.sessions - 1)
    with Home() as home:
        projects = home.path / ".claude/projects"
        written = write_past(projects, sizes, args.speech, rng)

        def start_afresh():
            for folder in (".local/state/memkit/vaults", ".cache/memkit", ".local/share/memkit/vault/80-memory"):
                shutil.rmtree(home.path / folder, ignore_errors=True)

        for label, paths in (("first capture, with the rules on all", [projects]), ("first capture", [])):
            start_afresh()
            seconds = home.seconds("mem-capture", *paths)
            start_afresh()
            peak = home.megabytes("mem-capture", *paths)
            print(f"{label:<44}{seconds:9.1f} s  {written / 1e6 / seconds:7.1f} MB/s   {peak:6.1f} MB", flush=True)
        home.time("again, with nothing new", [(["mem-capture"], "")] * 21)

        def grow():
            said = {"role": "user", "content": rng.choice(sentences())}
            with largest.open("a") as file:
                file.write(jsonl([{"type": "user", "message": said, "timestamp": datetime.now().isoformat()}]))

        largest = max(projects.rglob("*.jsonl"), key=lambda path: path.stat().st_size)
        home.time("one more turn in the largest session", [(["mem-capture", largest], "")] * 11, grow)


def extractor_for(args, session):
    if args.dump:
        return f"cmd:cat >{shlex.quote(str(args.dump.resolve() / session))}.txt; echo '[]'"
    if args.replay:
        return f"cmd:cat {shlex.quote(str(args.replay.resolve() / session))}.json"
    return args.extractor


def quality(args):
    sessions = json.loads(args.data.read_text(encoding="utf-8"))
    if args.dump:
        args.dump.mkdir(parents=True, exist_ok=True)
    right = captured = found = durable = 0
    for session in sessions:
        # A store for each, so that no prompt depends on the answer to another.
        with Home(**dict(setting.split("=", 1) for setting in args.set)) as home:
            path = home.path / f"{session['id']}.jsonl"
            turns = [{"role": t["role"], "content": t["text"], "project": session["project"]} for t in session["turns"]]
            path.write_text(jsonl(turns))
            memories = home.json("mem-capture", path, "--extractor", extractor_for(args, session["id"]))["memories"]
        texts, labels = [memory["text"] for memory in memories], [label["key_words"] for label in session["durable"]]
        matches = [(text, label) for text in texts for label in labels if all(w.lower() in text.lower() for w in label)]
        junk = [text for text in texts if all(text != matched for matched, _ in matches)]
        missed = [label for label in labels if all(label != matched for _, matched in matches)]
        captured, right = captured + len(texts), right + len(texts) - len(junk)
        durable, found = durable + len(labels), found + len(labels) - len(missed)
        if args.verbose and (junk or missed):
            print(session["id"], "junk:", junk, "missed:", missed)
    if args.dump:
        print(f"wrote the prompts to {args.dump}; put each answer in ID.json beside its ID.txt, then use --replay")
        return
    print(f"precision {right}/{captured} = {right / max(captured, 1):.0%}")
    print(f"recall    {found}/{durable} = {found / max(durable, 1):.0%}")
    print(f"junk      {captured - right} in {len(sessions)} sessions")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    modes = parser.add_subparsers(required=True, dest="mode")
    for name, megabytes, sessions in (("speed", 500, 1000), ("setup", 1000, 5000)):
        timed = modes.add_parser(name)
        timed.add_argument("--megabytes", type=int, default=megabytes)
        timed.add_argument("--sessions", type=int, default=sessions)
        timed.add_argument("--speech", type=float, default=0.05)
    scored = modes.add_parser("quality")
    scored.add_argument("data", type=Path)
    answers = scored.add_mutually_exclusive_group()
    answers.add_argument("--extractor", default="rules")
    answers.add_argument("--dump", type=Path)
    answers.add_argument("--replay", type=Path)
    scored.add_argument("--set", action="append", default=[], help="a setting, such as MEM_EXTRACTOR_MODEL=name")
    scored.add_argument("--verbose", action="store_true")
    args = parser.parse_args()
    {"speed": speed, "setup": setup, "quality": quality}[args.mode](args)


if __name__ == "__main__":
    main()
