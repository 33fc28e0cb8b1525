"""Speed of storing and recalling, as whole processes through the installed links: speed.py [--history] [SIZE]..."""

import shutil
import sys
import time

from harness import PROJECTS, Home, jsonl, memories, prompts

RUNS = 41
TURNS_A_SESSION = 40


def pasted_log(request, size=50_000):
    lines = (
        f'  File "/srv/app/{line.split()[1]}.py", line {number}, in {line.split()[-1].strip(".")}\n    {line}'
        for number, line in enumerate(prompts(900, seed=len(request)))
    )
    return f"{request}\n\n" + "\n".join(lines)[:size]


def rate(label, count, seconds):
    print(f"{label:<44}{count / seconds:9,.0f} a second", flush=True)


def notes(home, size):
    rate("mem-store --jsonl", size, home.seconds("mem-store", "--jsonl", "-", "--json", stdin=jsonl(memories(size))))
    shutil.rmtree(home.path / ".cache")
    rate("index rebuild", size, home.seconds("mem-recall", "anything"))
    asked = prompts(RUNS)
    home.time("mem-recall", [(["mem-recall", text], "") for text in asked])
    home.time("mem-recall --json", [(["mem-recall", "--json", text], "") for text in asked])
    home.time("mem-recall --inject", [(["mem-recall", "--inject", text], "") for text in asked])
    home.time("mem-recall --inject --explain", [(["mem-recall", "--inject", "--explain", text], "") for text in asked])
    home.time("mem-recall --inject, 50 KB", [(["mem-recall", "--inject", "-"], pasted_log(text)) for text in asked])
    new = memories(RUNS, seed=3)
    home.time("mem-store", [(["mem-store", each["text"], "--cues", each["cues"]], "") for each in new])
    paths = sorted((home.vault / "80-memory/facts").iterdir())[:: size // 100]

    def save_by_rename():
        path = paths.pop()
        draft = path.with_suffix(".tmp")
        draft.write_text(path.read_text().replace("## Context", "Edited by hand.\n\n## Context"))
        draft.replace(path)
        time.sleep(0.05)

    home.time("mem-recall after a hand edit", [(["mem-recall", text], "") for text in asked[:21]], save_by_rename)
    names = [str(path) for path in paths[:11]]
    home.time("mem show", [(["mem", "show", name], "") for name in names])
    home.time("mem edit", [(["mem", "edit", name, "--importance", "high"], "") for name in names])
    home.time("mem forget", [(["mem", "forget", name], "") for name in names])
    home.time("mem restore", [(["mem", "restore", name], "") for name in names])
    own = [each["id"] for each in home.json("mem", "list", "--limit", "33")["results"]]
    home.time("mem link", [(["mem", "link", *pair], "") for pair in zip(own[:11], own[1:])])
    home.time("mem merge", [(["mem", "merge", *pair], "") for pair in zip(own[:11], own[11:])])
    home.time("mem share", [(["mem", "share", name], "") for name in own[22:]])
    home.time("mem share --undo", [(["mem", "share", "--undo", name], "") for name in own[22:]])
    rules = home.folder / "AGENTS.md"
    rules.write_text("# Rules\n" + "".join(f"- {text}\n" for text in prompts(50, seed=8)))
    home.run("mem", "import", rules)
    home.time("mem import, of 50 rules again", [(["mem", "import", rules], "")] * 11)
    undo, redo = (["mem", "import", rules, "--undo"], ""), ("mem", "import", rules)
    home.time("mem import --undo, of 50 rules", [undo] * 6, lambda: home.run(*redo))
    home.time("mem export --format markdown --own", [(["mem", "export", "--format", "markdown", "--own"], "")] * 6)
    home.time("mem stats", [(["mem", "stats"], "")] * 11)
    home.time("mem project", [(["mem", "project"], "")] * 11)
    home.time("mem review --list", [(["mem", "review", "--list"], "")] * 11)
    home.time("mem forget --purge", [(["mem", "forget", "--purge", name], "") for name in names[:4]])
    home.time("mem list --limit 40", [(["mem", "list", "--limit", "40"], "")] * RUNS)
    for verb in (["list"], ["sync"], ["doctor"], ["maintain"]):
        home.time(f"mem {verb[0]}", [(["mem", *verb], "")] * 4)


def actions(words, number):
    """Of an agent's turn: it reads a file, edits one and runs a command, which fails one time in five."""
    first, second, third, *rest = [*words, "core", "main", "util"]
    failure = {"error": f"error: {' '.join(rest)}"} if number % 5 == 0 else {}
    return [
        {"tool": "read", "path": f"src/{first}/{second}.py"},
        {"tool": "edit", "path": f"src/{first}/{third}.py"},
        {"tool": "shell", "command": f"pytest tests/test_{third}.py -k {second}", **failure},
    ]


def history(home, size):
    turns = [
        {
            "role": ("user", "assistant")[number % 2],
            "content": each["text"],
            "timestamp": f"2026-03-{number // 4000 + 1:02}T12:00:00",
            "actions": actions(each["cues"].split(), number) if number % 2 else [],
        }
        for number, each in enumerate(memories(size, seed=4))
    ]
    (home.path / "sessions").mkdir()
    for start in range(0, size, TURNS_A_SESSION):
        project = PROJECTS[-1 - start // TURNS_A_SESSION % 3]
        session = [{**turn, "project": project} for turn in turns[start : start + TURNS_A_SESSION]]
        (home.path / f"sessions/{start}.jsonl").write_text(jsonl(session))
    home.run("mem-capture", home.path / "sessions", "--extractor", "none")
    home.time("mem-recall --history", [(["mem-recall", "--history", text], "") for text in prompts(RUNS)])
    changed = [turn["actions"][1]["path"] for turn in turns[1 : 2 * RUNS : 2]]
    home.time("mem-recall --history --path", [(["mem-recall", "--history", "--path", path], "") for path in changed])
    for verb in ("sessions", "resume"):
        home.time(f"mem {verb}", [(["mem", verb], "")] * RUNS)


def status(home):
    """In a repository whose agents are set up, and have had a briefing."""
    home.folder = home.path / "repository"
    home.folder.mkdir()
    home.run("git", "init", "--quiet")
    home.run("git", "remote", "add", "origin", f"https://{PROJECTS[-1]}")
    home.run("mem", "setup", "claude", "codex", "--yes")
    home.run("mem", "hook", "claude", stdin=jsonl([{"hook_event_name": "SessionStart", "session_id": "bench"}]))
    home.time("mem", [(["mem"], "")] * RUNS)


if __name__ == "__main__":
    for size in [int(word) for word in sys.argv[1:] if word != "--history"] or (1_000, 10_000, 100_000):
        print(f"\n{size:,} notes or turns")
        with Home(MEM_EXTRACTOR="rules") as home:
            home.enter_repository()
            if "--history" not in sys.argv:
                notes(home, size)
            history(home, size)
            status(home)
