"""Cuts a document into statements that stand alone: each opens with the headings and the lead-in that govern it.

Only the document's structure is used, so that "Never" is kept in any wording or language.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from ..memory import shorten
from ..recall.block import MAX_CHARACTERS
from ..store.draft import guess_category
from .blocks import BULLET, CODE, HEADING, PARAGRAPH, STEP, TABLE, Block, blocks_of

MAX_TOGETHER = 1500  # characters of steps that stay in one memory, although an agent is shown only a part of it
MAX_LEAD = 200
MAX_DEPTH = 12  # leads of one statement; what lies deeper is not cut further
TERSE = 32  # bytes; bullets that are shorter on average are the items of one statement
SENTENCE_END = re.compile(r"(?<!\b\w\.\w\.)(?<!\d\.)(?<=[.!?])\s+(?=[^a-zа-я\s])|(?<=[。！？])")

Leads = tuple[str, ...]
Group = list[Block]
Unit = TypeVar("Unit")


@dataclass
class Statement:
    leads: Leads
    blocks: Group

    @property
    def body(self) -> str:
        first = self.blocks[0]
        return first.text if len(self.blocks) == 1 and first.kind in (BULLET, HEADING) else written(self.blocks)

    @property
    def lead(self) -> str:
        names = (" ".join(lead.replace("**", "").split()).rstrip(":：") for lead in self.leads)
        return " › ".join(filter(None, names))

    @property
    def text(self) -> str:
        lead, body = self.lead, self.body
        colon = "" if lead.endswith((".", "!", "?", "。", "…")) else ":"
        is_inline = self.blocks[0].kind == PARAGRAPH or body == self.blocks[0].text.lstrip("`~| ")
        return lead + colon + (" " if is_inline else "\n") + body if lead else body

    def fits(self, limit: int = MAX_CHARACTERS) -> bool:
        return len(self.text) <= limit or len(self.body) <= limit // 3


def written(blocks: Sequence[Block]) -> str:
    """Blocks as Markdown again."""
    gaps = ("\n" if block.is_listed and before.kind != TABLE else "\n\n" for before, block in zip(blocks, blocks[1:]))
    return "".join(gap + str(block) for gap, block in zip(("", *gaps), blocks))


def sentences(text: str) -> list[str]:
    return [sentence for sentence in SENTENCE_END.split(text) if sentence.strip()]


def statements(blocks: Sequence[Block], leads: Leads = ()) -> Iterator[Statement]:
    """`leads` govern all of it, as a document's title does."""
    above: list[tuple[int, Leads]] = [(0, leads)]
    starts = [at for at, block in enumerate(blocks) if block.kind == HEADING]
    for start, end in zip([-1, *starts], [*starts, len(blocks)]):
        body, next_level = list(blocks[start + 1 : end]), len(blocks[end].mark) if end < len(blocks) else 0
        if start >= 0:
            heading = blocks[start]
            while above[-1][0] >= len(heading.mark):
                above.pop()
            if not body and next_level <= len(heading.mark) and len(heading.text.encode()) >= TERSE // 2:
                yield Statement(above[-1][1], [heading])  # a rule that is written as a heading
            above.append((len(heading.mark), (*above[-1][1], shorten(heading.text, MAX_LEAD))))
        level, own = above[-1]
        if body and body[-1].is_label and next_level > level and level:  # it introduces the subsections
            above[-1] = level, (*own, _last_words(body[-1].text))
            body = body[:-1] if len(body[-1].text) <= MAX_LEAD else body
        yield from _section(own, body)


def _last_words(text: str) -> str:
    """As much of a lead-in as its statements can carry: its last sentence, or that sentence's two ends."""
    text = text if len(text) <= MAX_LEAD else " ".join(sentences(text)[-1].split())
    return (
        text if len(text) <= MAX_LEAD else f"{shorten(text, MAX_LEAD // 2)} {text[-MAX_LEAD // 2 :].split(' ', 1)[-1]}"
    )


def _section(leads: Leads, blocks: Group) -> Iterator[Statement]:
    gathered: list[Statement] = []
    label: Leads = ()
    for group in _groups(blocks):
        if group[0].is_label and len(group) > 1:  # before prose, a short label is a heading in all but form
            is_heading = group[1].kind == PARAGRAPH and len(group[0].text) <= MAX_LEAD // 4
            label, group = ((group[0].text,), group[1:]) if is_heading else ((), group)
        last = gathered[-1] if gathered else None
        is_own_topic = group[0].text.startswith("**") and last and last.blocks[-1].is_listed
        may_join = last and last.leads == leads + label and not (is_own_topic or any(each.is_listed for each in group))
        if last and may_join and (joined := Statement(last.leads, last.blocks + group)).fits():
            gathered[-1] = joined
        else:
            gathered.append(Statement(leads + label, group))
    for statement in gathered:
        if _is_of_separate_bullets(statement):
            yield from (part for bullet in statement.blocks for part in _cut(Statement(statement.leads, [bullet])))
        else:
            yield from _cut(statement)


def _is_of_separate_bullets(statement: Statement) -> bool:
    blocks = statement.blocks
    is_terse = statement.lead and len(blocks) > 2 and sum(len(b.text.encode()) for b in blocks) < TERSE * len(blocks)
    is_terse = is_terse and all(guess_category(block.text) != "preference" for block in blocks)
    return all(block.kind == BULLET for block in blocks) and not is_terse


def _groups(blocks: Group) -> list[Group]:
    """A paragraph goes with the list, table or code after it. Steps go together, with whatever stands between them."""
    groups: list[Group] = []
    last_steps = -1
    for block, following in zip(blocks, [*blocks[1:], None]):
        as_label = replace(block, kind=PARAGRAPH, mark="")
        if block.kind == BULLET and following and "\n" not in block.text and block.text.rstrip("*_")[-1:] in ":：":
            block = as_label  # what it introduces was not indented
        before = groups[-1][-1] if groups else None
        is_introduced = before and before.is_label
        if not before or (block.kind == PARAGRAPH and not is_introduced and not _continues(block)):
            groups.append([])
        groups[-1].append(block)
        if block.kind == STEP:
            if last_steps >= 0 and int(block.mark[:-1]) > 1:
                for later in [groups.pop() for _ in groups[last_steps + 1 :]][::-1]:
                    groups[-1] += later
            last_steps = len(groups) - 1
    return groups


def _continues(block: Block) -> bool:
    """A quotation belongs to what brings it in."""
    return block.text.startswith(">")


def _cut(statement: Statement) -> Iterator[Statement]:
    """Into parts that an agent is shown whole, where its meaning allows."""
    leads, blocks = statement.leads, statement.blocks
    has_steps = sum(block.kind == STEP for block in blocks) > 1
    opening = next((at for at, block in enumerate(blocks) if block.kind != PARAGRAPH), len(blocks))
    is_only_code = [block.kind for block in blocks[opening:]] == [CODE] and len(written(blocks[:-1])) <= MAX_LEAD * 2
    if statement.fits(MAX_TOGETHER if has_steps else MAX_CHARACTERS) or is_only_code or len(leads) > MAX_DEPTH:
        yield statement
    elif len(blocks) == 1:
        yield from _cut_block(leads, blocks[0])
    elif opening:
        intro = blocks[: opening if opening < len(blocks) else 1]
        if len(text := written(intro)) > MAX_LEAD:
            yield from _cut(Statement(leads, intro))
        label = [intro[0].text] if len(intro) > 1 and len(text) > MAX_LEAD else []
        yield from _cut(Statement((*leads, *map(_last_words, (*label, text))), blocks[len(intro) :]))
    else:
        units: list[Group] = []
        for block in blocks:
            is_example = units and block.kind == CODE and units[-1][-1].kind != CODE
            units.append([*units.pop(), block] if is_example else [block])
        parts = list(_packed(units, lambda some: Statement(leads, [block for unit in some for block in unit])))
        for number, part in enumerate(parts, 1):
            own = (*leads[:-1], f"{''.join(leads[-1:]).rstrip(':：')} ({number}/{len(parts)})") if has_steps else leads
            is_one_unit = len(part.blocks) == 2 and part.blocks[1].kind == CODE
            yield from (
                [Statement(own, part.blocks)] if is_one_unit or part.fits() else _cut(Statement(own, part.blocks))
            )


def _cut_block(leads: Leads, block: Block) -> Iterator[Statement]:
    if block.is_listed:
        inner = [replace(each, number=block.number, bullet=block.bullet) for each in blocks_of(block.text)] or [block]
        if block.kind == STEP and inner[0].kind == PARAGRAPH:
            inner[0] = replace(inner[0], text=f"{block.mark} {inner[0].text}")
        groups = _groups(inner)
        yield from _cut(Statement((*leads, ""), groups[0]))  # an empty lead counts towards the depth
        topic = shorten(sentences(inner[0].text)[0], MAX_LEAD // 2)
        yield from _section((*leads, topic), [each for group in groups[1:] for each in group])
    elif block.text.startswith(">"):
        inner = blocks_of(re.sub(r"(?m)^[> ]*> ?", "", block.text))
        yield from statements([replace(each, number=block.number, bullet=block.bullet) for each in inner], (*leads, ""))
    elif block.kind == TABLE and block.text.index("\n") < MAX_CHARACTERS:
        head, rule, *rows = (" ".join(line.split()) for line in block.text.split("\n"))
        top = [head, re.sub("-+", "-", rule)]
        yield from _packed(rows, lambda some: Statement(leads, [replace(block, text="\n".join([*top, *some]))]))
    else:
        said = sentences(block.text)
        first = next(_packed(said, lambda some: Statement(leads, [replace(block, text=" ".join(some))])))
        yield first
        later = (*leads, shorten(said[0], MAX_LEAD * 3 // 4).rstrip("…") + " …")  # so that "it" still has its subject
        rest = sentences(" ".join(said)[len(first.body) :].strip())
        yield from _packed(rest, lambda some: Statement(later, [replace(block, text=" ".join(some))]))


def _packed(units: Iterable[Unit], make: Callable[[list[Unit]], Statement]) -> Iterator[Statement]:
    """Statements of as many units in a row as fit, and at least one."""
    some: list[Unit] = []
    for unit in units:
        if some and not make([*some, unit]).fits():
            yield make(some)
            some = []
        some.append(unit)
    if some:
        yield make(some)
