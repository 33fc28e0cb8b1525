"""List memories, newest first.

mem list --category decision --since 2w
mem list --status archived --all-projects
mem list --injected
"""

from __future__ import annotations

from ..recall import refresh
from .arguments import add_filters, filters_of, positive
from .reply import Reply, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from ..workspace import Workspace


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
    filters = filters_of(args, workspace)
    memories = [
        memory
        for memory in workspace.index.each()
        if filters.accepts(memory) and (args.status in ("all", memory.status) if args.status else memory.recallable)
    ]
    memories = sorted(memories, key=lambda memory: memory.updated)[::-1][: args.limit]
    if not workspace.index.verify(memories):
        return run(args, workspace)
    lines = (
        one_line(memory) + (f"  ({memory.project})" if memory.project and args.all_projects else "")
        for memory in memories
    )
    return Reply({"results": map(workspace.as_json, memories)}, answer=lines)
