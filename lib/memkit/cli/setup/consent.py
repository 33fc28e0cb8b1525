"""Asks the user before set-up does what they may not want."""

from __future__ import annotations

import sys
from argparse import Namespace


def is_asked(args: Namespace) -> bool:
    return sys.stdin.isatty() and not (args.yes or args.dry_run)


def agrees(question: str, args: Namespace, *, by_default: bool = True) -> bool | None:
    """Returns the user's answer, or None if there is nobody to ask. A dry run shows what a yes would do."""
    if not is_asked(args):
        return args.yes or sys.stdin.isatty() or None
    print(f"{question} [{'Y/n' if by_default else 'y/N'}] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    return bool(answer) and answer.strip().lower() in ("y", "yes", "" if by_default else "y")
