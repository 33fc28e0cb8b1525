"""Write CORE.md and IDENTITY.md, the digests of what memory holds, and the views for Obsidian.

  mem core

CORE.md has the strongest memories of each category and the key procedures, within 3,000 tokens.
IDENTITY.md has the user's profile, projects, working patterns and preferences, within 1,000.
Memories.base is left alone once you have changed it.
"""

from argparse import Namespace

from ..upkeep.pages import write_core
from ..workspace import Workspace
from .reply import Reply


def run(args: Namespace, workspace: Workspace) -> Reply:
    actions = write_core(workspace).items()
    pages = [{"path": path, "action": action} for path, action in actions]
    return Reply({"pages": pages}, report=[f"{action} {path}" for path, action in actions])
