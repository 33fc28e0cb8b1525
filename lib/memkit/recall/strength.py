"""Computes how strong a memory is today. Strength is never stored, and it only reorders."""

import math
from datetime import date

from ..memory import Memory
from ..state.usage import Use

WEIGHTS = {"critical": 1.0, "high": 0.85, "medium": 0.7, "low": 0.55}
KIND_WEIGHTS = {"procedure": 1.4}
HALF_LIFE_DAYS = 180
UNCONFIRMED, STALE = 0.75, 0.5


def freshness(memory: Memory, use: Use) -> float:
    """Returns 1 for a memory just written or used, halved each half-life, which importance, kind and use lengthen."""
    if memory.importance == "critical" or (memory.category == "preference" and memory.status != "unconfirmed"):
        return 1.0
    try:
        touched = max(date.fromisoformat(memory.updated), date.fromtimestamp(use.last))
    except ValueError:
        return 1.0
    weight = WEIGHTS[memory.importance] / WEIGHTS["medium"] * KIND_WEIGHTS.get(memory.kind, 1)
    half_life = HALF_LIFE_DAYS * weight * (1 + math.log1p(use.count) / 2)
    return math.pow(0.5, max(0, (date.today() - touched).days) / half_life)


def strength(memory: Memory, use: Use) -> float:
    """Returns a memory's weight from 0 to 1, by its importance, use, age and status."""
    weight = WEIGHTS[memory.importance]
    weight += (1 - weight) * use.count / (use.count + 20) / 2
    weight *= STALE if memory.is_stale else 1
    return weight * freshness(memory, use) * (UNCONFIRMED if memory.status == "unconfirmed" else 1)


def phase(memory: Memory, use: Use) -> str:
    fresh = freshness(memory, use)
    return "active" if fresh >= 0.6 else "fading" if fresh >= 0.25 else "dormant"
