"""History search on public sets, through the commands.

history.py longmemeval GIT_DIR          a clone of hussainzs/Memoria
history.py swe GIT_DIR LINKS_GIT_DIR    jiayuanz3/SWEContextBench, and wosuzyb/dataCreator4Openclaw
history.py questions FILE LABELS GIT_DIR   questions in the replay's form, about the sessions that LABELS lists
"""

import json
import re
import sqlite3
import subprocess
import sys
from datetime import datetime
from pathlib import Path

from harness import Home, jsonl
from quality import DEPTH, each, percent
from replay import Machine, ask_history, git_file


def git(folder, *arguments):
    command = ["git", "-c", "safe.directory=*", "--git-dir", folder, *arguments]
    return subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")


def files(folder, under):
    return git(folder, "ls-tree", "-z", "--name-only", "HEAD", under).split("\0")[:-1]


def ranked_sessions(home, query):
    reply = home.json("mem-recall", "--history", "--all-projects", "--limit", str(DEPTH), "-", stdin=query)
    return list(dict.fromkeys(hit["session"] for hit in reply["results"]))


def capture(home, sessions):
    (home.path / "sessions").mkdir()
    for name, text in sessions.items():
        (home.path / f"sessions/{name}.jsonl").write_text(text)
    home.run("mem-capture", "sessions", "--extractor", "none")


def longmemeval_questions(folder):
    """Every other question with 30 to 100 sessions: its text, its right sessions, and all of them in the plain form."""
    named = (re.search(r"/(\d+)_(.*)\.json", path) for path in files(folder, "evaluations/data/lme_jsons/"))
    paths = {name[2]: name.string for name in named if name and 30 <= int(name[1]) <= 100 and "_abs" not in name[2]}
    for question_id in sorted(paths)[::2]:
        asked = json.loads(git(folder, "show", f"HEAD:{paths[question_id]}"))
        asked = asked[0] if isinstance(asked, list) else asked
        sessions = {}
        for name, day, turns in zip(*(asked[f"haystack_{key}"] for key in ("session_ids", "dates", "sessions"))):
            time = datetime.strptime(day, "%Y/%m/%d (%a) %H:%M").isoformat()
            sessions[name] = jsonl(
                {"role": turn["role"], "content": turn["content"], "timestamp": time} for turn in turns
            )
        yield asked["question"], set(asked["answer_session_ids"]), sessions


def longmemeval_figures(outcomes):
    first = percent(bool(right.intersection(found[:1])) for right, found in outcomes)
    some = percent(bool(right.intersection(found[:5])) for right, found in outcomes)
    return f"first@1 {first}, any@5 {some}, all@5 {percent(right.issubset(found[:5]) for right, found in outcomes)}"


def longmemeval(folder):
    def ask(question):
        text, right, sessions = question
        with Home() as home:
            capture(home, sessions)
            return right, ranked_sessions(home, text)

    outcomes = each(ask, longmemeval_questions(folder))
    print(f"LongMemEval-S, {len(outcomes)} questions: {longmemeval_figures(outcomes)}")


def swe_tasks(folder, links_folder):
    """The transcripts by session, and every other later task with its linked sessions."""
    sessions, by_task, linked = {}, {}, {}
    for path in files(folder, "cases/SWEContextBench Lite Past Experience/"):
        text = git(folder, "show", f"HEAD:{path}")
        session = re.search(r'"sessionId":"([^"]+)"', text)[1]
        sessions[session] = text
        by_task.setdefault(re.search(r"instance_id: ([\w.-]+)", text)[1], set()).add(session)
    for line in git(links_folder, "show", "HEAD:SWEContextBench/lite/related_relationship_links.tsv").splitlines():
        cells = line.split("\t")
        linked.setdefault(cells[0], set()).update(by_task.get(cells[3], ()))
    paths = sorted(files(folder, "cases/SWEContextBench Lite/"))[::2]
    tasks = [json.loads(git(folder, "show", f"HEAD:{path}")) for path in paths]
    return sessions, [(task["problem_statement"], linked.get(task["instance_id"], set())) for task in tasks]


def swe_figures(outcomes):
    first, ten = (sum(bool(right.intersection(found[:k])) for right, found in outcomes) for k in (1, 10))
    return f"first {first}, in ten {ten}"


def plain_bm25(home, tasks):
    """Ranks the staged sessions, each whole, by SQLite's BM25 for any word of the task."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE sessions USING fts5(name UNINDEXED, text, tokenize=porter)")
    for path in home.path.glob(".local/state/memkit/vaults/*/stage/sessions/*.jsonl"):
        turns = list(map(json.loads, path.read_text().split("\n")[:-1]))
        done = (text for turn in turns for action in turn.get("actions", ()) for text in action.values())
        db.execute(
            "INSERT INTO sessions VALUES (?, ?)", (path.stem, " ".join([*(each["content"] for each in turns), *done]))
        )
    for text, right in tasks:
        query = " OR ".join(f'"{word}"' for word in set(re.findall(r"\w+", text.lower())))
        yield right, [name for (name,) in db.execute("SELECT name FROM sessions(?) ORDER BY rank LIMIT 10", (query,))]


def swe(folder, links_folder):
    sessions, tasks = swe_tasks(folder, links_folder)
    with Home() as home:
        capture(home, sessions)
        outcomes = [(right, ranked_sessions(home, text)) for text, right in tasks]
        baseline = list(plain_bm25(home, tasks))
    print(f"SWE-ContextBench Lite, {len(outcomes)} tasks: {swe_figures(outcomes)}; plain BM25: {swe_figures(baseline)}")


def questions(path, labels, folder):
    """Asks a list of questions about the sessions that the labels name."""
    refs = json.loads(Path(labels).read_text())["sessions"]
    with Machine() as machine:
        texts = {ref["id"]: machine.moved_here(git_file(folder, ref["commit"], ref["path"])) for ref in refs}
        capture(machine, texts)
        ask_history(machine, {"sessions": refs, "questions": json.loads(Path(path).read_text())})


if __name__ == "__main__":
    {"longmemeval": longmemeval, "swe": swe, "questions": questions}[sys.argv[1]](*sys.argv[2:])
