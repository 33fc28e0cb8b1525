"""Store a memory as a note in the vault.

  mem-store 'Billing uses PostgreSQL, not MySQL' --category decision --cues 'database schema sql migration'
  mem-store 'Billing moved to CockroachDB' --supersedes m-7f3a
  mem-store --jsonl memories.jsonl

With no --category, one is picked from the wording. With neither --project nor --global, a preference
is global and the rest belongs to the current repository. Storing the same text again adds only new
cues and tags.
"""

from __future__ import annotations

import os

from ..draft import MAX_TEXT
from ..errors import MemkitError, UsageError, counted, inform
from ..files import parse_json, read_text
from ..store import PROCEDURE_PARTS, Request, Stored, store
from .arguments import add_fields, fields_of, read_input
from .reply import Reply, scope_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from typing import Any

    from ..workspace import Workspace

USAGE = "mem-store [TEXT | - | --jsonl FILE] [options]"
MAX_JSONL_BYTES = 64 << 20


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="?", metavar="TEXT", help="the memory; - reads it from stdin")
    parser.add_argument("--jsonl", metavar="FILE", help="one JSON object a line (- for stdin); flags give the defaults")
    add_fields(parser)
    parser.add_argument("--supersedes", metavar="ID", help="the memory that this one replaces")
    parser.add_argument("--builds-on", metavar="ID", action="append", help="link it to this memory; repeatable")
    parser.add_argument("--pending", action="store_true", help="hold it for mem review")
    for name in PROCEDURE_PARTS:
        parser.add_argument(
            f"--{name[:-1]}", metavar="T", action="append", dest=name, help="of a procedure; repeatable, in order"
        )
    parser.add_argument("--episode", action="store_true", help="also log a dated episode, with the repository's state")


def _requests(source: str, defaults: dict[str, Any], workspace: Workspace) -> list[Request]:
    if source != "-" and not os.path.exists(source):
        raise MemkitError(f"{source}: no such file")
    text = read_input(MAX_JSONL_BYTES) if source == "-" else read_text(source, MAX_JSONL_BYTES)
    requests = []
    for number, line in enumerate(text.replace("\r", "\n" * ("\n" not in text)).split("\n"), 1):
        if line := line.strip().lstrip("\ufeff"):
            where = f"{'the input' if source == '-' else source} line {number}"
            try:
                given = parse_json(line, "it")
                if not isinstance(given, dict):
                    raise MemkitError("it is not a JSON object; mem import takes a JSON list")
                given = {
                    key: value
                    for key, value in given.items()
                    if key != "id" and (value is not None or key == "project")
                }
                requests.append(Request(workspace, {**defaults, **given}))
            except MemkitError as error:
                raise MemkitError(f"{where}: {error}; nothing was stored") from None
    return requests


def _report(result: Stored, workspace: Workspace) -> str:
    memory = result.memory
    if result.action == "skipped":
        return f"skipped {memory.id}, which was {memory.status}"
    facts = (memory.category + " by its wording" * result.guessed, scope_of(memory), memory.status)
    return f"{result.action} {memory.id} ({', '.join(filter(None, facts))}) {workspace.path_of(memory) or ''}".rstrip()


def run(args: Namespace, workspace: Workspace) -> Reply:
    if (args.text is None) == (args.jsonl is None):
        raise UsageError("give the memory's text, - for stdin, or --jsonl FILE, and only one of them")
    given = {
        **fields_of(args),
        **{name: getattr(args, name) for name in ("supersedes", "builds_on", "pending", *PROCEDURE_PARTS)},
    }
    if args.jsonl is None:
        requests = [Request(workspace, {**given, "text": read_input(4 * MAX_TEXT) if args.text == "-" else args.text})]
    else:
        requests = _requests(args.jsonl, given, workspace)
    results = store(workspace, requests, find_similar=args.json or not args.quiet)
    data = [result.as_json(workspace) for result in results] if args.json else [{}]
    if redacted := sum(request.redacted for request in requests):
        inform(f"replaced a secret in {counted(redacted, 'memory')}")
    for result in [result for result in results if result.similar][:5]:
        other = result.similar[0]
        fix = f"to replace that one, add --supersedes {other.id}"
        inform(f"{result.memory.id} is similar to {other.id} ({other.summary(80)}); {fix}")
    reply = Reply(
        {"results": data} if args.jsonl else data[0], report=[_report(result, workspace) for result in results]
    )
    if args.episode:
        from ..upkeep.episodes import log_stored

        path = log_stored(workspace, [result.memory for result in results])
        reply.data["episode"] = path
        reply.report = [*reply.report, *([f"episode {path}"] if path else [])]
    return reply
