"""Turns a command line into a verb's arguments."""

from __future__ import annotations

import argparse
from types import ModuleType

from .. import VERSION
from ..errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn


TEXT_MARK = "\0"  # put before text that starts with a dash; no real argument can hold it


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        hint = "; put text in quotes, and after -- if it looks like a flag" if "unrecognized" in message else ""
        raise UsageError(f"{message.replace(TEXT_MARK, '')}{hint} (see {self.prog} --help)")


def _description(verb: ModuleType) -> str:
    """Returns a verb's help from its docstring, which is a summary, then examples, then any prose."""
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
    """Says whether this is text that argparse would take for a flag, such as `-rf`, `- a bullet` or `--- a/file`."""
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
