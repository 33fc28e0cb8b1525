"""Link one memory to another, with a wikilink under ## Related.

  mem link m-7f3a m-52be --as builds-on
  mem link m-7f3a m-52be --remove

The link goes in the first note, and mem show lists it on both. With --as supersedes, the second
memory is no longer recalled.
"""

from argparse import ArgumentParser, Namespace

from ..store.links import link
from ..workspace import Workspace
from .arguments import ID
from .reply import Reply


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="A", help=ID)
    parser.add_argument("target", metavar="B", help="the memory that A links to")
    about = "relates-to (the default), builds-on, contradicts, supersedes, or your own words"
    parser.add_argument("--as", metavar="RELATION", dest="relation", help=about)
    parser.add_argument("--remove", action="store_true", help="remove A's links to B; with --as, only that one")


def run(args: Namespace, workspace: Workspace) -> Reply:
    result, relation, target = link(workspace, args.source, args.target, args.relation, remove=args.remove)
    data = {**result.as_json(workspace), "relation": relation or None, "target": target}
    return Reply(data, report=[f"{result.action} {result.memory.id} {relation or 'and'} {target}"])
