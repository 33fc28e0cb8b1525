"""Connect a vault, Mem0, git, an agent or a schedule. A second run changes nothing.

mem setup --vault ~/Documents/Notes
mem setup claude
mem setup --mem0 http://localhost:8888
"""

from argparse import ArgumentParser, Namespace

from ...errors import UsageError
from ...workspace import Workspace
from ..reply import Reply
from . import agents, git, mem0, profile, schedule, vault

PARTS = (vault, mem0, git, agents, schedule, profile)


def add_arguments(parser: ArgumentParser) -> None:
    for part in PARTS:
        part.add_arguments(parser)
    parser.add_argument("--remove", action="store_true", help="undo the set-up of the named agents or the schedule")
    parser.add_argument("--yes", action="store_true", help="accept every offer without asking")


def run(args: Namespace, workspace: Workspace) -> Reply:
    """Each part's run gives None if it was not asked for, else a Reply whose report lists its changes."""
    replies = []
    for part in PARTS:
        if reply := part.run(args, workspace):
            replies.append(reply)
            workspace = Workspace(dry_run=args.dry_run)  # the settings may have changed
    if not replies:
        raise UsageError("name what to set up, such as --vault DIR or an agent (see mem setup --help)")
    changes = [line for reply in replies for line in reply.report]
    answer = [line for reply in replies for line in reply.answer]
    data = {name: value for reply in replies for name, value in reply.data.items()}
    report = changes or ([] if answer else ["nothing to change"])
    return Reply(
        {**data, "changes": changes}, answer=answer, report=report, status=max(reply.status for reply in replies)
    )
