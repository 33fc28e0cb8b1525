"""Finds a purged text in other text, from hashes alone.

A tombstone holds a trace of each phrase: hashes of its words, whatever their case and the marks between them. So the
text can be erased on another machine, and from a session that is captured later. A copy that we cut short ends in "…",
and is known by its opening words.
"""

from __future__ import annotations

import re
import unicodedata
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..memory import Memory, make_id
from ..state.sessions import PURGED
from ..state.turns import Turn
from ..workspace import Workspace
from .keys import spans_with_keys
from .phrases import BREAK, MIN_CHARACTERS, WORD, Span

LASTING_WORDS = 3  # a phrase of fewer is erased only from what was said before the purge
OPENING_WORDS = 4
LONGEST_CUT = 400  # the most words that a cut copy has
ESCAPE = re.compile(r"\\[nrt]|%[0-9A-Fa-f]{2}")  # as in a command or a URL, where it touches the next word
FORM = re.compile(r"(\w*):(\d{1,7}):(\d{1,7}):(\w+):(\w+)(?::(\w+))?")


class Trace(NamedTuple):
    scope: str  # a hash of the project, or "" for every project
    length: int  # in words
    place: int  # of its longest word
    anchor: str  # ten bits of that word: enough to find where to look, too few to read it back
    digest: str
    purged_at: str


@lru_cache(1 << 16)
def _anchor(word: str) -> str:
    return f"{zlib.crc32(_folded([word]).encode(errors='replace')) & 1023:03x}"


def _folded(words: Sequence[str]) -> str:
    return unicodedata.normalize("NFKC", " ".join(words)).casefold()


def _digest(words: Sequence[str]) -> str:
    return make_id(_folded(words))[2:]


def _opening(words: Sequence[str]) -> str:
    """Returns 24 bits of the first words, which are too few to read them back."""
    return _digest(words[:OPENING_WORDS])[:6]


def _scope(project: str) -> str:
    return project and make_id(project)[2:8]


def _words(text: str) -> list[str]:
    return WORD.findall(unicodedata.normalize("NFC", text))


def trace_of(project: str, phrase: str) -> str:
    """Returns what a tombstone keeps of a phrase, or "" if it has no words."""
    if not (words := _words(phrase)):
        return ""
    place = words.index(longest := max(words, key=len))
    opening = f":{_opening(words)}" if len(words) > OPENING_WORDS else ""
    return f"{_scope(project)}:{len(words)}:{place}:{_anchor(longest)}:{_digest(words)}{opening}"


def _before_cuts(text: str) -> Iterator[tuple[Span, list[str]]]:
    """Yields the span and the words of each run of words that ends at a "…"."""
    found = list(WORD.finditer(text)) if "…" in text else []
    words, ends, floor = [word[0] for word in found], [word.end() for word in found], 0
    for cut in re.finditer("…", text):
        end = bisect_right(ends, cut.start())
        for first in range(max(floor, end - LONGEST_CUT), end):
            yield (found[first].start(), ends[end - 1]), words[first:end]
        floor = end


@lru_cache(8)
def _sorted_phrases(phrases: tuple[str, ...]) -> list[str]:
    return sorted(_folded(_words(phrase)) for phrase in phrases)


def cut_copies(text: str, phrases: tuple[str, ...]) -> Iterator[Span]:
    """Yields each span that is the start of one of these phrases, cut short by a "…"."""
    known = _sorted_phrases(phrases) if "…" in text else []
    for (start, end), words in _before_cuts(text) if known else ():
        at = bisect_left(known, copy := _folded(words))
        if end - start >= MIN_CHARACTERS and at < len(known) and known[at].startswith(copy):
            yield start, end


def readings(text: str) -> set[str]:
    """Returns a text as it is, and with line breaks in place of its escapes. Every word keeps its place."""
    return {text, ESCAPE.sub(lambda escape: "\n" * len(escape[0]), text)}


def replaced(text: str, spans: Iterable[Span], mark: str) -> str:
    """Returns the text with a mark in place of each span."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        pieces += [text[done:start], mark] if start >= done else []
        done = max(done, end)
    return "".join(pieces) + text[done:]


def edited(turn: Turn, edit: Callable[[str], str]) -> Turn:
    """Returns a turn or a session's facts with each of its texts edited, and never a key or a project."""
    actions = [
        {name: value if name in ("tool", "id") else edit(value) for name, value in action.items()}
        for action in turn.get("actions", ())
    ]
    texts: Turn = {name: edit(turn[name]) for name in ("content", "title", "branch") if name in turn}
    return {**turn, **texts, **({"actions": actions} if actions else {})}


class Eraser:
    """Replaces the text that these tombstones stand for. It is false if there is nothing to erase.

    `phrases` has each (project, phrase) while the purge still knows them, so that even a very short cut copy is found.
    """

    def __init__(
        self, workspace: Workspace, tombstones: Sequence[Memory], phrases: Sequence[tuple[str, str]] = ()
    ) -> None:
        self.workspace, self.phrases = workspace, phrases
        self.by_anchor: dict[str, list[Trace]] = {}
        self.by_opening: dict[str, list[Trace]] = {}
        for memory in tombstones:
            for scope, length, place, anchor, digest, opening in FORM.findall(memory.traces):
                trace = Trace(scope, int(length), int(place), anchor, digest, memory.purged_at)
                self.by_anchor.setdefault(anchor, []).append(trace)
                if opening and not phrases:
                    self.by_opening.setdefault(opening, []).append(trace)
        untraced = {memory.id for memory in tombstones if not memory.purged_at}  # memkit 0.1 wrote these
        self.keys = [key for name, key in workspace.index.tombstones().items() if name in untraced] if untraced else []

    def __bool__(self) -> bool:
        return bool(self.by_anchor or self.keys)

    def erased(self, text: str, project: str = "", said_at: str | None = None) -> str:
        """Returns the text without what was purged in its project or globally, or with no project, anywhere.

        A phrase of a word or two goes only if `said_at` is before its purge. With no time, it goes only where it is the
        text's whole statement.
        """
        if not self:
            return text
        composed = unicodedata.normalize("NFC", text)
        spans = [span for reading in readings(composed) for span in self._spans(reading, project, said_at)]
        return replaced(composed, spans, PURGED) if spans else text

    def _spans(self, text: str, project: str, said_at: str | None) -> list[Span]:
        projects = ("", *(self.workspace.naming.purged_with(project) if project else ()))
        spans = [
            span
            for span, trace in self._traced(text)
            if (not project or trace.scope in map(_scope, projects))
            and (trace.length >= LASTING_WORDS or _applies_to_short(text, span, said_at, trace.purged_at))
        ]
        known = tuple(phrase for scope, phrase in self.phrases if scope in projects or not project)
        spans += cut_copies(text, known)
        for span in spans_with_keys(text, projects, self.keys) if self.keys else ():
            if len(_words(text[slice(*span)])) >= LASTING_WORDS or _is_statement(text, span):
                spans.append(span)
        return spans

    def from_turn(self, turn: Turn, project: str = "") -> Turn:
        """Erases from a turn, or from the facts of a session in this project."""
        project, said_at = turn.get("project", project), turn.get("timestamp", "")
        return edited(turn, lambda text: self.erased(text, project, said_at)) if self else turn

    def _traced(self, text: str) -> Iterator[tuple[Span, Trace]]:
        for span, words in _before_cuts(text) if self.by_opening else ():
            yield from ((span, one) for one in self.by_opening.get(_opening(words), ()) if len(words) <= one.length)
        if self.by_anchor.keys().isdisjoint(map(_anchor, words := WORD.findall(text))):
            return
        found = list(WORD.finditer(text))
        for at, word in enumerate(words):
            for trace in self.by_anchor.get(_anchor(word), ()):
                first, end = at - trace.place, at - trace.place + trace.length
                if first >= 0 and end <= len(words) and _digest(words[first:end]) == trace.digest:
                    yield (found[first].start(), found[end - 1].end()), trace


def _applies_to_short(text: str, span: Span, said_at: str | None, purged_at: str) -> bool:
    return _is_statement(text, span) if said_at is None else said_at <= purged_at


def _is_statement(text: str, span: Span) -> bool:
    """Says whether no other word is in the span's sentence or line."""
    before, after = BREAK.split(text[: span[0]])[-1], BREAK.split(text[span[1] :])[0]
    return not WORD.search(before + after)


def eraser_of_all(workspace: Workspace) -> Eraser:
    """Returns the eraser of every purge, for what is about to be captured or imported."""
    workspace.index.refresh()
    return Eraser(workspace, workspace.index.purges())
