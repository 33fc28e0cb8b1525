"""Times the hooks against the floor, and an MCP recall. Usage: agents.py [NOTES...] (default: 1000 10000)."""

import json
import statistics
import subprocess
import sys
import time

from harness import FLOOR, PROJECTS, Home, memories, prompts

RUNS = 41


def hook_calls(home, texts, *, event="UserPromptSubmit", session=None, **fields):
    """The program that set-up registers, without the client's shell around it."""
    settings = json.loads((home.path / ".claude/settings.json").read_text())
    command = settings["hooks"][event][0]["hooks"][0]["command"].partition(" hook ")[0].strip("'")
    payload = {"hook_event_name": event, "cwd": str(home.path / "project"), **fields}
    return [
        ([command, "hook", "claude"], json.dumps({**payload, "session_id": session or f"s{at}", "prompt": text}))
        for at, text in enumerate(texts)
    ]


def time_mcp(home, queries):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["mem", "mcp"], env=home.env, cwd=home.path / "project", text=True, **pipes) as server:
        times = []
        for query in queries:
            params = {"name": "recall", "arguments": {"query": query}}
            start = time.perf_counter()
            print(json.dumps({"id": 1, "method": "tools/call", "params": params}), file=server.stdin, flush=True)
            reply = server.stdout.readline()
            times.append(time.perf_counter() - start)
            assert not json.loads(reply)["result"]["isError"], reply
    print(f"{'MCP recall':<44}{statistics.median(times) * 1000:9.1f} ms")


def time_ends(home, calls):
    """Each capture gets time to finish, or it would slow the floor that is timed next."""
    ours, floors = [], []
    for command, stdin in calls:
        floors.append(min(home.seconds(*FLOOR) for _ in range(2)))
        ours.append(home.seconds(*command, stdin=stdin))
        time.sleep(0.3)
    label, median = "a session's end", statistics.median(ours)
    print(f"{label:<44}{median * 1000:9.1f} ms {median / statistics.median(floors):7.2f}x floor")


def measure(count):
    print(f"{count:,} notes")
    with Home(MEM_EXTRACTOR="rules") as home:
        home.run("git", "init", "--quiet", "project")
        home.run("git", "-C", "project", "remote", "add", "origin", f"https://{PROJECTS[-1]}")
        home.run("mem", "setup", "claude", "--yes")
        home.store(memories(count))
        home.run("mem", "core")
        home.time("a session's first prompt", hook_calls(home, prompts(RUNS)))
        home.time("a later prompt", hook_calls(home, prompts(RUNS, seed=3), session="s0"))
        pasted = ["\n".join(prompts(900, seed=seed))[:50_000] for seed in range(RUNS)]
        home.time("a later prompt of 50 KB", hook_calls(home, pasted, session="s1"))
        assert home.json("mem", "list", "--injected", "--all-projects")["results"]
        assert not list(home.path.rglob("problems.log"))
        time_mcp(home, prompts(200, seed=4))
        transcript = home.path / "chat.jsonl"
        transcript.write_text('{"role": "user", "content": "hello"}\n')
        time_ends(home, hook_calls(home, [""] * RUNS, event="SessionEnd", transcript_path=str(transcript)))


if __name__ == "__main__":
    for notes in sys.argv[1:] or (1000, 10_000):
        measure(int(notes))
