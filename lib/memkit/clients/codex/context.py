"""What Codex loads by itself, and its own memory."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cached_property

from ..common.context import Context, OwnNote, existing, in_checkout, text_in

NAMES = ("AGENTS.override.md", "AGENTS.md")
PROJECT_BYTES = 32_768  # for all of a project's files together
MEMORY_FOLDERS = ("memories", "memories_v2")
SUMMARY, HANDBOOK = "memory_summary.md", "MEMORY.md"
INDEX_SECTIONS = r"What.s in Memory|Task \d"


class CodexContext(Context):
    def _setting(self, name: str) -> str:
        """As config.toml has it, since Python 3.9 has no reader of TOML."""
        found = re.search(rf"(?m)^\s*{name}\s*=\s*(\[[^\]]*|\w+)", text_in(self.home + "/config.toml"))
        return found[1] if found else ""

    @cached_property
    def _room(self) -> dict[str, int]:
        """The project's files, each with the bytes that are left for it."""
        fallbacks = re.findall(r"""["']([^"'\0]+)["']""", self._setting("project_doc_fallback_filenames"))
        most = self._setting("project_doc_max_bytes").replace("_", "")
        left, room = int(most) if most.isdecimal() else PROJECT_BYTES, {}
        for folder in in_checkout(self.folder):
            for path in existing([folder], *NAMES, *fallbacks)[:1]:
                room[path], left = left, max(left - os.path.getsize(path), 0)
        return room

    def at_start(self) -> list[str]:
        summaries = existing(_memory_folder(self.home), SUMMARY)
        has_memory = self._setting(r"(?:features\.)?memories") == "true"
        return [*existing([self.home], *NAMES)[:1], *self._room, *(summaries if has_memory else ())]

    def shown(self, path: str, text: str) -> str:
        return text.encode()[: self._room.get(path)].decode(errors="ignore")


def _memory_folder(home: str) -> list[str]:
    """Of its two versions, the one that it wrote last, if any."""
    summaries = existing((f"{home}/{name}" for name in MEMORY_FOLDERS), SUMMARY)
    return [os.path.dirname(path) for path in sorted(summaries, key=os.path.getmtime)[-1:]]


def _knowledge(text: str) -> str:
    """Its sections, without the lines above them, those that only point to sessions, and marks such as [Task 1]."""
    sections = re.split(r"(?m)^(?=## )", text)[1:]
    return re.sub(r" ?\[Task \d+\]", "", "".join(each for each in sections if not re.match(INDEX_SECTIONS, each[3:])))


def own_notes(home: str) -> Iterator[OwnNote]:
    """The summary is about the person. Each group of the handbook names the folder that it applies to."""
    folders = _memory_folder(home)
    for path in existing(folders, SUMMARY):
        if text := text_in(path):
            yield OwnNote(path, [""], _knowledge(text))
    for path in existing(folders, HANDBOOK):
        if text := text_in(path):
            yield OwnNote(path, [""], "")  # so that the last group is missed when it goes
        for group in re.split(r"(?m)^# (?=Task Group)", text)[1:]:
            named = re.findall(r"(?m)^applies_to: *cwd=`?([/~][^;`\n]*)", group)
            yield OwnNote(path, [os.path.expanduser(each.strip()) for each in named], _knowledge(group))
