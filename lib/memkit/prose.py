"""Cuts text into sentences, and fits pieces of it into a budget."""

from collections.abc import Iterable

# After a line, a full stop that a space follows and that ends no abbreviation, or a stop of a script with no spaces.
SENTENCE_END = r"\s*\n\s*|(?<!\b\w\.\w\.)(?<!\bvs\.)(?<=[.!?।؟])\s+|(?<=[。！？])"


def sentences(text: str) -> list[str]:
    """Returns the sentences of a text as they are written, without the space between them."""
    import re

    return [sentence for sentence in re.split(SENTENCE_END, text.strip()) if sentence]


def fitting(lines: Iterable[str], room: int) -> list[str]:
    """Returns the first lines that fit in so many bytes. A long one does not keep out the shorter ones after it."""
    chosen = []
    for line in lines:
        if (size := len(line.encode()) + 1) <= room:
            chosen.append(line)
            room -= size
    return chosen
