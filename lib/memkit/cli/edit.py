"""Change a memory's fields, or with no flag open its note in $EDITOR.

  mem edit m-7f3a --importance high --tag billing
  mem edit m-7f3a --global
  mem edit m-52be --outcome success

Only the lines that differ are rewritten. The id stays, and so does the file's name.
"""

from __future__ import annotations

import os

from .. import draft
from ..errors import MemkitError, UsageError
from ..memory import content_key, unite
from ..store import Stored, finish, set_status
from ..writer import Transaction
from .arguments import add_fields, fields_of, read_input
from .reply import Reply, changes_reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from ..memory import Memory
    from ..workspace import Workspace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="ID", help="an id, the start of one, or a note's path")
    parser.add_argument("--text", metavar="T", help="the memory itself; - reads it from stdin")
    add_fields(parser)
    parser.add_argument("--untag", metavar="T", action="append", default=[], help="remove a tag; repeatable")
    parser.add_argument("--status", metavar="S", type=str.lower, help="any word; an empty one clears it")
    parser.add_argument("--outcome", choices=("success", "failure"), help="count a run of a procedure")


def _in_editor(workspace: Workspace, name: str) -> Stored:
    import subprocess

    workspace.index.refresh()
    memory = workspace.find(name)
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not editor:
        raise UsageError("give a flag for what to change, or set EDITOR")
    if not memory.path or workspace.index.outage:
        cause = workspace.index.outage or "it is staged"
        raise MemkitError(f"the note of {memory.id} is out of reach, but flags can change it: {cause}")
    if not workspace.dry_run:
        if status := subprocess.call(["/bin/sh", "-c", f'{editor} "$1"', "sh", workspace.vault.absolute(memory.path)]):
            raise MemkitError(f"{editor} ended with status {status}")
        with Transaction(workspace) as transaction:
            transaction.index.reread([memory.path])
            edited = workspace.find(memory.path)
            transaction.mirror_later([memory, edited])
        if vars(edited) != vars(memory):
            return Stored(edited, "updated")
    return Stored(memory, "unchanged")


def _edited(transaction: Transaction, memory: Memory, args: Namespace) -> Memory:
    given = {**fields_of(args, transaction.workspace), "text": args.text}
    fields = draft.checked(given)
    if transaction.workspace.settings.is_on("MEM_PENDING") and (
        args.status is not None or (args.text and memory.recallable)
    ):
        raise MemkitError(f"MEM_PENDING is on, so propose the change with mem-store --supersedes {memory.id}")
    if "project" in given:
        fields["project"] = draft.clean(transaction.workspace.project(given["project"]).name) if args.project else ""
    if args.kind == "":
        fields["kind"] = ""
    unwanted = {draft.tag(tag).casefold() for tag in args.untag}
    fields["tags"] = tuple(tag for tag in unite(memory.tags, fields.get("tags", ())) if tag.casefold() not in unwanted)
    if fields.get("title") == "":
        fields["title"] = draft.title_of(fields.get("text", memory.text))
    elif "text" in fields:
        fields.setdefault("title", draft.title_after(memory, fields["text"]))
    if "text" in fields or "project" in fields:
        twin = transaction.with_key(
            [content_key(fields.get("project", memory.project), fields.get("text", memory.text))]
        )
        if twin and twin.id != memory.id and twin.recallable:
            raise MemkitError(f"{twin.id} already says that; mem merge {twin.id} {memory.id} joins the two")
    memory = transaction.update(memory, **fields)
    return (
        memory
        if args.status is None
        else set_status(transaction, memory, draft.checked({"status": args.status})["status"])
    )


def run(args: Namespace, workspace: Workspace) -> Reply:
    if not (fields_of(args, workspace) or args.untag or args.outcome) and args.text is None and args.status is None:
        return changes_reply(workspace, [_in_editor(workspace, args.name)])
    if args.text == "-":
        args.text = read_input(4 * draft.MAX_TEXT)
    with Transaction(workspace) as transaction:
        memory = workspace.find(args.name)
        edited = _edited(transaction, memory, args)
        if args.outcome and edited.kind != "procedure":
            raise UsageError(f"{memory.id} is not a procedure; add --kind procedure to make it one")
    if args.outcome:
        workspace.usage.record_outcome(memory.id, success=args.outcome == "success")
    result = Stored(edited, "unchanged" if edited is memory and not args.outcome else "updated")
    return changes_reply(workspace, finish(transaction, [result]))
