"""What an extractor proposes as a memory."""

from __future__ import annotations

from typing import Final, TypedDict

MAX_CUES = 15
MAX_TRIGGERS = 3  # of each kind
LESSON = "lesson"
TRIGGERS: Final = ("paths", "errors", "commands")


class _FromModel(TypedDict, total=False):
    kind: str  # LESSON, if it was learnt from the agent's own work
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
    evidence: str  # a quote of a human turn, or for a lesson of the agent's action or answer
    supersedes: str | None  # the id of a memory that this one replaces
