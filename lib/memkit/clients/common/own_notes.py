"""Helps the clients' modules to find where a client keeps its files, and to list the notes of its own memory."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from ...errors import MemkitError
from ...files import parse_json, read_or_empty
from .reader import Record, mapping, string

MAX_SETTINGS = 64 << 20  # characters


class OwnNote:
    """Holds a file of a client's own memory, or with `text` one part of it.

    `folders` are those that it may be about, where "" means global. Its project is known only if there is just one.
    """

    def __init__(self, path: str, folders: Iterable[str], text: str | None = None) -> None:
        self.path, self.folders, self.text = path, sorted(set(folders)), text


def existing(folders: Iterable[str], *names: str) -> list[str]:
    """Returns the files of these names that the folders hold."""
    return [path for folder in folders for name in names if os.path.isfile(path := os.path.join(folder, name))]


def settings_in(path: str) -> Record:
    """Returns the JSON object in a file. One that cannot be read is empty, and the client's to complain of."""
    from .parts import without_comments

    try:
        return mapping(parse_json(without_comments(read_or_empty(path, MAX_SETTINGS)), path))
    except MemkitError:
        return {}


def folder_set_in(path: str, *keys: str) -> str:
    """Returns the folder that a settings file names under these nested keys, or "" if it gives no whole path."""
    value: object = settings_in(path)
    for key in keys:
        value = mapping(value).get(key)
    chosen = os.path.expanduser(string(value).replace("\0", ""))
    return os.path.normpath(chosen) if os.path.isabs(chosen) else ""


def recorded_folder(transcript: str) -> str:
    """Returns the folder in which a session began, or ""."""
    from .records import Lines

    try:
        with open(transcript, "rb") as file:
            folders = (string(record.get("cwd")) for record in Lines(file, 0, {}))
            return next(filter(None, folders), "").replace("\0", "")
    except OSError:
        return ""


def dashed(folder: str) -> str:
    """Returns a path with a dash for all but ASCII letters and digits. JavaScript counts a rare character as two."""
    return re.sub(r"[^A-Za-z0-9]", lambda found: "--" if ord(found[0]) > 0xFFFF else "-", folder)


def folders_named(name: str, recorded: Iterable[str], name_of: Callable[[str], str] = dashed) -> list[str]:
    """Returns the folders that a client stores under this name: those in its records, or else those on the disk."""
    return [folder for folder in recorded if name_of(folder) == name] or list(_on_disk(name, "/"))


def _on_disk(name: str, parent: str) -> Iterator[str]:
    with suppress(OSError):
        for folder in (each.path for each in os.scandir(parent) if each.is_dir(follow_symlinks=False)):
            if dashed(folder) == name:
                yield folder
            elif name.startswith(dashed(folder) + "-"):
                yield from _on_disk(name, folder)
