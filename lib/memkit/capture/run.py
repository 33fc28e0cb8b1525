"""Runs a capture: stages what is new, indexes it, and extracts memories from the sessions that are due."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from ..errors import MemkitError, describe
from ..state.ledger import Ledger
from ..state.sessions import Sessions, safe_id
from ..state.turns import Turn
from ..workspace import Workspace
from . import PER_SESSION
from .exclusion import Exclusion
from .extractors import Extractor
from .reading import discover, expand, unchanged
from .report import CaptureReport

# Most runs find nothing new, so each step imports its own modules.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from .docs import DocsRequest


def capture(
    workspace: Workspace,
    paths: Sequence[str] = (),
    *,
    session: str = "",
    since: str = "",
    extractor: str = "",
    limit: int = PER_SESSION,
    docs: DocsRequest | None = None,
    extract: bool = True,
    may_wait: bool = False,
    sources: Sequence[str] | None = None,
) -> CaptureReport:
    """Captures the given paths, session or docs, or else every client's sessions. `since` is YYYY-MM-DD.

    Without `extract`, the new sessions wait for a later run to give their memories. With `may_wait`, a lone
    session waits for the next, so that one call of the model reads both. `sources` stand in for those of every client.
    """
    chosen, report = Extractor(workspace, extractor), CaptureReport()
    session = session and _in_full(workspace, session)
    if sources is None:
        sources = _sources(paths, session) if paths or session or not docs else []
    with Ledger(workspace.state) as ledger:
        with workspace.state.lock("sessions"):
            extracts = chosen.kind != "none" and not (paths or session)
            unsaved = _stage(workspace, ledger, report, sources, session, extracts=extracts)
            if session:
                report.named = [name for name in ledger.sessions() if name == safe_id(session)]
            elif paths or docs:
                report.named = ledger.sessions_of(sources)
            if chosen.kind != "none":
                older = report.named if report.named is not None else ledger.sessions(since) if since else []
                ledger.make_due(older, since, chosen.uses_model)
            if docs:
                from .docs import stage_docs

                stage_docs(workspace, ledger, docs, report)
            has_news = not ledger.is_complete() or report.docs or report.docs_removed
            ledger.set_complete(True)
        if not workspace.dry_run and has_news:
            from ..index.turns import TurnIndex

            TurnIndex(workspace.cache, Sessions(workspace.state)).catch_up()
        if extract and chosen.kind != "none" and (sources or not docs) and ledger.due():
            from .extraction import Extraction

            extraction = Extraction(workspace, ledger, chosen, report, limit)
            extraction.run(unsaved, may_wait=may_wait, is_backfill=bool(since))
    if not workspace.dry_run and (report.trapped_in or report.memories):
        from .candidate import LESSON
        from .traps import notice_traps

        notice_traps(workspace, report.trapped_in | {one.project for one in report.memories if one.kind == LESSON})
    return report


def _in_full(workspace: Workspace, session: str) -> str:
    """Returns the whole id of a captured session for the short id that mem sessions prints, or else what was given."""
    fitting = [name for name in Sessions(workspace.state).ids() if name.startswith(session)]
    return fitting[0] if len(fitting) == 1 and Sessions.short(fitting[0]) == session else session


def _sources(paths: Sequence[str], session: str) -> list[str]:
    if paths:
        return list(dict.fromkeys(source for path in paths for source in expand(path)))
    # A transcript's name, or its folder's, holds at least the start of its session's id. A database may hold any.
    return [
        source
        for source in discover()
        if session[:8] in "/".join(source.split("/")[-2:]) or not source.endswith((".jsonl", ".json", ".zst"))
    ]


def _stage(
    workspace: Workspace, ledger: Ledger, report: CaptureReport, sources: Sequence[str], only: str, *, extracts: bool
) -> Mapping[str, Sequence[Turn]]:
    excluded = Exclusion(workspace).setting
    changed = {}
    for source in sources:
        mark = ledger.mark(source)
        try:
            if not (mark and unchanged(source, mark) and mark.get("excluded", excluded) == excluded):
                changed[source] = os.path.getmtime(source)
        except (OSError, MemkitError) as error:
            report.problems.append(describe(error))
    is_complete = ledger.is_complete()
    if is_complete and not changed:
        return {}
    from .staging import Staging

    staging = Staging(workspace, ledger, only=only, extract_after=ledger.started() if extracts else "")
    if not is_complete:
        staging.recover()
    staging.read(sorted(changed, key=changed.__getitem__))  # so that a session comes before its forks
    report.sessions, report.turns = len(staging.grown), sum(staging.grown.values())
    report.skipped, report.trapped_in = staging.skipped, staging.trapped_in
    report.problems += staging.problems
    return staging.unsaved
