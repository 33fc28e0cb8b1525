"""Finds a text by its content key alone, which is all that a tombstone of memkit 0.1 holds."""

import hashlib
import re
from collections.abc import Collection, Iterator, Sequence

from ..memory import SEPARATOR
from .phrases import MIN_CHARACTERS, WORD, Span

PIECE = re.compile(rf"(\s*)({WORD.pattern}|\S)")  # a word or a mark
# A key does not say how long its text is, so every length must be tried, and that is slow.
# These are the most pieces that are tried from any word, and from the start of a clause.
REACH, REACH_OF_CLAUSE = 32, 120


def spans_with_keys(text: str, projects: Sequence[str], keys: Collection[str]) -> Iterator[Span]:
    """Yields each span of the text whose `content_key` in one of these projects is among the keys."""
    wanted = {bytes.fromhex(key[2:]) for key in keys if re.fullmatch("m-[0-9a-f]{12}", key)}
    pieces = list(PIECE.finditer(text))
    folded = [((" " if piece[1] else "") + piece[2].casefold()).encode(errors="replace") for piece in pieces]
    for first, piece in enumerate(pieces):
        before = pieces[first - 1][2] if first else ""
        if before.isalnum() and not (piece[1] or piece[2].isalnum()):
            continue  # no text starts with a mark that closes a word
        opens_clause = before in "\"'.!?:›" or "\n" in piece[1]
        reach = len(pieces) if not first else REACH_OF_CLAUSE if opens_clause else REACH
        run = [folded[first].lstrip(), *folded[first + 1 : first + reach]]
        for project in projects:
            state = hashlib.sha256((project + SEPARATOR).encode(errors="replace"))
            for last, more in enumerate(run, first):
                state.update(more)
                if state.digest()[:6] in wanted and pieces[last].end() - piece.start(2) >= MIN_CHARACTERS:
                    yield piece.start(2), pieces[last].end()
