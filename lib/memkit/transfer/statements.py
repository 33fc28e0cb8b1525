"""Cuts a document into statements. Each opens with all the text that may govern it, word for word.

That is the headings above it, and the paragraphs and labels that come before it under those headings. Where that text
is too long to repeat, nothing is cut. Structure decides, so a ban is kept in any language. Words that point to other
text, such as "the following", only ever keep more together.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, dropwhile, groupby, takewhile

from ..prose import sentences
from ..recall.block import MAX_CHARACTERS
from .blocks import BULLET, HEADING, PARAGRAPH, STEP, TABLE, TAG, TAG_LINE, Block, blocks_of, written

MAX_LEAD = 400  # characters that a statement repeats, which leaves room for it in what an agent is shown
SHORT_LEAD = 200  # under a longer lead, bullets share a memory rather than each repeat it
TERSE = 32  # bytes; a shorter bullet may be no statement by itself
GAP = "[…]"
# A label ends in a colon, or has no full stop and is emphasised, in capitals, one word, or a few words after a symbol.
LABEL = re.compile(
    r".*[:：][*_]*|(?!.*[.!。][*_]*$)(?:\W{0,3}[*_]+[^*_]+[*_]+|[^a-z]{0,4}[A-Z' ]{4,40}|\W{0,3}[^\W\d_][\w'’]{0,11}"
    r"|[\u2600-\u27bf\U0001f300-\U0001faff].{0,20}|<summary>.*)"
)
# These words point to other text, unless a colon brings that text into the same line.
POINTS_DOWN = re.compile(
    r"(?i)(?:\b(?:the following|what follows|(?<!see )below(?! \W?\d)|(?:of|do) these|next sections?|folgend\w*"
    r"|suivante?s|ci-dessous|siguientes|seguintes|следующ\w+)\b|以下|下記|下列)(?!.{0,200}[:：][*_ ]*[^*_ ])"
)
POINTS_UP = re.compile(r"(?i)\b(?:the above|obige\w*|ci-dessus|lo anterior|вышеуказанн\w+)\b|上記|上述")
# A lead loses its bold, but two stars in code or in a glob are text.
MARKUP = re.compile(r"(?m)(`[^`]*`)|\*\*([^\s/*].{0,400}?)(?<![\s/])\*\*|^>+|</?(?:summary|b|strong)>")

Leads = tuple[str, ...]
Piece = list[Block]  # one block, or a heading or a tag with all that it holds


class Prose(str):
    """Marks a lead that is no heading, and so gives a statement no date or category."""


@dataclass
class Statement:
    """Holds the blocks of one memory, and its `leads`: the headings and labels above it that it repeats."""

    leads: Leads
    blocks: list[Block]

    @property
    def body(self) -> str:
        first = self.blocks[0]
        return first.text if len(self.blocks) == 1 and first.kind in (BULLET, HEADING) else written(self.blocks)

    @property
    def headings(self) -> str:
        return _joined([lead for lead in self.leads if not isinstance(lead, Prose)])

    @property
    def text(self) -> str:
        lead, body = _joined(self.leads), self.body
        if lead.endswith((".", "!", "?", "。", GAP)):
            return f"{lead}\n{body}"
        is_inline = self.blocks[0].kind == PARAGRAPH or body == self.blocks[0].text.lstrip("`~| ")
        return lead + (": " if is_inline else ":\n") + body if lead else body

    def fits(self) -> bool:
        return len(self.text) <= MAX_CHARACTERS


def _joined(leads: Sequence[str]) -> str:
    """Returns leads as one line."""
    names = (" ".join(MARKUP.sub(r"\1\2", lead).split()).rstrip(":：") for lead in leads)
    return " › ".join(filter(None, names)).replace(f"{GAP} › ", f"{GAP} ")  # what ends in a gap is not over the next


def _is_label(line: str) -> bool:
    return bool(LABEL.fullmatch(line[-200:]))


def _pieces(blocks: Sequence[Block]) -> list[Piece]:
    """Groups each outermost heading or pair of tags with what it holds. A tag with no partner becomes a paragraph."""
    opened: dict[str, list[int]] = {}
    ends = {}
    for at, block in enumerate(blocks):
        if tag := block.kind == TAG and TAG_LINE.fullmatch(block.text):
            if not tag[1]:
                opened.setdefault(tag[2], []).append(at)
            elif opened.get(tag[2]):
                ends[opened[tag[2]].pop()] = at
    pieces: list[Piece] = []
    at = 0
    while at < len(blocks):
        block, end = blocks[at], ends.get(at, at) + 1
        section = pieces[-1][0] if pieces and pieces[-1][0].kind == HEADING else None
        if section and not (block.kind == HEADING and len(block.mark) <= len(section.mark)):
            pieces[-1] += blocks[at:end]
        else:
            is_lone_tag = block.kind == TAG and at not in ends
            pieces.append([replace(block, kind=PARAGRAPH)] if is_lone_tag else [*blocks[at:end]])
        at = end
    return pieces


def _governing(piece: Piece, after: Piece) -> list[str]:
    """Returns the text of a piece that may govern the pieces after it."""
    block = piece[0]
    if block.kind == PARAGRAPH:
        return [block.text]
    if block.kind == HEADING:  # what ends a section without having introduced anything is about the next ones
        said = [sentence for each in piece for sentence in sentences(each.text.replace("\n", " "))]
        pointing = list(dropwhile(lambda sentence: not POINTS_DOWN.search(sentence), said))
        if pointing and all(each.kind == PARAGRAPH for each in piece[1:]):
            return pointing
        if piece[-1].kind == HEADING and not _ends_in_colon(piece[-1]):
            # An empty section ends like any other, unless it comes first and is too deep to be a section there.
            return [block.text] if len(piece) == 1 and len(block.mark) > len(after[0].mark) else []
        if len(piece) > 1 and (piece[-2].kind, piece[-1].kind) == (HEADING, PARAGRAPH) and piece[-1].text.isalnum():
            return []  # one word that is all of its section is no label
        ending = takewhile(lambda each: each.kind == HEADING or _introduces(each), reversed(piece))
        return [each.text for each in ending][::-1]
    if block.kind != TABLE and not block.is_listed:
        return []
    first, *nested = block.text.strip("| ").split("\n")
    if not nested:  # an item that is much shorter than the next may be a label too
        is_short = len(first.encode()) < min(TERSE, len(after[0].text.encode()) / 2)
        return [first] if is_short or _is_label(first) or POINTS_DOWN.search(first) else []
    is_prose = all(each.kind == PARAGRAPH for each in blocks_of(block.text))
    if is_prose and (_is_label(nested[-1]) or POINTS_DOWN.search(first) or POINTS_DOWN.search(block.text)):
        return [block.text]
    # A label is over what is nested under it, but the next item may go on from it, as "Also:" does.
    goes_on = after[0].is_listed and _is_label(after[0].text.partition("\n")[0])
    return [line for line, counts in ((first, goes_on), (nested[-1], True)) if counts and _is_label(line)]


def _introduction(piece: Piece) -> list[str]:
    """Returns the text of a document's first piece if it is a title with only prose, which may be about all of it."""
    title, *held = piece
    is_prose = title.mark == "#" and held and all(block.kind == PARAGRAPH for block in held)
    return [f"{Statement((title.text,), held).text} {GAP}"] if is_prose else []


def _introduces(block: Block) -> bool:
    """Says whether a block ends in a label, and so is about what comes next."""
    return _ends_in_colon(block) or (block.kind == PARAGRAPH and _is_label(block.text.rpartition("\n")[2]))


def _ends_in_colon(block: Block) -> bool:
    return block.text.rstrip("*_").endswith((":", "："))


def _leads_before(leads: Leads, pieces: list[Piece]) -> list[Leads]:
    """Returns the leads of a statement that starts at each piece, as far as they are short enough to repeat.

    Structure cannot tell "Never: … Also: …" from "Don't: … Do: …". So both labels are given, with a gap between them.
    """
    found: list[Leads] = []
    has_gap, own = False, len(leads)
    for piece, after in zip(pieces, [*pieces[1:], pieces[-1]]):
        said = _governing(piece, after) or ([] if found else _introduction(piece))
        if has_gap and (said or piece[0].kind in (HEADING, TAG)) and len(leads) > own and not leads[-1].endswith(GAP):
            leads = (*leads[:-1], Prose(f"{leads[-1]} {GAP}"))
        if found and len(_joined(leads)) > MAX_LEAD:
            break
        found.append(leads)
        leads += tuple(map(Prose, filter(None, said)))
        has_gap = piece[0].kind not in (PARAGRAPH, HEADING, TAG) and (not said or "\n" in piece[0].text)
    return found


def _remarks(blocks: list[Block]) -> list[Leads]:
    """Returns, for each block, the later remarks about its list, such as "Never do the above."; they become leads."""
    found: list[Leads] = []
    remark: Leads = ()
    for block, after in reversed(list(zip(blocks, [*blocks[1:], None]))):
        found.append(() if block.kind == PARAGRAPH else remark)
        if block.kind in (PARAGRAPH, HEADING):
            is_lead_in = _ends_in_colon(block) or (after and after.kind not in (PARAGRAPH, HEADING))
            remark = () if is_lead_in or block.kind == HEADING else (Prose(f"(said after it: {block.text})"),)
        elif block.is_listed and POINTS_UP.search(block.text):
            remark = (Prose(f"(said after it: {block.text})"), *remark)
    return found[::-1]


def statements(blocks: Sequence[Block], leads: Leads = ()) -> Iterator[Statement]:
    """Returns the statements of these blocks. `leads` govern all of them, as a document's title does."""
    if not (pieces := _pieces(blocks)):
        return
    before = _leads_before(leads, pieces)
    # From the last place where a statement can start, the rest stays whole.
    rest = len(pieces) if len(before) == len(pieces) else len(before) - 1
    while 0 < rest < len(pieces) and (pieces[rest][0].is_attached or pieces[rest - 1][0].kind == PARAGRAPH):
        rest -= 1
    for is_section, group in groupby(range(rest), lambda at: pieces[at][0].kind in (HEADING, TAG)):
        places = list(group)
        if is_section:
            for at in places:
                yield from _section(before[at], pieces[at], is_last=at + 1 == len(pieces))
        else:
            run = [pieces[at][0] for at in places]
            if places[-1] + 1 == len(pieces) or not all(map(_introduces, run)):  # else it is only a lead
                yield from _run(before[places[0] : places[-1] + 1], run)
    if rest < len(pieces):
        yield _whole(Statement(before[rest], list(chain(*pieces[rest:]))))


def _section(leads: Leads, piece: Piece, *, is_last: bool) -> Iterator[Statement]:
    """Returns the statements under a heading, or between two tags.

    A subsection may limit the text above it, as "Exceptions" does. So a section that has both stays whole if it fits,
    and otherwise its parts repeat the subsections if those are short.
    """
    name, held = piece[0], piece[1:-1] if piece[0].kind == TAG else piece[1:]
    if name.kind == HEADING and not is_last and held and held[-1].kind == PARAGRAPH and _ends_in_colon(held[-1]):
        held = held if held[-1].is_attached else held[:-1]  # the next sections repeat it
    own = list(takewhile(lambda block: block.kind not in (HEADING, TAG), held))
    has_both = own != held and held[len(own)].kind == HEADING and not all(map(_introduces, own))
    if held and len(_joined((*leads, name.text))) > MAX_LEAD:
        yield _whole(Statement(leads, piece))
    elif has_both and (section := Statement((*leads, name.text), held)).fits():
        yield section
    elif has_both and len(remark := f"(said after it: {written(held[len(own) :])})") <= SHORT_LEAD:
        yield from statements(held, (*leads, name.text, Prose(remark)))
    elif held:
        yield from statements(held, (*leads, name.text))
    elif name.kind == HEADING and name.text and not re.fullmatch(r"\w{1,12}", name.text):
        yield Statement(leads, [name])  # a rule that is written as a heading


def _run(before: list[Leads], blocks: list[Block]) -> Iterator[Statement]:
    """Yields the statements of blocks with no heading between them: each plain bullet, or as many blocks as fit."""
    remarks = _remarks(blocks)

    def part(start: int, end: int) -> Statement:
        return Statement(before[start] + remarks[end - 1], blocks[start:end])

    lead = _joined(before[0])
    is_terse = lead and len(blocks) > 2 and len(written(blocks).encode()) < TERSE * len(blocks)
    is_plain = all(block.kind == BULLET for block in blocks) and before[0] == before[-1]  # no bullet is a label
    is_each_alone = is_plain and not is_terse and len(lead) <= SHORT_LEAD
    cuts = [
        at
        for at in range(1, len(blocks))
        if not (blocks[at].is_attached or len(_joined(before[at] + remarks[at])) > MAX_LEAD)
        if not (blocks[at - 1].kind == PARAGRAPH and part(at - 1, at + 1).fits())
    ]
    starts = [0]
    for at, end in zip(cuts, [*cuts[1:], len(blocks)]):
        if is_each_alone or not part(starts[-1], end).fits():
            starts.append(at)
    parts = [part(start, end) for start, end in zip(starts, [*starts[1:], len(blocks)])]
    # Paragraphs that the next part repeats need no memory of their own.
    parts = [each for each in parts if each is parts[-1] or any(block.kind != PARAGRAPH for block in each.blocks)]
    for number, each in enumerate(parts, 1):
        if len(parts) > 1 and any(block.kind == STEP for block in each.blocks):
            each.leads += (Prose(f"part {number} of {len(parts)}"),)
        yield from [each] if each.fits() else _inside(each)


def _inside(statement: Statement) -> Iterator[Statement]:
    """Cuts a long list item at what is nested in it, and a long table between its rows. Anything else stays whole."""
    block, *others = statement.blocks
    inner = blocks_of(block.text, block.number) if block.is_listed and not others else []
    head, *rows = (" ".join(line.split()) for line in block.text.split("\n"))
    if len(inner) > 1 and inner[0].kind == PARAGRAPH:
        number = f"{block.mark} " if block.kind == STEP else ""
        yield from statements([replace(inner[0], text=number + inner[0].text), *inner[1:]], statement.leads)
    elif block.kind == TABLE and len(rows) > 2 and not others and len(_joined((*statement.leads, head))) <= MAX_LEAD:
        # A row with an empty first cell continues the one above it.
        inner = [replace(block, text=row, is_attached=row.startswith("| |")) for row in rows if row.strip("|-: ")]
        yield from statements(inner, (*statement.leads, Prose(head)))
    else:
        yield _whole(statement)


def _whole(statement: Statement) -> Statement:
    """Returns a statement that cannot be cut. Agents see only its start, so its first remark is repeated there."""
    blocks = statement.blocks
    first = next((at for at, block in enumerate(blocks) if block.kind != PARAGRAPH), 0)
    leads = statement.leads + tuple(remark for remark in _remarks(blocks)[first] if remark not in statement.leads)
    has_room = len(_joined(leads) + written(blocks[:first])) <= MAX_LEAD
    return Statement(leads, blocks) if has_room and not statement.fits() else statement
