"""The day's allowance of model calls, shared by all work that runs unattended."""

from __future__ import annotations

from ..files import Lock, read_text, write_atomically
from ..memory import today

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..workspace import Workspace


class Budget:
    def __init__(self, workspace: Workspace) -> None:
        self.path = workspace.state + "/capture/budget"
        self.daily = int(workspace.settings.number("MEM_DAILY_BUDGET"))

    def spent(self) -> int:
        day, _, calls = read_text(self.path).strip().partition(" ")
        return int(calls) if day == today() and calls.isdecimal() else 0

    def left(self) -> int:
        return max(self.daily - self.spent(), 0)

    def spend(self) -> bool:
        """Take one call, if one is left."""
        with Lock(self.path + ".lock"):
            if (spent := self.spent()) >= self.daily:
                return False
            write_atomically(self.path, f"{today()} {spent + 1}\n".encode())
            return True
