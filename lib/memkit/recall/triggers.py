"""The memories that a file, a command or an error calls for."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence

from ..batches import batches
from ..index import words
from ..index.triggers import COMMAND, ERROR, MENTION, PATH, Trigger, Triggers, plain, whole_words, words_of
from ..memory import Memory
from ..project import checkout_root, git_folder
from ..shell import steps_of
from ..workspace import Store, Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..index.filters import Filters


SEARCHED = 15_000  # characters at each end of an output or a command; clients show the model no more
SHORT_OUTPUT = 1000
MAX_FILES, MAX_STEPS = 30, 100
AT_A_TIME = 2  # the memories that triggers bring to one prompt or call
NARROW, BROAD = 8, 2  # the memories that one trigger can ever bring to a session
OUR_COMMANDS = ("mem", "mem-recall", "mem-store", "mem-capture")  # what they print is memories, not errors
VIEWERS = ("cd", "cat", "grep", "rg", "sed", "head", "tail", "nl", "git diff", "git show", "git log", "git grep")
LOGS = (".log", ".out", ".output", ".err", ".txt")
FOLDER_FLAGS = ("-C", "--prefix", "--cwd", "--dir", "--directory")  # these run a command in another folder
ONLY_NAME = ("git", "ls", "echo", "test", "[", "stat", "wc", *OUR_COMMANDS)  # these name files without opening them


def _runs(step: list[str], trigger: list[str]) -> bool:
    """A trigger's words open the step, as `npm test` does `npm -w api test:unit`. Its flags may come anywhere."""
    count = next((at for at, word in enumerate(trigger) if word[0] == "-"), len(trigger))
    wanted = trigger[1:count]
    for before, word in zip(step, step[1:]):
        if wanted and word.startswith(wanted[0]) and not (wanted[0][-1] + word[len(wanted[0]) :] + " ")[:2].isalnum():
            wanted = wanted[1:]
        elif wanted and word[0] != "-" and (before[0] != "-" or "=" in before):  # neither a flag nor its value
            return False
    return not wanted and {*step, *(word.partition("=")[0] for word in step)}.issuperset(trigger[count:])


def _is_source(steps: list[list[str]]) -> bool:
    """Whether a command only shows or searches files other than logs, so that an error in them has not happened."""
    views = all(step[0] in VIEWERS or " ".join(step[:2]) in VIEWERS for step in steps)
    return views and not any(word.endswith(LOGS) or "/log" in word for step in steps for word in step[1:])


def _is_broad(trigger: Trigger) -> bool:
    """A whole program, a kind of file, or a top folder."""
    kind, key, form = trigger
    return (kind == COMMAND and key == form) or (kind == PATH and "/" not in key and ("*" in form or "." not in form))


def _order(trigger: Trigger) -> tuple[bool, int, int]:
    return _is_broad(trigger), trigger[0], -len(trigger[2])


class Activity:
    """What is happening, in the terms of triggers. Its paths are from the project's root, if they are in it."""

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
        """As it was written and with links followed. A file of another worktree is the same as this one's."""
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
        if self.steps and _is_source(self.steps):
            complaints = ("fatal:", *(step[0] + ":" for step in self.steps))
            output = "\n".join(line for line in output[:SEARCHED].split("\n") if line.startswith(complaints))
        if not any(step[0] in OUR_COMMANDS for step in self.steps):
            self._read(output)
        return self

    def of_prompt(self, prompt: str) -> Activity:
        """The files that it names, and any error that was pasted into it."""
        for name in words.files_in(prompt[:SEARCHED].replace("\0", ""))[:MAX_FILES]:
            places = (os.path.join(folder, name) for folder in (self.folder, self.root))
            if place := next(filter(os.path.exists, places), ""):
                self._add(place)
            else:
                self.names.append(name)
        self._read(prompt)
        return self

    def _errors(self, known: Triggers) -> list[Trigger]:
        """Words rule out nearly every trigger, at less cost than a search of the output for each."""
        is_long = len(self.output) > SHORT_OUTPUT  # then it is quicker to read all the keys than to look up its words
        keys = known.keys(ERROR) if is_long else []
        held = set(words_of(self.output)) if keys or not is_long else set()
        wanted = ["", *(held.intersection(keys) if is_long else held)]
        filed = (trigger for batch in batches(wanted) for trigger in known.under(ERROR, batch))
        likely = [trigger for trigger in filed if held.issuperset(whole_words(trigger[2]))]
        output = plain(self.output) if likely else ""
        return [trigger for trigger in likely if trigger[2] in output]

    def seen_from(self, root: str) -> Activity:
        """Its files, with their paths from another project's root, such as a superproject's."""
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
                if trigger[2].rpartition(" ")[2] in line and any(
                    _runs(step, trigger[2].split()) for step in self.steps
                ):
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
    """Those of the surest and narrowest triggers first, less the `seen` ids. It is not use, and it asks no server."""
    found = list(
        workspace.as_seen(
            workspace, triggered_memories_in(workspace, workspace, activity, filters, seen, limit)
        ).values()
    )

    def theirs(shared: Store) -> list[Memory]:
        # More than are needed, since some may be muted.
        notes = workspace.as_seen(
            shared, triggered_memories_in(workspace, shared, activity, filters, seen, limit + NARROW)
        )
        given = {*seen, *(memory.id for memory in found)}
        return [memory for memory in notes.values() if memory.id not in given]

    return found if len(found) >= limit else [*found, *(workspace.ask_shared(theirs) or ())][:limit]


def _fired(
    workspace: Workspace, store: Store, activity: Activity, projects: Sequence[str]
) -> list[tuple[Trigger, Triggers]]:
    """Each trigger that fires, with those among which it did. A project's paths are matched from its own root."""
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
        fired = sorted(_fired(workspace, store, activity, filters.projects or ()), key=lambda each: _order(each[0]))[
            :MAX_FILES
        ]
        withheld = index.withheld(filters) if fired else {}
        holders = (
            each
            for trigger, known in fired
            for each in known.holders(trigger, BROAD if _is_broad(trigger) else NARROW, withheld)
        )
        return [memory_id for memory_id in dict.fromkeys(holders) if memory_id not in seen][:limit]

    for _ in range(3):  # again if a note turns out to have been edited, since it may have lost the trigger
        wanted = index.read(ids)
        revision = wanted and index.revision()
        memories = index.get_many(wanted)
        if not wanted or revision == index.revision():
            found = (workspace.against_code(memories[memory_id]) for memory_id in wanted if memory_id in memories)
            return sorted(found, key=lambda memory: memory.is_stale)
    return []
