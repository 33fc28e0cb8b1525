"""Link one memory to another, with a wikilink under ## Related.

  mem link m-7f3a m-52be --as builds-on
  mem link m-7f3a m-52be --remove

The link goes in the first note, and mem show lists it on both. With --as supersedes, the second
memory is no longer recalled.
"""

from __future__ import annotations

from ..errors import MemkitError
from ..store import SUPERSEDES, Stored, finish, supersede
from ..upkeep.links import RELATES_TO, add_link, checked_relation, remove_link
from ..writer import Transaction
from .reply import Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from ..workspace import Workspace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="A", help="an id, the start of one, or a note's path")
    parser.add_argument("target", metavar="B", help="the memory that A links to")
    parser.add_argument(
        "--as",
        metavar="RELATION",
        dest="relation",
        help="relates-to (the default), builds-on, contradicts, supersedes, or your own words",
    )
    parser.add_argument("--remove", action="store_true", help="remove A's links to B; with --as, only that one")


def run(args: Namespace, workspace: Workspace) -> Reply:
    relation = ("" if args.remove else RELATES_TO) if args.relation is None else checked_relation(args.relation)
    with Transaction(workspace) as transaction:
        source, target = workspace.find(args.source), workspace.find(args.target)
        if args.remove:
            changed = remove_link(transaction, source, target, relation) is not source
        else:
            changed = add_link(transaction, source, target, relation) is not source
            if relation == SUPERSEDES and target.status != "superseded":
                if not source.recallable:
                    raise MemkitError(f"{source.id} is {source.status}, so neither would be recalled")
                changed = bool(supersede(transaction, target, transaction.changed.get(source.id, source)))
    action = "unchanged" if not changed else "unlinked" if args.remove else "linked"
    (result,) = finish(transaction, [Stored(source, action)])
    data = {**result.as_json(workspace), "relation": relation or None, "target": target.id}
    return Reply(data, report=[f"{result.action} {source.id} {relation or 'and'} {target.id}"])
