"""Finds a purged text in a session without knowing the text.

A tombstone holds a trace of each phrase: hashes of its words, whatever their case and the marks between them. So the
text can be erased on another machine, and from a session that is captured later.
"""

import re
import unicodedata
import zlib
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from ..index.words import UNSPACED
from ..memory import Memory, content_key, make_id
from ..state.sessions import PURGED
from ..state.turns import Turn
from ..workspace import Workspace

MIN_CHARACTERS = 8  # a shorter text turns up by chance in other sentences, which must stay as they are
LASTING_WORDS = 3  # a phrase of fewer is erased only from what was said before the purge
UNSPACED_RANGES = "".join(f"{chr(low)}-{chr(high)}" for low, high in UNSPACED)
WORD = re.compile(f"[{UNSPACED_RANGES}]|[^\\W_{UNSPACED_RANGES}]+")
FORM = re.compile(r"(\w*):(\d{1,7}):(\d{1,7}):(\w+):(\w+)")


class Trace(NamedTuple):
    scope: str  # a hash of the project, or "" for every project
    length: int  # in words
    place: int  # of its longest word
    anchor: str  # ten bits of that word: enough to find where to look, too few to read it back
    digest: str
    purged_at: str


@lru_cache(1 << 16)
def _anchor(word: str) -> str:
    return f"{zlib.crc32(_folded(word).encode(errors='replace')) & 1023:03x}"


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _digest(words: Sequence[str]) -> str:
    return make_id(_folded(" ".join(words)))[2:]


def _scope(project: str) -> str:
    return project and make_id(project)[2:8]


def traces_of(versions: Sequence[Memory]) -> str:
    """Of the text and the evidence of one memory's files, with those that its tombstone already has."""
    traces = [trace for memory in versions for trace in memory.traces.split()]
    for memory in versions:
        for text in (memory.text, memory.evidence):
            if len(text) >= MIN_CHARACTERS and (words := WORD.findall(unicodedata.normalize("NFC", text))):
                place = words.index(longest := max(words, key=len))
                traces.append(f"{_scope(memory.project)}:{len(words)}:{place}:{_anchor(longest)}:{_digest(words)}")
    return " ".join(dict.fromkeys(traces))


class Eraser:
    """False if there is nothing to erase."""

    def __init__(self, workspace: Workspace, tombstones: Iterable[Memory], keys: Collection[str] = ()) -> None:
        self.workspace, self.keys = workspace, keys
        self.by_anchor: dict[str, list[Trace]] = {}
        for memory in tombstones:
            for scope, length, place, anchor, digest in FORM.findall(memory.traces):
                trace = Trace(scope, int(length), int(place), anchor, digest, memory.purged_at)
                self.by_anchor.setdefault(anchor, []).append(trace)

    def __bool__(self) -> bool:
        return bool(self.by_anchor or self.keys)

    def erased(self, text: str, project: str = "", said_at: str = "") -> str:
        """A text of a project loses only what was purged there or globally."""
        text = self._without_sentences(text, project) if self.keys else text
        if not self.by_anchor or self.by_anchor.keys().isdisjoint(
            map(_anchor, WORD.findall(unicodedata.normalize("NFC", text)))
        ):
            return text
        found = list(WORD.finditer(composed := unicodedata.normalize("NFC", text)))
        words = [word[0] for word in found]
        scopes = {"", *map(_scope, self.workspace.naming.purged_with(project))} if project else None
        spans = []
        for at, word in enumerate(words):
            for trace in self.by_anchor.get(_anchor(word), ()):
                first, end = at - trace.place, at - trace.place + trace.length
                applies = (not scopes or trace.scope in scopes) and (
                    trace.length >= LASTING_WORDS or said_at <= trace.purged_at
                )
                if applies and first >= 0 and end <= len(words) and _digest(words[first:end]) == trace.digest:
                    spans.append((found[first].start(), found[end - 1].end()))
        pieces, done = [], 0
        for start, end in sorted(spans):
            pieces += [composed[done:start], PURGED] if start >= done else []
            done = max(done, end)
        return "".join(pieces) + composed[done:] if spans else text

    def from_turn(self, turn: Turn) -> Turn:
        if not self:
            return turn
        erased = partial(self.erased, project=turn.get("project", ""), said_at=turn.get("timestamp", ""))
        actions = [
            {name: value if name in ("tool", "id") else erased(value) for name, value in action.items()}
            for action in turn.get("actions", ())
        ]
        texts: Turn = {name: erased(turn[name]) for name in ("content", "title") if name in turn}
        return {**turn, **texts, **({"actions": actions} if actions else {})}

    def _without_sentences(self, text: str, project: str) -> str:
        """A tombstone with no traces has only the key of its whole text."""
        scopes = ("", *(self.workspace.naming.purged_with(project) if project else ()))
        for sentence in set(re.split(r"(?<=[.!?:])\s+|\n[\s>*-]*|[\"']", text)):
            if len(sentence) >= MIN_CHARACTERS and any(content_key(scope, sentence) in self.keys for scope in scopes):
                text = text.replace(sentence, PURGED)
        return text


def eraser_of_all(workspace: Workspace) -> Eraser:
    """For what is about to be captured."""
    workspace.index.refresh()
    tombstones, keys = workspace.index.purges(), workspace.index.tombstones()
    return Eraser(workspace, tombstones, {keys[memory.id] for memory in tombstones if not memory.traces} - {""})
