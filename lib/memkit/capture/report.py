"""What one run of capture did."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..memory import Memory


@dataclass
class CaptureReport:
    sessions: int = 0  # that had something new
    turns: int = 0
    skipped: int = 0  # bad lines and rows
    docs: int = 0  # added or changed
    docs_removed: int = 0
    memories: list[Memory] = field(default_factory=list)
    waiting: int = 0  # sessions whose extraction is left for a later run
    named: list[str] | None = None  # the sessions and docs that the caller named, if any
    problems: list[str] = field(default_factory=list)  # for the caller to show
