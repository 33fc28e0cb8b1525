"""Write CORE.md and IDENTITY.md, the digests of what memory holds.

  mem core

CORE.md has the strongest memories of each category and the key procedures, within 3,000 tokens.
IDENTITY.md has the user's profile, projects, working patterns and preferences, within 1,000. The
hooks give it to each session, less what belongs to other projects.
"""

from __future__ import annotations

from ..upkeep.pages import write_core
from .reply import Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from ..workspace import Workspace


def add_arguments(parser: ArgumentParser) -> None:
    """It has only the flags that every verb has."""


def run(args: Namespace, workspace: Workspace) -> Reply:
    outcomes = write_core(workspace).items()
    return Reply(
        {"pages": [{"path": path, "action": action} for path, action in outcomes]},
        report=[f"{action} {path}" for path, action in outcomes],
    )
