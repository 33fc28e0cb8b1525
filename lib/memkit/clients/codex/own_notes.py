"""Lists the notes of Codex's own memory."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator

from ...errors import MemkitError
from ...files import read_text
from ...vault.folder import MAX_NOTE_BYTES
from ..common.own_notes import OwnNote, existing

MEMORY_FOLDERS = ("memories", "memories_v2")
SUMMARY, HANDBOOK = "memory_summary.md", "MEMORY.md"
INDEX_SECTIONS = r"What.s in Memory|Task \d"


def _memory_folder(home: str) -> list[str]:
    """Gives the folder of whichever version of its memory it wrote last, if any."""
    summaries = existing((f"{home}/{name}" for name in MEMORY_FOLDERS), SUMMARY, HANDBOOK)
    return [os.path.dirname(path) for path in sorted(summaries, key=os.path.getmtime)[-1:]]


def _knowledge(text: str) -> str:
    """Gives a text's sections, without those that only point to sessions, and without marks such as [Task 1]."""
    sections = re.split(r"(?m)^(?=## )", text)[1:]
    return re.sub(r" ?\[Task \d+\]", "", "".join(each for each in sections if not re.match(INDEX_SECTIONS, each[3:])))


def _folders_of(group: str) -> list[list[str]]:
    """Gives the folders that a task group applies to. The members of one list must all be of one project.

    A model writes the field, so it may hold several folders, words between them, or a pattern.
    """
    value = " ".join(re.findall(r"(?m)^applies_to: *cwd=([^;\n]*)", group))
    value = re.sub(r"\$HOME\b|\$\{HOME\}", "~", value)
    words = [word.rstrip(".:") for word in re.findall(r"(?<![\w.])[/~][^\s,`'\"()|]*", value)]
    # A folder's name may hold spaces, so the whole value and what is quoted are tried too.
    spelled = [value.strip(" `"), *re.findall(r"[`'\"]([/~].*?)[`'\"]", value), *words]
    paths = [
        os.path.normpath(os.path.expanduser(each)) for each in spelled if each.startswith(("/", "~")) and each != "/"
    ]
    if folders := list(dict.fromkeys(filter(os.path.isdir, paths))):
        return [[folder] for folder in folders[: 1 if folders[0] == paths[0] else None]]
    matched = [each for path in paths for each in glob.glob(path) if os.path.isdir(each)]
    return [matched or paths[:1]]


def own_notes(home: str) -> Iterator[OwnNote]:
    """Lists the summary, which is about the person, and each task group of the handbook."""
    for path in existing(_memory_folder(home), SUMMARY, HANDBOOK):
        try:
            text = read_text(path, MAX_NOTE_BYTES)
        except (OSError, MemkitError):
            yield OwnNote(path, [""])  # whoever reads it then fails too, and says why
            continue
        if os.path.basename(path) == SUMMARY:
            yield OwnNote(path, [""], _knowledge(text))
            continue
        yield OwnNote(path, [""], "")  # so that the last group is missed when it goes
        for group in re.split(r"(?m)^# (?=Task Group)", text)[1:]:
            yield from (OwnNote(path, folders, _knowledge(group)) for folders in _folders_of(group))
