"""Asks git what became of the files that memories name, and keeps the answer in the index for the hooks to read."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import cached_property

from ..external import git
from ..external.branches import LOG, listed, main_branch
from ..globs import fixed_part, matches, spellings
from ..index import triggers
from ..index.notes import NoteIndex
from ..index.similar import tells_of_change
from ..memory import Memory, calendar_day, today
from ..project import checkout_version
from ..store.removal import retire_removed
from ..workspace import Workspace

DAYS_BEFORE = 90  # of history that are read before the oldest memory, since a pull brings commits with earlier dates


def _checkouts(workspace: Workspace) -> list[str]:
    """Gives the top of each checkout in which memkit has been used."""
    workspace.note_checkout()
    roots = {workspace.checkout, *(file.record().get("root") for file in workspace.state.checkouts.each())}
    roots.update(project for project in workspace.index.sizes() if project.startswith("/"))
    return [root for root in roots if root and root.isprintable() and os.path.exists(f"{root}/.git")]


def check_checkouts(workspace: Workspace) -> int:
    """Checks each checkout, and gives how many names were found renamed or gone."""
    return sum(check_checkout(workspace, root) for root in _checkouts(workspace))


def check_shared_removals(workspace: Workspace) -> int:
    """Retires the copies of the shared notes that any checkout's team has removed, and gives how many."""
    if not workspace.index.shared_copies(None):
        return 0
    return sum(retire_removed(workspace, root) for root in _checkouts(workspace))


def check_checkout(workspace: Workspace, root: str) -> int:
    there = workspace if workspace.checkout == root else Workspace(dry_run=workspace.dry_run, folder=root)
    there.ask_shared(lambda shared: shared.index.refresh())
    return sum(_check(there, store.index, root) for store in there.stores)


def _check(workspace: Workspace, index: NoteIndex, root: str) -> int:
    projects, stat_digest = workspace.projects.at(root).names, checkout_version(root)
    checkout, moves = _Checkout(root, index.first_day(projects)), []
    # A repository with no commit, or one that git will not read, is evidence of nothing.
    with suppress(git.GitError):
        moves = [move for memory in index.naming_files(projects) for move in checkout.moves_of(memory)]
    if not workspace.dry_run:
        index.set_moves(root, stat_digest, moves)
    return len(moves)


class _Files:
    """Paths, to be found by a glob, a folder or their last parts."""

    def __init__(self, paths: Collection[str]) -> None:
        self.paths = paths
        self.by_name: defaultdict[str, list[str]] = defaultdict(list)
        self.by_folder: defaultdict[str, list[str]] = defaultdict(list)
        for path in paths:
            folder, _, name = path.rpartition("/")
            self.by_name[name].append(path)
            while folder:
                self.by_folder[folder].append(path)
                folder = folder.rpartition("/")[0]

    def ending_in(self, name: str) -> list[str]:
        name = name.removeprefix("./")
        return [path for path in self.by_name.get(name.rpartition("/")[2], ()) if f"/{path}".endswith("/" + name)]

    def covered_by(self, name: str) -> list[str]:
        found = []
        for glob in spellings(name):
            start, is_glob = fixed_part(glob)
            under = self.by_folder.get(start, ()) if start else self.paths
            if is_glob:
                found += [path for path in under if matches(glob, path)]
            else:
                found += [start] if start in self.paths else under
        return found


class _Checkout:
    """Git runs only once something is asked that needs it."""

    def __init__(self, root: str, first_day: str) -> None:
        self.root, self.first_day = root, date.fromisoformat(calendar_day(first_day) or today())
        self._known: dict[tuple[str, bool], tuple[list[str], str] | None] = {}

    def _tree(self, commit: str) -> _Files:
        return _Files(set(listed(self.root, "ls-tree", "-rz", "--name-only", commit)))

    @cached_property
    def present(self) -> _Files:
        """By the commit and not by the disk, which a sparse checkout leaves half empty."""
        return self._tree("HEAD")

    @cached_property
    def on_main(self) -> _Files:
        """What only this branch has deleted is not gone from the project."""
        return self._tree(main_branch(self.root)[0])

    @cached_property
    def on_branches(self) -> set[str]:
        """What other branches have added."""
        return set(
            listed(
                self.root, *LOG, "--format=", "--name-only", "--no-renames", "--diff-filter=A", "--branches", "^HEAD"
            )
        )

    @cached_property
    def fates(self) -> dict[str, tuple[str, str]]:
        """Each path that this branch has lost: its name today, or "" if it was deleted, and the day of that."""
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
                fates.setdefault(old, (new, day) if new in self.present.paths else fates.get(new, ("", day)))
            else:
                day = field
        return fates

    @cached_property
    def lost(self) -> _Files:
        return _Files(self.fates.keys() - self.present.paths)

    def moves_of(self, memory: Memory) -> Iterator[triggers.Move]:
        names = {**dict.fromkeys(triggers.mentions(memory), False), **dict.fromkeys(memory.paths, True)}
        for name, is_path in names.items():
            if (name, is_path) not in self._known:
                self._known[name, is_path] = self._fate(name, is_path)
            if fate := self._known[name, is_path]:
                files, now = fate
                if now or self._was_there(files, memory, is_path):
                    yield memory.id, name, _place(name, files) if is_path and not now else files[0], now

    def _fate(self, name: str, is_path: bool) -> tuple[list[str], str] | None:
        """The lost files that a name meant, and what it is now, or "" if they are gone. None if it holds."""
        find = _Files.covered_by if is_path else _Files.ending_in
        if find(self.present, name) or not (files := sorted(find(self.lost, name))):
            return None
        if renamed := {path: self.fates[path][0] for path in files if self.fates[path][0]}:
            now = _new_name(name, renamed) if is_path else renamed.get(files[0], "")
            return (files, now) if now and (is_path or len({self.fates[path][0] for path in files}) == 1) else None
        return None if find(self.on_main, name) else (files, "")

    def _was_there(self, files: list[str], memory: Memory, is_path: bool) -> bool:
        """A text that was written after a file went is about its going, or about another file of that name."""
        day = max(self.fates[path][1] for path in files)
        if is_path:
            return day >= memory.created or self.on_branches.isdisjoint(files)
        return day > memory.created or (day == memory.created and not tells_of_change(memory.text))


def _place(name: str, files: list[str]) -> str:
    """The file or folder whose return would show that a path holds again."""
    start, is_glob = fixed_part(spellings(name)[0])
    return files[0] if is_glob else start


def _new_name(name: str, renamed: dict[str, str]) -> str:
    """A file's new path, or a folder or glob under the folder to which most of its files went; else ""."""
    name = name.removeprefix("./").lstrip("/")
    if name in renamed:
        return renamed[name]
    folder = os.path.commonpath([fixed_part(glob)[0].lstrip("/") for glob in spellings(name)])
    if not (folder and name.startswith(folder)):
        return ""
    ends = ((new, old[len(folder) :]) for old, new in renamed.items())
    folders = Counter(new.removesuffix(end) for new, end in ends if end and new.endswith(end))
    return next((new + name[len(folder) :] for new, count in folders.items() if 2 * count > len(renamed)), "")
