"""What the benchmarks share: a throwaway install, varied text, and whole-process timing against the floor."""

import ast
import functools
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
import warnings
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PYTHON = os.path.realpath(sys.executable)
FLOOR = [PYTHON, "-I", "-S", "-c", "import sqlite3, json"]
CATEGORIES = ["fact"] * 5 + ["decision"] * 2 + ["preference", "entity", "other"]
PROJECTS = [None, None, *(f"example.com/team/project-{number}" for number in range(6))]


class Home:
    """An empty HOME with memkit installed by install.sh. Commands run through its links, with nothing else set."""

    def __init__(self, product=ROOT, **settings):
        self.path = self.folder = Path(tempfile.mkdtemp(prefix="memkit-bench-")).resolve()
        tools = self.path / "tools"
        tools.mkdir()
        (tools / "python3").symlink_to(PYTHON)
        for tool in ("bash", "sh", "cat", "dirname", "git", "grep", "ln", "mkdir", "readlink"):
            (tools / tool).symlink_to(shutil.which(tool))
        self.env = {"HOME": str(self.path), "PATH": f"{self.path}/.local/bin:{tools}", **settings}
        self.vault = self.path / ".local/share/memkit/vault"
        self.run(product / "install.sh", "--yes")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        shutil.rmtree(self.path)

    def enter_repository(self):
        """Commands run from now on in a repository of the last project."""
        self.run("git", "init", "--quiet", "project")
        self.folder = self.path / "project"
        self.run("git", "remote", "add", "origin", f"https://{PROJECTS[-1]}")
        self.run("git", "config", "user.name", "Author")

    def run(self, *command, stdin=""):
        done = subprocess.run(
            command, input=stdin, env=self.env, cwd=self.folder, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, f"{command[:3]} ended with {done.returncode}: {done.stderr}"
        return done.stdout

    def json(self, *command, stdin=""):
        return json.loads(self.run(command[0], *command[1:], "--json", stdin=stdin))

    def store(self, records):
        return self.json("mem-store", "--jsonl", "-", stdin=jsonl(records))["results"]

    def seconds(self, *command, stdin=""):
        start = time.perf_counter()
        self.run(*command, stdin=stdin)
        return time.perf_counter() - start

    def megabytes(self, *command, stdin=""):
        """Peak memory, read by a small parent, since a child starts with its parent's figure."""
        parent = (
            "import os, sys; out = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)];"
            "print(os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=out), 0)[2].ru_maxrss)"
        )
        peak = int(self.run(PYTHON, "-I", "-S", "-c", parent, *command, stdin=stdin))
        return peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)

    def time(self, label, calls, before=None):
        """Print and give the median of calls, each (command, stdin), as a multiple of the floor timed between them."""
        ours, floors = [], []
        for command, stdin in calls[:-1]:
            floors += [self.seconds(*FLOOR) for _ in range(1 if len(calls) > 9 else 5)]
            if before:
                before()
            ours.append(self.seconds(*command, stdin=stdin))
        median, floor = statistics.median(ours), statistics.median(floors)
        peak = self.megabytes(*calls[-1][0], stdin=calls[-1][1])
        print(f"{label:<44}{median * 1000:9.1f} ms {median / floor:7.2f}x floor {peak:6.1f} MB", flush=True)
        return median / floor


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@functools.cache
def sentences():
    """Natural technical prose that every machine has: the docstrings of Python's standard library."""
    found = set()
    for path in sorted(Path(sysconfig.get_path("stdlib")).rglob("*.py")):
        if not {"site-packages", "test", "tests", "encodings"} & set(path.parts):
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    tree = ast.parse(path.read_bytes())
            except (SyntaxError, ValueError):
                continue
            for node in ast.walk(tree):
                if isinstance(node, (ast.Module, ast.ClassDef, ast.FunctionDef)):
                    text = " ".join((ast.get_docstring(node) or "").split())
                    found.update(part for part in re.split(r"(?<=\.) (?=[A-Z])", text) if 30 <= len(part) <= 160)
    return sorted(sentence for sentence in found if sentence[0].isupper() and sentence.isprintable())


def memories(count, seed=1, length=2):
    """Records for mem-store --jsonl: `length` sentences each, with twelve cues, over six projects and global."""
    rng, prose = random.Random(seed), sentences()
    return [
        {
            "text": " ".join(rng.sample(prose, length)),
            "cues": " ".join(re.findall(r"[a-z]{4,}", " ".join(rng.sample(prose, 4)))[:12]),
            "category": rng.choice(CATEGORIES),
            "project": rng.choice(PROJECTS),
            "tags": [f"topic-{int(rng.paretovariate(0.7)) % 200}" for _ in range(rng.randrange(3))],
        }
        for _ in range(count)
    ]


def prompts(count, seed=2):
    return random.Random(seed).sample(sentences(), count)
