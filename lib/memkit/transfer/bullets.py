"""Reads a MEMORY.md or CLAUDE.md: each bullet is a memory, together with what is indented under it."""

import os
import re
from collections.abc import Iterator

from ..vault.markdown import Fences
from ..vault.note import Note
from .items import Item, skipped, typed

BULLET = re.compile(r"( *)(?:[-*+•]|\d{1,3}[.)])(?: +|$)")
HEADING = re.compile(r" {0,3}#{1,6}(?: +|$)")
RULE = re.compile(r" *([-*_=])[-*_= ]*")
ENDS = {"<!-- memkit:begin": "<!-- memkit:end -->", "<!--": "-->"}


class Block:
    """A bullet, a heading, or other text."""

    def __init__(self, number: int, line: str, *, is_text: bool = False) -> None:
        bullet, heading = (None, None) if is_text else (BULLET.match(line), HEADING.match(line))
        mark = bullet or heading
        self.number, self.is_bullet, self.is_heading = number, bool(bullet), bool(heading)
        self.indent, self.margin = len(bullet[1]) if bullet else 0, mark.end() if mark else 0
        self.lines = [line[self.margin :]]

    def add(self, line: str) -> None:
        self.lines.append(line[min(self.margin, len(line) - len(line.lstrip(" "))) :])

    def text(self) -> str:
        return "\n".join(self.lines).strip()


def _end_of(line: str) -> str:
    """What closes the comment that this line opens; "" if it opens none."""
    line = line.strip()
    return next((end for start, end in ENDS.items() if line.startswith(start) and end not in line[3:]), "")


def _blocks(text: str) -> list[Block]:
    blocks: list[Block] = []
    note = Note(text, "")
    first = len(note.header.lines) + 2 + text[: text.find("---")].count("\n") if note.fences else 0
    end, block, after_gap, fences = "", None, False, Fences()
    for number, line in enumerate(text.split("\n")[first:], first + 1):
        line = re.sub(r"^(\s*(?:[-*+•]|\d+[.)]|#+))\s", r"\1 ", line.rstrip())
        indent = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
        line = " " * indent + line.lstrip()
        was_code = bool(fences.open)
        is_code = not end and fences.is_code(line.lstrip())
        if block and (end or was_code or not line):
            block.add(line)
            end, after_gap = "" if end in line else end, not line
            continue
        end = _end_of(line)
        is_marked = end or is_code or BULLET.match(line) or HEADING.match(line) or line.lstrip().startswith("<!--")
        if block and block.is_bullet and indent >= block.indent + 2:
            block.add(line)
        elif not line or (len(line) > 2 and RULE.fullmatch(line)):
            block = None
        elif block and not (is_marked or after_gap or block.is_heading):
            block.add(line)
        else:
            blocks.append(block := Block(number, line, is_text=bool(end or is_code)))
        after_gap = False
    return blocks


def is_list(text: str) -> bool:
    blocks = [block for block in _blocks(text) if not block.is_heading]
    return bool(blocks) and all(block.is_bullet for block in blocks) and not Note(text, "").fences


def read(text: str, name: str) -> Iterator[Item]:
    heading = ""
    for block in _blocks(text):
        where = f"{name} line {block.number}"
        if block.is_heading:
            heading = block.text().strip("#: ")[:200]
        elif not block.is_bullet:
            yield skipped(where, "it is not a bullet")
        elif not block.text():
            yield skipped(where, "it is empty")
        else:
            context = f"From {os.path.basename(name)}" + (heading and f", under {heading}")
            yield Item(where, typed({"text": block.text(), "context": context}, (), heading.split()[-1:]))
