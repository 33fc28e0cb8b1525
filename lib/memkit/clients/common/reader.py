"""What the readers of all clients' transcripts share."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping

from ...errors import describe, warn
from ...memory import make_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ...state.turns import Turn


Record = dict[str, "Any"]


NOT_SEARCHED = ("subagents", ".git", "node_modules")

PATH_KEYS = ("file_path", "filePath", "notebook_path", "absolute_path", "path")
PROSE = (None, "text", "Text", "input_text", "output_text")  # types of block
MAX_TRAIL = 50
YEAR_10000_MS = 253402300800000


class Reader:
    """Makes turns of one client's records. `state` is kept in the mark, so it never holds a turn's text."""

    client: str

    def __init__(self, path: str, state: Record) -> None:
        self.path = path
        self.facts: dict[str, dict[str, str]] = {}  # the branch and title of each session
        self.state: Record = {"id": string(os.path.splitext(os.path.basename(path))[0]), **state}

    @staticmethod
    def sources(environ: Mapping[str, str]) -> list[str]:
        return []

    @staticmethod
    def claims(record: Record) -> bool:
        """Whether only this client writes such a record."""
        raise NotImplementedError

    def wanted(self, line: bytes) -> bool:
        """False for a line that can't matter, which saves parsing it."""
        return True

    def read(self, record: Record) -> list[Turn]:
        raise NotImplementedError

    def finish(self) -> list[Turn]:
        """The turns that were held back to see what followed."""
        return []

    def place(self) -> tuple[str, str | None, str | None]:
        """The session, the folder that it is in, and the one from which it went down into that."""
        base = self.state.get("folder")
        return self.state["id"], self.state.get("subfolder", base), base

    def note(self, key: str, value: object) -> None:
        if value != self.state.get(key) and string(value):
            self.state[key] = string(value)

    def tell(self, name: str, value: object) -> None:
        """One of the session's facts."""
        if text := string(value).strip():
            self.facts.setdefault(self.state["id"], {})[name] = text

    def tell_attended(self, is_attended: bool) -> None:
        """Whether a person takes part, rather than a script."""
        self.tell("attended", "yes" if is_attended else "no")

    def name_origin(self, folder: object, address: object) -> None:
        """Notes the origin that the transcript gives for a folder from here on, without its credentials."""
        from ...project.git import canonical, normalise, without_alias

        url, origins = string(address), dict(self.state.get("origins", {}))
        origins.pop(string(folder), None)
        if ":" in url.partition("/")[0] and not url.startswith("file:"):
            origins[string(folder)] = canonical(
                normalise(without_alias(url if "://" in url or "@" in url else "git@" + url))
            )
        self.state["origins"] = origins

    def move_to(self, folder: object) -> None:
        """Notes the session's folder. The `trail` has its first folder, and then the latest ones in order."""
        base = self.state.get("folder")
        if not string(folder) or folder == self.state.get("subfolder", base):
            return
        if base:
            first, *later = self.state.get("trail", [base])
            self.state["trail"] = [first, *[each for each in later if each != folder][-MAX_TRAIL:], string(folder)]
        self.state.pop("subfolder", None)
        went_down = base and string(folder).startswith(base + "/") and base != os.path.expanduser("~")
        self.note("subfolder" if went_down else "folder", folder)


class DatabaseReader(Reader):
    """Reads all the sessions of a database, or `only` one. `before` is the `progress` of the last reading."""

    def __init__(self, path: str, before: dict[str, list[int]], skipped: dict[str, int], only: str) -> None:
        super().__init__(path, {})
        self.before, self.skipped, self.only = before, skipped, only
        self.progress: dict[str, list[int]] = {}
        self.known = False  # it is this client's
        self.passed_over = False  # another session than `only` has news

    def turns(self) -> Iterator[Turn]:
        raise NotImplementedError


def turn(role: str, text: str, when: object, kind: str = "") -> list[Turn]:
    """One turn, or none if there is no text. `when` is ISO 8601 text or epoch milliseconds."""
    if not text:
        return []
    if isinstance(when, (int, float)) and 0 < when < YEAR_10000_MS:
        seconds, milliseconds = divmod(int(when), 1000)
        when = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{milliseconds:03}Z"
    made = {"role": role, "content": text, **({"kind": kind} if kind else {})}
    if timestamp := string(when):
        made["timestamp"] = timestamp
    return [made]


def action(call_id: object, when: object, tool: object, arguments: object, output: str, *, failed: bool) -> list[Turn]:
    """A finished tool call, with its arguments under any client's names, as turns that hold nothing else."""
    from .actions import kept_of

    paths, command = paths_and_command(mapping(arguments))
    (empty,) = turn("assistant", " ", when)
    call = (string(call_id), empty.get("timestamp", ""))  # the same in a fork, an export and an upgraded database
    return [
        {**empty, "content": "", "actions": [{**kept, "id": make_id(*call, path)[2:]}]}
        for path in paths or [""]
        if (kept := kept_of(string(tool), path, command, output, failed))
    ]


def paths_and_command(arguments: Record) -> tuple[list[str], str]:
    """The files that a call reads or changes, or its shell command."""
    command = string(arguments.get("command") or arguments.get("patchText"))
    if command.lstrip().startswith("*** Begin Patch"):
        headers = (line.partition(": ") for line in command.split("\n") if line.startswith("*** "))
        return [path.strip() for header, _, path in headers if header.endswith((" File", "Move to"))], ""
    if command or "pattern" in arguments or "query" in arguments:  # a search's path is only where it looks
        return [], command
    return [path for key in PATH_KEYS if key in arguments and (path := string(arguments[key]))][:1], ""


def string(value: object) -> str:
    """A field as text. JSON can spell half a surrogate pair, which nothing downstream could write."""
    if not isinstance(value, str):
        return ""
    return value if value.isascii() else value.encode("utf-8", "replace").decode()


def mapping(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def listed(value: object) -> list[Record]:
    """The objects in a list."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text_of(content: object) -> str:
    """The prose of a string or a list of blocks: no tool call or result, no reasoning, nothing that a client added."""
    if not isinstance(content, list):
        return string(content)
    texts = []
    for block in content:
        if not isinstance(block, dict):
            texts.append(string(block))
        elif block.get("type") in PROSE and not (
            block.get("thought") or block.get("synthetic") or block.get("ignored")
        ):
            texts.append(string(block.get("text")))
    return "\n\n".join(filter(None, texts))


def root(environ: Mapping[str, str], variable: str, default: str) -> str | None:
    """The folder that a variable names, or else its default under HOME."""
    home = environ.get("HOME")
    return environ.get(variable) or (os.path.join(home, default) if home else None)


def files(folder: str, suffixes: tuple[str, ...], depth: int = 32) -> list[str]:
    """The files with these endings, down to `depth` folders below this one."""
    found = []
    for entry in entries(folder):
        if entry.is_dir(follow_symlinks=False):
            if depth and entry.name not in NOT_SEARCHED:
                found += files(entry.path, suffixes, depth - 1)
        elif entry.name.endswith(suffixes) and (entry.is_file(follow_symlinks=False) or os.path.isfile(entry.path)):
            found.append(entry.path)
    return found


def entries(folder: str) -> list[os.DirEntry[str]]:
    """What a folder holds, by name. One that is absent is empty; one that can't be listed is also a warning."""
    try:
        return sorted(os.scandir(folder), key=lambda entry: entry.name)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        warn(describe(error))
        return []
