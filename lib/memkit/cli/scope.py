"""The flags that choose which projects an upkeep verb covers."""

from __future__ import annotations

from ..recall import refresh
from ..upkeep.collection import COLUMNS, Collection
from ..upkeep.selection import upkeep_scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Sequence

    from ..workspace import Workspace


def add_scope(parser: ArgumentParser) -> None:
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--project", metavar="P", help="this project and global memories")
    scope.add_argument("--all-projects", action="store_true", help="every project, as it is outside a repository")


def projects_of(args: Namespace, workspace: Workspace) -> Sequence[str] | None:
    if args.project is not None:
        return workspace.project(args.project).names
    return None if args.all_projects else upkeep_scope(workspace)


def collection_of(workspace: Workspace, projects: Sequence[str] | None, columns: Sequence[str] = COLUMNS) -> Collection:
    workspace.index.refresh(everything=True)
    refresh(workspace)
    return Collection(workspace, projects, columns)
