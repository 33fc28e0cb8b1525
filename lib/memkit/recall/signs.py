"""The memories that a file, a command or an error calls for."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence

from ..batches import batches
from ..index import words
from ..index.signs import COMMAND, ERROR, MENTION, PATH, Sign, Signs, plain, whole_words, words_of
from ..memory import Memory
from ..project import checkout_root
from ..shell import steps_of
from ..workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..index.filters import Filters


SEARCHED = 15_000  # characters at each end of an output or a command; clients show the model no more
MAX_FILES, MAX_STEPS = 30, 100
NARROW, BROAD = 8, 2  # the memories that one sign can ever bring to a session
OUR_COMMANDS = ("mem", "mem-recall", "mem-store", "mem-capture")  # what they print is memories, not errors
ONLY_NAME = ("git", "ls", "echo", "test", "[", "stat", "wc", *OUR_COMMANDS)  # these name files without opening them


def _runs(step: list[str], sign: list[str]) -> bool:
    """A sign's words open the step, as `npm test` does `npm test:unit`. Its flags may come anywhere after them."""
    count = next((at for at, word in enumerate(sign) if word[0] == "-"), len(sign))
    start, line = " ".join(sign[:count]), " ".join(step[:1] + step[3:] if step[:2] == ["git", "-C"] else step)
    opens = line.startswith(start) and not (start[-1].isalnum() and line[len(start) : len(start) + 1].isalnum())
    given = {*step, *(word.partition("=")[0] for word in step)}
    return opens and given.issuperset(sign[count:])


def _covers(glob: str, path: str) -> bool:
    """Given that it does if * may cross folders. It may in *.go and in docs/*, but not in src/*.go."""
    last = glob.rpartition("/")[2]
    return "/" not in glob or "**" in glob or last == "*" or "*" not in last or glob.count("/") == path.count("/")


def _is_broad(sign: Sign) -> bool:
    """A whole program, a kind of file, or a top folder."""
    kind, key, form = sign
    return (kind == COMMAND and key == form) or (kind == PATH and "/" not in key and ("*" in form or "." not in form))


class Scene:
    """What is happening, in the terms of signs. Its paths are from the project's root, if they are in it."""

    def __init__(self, folder: str) -> None:
        self.folder = os.path.realpath(folder or ".")
        self.root = checkout_root(self.folder)
        self.paths: list[str] = []
        self.names: list[str] = []  # of files whose folders are not known
        self.steps: list[list[str]] = []
        self.output = ""
        if self.folder != self.root:
            self._add(self.folder + "/")

    def _add(self, path: str) -> None:
        folder, name = os.path.split(os.path.join(self.folder, path))
        self.paths.append(os.path.join(os.path.realpath(folder), name).removeprefix(self.root + "/"))

    def _read(self, output: str) -> None:
        output = output if len(output) <= 2 * SEARCHED else f"{output[:SEARCHED]}\n{output[-SEARCHED:]}"
        if "\x1b" in output:
            import re

            output = re.sub(r"\x1b\[[\d;]*m", "", output)
        self.output = output.lower()

    def of_call(self, paths: Sequence[str], command: str, output: str) -> Scene:
        for path in paths[:MAX_FILES]:
            self._add(path.replace("\0", ""))
        self.steps = steps_of(command[:SEARCHED])[:MAX_STEPS] if command else []
        for program, *arguments in self.steps:
            if program == "cd" and arguments:
                self.folder = os.path.join(self.folder, arguments[0])
                self._add(self.folder + "/")
            elif program not in ONLY_NAME and len(self.paths) < MAX_FILES:
                for argument in arguments[:MAX_FILES]:
                    if os.path.isfile(os.path.join(self.folder, argument)):
                        self._add(argument)
        if not any(step[0] in OUR_COMMANDS for step in self.steps):
            self._read(output)
        return self

    def of_prompt(self, prompt: str) -> Scene:
        """The files that it names, and any error that was pasted into it."""
        for name in words.files_in(prompt[:SEARCHED].replace("\0", ""))[:MAX_FILES]:
            places = (os.path.join(folder, name) for folder in (self.folder, self.root))
            if place := next(filter(os.path.exists, places), ""):
                self._add(place)
            else:
                self.names.append(name)
        self._read(prompt)
        return self

    def _errors(self, known: Signs) -> list[Sign]:
        """Words rule out nearly every sign, at less cost than a search of the output for each."""
        held = set(words_of(self.output)) if (keys := known.keys(ERROR)) else set()
        filed = (sign for batch in batches(["", *held.intersection(keys)]) for sign in known.under(ERROR, batch))
        likely = [sign for sign in filed if held.issuperset(whole_words(sign[2]))]
        output = plain(self.output) if likely else ""
        return [sign for sign in likely if sign[2] in output]

    def signs(self, known: Signs) -> Iterator[Sign]:
        if self.output:
            yield from self._errors(known)
        if self.steps:
            for sign in known.under(COMMAND, [step[0] for step in self.steps]):
                if any(_runs(step, sign[2].split()) for step in self.steps):
                    yield sign
        for path in dict.fromkeys(self.paths + self.names):
            yield from (sign for sign in known.globs_of(path) if _covers(sign[2], path))
        if files := [path.rpartition("/")[2] for path in self.paths + self.names]:
            for sign in known.under(MENTION, files):
                if any(f"/{path}".endswith("/" + sign[2]) for path in self.paths):
                    yield sign


def called_for(workspace: Workspace, scene: Scene, filters: Filters, seen: Collection[str], limit: int) -> list[Memory]:
    """Those of the surest and narrowest signs first, less the `seen` ids. It is not use, and it asks no server."""
    index = workspace.index

    def ids() -> list[str]:
        known = Signs(index.db, filters.projects or ())
        signs = sorted(scene.signs(known), key=lambda sign: (_is_broad(sign), sign[0], -len(sign[2])))[:MAX_FILES]
        holders = (each for sign in signs for each in known.holders(sign, BROAD if _is_broad(sign) else NARROW))
        return [memory_id for memory_id in dict.fromkeys(holders) if memory_id not in seen][:limit]

    for _ in range(3):  # again if a note turns out to have been edited, since it may have lost the sign
        wanted = index.read(ids)
        revision = wanted and index.revision()
        memories = index.get_many(wanted)
        if not wanted or revision == index.revision():
            return [memories[memory_id] for memory_id in wanted if memory_id in memories]
    return []
