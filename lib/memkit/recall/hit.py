"""A memory that a search found, and why."""

from __future__ import annotations

from ..index.passages import Reasons
from ..memory import Memory
from ..workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Hit:
    def __init__(self, memory: Memory, reasons: Reasons) -> None:
        self.memory, self.reasons = memory, reasons

    @property
    def score(self) -> float:
        return sum(self.reasons.values())

    def as_json(self, workspace: Workspace, *, explain: bool = False) -> dict[str, Any]:
        why = {"why": self.reasons} if explain else {}
        return {**workspace.as_json(self.memory), "score": round(self.score, 4), **why}
