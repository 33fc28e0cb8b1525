"""Bring in memories from Markdown notes, an agent's instructions or memory, JSON, a Mem0 dump or mem export.

  mem import ~/basic-memory --global
  mem import CLAUDE.md --dry-run
  mem import memories.json
  mem import CLAUDE.md --undo

An instruction file, such as CLAUDE.md, is kept in step from then on. Importing any other source again adds
what is new and archives what it no longer says. What was edited, purged, rejected or archived here stays
so. A project's file speaks only for that project. --dry-run shows each text, category and project. The
status is 1 if some items could not be read; the others are imported all the same.
"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from typing import Any

from ..errors import UsageError, counted, warn
from ..secrets import redact
from ..transfer import sources
from ..transfer.following import import_and_follow, take_back
from ..transfer.importing import ACTIONS, ARCHIVED, IMPORTED, UPDATED
from ..transfer.items import FAILED, SKIPPED, Item
from ..transfer.places import Source
from ..upgrade.changed_origins import convert_import
from ..workspace import Workspace
from .arguments import fields_of, read_input
from .reply import Reply, indented

USAGE = "mem import PATH... [options]"
MAX_LISTED = 5


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a file, a folder of Markdown, or - for stdin")
    about = "one memory a file, one a statement, or JSON (default: by name and content)"
    parser.add_argument("--format", choices=sources.FORMS, help=about)
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--project", metavar="P", help="for a project's files, and for items that name no project")
    scope.add_argument("--global", action="store_true", dest="is_global", help="make those items global")
    parser.add_argument("--tag", metavar="T", action="append", dest="tags", help="add a tag; repeatable")
    parser.add_argument("--pending", action="store_true", help="hold them for mem review")
    parser.add_argument("--undo", action="store_true", help="archive what came from there, until it is imported again")


def _skips(items: list[Item]) -> list[str]:
    """Returns the lines of a few skipped items for each reason, so that a thousand images do not bury one note."""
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


def _preview(item: Item) -> str:
    if not (memory := item.memory):
        return f"{item.action} {item.where}"
    about = [memory.category, memory.project or "global", *memory.paths, memory.status]
    return f"{item.action} [{', '.join(filter(None, about))}] {indented(memory.text)}"


def _result(item: Item) -> dict[str, Any]:
    """Returns an item as JSON. What was skipped may have been purged, so its text is not repeated."""
    memory = item.memory if item.action != SKIPPED else None
    shown = {name: (memory and getattr(memory, name)) or None for name in ("text", "category", "project")}
    return {"source": item.where, "action": item.action, "id": item.id or None, "reason": item.reason or None, **shown}


def _undo(args: Namespace, workspace: Workspace) -> Reply:
    if "-" in args.paths:
        raise UsageError("--undo needs the file or folder that was imported")
    items = take_back(workspace, args.paths)
    for item in (item for item in items if item.action == FAILED):
        warn(f"{item.where} was not taken back: {item.reason}")
    archived = [item for item in items if item.action == ARCHIVED]
    report = [_preview(item) for item in archived if args.dry_run]
    report.append(f"archived {counted(len(archived), 'memory')}; any that you edited, or that another file says, stay")
    data = {ARCHIVED: len(archived), "results": list(map(_result, items))}
    return Reply(data, report=report, status=0 if len(archived) == len(items) else 1)


def run(args: Namespace, workspace: Workspace) -> Reply:
    if not all(path.strip() for path in args.paths):
        raise UsageError("a PATH is empty")
    if args.undo:
        return _undo(args, workspace)
    options, items = {**fields_of(args, workspace), "pending": args.pending, "format": args.format or ""}, list[Item]()
    for path in args.paths:
        if path == "-":
            items += sources.read_file(Source(options=options), read_input(sources.MAX_BYTES), "the input")
        else:
            items += sources.read(workspace, path, options)
    convert_import(items)
    items = import_and_follow(workspace, items)
    for item in items:
        if item.action == FAILED:
            item.reason = redact(item.reason)
            warn(f"{item.where} was not imported: {item.reason}")
    actions = Counter(item.action for item in items)
    scopes = Counter(item.project for item in items if item.action == IMPORTED and item.project is not None)
    report = _skips(items)
    report += [_preview(item) for item in items if args.dry_run and item.action in (IMPORTED, UPDATED, ARCHIVED)]
    report += [
        f"imported {counted(count, 'memory')} " + (f"into project {project}" if project else "as global")
        for project, count in scopes.items()
    ]
    totals = ", ".join(f"{actions[action]:,} {action}" for action in ACTIONS if actions[action])
    report.append(counted(len(items), "item") + (totals and f": {totals}"))
    results = list(map(_result, items))
    data = {"items": len(items), **{action: actions[action] for action in ACTIONS}, "results": results}
    return Reply(data, report=report, status=1 if actions[FAILED] else 0)
