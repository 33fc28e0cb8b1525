"""Bring back memories that were archived, muted, superseded or rejected, or a memory's earlier text.

mem restore m-7f3a
mem restore m-52be --earlier 1
"""

from argparse import ArgumentParser, Namespace

from ..store.edit import restore_text
from ..store.status import change_statuses
from ..workspace import Workspace
from .arguments import ID, positive
from .reply import Reply, changes_reply


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="+", metavar="ID", help=ID)
    parser.add_argument("--earlier", metavar="N", type=positive, help="bring back the text that mem show lists as N")


def run(args: Namespace, workspace: Workspace) -> Reply:
    if args.earlier:
        return changes_reply(workspace, [restore_text(workspace, name, args.earlier) for name in args.names])
    return changes_reply(workspace, change_statuses(workspace, args.names, "restored"))
