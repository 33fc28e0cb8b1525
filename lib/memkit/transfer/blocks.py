"""Reads Markdown as a flat list of blocks. A list item holds what is indented under it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..vault.markdown import Fences

HEADING, BULLET, STEP, CODE, TABLE, PARAGRAPH, TAG = "heading", "bullet", "step", "code", "table", "paragraph", "tag"
MARK = re.compile(r"(?: {0,3}(#{1,6})|\s*([-*+•]|\d{1,3}[.)]))(?:\s+|$)")
RULE = re.compile(r"[-*_=][-*_= ]{2,}")
TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-|: ]+")
TAG_LINE = re.compile(r"<(/?)(?!summary)([\w-]+)(?: [^<>]*)?>(?: *<summary>.*</summary>)?")
COMMENT = re.compile(r"(?s)<!--(?:(?!<!--).)*?-->")
WRAPPED = 60  # characters; a shorter line was not broken for its length


@dataclass(frozen=True)
class Block:
    kind: str
    number: int  # of its first line
    text: str
    mark: str = ""  # a heading's #, or a list item's dash or number
    is_attached: bool = False  # it may be the end of the block before it, so the two are never parted

    @property
    def is_listed(self) -> bool:
        return self.kind in (BULLET, STEP)

    def __str__(self) -> str:
        mark = "-" if self.kind == BULLET else self.mark
        return f"{mark} {self.text}".replace("\n", "\n" + " " * (len(mark) + 1)) if mark else self.text


def written(blocks: Sequence[Block]) -> str:
    """Returns blocks as Markdown again."""
    gaps = (
        "\n" if block.is_listed or block.kind == before.kind == TABLE else "\n\n"
        for before, block in zip(blocks, blocks[1:])
    )
    return "".join(gap + str(block) for gap, block in zip(("", *gaps), blocks))


def sections(blocks: Sequence[Block], name: re.Pattern[str]) -> list[Block]:
    """Returns the blocks under each heading of this name, with the heading."""
    found, level = [], 0
    for block in blocks:
        if block.kind == HEADING and not 0 < level < len(block.mark):
            level = len(block.mark) if name.fullmatch(block.text) else 0
        found += [block] if level else []
    return found


def _fenced(lines: Sequence[str]) -> Iterator[tuple[bool, bool]]:
    """Says of each line whether it is fenced code, and whether the fence was opened on an earlier line."""
    fences, opener = Fences(), ""
    for line in map(str.lstrip, lines):
        was_open = bool(fences.open)
        opener = opener if was_open else line[: len(line) - len(line.lstrip("`~"))]
        is_quoted = was_open and not line.startswith(opener)  # a longer fence can hold shorter ones
        yield is_quoted or fences.is_code(line), was_open


def matches_outside_code(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """Returns the matches of a pattern in a text, with its inline and fenced code blanked out."""
    lines = text.split("\n")
    prose = "\n".join(" " * len(line) if is_code else line for line, (is_code, _) in zip(lines, _fenced(lines)))
    return list(pattern.finditer(re.sub(r"`[^`\n]*`", lambda code: " " * len(code[0]), prose)))


def without(pattern: re.Pattern[str], text: str) -> str:
    """Removes the matches of a pattern that are not in code. Line breaks stay, so that lines keep their numbers."""
    spans = [found.span() for found in matches_outside_code(pattern, text)]
    ends = [0, *(end for _, end in spans)]
    kept = (text[at:start] + "\n" * text.count("\n", start, end) for at, (start, end) in zip(ends, spans))
    return "".join(kept) + text[ends[-1] :]


class OpenBlock:
    """Gathers the lines of one block."""

    def __init__(self, kind: str, number: int, line: str, *, is_attached: bool) -> None:
        found = MARK.match(line) if kind in (HEADING, BULLET, STEP) else None
        self.kind, self.number, self.is_attached = kind, number, is_attached
        self.mark, self.indent = found[0].strip() if found else "", _indent(line)
        self.margin = found.end() if found else self.indent
        self.lines = [line[self.margin :]]

    def add(self, line: str) -> None:
        self.lines.append(line[min(self.margin, len(line) - len(line.lstrip(" "))) :])

    def closed(self) -> Block:
        text = "\n".join(self.lines).strip()
        text = re.sub(r" #+$", "", text) if self.kind == HEADING else text
        return Block(self.kind, self.number, text, self.mark, self.is_attached)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _kind(line: str, below: str, before: str) -> str:
    """Returns the kind of block that a line outside code belongs to. `before` is the kind of the line above it."""
    if found := MARK.match(line):
        return HEADING if found[1] else STEP if found[2][0].isdigit() else BULLET
    if "|" in line and (before == TABLE or line.lstrip()[0] == "|" or TABLE_RULE.fullmatch(below.strip())):
        return TABLE
    return TAG if TAG_LINE.fullmatch(line.strip()) else PARAGRAPH


def blocks_of(text: str, first: int = 1) -> list[Block]:
    """Returns the blocks of a text, without its comments and rules. `first` is the number of its first line."""
    lines = without(COMMENT, text).split("\n")
    found: list[OpenBlock] = []
    block: OpenBlock | None = None
    for at, (is_code, was_open) in enumerate(_fenced(lines)):
        line = lines[at].rstrip() if was_open else lines[at].rstrip().expandtabs(4)  # a Makefile needs its tabs
        above = block.kind if block and lines[at - 1].strip() else ""
        if block and (was_open or not line or (block.kind in (BULLET, STEP) and _indent(line) > block.indent)):
            block.add(line)
        elif not line or RULE.fullmatch(line.strip()):
            if block and above == PARAGRAPH and len(block.lines) == 1 and line[0] in "=-":
                block.kind, block.mark = HEADING, "#" if line[0] == "=" else "##"
            block = None
        else:
            kind = CODE if is_code else _kind(line, "".join(lines[at + 1 : at + 2]), above)
            is_attached = kind == PARAGRAPH and above in (BULLET, STEP)
            is_wrapped = is_attached and line.lstrip()[0].islower() and len(lines[at - 1]) > WRAPPED
            if block and (is_wrapped or (kind == above and kind in (PARAGRAPH, TABLE))):
                block.add(line)
            else:
                found.append(block := OpenBlock(kind, at + first, line, is_attached=is_attached))
    return [block for block in map(OpenBlock.closed, found) if block.text or block.kind == HEADING]
