"""Search and add beside other tools, as whole processes on the same notes. Started by test/bench/rivals."""

import argparse
import contextlib
import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from chart import write_chart
from harness import FLOOR, PROJECTS, Home, memories

TOOLS = Path(os.environ["MEM_TEST_TOOLS"])
NOTES, RUNS, HITS = 1_000, 21, "5"
CALLS = RUNS + 3  # one to warm the caches, and two to read memory
TIMES_FASTER, TIMES_SMALLER = 10, 3
OFFLINE = {
    "MEMPALACE_EMBEDDING_MODEL": "minilm",
    "MEMPALACE_HUB_FORWARD": "0",
    "ANONYMIZED_TELEMETRY": "False",
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
}


class Figures(NamedTuple):
    milliseconds: float
    megabytes: float
    largest_process: float


class Tool:
    """A tool in a HOME of its own. search and add give the command to time; `added` is in the output of a real add."""

    found = ".md"  # in the output of a search with a hit, which names its file; no query holds a dot

    def __init__(self, home):
        self.home = home


class Memkit(Tool):
    name, added, found = "memkit", "created m-", " m-"

    def search(self, words):
        return ["mem-recall", "--all-projects", "--limit", HITS, words]

    def add(self, note):
        return ["mem-store", note["text"], "--cues", note["cues"], "--project", PROJECTS[-1]]


class Qmd(Tool):
    """Keyword search only, its fastest path: no model is loaded, and nothing is embedded."""

    name, added = "qmd", "Indexed: 1 new"

    def __init__(self, home):
        super().__init__(home)
        (home.path / "tools/node").symlink_to(TOOLS / "node22/bin/node")
        (home.path / "tools/qmd").symlink_to(TOOLS / "qmd/node_modules/.bin/qmd")

    def load(self, folder):
        shutil.copytree(folder, self.home.path / "notes")
        assert f"Indexed: {NOTES} new" in self.home.run("qmd", "collection", "add", "notes", "--name", "notes")

    def search(self, words):
        return ["qmd", "search", words, "-n", HITS]

    def add(self, note):
        shutil.copy(note["path"], self.home.path / "notes")
        return ["qmd", "update"]


class MemPalace(Tool):
    name, added = "MemPalace", "Files processed: 1\n"

    def __init__(self, home):
        super().__init__(home)
        home.env.update(OFFLINE)
        (home.path / "tools/mempalace").symlink_to(TOOLS / "mempalace/bin/mempalace")
        model = home.path / ".cache/chroma/onnx_models/all-MiniLM-L6-v2"
        model.mkdir(parents=True)
        (model / "onnx").symlink_to(TOOLS / "minilm")

    def load(self, folder):
        shutil.copytree(folder, self.home.path / "notes")
        assert f"Files processed: {NOTES}\n" in self.home.run("mempalace", "mine", "notes", "--wing", "notes")

    def search(self, words):
        return ["mempalace", "search", words, "--results", HITS]

    def add(self, note):
        # A folder of its own spares it a look at the notes that it already has.
        folder = self.home.path / note["id"]
        folder.mkdir()
        shutil.copy(note["path"], folder)
        return ["mempalace", "mine", str(folder), "--wing", "notes"]


class Memvid(Tool):
    """In lexical mode, through the Node launcher that its package installs."""

    name, added = "memvid", "Committed 1 frame"

    def __init__(self, home):
        super().__init__(home)
        home.env.update(MEMVID_TELEMETRY="0", MEMVID_OFFLINE="1")
        (home.path / "tools/node").symlink_to(TOOLS / "node22/bin/node")
        (home.path / "tools/memvid").symlink_to(self.program())

    def program(self):
        return TOOLS / "memvid/node_modules/.bin/memvid"

    def load(self, folder):
        self.home.run("memvid", "create", "notes.mv2")
        notes = [
            {"title": path.stem, "label": "note", "uri": f"mv2://{path.name}", "text": path.read_text()}
            for path in folder.rglob("*.md")
        ]
        assert f"Ingested {NOTES} " in self.home.run("memvid", "put-many", "notes.mv2", stdin=json.dumps(notes))

    def search(self, words):
        return ["memvid", "find", "notes.mv2", "--query", words, "--mode", "lex", "--top-k", HITS]

    def add(self, note):
        return ["memvid", "put", "notes.mv2", "--input", note["path"], "--no-embedding"]


class MemvidBinary(Memvid):
    """The compiled program itself, its fastest path."""

    name = "memvid binary"

    def program(self):
        (binary,) = TOOLS.glob("memvid/node_modules/@memvid/cli-*/memvid")
        self.home.env["LD_LIBRARY_PATH"] = str(binary.parent)
        return binary


def keywords(note):
    """The four longest words of a note, because qmd finds nothing unless every word matches."""
    words = dict.fromkeys(filter(str.isalpha, note["text"].split()))
    return " ".join(sorted(words, key=len, reverse=True)[:4])


def resident(pid):
    """The (private, file-backed) kilobytes of a process and of each descendant. Empty where there is no /proc."""
    found = []
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        if sizes := re.search(r"RssAnon:\s+(\d+) kB\nRssFile:\s+(\d+)", Path(f"/proc/{pid}/status").read_text()):
            found.append((int(sizes[1]), int(sizes[2])))
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                found += resident(child)
    return found


def tree_megabytes(home, command):
    """Sampled peak of a command with its children: the kernel's own figure is that of the largest process alone.

    qmd's launcher and its child map the same Node binary, so file-backed pages count once.
    """
    peak, silent = 0, dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with subprocess.Popen(command, env=home.env, cwd=home.path, **silent) as process:
        while process.poll() is None:
            if sizes := resident(process.pid):
                private, mapped = zip(*sizes)
                peak = max(peak, sum(private) + max(mapped))
            time.sleep(0.001)
    assert process.returncode == 0, f"{command[:2]} ended with {process.returncode}"
    return peak / 1024


def measure(verb, tools, inputs, proof):
    """Print and give each tool's figures. The tools take turns, so that a busy moment slows them alike."""
    seconds, floors = {tool: [] for tool in tools}, []
    for each in inputs[:-2]:
        for tool in tools:
            command = getattr(tool, verb)(each)
            floors.append(tool.home.seconds(*FLOOR))
            start = time.perf_counter()
            output = tool.home.run(*command)
            seconds[tool].append(time.perf_counter() - start)
            assert proof(tool) in output, f"{command} did not {verb}: {output}"
    floor, figures = median(floors) * 1000, {}
    print(f"\n{verb}, median of {RUNS}; the floor is {floor:.1f} ms")
    for tool in tools:
        largest = tool.home.megabytes(*getattr(tool, verb)(inputs[-2]))
        whole = max(largest, tree_megabytes(tool.home, getattr(tool, verb)(inputs[-1])))
        taken = median(seconds[tool][1:]) * 1000
        figures[tool.name] = Figures(taken, whole, largest)
        print(
            f"{tool.name:<15}{taken:9.1f} ms {taken / floor:7.2f}x floor {whole:6.1f} MB ({largest:.1f} in one process)"
        )
    compare(figures)
    return figures


def compare(figures):
    rival = min(Qmd.name, MemPalace.name, key=lambda name: figures[name].milliseconds)
    labels = ("time", "memory", "largest process")
    targets = (TIMES_FASTER, TIMES_SMALLER, TIMES_SMALLER)
    for label, target, theirs, ours in zip(labels, targets, figures[rival], figures[Memkit.name]):
        verdict = "met" if theirs >= target * ours else "MISSED"
        print(f"  {label}: {rival} takes {theirs / ours:.2f} times ours; target {target}, {verdict}", flush=True)


def speed():
    """Print both comparisons, and give the figures of search."""
    with Home() as ours, Home() as second, Home() as third, Home() as fourth, Home() as fifth, Home() as spare:
        notes, new_notes = ours.store(memories(NOTES)), spare.store(memories(CALLS, seed=3))
        rivals = [Qmd(second), MemPalace(third), Memvid(fourth), MemvidBinary(fifth)]
        for rival in rivals:
            print(
                f"loading {NOTES:,} notes into {rival.home.run(rival.name.lower().split()[0], '--version').strip()}",
                flush=True,
            )
            rival.load(ours.vault / "80-memory")
        tools = [Memkit(ours), *rivals]
        figures = measure("search", tools, [keywords(note) for note in notes[:CALLS]], lambda tool: tool.found)
        measure("add", tools, new_notes, lambda tool: tool.added)
        return figures


def quality(data):
    print("\nMemPalace's own search", flush=True)
    with Home() as home:
        MemPalace(home)
        command = [TOOLS / "mempalace/bin/python", Path(__file__).resolve().with_name("rivals_quality.py"), data]
        subprocess.run(command, env=home.env, cwd=home.path, stdin=subprocess.DEVNULL, check=True)


def draw(path, figures):
    panels = [
        ("Search time", "ms", {name: each.milliseconds for name, each in figures.items()}),
        ("Peak memory", "MB", {name: each.megabytes for name, each in figures.items()}),
    ]
    write_chart(path, panels, f"One search of {NOTES:,} notes from the command line. Shorter is better.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        prog="test/bench/rivals", description="Time memkit beside qmd, MemPalace and memvid."
    )
    parser.add_argument("data", nargs="?", type=Path, help="the recall sets' folder: also score MemPalace's search")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg", help="draw search time and peak memory")
    args = parser.parse_args()
    for folder in (args.data, args.chart and args.chart.parent):
        if folder and not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    searches = speed()
    if args.chart:
        draw(args.chart, searches)
    if args.data:
        quality(args.data.resolve())
