"""Change a memory's fields, or with no flag open its note in $EDITOR.

  mem edit m-7f3a --importance high --tag billing
  mem edit m-7f3a --global
  mem edit m-7f3a --status muted
  mem edit m-52be --outcome success

Tags and triggers are added to those that it has. An empty value clears: --path '' --path src/ replaces.
Only the lines that differ are rewritten. The id stays, and so does the file's name.
A muted memory is still found by a search, but is never injected.
"""

import os
import subprocess
from argparse import ArgumentParser, Namespace
from functools import partial

from ..errors import MemkitError, UsageError
from ..store.edit import edit, edit_by_hand
from ..workspace import Workspace
from .arguments import ID, add_fields, fields_of, text_of
from .reply import Reply, changes_reply


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="ID", help=ID)
    parser.add_argument("--text", metavar="T", help="the memory itself; - reads it from stdin")
    add_fields(parser)
    parser.add_argument("--untag", metavar="T", action="append", default=[], help="remove a tag; repeatable")
    parser.add_argument("--status", metavar="S", type=str.lower, help="muted, any word of yours, or empty")
    parser.add_argument("--outcome", choices=("success", "failure"), help="count a run of a procedure")


def _open_editor(editor: str, path: str) -> None:
    if status := subprocess.call(["/bin/sh", "-c", f'{editor} "$1"', "sh", path]):
        raise MemkitError(f"{editor} ended with status {status}")


def run(args: Namespace, workspace: Workspace) -> Reply:
    changes = {**fields_of(args, workspace), "text": text_of(args), "status": args.status}
    given = {name: value for name, value in changes.items() if value is not None or name == "project"}
    if given or args.untag or args.outcome:
        worked = args.outcome and args.outcome == "success"
        return changes_reply(workspace, [edit(workspace, args.name, given, args.untag, worked)])
    if not (editor := os.environ.get("VISUAL") or os.environ.get("EDITOR")):
        raise UsageError("give a flag for what to change, or set EDITOR")
    return changes_reply(workspace, [edit_by_hand(workspace, args.name, partial(_open_editor, editor))])
