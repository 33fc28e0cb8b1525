"""Copy memories into this repository's .memkit/ folder, for everyone who works on it.

  mem share m-7f3a m-52be
  mem share m-7f3a --undo

Nothing is committed: the notes travel and are reviewed with the code. You keep your own copy, with its
evidence and links, until the team removes the note from the main branch. --dry-run prints what would go.
"""

from argparse import ArgumentParser, Namespace

from ..errors import inform
from ..memory import SHARED, shorten
from ..store.sharing import share, take_back
from ..vault.note import render
from ..workspace import Workspace
from .arguments import ID
from .reply import Reply, changes_reply


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="+", metavar="ID", help=ID)
    parser.add_argument("--undo", action="store_true", help="remove them from .memkit/, and keep them in your vault")


def run(args: Namespace, workspace: Workspace) -> Reply:
    results = (take_back if args.undo else share)(workspace, args.names)
    shared = [result.memory for result in results if result.action == "shared"]
    for memory in (memory for memory in shared if memory.extra):
        inform(f"the other sections of {memory.id} go with it: {shorten(memory.extra, 80)}")
    if not args.dry_run and any(result.action in ("shared", "unshared") for result in results):
        inform(f"commit the change in {SHARED}/ for it to reach the others")
    reply = changes_reply(workspace, results)
    reply.answer = [render(memory) for memory in shared if args.dry_run]
    return reply
