"""Asks the user before set-up does what they may not want."""

from __future__ import annotations

import sys
from argparse import Namespace


def agrees(question: str, args: Namespace) -> bool | None:
    """Returns the user's answer, or None if there is nobody to ask. A dry run shows what a yes would do."""
    if args.yes or not sys.stdin.isatty():
        return args.yes or None
    if args.dry_run:
        return True
    print(f"{question} [Y/n] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    return bool(answer) and answer.strip().lower() in ("", "y", "yes")
