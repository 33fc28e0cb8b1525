"""The check that a human said what a candidate quotes."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Sequence

from ..state.turns import Turn
from .candidate import Candidate

MIN_EVIDENCE = 12  # characters
LOOKALIKES = str.maketrans("‘’‚‛“”„‟–—", "''''\"\"\"\"--")


def ground(candidates: Iterable[Candidate], turns: Iterable[Turn], known: Iterable[str] = ()) -> list[Candidate]:
    """The candidates whose evidence is a substantial quote of a human turn.

    `known` is the ids that the prompt showed: a candidate can supersede no other.
    """
    said = [comparable(turn["content"]) for turn in turns if turn["role"] == "user"]
    ids = set(known)
    kept: dict[str, Candidate] = {}
    for candidate in candidates:
        evidence = candidate["evidence"]
        quote = comparable(evidence)
        if is_substantial(quote) and any(quote in text for text in said):
            grounded = candidate.copy()
            if grounded["supersedes"] not in ids:
                grounded["supersedes"] = None
            kept.setdefault(comparable(candidate["text"]), grounded)
    return list(kept.values())


def quoted_turn(evidence: str, turns: Sequence[Turn]) -> Turn | None:
    """The last human turn that holds a quote."""
    quote = comparable(evidence)
    return next(
        (turn for turn in reversed(turns) if turn["role"] == "user" and quote in comparable(turn["content"])), None
    )


def is_substantial(quote: str) -> bool:
    """Enough words that it can't be found in any session by chance. Scripts with no spaces count by character."""
    unspaced = sum(unicodedata.east_asian_width(char) == "W" or "\u0e00" <= char <= "\u0eff" for char in quote)
    return unspaced >= MIN_EVIDENCE // 2 or (len(quote) >= MIN_EVIDENCE and " " in quote)


def comparable(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(LOOKALIKES).casefold().split()).strip("\"'.,;:!? ")
