"""Print the memories of every project as JSON, or their links as a Graphviz graph.

  mem export > memories.json
  mem export --format dot --project . | dot -Tsvg > memories.svg

The JSON holds every status, and mem import brings it back without loss. The graph holds the memories
that are recalled, sized by strength and coloured by category.
"""

from __future__ import annotations

from ..errors import MemkitError
from ..recall import refresh
from ..upkeep import exporting
from .arguments import add_filters, filters_of
from .reply import Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from ..workspace import Workspace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--format", type=str.lower, choices=("json", "dot"), default="json", help="default: json")
    add_filters(parser)


def run(args: Namespace, workspace: Workspace) -> Reply:
    args.all_projects = args.project is None
    filters = filters_of(args, workspace)
    workspace.index.refresh(everything=True)
    if workspace.index.outage:  # the index alone would make a backup that only looks whole
        raise MemkitError(workspace.index.outage)
    refresh(workspace)
    status = 1 if workspace.index.unread() else 0
    if args.format == "dot":
        lines = exporting.dot_lines(workspace, filters)
        return Reply({"dot": "\n".join(lines)} if args.json else {}, answer=lines, status=status)
    document = exporting.document(workspace, filters)
    data = {**document, "memories": list(document["memories"])} if args.json else {}
    return Reply(data, answer=exporting.json_lines(document), status=status)
