"""Capture: agents' sessions become turns, and turns become a few candidate memories.

run         joins the steps below, and `ledger` records how far each has come
readers     transcripts and databases in, sessions of turns out
staging     new turns into the stage, once each; `docs` does the same for documentation
extraction  candidates from `rules`, or from a model: `prompt`, `answer`, `grounding`
extractors  reaching that model: `headless`, `process`, `budget`
admission   the candidates that are new become unconfirmed memories, which `review` confirms or rejects

A turn is a line of the plain form: `role` ("user" is always a human; else "assistant", or "doc"), `content`, and
optionally `name`, `timestamp` and `project`. Staging replaces secrets, and all later steps read staged turns.
"""

from __future__ import annotations

MAX_CANDIDATES = 3  # memories a session, unless --max says otherwise
MAX_CUES = 15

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
