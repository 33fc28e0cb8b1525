"""Confirm or reject what was captured or stored as pending, and what reflection proposes.

  mem review
  mem review --confirm m-7f3a p-1c9e --reject m-52be
  mem review --confirm m-7f3a --text 'Open pull requests as drafts' --global
  mem review --confirm all

With no flag it lists them with their evidence, and on a terminal asks about each in turn.
One key answers. The answers are saved when you finish, quit or press Ctrl-C, and until then u takes one back.
What is rejected does not come back. `all` covers memories; a proposal must be named.
It also names any line of this project's instruction files that keeps misleading agents.
"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from ..agents.instructions import wrong_instructions
from ..errors import UsageError, counted, inform, printable
from ..index.filters import Filters
from ..memory import AWAITING_REVIEW, Memory
from ..recall.search import warn_of_problems
from ..store.proposals import Proposal
from ..store.review import Verdicts, awaiting, named, proposed
from ..vault.layout import SUPERSEDES
from ..workspace import Workspace
from .reply import Reply, changes_reply
from .reviewing import ask_each, item_lines, together


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--confirm", metavar="ID", nargs="+", action="extend", help="keep or accept these, or all")
    parser.add_argument("--reject", metavar="ID", nargs="+", action="extend", help="turn these down, or all")
    parser.add_argument("--text", metavar="T", help="confirm it in these words")
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--global", action="store_true", dest="is_global", help="confirm it for every project")
    scope.add_argument("--move-to", metavar="P", help="confirm it for this project")
    parser.add_argument("--list", action="store_true", help="only list them, even on a terminal")
    parser.add_argument("--status", choices=AWAITING_REVIEW, help="only captured ones, or only pending ones")
    parser.add_argument("--project", metavar="P", help="only this project's and global ones (default: every project's)")


def _edits(args: Namespace, workspace: Workspace) -> dict[str, Any]:
    edits = {} if args.text is None else {"text": args.text}
    if args.move_to is not None and not args.move_to.strip():
        raise UsageError("--move-to is empty; use --global for no project")
    if args.is_global or args.move_to:
        edits["project"] = args.move_to and workspace.naming.in_full(args.move_to)
    return edits


def _decide(args: Namespace, waiting: list[Memory], workspace: Workspace) -> Verdicts:
    """Confirms and rejects what the flags name. `all` stands for the memories that the other flag does not name."""
    given = (args.confirm or [], args.reject or [])
    if all("all" in names for names in given):
        raise UsageError("only one of --confirm and --reject can be all")
    confirmed, rejected = (named(workspace, [name for name in names if name != "all"]) for names in given)
    ids = {item.id for item in confirmed + rejected}
    for names, items in zip(given, (confirmed, rejected)):
        items += [memory for memory in waiting if "all" in names and memory.id not in ids]
    return Verdicts(workspace).decide(confirmed, rejected, _edits(args, workspace))


def _reply(verdicts: Verdicts) -> Reply:
    reply = changes_reply(verdicts.workspace, verdicts.results)
    replaced = [
        f"{result.memory.id} {link}"
        for result in verdicts.results
        for link in result.memory.links
        if result.action == "confirmed" and link.startswith(SUPERSEDES)
    ]
    decided = [f"{each['action']} {each['id']}" for each in verdicts.proposals]
    return Reply({**reply.data, "proposals": verdicts.proposals}, report=[*decided, *reply.report, *replaced])


def run(args: Namespace, workspace: Workspace) -> Reply:
    warn_of_problems(workspace)
    filters = Filters(None if args.project is None else workspace.project(args.project).names)
    memories = [memory for memory in awaiting(workspace, filters) if args.status in (None, memory.status)]
    proposals = [] if args.status else proposed(workspace, filters)
    waiting: list[Memory | Proposal] = [*together(memories), *proposals]
    wrong = wrong_instructions(workspace)
    if not (waiting or wrong):
        inform("nothing awaits review")
    if args.confirm or args.reject or _edits(args, workspace):
        if proposals and "all" in (*(args.confirm or ()), *(args.reject or ())):
            inform("all means the memories; give each proposal's id")
        return _reply(_decide(args, memories, workspace))
    if sys.stdin.isatty() and sys.stdout.isatty() and not (args.list or args.json or args.quiet):
        for each in wrong:
            print(printable(str(each)))
        return _reply(ask_each(waiting, workspace))
    if waiting:
        counts = (counted(len(items), noun) for items, noun in ((memories, "memory"), (proposals, "proposal")) if items)
        every = ", or all for the memories" if memories and proposals else ", or all" if memories else ""
        inform(f"{' and '.join(counts)} to review: mem review --confirm ID... --reject ID...{every}")
    data = {"results": list(map(workspace.as_json, memories)), "proposals": [each.as_json() for each in proposals]}
    data["wrong_instructions"] = [each.as_json() for each in wrong]
    return Reply(data, answer=[*map(str, wrong), *(line for item in waiting for line in item_lines(item, workspace))])
