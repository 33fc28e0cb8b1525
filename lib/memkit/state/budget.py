"""The day's allowance of model calls, shared by all work that runs unattended."""

import time

from ..memory import utc
from ..settings import Settings
from .folder import State


def utc_day() -> str:
    """Not the local date, on which a shell, a scheduler and a traveller's two days disagree."""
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
        """Take one call, if one is left."""
        with self.state.lock("budget"):
            if (spent := self.spent()) >= self.daily:
                return False
            self.state.budget.replace(f"{utc_day()} {spent + 1}\n")
            return True
