"""Declares and reads the flags that several verbs share."""

from __future__ import annotations

import sys

from ..errors import MemkitError, UsageError
from ..files import decode
from ..index.filters import Filters
from ..memory import CATEGORIES, FIELDS, LIST, category_of, since_date
from ..workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from typing import Any


ID = "an id, the start of one, or a note's path"  # the help of an argument that names a memory


def positive(text: str) -> int:
    if not (text.isascii() and text.isdigit() and 0 < int(text[:10]) < 10**9):
        from argparse import ArgumentTypeError

        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def read_input(limit: int) -> str:
    data = sys.stdin.buffer.read(limit + 1)
    if len(data) > limit:
        raise MemkitError(f"the input is larger than the limit of {limit:,} bytes")
    return decode(data, "the input")


def text_of(args: Namespace) -> str | None:
    """Returns the memory's text that was given, which for - is on stdin."""
    from ..store.draft import MAX_TEXT

    return read_input(4 * MAX_TEXT) if args.text == "-" else args.text


def add_filters(parser: ArgumentParser) -> None:
    parser.add_argument("--category", metavar="C", type=category_of, choices=CATEGORIES, help=", ".join(CATEGORIES))
    about = "only with this tag or one under it; repeatable"
    parser.add_argument("--tag", metavar="T", action="append", dest="tags", help=about)
    add_since(parser)
    add_projects(parser)


def add_since(parser: ArgumentParser) -> None:
    parser.add_argument("--since", metavar="DATE", help="only from this day on: 2027-01-31, 7d, 2w, today, yesterday")


def add_projects(parser: ArgumentParser) -> None:
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--project", metavar="P", help="this project, in place of the current one")
    scope.add_argument("--all-projects", action="store_true", help="every project")


def filters_of(args: Namespace, workspace: Workspace, *, own: bool = False) -> Filters:
    """Returns the filters that the flags give. With `own`, the other projects that this one sees are left out."""
    project = None if args.all_projects else workspace.project(args.project)
    projects = (project.of_sessions if own else project.scope) if project else None
    category, tags, since = (getattr(args, name, None) for name in ("category", "tags", "since"))
    return Filters(projects, category=category or "", tags=tags or (), since=since_date(since or ""))


def add_fields(parser: ArgumentParser) -> None:
    """Adds the flags that mem-store and mem edit share."""
    for name, field in FIELDS.items():
        if field.flag:
            flag, value, about = field.flag
            action = "append" if field.form == LIST else "store"
            parser.add_argument(flag, metavar=value, dest=name, action=action, help=about)
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--project", metavar="P", help="an origin, a folder or a name")
    scope.add_argument("--global", action="store_true", dest="is_global", help="for every project")


def fields_of(args: Namespace, workspace: Workspace) -> dict[str, Any]:
    names = [*(name for name, field in FIELDS.items() if field.flag), "project"]
    fields = {name: value for name in names if (value := getattr(args, name, None)) is not None}
    if not fields.get("project", "given").strip():
        raise UsageError("--project is empty; use --global for no project")
    if args.project:
        fields["project"] = workspace.naming.in_full(args.project)
    return {**fields, "project": None} if args.is_global else fields
