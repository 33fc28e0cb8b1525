"""Search the memories of this project and the global ones.

  mem-recall 'which database does billing use?'
  mem-recall --inject 'add a migration for refunds'
  mem-recall --history 'why did we drop redis' --since 2w
  mem-recall --history --path src/billing.py:42
  mem-recall --history 9fceb02

Any text is a query, and not every word need match. No match is not an error. A hit is marked as a weak
match if it holds few of the words, or scores far below the first.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator

from ..errors import UsageError, counted, inform
from ..index.filters import Filters
from ..memory import Memory
from ..recall import block, search
from ..recall.hit import LONG_TEXT, Hit, worth_reading
from ..workspace import Workspace
from .arguments import add_filters, filters_of, positive, read_input
from .reply import DIM, Reply, indented, label, styled, why

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from typing import Any


USAGE = "mem-recall [--inject | --history] QUERY [options]"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("query", nargs="*", metavar="QUERY", help="any text; - reads it from stdin")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--inject", action="store_true", help="print a prompt's <relevant-memories> block, or nothing")
    mode.add_argument("--history", action="store_true", help="search past sessions and captured docs")
    parser.add_argument("--limit", metavar="N", type=positive, help="at most N (default: 10, without the weakest)")
    parser.add_argument("--path", metavar="FILE", help="with --history: why this file, folder or FILE:LINE was changed")
    add_filters(parser)
    parser.add_argument("--explain", action="store_true", help="show why each hit ranks where it does, or is held back")
    parser.set_defaults(for_model=False)  # MCP sets it, and gets JSON without the weakest hits or long texts


def _scope(memory: Memory, own: Collection[str]) -> str:
    """Returns a hit's project, or "" for the one that was searched, whose names are `own`."""
    if memory.project in own:
        return ""
    if memory.project.startswith("/"):
        return "/".join(memory.project.split("/")[-2:]).lstrip("/")
    return memory.project or "global"


def _hit_lines(hit: Hit, own: Collection[str]) -> list[str]:
    memory = hit.memory
    text = memory.text if len(memory.text) <= LONG_TEXT else f"{hit.passage()} (mem show {memory.id})"
    marks = label(memory, "" if memory.path else "staged", "weak match" if hit.is_weak else "")
    said = f"{marks} {indented(text)}{memory.subject}{block.code_marks(memory)}"
    replaces = memory.supersedes and f"would replace {memory.supersedes}"
    details = "  ".join(filter(None, (memory.id, memory.updated, _scope(memory, own), replaces)))
    return [styled(said, DIM) if hit.is_weak else said, styled("  " + details, DIM)]


def _lines(hits: list[Hit], args: Namespace, workspace: Workspace) -> Iterator[str]:
    own = () if args.all_projects else workspace.project(args.project).names
    shown = hits if args.limit else worth_reading(hits)
    for hit in shown:
        yield from _hit_lines(hit, own)
        if args.explain:
            yield why(hit.reasons)
    if len(shown) < len(hits) and not args.quiet:
        yield styled(f"and {counted(len(hits) - len(shown), 'weaker one')}, with --limit {len(hits)}", DIM)


def _as_json(hit: Hit, args: Namespace, workspace: Workspace) -> dict[str, Any]:
    data = hit.as_json(workspace, explain=args.explain)
    return {**data, "text": hit.passage(), "cut": True} if args.for_model and len(hit.memory.text) > LONG_TEXT else data


def _inject(query: str, filters: Filters, args: Namespace, workspace: Workspace) -> Reply:
    from ..agents.exclusions import outdated

    if workspace.is_off(args.project):
        if args.explain:
            inform("memkit is off in this project; mem project --on turns it on")
        return Reply({"results": []})
    filters.excluded = outdated(workspace)
    hits = search.relevant(workspace, query, filters, limit=min(args.limit or block.MAX_MEMORIES, block.MAX_MEMORIES))
    ids, lines = [hit.memory.id for hit in hits], []
    data: dict[str, Any] = {"results": (_as_json(hit, args, workspace) for hit in hits)}
    if hits and not args.json:
        from ..recall.conflicts import conflicts

        by_id = {hit.memory.id: block.line(hit.memory, reasons=hit.reasons) for hit in hits}
        lines.append(block.block(block.arranged(by_id, conflicts(workspace, [hit.memory for hit in hits]))))
    if args.explain:
        held = search.held_back(workspace, query, filters, ids)
        lines += [f"{hit.memory.id}{why(hit.reasons)}" for hit in hits]
        lines += [f"held back {memory.id} ({memory.summary(60)}): {reason}" for memory, reason in held]
        data["held_back"] = [{"id": memory.id, "text": memory.text, "reason": reason} for memory, reason in held]
        lines = lines or ["no memory matches any word of the prompt"]
    elif lines:
        from ..state.tally import note_given

        note_given(workspace.state, workspace.project(args.project).name, lines[0], ids)
    return Reply(data, lines)


def _is_in_history(workspace: Workspace, query: str, filters: Filters) -> bool:
    if not os.path.isdir(os.path.dirname(workspace.state.sessions.path)):
        return False
    from ..recall.history import History

    return History(workspace, may_rebuild=False).has_answer(query, filters)


def answer(query: str, args: Namespace, workspace: Workspace) -> Reply:
    """Answers a query, for the command and for MCP."""
    filters, more = filters_of(args, workspace), {}
    if args.history or args.path:
        from .history import search_history

        return search_history(query, filters, args, workspace)
    if args.inject:
        return _inject(query, filters, args, workspace)
    hits = search.search(workspace, query, filters, limit=args.limit or 10)
    if all(hit.is_weak for hit in hits) and (args.json or not args.quiet):
        if _is_in_history(workspace, query, filters):
            more = {"in_history": True}
            inform("no memory matches well, but a past session or a doc does; add --history")
        elif not hits and not args.quiet:
            elsewhere = search.projects_that_match(workspace, query, filters)
            others = f"only other projects match ({', '.join(elsewhere[:3])}); add --all-projects"
            inform(others if elsewhere else "no memory matches")
        elif not args.json:
            inform("no memory matches well; these are the nearest")
    shown = worth_reading(hits) if args.for_model and not args.limit else hits
    return Reply({"results": (_as_json(hit, args, workspace) for hit in shown), **more}, _lines(hits, args, workspace))


def run(args: Namespace, workspace: Workspace) -> Reply:
    if args.path is not None and not (args.history and args.path.strip()):
        raise UsageError("--path takes a file, and goes with --history")
    if not (args.query or args.path):
        raise UsageError("the query is missing; mem list shows memories without one")
    return answer(read_input(4 * search.MAX_QUERY) if args.query == ["-"] else " ".join(args.query), args, workspace)
