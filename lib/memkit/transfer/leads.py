"""What a statement repeats of the lead-ins before it in its section.

Structure cannot tell "Never: … Also: …" from "Don't: … Do: …". So no lead-in is dropped, and none is put over a later
one: they are shown in their order, with a gap where their own lists stood.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile

from ..memory import shorten
from .blocks import PARAGRAPH, Block, written

MAX_LEAD = 200
SHORT = MAX_LEAD // 2
GAP = "[…]"
SENTENCE_END = re.compile(r"(?<!\b\w\.\w\.)(?<!\d\.)(?<=[.!?])\s+(?=[^a-zа-я\s])|(?<=[。！？])")


class Earlier(str):
    """A lead that may or may not govern a statement, and so gives it no date or category."""


class Later(str):
    """A remark after a list, which may be about it. It is carried as a lead, but shown after the statement."""


def sentences(text: str) -> list[str]:
    return [sentence for sentence in SENTENCE_END.split(text) if sentence.strip()]


def gist(text: str, width: int = MAX_LEAD) -> str:
    """As much of a lead-in as its statements can carry: its first and last sentences, or their outer ends."""
    text = " ".join(re.sub(r"(?m)^>[> ]*", "", text).split())
    if len(text) <= width:
        return text
    first, *others = sentences(text)
    last = others[-1].strip() if others else first
    room = max(width // 2, width - len(first))
    last = last if len(last) <= room else last[-room:].split(" ", 1)[-1]
    first = shorten(first, width - len(last))
    return f"{first} {last}" if first.endswith("…") else f"{first} … {last}"


def intro_of(group: Sequence[Block]) -> list[Block]:
    return list(takewhile(lambda block: block.kind == PARAGRAPH, group))


def is_prose(group: Sequence[Block]) -> bool:
    return len(intro_of(group)) == len(group) and not group[0].is_label


class Outline:
    """The lead-ins of a section, as far as it has been read."""

    def __init__(self) -> None:
        self.lead_ins: list[str] = []
        self.wide: list[int] = []  # those with no list of their own, which are the likeliest to govern what follows
        self.prose: list[Block] = []  # the first and the last paragraph since the last lead-in
        self.opening = ""  # the first paragraph, if it is short and only prose has followed
        self.is_empty = True

    def add(self, group: Sequence[Block]) -> None:
        intro = intro_of(group)
        if len(intro) < len(group):
            self.opening = ""
        elif self.is_empty and len(intro[0].text) <= SHORT:
            self.opening = intro[0].text
        self.is_empty = False
        if is_prose(group):
            self.prose = [self.prose[0], group[-1]] if self.prose else list(group)
            return
        self._end_prose()
        if len(intro) > 1:
            self.wide.append(len(self.lead_ins))
        if intro:
            text = gist(written(intro if len(intro) < len(group) else intro[:1]), SHORT)
            self.lead_ins.append(f"{text} {GAP}" if len(group) > 1 else text)

    def _end_prose(self) -> None:
        if self.prose:
            self.wide.append(len(self.lead_ins))
            self.lead_ins.append(gist(written(self.prose), SHORT * 3 // 2))
            self.prose = []

    def for_prose(self) -> Earlier:
        """A paragraph speaks for itself, unless all that the section holds is paragraphs under one short line."""
        return Earlier(self.opening and f"{self.opening} {GAP}")

    def so_far(self) -> Earlier:
        """Where not all fit, the nearest, but first those that have no list of their own."""
        self._end_prose()
        kept = {*self.wide[-1:], *(at for at in self.wide[:1] if at == 0)}
        for at in reversed(range(len(self.lead_ins))):
            if sum(len(self.lead_ins[each]) for each in {*kept, at}) > MAX_LEAD + SHORT // 2:
                break
            kept.add(at)
        shown = [self.lead_ins[at] for at in sorted(kept)]
        for place, at in enumerate(sorted(kept)):
            if at + 1 < len(self.lead_ins) and at + 1 not in kept and not shown[place].endswith(GAP):
                shown[place] += f" {GAP}"
        return Earlier(" ".join(shown))
