"""List memories, newest first, each with its scope.

mem list --category decision --since 2w
mem list --status archived --all-projects
mem list --injected
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from heapq import merge
from itertools import islice
from operator import attrgetter

from ..index.filters import Filters
from ..memory import Memory
from ..recall.search import refresh
from ..workspace import Workspace
from .arguments import add_filters, filters_of, positive
from .reply import Reply, one_line


def add_arguments(parser: ArgumentParser) -> None:
    add_filters(parser)
    parser.add_argument(
        "--status",
        metavar="S",
        type=str.lower,
        help="only this status, such as muted, or all (default: the recalled ones)",
    )
    parser.add_argument("--limit", metavar="N", type=positive, help="at most N")
    parser.add_argument("--injected", action="store_true", help="what the hooks put into prompts lately")


def _shared(shared: Workspace, filters: Filters, status: str | None) -> Iterator[Memory]:
    is_muted = status == "muted"
    found = shared.index.newest(filters, "all" if is_muted else status)
    while batch := list(islice(found, 100)):
        seen = shared.index.as_seen(batch, or_muted=is_muted or status == "all").values()
        yield from (memory for memory in seen if memory.status == "muted" or not is_muted)


def _scope(memory: Memory, filters: Filters) -> str:
    """A project's whole name among others, and else its end, as a column of one width."""
    if filters.projects is None:
        return memory.project or "global"
    name = next(iter(filters.projects), "").rpartition("/")[2]
    return (name if memory.project else "global").ljust(max(len(name), len("global")))


def run(args: Namespace, workspace: Workspace) -> Reply:
    refresh(workspace)
    if args.injected:
        from .injected import list_injected

        return list_injected(args, workspace)
    filters = filters_of(args, workspace)
    memories = workspace.index.newest(filters, args.status)
    if workspace.shared:
        memories = merge(
            memories, _shared(workspace.shared, filters, args.status), key=attrgetter("updated"), reverse=True
        )
    memories = islice(memories, args.limit)
    lines = (one_line(workspace.against_code(memory), _scope(memory, filters)) for memory in memories)
    return Reply({"results": map(workspace.as_json, memories)}, answer=lines)
