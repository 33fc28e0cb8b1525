"""Finds the imported memories that some files say, so that a client which has those files is not told them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping

from ..settings import home
from ..workspace import Workspace

INSTRUCTIONS = ("CLAUDE.md", "AGENTS.md", "GEMINI.md")  # often copies, and a memory names only the first one imported
TELLING = 4  # words, below which a memory of one file may stand in another by chance
# Where an import may have put a heading or a part's number, cut a long line, or taken out a secret.
JOINTS = r"\[REDACTED\]|\(\d+/\d+\)|\b\w*…|\n|[^\w\s] | [^\w\s]|："


def _words(text: str) -> str:
    return " {} ".format(" ".join(re.findall(r"\w+", text.casefold())))


def said_by(workspace: Workspace, texts: Mapping[str, str]) -> Iterator[str]:
    """The ids of those whose every part stands in one of these texts, which are given by their files' real paths.

    So a memory is not among them once it has been edited, or where this branch's file does not have it.
    """
    index, projects = workspace.index, workspace.projects.scope()
    words = {path: _words(text) for path, text in texts.items()}
    instructions = [text for path, text in words.items() if os.path.basename(path) in INSTRUCTIONS]
    root, own_home = workspace.checkout, os.path.realpath(home())
    for origin in index.origins(projects):
        path = own_home + origin[1:] if origin.startswith("~/") else os.path.join(root, origin)
        # A shared note has no origin, and nor has what was imported before origins were kept.
        own = [words[path]] if path in words else [] if origin else list(words.values())
        copies = instructions if os.path.basename(origin) in INSTRUCTIONS else []
        for memory_id, text in index.texts_from(origin, projects) if own or copies else ():
            parts = [part for part in map(_words, re.split(JOINTS, text)) if part.strip()]
            files = own + copies if len(text.split()) >= TELLING else own
            if parts and any(all(part in file for part in parts) for file in files):
                yield memory_id
