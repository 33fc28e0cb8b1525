"""Lists the notes of Gemini CLI's own memory."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from ...errors import MemkitError
from ...files import read_text
from ..common.own_notes import OwnNote, existing
from ..common.reader import entries, files


def own_notes(home: str) -> Iterator[OwnNote]:
    yield from (OwnNote(path, [""]) for path in existing([home], "GEMINI.md"))
    for project in entries(home + "/tmp"):
        folder = ""
        with suppress(OSError, MemkitError):  # mem doctor then says that the notes' folder is not known
            folder = read_text(project.path + "/.project_root").strip()
        yield from (OwnNote(path, [folder] if folder else []) for path in files(project.path + "/memory", (".md",), 0))
