"""Decides whether two texts make one statement. Likeness is not enough: a correction is like what it corrects."""

from itertools import dropwhile

from ..index import words

Statement = tuple[str, ...]
# As stems.
OPENERS = frozenset(
    {"i", "we", "the", "user", "alwai", "pleas", "rememb", "that", "prefer", "like", "want", "us", "to"}
)
FILLERS = frozenset({"the", "an", "our", "my"})


def statement_of(text: str) -> Statement:
    """Returns a text's stems in order, without openers and fillers. All but plain words stay as they were written."""
    written = [bare for word in text.replace("’", "'").split() if (bare := word.strip('"“”.,;:!?()'))]
    plain = [word.lower() if word.replace("'", "").isalpha() and word.isascii() else "" for word in written]
    stems = words.stems_of_words([[word] if word.isalpha() else [] for word in plain])
    said = ("".join(stem) or lower or word for word, lower, stem in zip(written, plain, stems))
    return tuple(word for word in dropwhile(OPENERS.__contains__, said) if word not in FILLERS)


def are_one(one: Statement, other: Statement) -> bool:
    """Says whether two statements are equal, perhaps after a phrase such as "in Oslo" moves to the other end."""
    if len(one) != len(other) or not one:
        return False
    is_moved = {one[0], other[0]} & {"in", "on", "at", "for"} and any(
        one[at:] + one[:at] == other for at in range(len(one))
    )
    return one == other or bool(is_moved)
