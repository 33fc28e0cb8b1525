"""Finds the parts of a text that every Markdown reader takes for code. A part that is in doubt counts as prose."""

from __future__ import annotations

import re
from collections.abc import Iterator

Span = tuple[int, int]

OPENING = r"(?m)^((?:> )*)([ \t]*)(`{3,}|~{3,})[^`|\n]*\n"  # its quote marks, indent and fence
# A text's last lines, if they surely are list items. Only a bullet or the number 1 can interrupt a paragraph.
LAST_ITEMS = r"(?m)^(?: {0,2}[-+*]|1[.)]|(?<=\n\n)\d[.)]) (?:\*\*)?[^\W\d_].*\n(?:\d[.)] (?:\*\*)?[^\W\d_].*\n)*\Z"
TABLE = r"(?m)^(?=[^\n|]*\|)[ \t>|:]*-[ \t|:-]*$"  # a table splits its lines at | before it looks for code
CLOSED_LINK = r"""\]\([^\s()<"']*\)|\[\[[^\[\]]*\]\]"""
OPEN_LINK = r"\][(\[:]|\[\["


def code_in(text: str) -> Iterator[Span]:
    """Yields the span between the fences of each closed block, and between the backticks of each inline code."""
    if "\r" in text:
        return
    has_table, prose = "|" in text and bool(re.search(TABLE, text)), 0
    for opening in re.finditer(OPENING, text):
        if opening.start() >= prose and (closing := _closing_line(text, opening)):
            yield from _spans(text, prose, opening.start(), has_table)
            yield opening.end(), closing[0]
            prose = closing[1]
    yield from _spans(text, prose, len(text), has_table)


def _closing_line(text: str, opening: re.Match[str]) -> Span | None:
    """Returns the line that closes a block, or None. It and the code must be indented and quoted as the opening is."""
    quote, indent, fence = opening.groups()
    start, depth = opening.start(), len(indent.expandtabs(4))
    is_in_list = depth in (4, 5) and not quote and re.compile(LAST_ITEMS).search(text, start - 2000, start)
    if not (depth < 4 or is_in_list or text.endswith("\n\n", 0, start)):  # it may be only the next line of a paragraph
        return None
    for line in re.compile(r"(?m)^.*").finditer(text, opening.end()):
        if not line[0].startswith(quote + indent) and line[0].rstrip(" ") != quote.rstrip():
            break
        if line[0][len(quote) :].lstrip().startswith(fence):
            return line.span() if line[0].rstrip(" ") == quote + indent + fence else None
    return None


def _spans(text: str, start: int, end: int, has_table: bool) -> Iterator[Span]:
    """Yields the spans of inline code. Backticks pair up in order, so a doubtful one ends its paragraph's search."""
    for paragraph in re.compile(r"(?m)^(?: *[^ \n].*\n?)+").finditer(text, start, end):
        at, has_dollar = paragraph.start(), False
        while (opening := text.find("`", at, paragraph.end())) >= 0:
            span = re.compile(r"(``?)(?!`)(.*?[^`\n])\1(?!`)").match(text, opening)  # three may be a fence
            before = text[at:opening]
            has_dollar = has_dollar or "$" in before
            is_math = has_dollar and text.find("$", opening) >= 0
            if not span or (has_table and "|" in span[2]) or is_math or _may_take_backtick(before):
                break
            yield span.span(2)
            at = span.end()


def _may_take_backtick(before: str) -> bool:
    """Says whether the backtick after this prose may belong to an escape, an address or a link."""
    word = before.replace("\n", " ").rpartition(" ")[2]
    is_taken = word.endswith("\\") or any(part in word for part in ("://", "www.", "<", "@"))
    return is_taken or bool(re.search(OPEN_LINK, re.sub(CLOSED_LINK, "", before)))
