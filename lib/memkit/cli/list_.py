"""List memories, newest first.

mem list --category decision --since 2w
mem list --status archived --all-projects
mem list --injected
"""

from __future__ import annotations

from ..index.database import batches
from ..memory import NOT_RECALLED, Memory
from ..recall import refresh
from .arguments import add_filters, filters_of, positive
from .reply import Reply, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Iterator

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
    sql = "SELECT n, status, project, category, tags, updated FROM memories WHERE live AND status != 'purged'"

    def is_wanted(status: str, project: str, category: str, tags: str, updated: str) -> bool:
        shown = args.status in ("all", status) if args.status else status not in NOT_RECALLED
        return shown and filters.in_scope(project) and filters.accepts_fields(category, tags.split("\n"), updated)

    index = workspace.index
    newest = index.attempt(
        lambda: [n for n, *row in index.db.execute(sql + " ORDER BY updated DESC, n DESC") if is_wanted(*row)]
    )

    def current() -> Iterator[Memory]:
        """A page at a time, each checked against its notes."""
        for page in batches(newest[: args.limit]):
            found = index.numbered(page)
            found = found if index.verify(list(found.values())) else index.numbered(page)
            for memory in filter(None, map(found.get, page)):
                if is_wanted(memory.status, memory.project, memory.category, "\n".join(memory.tags), memory.updated):
                    yield memory

    memories = current()
    lines = (
        one_line(memory) + (f"  ({memory.project})" if memory.project and args.all_projects else "")
        for memory in memories
    )
    return Reply({"results": map(workspace.as_json, memories)}, answer=lines)
