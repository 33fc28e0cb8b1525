"""Capture: agents' sessions become turns, and turns become a few candidate memories.

readers   transcripts and databases in, sessions of turns out
rules     `extract(turns)`: candidates, with no model
prompt    `build(turns, related)`, `parse(reply)`, `ground(candidates, turns)`: candidates, by a model

A turn is a line of the plain form: `role` ("user" is always a human; else "assistant"), `content`, and
optionally `name`, `timestamp` and `project`. Nothing here replaces secrets: do that before extracting.
"""

from __future__ import annotations

MAX_CANDIDATES = 3

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    Turn = dict[str, str]

    class Candidate(TypedDict):
        text: str
        category: str
        importance: str
        personal: bool  # plainly about the person, so global
        cues: str  # words, separated by spaces
        evidence: str  # a quote of a human turn
        supersedes: str | None  # the id of a memory that this one replaces
