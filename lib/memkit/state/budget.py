"""Counts the day's model calls, of which all unattended work shares one allowance."""

import time

from ..memory import utc
from ..settings import Settings
from .folder import State


def utc_day() -> str:
    """Returns today's date in UTC, since a shell and a scheduler may be in different time zones."""
    return utc(time.time())[:10]


class Budget:
    def __init__(self, settings: Settings, state: State) -> None:
        self.state, self.daily = state, int(settings.number("MEM_DAILY_BUDGET"))

    def spent(self) -> int:
        day, _, calls = self.state.budget.read().strip().partition(" ")
        return int(calls) if day == utc_day() and calls.isdecimal() else 0

    def left(self) -> int:
        return max(self.daily - self.spent(), 0)

    def spend(self) -> bool:
        """Takes one call, and says whether one was left."""
        with self.state.lock("budget"):
            if (spent := self.spent()) >= self.daily:
                return False
            self.state.budget.replace(f"{utc_day()} {spent + 1}\n")
            return True
