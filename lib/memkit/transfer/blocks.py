"""Markdown as a flat list of blocks. A bullet holds what is indented under it."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from ..vault.markdown import Fences

HEADING, BULLET, STEP, CODE, TABLE, PARAGRAPH = "heading", "bullet", "step", "code", "table", "paragraph"
BULLET_MARK = re.compile(r"( *)([-*+•]|\d{1,3}[.)])(?: +|$)")
HEADING_MARK = re.compile(r" {0,3}(#{1,6})(?: +|$)")
RULE = re.compile(r" *([-*_=])[-*_= ]*")
TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-|: ]+")
LABEL = re.compile(r".*[:：][*_]*|\W{0,3}(\*\*|__)[^*_]*[^*_.!。]\1|<[\w-]+>|[^a-z]{0,4}[A-Z' ]{4,40}")
ENDS = {"<!-- memkit:begin": "<!-- memkit:end -->", "<!--": "-->"}


@dataclass(frozen=True)
class Block:
    kind: str
    number: int  # of its first line
    text: str
    mark: str = ""  # a heading's #, or a bullet's dash or number
    bullet: str = ""  # the top-level bullet that it is part of, which memkit 0.1 stored as a memory

    @property
    def is_listed(self) -> bool:
        return self.kind in (BULLET, STEP)

    @property
    def is_label(self) -> bool:
        """Whether it only introduces what follows: it ends in a colon, or is all bold, all capitals or a tag."""
        return self.kind == PARAGRAPH and bool(LABEL.fullmatch(self.text.rpartition("\n")[2][-200:]))

    def __str__(self) -> str:
        mark = "-" if self.kind == BULLET else self.mark
        return f"{mark} {self.text}".replace("\n", "\n" + " " * (len(mark) + 1)) if mark else self.text


class OpenBlock:
    """The lines of one block, as they are gathered."""

    def __init__(self, number: int, line: str, *, is_text: bool = False) -> None:
        bullet, heading = (None, None) if is_text else (BULLET_MARK.match(line), HEADING_MARK.match(line))
        found = bullet or heading
        self.number, self.is_bullet, self.is_heading = number, bool(bullet), bool(heading)
        self.mark = found[0].strip() if found else ""
        self.indent, self.margin = len(bullet[1]) if bullet else 0, found.end() if found else 0
        self.lines, self.ends_outside = [line[self.margin :]], False

    def add(self, line: str) -> None:
        indent = len(line) - len(line.lstrip(" "))
        self.lines.append(line[min(self.margin, indent) :])
        self.ends_outside = indent <= self.indent if line else self.ends_outside

    def blocks(self) -> list[Block]:
        whole = "\n".join(self.lines).strip()
        if whole.startswith("<!-- memkit:begin"):
            return []
        text = whole if "```" in whole else re.sub(r"(?s)(?<!`)<!--.{0,5000}?-->|(?m:^</[\w-]+>$)", "", whole).strip()
        if self.is_heading:
            return [Block(HEADING, self.number, text.strip("# "), self.mark)]
        if not text or text.startswith("<!--"):
            return []
        if self.is_bullet:
            block = Block(STEP if self.mark[0].isdigit() else BULLET, self.number, text, self.mark, whole)
            before, _, last = text.rpartition("\n")
            label = Block(PARAGRAPH, self.number + text.count("\n"), last, bullet=whole)
            if before and self.ends_outside and label.is_label and not last[0].islower():  # no blank line parts them
                return [replace(block, text=before.strip()), label]
            return [block]
        if text.startswith(("```", "~~~")) or self.lines[0].startswith("    "):
            return [Block(CODE, self.number, "\n".join(self.lines).rstrip())]
        lines = text.split("\n")
        at = next((at for at, line in enumerate(lines[1:]) if TABLE_RULE.fullmatch(line)), len(lines))
        parts = Block(PARAGRAPH, self.number, "\n".join(lines[:at])), Block(TABLE, self.number, "\n".join(lines[at:]))
        return [part for part in parts if part.text]


def _end_of(line: str) -> str:
    """What closes the comment that this line opens; "" if it opens none."""
    line = line.strip()
    return next((end for start, end in ENDS.items() if line.startswith(start) and end not in line[3:]), "")


def blocks_of(text: str, first: int = 1) -> list[Block]:
    """Without comments and rules. `first` is the number of the text's first line."""
    found: list[OpenBlock] = []
    end, block, after_gap, fences = "", None, False, Fences()
    for number, written in enumerate(text.split("\n"), first):
        line = re.sub(r"^(\s*(?:[-*+•]|\d+[.)]|#+))\s", r"\1 ", written.rstrip())
        indent = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
        line = " " * indent + line.lstrip()
        was_code = bool(fences.open)
        is_code = not end and fences.is_code(line.lstrip())
        if block and (end or was_code or not line):
            block.add(written.rstrip() if was_code and not block.is_bullet else line)  # a Makefile needs its tabs
            is_closed = (end and end in line) or (was_code and not fences.open)
            end, after_gap = "" if end in line else end, not line or bool(is_closed and not block.is_bullet)
            continue
        end = _end_of(line)
        is_marked = end or is_code or BULLET_MARK.match(line) or HEADING_MARK.match(line) or line.lstrip()[:4] == "<!--"
        if block and block.is_bullet and indent >= block.indent + 2:
            block.add(line)
        elif not line or (len(line) > 2 and RULE.fullmatch(line)):
            if block and not (block.mark or after_gap) and len(block.lines) == 1 and line[0] in "=-":  # underlined
                block.is_heading, block.mark = True, "#" if line[0] == "=" else "##"
            block = None
        elif block and not (is_marked or after_gap or block.is_heading):
            block.add(line)
        else:
            found.append(block := OpenBlock(number, line, is_text=bool(end or is_code)))
        after_gap = False
    return [block for lines in found for block in lines.blocks()]
