"""The check that the session holds what a candidate quotes, and the triggers that it names."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

from ..state.turns import Turn
from .candidate import LESSON, MAX_TRIGGERS, TRIGGERS, Candidate
from .lessons import has_only_used_addresses, is_own
from .work import PLACEHOLDER, Work

MIN_EVIDENCE = 12  # characters
LOOKALIKES = str.maketrans("‘’‚‛“”„‟–—", "''''\"\"\"\"--")


def ground(candidates: Iterable[Candidate], turns: Sequence[Turn], known: Iterable[str] = ()) -> list[Candidate]:
    """The candidates whose evidence is a substantial quote, each with only those triggers that the work bears out.

    `known` is the ids that the prompt showed: a candidate can supersede no other.
    """
    said = [comparable(turn["content"]) for turn in turns if turn["role"] == "user"]
    ids, work = set(known), Work(turns)
    kept: dict[str, Candidate] = {}
    for candidate in candidates:
        quote, grounded = comparable(candidate["evidence"]), candidate.copy()
        if candidate.get("kind") == LESSON:
            if not (_is_agents_own(quote, turns, work) and is_own(candidate["text"], turns, work)):
                continue
            grounded["personal"] = False
            grounded["category"] = "other" if candidate["category"] == "preference" else candidate["category"]
            grounded["importance"] = "high" if candidate["importance"] == "critical" else candidate["importance"]
        elif not (is_substantial(quote) and any(quote in text for text in said)):
            continue
        grounded["supersedes"] = candidate["supersedes"] if candidate["supersedes"] in ids else None
        _keep_true_triggers(grounded, work)
        kept.setdefault(comparable(candidate["text"]), grounded)
    return list(kept.values())


def quoted_turn(candidate: Candidate, turns: Sequence[Turn]) -> Turn | None:
    """The last turn that holds its evidence: the agent's for a lesson, and otherwise the human's."""
    quote, role = comparable(candidate["evidence"]), "assistant" if candidate.get("kind") == LESSON else "user"
    own = (turn for turn in reversed(turns) if turn["role"] == role)
    return next((turn for turn in own if any(quote in text for text in _quotable(turn))), None)


def _quotable(turn: Turn) -> list[str]:
    done = [action.get("command") or action.get("path", "") for action in turn.get("actions", ())]
    return [comparable(text) for text in (turn["content"], *done) if text]


def _is_agents_own(quote: str, turns: Sequence[Turn], work: Work) -> bool:
    """A whole action counts however short it is. Words that repeat an error are the tool's."""
    if quote and quote in map(comparable, (*work.worked, *work.paths)):
        return True
    texts = (text for turn in turns if turn["role"] == "assistant" for text in _quotable(turn))
    return is_substantial(quote) and any(quote in text for text in texts) and (work.ran(quote) or not work.met(quote))


def _keep_true_triggers(candidate: Candidate, work: Work) -> None:
    """A trigger is matched literally, so one with a placeholder would never fire."""
    checks: dict[str, Callable[[str], bool]] = {
        "paths": work.touched,
        "errors": lambda error: work.met(error) and has_only_used_addresses(error, work),
        "commands": lambda each: (work.ran(each) or work.tried(each)) and not re.search(PLACEHOLDER, each),
    }
    for name in TRIGGERS:
        if name in candidate:
            candidate[name] = list(filter(checks[name], candidate[name]))[:MAX_TRIGGERS]


def is_substantial(quote: str) -> bool:
    """Enough words that it can't be found in any session by chance. Scripts with no spaces count by character."""
    unspaced = sum(unicodedata.east_asian_width(char) == "W" or "\u0e00" <= char <= "\u0eff" for char in quote)
    return unspaced >= MIN_EVIDENCE // 2 or (len(quote) >= MIN_EVIDENCE and " " in quote)


def comparable(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(LOOKALIKES).casefold().split()).strip("\"'.,;:!? ")
