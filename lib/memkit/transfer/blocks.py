"""Markdown as a flat list of blocks. A bullet holds what is indented under it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..vault.markdown import Fences

HEADING, BULLET, STEP, CODE, TABLE, PARAGRAPH = "heading", "bullet", "step", "code", "table", "paragraph"
TAGGED = "tagged"  # what stands between two tags; only `folded` gives it
BULLET_MARK = re.compile(r"( *)([-*+•]|\d{1,3}[.)])(?: +|$)")
HEADING_MARK = re.compile(r" {0,3}(#{1,6})(?: +|$)")
RULE = re.compile(r" *([-*_=])[-*_= ]*")
TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-|: ]+")
LABEL = re.compile(r".*[:：][*_]*|\W{0,3}(\*\*|__)[^*_]*[^*_.!。]\1|<[\w-]+>|[^a-z]{0,4}[A-Z' ]{4,40}")
SIGNPOST = re.compile(r"(\*\*|__)[^*_]+\1|[*_]*[\u2600-\u27bf\U0001f300-\U0001faff].{0,40}")  # all bold, or as "❌ Bad"
TAG = re.compile(r" *<(/?)(?!summary)([\w-]+)(?: [^<>]*)?>(?: *<summary>.*</summary>)?")
SENTENCE_ENDS = (".", "!", "。")
WRAPPED = 60  # characters; a shorter line was not broken for its length
ENDS = {"<!-- memkit:begin": "<!-- memkit:end -->", "<!--": "-->"}


@dataclass(frozen=True)
class Block:
    kind: str
    number: int  # of its first line
    text: str
    mark: str = ""  # a heading's #, or a bullet's dash or number
    bullet: str = ""  # the top-level bullet that it is part of, which memkit 0.1 stored as a memory
    inner: tuple[Block, ...] = ()  # of a tagged block: what names it, and then what it holds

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


def written(blocks: Sequence[Block]) -> str:
    """Blocks as Markdown again."""
    gaps = ("\n" if block.is_listed and before.kind != TABLE else "\n\n" for before, block in zip(blocks, blocks[1:]))
    return "".join(gap + str(block) for gap, block in zip(("", *gaps), blocks))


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
        text = whole if "```" in whole else re.sub(r"(?s)(?<!`)<!--.{0,5000}?-->", "", whole).strip()
        if self.is_heading:
            return [Block(HEADING, self.number, text.strip("# "), self.mark)]
        if not text or text.startswith("<!--"):
            return []
        if self.is_bullet:
            block = Block(STEP if self.mark[0].isdigit() else BULLET, self.number, text, self.mark, whole)
            before, _, last = text.rpartition("\n")
            label = Block(PARAGRAPH, self.number + text.count("\n"), last, bullet=whole)
            is_label = label.is_label or SIGNPOST.fullmatch(last)
            if before and self.ends_outside and is_label and not last[0].islower():  # no blank line parts them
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


def _leaves_bullet(line: str, before: str, following: str) -> bool:
    """To Markdown, a sentence straight after a bullet is part of it. Before another bullet, it is a lead-in."""
    is_sentence = line.endswith(SENTENCE_ENDS) and not line[0].islower()
    is_wrapped = len(before) > WRAPPED and not before.endswith(SENTENCE_ENDS)
    return line.startswith(">") or (is_sentence and not is_wrapped and bool(BULLET_MARK.match(following)))


def blocks_of(text: str, first: int = 1) -> list[Block]:
    """Without comments and rules. `first` is the number of the text's first line."""
    found: list[OpenBlock] = []
    end, block, after_gap, fences = "", None, False, Fences()
    lines = text.split("\n")
    for number, (written, following) in enumerate(zip(lines, [*lines[1:], ""]), first):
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
        is_apart = TAG.fullmatch(line) or (
            block and block.is_bullet and _leaves_bullet(line, block.lines[-1], following)
        )
        if block and block.is_bullet and indent >= block.indent + 2:
            block.add(line)
        elif not line or (len(line) > 2 and RULE.fullmatch(line)):
            if block and not (block.mark or after_gap) and len(block.lines) == 1 and line[0] in "=-":  # underlined
                block.is_heading, block.mark = True, "#" if line[0] == "=" else "##"
            block = None
        elif block and not (is_marked or is_apart or after_gap or block.is_heading):
            block.add(line)
        else:
            found.append(block := OpenBlock(number, line, is_text=bool(end or is_code)))
        after_gap = bool(TAG.fullmatch(line)) or line.endswith("</summary>")
    return [block for each in found for block in each.blocks()]


def folded(blocks: Sequence[Block]) -> list[Block]:
    """With each outermost pair of tags, as <never> or <details>, and all between them as one block."""
    opened: dict[str, list[int]] = {}
    ends, strays = {}, set()
    for at, block in enumerate(blocks):
        if tag := block.kind == PARAGRAPH and TAG.fullmatch(block.text):
            if not tag[1]:
                opened.setdefault(tag[2], []).append(at)
            elif opened.get(tag[2]):
                ends[opened[tag[2]].pop()] = at
            else:
                strays.add(at)
    found, at = [], 0
    while at < len(blocks):
        end = ends.get(at, at)
        if end > at + 1:
            text, inner = written(blocks[at : end + 1]), _named(blocks[at], blocks[at + 1 : end])
            found.append(Block(TAGGED, blocks[at].number, text, inner=inner))
        elif end == at and at not in strays:
            found.append(blocks[at])
        at = end + 1
    return found


def _named(tag: Block, held: Sequence[Block]) -> tuple[Block, ...]:
    """A summary names its details."""
    if held[0].text.startswith("<summary") and held[0].text.endswith("</summary>"):
        tag, held = held[0], held[1:]
    name = re.sub(r"</?(?:details|summary|b|strong)\b[^<>]*>", "", tag.text).strip()
    return (replace(tag, text=name), *held)
