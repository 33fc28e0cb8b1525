"""Holds what one run of capture did."""

from __future__ import annotations

from ..memory import Memory


class CaptureReport:
    def __init__(self) -> None:
        self.sessions = self.turns = 0  # the sessions that had something new, and the new turns
        self.skipped = 0  # bad lines and rows
        self.docs = self.docs_removed = 0  # added or changed, and gone
        self.memories: list[Memory] = []
        self.trapped_in: set[str] = set()  # the projects whose traps may have changed
        self.waiting = 0  # sessions whose extraction is left for a later run
        self.asked: list[str] = []  # the client of each call of a model
        self.estimate: list[tuple[int, int]] = []  # in a dry run: the sessions and bytes of each call that is due
        self.named: list[str] | None = None  # the sessions and docs that the caller named, if any
        self.problems: list[str] = []  # for the caller to show
