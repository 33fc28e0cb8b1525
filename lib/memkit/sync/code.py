"""Asks git what became of the files that memories name, and keeps the answer in the index for the hooks to read."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import cache, cached_property, partial

from ..external import git
from ..external.branches import LOG, listed, main_branch
from ..globs import fixed_part, matches, spellings
from ..index import triggers, words
from ..index.english import DEV_TALK, EVERYDAY, SHOP_TALK
from ..index.notes import NoteIndex
from ..index.similar import tells_of_change
from ..memory import Memory, calendar_day, today
from ..project import checkout_version
from ..recall.landing import missing_work
from ..state.traps import known_traps
from ..store.removal import retire_removed
from ..workspace import Workspace

DAYS_BEFORE = 90  # of history that are read before the oldest memory, since a pull brings commits with earlier dates


def _checkouts(workspace: Workspace) -> list[str]:
    """Returns the top of each checkout in which memkit has been used."""
    workspace.note_checkout()
    roots = {workspace.checkout, *(file.record().get("root") for file in workspace.state.checkouts.each())}
    roots.update(project for project in workspace.index.sizes() if project.startswith("/"))
    return [root for root in roots if root and root.isprintable() and os.path.exists(f"{root}/.git")]


def check_checkouts(workspace: Workspace) -> int:
    """Checks each checkout, and returns how many names were found renamed or gone."""
    return sum(check_checkout(workspace, root) for root in _checkouts(workspace))


def check_shared_removals(workspace: Workspace) -> int:
    """Retires the copies of the shared notes that any checkout's team has removed, and returns how many."""
    if not workspace.index.shared_copies(None):
        return 0
    return sum(retire_removed(workspace, root) for root in _checkouts(workspace))


def check_checkout(workspace: Workspace, root: str) -> int:
    """Checks one checkout, for the person's memories and for its shared notes."""
    there = workspace if workspace.checkout == root else Workspace(dry_run=workspace.dry_run, folder=root)
    there.ask_shared(lambda shared: shared.index.refresh())
    return sum(_check(there, store.index, root) for store in there.stores)


def _check(workspace: Workspace, index: NoteIndex, root: str) -> int:
    projects, version = workspace.projects.at(root).names, checkout_version(root)
    checkout, moves = _Checkout(root, index.first_day(projects)), []
    # The lesson of a path that does not exist is about just that.
    exempt = {each for trap in known_traps(workspace.state, projects) if trap["missing"] for each in trap["lessons"]}
    # A repository with no commit, or one that git will not read, is evidence of nothing.
    with suppress(git.GitError):
        moves = [
            move for one in index.naming_files(projects) if one.id not in exempt for move in checkout.moves_of(one)
        ]
    if index is workspace.index:
        moves += _not_landed(workspace, root, projects)
    if not workspace.dry_run:
        index.set_moves(root, version, moves)
    return len(moves)


def _meant(name: str, is_path: bool, files: Collection[str]) -> list[str]:
    """Returns the files that a name means: those that it covers if it `is_path`, or else those that end in it."""
    if not is_path:
        end = "/" + name.removeprefix("./")
        return sorted(file for file in files if f"/{file}".endswith(end))
    found = []
    for glob in spellings(name):
        start = fixed_part(glob)[0]
        found += [file for file in files if file.startswith(start) and matches(glob, file)]
    return sorted(found)


def _not_landed(workspace: Workspace, root: str, projects: Sequence[str]) -> Iterator[triggers.Move]:
    """Yields a file for each captured memory that describes work of its session which is not in the checkout.

    A memory describes that work if it is no preference, and shares a telling word with the name of a created file.
    """
    if not (history := workspace.history()):
        return
    missing = cache(partial(missing_work, history, root))
    for memory in workspace.index.captured_or(()):
        if memory.project in projects and memory.recallable and memory.category != "preference":
            said = set(words.stems([memory.text])[0]) - EVERYDAY - SHOP_TALK - DEV_TALK
            for path in (path for path in missing(memory.session) if not os.path.lexists(f"{root}/{path}")):
                if said.intersection(words.stems([os.path.splitext(os.path.basename(path))[0]])[0]):
                    yield memory.id, path, path, ""


class _Checkout:
    """Answers from one checkout's commits, and not from its disk, which a sparse checkout leaves half empty."""

    def __init__(self, root: str, first_day: str) -> None:
        self.root, self.first_day = root, date.fromisoformat(calendar_day(first_day) or today())
        self._fate = cache(self._find_fate)

    @cached_property
    def present(self) -> set[str]:
        return set(listed(self.root, "ls-tree", "-rz", "--name-only", "HEAD"))

    @cached_property
    def on_main(self) -> list[str]:
        """Returns the main branch's files, since what only this branch has deleted is not gone from the project."""
        return listed(self.root, "ls-tree", "-rz", "--name-only", main_branch(self.root)[0])

    @cached_property
    def fates(self) -> dict[str, tuple[str, str]]:
        """Returns, for each file that this branch has lost, its name today ("" if it was deleted) and the day."""
        since = max(self.first_day, date(1971, 1, 1)) - timedelta(DAYS_BEFORE)
        changes = ("--first-parent", "-m", "-M", "-l5000", "--diff-filter=DR", "--name-status")
        fields = iter(
            listed(self.root, *LOG, *changes, "--format=%cd", "--date=short-local", f"--since={since}", "HEAD", "--")
        )
        fates: dict[str, tuple[str, str]] = {}
        day = ""
        for field in map(str.strip, fields):  # newest first, so what became of a new name is known by then
            if field == "D":
                fates.setdefault(next(fields), ("", day))
            elif field.startswith("R"):
                old, new = next(fields), next(fields)
                fates.setdefault(old, (new, day) if new in self.present else fates.get(new, ("", day)))
            else:
                day = field
        return {file: fate for file, fate in fates.items() if file not in self.present}

    def moves_of(self, memory: Memory) -> Iterator[triggers.Move]:
        """Returns each of a memory's paths, and each file named in its text, that was renamed or is gone."""
        names = {**dict.fromkeys(triggers.mentions(memory), False), **dict.fromkeys(memory.paths, True)}
        for name, is_path in names.items():
            if fate := self._fate(name, is_path):
                place, now, day = fate
                # A text that names a file which was already gone is about that loss.
                is_older = day > memory.created or (day == memory.created and not tells_of_change(memory.text))
                if now or is_path or is_older:
                    yield memory.id, name, place, now

    def _find_fate(self, name: str, is_path: bool) -> tuple[str, str, str] | None:
        """Returns what is missing, its new name or "", and the day of the change; or None if the name still holds."""
        if name in self.present or not (lost := _meant(name, is_path, self.fates)):
            return None
        if _meant(name, is_path, self.present):
            return None
        day = max(self.fates[file][1] for file in lost)
        if renamed := {file: self.fates[file][0] for file in lost if self.fates[file][0]}:
            is_one_file = len({self.fates[file][0] for file in lost}) == 1
            now = _new_name(name, renamed) if is_path else renamed[lost[0]] if is_one_file else ""
            return (lost[0], now, day) if now else None
        if _meant(name, is_path, self.on_main):
            return None
        start, is_glob = fixed_part(spellings(name)[0]) if is_path else ("", True)
        return lost[0] if is_glob else start, "", day


def _new_name(name: str, renamed: dict[str, str]) -> str:
    """Returns a file's new path, or a folder or glob rewritten to where most of its files went, or else ""."""
    name = name.removeprefix("./").lstrip("/")
    if name in renamed:
        return renamed[name]
    folder = os.path.commonpath([fixed_part(glob)[0].lstrip("/") for glob in spellings(name)])
    if not (folder and name.startswith(folder)):
        return ""
    ends = ((new, old[len(folder) :]) for old, new in renamed.items())
    folders = Counter(new.removesuffix(end) for new, end in ends if end and new.endswith(end))
    return next((new + name[len(folder) :] for new, count in folders.items() if 2 * count > len(renamed)), "")
