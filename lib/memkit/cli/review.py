"""Confirm or reject the memories that were captured, or stored as pending.

  mem review
  mem review --confirm m-7f3a m-1c9e --reject m-52be
  mem review --confirm all

With no flag it lists them with their evidence, and on a terminal asks about each in turn.
A rejected memory is not captured again.
"""

import sys
from argparse import ArgumentParser, Namespace

from ..errors import UsageError, counted, inform, printable
from ..index.filters import Filters
from ..memory import AWAITING_REVIEW, Memory
from ..recall.search import refresh
from ..store.results import Stored
from ..store.review import awaiting, decide
from ..workspace import Workspace
from .reply import Reply, changes_reply, indented, label, scope_of

YES, NO = ("y", "yes"), ("n", "no")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--confirm", metavar="ID", nargs="+", action="extend", help="keep these, or all")
    parser.add_argument("--reject", metavar="ID", nargs="+", action="extend", help="turn these down, or all")
    parser.add_argument("--list", action="store_true", help="only list them, even on a terminal")
    parser.add_argument("--status", choices=AWAITING_REVIEW, help="only captured ones, or only pending ones")
    parser.add_argument("--project", metavar="P", help="only this project's and global ones (default: every project's)")


def _lines(memory: Memory, workspace: Workspace) -> list[str]:
    old = workspace.index.get(memory.supersedes) if memory.supersedes else None
    details = (
        ", ".join(filter(None, (scope_of(memory), memory.created, memory.session and f"session {memory.session}"))),
        memory.evidence and f'evidence: "{memory.evidence}"',
        old and f"would replace {old.id}: {old.summary()}",
    )
    return [f"{memory.id} {label(memory)} {indented(memory.text)}", *(f"  {line}" for line in details if line)]


def _ask_each(waiting: list[Memory], workspace: Workspace) -> list[Stored]:
    results = []
    for memory in waiting:
        print(printable("\n".join(_lines(memory, workspace))))
        answer = None
        while answer not in (*YES, *NO, "s", "", "q"):
            print("keep it? [y]es, [n]o, [s]kip, [q]uit: ", end="", flush=True)
            answer = (sys.stdin.readline() or "q").strip().lower()
        if answer == "q":
            break
        if answer in (*YES, *NO):
            results += decide(workspace, [memory], []) if answer in YES else decide(workspace, [], [memory])
    return results


def _decide(args: Namespace, waiting: list[Memory], workspace: Workspace) -> list[Stored]:
    """`all` stands for those that the other flag does not name."""
    given = (args.confirm or [], args.reject or [])
    if all("all" in names for names in given):
        raise UsageError("only one of --confirm and --reject can be all")
    confirmed, rejected = ([workspace.find(name) for name in names if name != "all"] for names in given)
    named = {memory.id for memory in confirmed + rejected}
    rest = [memory for memory in waiting if memory.id not in named]
    return decide(
        workspace, confirmed + (rest if "all" in given[0] else []), rejected + (rest if "all" in given[1] else [])
    )


def run(args: Namespace, workspace: Workspace) -> Reply:
    refresh(workspace)
    filters = Filters(None if args.project is None else workspace.projects.scope(args.project))
    waiting = [memory for memory in awaiting(workspace, filters) if args.status in (None, memory.status)]
    if not waiting:
        inform("nothing awaits review")
    if args.confirm or args.reject:
        return changes_reply(workspace, _decide(args, waiting, workspace))
    if sys.stdin.isatty() and sys.stdout.isatty() and not (args.list or args.json or args.quiet):
        return changes_reply(workspace, _ask_each(waiting, workspace))
    if waiting:
        inform(f"{counted(len(waiting), 'memory')} to review: mem review --confirm ID... --reject ID..., or all")
    lines = [line for memory in waiting for line in _lines(memory, workspace)]
    return Reply({"results": [workspace.as_json(memory) for memory in waiting]}, answer=lines)
