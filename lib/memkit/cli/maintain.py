"""The one scheduled job: capture, fill in missing cues, sync, mend links and refresh the generated pages.

  mem maintain --quiet

With --quiet it prints nothing unless something is wrong. A step that fails does not stop the others, and
the status is then 1. mem setup --schedule runs it every hour.
"""

from __future__ import annotations

from ..capture.cues import fill_missing
from ..capture.run import capture
from ..errors import warn
from ..files import Lock
from ..sync import Outcome, sync
from ..upkeep.links import repair_links
from ..upkeep.pages import refresh_pages
from .reply import Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from ..workspace import Workspace


def add_arguments(parser: ArgumentParser) -> None:
    """It has only the common flags."""


def _maintain(workspace: Workspace) -> Reply:
    outcome = Outcome()

    def captured() -> dict[str, int]:
        found = capture(workspace)
        outcome.problems += found.problems
        for problem in found.problems:
            warn(problem)
        return {"sessions read": found.sessions, "memories found": len(found.memories)}

    def synced() -> dict[str, int]:
        layers = sync(workspace)
        outcome.counts.update(layers.counts)
        outcome.problems += layers.problems
        return {}

    outcome.attempt("capture", captured)
    outcome.attempt("cues", lambda: {"filled in": fill_missing(workspace)})
    outcome.attempt("vault", synced)
    if not workspace.vault.outage():  # which sync has reported
        outcome.attempt("links", lambda: {"mended": repair_links(workspace)})
        outcome.attempt("pages", lambda: {"written": len(refresh_pages(workspace))})
    return Reply(outcome.as_json(), report=outcome.lines(), status=1 if outcome.problems else 0)


def run(args: Namespace, workspace: Workspace) -> Reply:
    if workspace.dry_run:
        return _maintain(workspace)
    with Lock(workspace.state + "/maintain-lock", wait=False) as is_alone:
        if is_alone:
            return _maintain(workspace)
    return Reply(
        {"already_running": True, "problems": []}, report=["another mem maintain is running, and does the work"]
    )
