"""Picks what a model is shown of a session: what the person typed, each time with the end of the answer before it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..state.ledger import Due
from ..state.turns import REJECTED, SUMMARY, UNDONE, Turn, action_text
from .candidate import is_substantial
from .voice import SURE_INTRO, own_lines

ANSWER_END = 100  # characters
# A prompt made of these alone only moves the work along.
ROUTINE = frozenset(
    """a again ahead all an and awesome branch can carry change changes check ci code commit continue cool could create
    do done fine fix for go good great hello hey hi it keep let's lets lgtm lint look looks main make me merge
    much next nice now ok okay on open out perfect please pr proceed pull push rebase retry review run so sounds status
    sure test tests thank thanks that the them then there these this to try up very with yeah yep yes
    you""".split()  # noqa: SIM905
)
SHORT_QUESTION = r"(?:what|where|which|when|who|how)\b[^.,;:!?\n]{0,80}\?"


@dataclass
class Typed:
    """Holds the person's own words in one turn, and what the agent had just said or tried."""

    session: str
    turn: Turn
    text: str
    before: str = ""

    @property
    def may_last(self) -> bool:
        """Says whether it does more than ask a short question or urge the work on."""
        lowered = self.text.lower().replace("’", "'")
        is_routine = ROUTINE.issuperset(re.findall(r"[\w']+", lowered))
        return is_substantial(self.text) and not is_routine and not re.fullmatch(SHORT_QUESTION, lowered)


class Excerpt:
    """Holds the turns of a session that are new to extraction."""

    def __init__(self, work: Due, turns: list[Turn]) -> None:
        self.work, self.session, self.turns = work, work.session, turns
        self.projects = frozenset(turn.get("project", "") for turn in turns)


def typed_in(session: str, turns: Iterable[Turn]) -> Iterator[Typed]:
    """Returns what the person typed in these turns, less what they pasted."""
    before = ""
    for turn in turns:
        if UNDONE in turn:
            continue
        if turn["role"] == "user":
            if text := "\n".join(own_lines(turn["content"], SURE_INTRO)).strip():
                yield Typed(session, turn, text, before)
            before = ""
        elif turn.get("kind") != SUMMARY:
            before = " ".join(turn["content"][-2 * ANSWER_END :].split())[-ANSWER_END:] or before
            for action in turn.get("actions", ()):
                if action.get("error") == REJECTED:
                    before = f"(rejected) {action_text(action).splitlines()[0][:ANSWER_END]}"
