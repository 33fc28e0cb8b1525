"""Reads the sessions from before set-up into history, with no model."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import accumulate

from ..batches import batches
from ..clients import load_client
from ..errors import warn
from ..state.ledger import Ledger
from ..workspace import Workspace
from .report import CaptureReport
from .run import capture

MOST_SOURCES, MOST_BYTES = 300, 500 << 20  # that are read at once, which takes several seconds


def _unread(workspace: Workspace, clients: Iterable[str]) -> dict[str, int]:
    """Returns the size of each of these clients' sources that was never read, the newest first."""
    found = {}
    with Ledger(workspace.state, scratch=True) as ledger:
        for source in (source for name in clients for source in load_client(name).sources()):
            with suppress(FileNotFoundError):
                found.update({} if ledger.mark(source) else {source: os.stat(source)})
    return {source: found[source].st_size for source in sorted(found, key=lambda each: -found[each].st_mtime)}


def _read(workspace: Workspace, sources: Iterable[str]) -> CaptureReport:
    report = capture(workspace, sources=list(sources), extract=False)
    for problem in report.problems:
        warn(problem)
    return report


def read_newest(workspace: Workspace, clients: Iterable[str]) -> tuple[int, int]:
    """Reads as much as a person would wait for, and returns how many sessions that was, and how many files are left."""
    unread = _unread(workspace, clients)
    totals = zip(unread, accumulate(unread.values()))
    newest = [source for source, total in totals if total <= MOST_BYTES][:MOST_SOURCES]
    return _read(workspace, newest).sessions if newest else 0, len(unread) - len(newest)


def read_all(workspace: Workspace, clients: Iterable[str]) -> None:
    """Reads the rest in batches, so that other commands get their turn. A session comes before its forks."""
    for batch in batches(list(reversed(_unread(workspace, clients))), MOST_SOURCES):
        _read(workspace, batch)
