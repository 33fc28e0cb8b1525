"""Describes what an extractor proposes as a memory, and the quotes that support it."""

from __future__ import annotations

import unicodedata
from typing import Final, NamedTuple, TypedDict

from ..memory import calendar_day, local_day, today
from ..state.turns import Turn

MAX_CUES = 15
MAX_TRIGGERS = 3  # of each kind
MIN_EVIDENCE = 12  # characters
LESSON = "lesson"
TRIGGERS: Final = ("paths", "errors", "commands")
LOOKALIKES = str.maketrans("‘’‚‛“”„‟–—", "''''\"\"\"\"--")


class _FromModel(TypedDict, total=False):
    kind: str  # LESSON, if it was learnt from the agent's own work
    failure: int  # the number, in the prompt, of the failure that a lesson is about
    repeats: str  # the id of the known memory that was said again
    permission: bool  # it lets the agent do something risky unasked
    expires: str  # the last day on which it holds
    paths: list[str]
    errors: list[str]
    commands: list[str]


class Candidate(_FromModel):
    text: str
    category: str
    importance: str
    personal: bool  # plainly about the person, so global
    cues: str  # words, separated by spaces
    evidence: list[str]  # quotes of human turns, or for a lesson of the agent's action or answer
    supersedes: str | None  # the id of a memory that this one replaces


class Saying(NamedTuple):
    """Holds a quote, and the session and turn that it is from."""

    session: str
    turn: Turn
    quote: str


class Grounded(NamedTuple):
    """Holds a candidate with one quote from each session that supports it. The first is from a new turn."""

    candidate: Candidate
    sayings: list[Saying]


def day_of(turn: Turn) -> str:
    """Returns the local day of a turn, which is never after today."""
    return min(calendar_day(local_day(turn.get("timestamp", ""))) or today(), today())


def is_substantial(quote: str) -> bool:
    """Says whether a quote is too long to be found by chance. Scripts with no spaces count by character."""
    unspaced = sum(unicodedata.east_asian_width(char) == "W" or "\u0e00" <= char <= "\u0eff" for char in quote)
    return unspaced >= MIN_EVIDENCE // 2 or (len(quote) >= MIN_EVIDENCE and " " in quote)


def comparable(text: str) -> str:
    """Returns a text without the differences that copying it may bring."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(LOOKALIKES).casefold().split()).strip("\"'.,;:!? ")
