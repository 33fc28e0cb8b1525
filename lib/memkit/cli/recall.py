"""Search the memories of this project and the global ones.

  mem-recall 'which database does billing use?'
  mem-recall --inject 'add a migration for refunds'
  mem-recall --history 'why did we drop redis' --since 2w

Any text is a query, and not every word need match. No match is not an error.
"""

from argparse import ArgumentParser, Namespace

from ..errors import UsageError, inform
from ..index.filters import Filters
from ..recall import block, search
from ..recall.hit import Hit
from ..workspace import Workspace
from .arguments import add_filters, filters_of, positive, read_input
from .reply import DIM, Reply, indented, label, scope_of, styled

USAGE = "mem-recall [--inject | --history] QUERY [options]"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("query", nargs="*", metavar="QUERY", help="any text; - reads it from stdin")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--inject", action="store_true", help="print the <relevant-memories> block for a prompt, or nothing"
    )
    mode.add_argument("--history", action="store_true", help="search past sessions and captured docs")
    parser.add_argument("--limit", metavar="N", type=positive, default=10, help="at most N results (default 10)")
    add_filters(parser)
    parser.add_argument("--explain", action="store_true", help="show why each hit ranks where it does")


def _why(reasons: dict[str, float]) -> str:
    return styled("  why: " + ", ".join(f"{reason} {value:.2f}" for reason, value in reasons.items()), DIM)


def _lines(hit: Hit, workspace: Workspace, *, explain: bool) -> list[str]:
    memory = hit.memory
    text = memory.text if len(memory.text) <= 2000 else f"{memory.text[:2000]}… (mem show {memory.id})"
    place = workspace.path_of(memory) or "not in the vault yet"
    details = styled(f"  {memory.id}  {memory.updated}  {scope_of(memory)}  {place}", DIM)
    return [f"{label(memory)} {indented(text)}{memory.subject}", details, *([_why(hit.reasons)] if explain else [])]


def _history(query: str, filters: Filters, args: Namespace, workspace: Workspace) -> Reply:
    from ..recall.history import History

    if args.category or args.tag:
        raise UsageError("turns have no category or tags; --history takes --since, --project and --all-projects")
    history = History(workspace)
    hits = history.search(query, filters, args.limit)
    if not hits and not args.quiet:
        elsewhere = filters.projects is not None and history.search(query, filters.everywhere(), 1)
        inform("only other projects match; add --all-projects" if elsewhere else "no turn matches")
    lines = []
    for hit in hits:
        lines.append(f"[{hit.turn.get('name') or hit.turn['role']}] {indented(hit.excerpt)}")
        day = hit.turn.get("timestamp", "")[:10]
        lines.append(styled(f"  {day}  {hit.project or 'global'}  mem show {hit.session}:{hit.number}", DIM))
        lines += [_why(hit.reasons)] if args.explain else []
    results = [{**hit.as_json(), **({"why": hit.reasons} if args.explain else {})} for hit in hits]
    return Reply({"results": results}, answer=lines)


def run(args: Namespace, workspace: Workspace) -> Reply:
    if not args.query:
        raise UsageError("the query is missing; mem list shows memories without one")
    query = read_input(4 * search.MAX_QUERY) if args.query == ["-"] else " ".join(args.query)
    filters = filters_of(args, workspace)
    if args.history:
        return _history(query, filters, args, workspace)
    if args.inject:
        hits = search.relevant(workspace, query, filters, limit=min(args.limit, block.MAX_MEMORIES))
        lines = [block.block(block.line(hit.memory) for hit in hits)] if hits else []
        lines += [f"{hit.memory.id}{_why(hit.reasons)}" for hit in hits if args.explain]
    else:
        hits = search.search(workspace, query, filters, limit=args.limit)
        lines = [line for hit in hits for line in _lines(hit, workspace, explain=args.explain)]
        if not hits and not args.quiet:
            elsewhere = search.projects_that_match(workspace, query, filters)
            others = f"only other projects match ({', '.join(elsewhere[:3])}); add --all-projects"
            inform(others if elsewhere else "no memory matches")
    return Reply({"results": [hit.as_json(workspace, explain=args.explain) for hit in hits]}, answer=lines)
