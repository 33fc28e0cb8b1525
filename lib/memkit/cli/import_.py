"""Bring in memories from Markdown notes, a list of bullets, JSON, a Mem0 dump or mem export.

  mem import ~/basic-memory --global
  mem import CLAUDE.md --dry-run
  mem import memories.json

A second import changes nothing, and what was purged, rejected or archived here stays so. Every item is
accounted for. The status is 1 if some could not be read; the others are imported all the same.
"""

from argparse import ArgumentParser, Namespace
from collections import Counter

from ..errors import UsageError, counted, warn
from ..secrets import redact
from ..transfer import sources
from ..transfer.importing import ACTIONS, IMPORTED, import_items
from ..transfer.items import FAILED, SKIPPED, Item
from ..workspace import Workspace
from .arguments import fields_of, read_input
from .reply import Reply

USAGE = "mem import PATH... [options]"
MAX_LISTED = 5


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a file, a folder of Markdown, or - for stdin")
    parser.add_argument(
        "--format",
        choices=sources.FORMS,
        help="one memory a file, one a bullet, or JSON (default: by name and content)",
    )
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--project", metavar="P", help="for the items that name no project")
    scope.add_argument("--global", action="store_true", dest="is_global", help="make those items global")
    parser.add_argument("--tag", metavar="T", action="append", dest="tags", help="add a tag; repeatable")
    parser.add_argument("--pending", action="store_true", help="hold them for mem review")


def _skips(items: list[Item]) -> list[str]:
    """A few of each reason, so that a thousand images do not bury one note."""
    by_reason: dict[str, list[Item]] = {}
    for item in items:
        if item.action == SKIPPED:
            by_reason.setdefault(item.reason, []).append(item)
    lines = []
    for reason, group in by_reason.items():
        lines += [f"skipped {item.where}: {reason}" for item in group[:MAX_LISTED]]
        if len(group) > MAX_LISTED:
            lines.append(f"skipped {len(group) - MAX_LISTED:,} more for that reason; --json lists them")
    return lines


def run(args: Namespace, workspace: Workspace) -> Reply:
    if not all(path.strip() for path in args.paths):
        raise UsageError("a PATH is empty")
    defaults, items = {**fields_of(args, workspace), "pending": args.pending}, list[Item]()
    for path in args.paths:
        if path == "-":
            items += sources.read_string(read_input(sources.MAX_BYTES), "the input", args.format or "")
        else:
            items += sources.read(workspace, path, args.format or "")
    import_items(workspace, items, defaults)
    for item in items:
        if item.action == FAILED:
            item.reason = redact(item.reason)
            warn(f"{item.where} was not imported: {item.reason}")
    actions = Counter(item.action for item in items)
    scopes = Counter(item.project for item in items if item.action == IMPORTED and item.project is not None)
    report = _skips(items)
    report += [
        f"imported {counted(count, 'memory')} " + (f"into project {project}" if project else "as global")
        for project, count in scopes.items()
    ]
    totals = ", ".join(f"{actions[action]:,} {action}" for action in ACTIONS if actions[action])
    report.append(counted(len(items), "item") + (totals and f": {totals}"))
    results = [
        {"source": item.where, "action": item.action, "id": item.id or None, "reason": item.reason or None}
        for item in items
    ]
    data = {"items": len(items), **{action: actions[action] for action in ACTIONS}, "results": results}
    return Reply(data, report=report, status=1 if actions[FAILED] else 0)
