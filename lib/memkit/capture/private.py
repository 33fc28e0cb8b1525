"""Keeps what the user marked <private> out of the rest of the session, where the agent repeats it without the tags.

Nothing of it is stored, not even a hash, from which a short password could be guessed. A source's mark only says that
there is some, and each later run finds it again by reading the source from its start.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from ..errors import inform
from ..index.english import DEV_TALK
from ..index.query import telling
from ..memory import FIELDS, LIST, Memory, epoch
from ..secrets import REDACTED, clean
from ..state.earlier_texts import drop_texts
from ..state.stored import made_by_agent
from ..state.turns import Turn
from ..store.phrases import MIN_CHARACTERS, WORD
from ..store.results import finish
from ..store.traces import cut_copies, edited, readings, replaced
from ..store.transaction import Transaction
from ..workspace import Workspace
from .reading import Piece, Reading

MIN_LENGTH = 3
WORDED = ("text", "title", "context", "cues", "tags", "paths", "errors", "commands")  # by whoever stores a memory
# In a line that speaks of a password, any uncommon word may be that password.
OF_A_PASSWORD = r"(?i)\b(?:pass(?:w\w*|phrase|code)?|pwd?|log ?in|secret|credentials?|creds|token|key|pin)\b"
LONG_WORD = r"[^\W_]{6,}"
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
        self.times: dict[str, list[float]] = {}  # of each session's turns
        self.projects: set[str] = set()  # of the turns, which the caller adds

    def pieces(self) -> Iterator[Piece]:
        """Returns the reading's pieces, each once the earlier private text of its session is known."""
        for piece in self.reading:
            self._search(piece.id)
            self._note_times(piece)
            yield piece
        for session in self.reading.facts:  # a title can come by itself
            self._search(session)

    def _search(self, session: str) -> None:
        if self.was_marked and session not in self.searched:
            self.searched.add(session)
            again = Reading(self.reading.path, only=session)
            for piece in again:
                self._note_times(piece)
            self.reading.private |= again.private

    def _note_times(self, piece: Piece) -> None:
        times = (epoch(turn.get("timestamp", "")) for turn in piece.turns)
        self.times.setdefault(piece.id, []).extend(filter(None, times))

    def hide_in_memories(self, workspace: Workspace) -> None:
        """Takes the private text out of the memories that the agent made in the sessions that were read."""
        ids = [
            memory_id
            for session, times in self.times.items()
            if self.reading.private
            for memory_id in made_by_agent(workspace.state, session, times)
        ]
        if not ids:
            return
        by_agent, workspace.by_agent = workspace.by_agent, False  # it is the user who asked, by the tag
        try:
            with Transaction(workspace) as transaction:
                problems = workspace.index.problems()
                made = {each.id: each for each in workspace.index.with_ids(ids) if self._is_near(workspace, each)}
                for memory in (each for each in made.values() if each.path not in problems):
                    if (hidden := transaction.update(memory, touch=False, **self._fields(memory))) is not memory:
                        transaction.rename(hidden)
                        inform(f"{memory.id} repeats text that you marked <private>; capture takes that out of it")
                if not workspace.dry_run:
                    drop_texts(workspace.state, lambda old: old.id in made and self._hidden(old.text) != old.text)
            finish(transaction)
        finally:
            workspace.by_agent = by_agent

    def _is_near(self, workspace: Workspace, memory: Memory) -> bool:
        """Says whether a memory is global, or in a project where the turns were said or that sees one of those."""
        return not (memory.project and self.projects.isdisjoint(("", *workspace.naming.named(memory.project).scope)))

    def _fields(self, memory: Memory) -> dict[str, Any]:
        """Returns a memory's fields without the private text. An item of a list that holds some goes whole."""
        return {
            name: tuple(item for item in value if self._hidden(item) == item)
            if FIELDS[name].form == LIST
            else self._hidden(value)
            for name, value in ((name, getattr(memory, name)) for name in WORDED)
        }

    def _hidden(self, text: str) -> str:
        return _hidden(text, _phrases(frozenset(self.reading.private)))

    def mark(self) -> dict[str, bool]:
        """Returns what the source's mark must hold for the next run."""
        return {"private": True} if self.was_marked or self.reading.private else {}


def without_private(turn: Turn, marked: set[str]) -> Turn:
    """Returns a turn, or a session's facts, without the private text of the source that is being read."""
    if not marked:
        return turn
    phrases = _phrases(frozenset(marked))
    return edited(turn, lambda text: _hidden(text, phrases))


def _hidden(text: str, phrases: dict[str, list[str]]) -> str:
    folded, spans = text.casefold(), []
    likely = [phrase for phrase, words in phrases.items() if all(word in folded for word in words)]
    for reading in readings(text):
        spans += [found.span() for phrase in likely for found in re.finditer(_pattern(phrase), reading, re.IGNORECASE)]
        spans += cut_copies(reading, tuple(phrases))
    return replaced(text, spans, REDACTED)


@lru_cache(1)
def _phrases(spans: frozenset[str]) -> dict[str, list[str]]:
    """Returns the words of each span, and of each of its lines and parts."""
    lines = {line.strip() for span in spans for line in (span, clean(span), *span.split("\n"))}
    parts = {part.strip("\"'`()<>.,;") for line in lines for form in PARTS for part in re.findall(form, line)}
    long_words = {word for line in lines if re.search(OF_A_PASSWORD, line) for word in re.findall(LONG_WORD, line)}
    parts |= {word for word in long_words if telling(word) - DEV_TALK and not re.match(OF_A_PASSWORD, word)}
    phrases = {phrase: WORD.findall(phrase.casefold()) for phrase in {*lines, *parts} if len(phrase) >= MIN_LENGTH}
    return {phrase: words for phrase, words in phrases.items() if words and words != ["redacted"]}


def _pattern(phrase: str) -> str:
    """Matches the phrase, also with other marks between its words. A long one may touch a word, as after mysql -p."""
    spellings = re.escape(phrase) + "|" + r"(?:[\W_]|%[0-9a-f]{2})*?".join(WORD.findall(phrase))
    return spellings if len(phrase) >= MIN_CHARACTERS else rf"(?:(?<![a-z0-9])|(?<=\s-\w))(?:{spellings})(?![a-z0-9])"
