"""The sentences that a person typed in their last sessions."""

from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..capture.exclusion import Exclusion
from ..capture.grounding import is_substantial
from ..index.filters import Filters
from ..memory import local_day
from ..prose import sentences
from ..state.sessions import PURGED, Sessions
from ..store.proposals import quote_of
from ..workspace import Workspace

MAX_SENTENCE = 240  # characters
MAX_TYPED = 1200  # characters; a longer turn is mostly pasted, and people speak before and after what they paste
MAX_OF_SESSION = 100  # sentences


@dataclass
class Sentence:
    text: str
    session: str
    project: str
    day: str
    quote: dict[str, Any]


def sentences_of(workspace: Workspace, session: str, filters: Filters, used: Container[str]) -> list[Sentence]:
    """Gives the first sentences that the person typed in a session, without those whose key is in `used`."""
    exclusion, found = Exclusion(workspace), dict[str, Sentence]()
    with suppress(FileNotFoundError):  # it was forgotten meanwhile
        for turn in Sessions(workspace.state).turns(session):
            project, day = turn.get("project", ""), local_day(turn.get("timestamp", ""))
            if turn["role"] == "user" and filters.in_scope(project) and not exclusion.covers(project):
                for text in _typed(turn["content"]):
                    if (quote := quote_of(session, turn["content"].index(text), text))["key"] not in used:
                        found[text] = Sentence(text, session, project, day, quote)
    return list(found.values())[:MAX_OF_SESSION]


def _typed(content: str) -> Iterator[str]:
    """Gives the sentences of a turn that are short prose. Of a long turn, only its first and last line count."""
    lines = content.strip().split("\n")
    for part in [content] if len(content) <= MAX_TYPED else [lines[0], lines[-1]]:
        for text in sentences(part) if len(part) <= MAX_TYPED else ():
            is_prose = 4 * sum(char.isalpha() or char == " " for char in text) > 3 * len(text)
            if len(text) <= MAX_SENTENCE and is_substantial(text) and is_prose and PURGED not in text:
                yield text
