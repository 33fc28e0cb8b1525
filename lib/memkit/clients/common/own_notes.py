"""Helps the clients' modules to list the notes that a client keeps as its own memory."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice

from ...errors import MemkitError
from ...files import parse_json, read_text
from .reader import Record, mapping, string

FIRST_RECORDS = 20  # of a transcript, in which its folder is looked for


class OwnNote:
    """A file of a client's own memory, or with `text` one part of it.

    `folders` are those that it may be about, "" being all. Unless there is just one, its project is not known.
    """

    def __init__(self, path: str, folders: Iterable[str], text: str | None = None) -> None:
        self.path, self.folders, self.text = path, sorted(set(folders)), text


def settings_in(path: str) -> Record:
    """Gives the JSON object in a file. One that cannot be read is empty, and the client's to complain of."""
    with suppress(OSError, ValueError, MemkitError):
        return mapping(parse_json(read_text(path) or "{}", path))
    return {}


def existing(folders: Iterable[str], *names: str) -> list[str]:
    return [path for folder in folders for name in names if os.path.isfile(path := os.path.join(folder, name))]


def recorded_folder(transcript: str) -> str:
    """Gives the folder in which a session began, or ""."""
    with suppress(OSError, MemkitError), open(transcript, "rb") as file:
        for line in islice(file, FIRST_RECORDS):
            if b'"cwd"' in line and (folder := string(mapping(parse_json(line, transcript)).get("cwd"))):
                return folder.replace("\0", "")
    return ""


def folders_named(name: str, folder: str, name_of: Callable[[str], str]) -> Iterator[str]:
    """Gives every folder on the disk for which a client would use this name, for when its records have expired."""
    if name_of(folder) == name:
        yield folder
    with suppress(OSError):
        for entry in list(os.scandir(folder)):
            if f"{name}-".startswith(name_of(entry.path) + "-") and entry.is_dir(follow_symlinks=False):
                yield from folders_named(name, entry.path, name_of)
