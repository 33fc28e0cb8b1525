"""Store a memory as a note in the vault.

  mem-store 'Billing uses PostgreSQL, not MySQL' --category decision --cues 'database schema sql migration'
  mem-store 'Billing moved to CockroachDB' --supersedes m-7f3a
  mem-store --jsonl memories.jsonl

With no --category, one is picked from the wording. With neither --project nor --global, a preference
is global and the rest belongs to the current project. Storing the same text again adds only new
cues and tags.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ..errors import MemkitError, UsageError, counted, inform, progress, warn
from ..files import decode, parse_json
from ..memory import FIELDS, shorten
from ..secrets import REDACTED, redact
from ..store.add import BATCH, FEW, PROCEDURE_PARTS, Request, store_each
from ..store.draft import MAX_LINE, within
from ..store.results import Stored
from ..workspace import Workspace
from .arguments import add_fields, fields_of, text_of
from .reply import Reply, listed, scope_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


USAGE = "mem-store [TEXT | - | --jsonl FILE] [options]"
MAX_LINE_BYTES = 2 << 20
MAX_HINTS = 5
KEYS = {"tag": "tags", "error": "errors", "command": "commands", "builds-on": "builds_on"}  # flags that serve as keys


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="?", metavar="TEXT", help="the memory; - reads it from stdin")
    parser.add_argument("--jsonl", metavar="FILE", help="one JSON object a line (- for stdin); flags give the defaults")
    add_fields(parser)
    parser.add_argument("--supersedes", metavar="ID", help="the memory that this one replaces")
    parser.add_argument("--builds-on", metavar="ID", action="append", help="link it to this memory; repeatable")
    parser.add_argument("--pending", action="store_true", help="hold it for mem review")
    for name in PROCEDURE_PARTS:
        about = "of a procedure; repeatable, in order"
        parser.add_argument(f"--{name[:-1]}", metavar="T", action="append", dest=name, help=about)
    parser.add_argument("--episode", action="store_true", help="also log a dated episode, with the repository's state")


def _request(line: bytes, defaults: dict[str, Any], workspace: Workspace, unknown: set[str]) -> Request | None:
    if len(line) > MAX_LINE_BYTES:
        raise MemkitError(f"it is longer than the limit of {MAX_LINE_BYTES:,} bytes")
    if not (text := decode(line, "it").strip()):
        return None
    if text[0] != "{":
        raise MemkitError("it is not a JSON object; mem import takes a JSON list")
    given = parse_json(text, "it")
    given = {KEYS.get(key, key): value for key, value in given.items() if value is not None or key == "project"}
    if given.pop("global", False) is True:
        given["project"] = None
    elif isinstance(given.get("project"), str) and given["project"].strip():
        given["project"] = workspace.naming.in_full(within("project", given["project"], MAX_LINE))
    given.pop("id", None)  # another tool's
    unknown.update(given.keys() - {*FIELDS, *PROCEDURE_PARTS, "builds_on", "pending"})
    return Request(workspace, {**defaults, **given})


def _read_jsonl(source: str, defaults: dict[str, Any], workspace: Workspace) -> list[Request]:
    """Returns the request of each line, so that all are checked before any is stored."""
    requests = []
    unknown: set[str] = set()
    with open(0 if source == "-" else source, "rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES + 1), b""), 1):
            try:
                if request := _request(line, defaults, workspace, unknown):
                    requests.append(request)
            except MemkitError as error:
                where = "the input" if source == "-" else source
                raise MemkitError(f"{where} line {number}: {error}; nothing was stored") from None
    if unknown:
        warn(f"passing over keys that a memory does not have: {shorten(redact(', '.join(sorted(unknown))), 200)}")
    return requests


def _embed(workspace: Workspace) -> None:
    from ..recall.embedding import embed_missing

    try:
        embed_missing(workspace)
    except MemkitError as error:
        warn(f"the new memories are not embedded yet: {error}; mem sync will do it")


def _report(result: Stored, workspace: Workspace) -> str:
    memory = result.memory
    if result.action == "skipped":
        return f"skipped {memory.id}, which was {memory.status}"
    category = memory.category + (" by its wording" if result.guessed else "")
    facts = (category, scope_of(memory), memory.status, result.superseded and f"supersedes {result.superseded}")
    return f"{result.action} {memory.id} ({listed(*facts)}) {workspace.path_of(memory) or ''}".rstrip()


def _awaits_user(result: Stored) -> str:
    """Returns a line that tells an agent which part of its request needs the user's confirmation, or ""."""
    memory = result.memory
    changes = [memory.wish and f"becomes {memory.wish}", memory.supersedes and f"replaces {memory.supersedes}"]
    if not any(changes):
        return ""
    how = f"once the user confirms it (mem review --confirm {memory.id}), or capture finds their own words for it"
    return f"{memory.id} is stored for this project, and {' and '.join(filter(None, changes))} {how}"


def run(args: Namespace, workspace: Workspace) -> Reply:
    if (args.text is None) == (args.jsonl is None) or args.jsonl == "":
        raise UsageError("give the memory's text, - for stdin, or --jsonl FILE, and only one of them")
    given = {
        **fields_of(args, workspace),
        **{name: getattr(args, name) for name in ("supersedes", "builds_on", "pending", *PROCEDURE_PARTS)},
    }
    if args.jsonl is None:
        requests = [Request(workspace, {**given, "text": text_of(args)})]
    else:
        requests = _read_jsonl(args.jsonl, given, workspace)
    results, hints = [], 0
    for result in store_each(workspace, requests, find_similar=args.json or not args.quiet):
        results.append(result)
        if workspace.by_agent and (remark := _awaits_user(result)):
            inform(remark)
        if result.similar and (hints := hints + 1) <= MAX_HINTS:
            other = result.similar[0]
            fix = f"to replace that one, add --supersedes {other.id}"
            inform(f"{result.memory.id} is similar to {other.id} ({other.summary(80)}); {fix}")
        if len(results) % BATCH == 0 or len(results) == len(requests):
            progress("storing", len(results), len(requests))
    if redacted := sum(REDACTED in result.memory.text for result in results):
        inform(f"{REDACTED} stands for a secret in {counted(redacted, 'memory')}")
    if len(requests) > FEW and workspace.settings.get("MEM_EMBED_URL"):  # a few are embedded by the next recall
        _embed(workspace)
    each = (result.as_json(workspace) for result in results)
    data: dict[str, Any] = next(each) if args.json and not args.jsonl else {"results": each}
    report = [_report(result, workspace) for result in results]
    if args.episode:
        from ..upkeep.episodes import log_stored

        data["episode"] = log_stored(workspace, [result.memory for result in results])
        report += [f"episode {data['episode']}"] if data["episode"] else []
    return Reply(data, report=report)
