"""Print the memories of every project as JSON or a Graphviz graph, or the shared ones as Markdown.

  mem export > memories.json
  mem export --format markdown >> AGENTS.md
  mem export --format dot --project . | dot -Tsvg > memories.svg

The JSON holds every status, and mem import brings it back without loss. The Markdown is a section for
agents without memkit, and holds only what is shared unless you add --own. The graph holds the memories
that are recalled, sized by strength and coloured by category.
"""

import sys
from argparse import ArgumentParser, Namespace

from ..errors import MemkitError, UsageError, inform
from ..files import json_pieces
from ..recall.search import warn_of_problems
from ..transfer import export
from ..workspace import Workspace
from . import prepare
from .arguments import add_filters, filters_of
from .reply import Reply

FORMATS = ("json", "markdown", "dot")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--format", type=str.lower, choices=FORMATS, default="json", help="default: json")
    parser.add_argument("--own", action="store_true", help="in Markdown, also your confirmed memories of the project")
    add_filters(parser)


def main(args: Namespace) -> int:
    prepare(workspace := Workspace(dry_run=args.dry_run))
    is_markdown = args.format == "markdown"
    if args.all_projects if is_markdown else args.own:
        raise UsageError("--own goes with --format markdown, which covers one project")
    args.all_projects = args.project is None and not is_markdown
    filters = filters_of(args, workspace)
    for store in workspace.stores:
        store.index.refresh(everything=True)
    if workspace.index.outage:  # the index alone would make a backup that only looks whole
        raise MemkitError(workspace.index.outage)
    warn_of_problems(workspace)
    status = 1 if workspace.index.unread() else 0
    if is_markdown:
        if not (lines := export.markdown_lines(workspace, filters, with_own=args.own)):
            inform("the project has no confirmed memory" if args.own else "nothing is shared; --own adds your memories")
        return Reply({"markdown": "\n".join(lines)}, lines, status=status).emit(args)
    if args.format == "dot":
        lines = list(export.dot_lines(workspace, filters))
        return Reply({"dot": "\n".join(lines)} if args.json else {}, lines, status=status).emit(args)
    document = {**export.document(workspace, filters), **({"dry_run": True} if args.dry_run and args.json else {})}
    sys.stdout.writelines(json_pieces(document, "memories", "" if args.json else "\n"))
    return status
