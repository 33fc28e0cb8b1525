"""Bring back memories that were archived, superseded or rejected.

mem restore m-7f3a
"""

from argparse import ArgumentParser, Namespace

from ..store.status import change_statuses
from ..workspace import Workspace
from .reply import Reply, changes_reply


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="+", metavar="ID", help="an id, the start of one, or a note's path")


def run(args: Namespace, workspace: Workspace) -> Reply:
    return changes_reply(workspace, change_statuses(workspace, args.names, "restored"))
