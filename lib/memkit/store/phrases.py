"""Decides which phrases a purge erases for a memory: what it says itself, without the headings above it."""

import os
import re
from collections.abc import Mapping, Sequence

from ..index.words import UNSPACED
from ..memory import Memory
from ..state.earlier_texts import earlier_versions
from ..workspace import Workspace

Span = tuple[int, int]
UNSPACED_RANGES = "".join(f"{chr(low)}-{chr(high)}" for low, high in UNSPACED)
WORD = re.compile(f"[{UNSPACED_RANGES}]|[^\\W_{UNSPACED_RANGES}]+")
MIN_CHARACTERS = 8  # a shorter text turns up by chance in other sentences, which must stay as they are
# An import joins the parts of the governing text with " › ", and then adds the statement after ": " or a line break.
# After a part that is a whole sentence, memkit 0.2 added only a space.
BREAK = re.compile(r" › |:\s|\n|(?<=[.!?。…\]]) ")
LATER_REMARK = "\n[…] "  # after this, an import adds later text that qualifies the statement


def phrases_of(workspace: Workspace, notes: Mapping[str, Sequence[Memory]]) -> dict[str, list[tuple[str, str]]]:
    """Returns, by id, each (project, phrase) of these notes and of their earlier texts."""
    earlier = earlier_versions(workspace.state)
    versions = {name: [*each, *(old for old in earlier if old.id == name)] for name, each in notes.items()}
    has_imports = any(memory.source == "import" for each in versions.values() for memory in each)
    by_file: dict[tuple[str, str], list[Memory]] = {}
    for memory in workspace.index.imported() if has_imports else ():
        by_file.setdefault((memory.project, memory.imported_from), []).append(memory)

    def phrases(memory: Memory) -> list[tuple[str, str]]:
        others = by_file.get((memory.project, memory.imported_from), ())
        neighbours = [other.text for other in others if other.recallable and other.id != memory.id]
        texts = _statements(memory.text, neighbours) if memory.source == "import" else [memory.text]
        return [(memory.project, text) for text in (*texts, memory.evidence) if len(text) >= MIN_CHARACTERS]

    return {name: [phrase for memory in each for phrase in phrases(memory)] for name, each in versions.items()}


def _statements(text: str, neighbours: Sequence[str]) -> list[str]:
    """Returns the endings of an imported text that may be its statement, without the headings put before it.

    Both may hold a colon, so there can be several. A start that it shares with a neighbour from its file is a heading.
    """
    text = text.partition(LATER_REMARK)[0]
    shared = max((len(os.path.commonprefix([text, other])) for other in neighbours), default=0)
    first_line = text.splitlines(keepends=True)[0] if text else ""  # the governing text has no line break
    breaks = [found for found in BREAK.finditer(first_line) if len(text) - found.end() >= MIN_CHARACTERS]
    first = max((found.end() for found in breaks if found.end() <= shared), default=0)
    starts = [first, *(found.end() for found in breaks if first < found.end() < (first + len(text)) / 2)]
    last_part = first_line.rfind(" › ") + 1
    if first <= last_part + 2:  # the statement is still ahead, however short it is
        starts += [found.end() for found in breaks if found.start() > last_part and (last_part or found[0] != " ")][:1]
    return [text[start:] for start in starts]
