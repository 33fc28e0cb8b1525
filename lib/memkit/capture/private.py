"""Keeps what the user marked <private> out of the rest of the session, where the agent repeats it without the tags.

Nothing of it is stored, not even a hash, from which a short password could be guessed. A source's mark only says that
there is some, and each later run finds it again by reading the source from its start.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from ..secrets import REDACTED, clean
from ..state.turns import Turn
from ..store.phrases import MIN_CHARACTERS, WORD
from ..store.traces import cut_copies, edited, replaced
from .reading import Piece, Reading

MIN_LENGTH = 3
# What the agent may take out of a longer span: a value, a word with a digit or an inner mark, and a name.
PARTS = (
    r"(?:[:=]|\b(?i:is|are|password|passphrase)\b:?)[ \t]*([^\s:=]{4,})(?=[,;]|\.?[ \t]*$|\. | and )",
    r"(?<!\S)(?=\S*(?:\d|\w[^\w\s'’]+\w|_))(\S{4,})",
    r"(?<![^\s:=/@,])(?=[^\s:=/@,]*\d)([^\s:=/@,]{6,})",
    r"(?<=[^\s.!?] )([A-ZÀ-ÞА-Я]\w{3,})",
    r"^([A-ZÀ-ÞА-Я]\w{3,})(?= [A-ZÀ-ÞА-Я])",
)


class PrivateText:
    """Collects the private text of one source, including what came before its mark."""

    def __init__(self, reading: Reading, mark: Mapping[str, Any] | None) -> None:
        self.reading, self.was_marked = reading, bool(mark and mark.get("private"))
        self.searched: set[str] = set()

    def pieces(self) -> Iterator[Piece]:
        """Returns the reading's pieces, each once the earlier private text of its session is known."""
        for piece in self.reading:
            self._search(piece.id)
            yield piece
        for session in self.reading.facts:  # a title can come by itself
            self._search(session)

    def _search(self, session: str) -> None:
        if self.was_marked and session not in self.searched:
            self.searched.add(session)
            deque(again := Reading(self.reading.path, only=session), maxlen=0)
            self.reading.private |= again.private

    def mark(self) -> dict[str, bool]:
        """Returns what the source's mark must hold for the next run."""
        return {"private": True} if self.was_marked or self.reading.private else {}


def without_private(turn: Turn, marked: set[str]) -> Turn:
    """Returns a turn, or a session's facts, without the private text of the source that is being read."""
    if not marked:
        return turn
    phrases = _phrases(frozenset(marked))

    def hidden(text: str) -> str:
        folded = text.casefold()
        likely = (phrase for phrase, words in phrases.items() if all(word in folded for word in words))
        spans = [found.span() for phrase in likely for found in re.finditer(_pattern(phrase), text, re.IGNORECASE)]
        return replaced(text, [*spans, *cut_copies(text, tuple(phrases))], REDACTED)

    return edited(turn, hidden)


@lru_cache(1)
def _phrases(spans: frozenset[str]) -> dict[str, list[str]]:
    """Returns the words of each span, and of each of its lines and parts."""
    lines = {line.strip() for span in spans for line in (span, clean(span), *span.split("\n"))}
    parts = {part.strip("\"'`()<>.,;") for line in lines for form in PARTS for part in re.findall(form, line)}
    phrases = {phrase: WORD.findall(phrase.casefold()) for phrase in {*lines, *parts} if len(phrase) >= MIN_LENGTH}
    return {phrase: words for phrase, words in phrases.items() if words and words != ["redacted"]}


def _pattern(phrase: str) -> str:
    """Matches the phrase, also with other marks between its words. A long one may touch a word, as after mysql -p."""
    spellings = re.escape(phrase) + "|" + r"(?:[\W_]|%[0-9a-f]{2})*?".join(WORD.findall(phrase))
    return spellings if len(phrase) >= MIN_CHARACTERS else rf"(?:(?<![a-z0-9])|(?<=\s-\w))(?:{spellings})(?![a-z0-9])"
