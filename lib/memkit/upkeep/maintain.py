"""Runs the upkeep that a hook or a schedule starts. A step that fails does not stop the others."""

from __future__ import annotations

from ..capture.cues import fill_missing
from ..capture.docs import DocsRequest
from ..capture.report import CaptureReport
from ..capture.run import capture
from ..clients.common.client import Client
from ..errors import warn
from ..index.shared import drop_shared_indexes
from ..store.links import repair_links
from ..sync.code import check_checkouts
from ..sync.layers import SyncReport, sync
from ..transfer.following import follow
from ..workspace import Workspace
from .pages import refresh_pages
from .proposing import propose

UNUSED_DAYS = 30


def maintain(workspace: Workspace, *, for_client: Client | None = None) -> SyncReport | None:
    """Runs every step and returns the report, or returns None if another run is under way.

    For a client's hook it reads only that client's sessions, and leaves learning and cues to the end of each.
    """
    report = SyncReport()

    def reported(found: CaptureReport) -> CaptureReport:
        report.problems += found.problems
        for problem in found.problems:
            warn(problem)
        return found

    def docs_read() -> dict[str, int]:
        found = reported(capture(workspace, docs=DocsRequest()))
        return {"captured": found.docs, "removed": found.docs_removed}

    def captured() -> dict[str, int]:
        sources = for_client.sources() if for_client else None
        found = reported(capture(workspace, sources=sources, extract=not for_client))
        return {"sessions read": found.sessions, "memories found": len(found.memories)}

    def proposed() -> dict[str, int]:
        return {"proposed": propose(workspace, None, asked=False, may_wait=bool(for_client))}

    def synced() -> dict[str, int]:
        sync(workspace, report)
        return {}

    with workspace.state.lock("maintain", 0) as is_alone:
        if not is_alone:
            return None
        if not workspace.dry_run:
            workspace.state.maintained.overwrite({})
        report.attempt("capture", captured)
        if workspace.state.doc_folders.exists():
            report.attempt("docs", docs_read)
        if workspace.state.followed_clients.exists() or workspace.state.followed_notes.exists():
            report.attempt("following", lambda: follow(workspace))
        if not for_client:
            report.attempt("cues", lambda: {"filled in": fill_missing(workspace)})
        report.attempt("vault", synced)
        if not workspace.vault.outage():  # which sync has reported
            report.attempt("links", lambda: {"mended": repair_links(workspace)})
            report.attempt("code", lambda: {"renamed or gone": check_checkouts(workspace)})
            report.attempt("cache", lambda: {"indexes dropped": drop_shared_indexes(workspace.cache, UNUSED_DAYS)})
            report.attempt("reflection", proposed)
            report.attempt("pages", lambda: {"written": len(refresh_pages(workspace))})
    return report
