"""Declares and reads the flags that choose which projects an upkeep verb covers."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from ..recall.search import warn_of_problems
from ..upkeep.collection import Collection
from ..workspace import Workspace


def add_scope(parser: ArgumentParser) -> None:
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--project", metavar="P", help="this project and global memories")
    scope.add_argument("--all-projects", action="store_true", help="every project, as it is outside a repository")


def projects_of(args: Namespace, workspace: Workspace) -> Sequence[str] | None:
    return None if args.all_projects else workspace.upkeep_scope(args.project)


def collection_of(workspace: Workspace, projects: Sequence[str] | None, fields: Sequence[str] = ()) -> Collection:
    workspace.index.refresh(everything=True)
    warn_of_problems(workspace)
    return Collection(workspace, projects, fields)
