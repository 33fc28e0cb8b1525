"""What Qwen Code loads by itself, and its own memory."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from ...files import is_within
from ...project import checkout_root
from ..common.context import (
    Context,
    OwnNote,
    existing,
    folders_named,
    matches,
    recorded_folder,
    rules_in,
    settings_in,
    text_in,
    upwards,
    with_includes,
)
from ..common.reader import Record, entries, files, mapping, string

NAMES = ["QWEN.md", "AGENTS.md"]
INCLUDE, INCLUDE_DEPTH = r"[A-Za-z./]\S*", 5
INDEX_LINES, INDEX_CHARACTERS = 200, 25_000


class QwenContext(Context):
    def __init__(self, home: str, folder: str, payload: Record) -> None:
        super().__init__(home, folder, payload)
        self.root = checkout_root(folder)
        self.settings = [settings_in(place + "/settings.json") for place in (home, folder + "/.qwen")]
        self.is_trusted = not mapping(self._setting("security", "folderTrust")).get("enabled")  # or we cannot tell

    def _setting(self, group: str, name: str) -> object:
        values = (mapping(settings.get(group)).get(name) for settings in reversed(self.settings))
        return next((value for value in values if value is not None), None)

    def at_start(self) -> list[str]:
        chosen = self._setting("context", "fileName") or NAMES
        names = list(filter(None, map(string, chosen if isinstance(chosen, list) else [chosen])))
        found = existing([self.home], *names)
        if self.is_trusted:
            found += existing(upwards(self.folder, os.path.dirname(self.root)), *names)
            found += existing([self.root], ".qwen/QWEN.local.md") if os.path.exists(self.root + "/.git") else []
        found = with_includes(found, INCLUDE, INCLUDE_DEPTH, lambda path: is_within(path, self.root))
        return found + [rule for rule, globs in self._rules() if not globs] + self._indexes()

    def at_hand(self) -> list[str]:
        """Path rules, and the notes of its own memory that an index names."""
        notes = [
            os.path.join(os.path.dirname(index), name)
            for index in self._indexes()
            for name in re.findall(r"\]\(([^)\n]+\.md)\)", self.shown(index, text_in(index)))
        ]
        return [rule for rule, globs in self._rules() if globs] + notes

    def after_reading(self, path: str) -> list[str]:
        name = os.path.relpath(path, self.folder)
        rules = self._rules() if is_within(path, self.folder) else []
        return [rule for rule, globs in rules if any(matches(name, glob) for glob in globs if "/" in glob)]

    def shown(self, path: str, text: str) -> str:
        if os.path.basename(path) == "MEMORY.md":
            return "\n".join(text.split("\n")[:INDEX_LINES])[:INDEX_CHARACTERS]
        return text

    def _rules(self) -> list[tuple[str, list[str]]]:
        places = [self.home, *([self.root + "/.qwen"] if self.is_trusted else [])]
        return [rule for place in places for rule in rules_in(place + "/rules")]

    def _indexes(self) -> list[str]:
        if self._setting("memory", "enableManagedAutoMemory") is False or self.payload.get("agent_id"):
            return []
        base = _memory_base(self.home)
        return existing([base + "/memories", f"{base}/projects/{_name_of(self.root)}/memory"], "MEMORY.md")


def _memory_base(home: str) -> str:
    return os.environ.get("QWEN_CODE_MEMORY_BASE_DIR") or os.environ.get("QWEN_RUNTIME_DIR") or home


def _name_of(folder: str) -> str:
    """Its name under projects/. JavaScript counts a character beyond the first 65,536 as two."""
    return re.sub(r"[^A-Za-z0-9]", lambda found: "--" if ord(found[0]) > 0xFFFF else "-", folder)


def own_notes(home: str) -> Iterator[OwnNote]:
    """Many folders have the same name under projects/, so the real one is taken from what the client recorded."""
    base = _memory_base(home)
    yield from (OwnNote(note, [""]) for note in files(base + "/memories", (".md",)))
    projects = entries(base + "/projects")
    recorded = {recorded_folder(path) for each in projects for path in files(each.path + "/chats", (".jsonl",), 0)}
    roots = set(map(checkout_root, filter(os.path.isabs, recorded)))
    for project in projects:
        if notes := files(project.path + "/memory", (".md",)):
            about = {root for root in roots if _name_of(root) == project.name}
            about = about or set(folders_named(project.name, "/", _name_of))
            yield from (OwnNote(note, about) for note in notes)
