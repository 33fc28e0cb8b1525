"""Cuts a document into statements that stand alone: each opens with the headings and the lead-in that govern it.

Only the document's structure is used, so that "Never" is kept in any wording or language.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import TypeVar

from ..memory import shorten
from ..recall.block import MAX_CHARACTERS
from ..store.draft import guess_category
from .blocks import (
    BULLET,
    BULLET_MARK,
    CODE,
    HEADING,
    PARAGRAPH,
    STEP,
    TABLE,
    TAGGED,
    Block,
    blocks_of,
    folded,
    written,
)
from .leads import GAP, MAX_LEAD, SHORT, Earlier, Later, Outline, gist, intro_of, is_prose, sentences

MAX_TOGETHER = 1500  # characters of steps that stay in one memory, although an agent is shown only a part of it
MAX_DEPTH = 24  # leads of one statement; what lies deeper is not cut further
TERSE = 32  # bytes; bullets that are shorter on average are the items of one statement
DATELINE = re.compile(r"\d{4}-\d\d-\d\d|^<?https?://\S+$")

Leads = tuple[str, ...]
Group = list[Block]
Unit = TypeVar("Unit")


@dataclass
class Statement:
    leads: Leads
    blocks: Group
    may_look_back: bool = False  # it is prose with no label of its own

    @property
    def body(self) -> str:
        first = self.blocks[0]
        return first.text if len(self.blocks) == 1 and first.kind in (BULLET, HEADING) else written(self.blocks)

    @property
    def lead(self) -> str:
        return _joined(lead for lead in self.leads if not isinstance(lead, Later))

    @property
    def headings(self) -> str:
        """As much of the lead as certainly governs it."""
        return _joined(lead for lead in self.leads if not isinstance(lead, (Earlier, Later)))

    @property
    def text(self) -> str:
        lead, body = self.lead, self.body
        colon = "" if lead.endswith((".", "!", "?", "。", "…", GAP)) else ":"
        is_inline = self.blocks[0].kind == PARAGRAPH or body == self.blocks[0].text.lstrip("`~| ")
        remarks = "".join(f"\n{GAP} {lead}" for lead in self.leads if isinstance(lead, Later))
        return (lead + colon + (" " if is_inline else "\n") + body if lead else body) + remarks

    def fits(self, limit: int = MAX_CHARACTERS) -> bool:
        is_short = len(self.text) <= limit or len(self.body) <= limit // 3
        return is_short and all(block.kind != TAGGED for block in self.blocks)


def _joined(leads: Iterable[str]) -> str:
    names = (" ".join(lead.replace("**", "").split()).rstrip(":：") for lead in leads)
    return " › ".join(filter(None, names)).replace(f"{GAP} › ", f"{GAP} ")  # what ends in a gap is not over the next


def statements(blocks: Sequence[Block], leads: Leads = ()) -> Iterator[Statement]:
    """`leads` govern all of it, as a document's title does."""
    blocks = folded(blocks)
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
        if body and next_level > level:
            above[-1] = level, (*own, *_over_subsections(body, is_top=start <= 0 and level <= 1))
            body = body[:-1] if body[-1].is_label and len(body[-1].text) <= MAX_LEAD else body
        yield from _section(own, body)


def _over_subsections(body: Group, *, is_top: bool) -> Leads:
    """At the top of a document it would be in every statement, so there it is a label, or short and no dateline."""
    label = (gist(body[-1].text),) if body[-1].is_label else ()
    body, outline = body[: len(body) - len(label)], Outline()
    for group in _groups(body):
        outline.add(group)
    choices = [outline.so_far(), *(gist(block.text) for block in body[-1:] if block.kind == PARAGRAPH)]
    choices = [text for text in choices if not is_top or (len(text) <= SHORT and not DATELINE.search(text))]
    return (*map(Earlier, choices[:1]), *label)


def _section(leads: Leads, blocks: Group) -> Iterator[Statement]:
    groups = _groups(blocks)
    if len(groups) > 1 and intro_of(groups[0]) and (whole := Statement(leads, [*chain(*groups)])).fits():
        yield whole
        return
    gathered = _gathered(leads, groups)
    for statement, following in zip(gathered, [*gathered[1:], None]):
        if following and statement.blocks[-1].kind != PARAGRAPH and _is_remark(following):
            statement.leads = (Later(following.body), *statement.leads)
        if _is_of_separate_bullets(statement):
            yield from _bullets(statement)
        else:
            yield from _cut(statement)


def _bullets(statement: Statement) -> Iterator[Statement]:
    """Each by itself. One that is a label over a list shows the earlier ones of that form."""
    outline = Outline()
    for bullet in statement.blocks:
        first, _, rest = bullet.text.partition("\n")
        label = Block(PARAGRAPH, bullet.number, first)
        if label.is_label and BULLET_MARK.match(rest):
            yield from _cut(Statement((*statement.leads, outline.so_far()), [bullet]))
            outline.add([label, bullet])
        else:
            yield from _cut(Statement(statement.leads, [bullet]))


def _is_remark(statement: Statement) -> bool:
    """As "Never do any of the above." is."""
    return statement.may_look_back and len(statement.body) <= SHORT and is_prose(statement.blocks)


def _gathered(leads: Leads, groups: list[Group]) -> list[Statement]:
    """Each group with its leads. One without a list joins the one before it, if both fit."""
    gathered: list[Statement] = []
    outline = Outline()
    topic: Leads = ()  # before prose, a short label is a heading in all but form
    for group in groups:
        first, last = group[0], gathered[-1] if gathered else None
        is_own_topic = first.text.startswith("**") and last and last.blocks[-1].is_listed
        may_join = not (is_own_topic or (topic and first.is_label) or any(block.is_listed for block in group))
        if first.is_label and group[1:] and is_prose(group[1:2]) and len(first.text) <= MAX_LEAD // 4:
            topic, may_join = (outline.so_far(), first.text), False
            new = Statement(leads + topic, group[1:])
        elif is_prose(group):
            new = Statement(leads + (topic or (outline.for_prose(),)), group, may_look_back=True)
        else:
            topic = () if first.is_label else topic
            new = Statement((*leads, outline.so_far()), group)
        outline.add(group)
        if last and may_join and (joined := Statement(last.leads, last.blocks + group)).fits():
            gathered[-1] = joined
        else:
            gathered.append(new)
    return gathered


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
        if not before or not (is_introduced or _continues(block, before, following)):
            groups.append([])
        groups[-1].append(block)
        if block.kind == STEP:
            if last_steps >= 0 and int(block.mark[:-1]) > 1:
                for later in [groups.pop() for _ in groups[last_steps + 1 :]][::-1]:
                    groups[-1] += later
            last_steps = len(groups) - 1
    return groups


def _continues(block: Block, before: Block, following: Block | None) -> bool:
    """A quotation belongs to what brings it in, but after a list it may itself bring in what follows."""
    if block.kind == TAGGED or before.kind == TAGGED:
        return before.kind == PARAGRAPH
    is_quotation = block.text.startswith(">")
    return block.kind != PARAGRAPH or (is_quotation and (before.kind == PARAGRAPH or not following))


def _cut(statement: Statement) -> Iterator[Statement]:
    """Into parts that an agent is shown whole, where its meaning allows."""
    leads, blocks = statement.leads, statement.blocks
    has_steps = sum(block.kind == STEP for block in blocks) > 1
    opening = len(intro_of(blocks))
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
        yield from _cut(Statement((*leads, *map(gist, (*label, text))), blocks[len(intro) :]))
    else:
        units: list[Group] = []
        for block in blocks:
            is_example = units and block.kind == CODE and units[-1][-1].kind != CODE
            units.append([*units.pop(), block] if is_example else [block])
        parts = list(_packed(units, lambda some: Statement(leads, [block for unit in some for block in unit])))
        outline = Outline()  # of the labels between the steps
        for number, part in enumerate(parts, 1):
            own = _numbered(leads, f"({number}/{len(parts)})") if has_steps else leads
            own = (*own, earlier) if (earlier := outline.so_far()) else own
            for between in (block for block in part.blocks if block.is_label):
                outline.add([between, replace(between, kind=STEP)])
            is_one_unit = len(part.blocks) == 2 and part.blocks[1].kind == CODE
            yield from (
                [Statement(own, part.blocks)] if is_one_unit or part.fits() else _cut(Statement(own, part.blocks))
            )


def _numbered(leads: Leads, number: str) -> Leads:
    """The number goes on the nearest heading or label."""
    at = max((at for at, lead in enumerate(leads) if lead and not isinstance(lead, (Earlier, Later))), default=-1)
    return (*leads[:at], f"{leads[at].rstrip(':：')} {number}", *leads[at + 1 :]) if at >= 0 else (*leads, number)


def _cut_block(leads: Leads, block: Block) -> Iterator[Statement]:
    if block.kind == TAGGED:
        name, *held = block.inner
        yield from statements(held, (*leads, gist(name.text))) if held else [Statement(leads, [name])]
    elif block.is_listed:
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
