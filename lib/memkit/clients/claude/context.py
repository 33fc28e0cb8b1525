"""What Claude Code loads by itself, and its own memory."""

from __future__ import annotations

import os
import re
import struct
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property

from ...files import is_within
from ...index.signs import spellings
from ...project import git_folder
from ..common.context import (
    Context,
    OwnNote,
    between,
    existing,
    folders_named,
    is_set,
    matches,
    recorded_folder,
    rules_in,
    settings_in,
    text_in,
    upwards,
    with_includes,
)
from ..common.reader import Record, entries, files, mapping, string

NAMES, FALLBACKS = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"), ("AGENTS.md", ".claude/AGENTS.md")
BARE_AGENTS = ("Explore", "Plan")  # they start with no file
INCLUDE, INCLUDE_DEPTH = r"\S*[^\s.](?=\.?(?:\s|$))", 4  # a full stop may follow the path
INDEX_LINES, INDEX_CHARACTERS = 200, 25_000  # that it loads of its memory's index
MAX_NAME = 200  # a longer name under projects/ is cut, and ends in a checksum


class ClaudeContext(Context):
    @cached_property
    def settings(self) -> Record:
        return _settings(self.home, self.folder)

    def at_start(self) -> list[str]:
        if self.payload.get("agent_type") in BARE_AGENTS:
            return []
        own = [
            *existing([self.home], "CLAUDE.md"),
            *(rule for rule, globs in rules_in(self.home + "/rules") if not globs),
        ]
        loaded = self._loaded(own, anywhere=True) + self._loaded(self._instructions(upwards(self.folder)))
        return loaded + self._index() if not is_set("CLAUDE_CODE_DISABLE_CLAUDE_MDS") else []

    def at_hand(self) -> list[str]:
        """Path rules, and the notes of its own memory that its index names."""
        notes = [
            os.path.join(os.path.dirname(index), name)
            for index in self._index()
            for name in re.findall(r"\]\(([^)\n]+\.md)\)", self.shown(index, text_in(index)))
        ]
        return self._loaded([rule for _, rule, _ in self._path_rules(upwards(self.folder))]) + notes

    def after_reading(self, path: str) -> list[str]:
        if is_within(path, os.path.realpath(_memory_folder(self.home, self.folder, self.settings))):
            return [path]
        if self.payload.get("tool_name") != "Read" or not is_within(path, self.folder):
            return []
        below = between(self.folder, path)
        rules = self._path_rules(upwards(self.folder) + below)
        called = [
            rule for top, rule, globs in rules if any(matches(os.path.relpath(path, top), each) for each in globs)
        ]
        return self._loaded(self._instructions(below) + called)

    def shown(self, path: str, text: str) -> str:
        if os.path.basename(path) == "MEMORY.md":
            return "\n".join(text.split("\n")[:INDEX_LINES])[:INDEX_CHARACTERS]
        return re.sub(r"(?ms)^<!--.*?(?:-->|\Z)", "", text)

    def _index(self) -> list[str]:
        is_off = is_set("CLAUDE_CODE_DISABLE_AUTO_MEMORY") or self.settings.get("autoMemoryEnabled") is False
        return [] if is_off else existing([_memory_folder(self.home, self.folder, self.settings)], "MEMORY.md")

    def _instructions(self, folders: list[str]) -> list[str]:
        has_own = set(existing(upwards(self.folder) + folders, *NAMES)) - {os.path.realpath(self.home) + "/CLAUDE.md"}
        rules = [rule for folder in folders for rule, globs in rules_in(folder + "/.claude/rules") if not globs]
        return existing(folders, *(NAMES if has_own else FALLBACKS)) + rules

    def _path_rules(self, folders: list[str]) -> list[tuple[str, str, list[str]]]:
        """Each with the folder from which its globs start."""
        places = [(self.folder, self.home), *((folder, folder + "/.claude") for folder in folders)]
        return [(top, rule, globs) for top, place in places for rule, globs in rules_in(place + "/rules") if globs]

    def _loaded(self, paths: list[str], *, anywhere: bool = False) -> list[str]:
        """A project's file includes one outside the session's folder only once the user has approved that."""
        listed = self.settings.get("claudeMdExcludes")
        excludes = [glob for each in listed for glob in spellings(string(each))] if isinstance(listed, list) else []

        def is_wanted(path: str) -> bool:
            return not any(fnmatchcase(path, glob) for glob in excludes)

        def allows(path: str) -> bool:
            return is_wanted(path) and (anywhere or is_within(path, self.folder) or self._includes_anything)

        paths = [] if is_set("CLAUDE_CODE_DISABLE_CLAUDE_MDS") else list(filter(is_wanted, paths))
        return with_includes(paths, INCLUDE, INCLUDE_DEPTH, allows)

    @cached_property
    def _includes_anything(self) -> bool:
        return mapping(_projects(self.home).get(_root(self.folder))).get("hasClaudeMdExternalIncludesApproved") is True


def _settings(home: str, folder: str) -> Record:
    paths = existing([home], "settings.json") + existing([folder + "/.claude"], "settings.json", "settings.local.json")
    merged: Record = {}
    for name, value in (each for path in paths for each in settings_in(path).items()):
        earlier = merged.get(name)
        merged[name] = earlier + value if isinstance(earlier, list) and isinstance(value, list) else value
    return merged


def _projects(home: str) -> Record:
    """What it has recorded of each folder in which it was used on a terminal."""
    paths = existing([home], ".claude.json") or [home + ".json"]
    return mapping(settings_in(paths[0]).get("projects"))


def _root(folder: str) -> str:
    """All the folders and worktrees of a repository share one memory."""
    return (git_folder(folder) or (folder,))[0]


def name_of(folder: str) -> str:
    """Its name under projects/, in which every character but a letter or digit of ASCII is a dash."""
    data = folder.encode("utf-16-le", "surrogatepass")
    units = struct.unpack(f"<{len(data) // 2}H", data)
    name = re.sub("[^a-zA-Z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= MAX_NAME:
        return name
    checksum, digits = 0, ""
    for unit in units:
        checksum = (checksum * 31 + unit) % 2**32
    checksum = min(checksum, 2**32 - checksum)
    while checksum:
        checksum, digit = divmod(checksum, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:MAX_NAME]}-{digits}"


def _chosen_folder(settings: Record) -> str:
    chosen = os.path.expanduser(string(settings.get("autoMemoryDirectory")))
    return os.path.normpath(chosen) if os.path.isabs(chosen) else ""


def _memory_folder(home: str, folder: str, settings: Record) -> str:
    return _chosen_folder(settings) or f"{home}/projects/{name_of(_root(folder))}/memory"


def own_notes(home: str) -> Iterator[OwnNote]:
    """Many folders have the same name under projects/, so the real one is taken from what the client recorded."""
    projects = entries(home + "/projects")
    recorded = {
        *_projects(home),
        *(recorded_folder(path) for each in projects for path in files(each.path, (".jsonl",), 0)),
    }
    owners: dict[str, set[str]] = {each.path + "/memory": set() for each in projects}
    for folder in filter(os.path.isabs, recorded):
        for each in (folder, _root(folder)):
            owners.get(f"{home}/projects/{name_of(each)}/memory", set()).add(each)
        if chosen := _chosen_folder(_settings(home, folder)):
            owners.setdefault(chosen, set()).add(_root(folder))
    if chosen := _chosen_folder(settings_in(home + "/settings.json")):
        owners[chosen] = {""}  # the client loads it in every project
    for place, folders in owners.items():
        if notes := files(place, (".md",), 0):
            about = folders or set(folders_named(os.path.basename(os.path.dirname(place)), "/", name_of))
            yield from (OwnNote(note, about) for note in notes)
