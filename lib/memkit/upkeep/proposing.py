"""Reflection by the user's model: memkit finds the candidates, and the model's verdicts become proposals."""

from __future__ import annotations

from collections.abc import Sequence

from ..capture.extractors import Extractor, OutOfBudget
from ..errors import inform
from ..index.filters import Filters
from ..store.proposals import Proposals
from ..workspace import Workspace
from . import pairs

MAX_CALLS = 3  # about pairs, in one run


def propose(workspace: Workspace, projects: Sequence[str] | None, *, asked: bool) -> int:
    """Returns how many proposals it made. Unless the user `asked`, half of the day's budget is left to capture."""
    extractor, filters, made = Extractor(workspace), Filters(projects), 0
    client = extractor.usual_client()
    if workspace.dry_run:
        return 0
    if workspace.state.proposals.exists():
        Proposals(workspace).add([])  # or a session would be told of proposals that have lapsed
    if not extractor.uses_model(client):
        return 0
    with workspace.state.lock("reflection"):
        if workspace.index.outage:
            return 0
        try:
            if calls := MAX_CALLS if asked else min(MAX_CALLS, extractor.spare_calls()):
                made += pairs.judge(workspace, extractor, client, filters, calls)
        except OutOfBudget as error:
            inform(str(error))
    return made
