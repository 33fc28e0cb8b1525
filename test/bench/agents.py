"""Times the hooks against the floor, and the tools of MCP. agents.py [--shared] [NOTES...] (default: 100 10000)."""

import json
import random
import statistics
import subprocess
import sys
import time

from harness import FLOOR, PROJECTS, ROOT, Home, jsonl, memories, prompts

RUNS = 41


def hook_calls(home, texts, *, event="UserPromptSubmit", session=None, prefix="s", **fields):
    """The program that set-up registers, without the client's shell around it."""
    settings = json.loads((home.path / ".claude/settings.json").read_text())
    command = settings["hooks"][event][0]["hooks"][0]["command"].partition(" hook ")[0].strip("'")
    payload = {"hook_event_name": event, "cwd": str(home.path / "project"), **fields}
    return [
        ([command, "hook", "claude"], json.dumps({**payload, "session_id": session or f"{prefix}{at}", "prompt": text}))
        for at, text in enumerate(texts)
    ]


def time_mcp(home):
    turns = [{"role": "user", "content": text, "project": PROJECTS[-1]} for text in prompts(40, seed=5)]
    (home.path / "past.jsonl").write_text(jsonl(turns))
    home.run("mem-capture", home.path / "past.jsonl", "--extractor", "none")
    ids = [{"id": each["id"]} for each in home.json("mem", "list", "--limit", str(RUNS))["results"]]
    calls = {
        "recall": [{"query": text} for text in prompts(200, seed=4)],
        "store": [{"text": each["text"], "cues": each["cues"]} for each in memories(RUNS, seed=7)],
        "show": ids,
        "forget": ids,
        **{name: [{}] * RUNS for name in ("sessions", "resume", "review")},
    }
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["mem", "mcp"], env=home.env, cwd=home.folder, text=True, **pipes) as server:
        for name, each in calls.items():
            times = []
            for arguments in each:
                request = {"id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
                start = time.perf_counter()
                print(json.dumps(request), file=server.stdin, flush=True)
                reply = server.stdout.readline()
                times.append(time.perf_counter() - start)
                assert not json.loads(reply)["result"]["isError"], reply
            print(f"{'MCP ' + name:<44}{statistics.median(times) * 1000:9.1f} ms")


def time_ends(home, calls):
    """Each capture gets time to finish, or it would slow the floor that is timed next."""
    ours, floors = [], []
    for command, stdin in calls:
        floors.append(min(home.seconds(*FLOOR) for _ in range(2)))
        ours.append(home.seconds(*command, stdin=stdin))
        time.sleep(0.3)
    label, median = "a session's end", statistics.median(ours)
    print(f"{label:<44}{median * 1000:9.1f} ms {median / statistics.median(floors):7.2f}x floor")


def with_triggers(records):
    """A third get a path, a sixth an error and a sixth a command, all made from their own words."""
    rng = random.Random(5)
    for number, record in enumerate(records):
        one, two, three = rng.choices(record["cues"].split() or ["none"], k=3)
        triggers = [
            {"paths": [f"src/{one}/{two}_{number}.py"]},
            {"paths": [f"packages/{one}{number}/**"]},
            {"errors": [f"cannot {one} {two}: {three} {number}"]},
            {"commands": [f"{rng.choice(['npm run', 'make', 'git', 'cargo', 'docker'])} {one}{number}"]},
            {},
            {},
        ]
        yield {**record, **triggers[number % 6]}


def time_tools(home):
    log = "\n".join(prompts(900, seed=5))
    for label, tool, given, response in (
        ("a read", "Read", {"file_path": "src/billing/app.py"}, {"file": {"content": log[:4000]}}),
        ("a command", "Bash", {"command": "cd src && npm run lint | tail"}, {"stdout": log[:2000]}),
        ("a read of 1 MB", "Read", {"file_path": "src/app.py"}, {"file": {"content": (log * 20)[:1_000_000]}}),
        ("a command that printed 1 MB", "Bash", {"command": "make"}, {"stdout": (log * 20)[:1_000_000]}),
    ):
        call = {"tool_name": tool, "tool_input": given, "tool_response": response}
        calls = hook_calls(home, [""] * RUNS, event="PostToolUse", session="s0", **call)
        assert not any(home.run(*command, stdin=stdin) for command, stdin in calls[:2])
        home.time(f"after {label}", calls)
        if label == "a read":
            plugin = [ROOT / "lib/plugin.sh", "claude", home.path / "no-settings.json"]
            home.run(*plugin, stdin=hook_calls(home, [""], event="SessionStart", session="plugin")[0][1])
            time.sleep(2)  # for the plugin's first install
            home.time("the same through the plugin", [(plugin, stdin) for _, stdin in calls])


def time_clients(home):
    """In turns, so that a change of load falls on all alike. Each payload is in the client's own shape."""
    log, command = "\n".join(prompts(30, seed=5)), {"command": "cd src && npm run lint | tail"}
    responses = {
        "claude": {"tool_response": {"stdout": log}},
        "copilot": {"tool_result": {"text_result_for_llm": log}},
        "qwen": {"tool_response": {"llmContent": f"Command: npm\nDirectory: (root)\nOutput: {log}\nExit Code: 0"}},
        "pi": {"tool_response": log},
    }
    times = {}
    for at, text in enumerate(prompts(RUNS, seed=8)):
        for client, response in responses.items():
            for label, event, fields in (
                ("a first prompt", "UserPromptSubmit", {"prompt": text}),
                ("a later prompt", "UserPromptSubmit", {"prompt": text}),
                ("a session's first call", "PostToolUse", {"tool_input": command, **response}),
                ("a later call", "PostToolUse", {"tool_input": command, **response}),
            ):
                payload = {"hook_event_name": event, "cwd": str(home.path / "project"), "session_id": f"{client}{at}"}
                seconds = home.seconds("mem", "hook", client, stdin=json.dumps({**payload, **fields}))
                times.setdefault(f"{label}, {client}", []).append(seconds)
    for label, seconds in sorted(times.items()):
        print(f"{label:<44}{statistics.median(seconds) * 1000:9.1f} ms")


def share(home, count):
    stored = home.store({**record, "project": PROJECTS[-1]} for record in with_triggers(memories(count, seed=6)))
    home.run("mem", "share", *(each["id"] for each in stored if "[REDACTED]" not in json.dumps(each)))
    print(f"and {len(list(home.folder.glob('.memkit/*-*.md'))):,} shared")
    home.time("mem-recall", [(["mem-recall", text], "") for text in prompts(RUNS, seed=7)])


def measure(count):
    print(f"{count:,} notes")
    with Home(MEM_EXTRACTOR="rules") as home:
        home.enter_repository()
        home.run("mem", "setup", "claude", "--yes")
        home.store(with_triggers(memories(count)))
        if "--shared" in sys.argv:
            share(home, 1000)
        home.time("a first prompt, with the briefing", hook_calls(home, prompts(RUNS)))
        starts = hook_calls(home, [""] * RUNS, event="SessionStart", prefix="t")
        home.time("a session's start", starts)
        home.time("a first prompt after it", hook_calls(home, prompts(RUNS), prefix="t"))
        time_tools(home)
        time_clients(home)
        home.time("a later prompt", hook_calls(home, prompts(RUNS, seed=3), session="s0"))
        pasted = ["\n".join(prompts(900, seed=seed))[:50_000] for seed in range(RUNS)]
        home.time("a later prompt of 50 KB", hook_calls(home, pasted, session="s1"))
        assert home.json("mem", "list", "--injected", "--all-projects")["results"]
        assert not list(home.path.rglob("problems.log"))
        time_mcp(home)
        transcript = home.path / "chat.jsonl"
        transcript.write_text('{"role": "user", "content": "hello"}\n')
        time_ends(home, hook_calls(home, [""] * RUNS, event="SessionEnd", transcript_path=str(transcript)))


if __name__ == "__main__":
    for notes in [word for word in sys.argv[1:] if word != "--shared"] or (100, 10_000):
        measure(int(notes))
