"""Archive memories so that they are not recalled, or erase them for good.

  mem forget m-7f3a
  mem forget m-7f3a --purge
  mem forget --session 612f5256

mem restore undoes archiving. A purge erases the text from every place where memkit wrote it, and
leaves a tombstone so that capture, import and sync do not bring it back.
"""

from argparse import ArgumentParser, Namespace

from ..errors import UsageError, counted, inform
from ..store.purge import out_of_reach, purge, purge_session
from ..store.sharing import check_may_purge
from ..store.status import change_statuses
from ..workspace import Workspace
from .arguments import ID
from .reply import Reply, changes_reply


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="ID", help=ID)
    parser.add_argument("--purge", action="store_true", help="erase, with no way back")
    parser.add_argument("--session", metavar="ID", help="erase a captured session, and its memories that await review")


def run(args: Namespace, workspace: Workspace) -> Reply:
    if bool(args.names) == bool(args.session):
        raise UsageError("name the memories to forget, or give --session ID, but not both")
    if not (args.purge or args.session):
        return changes_reply(workspace, change_statuses(workspace, args.names, "archived"))
    check_may_purge(workspace, args.names)
    session, results = purge_session(workspace, args.session) if args.session else ("", purge(workspace, args.names))
    reply, left = changes_reply(workspace, results), out_of_reach(workspace, results)
    if session:
        left.append("the session on your other machines, until you run this there too")
        erased = f"erased session {session} and {counted(len(results), 'memory')} that awaited review"
        reply.data["session"], reply.report = session, [erased, *reply.report]
    reply.data["not_erased"] = left
    inform("memkit cannot erase " + "; ".join(left))
    return reply
