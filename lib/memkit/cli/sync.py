"""Write what is staged, check every note, and bring git, Mem0 and the embeddings up to date.

  mem sync

The status is 1 if a layer could not be reached. The other layers are synced all the same.
"""

from __future__ import annotations

from ..sync import sync
from .reply import Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from ..workspace import Workspace


def add_arguments(parser: ArgumentParser) -> None:
    """It has only the common flags."""


def run(args: Namespace, workspace: Workspace) -> Reply:
    outcome = sync(workspace)
    return Reply(outcome.as_json(), report=outcome.lines(), status=1 if outcome.problems else 0)
