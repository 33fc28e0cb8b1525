"""Writes episodes: a dated file for each store, reflection or hand-off. They are never recalled as memories."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from ..errors import MemkitError, describe, warn
from ..external import git
from ..files import decode
from ..memory import RETIRED, Memory, make_id, shorten, today
from ..recall.handoff import HANDOFF, SAVED_FACTS, Handoff
from ..secrets import clean
from ..store.transaction import Transaction
from ..vault.layout import EPISODE, ROOT
from ..workspace import Workspace
from .lines import bullet, capped, document, entry, sections

FOLDER = f"{ROOT}/episodes"
STORED, MEMORIES = "stored", "Memories"
MAX_LINES = 100  # of one section
MAX_READ = 1000  # the latest episodes, in which reflection looks for repeats
GIT_SECONDS = 5


def _names(workspace: Workspace) -> list[str]:
    try:
        return sorted(name for name in os.listdir(workspace.vault.absolute(FOLDER)) if name[0] != ".")
    except FileNotFoundError:
        return []


def log(transaction: Transaction, kind: str, key: Sequence[str], parts: Mapping[str, list[str]], **facts: str) -> str:
    """Writes an episode unless one has this key already, and returns its absolute path.

    The name has no text, which a purge could not erase, and ends at random, so that machines never share one.
    """
    workspace, middle = transaction.workspace, f"-{kind}-{make_id(*key)[2:]}-"
    known = next((name for name in _names(workspace) if middle in name), None)
    path = f"{FOLDER}/{known or f'{today()}{middle}{os.urandom(4).hex()}.md'}"
    if not known:
        cut = {heading: capped(lines, MAX_LINES, len(lines)) for heading, lines in parts.items()}
        header = {"type": EPISODE, "kind": kind, **facts, "created": today()}
        transaction.write_files({path: document(header, f"{kind.title()} on {today()}", sections(cut))})
    return workspace.vault.absolute(path)


def _repository(folder: str) -> tuple[str, dict[str, list[str]]]:
    """Returns the commit that is checked out, and an episode's sections about it."""

    def ask(*arguments: str) -> list[str]:
        answer = os.fsencode(git.ask(folder, *arguments, seconds=GIT_SECONDS)).decode(errors="replace")
        return [field for field in answer.split("\0") if field]

    facts: list[str] = []
    commit, committed, uncommitted = "", list[str](), list[str]()
    try:
        facts += [f"branch: {name}" for name in ask("symbolic-ref", "--short", "--quiet", "HEAD")]
        if last := ask("log", "-1", "--no-show-signature", "--format=%H%x00%B"):
            commit = last[0]
            facts.append(f"commit {commit[:12]}: {shorten(clean(' '.join(last[1:])), 500)}")
            committed = ask("diff-tree", "--root", "--no-commit-id", "--name-only", "-r", "-z", commit)
        uncommitted = [line[3:] for line in ask("status", "--porcelain", "--no-renames", "-z")]
    except MemkitError as error:
        warn(f"the episode lacks some of the repository's state: {error}")
    files = {"Changed in that commit": committed, "Changed since": uncommitted}
    parts = {heading: [bullet(f"`{clean(name)}`") for name in names] for heading, names in files.items()}
    return commit, {"Repository": [bullet(clean(fact)) for fact in facts], **parts}


def log_stored(workspace: Workspace, memories: Sequence[Memory]) -> str | None:
    """Writes the episode of storing these memories at this commit. Returns its path, or None if there is none."""
    ids = sorted({memory.id for memory in memories if memory.status not in RETIRED})
    if not ids:
        return None
    project = workspace.projects.current()
    commit, parts = _repository(workspace.projects.folder or ".") if project.is_repository else ("", {})
    name = clean(project.name) if project.is_repository else ""
    try:
        with Transaction(workspace) as transaction:
            if workspace.index.outage:
                raise MemkitError(workspace.index.outage)
            current = {memory.id: memory for memory in memories} | workspace.index.get_many(ids)
            lines = [entry(current[memory_id]) for memory_id in ids if current[memory_id].text]
            return log(transaction, STORED, [name, commit, *ids], {MEMORIES: lines, **parts}, project=name)
    except (OSError, MemkitError) as error:
        warn(f"the episode was not written, so repeat the command later: {describe(error)}")
        return None


def latest_stored(workspace: Workspace) -> dict[str, list[str]]:
    """Returns the lines in which each of the latest episodes links its memories, by the episode's file name."""
    episodes = {}
    for name in [name for name in _names(workspace) if f"-{STORED}-" in name][-MAX_READ:]:
        try:
            lines = decode(workspace.vault.read(f"{FOLDER}/{name}")[0], name).splitlines()
        except (OSError, MemkitError):
            continue  # the index has reported it already
        episodes[name] = [line for line in lines if line.startswith("- [[")]
    return episodes


def log_handoff(workspace: Workspace, handoff: Handoff) -> str:
    """Writes a hand-off as an episode, and returns its path. Its text goes in the body, where a purge can erase it."""
    facts = {name: handoff.facts[name] or "" for name in SAVED_FACTS}
    parts = {"Title": handoff.facts["title"] or "", **handoff.parts}
    with Transaction(workspace) as transaction:
        if workspace.index.outage:
            raise MemkitError(workspace.index.outage)
        lines = [bullet(f"{name}: {text}") for name, text in parts.items()]
        return log(
            transaction, HANDOFF, [facts["session"], facts["ended"], *lines], {"Where it left off": lines}, **facts
        )
