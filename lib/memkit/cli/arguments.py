"""Parsing the command line, and the flags that several verbs share."""

from __future__ import annotations

import argparse
import sys
from types import ModuleType

from .. import VERSION
from ..errors import MemkitError, UsageError
from ..files import decode
from ..index.filters import Filters
from ..memory import CATEGORIES, FIELDS, LIST, category_of, since_date
from ..workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn


TEXT_MARK = "\0"  # put before text that starts with a dash; no real argument can hold it


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        hint = "; put text in quotes, and after -- if it looks like a flag" if "unrecognized" in message else ""
        raise UsageError(f"{message.replace(TEXT_MARK, '')}{hint} (see {self.prog} --help)")


def _description(verb: ModuleType) -> str:
    """A verb's docstring is a summary, then examples, then any prose."""
    summary, examples, *prose = (verb.__doc__ or "").strip().split("\n\n")
    return "\n\n".join([summary, "\n".join("  " + line.strip() for line in examples.split("\n")), *prose])


def build(program: str, verb: ModuleType) -> Parser:
    def formatter(prog: str) -> argparse.HelpFormatter:
        # A fixed width, since asking the terminal imports shutil and with it three compression libraries.
        return argparse.RawDescriptionHelpFormatter(prog, max_help_position=28, width=100)

    parser = Parser(
        program, getattr(verb, "USAGE", None), _description(verb), formatter_class=formatter, allow_abbrev=False
    )
    if hasattr(verb, "add_arguments"):
        verb.add_arguments(parser)
    parser.add_argument("--dry-run", action="store_true", help="say what would happen, and change nothing")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--quiet", action="store_true", help="print only what was asked for, and problems")
    parser.add_argument("--version", action="version", version=f"memkit {VERSION}", help="print the version")
    return parser


def _is_text(argument: str) -> bool:
    """True for `-rf`, `- a bullet` and `--- a/file`, which argparse would take for flags."""
    if argument.startswith("--"):
        name = argument[2:].partition("=")[0]
        return argument != "--" and not (name[:1].isalpha() and name.replace("-", "").isalnum())
    return argument.startswith("-") and len(argument) > 2 and not argument[1:].isdigit()


def parse(program: str, verb: ModuleType, arguments: list[str]) -> argparse.Namespace:
    def unmarked(value: Any) -> Any:
        if isinstance(value, list):
            return [unmarked(item) for item in value]
        return value.removeprefix(TEXT_MARK) if isinstance(value, str) else value

    parser = build(program, verb)
    args, rest = parser.parse_known_args([TEXT_MARK + item if _is_text(item) else item for item in arguments])
    listed = getattr(args, "query", None) or getattr(args, "names", None)
    if listed and not any(item.startswith("-") for item in rest):
        listed += rest  # words on both sides of a flag
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return argparse.Namespace(**{name: unmarked(value) for name, value in vars(args).items()})


def positive(text: str) -> int:
    if not (text.isascii() and text.isdigit() and 0 < int(text[:10]) < 10**9):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def read_input(limit: int) -> str:
    data = sys.stdin.buffer.read(limit + 1)
    if len(data) > limit:
        raise MemkitError(f"the input is larger than the limit of {limit:,} bytes")
    return decode(data, "the input")


def add_filters(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--category", metavar="C", type=category_of, choices=CATEGORIES, help=", ".join(CATEGORIES))
    parser.add_argument("--tag", metavar="T", action="append", help="only with this tag or one under it; repeatable")
    parser.add_argument("--since", metavar="DATE", help="only from this day on: 2027-01-31, 7d, 2w, today, yesterday")
    add_projects(parser)


def add_projects(parser: argparse.ArgumentParser) -> None:
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--project", metavar="P", help="this project, in place of the current one")
    scope.add_argument("--all-projects", action="store_true", help="every project")


def filters_of(args: argparse.Namespace, workspace: Workspace, *, own: bool = False) -> Filters:
    """With `own`, a repository leaves out the projects that it only sees."""
    scope = workspace.projects.own_scope if own else workspace.projects.scope
    projects = None if args.all_projects else scope(args.project)
    category, tags, since = (getattr(args, name, None) for name in ("category", "tag", "since"))
    return Filters(projects, category=category or "", tags=tags or (), since=since_date(since or ""))


def add_fields(parser: argparse.ArgumentParser) -> None:
    """The flags that mem-store and mem edit share."""
    for name, field in FIELDS.items():
        if field.flag:
            flag, value, about = field.flag
            parser.add_argument(
                flag, metavar=value, dest=name, action="append" if field.form == LIST else "store", help=about
            )
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--project", metavar="P", help="an origin, a folder or a name")
    scope.add_argument("--global", action="store_true", dest="is_global", help="for every project")


def fields_of(args: argparse.Namespace, workspace: Workspace) -> dict[str, Any]:
    names = [*(name for name, field in FIELDS.items() if field.flag), "project"]
    fields = {name: value for name in names if (value := getattr(args, name, None)) is not None}
    if not fields.get("project", "given").strip():
        raise UsageError("--project is empty; use --global for no project")
    if args.project:
        fields["project"] = workspace.projects.in_full(args.project)
    return {**fields, "project": None} if args.is_global else fields
