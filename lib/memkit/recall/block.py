"""The <relevant-memories> block that goes into an agent's prompt."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from ..errors import printable
from ..memory import Memory

TAG = "relevant-memories"
MAX_MEMORIES = 5
MAX_CHARACTERS = 600  # of one memory; mem show gives the rest


def inert(text: str) -> str:
    """Text that can neither close the block nor pass for a client's own markup, in any escaping."""
    if "relevant-mem" in text.lower():
        text = re.sub(r"(?i)(relevant)-(memories)", r"\1 \2", text)
    if "<" in text:
        text = re.sub(r"(?i)<(?=[\s/]*(?:relevant|system|hook|user|assistant|human))", "‹", text)
    return text


def line(memory: Memory, width: int = MAX_CHARACTERS, reasons: Mapping[str, float] | None = None) -> str:
    """Of a long text, the passage that gave the `reasons`."""
    mark = ", unconfirmed" if memory.status == "unconfirmed" else ""
    shown = memory.summary(width)
    if reasons and len(memory.text) > width:
        from .excerpt import excerpt

        shown = excerpt(memory.text, reasons, width)
    text = inert(printable(shown + memory.subject))
    return f"- [{memory.category}{mark}] {text} ({memory.updated}, {memory.id})"


def block(lines: Iterable[str]) -> str:
    body = "\n".join(lines)
    return f"<{TAG}>\n{body}\n</{TAG}>" if body else ""
