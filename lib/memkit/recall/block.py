"""Writes the <relevant-memories> block that goes into an agent's prompt."""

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
    """Returns text that can neither close the block nor pass for a client's own markup, in any escaping."""
    if "<" not in text and "relevant-mem" not in text.lower():
        return text
    import re

    text = re.sub(r"(?i)(relevant)-(memories)", r"\1 \2", text) if "relevant-mem" in text.lower() else text
    return re.sub(r"(?i)<(?=[\s/]*(?:relevant|system|hook|user|assistant|human))", "‹", text)


def status_mark(memory: Memory) -> str:
    """Returns a memory's status as plain words, since it can be any text that the user or a teammate wrote."""
    words = "".join(each if each.isalnum() or each in "-_./'" else " " for each in memory.status[: 4 * MAX_STATUS])
    return inert(shorten(words, MAX_STATUS))


def line(
    memory: Memory, width: int = MAX_CHARACTERS, reasons: Mapping[str, float] | None = None, folder: str = ""
) -> str:
    """Returns a memory's line, with the passage of a long text that gave the `reasons`.

    `folder` is the repository that it is for, where a session works in several.
    """
    return _line(memory, width, tuple(reasons.items()) if reasons else (), folder)


@lru_cache(512)  # a briefing measures each line several times before it shows it
def _line(memory: Memory, width: int, reasons: tuple[tuple[str, float], ...], folder: str) -> str:
    shown = memory.summary(width)
    if (reasons or memory.source == "import") and len(memory.text) > width:
        from .excerpt import shown_of

        shown = shown_of(memory, dict(reasons), width)
    where = _places(memory.paths) + (f" [in {folder}]" if folder else "")
    text = inert(printable(shown + memory.subject + where + code_marks(memory)))
    kind = "lesson" if memory.kind == "lesson" else memory.category
    label = ", ".join(filter(None, (kind, "shared" if memory.is_shared else "", status_mark(memory))))
    return f"- [{label}] {text} ({memory.updated}, {memory.id})"


def _places(paths: Sequence[str]) -> str:
    """Returns the mark of a memory's paths, so that a rule for one package is not applied to another."""
    folder = os.path.commonprefix(list(paths)).rpartition("/")[0] if len(paths) > 1 else ""
    shown = some_of([path.removeprefix(folder + "/") if folder else path for path in paths], MAX_PATHS)
    return f" [for {shorten(f'{folder}/{{{shown}}}' if folder else shown, MAX_CHARACTERS // 2)}]" if paths else ""


def code_marks(memory: Memory) -> str:
    """Returns a mark for the files that are gone, and for those in the memory's text that were renamed."""
    marks = [f"{name} is now {now}" for name, now in memory.renamed if name in memory.text and now not in memory.text]
    marks += [f"stale: {name} is gone" for name in memory.gone]
    return f" [{shorten('; '.join(marks), MAX_CHARACTERS // 2)}]" if marks else ""


def size_of(memories: Iterable[Memory]) -> int:
    return sum(len(line(memory).encode()) + 1 for memory in memories)


def room_left(memories: Iterable[Memory], room: int) -> int:
    """Returns the bytes that these memories leave, or less than 0 as soon as they do not fit."""
    for memory in {memory.id: memory for memory in memories}.values():
        if (room := room - size_of([memory])) < 0:
            break
    return room


def fitting(memories: Iterable[Memory], room: int) -> list[Memory]:
    """Returns the first memories whose lines fit in so many bytes. A long one does not keep out those after it."""
    chosen: dict[str, Memory] = {}
    for memory in memories:
        may_fit = room > MAX_CHARACTERS or len(memory.text) < room  # so that few lines are written in vain
        if may_fit and memory.id not in chosen and (size := size_of([memory])) <= room:
            chosen[memory.id], room = memory, room - size
    return list(chosen.values())


def warnings(pairs: Sequence[tuple[Memory, Memory]]) -> list[str]:
    return [
        f"{first.id} and {second.id} may conflict; the first is "
        + ("newer." if first.is_shared == second.is_shared else "the user's own.")
        for first, second in pairs
    ]


def arranged(lines: Mapping[str, str], pairs: Sequence[tuple[Memory, Memory]]) -> list[str]:
    """Returns the lines, with the older of each pair that may conflict behind the newer, and a warning at the end."""
    ids = list(lines)
    for newer, older in [*pairs] * len(pairs):  # one move can undo another
        if ids.index(older.id) < ids.index(newer.id):
            ids.remove(older.id)
            ids.insert(ids.index(newer.id) + 1, older.id)
    return [*(lines[memory_id] for memory_id in ids), *warnings(pairs)]


def block(lines: Iterable[str]) -> str:
    body = "\n".join(lines)
    return f"<{TAG}>\n{body}\n</{TAG}>" if body else ""
