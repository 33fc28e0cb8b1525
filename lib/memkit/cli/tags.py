"""List tags, find those that go together, or suggest some for a memory.

  mem tags list
  mem tags related billing
  mem tags suggest m-7f3a

In a repository it covers that project and global memories. mem edit ID --tag T adds a tag.
"""

from argparse import ArgumentParser, Namespace

from ..errors import UsageError
from ..store import draft
from ..upkeep import tags
from ..upkeep.collection import tag_counts
from ..workspace import Workspace
from .arguments import positive
from .reply import Reply, screenful
from .scope import add_scope, collection_of, projects_of

USAGE = "mem tags [list | related TAG | suggest ID] [options]"
SUGGESTIONS = 5


def add_arguments(parser: ArgumentParser) -> None:
    actions = ("list", "related", "suggest")
    parser.add_argument("action", nargs="?", choices=actions, default="list", help="list by default")
    parser.add_argument("name", nargs="?", metavar="TAG|ID", help="the tag, or the memory")
    add_scope(parser)
    parser.add_argument("--limit", metavar="N", type=positive, help=f"at most N (default {SUGGESTIONS} suggestions)")


def run(args: Namespace, workspace: Workspace) -> Reply:
    if (args.action == "list") != (args.name is None):
        raise UsageError("write mem tags list, mem tags related TAG, or mem tags suggest ID")
    projects = projects_of(args, workspace)
    if args.action == "list":
        counts = tag_counts(collection_of(workspace, projects, tags.NEEDED).memories)[: args.limit]
        data = [{"tag": tag, "count": count} for tag, count in counts]
        return Reply({"results": data}, answer=screenful((f"{count:>6}  {tag}" for tag, count in counts), args))
    if args.action == "related":
        if not (wanted := draft.tag(args.name).lower()):
            raise UsageError("the tag is empty")
        rows = tags.related(collection_of(workspace, projects, tags.NEEDED), wanted)[: args.limit]
        data = [{"tag": tag, "count": count, "score": round(score, 3)} for tag, count, score in rows]
        return Reply({"results": data}, answer=[f"{count:>6}  {score:.2f}  {tag}" for tag, count, score in rows])
    memory = workspace.find(args.name)
    if memory.project and args.project is None and not args.all_projects:
        projects = (memory.project, *workspace.naming.named(memory.project).names)
    scores = tags.suggested(collection_of(workspace, projects, tags.NEEDED), memory)[: args.limit or SUGGESTIONS]
    data = [{"tag": tag, "score": score} for tag, score in scores]
    return Reply({"id": memory.id, "results": data}, answer=[f"{score:.2f}  {tag}" for tag, score in scores])
