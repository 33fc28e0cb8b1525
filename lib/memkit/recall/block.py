"""The <relevant-memories> block that goes into an agent's prompt."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from ..errors import printable, some_of
from ..memory import Memory, shorten

TAG = "relevant-memories"
MAX_MEMORIES, MAX_PATHS, MAX_STATUS = 5, 3, 40
MAX_CHARACTERS = 600  # of one memory; mem show gives the rest


def inert(text: str) -> str:
    """Text that can neither close the block nor pass for a client's own markup, in any escaping."""
    if "<" not in text and "relevant-mem" not in text.lower():
        return text
    import re

    text = re.sub(r"(?i)(relevant)-(memories)", r"\1 \2", text) if "relevant-mem" in text.lower() else text
    return re.sub(r"(?i)<(?=[\s/]*(?:relevant|system|hook|user|assistant|human))", "‹", text)


def status_mark(memory: Memory) -> str:
    """Gives a memory's status as plain words, since it can be any text that the user or a teammate wrote."""
    words = "".join(each if each.isalnum() or each in "-_./'" else " " for each in memory.status[: 4 * MAX_STATUS])
    return inert(shorten(words, MAX_STATUS))


def line(
    memory: Memory, width: int = MAX_CHARACTERS, reasons: Mapping[str, float] | None = None, folder: str = ""
) -> str:
    """Gives a memory's line, with the passage of a long text that gave the `reasons`.

    `folder` is the repository that it is for, where a session works in several.
    """
    shown = memory.summary(width)
    if (reasons or memory.source == "import") and len(memory.text) > width:
        from .excerpt import shown_of

        shown = shown_of(memory, reasons or {}, width)
    where = _places(memory.paths) + (f" [in {folder}]" if folder else "")
    text = inert(printable(shown + memory.subject + where + code_marks(memory)))
    kind = "lesson" if memory.kind == "lesson" else memory.category
    label = ", ".join(filter(None, (kind, "shared" if memory.is_shared else "", status_mark(memory))))
    return f"- [{label}] {text} ({memory.updated}, {memory.id})"


def _places(paths: Sequence[str]) -> str:
    """So that a rule for one package is not applied to another."""
    folder = os.path.commonprefix(list(paths)).rpartition("/")[0] if len(paths) > 1 else ""
    shown = some_of([path.removeprefix(folder + "/") if folder else path for path in paths], MAX_PATHS)
    return f" [for {shorten(f'{folder}/{{{shown}}}' if folder else shown, MAX_CHARACTERS // 2)}]" if paths else ""


def code_marks(memory: Memory) -> str:
    """What became of its files. A path is shown by its new name, so only a name in the text needs explaining."""
    marks = [f"{name} is now {now}" for name, now in memory.renamed if name in memory.text and now not in memory.text]
    marks += [f"stale: {name} is gone" for name in memory.gone]
    return f" [{shorten('; '.join(marks), MAX_CHARACTERS // 2)}]" if marks else ""


@lru_cache(512)  # a briefing measures each several times
def _size(memory: Memory) -> int:
    return len(line(memory).encode()) + 1


def size_of(memories: Iterable[Memory]) -> int:
    return sum(map(_size, memories))


def fitting(memories: Iterable[Memory], room: int) -> list[Memory]:
    """The first whose lines fit in so many bytes. A long one does not keep out the shorter ones after it."""
    chosen = []
    for memory in memories:
        if len(memory.text[:MAX_CHARACTERS]) < room and (size := _size(memory)) <= room:
            chosen.append(memory)
            room -= size
    return chosen


def warnings(pairs: Sequence[tuple[Memory, Memory]]) -> list[str]:
    return [
        f"{first.id} and {second.id} may conflict; the first is "
        + ("newer." if first.is_shared == second.is_shared else "the user's own.")
        for first, second in pairs
    ]


def arranged(lines: Mapping[str, str], pairs: Sequence[tuple[Memory, Memory]]) -> list[str]:
    """Lines by id, with the older of each pair that may conflict moved behind the newer, and a warning at the end."""
    ids = list(lines)
    for newer, older in [*pairs] * len(pairs):  # one move can undo another
        if ids.index(older.id) < ids.index(newer.id):
            ids.remove(older.id)
            ids.insert(ids.index(newer.id) + 1, older.id)
    return [*(lines[memory_id] for memory_id in ids), *warnings(pairs)]


def block(lines: Iterable[str]) -> str:
    body = "\n".join(lines)
    return f"<{TAG}>\n{body}\n</{TAG}>" if body else ""
