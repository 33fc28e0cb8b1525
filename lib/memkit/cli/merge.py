"""Merge memories that say the same into one.

  mem merge m-7f3a m-52be
  mem merge m-7f3a m-52be --text 'Billing uses PostgreSQL 16, for transactional DDL'

KEEP gains the others' content, tags, cues and links, and the highest importance. Links to them are
redirected, and they are archived. All must belong to one project, or all be global.
"""

from argparse import ArgumentParser, Namespace

from ..store.merge import merge
from ..workspace import Workspace
from .arguments import ID, text_of
from .reply import Reply, changes_reply


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("keep", metavar="KEEP", help=ID)
    parser.add_argument("absorb", metavar="ABSORB", nargs="+", help="the memories that go into it")
    parser.add_argument("--text", metavar="T", help="your wording, in place of the joined texts; - reads stdin")


def run(args: Namespace, workspace: Workspace) -> Reply:
    reply = changes_reply(workspace, merge(workspace, args.keep, args.absorb, text_of(args)))
    reply.data = {**reply.data["results"][0], **reply.data}
    return reply
