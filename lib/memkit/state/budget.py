"""The day's allowance of model calls, shared by all work that runs unattended."""

from ..memory import today
from ..settings import Settings
from .folder import State


class Budget:
    def __init__(self, settings: Settings, state: State) -> None:
        self.state, self.daily = state, int(settings.number("MEM_DAILY_BUDGET"))

    def spent(self) -> int:
        day, _, calls = self.state.budget.read().strip().partition(" ")
        return int(calls) if day == today() and calls.isdecimal() else 0

    def left(self) -> int:
        return max(self.daily - self.spent(), 0)

    def spend(self) -> bool:
        """Take one call, if one is left."""
        with self.state.lock("budget"):
            if (spent := self.spent()) >= self.daily:
                return False
            self.state.budget.replace(f"{today()} {spent + 1}\n")
            return True
