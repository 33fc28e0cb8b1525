"""List memories, newest first, each with its scope.

mem list --category decision --since 2w
mem list --status archived --all-projects
mem list --injected
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from heapq import merge
from itertools import islice
from operator import attrgetter

from ..index.filters import Filters
from ..memory import Memory
from ..recall.search import warn_of_problems
from ..workspace import SharedStore, Workspace
from .arguments import add_filters, filters_of, positive
from .injected import list_injected
from .reply import Reply, one_line, screenful


def add_arguments(parser: ArgumentParser) -> None:
    add_filters(parser)
    about = "only this status, such as muted, or all (default: the recalled ones)"
    parser.add_argument("--status", metavar="S", type=str.lower, help=about)
    parser.add_argument("--limit", metavar="N", type=positive, help="at most N")
    parser.add_argument("--injected", action="store_true", help="what the hooks put into prompts lately")


def _shared(shared: SharedStore, filters: Filters, status: str | None) -> Iterator[Memory]:
    is_muted = status == "muted"
    found = shared.index.newest(filters, "all" if is_muted else status)
    while batch := list(islice(found, 100)):
        seen = shared.index.as_seen(batch, or_muted=is_muted or status == "all").values()
        yield from (memory for memory in seen if memory.status == "muted" or not is_muted)


def _scope(memory: Memory, own: Sequence[str]) -> str:
    """Returns a memory's project, padded. The listed project, whose names are `own`, is cut to its last part."""
    short = own[0].rpartition("/")[2] if own else ""
    name = "global" if not memory.project else short if memory.project in own else memory.project
    return name.ljust(max(len(short), len("global")))


def run(args: Namespace, workspace: Workspace) -> Reply:
    warn_of_problems(workspace)
    if args.injected:
        return list_injected(args, workspace)
    filters = filters_of(args, workspace)
    memories = workspace.index.newest(filters, args.status)
    if workspace.shared:
        if workspace.shared.index.is_behind:
            workspace.shared.index.refresh()
        if args.status in (None, "all"):
            memories = (memory for memory in memories if not workspace.shared_note(memory))
        theirs = _shared(workspace.shared, filters, args.status)
        memories = merge(memories, theirs, key=attrgetter("updated"), reverse=True)
    memories = islice(memories, args.limit)
    own = () if args.all_projects else workspace.project(args.project).names
    lines = (one_line(workspace.against_code(memory), _scope(memory, own)) for memory in memories)
    return Reply({"results": map(workspace.as_json, memories)}, answer=screenful(lines, args))
