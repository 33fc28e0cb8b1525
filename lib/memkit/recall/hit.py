"""Holds a memory that a search found, and why it did."""

from ..index.database import Json
from ..index.passages import Reasons
from ..memory import Memory
from ..workspace import Workspace

LONG_TEXT = 2000  # characters, above which a hit shows only the passage that matched
WEAK_PLACES = 5  # a needed memory is often a weak hit, but seldom one that ranks lower than this


class Hit:
    is_weak = False  # as a search judged it

    def __init__(self, memory: Memory, reasons: Reasons) -> None:
        self.memory, self.reasons = memory, reasons

    @property
    def score(self) -> float:
        return sum(self.reasons.values())

    def passage(self) -> str:
        from .excerpt import excerpt

        return excerpt(self.memory.text, {} if self.memory.source == "import" else self.reasons, LONG_TEXT // 2)

    def as_json(self, workspace: Workspace, *, explain: bool = False) -> Json:
        why = {"why": self.reasons} if explain else {}
        return {**workspace.as_json(self.memory), "score": round(self.score, 4), "weak": self.is_weak, **why}


def worth_reading(hits: list[Hit]) -> list[Hit]:
    return [hit for place, hit in enumerate(hits) if place < WEAK_PLACES or not hit.is_weak]
