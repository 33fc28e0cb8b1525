"""Print where a session left off, so that any agent can carry on.

  mem resume
  mem resume 612f5256 --save

It gives the goal, the plan, the files changed, what last failed, and the last request and answer, in at
most 600 tokens. It first captures what is new, and calls no model.
"""

from argparse import ArgumentParser, Namespace

from ..capture.run import capture
from ..errors import inform, warn
from ..recall.handoff import find
from ..workspace import Workspace
from .arguments import add_projects, filters_of
from .reply import Reply


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="SESSION", help="an id or its start (default: the last one here)")
    parser.add_argument("--save", action="store_true", help="keep it in the vault, for mem resume on another machine")
    add_projects(parser)


def run(args: Namespace, workspace: Workspace) -> Reply:
    projects = filters_of(args, workspace, own=True).projects
    for problem in capture(workspace, extract=False).problems:  # it may have just ended in another client
        warn(problem)
    handoff = find(workspace, projects, args.name or "")
    data = handoff.as_json()
    if args.save:
        from ..upkeep.episodes import log_handoff

        data["episode"] = log_handoff(workspace, handoff)
        inform(f"{'it would be' if args.dry_run else 'it is'} saved in {data['episode']}")
    return Reply(data, answer=handoff.lines())
