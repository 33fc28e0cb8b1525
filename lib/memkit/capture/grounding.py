"""Checks that the sessions hold what a candidate quotes, and the triggers that it names."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence

from ..state.turns import SUMMARY, Turn
from .candidate import LESSON, MAX_TRIGGERS, TRIGGERS, Candidate, Grounded, Saying, comparable, is_substantial
from .excerpt import Typed
from .failures import call_text
from .lessons import has_only_used_addresses, is_own
from .traps import Trap
from .work import PLACEHOLDER, Work

MAX_ERROR = 80  # characters of an error trigger that memkit gives a lesson


class Grounds:
    """Holds what a prompt showed. `turns` are the agent's work by session, the latest session last."""

    def __init__(
        self,
        turns: Mapping[str, Sequence[Turn]],
        typed: Sequence[Typed] = (),
        earlier: Sequence[Typed] = (),
        known: Container[str] = (),
        traps: Sequence[Trap] = (),
    ) -> None:
        self.typed, self.earlier, self.known, self.traps = typed, earlier, known, traps
        self.own = [(name, turn) for name in turns for turn in turns[name] if turn.get("kind") != SUMMARY]
        self.work = Work(turn for _, turn in self.own)

    def findings(self, candidates: Iterable[Candidate]) -> Iterator[Grounded]:
        """Returns the candidates that are borne out, each with only the ids and triggers that are."""
        for given in candidates:
            candidate = given.copy()
            candidate["supersedes"] = given["supersedes"] if given["supersedes"] in self.known else None
            candidate["repeats"] = given["repeats"] if given.get("repeats") in self.known else ""
            self._keep_true_triggers(candidate)
            sayings = self._lesson(candidate) if candidate.get("kind") == LESSON else self._said(candidate)
            if sayings and (candidate["text"] or candidate["repeats"]):
                yield Grounded(candidate, sayings)

    def _said(self, candidate: Candidate) -> list[Saying]:
        """Returns the last turn of each session that holds one of the quotes, if a new turn is among them."""
        sayings: dict[str, Saying] = {}
        for group in (self.typed, self.earlier):
            for typed in reversed(group):
                if quote := next((each for each in candidate["evidence"] if _holds(typed.text, each)), ""):
                    sayings.setdefault(typed.session, Saying(typed.session, typed.turn, quote))
            if not sayings:
                break
        return list(sayings.values())

    def _lesson(self, candidate: Candidate) -> list[Saying]:
        """Returns the agent's own work that a lesson tells of, and makes the lesson no more than a lesson may be."""
        if not is_own(candidate["text"], [turn for _, turn in self.own], self.work):
            return []
        candidate["personal"] = False
        candidate["category"] = "other" if candidate["category"] == "preference" else candidate["category"]
        candidate["importance"] = "high" if candidate["importance"] == "critical" else candidate["importance"]
        if 0 < candidate.get("failure", 0) <= len(self.traps):
            return _tie_to(self.traps[candidate["failure"] - 1], candidate)
        found = (
            Saying(session, turn, quote)
            for quote in candidate["evidence"]
            for session, turn in reversed(self.own)
            if turn["role"] == "assistant" and self._is_agents_own(comparable(quote), turn)
        )
        return [saying] if (saying := next(found, None)) else []

    def _is_agents_own(self, quote: str, turn: Turn) -> bool:
        """Says whether a quote is a whole action of a turn, or words of it that do not merely repeat an error."""
        done = [comparable(action.get("command") or action.get("path", "")) for action in turn.get("actions", ())]
        if quote and quote in done and quote in map(comparable, (*self.work.worked, *self.work.paths)):
            return True
        is_held = is_substantial(quote) and any(quote in text for text in (comparable(turn["content"]), *done))
        return is_held and (self.work.ran(quote) or not self.work.met(quote))

    def _keep_true_triggers(self, candidate: Candidate) -> None:
        """Drops the triggers that the work does not bear out. One with a placeholder would never fire."""
        work, missing = self.work, [trap.missing for trap in self.traps if trap.missing]
        checks: dict[str, Callable[[str], bool]] = {
            "paths": lambda path: work.touched(path) or path in missing,
            "errors": lambda error: work.met(error) and has_only_used_addresses(error, work),
            "commands": lambda each: (work.ran(each) or work.tried(each)) and not re.search(PLACEHOLDER, each),
        }
        for name in TRIGGERS:
            if name in candidate:
                candidate[name] = list(filter(checks[name], candidate[name]))[:MAX_TRIGGERS]


def _holds(text: str, quote: str) -> bool:
    """Says whether a text holds a quote that is substantial, or is all of it and more than one word."""
    text, quote = comparable(text), comparable(quote)
    return quote in text and (is_substantial(quote) or (quote == text and " " in quote))


def _tie_to(trap: Trap, lesson: Candidate) -> list[Saying]:
    """Adds to a lesson the trigger by which its trap is counted, and returns the trap's fixes as its evidence."""
    last = trap.failures[-1]
    if trap.missing:
        lesson["paths"], lesson["errors"] = [trap.missing], []  # the error is the same for every missing file
    elif not any(error.casefold() in last.line.casefold() for error in lesson.get("errors", ())):
        fixed_part = max(re.split(r"\S*/\S*|\S*\d\S*", last.line), key=len).strip()
        lesson["errors"] = [(fixed_part or last.line)[:MAX_ERROR]]
    return [Saying(each.session, each.turn, call_text(each.fix or each.action)) for each in reversed(trap.failures)]
