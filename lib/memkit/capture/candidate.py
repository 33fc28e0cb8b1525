"""What an extractor proposes as a memory."""

from __future__ import annotations

from typing import TypedDict

MAX_CUES = 15


class Candidate(TypedDict):
    text: str
    category: str
    importance: str
    personal: bool  # plainly about the person, so global
    cues: str  # words, separated by spaces
    evidence: str  # a quote of a human turn
    supersedes: str | None  # the id of a memory that this one replaces
