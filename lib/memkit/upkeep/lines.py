"""Formats lines for pages, episodes and reports, so that stored text is never read as markup."""

from collections.abc import Mapping, Sequence

from ..errors import printable
from ..memory import Memory, shorten
from ..recall.block import status_mark
from ..vault.header import quote
from ..vault.inert import defuse
from ..vault.layout import link_to

WIDTH = 100
# These would end a link or split it, or open code that runs on past its end.
IN_ALIAS = str.maketrans({"[": "(", "]": ")", "|": "/", "\\": "/", "`": None})


def bullet(text: str) -> str:
    return defuse("- " + printable(" ".join(text.split())))


def wikilink(memory: Memory) -> str:
    """Returns a link to a memory. Its title is not yet escaped, so it must go through `bullet`."""
    if memory.is_shared:
        return f"(shared, {memory.path})"
    return link_to(memory, "", shorten(memory.title, WIDTH).translate(IN_ALIAS).strip()).lstrip()


def _linked(memory: Memory) -> str:
    """Returns a memory's link and text. If the text opens with the title, the link replaces those words."""
    link, text, title = wikilink(memory), shorten(memory.text, WIDTH), memory.title.rstrip("…")
    rest = text.removeprefix(title)
    is_intact = link.endswith("]]") and title.count("`") % 2 == 0 and not set("[]|\\") & set(title)
    if title and is_intact and rest != text and rest[:1] in ("", " ", ".", ":"):
        return link.replace("…]]", "]]") + rest
    return f"{link}: {text}"


def entry(memory: Memory, *remarks: str, lead: str = "") -> str:
    """Returns a bullet that quotes a memory. It links the memory too, which is how a purge finds the line."""
    remark = ", ".join(filter(None, (status_mark(memory) if memory.recallable else "", *remarks)))
    return bullet(f"{lead} {_linked(memory)}" + (f" ({remark})" if remark else ""))


def sections(parts: Mapping[str, Sequence[str]], empty: str = "") -> list[str]:
    """Returns a heading and the lines of each part. A part with no lines says `empty`, or else is left out."""
    return [
        line
        for heading, lines in parts.items()
        if lines or empty
        for line in ("", f"## {heading}", *(lines or [empty]))
    ]


def document(header: Mapping[str, str], title: str, lines: Sequence[str]) -> str:
    properties = [f"{key}: {quote(value)}" for key, value in header.items() if value]
    return "\n".join(["---", *properties, "---", "", f"# {title}", *lines, ""])


def capped(lines: list[str], most: int, total: int) -> list[str]:
    """Returns the first lines of a list of `total`, and a line that says how many more there are."""
    return lines[:most] + ([f"- and {total - most:,} more"] if total > most else [])
