"""Search the memories of this project and the global ones.

  mem-recall 'which database does billing use?'
  mem-recall --inject 'add a migration for refunds'
  mem-recall --history 'why did we drop redis' --since 2w
  mem-recall --history --path src/billing.py

Any text is a query, and not every word need match. No match is not an error.
"""

import os
from argparse import ArgumentParser, Namespace

from ..errors import UsageError, inform
from ..index.filters import Filters
from ..recall import block, search
from ..recall.excerpt import excerpt
from ..recall.hit import Hit
from ..workspace import Workspace
from .arguments import add_filters, filters_of, positive, read_input
from .reply import DIM, Reply, indented, label, scope_of, styled, why

USAGE = "mem-recall [--inject | --history] QUERY [options]"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("query", nargs="*", metavar="QUERY", help="any text; - reads it from stdin")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--inject", action="store_true", help="print the <relevant-memories> block for a prompt, or nothing"
    )
    mode.add_argument("--history", action="store_true", help="search past sessions and captured docs")
    parser.add_argument(
        "--limit",
        metavar="N",
        type=positive,
        help="at most N results (default 10; of history, the few that are strong)",
    )
    parser.add_argument("--path", metavar="FILE", help="with --history: the sessions that changed this file, and why")
    add_filters(parser)
    parser.add_argument("--explain", action="store_true", help="show why each hit ranks where it does")


def _lines(hit: Hit, workspace: Workspace, *, explain: bool) -> list[str]:
    memory = hit.memory
    text = (
        memory.text if len(memory.text) <= 2000 else f"{excerpt(memory.text, hit.reasons, 1000)} (mem show {memory.id})"
    )
    place = workspace.path_of(memory) or "not in the vault yet"
    details = styled(f"  {memory.id}  {memory.updated}  {scope_of(memory)}  {place}", DIM)
    return [
        f"{label(memory)} {indented(text)}{memory.subject}{block.code_marks(memory)}",
        details,
        *([why(hit.reasons)] if explain else []),
    ]


def _block(hits: list[Hit], workspace: Workspace) -> str:
    from ..recall.conflicts import conflicts

    lines = {hit.memory.id: block.line(hit.memory, reasons=hit.reasons) for hit in hits}
    return block.block(block.arranged(lines, conflicts(workspace, [hit.memory for hit in hits])))


def _is_in_history(workspace: Workspace, query: str, filters: Filters) -> bool:
    if not os.path.isdir(os.path.dirname(workspace.state.sessions.path)):
        return False
    from ..recall.history import History

    return History(workspace, may_rebuild=False).has_answer(query, filters)


def run(args: Namespace, workspace: Workspace) -> Reply:
    if args.path is not None and not (args.history and args.path.strip()):
        raise UsageError("--path takes a file, and goes with --history")
    if not (args.query or args.path):
        raise UsageError("the query is missing; mem list shows memories without one")
    query = read_input(4 * search.MAX_QUERY) if args.query == ["-"] else " ".join(args.query)
    filters = filters_of(args, workspace)
    if args.history:
        from .history import search_history

        return search_history(query, filters, args, workspace)
    limit, more = args.limit or 10, {}
    if args.inject:
        hits = search.relevant(workspace, query, filters, limit=min(limit, block.MAX_MEMORIES))
        lines = [_block(hits, workspace)] if hits else []
        lines += [f"{hit.memory.id}{why(hit.reasons)}" for hit in hits if args.explain]
    else:
        hits = search.search(workspace, query, filters, limit=limit)
        lines = [line for hit in hits for line in _lines(hit, workspace, explain=args.explain)]
        if (
            (args.json or not args.quiet)
            and not search.strong(query, hits)
            and _is_in_history(workspace, query, filters)
        ):
            more = {"in_history": True}
            inform("no memory matches well, but a past session does; add --history")
        elif not hits and not args.quiet:
            elsewhere = search.projects_that_match(workspace, query, filters)
            others = f"only other projects match ({', '.join(elsewhere[:3])}); add --all-projects"
            inform(others if elsewhere else "no memory matches")
    return Reply({"results": [hit.as_json(workspace, explain=args.explain) for hit in hits], **more}, answer=lines)
