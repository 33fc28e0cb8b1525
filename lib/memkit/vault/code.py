"""Where a text is code to every Markdown reader. Whatever they might read in different ways is left out."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

TABLE = r"(?m)^(?=[^\n|]*\|)[ \t>|:]*-[ \t|:-]*$"  # a table splits its lines at | before it looks for code
CLOSED_LINK = r"""\]\([^\s()<"']*\)|\[\[[^\[\]]*\]\]"""
OPEN_LINK = r"\][(\[:]|\[\["


def code_in(text: str) -> Iterator[Span]:
    """What stands between the fences of each closed block, and between the backticks of each span on one line."""
    if "\r" in text:
        return
    lines, starts = text.split("\n"), [0]
    for line in lines:
        starts.append(starts[-1] + len(line) + 1)
    has_table = "|" in text and bool(re.search(TABLE, text))
    blocks, paragraph, at = _Blocks(), _Paragraph(text, has_table), 0
    while at < len(lines):
        rest = blocks.enter(lines[at])
        if blocks.starts_afresh:
            paragraph = _Paragraph(text, has_table)
        if closing := blocks.closing_fence(rest, lines, at):
            yield starts[at + 1], starts[closing]
            at, paragraph = closing, _Paragraph(text, has_table)
        else:
            yield from paragraph.spans(starts[at], starts[at + 1] - 1)
        at += 1


class _Blocks:
    """Follows quotes and lists far enough to tell a fence from an indented line of a paragraph."""

    def __init__(self) -> None:
        self.quote, self.indent = "", 0
        self.margins = [0]  # where the text of each open list item starts
        self.in_paragraph = self.starts_afresh = False

    def enter(self, line: str) -> str:
        """Gives the line without its quote marks, indentation and list marker."""
        line = line.expandtabs(4)
        depth = 0
        while line.startswith("> ", 2 * depth) or line[2 * depth :] == ">":
            depth += 1
        if (quote := "> " * depth) != self.quote:
            self.quote, self.margins = quote, [0]
        rest = line[len(quote) :].lstrip(" ")
        self.indent, self.starts_afresh = len(line) - len(quote) - len(rest), not line.strip(" ")
        follows_paragraph, self.in_paragraph = self.in_paragraph, not self.starts_afresh
        while rest and self.margins[-1] > self.indent:
            self.margins.pop()
            follows_paragraph = False
        item = re.match(r"(?:[-+*]|(\d{1,9})[.)]) {1,4}(?=[^ *-]|\*\*\w)", rest)
        if item and self.indent < self.margins[-1] + 4 and not (follows_paragraph and item[1] not in (None, "1")):
            self.indent += item.end()
            self.margins.append(self.indent)
            self.starts_afresh, rest = True, rest[item.end() :]
        return rest

    def closing_fence(self, rest: str, lines: list[str], opening: int) -> int:
        """The line that closes the block which this one opens; 0 if there is any doubt of either."""
        fence = rest[: len(rest) - len(rest.lstrip(rest[:1]))]
        if (
            fence[:3] not in ("```", "~~~")
            or self.indent >= self.margins[-1] + 4
            or {"`", "|"} & set(rest[len(fence) :])
        ):
            return 0
        prefix = self.quote + " " * self.indent
        for at in range(opening + 1, len(lines)):
            line = lines[at].expandtabs(4).rstrip(" ")
            if not line.startswith(prefix) and line != self.quote.rstrip():
                break
            if line[len(prefix) :].lstrip().startswith(fence):
                self.in_paragraph = line != prefix + fence
                return 0 if self.in_paragraph else at
        return 0


class _Paragraph:
    """Backticks pair up from its start, so after one that is in doubt, all are."""

    def __init__(self, text: str, has_table: bool) -> None:
        self.text, self.has_table = text, has_table
        self.prose, self.in_doubt = "", False

    def spans(self, start: int, end: int) -> Iterator[Span]:
        text = self.text
        while not self.in_doubt and (opening := text.find("`", start, end)) >= 0:
            # Three backticks would be a fence to some readers.
            span = re.compile(r"(``?)(?!`)(.*?[^`])\1(?!`)").match(text, opening, end)
            before = self.prose + text[start:opening]
            if not span or (self.has_table and "|" in span[2]) or self._may_take_backtick(before, opening):
                self.in_doubt = True
                return
            yield span.span(2)
            self.prose, start = "$ " if "$" in before else "", span.end()
        self.prose += text[start:end] + " "

    def _may_take_backtick(self, before: str, at: int) -> bool:
        """An escape, an address, math or a link can each have a backtick for its own."""
        word = before.rpartition(" ")[2]
        if word.endswith("\\") or any(part in word for part in ("://", "www.", "<", "@")):
            return True
        is_math = "$" in before and self.text.find("$", at) >= 0
        return is_math or bool(re.search(OPEN_LINK, re.sub(CLOSED_LINK, "", before)))
