"""Says which lines of Markdown are code, for everything that looks for headings or bullets."""

from collections.abc import Iterator

SECTIONS = {"content": "text", "context": "context", "related": "links"}  # our own headings, and their fields


class Fences:
    """Tracks fenced blocks. It takes each line in turn, without its indent if an indented fence is to count."""

    def __init__(self) -> None:
        self.open = ""

    def is_code(self, line: str) -> bool:
        """Says whether a line is a fence or within one. People miscount, so any three of its marks close a block."""
        mark = line[:3]
        if self.open:
            self.open = "" if mark == self.open else self.open
            return True
        if mark in ("```", "~~~") and mark not in line.lstrip(mark[0]):
            self.open = mark
        return bool(self.open)


def ends_in_code(lines: list[str]) -> bool:
    fences = Fences()
    for line in lines:
        fences.is_code(line)
    return bool(fences.open)


def headings(lines: list[str], *, own_end_code: bool = True) -> Iterator[tuple[int, str]]:
    """Yields the number of each line that starts a section, with its field if it is one of SECTIONS, or else "".

    The headings in SECTIONS count even inside code. With `own_end_code`, they also close that block.
    """
    fences = Fences()
    for at, line in enumerate(lines):
        if fences.open or line.startswith(("#", "`", "~")):
            is_code = fences.is_code(line)
            field = SECTIONS.get(line[3:].strip().lower(), "") if line.startswith("## ") else ""
            if field or (line.startswith(("# ", "## ")) and not is_code):
                fences.open = "" if own_end_code else fences.open
                yield at, field
