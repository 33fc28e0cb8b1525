"""Print the memories of every project as JSON, or their links as a Graphviz graph.

  mem export > memories.json
  mem export --format dot --project . | dot -Tsvg > memories.svg

The JSON holds every status, and mem import brings it back without loss. The graph holds the memories
that are recalled, sized by strength and coloured by category.
"""

import sys
from argparse import ArgumentParser, Namespace

from ..errors import MemkitError
from ..files import json_pieces
from ..recall.search import warn_of_problems
from ..transfer import export
from ..workspace import Workspace
from . import prepare
from .arguments import add_filters, filters_of
from .reply import Reply


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--format", type=str.lower, choices=("json", "dot"), default="json", help="default: json")
    add_filters(parser)


def main(args: Namespace) -> int:
    prepare(workspace := Workspace(dry_run=args.dry_run))
    args.all_projects = args.project is None
    filters = filters_of(args, workspace)
    workspace.index.refresh(everything=True)
    if workspace.index.outage:  # the index alone would make a backup that only looks whole
        raise MemkitError(workspace.index.outage)
    warn_of_problems(workspace)
    status = 1 if workspace.index.unread() else 0
    if args.format == "dot":
        lines = export.dot_lines(workspace, filters)
        return Reply({"dot": "\n".join(lines)} if args.json else {}, lines, status=status).emit(args)
    document = {**export.document(workspace, filters), **({"dry_run": True} if args.dry_run and args.json else {})}
    sys.stdout.writelines(json_pieces(document, "memories", "" if args.json else "\n"))
    return status
