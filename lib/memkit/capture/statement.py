"""Whether two texts make one statement. Being alike is not enough: a correction is very like what it corrects."""

from itertools import dropwhile

from ..index import words

Statement = tuple[str, ...]
# As stems.
OPENERS = frozenset(
    {"i", "we", "the", "user", "alwai", "pleas", "rememb", "that", "prefer", "like", "want", "us", "to"}
)
FILLERS = frozenset({"the", "an", "our", "my"})


def statement_of(text: str) -> Statement:
    """Its words in order, less the way in which it was put. Anything but a plain word stays as it was written."""
    written = [bare for word in text.replace("’", "'").split() if (bare := word.strip('"“”.,;:!?()'))]
    plain = [word.lower() if word.replace("'", "").isalpha() and word.isascii() else "" for word in written]
    stems = words.stems_of_words([[word] if word.isalpha() else [] for word in plain])
    said = ("".join(stem) or lower or word for word, lower, stem in zip(written, plain, stems))
    return tuple(word for word in dropwhile(OPENERS.__contains__, said) if word not in FILLERS)


def are_one(one: Statement, other: Statement) -> bool:
    """Equal, or equal once a phrase such as "in Oslo" is moved from one end to the other."""
    if len(one) != len(other) or not one:
        return False
    is_moved = {one[0], other[0]} & {"in", "on", "at", "for"} and any(
        one[at:] + one[:at] == other for at in range(len(one))
    )
    return one == other or bool(is_moved)
