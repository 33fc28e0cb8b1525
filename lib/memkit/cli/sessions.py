"""List this project's captured sessions, newest first.

  mem sessions --since 2w

mem resume SESSION says where one left off, and mem show SESSION prints its turns.
"""

from argparse import ArgumentParser, Namespace
from typing import Any

from ..errors import counted, inform
from ..memory import local_day, shorten
from ..recall.history import History, commits_of
from ..state.sessions import Sessions
from ..workspace import Workspace
from .arguments import add_projects, add_since, filters_of, positive
from .reply import Reply, listed, screenful


def add_arguments(parser: ArgumentParser) -> None:
    add_since(parser)
    parser.add_argument("--limit", metavar="N", type=positive, help="at most N")
    add_projects(parser)


def _line(facts: dict[str, Any], *, with_project: bool) -> str:
    files = facts["files"] and counted(len(facts["files"]), "file") + " changed"
    details = listed(
        facts["project"] if with_project else "", facts["client"], facts["branch"], commits_of(facts), files
    )
    title = shorten(facts["title"] or "untitled", 70)
    return f"{Sessions.short(facts['session'])}  {local_day(facts['ended'])}  {title}" + (details and f"  ({details})")


def run(args: Namespace, workspace: Workspace) -> Reply:
    sessions = History(workspace).listed(filters_of(args, workspace, own=True), args.limit)
    if not sessions:
        inform("no session has been captured here; mem-capture reads your agents' sessions")
    lines = (_line(facts, with_project=args.all_projects) for facts in sessions)
    return Reply({"results": sessions}, answer=screenful(lines, args))
