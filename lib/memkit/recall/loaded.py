"""Finds the imported memories that some files say, so that a client which has those files is not told them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping

from ..settings import home
from ..workspace import Store, Workspace

# These are often copies, and a memory names only the first one imported.
INSTRUCTIONS = ("CLAUDE.md", "AGENTS.md", "GEMINI.md", "QWEN.md")
MARKS = " \t\r-*+"
TELLING = 4  # words, below which a memory of one file may stand in another by chance
# Where an import may have put a heading or a part's number, cut a long line, or taken out a secret.
JOINTS = re.compile(r"\[REDACTED\]|\(\d+/\d+\)|\b\w*…|[^\w\s] | [^\w\s]|：")
WORD = re.compile(r"\w+")


def _words(text: str) -> str:
    return " {} ".format(" ".join(WORD.findall(text.casefold())))


class LoadedText:
    def __init__(self, text: str) -> None:
        self.words = _words(text)
        self.found = {line.strip(MARKS): True for line in text.split("\n")}  # which spares most of the searches

    def _has(self, line: str) -> bool:
        if line not in self.found:
            parts = map(_words, JOINTS.split(line))
            self.found[line] = all(part.isspace() or part in self.words for part in parts)
        return self.found[line]

    def says(self, text: str) -> bool:
        """A memory most often opens with headings that others share, and goes on with whole lines of its file."""
        return all(self._has(line.strip(MARKS)) for line in text.replace(": ", "\n", 1).split("\n"))


def said_by(workspace: Workspace, store: Store, texts: Mapping[str, str]) -> Iterator[str]:
    """The ids of those whose every part stands in one of these texts, which are given by their files' real paths.

    So a memory is not among them once it has been edited, or where this branch's file does not have it.
    """
    index, projects = store.index, workspace.project().scope
    # With its name, which opens the memories of a file that has no title.
    loaded = {path: LoadedText(f"{os.path.basename(path)}\n{text}") for path, text in texts.items()}
    instructions = [text for path, text in loaded.items() if os.path.basename(path) in INSTRUCTIONS]
    root, own_home = workspace.checkout, os.path.realpath(home())
    for origin in index.origins(projects):
        path = own_home + origin[1:] if origin.startswith("~/") else os.path.join(root, origin)
        # A shared note has no origin, and nor has what was imported before origins were kept.
        own = [loaded[path]] if path in loaded else [] if origin else list(loaded.values())
        copies = instructions if os.path.basename(origin) in INSTRUCTIONS else []
        for memory_id, text in index.texts_from(origin, projects) if own or copies else ():
            files = own + copies if len(text.split()) >= TELLING else own
            if any(file.says(text) for file in dict.fromkeys(files)):
                yield memory_id
