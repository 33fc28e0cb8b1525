"""Turns that an earlier memkit staged in other words, which the ledger's hashes cannot match."""

import os
import re
from collections import Counter

from ..state.sessions import Sessions, Turn
from .reading import WORDING, Reading


class EarlierTurns:
    """What was staged from one source, for a reading that may go over it again."""

    def __init__(self, sessions: Sessions, reading: Reading) -> None:
        self.sessions, self.reading = sessions, reading
        self.outdated = bool(reading.mark) and reading.mark.get("wording") != WORDING
        self._unmatched: dict[str, Counter[tuple[str, str]]] = {}

    def match(self, session: str, turn: Turn) -> bool:
        """Whether it is staged. Give every turn in order, since each staged turn matches once."""
        if not (self.outdated and self.reading.may_repeat):
            return False
        if session not in self._unmatched:
            staged = self.sessions.turns(session) if os.path.exists(self.sessions.path(session)) else ()
            self._unmatched[session] = Counter(map(self._identity, staged))
        identity = self._identity(turn)
        self._unmatched[session][identity] -= 1
        return self._unmatched[session][identity] >= 0

    def _identity(self, turn: Turn) -> tuple[str, str]:
        if self.reading.client != "plain" and "timestamp" in turn:
            return turn["role"], turn["timestamp"]
        # Without an exact time there are only the words, which used to end at any tag of this name.
        return turn["role"], turn.get("timestamp", "") + re.split(r"(?i)<private\b", turn["content"])[0].strip()
