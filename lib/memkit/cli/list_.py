"""List memories, newest first.

mem list --category decision --since 2w
mem list --status archived --all-projects
mem list --injected
"""

from argparse import ArgumentParser, Namespace

from ..recall.search import refresh
from ..workspace import Workspace
from .arguments import add_filters, filters_of, positive
from .reply import Reply, one_line


def add_arguments(parser: ArgumentParser) -> None:
    add_filters(parser)
    parser.add_argument(
        "--status", metavar="S", type=str.lower, help="only this status, or all (default: those that are recalled)"
    )
    parser.add_argument("--limit", metavar="N", type=positive, help="at most N")
    parser.add_argument("--injected", action="store_true", help="what the hooks put into prompts lately")


def run(args: Namespace, workspace: Workspace) -> Reply:
    refresh(workspace)
    if args.injected:
        from .injected import list_injected

        return list_injected(args, workspace)
    memories = workspace.index.newest(filters_of(args, workspace), args.status, args.limit)
    lines = (
        one_line(workspace.against_code(memory))
        + (f"  ({memory.project})" if memory.project and args.all_projects else "")
        for memory in memories
    )
    return Reply({"results": map(workspace.as_json, memories)}, answer=lines)
