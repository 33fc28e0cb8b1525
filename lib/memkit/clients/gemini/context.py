"""What Gemini CLI loads by itself, and its own memory."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ...files import is_within
from ...project import checkout_root
from ..common.context import Context, OwnNote, between, existing, in_checkout, settings_in, text_in, with_includes
from ..common.reader import entries, files, mapping, string

INCLUDE, INCLUDE_DEPTH = r"[A-Za-z./]\S*", 5


class GeminiContext(Context):
    def at_start(self) -> list[str]:
        names = _names(self.home, self.folder + "/.gemini")
        memory = [place for place, folder in _memory_folders(self.home) if folder == self.folder]
        own = _included(existing([self.home], *names), os.path.realpath(self.home))
        project = _included(existing(in_checkout(self.folder), *names), checkout_root(self.folder))
        return own + project + existing(memory, "MEMORY.md")

    def after_reading(self, path: str) -> list[str]:
        if self.payload.get("tool_name") != "read_file":
            return []
        nested = existing(between(self.folder, path), *_names(self.home, self.folder + "/.gemini"))
        return _included(nested, checkout_root(self.folder))


def _included(paths: list[str], top: str) -> list[str]:
    return with_includes(paths, INCLUDE, INCLUDE_DEPTH, lambda path: is_within(path, top))


def _names(*places: str) -> list[str]:
    """Of its instruction files, by the last of these folders whose settings say."""
    chosen = [mapping(settings_in(place + "/settings.json").get("context")).get("fileName") for place in places]
    names = next((each for each in reversed(chosen) if each), None)
    return [*filter(None, map(string, names if isinstance(names, list) else [names])), "GEMINI.md"]


def _memory_folders(home: str) -> Iterator[tuple[str, str]]:
    """Each with the folder that it is about."""
    for project in entries(home + "/tmp"):
        if os.path.isdir(place := project.path + "/memory"):
            yield place, text_in(project.path + "/.project_root").strip()


def own_notes(home: str) -> Iterator[OwnNote]:
    yield from (OwnNote(path, [""]) for path in existing([home], "GEMINI.md"))
    for place, folder in _memory_folders(home):
        yield from (OwnNote(path, [folder] if folder else []) for path in files(place, (".md",), 0))
