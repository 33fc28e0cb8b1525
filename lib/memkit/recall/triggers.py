"""Finds the memories that a file, a command or an error triggers."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence

from ..batches import batches
from ..index import words
from ..index.filters import Filters
from ..index.triggers import COMMAND, ERROR, MENTION, PATH, Trigger, Triggers, plain, whole_words, words_of
from ..memory import Memory
from ..project import checkout_root, git_folder
from ..shell import steps_of
from ..workspace import Store, Workspace

SEARCHED = 15_000  # characters at each end of an output or a command; clients show the model no more
SHORT_OUTPUT = 1000
MAX_FILES, MAX_STEPS = 30, 100
AT_A_TIME = 2  # the memories that triggers bring to one prompt or call
NARROW, BROAD = 8, 2  # the most memories that one narrow or broad trigger brings to a session
OUR_COMMANDS = ("mem", "mem-recall", "mem-store", "mem-capture")  # what they print is memories, not errors
VIEWERS = ("cd", "cat", "grep", "rg", "sed", "head", "tail", "nl", "git diff", "git show", "git log", "git grep")
LOGS = (".log", ".out", ".output", ".err", ".txt")
FOLDER_FLAGS = ("-C", "--prefix", "--cwd", "--dir", "--directory")  # these run a command in another folder
ONLY_NAME = ("git", "ls", "echo", "test", "[", "stat", "wc", *OUR_COMMANDS)  # these name files without opening them


def _runs(step: list[str], trigger: list[str]) -> bool:
    """Says whether a step runs a trigger's command, whatever its flags: `npm -w api test:unit` runs `npm test`."""
    count = next((at for at, word in enumerate(trigger) if word[0] == "-"), len(trigger))
    wanted = trigger[1:count]
    for before, word in zip(step, step[1:]):
        if wanted and word.startswith(wanted[0]) and not (wanted[0][-1] + word[len(wanted[0]) :] + " ")[:2].isalnum():
            wanted = wanted[1:]
        elif wanted and word[0] != "-" and (before[0] != "-" or "=" in before):  # neither a flag nor its value
            return False
    return not wanted and {*step, *(word.partition("=")[0] for word in step)}.issuperset(trigger[count:])


def _only_views_source(steps: list[list[str]]) -> bool:
    """Says whether a command only shows or searches files other than logs, so that an error in them is just text."""
    views = all(step[0] in VIEWERS or " ".join(step[:2]) in VIEWERS for step in steps)
    return views and not any(word.endswith(LOGS) or "/log" in word for step in steps for word in step[1:])


def _is_broad(trigger: Trigger) -> bool:
    """Says whether a trigger is a whole program, a kind of file, or a top folder."""
    kind, key, form = trigger
    return (kind == COMMAND and key == form) or (kind == PATH and "/" not in key and ("*" in form or "." not in form))


def _order(trigger: Trigger) -> tuple[bool, int, int]:
    return _is_broad(trigger), trigger[0], -len(trigger[2])


class Activity:
    """Holds the files, commands and output of a prompt or a call. Paths inside the project are from its root."""

    def __init__(self, folder: str, root: str = "") -> None:
        self.folder = os.path.realpath(folder or ".")
        self.root = root or checkout_root(self.folder)
        self.paths: list[str] = []
        self.names: list[str] = []  # of files whose folders are not known
        self.steps: list[list[str]] = []
        self.output = ""
        if self.folder != self.root:
            self._add(self.folder + "/")

    def _add(self, path: str) -> None:
        """Adds a path as it was written and with links resolved. A file of another worktree counts as this one's."""
        folder, name = os.path.split(os.path.join(self.folder, os.path.expanduser(path)))
        for place in {os.path.normpath(folder), os.path.realpath(folder)}:
            own = checkout_root(place)
            is_worktree = own != self.root and git_folder(own) and git_folder(own) == git_folder(self.root)
            self.paths.append(os.path.join(place, name).removeprefix((own if is_worktree else self.root) + "/"))

    def _read(self, output: str) -> None:
        output = output if len(output) <= 2 * SEARCHED else f"{output[:SEARCHED]}\n{output[-SEARCHED:]}"
        if "\x1b" in output:
            import re

            output = re.sub(r"\x1b\[[\d;]*m", "", output)
        self.output = output.lower()

    def of_call(self, paths: Sequence[str], command: str, output: str) -> Activity:
        for path in paths[:MAX_FILES]:
            self._add(path.replace("\0", ""))
        self.steps = steps_of(command[:SEARCHED])[:MAX_STEPS] if command else []
        for program, *arguments in self.steps:
            if program == "cd" and arguments:
                self.folder = os.path.join(self.folder, os.path.expanduser(arguments[0]))
                self._add(self.folder + "/")
            elif len(self.paths) < MAX_FILES:
                for before, argument in zip(["", *arguments], arguments[:MAX_FILES]):
                    path = os.path.expanduser(argument.partition("::")[0])
                    if (program not in ONLY_NAME or ">" in before) and os.path.isfile(os.path.join(self.folder, path)):
                        self._add(path)
                    elif before in FOLDER_FLAGS and os.path.isdir(os.path.join(self.folder, path)):
                        self._add(path + "/")
        if self.steps and _only_views_source(self.steps):
            complaints = ("fatal:", *(step[0] + ":" for step in self.steps))
            output = "\n".join(line for line in output[:SEARCHED].split("\n") if line.startswith(complaints))
        if not any(step[0] in OUR_COMMANDS for step in self.steps):
            self._read(output)
        return self

    def of_prompt(self, prompt: str) -> Activity:
        """Takes in the files that a prompt names, and any error that was pasted into it."""
        for name in words.files_in(prompt[:SEARCHED].replace("\0", ""))[:MAX_FILES]:
            places = (os.path.join(folder, name) for folder in (self.folder, self.root))
            if place := next(filter(os.path.exists, places), ""):
                self._add(place)
            else:
                self.names.append(name)
        self._read(prompt)
        return self

    def _errors(self, known: Triggers) -> list[Trigger]:
        """Returns the error triggers in the output. Comparing words first rules out nearly all of them cheaply."""
        is_long = len(self.output) > SHORT_OUTPUT  # then it is quicker to read all the keys than to look up its words
        keys = known.keys(ERROR) if is_long else []
        held = set(words_of(self.output)) if keys or not is_long else set()
        wanted = ["", *(held.intersection(keys) if is_long else held)]
        filed = (trigger for batch in batches(wanted) for trigger in known.under(ERROR, batch))
        likely = [trigger for trigger in filed if held.issuperset(whole_words(trigger[2]))]
        output = plain(self.output) if likely else ""
        return [trigger for trigger in likely if trigger[2] in output]

    def seen_from(self, root: str) -> Activity:
        """Returns this activity's files, with their paths from another project's root, such as a superproject's."""
        activity = Activity(root)
        activity.root = root
        activity.paths = [os.path.join(self.root, path).removeprefix(root + "/") for path in self.paths]
        if self.root.startswith(root + "/"):  # all work here is in that folder of the other project
            activity.paths.append(self.root.removeprefix(root + "/") + "/")
        # A name with a folder that is found from neither root is likelier to be this project's.
        activity.names = [name for name in self.names if "/" not in name or os.path.exists(f"{root}/{name}")]
        return activity

    def call_triggers(self, known: Triggers) -> Iterator[Trigger]:
        if self.output:
            yield from self._errors(known)
        if self.steps:
            line = " ".join(map(" ".join, self.steps))
            for trigger in known.under(COMMAND, [step[0] for step in self.steps]):
                wanted = trigger[2].split()
                if wanted[-1] in line and any(_runs(step, wanted) for step in self.steps):
                    yield trigger

    def file_triggers(self, known: Triggers, *, only_inside: bool) -> Iterator[Trigger]:
        paths = [path for path in self.paths if not (only_inside and path.startswith("/"))]
        names = [name for name in self.names if not (only_inside and name.startswith(("/", "~", "../")))]
        for path in dict.fromkeys(paths + names):
            yield from known.globs_of(path)
        if files := [path.rpartition("/")[2] for path in paths + names]:
            for trigger in known.under(MENTION, files):
                is_from_root = os.path.exists(os.path.join(self.root, trigger[2]))  # and so names no other package's
                if any(path == trigger[2] or (path.endswith("/" + trigger[2]) and not is_from_root) for path in paths):
                    yield trigger


def triggered_memories(
    workspace: Workspace, activity: Activity, filters: Filters, seen: Collection[str], limit: int
) -> list[Memory]:
    """Returns the triggered memories, surest first, less the `seen` ids. It counts no use and asks no server."""

    def seen_in(store: Store, count: int) -> list[Memory]:
        memories = triggered_memories_in(workspace, store, activity, filters, seen, count)
        return list(workspace.as_seen(store, memories).values())

    found = seen_in(workspace, limit)
    if len(found) < limit:  # more shared notes are asked for than are needed, since some may be muted
        notes = workspace.ask_shared(lambda shared: seen_in(shared, limit + NARROW)) or []
        given = {*seen, *(memory.id for memory in found)}
        found += [note for note in notes if note.id not in given]
    return found[:limit]


def _fired(
    workspace: Workspace, store: Store, activity: Activity, projects: Sequence[str]
) -> list[tuple[Trigger, Triggers]]:
    """Returns each trigger that fires, with where to look it up. A project's paths are matched from its own root."""
    db, roots, by_root = store.index.db, workspace.project().roots, {activity.root: [""]}
    for name in projects:
        has_own_root = name in roots and name in workspace.projects.sizes and not store.is_shared
        by_root.setdefault(roots[name] if has_own_root else activity.root, []).append(name)
    known = Triggers(db, ("", *projects))
    fired = [(trigger, known) for trigger in activity.call_triggers(known)]
    for root, names in by_root.items():
        known, there = Triggers(db, names), activity if root == activity.root else activity.seen_from(root)
        fired += [(trigger, known) for trigger in there.file_triggers(known, only_inside=store.is_shared)]
    return fired


def triggered_memories_in(
    workspace: Workspace, store: Store, activity: Activity, filters: Filters, seen: Collection[str], limit: int
) -> list[Memory]:
    index = store.index

    def ids() -> list[str]:
        fired = _fired(workspace, store, activity, filters.projects or ())
        withheld, holders = index.withheld(filters) if fired else {}, []
        for trigger, known in sorted(fired, key=lambda each: _order(each[0]))[:MAX_FILES]:
            holders += known.holders(trigger, BROAD if _is_broad(trigger) else NARROW, withheld)
        return [memory_id for memory_id in dict.fromkeys(holders) if memory_id not in seen][:limit]

    for _ in range(3):  # again if a note turns out to have been edited, since it may have lost the trigger
        wanted = index.read(ids)
        revision = wanted and index.revision()
        memories = index.get_many(wanted)
        if not wanted or revision == index.revision():
            found = (workspace.against_code(memories[memory_id]) for memory_id in wanted if memory_id in memories)
            return sorted(found, key=lambda memory: memory.is_stale)
    return []
