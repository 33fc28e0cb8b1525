"""Marks the turns that the human took back by rewinding. They stay in history, but give no memory."""

from __future__ import annotations

from collections.abc import Iterable

from ..memory import epoch
from ..state.turns import SUMMARY, UNDONE, Turn
from ..store.results import Stored, finish
from ..store.status import set_status
from ..store.transaction import Transaction
from ..workspace import Workspace
from .candidate import comparable
from .reading import Piece, Reading


class Rewinds:
    """Collects what one reading shows to be taken back: the times that it names, or the turns that it has lost."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.times: dict[str, set[str | None]] = {}  # of each session's turns
        self.names: dict[str, str] = {}  # of each session in the stage, by its client's id

    def note(self, session: str, piece: Piece) -> None:
        self.names[piece.id] = session
        self.times.setdefault(session, {None}).update(turn.get("timestamp") for turn in piece.turns)

    def sessions(self, of_source: Iterable[str]) -> set[str]:
        """Returns the sessions that may have turns to mark."""
        return {*of_source, *(self.names[each] for each in self.reading.shortened if each in self.names)}

    def marked(self, session: str, turns: Iterable[Turn]) -> list[Turn]:
        is_shortened = session in self.sessions(())

        def is_undone(turn: Turn) -> bool:
            if is_shortened and turn.get("kind") != SUMMARY and turn.get("timestamp") not in self.times[session]:
                return True
            return any(start <= epoch(turn.get("timestamp", "")) < end for start, end in self.reading.undone)

        return [{**turn, UNDONE: "yes"} if is_undone(turn) else turn for turn in turns]


def hold_back(workspace: Workspace, session: str, turns: list[Turn]) -> None:
    """Makes an unconfirmed memory wait for review if its evidence is now only in turns that were taken back."""
    prompts = [(UNDONE in turn, comparable(turn["content"])) for turn in turns if turn["role"] == "user"]
    withdrawn = [
        memory.id
        for memory in workspace.index.of_session(session)
        if memory.status == "unconfirmed"
        and {is_undone for is_undone, text in prompts if comparable(memory.evidence) in text} == {True}
    ]
    if withdrawn:
        with Transaction(workspace) as transaction:
            memories = filter(None, map(transaction.get, withdrawn))
            results = [Stored(set_status(transaction, one, "pending", touch=False), "updated") for one in memories]
        finish(transaction, results)
