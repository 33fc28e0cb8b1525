"""What a client puts before its model by itself, and what it keeps of its own memory."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import islice

from ...errors import MemkitError
from ...files import parse_json, read_text
from ...index.signs import spellings
from ...project import checkout_root
from ...vault.header import Header
from .reader import Record, files, mapping, string

MAX_BYTES = 1 << 20  # of one file
MAX_FILES = 200
FIRST_RECORDS = 20  # of a transcript, in which its folder is looked for
NOT_INCLUDING = r"(?ms)^ *(```|~~~).*?^ *\1|`[^`\n]*`|<!--.*?-->"


class Context:
    """Of a session that began in `folder`. A file is named only if it is sure to be loaded. `home` is the client's."""

    def __init__(self, home: str, folder: str, payload: Record) -> None:
        self.home, self.folder, self.payload = home, folder, payload

    def at_start(self) -> list[str]:
        """The files that the model has from the first prompt."""
        return []

    def at_hand(self) -> list[str]:
        """The files that the client brings, or points the model to, when they are needed."""
        return []

    def after_reading(self, path: str) -> list[str]:
        """The files that come with the result of this event's tool call on a path."""
        return []

    def shown(self, path: str, text: str) -> str:
        """The part of a loaded file that reaches the model."""
        return text


class OwnNote:
    """A file of a client's own memory, or with `text` one part of it.

    `folders` are those that it may be about, "" being all. Unless there is just one, its project is not known.
    """

    def __init__(self, path: str, folders: Iterable[str], text: str | None = None) -> None:
        self.path, self.folders, self.text = path, sorted(set(folders)), text


def text_in(path: str) -> str:
    """Nothing for what is not a readable text file, which is the client's to complain of."""
    with suppress(OSError, ValueError, MemkitError):
        return read_text(path, MAX_BYTES) if os.path.isfile(path) else ""
    return ""


def settings_in(path: str) -> Record:
    with suppress(OSError, ValueError, MemkitError):
        return mapping(parse_json(read_text(path) or "{}", path))
    return {}


def is_set(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("1", "true", "yes", "on")


def upwards(folder: str, top: str = "/") -> list[str]:
    """A folder and those around it as far as `top`, the outermost first."""
    parent = os.path.dirname(folder)
    return [folder] if folder in (top, parent) else [*upwards(parent, top), folder]


def in_checkout(folder: str) -> list[str]:
    return upwards(folder, checkout_root(folder))


def between(folder: str, path: str) -> list[str]:
    """The folders below one that lead to a file."""
    return upwards(os.path.dirname(path), folder)[1:] if path.startswith(folder + "/") else []


def existing(folders: Iterable[str], *names: str) -> list[str]:
    return [path for folder in folders for name in names if os.path.isfile(path := os.path.join(folder, name))]


def with_includes(paths: list[str], pattern: str, depth: int, allows: Callable[[str], bool]) -> list[str]:
    """These files and those that they name outside code, by an @ and a path that fits `pattern`."""

    def named_in(path: str) -> list[str]:
        text, folder = text_in(path), os.path.dirname(os.path.realpath(path))
        names = re.findall(rf"(?<!\S)@({pattern})", re.sub(NOT_INCLUDING, " ", text)) if "@" in text else []
        return [os.path.realpath(os.path.join(folder, os.path.expanduser(name))) for name in names[:MAX_FILES]]

    found, level = dict.fromkeys(paths), paths
    for _ in range(depth):
        named = dict.fromkeys(each for path in level[:MAX_FILES] for each in named_in(path))
        level = [path for path in named if path not in found and os.path.isfile(path) and allows(path)]
        found.update(dict.fromkeys(level))
    return list(found)


def rules_in(folder: str, suffix: str = ".md", key: str = "paths") -> Iterator[tuple[str, list[str]]]:
    """Each rule file, with the globs under that key of its header."""
    for path in files(folder, (suffix,)):
        header = re.match(r"(?s)---\s*\n(.*?\n)---", text_in(path))
        yield path, Header(header[1].splitlines(keepends=True)).values(key) if header else []


def matches(path: str, glob: str) -> bool:
    """As in .gitignore: * stays within a folder, and a glob without a slash holds at any depth."""
    parts = path.split("/")
    if "/" not in glob.rstrip("/"):
        return any(fnmatchcase(part, each) for each in spellings(glob) for part in parts)
    return any(
        fnmatchcase(path if "**" in each else "/".join(parts[: each.count("/") + 1]), each) for each in spellings(glob)
    )


def recorded_folder(transcript: str) -> str:
    with suppress(OSError, MemkitError), open(transcript, "rb") as file:
        for line in islice(file, FIRST_RECORDS):
            if b'"cwd"' in line and (folder := string(mapping(parse_json(line, transcript)).get("cwd"))):
                return folder.replace("\0", "")
    return ""


def folders_named(name: str, folder: str, name_of: Callable[[str], str]) -> Iterator[str]:
    """Once its records have expired: every folder on the disk in which the client would use this memory."""
    if name_of(folder) == name:
        yield folder
    with suppress(OSError):
        for entry in list(os.scandir(folder)):
            if f"{name}-".startswith(name_of(entry.path) + "-") and entry.is_dir(follow_symlinks=False):
                yield from folders_named(name, entry.path, name_of)
