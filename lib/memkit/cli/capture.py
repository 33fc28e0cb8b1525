"""Turn agents' sessions into searchable history and a few memories to review.

  mem-capture
  mem-capture --since 2w --extractor agent
  mem-capture session.jsonl
  mem-capture --docs . --to mempalace
  mem-capture --docs ~/Notes --global

With no PATH it reads the sessions of every client that mem setup knows. Those from before
its first run go into history only, unless --since, --session or a PATH asks for their memories.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ..capture import PER_SESSION
from ..capture.report import CaptureReport
from ..capture.run import capture
from ..errors import UsageError, counted, inform, warn
from ..memory import since_date
from ..state.tally import BYTES_A_TOKEN
from ..workspace import Workspace
from .arguments import fields_of, positive
from .reply import Reply, label, scope_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..capture.docs import DocsRequest

USAGE = "mem-capture [PATH...] [options]"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="a transcript, a database, or a folder of them")
    parser.add_argument("--session", metavar="ID", help="only this session")
    parser.add_argument("--since", metavar="DATE", help="extract from the sessions since then: 2027-01-31, 7d, 2w")
    parser.add_argument("--extractor", metavar="E", help="agent, rules, none, cmd:COMMAND, or an OpenAI-compatible URL")
    parser.add_argument(
        "--max", metavar="N", type=positive, default=PER_SESSION, help="at most N memories a session (default 3)"
    )
    parser.add_argument(
        "--docs", metavar="DIR", action="append", help="put a folder's docs into history; mem maintain keeps them fresh"
    )
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--project", metavar="P", help="the project of those docs (default: the folder's own)")
    scope.add_argument("--global", action="store_true", dest="is_global", help="those docs are for every project")
    scope.add_argument("--remove", action="store_true", help="take those docs out of history, and stop reading them")
    parser.add_argument("--to", choices=["mempalace"], help="also file the sessions or docs in MemPalace")


def cost_of(estimate: list[tuple[int, int]]) -> str:
    tokens = round(sum(size for _, size in estimate) / BYTES_A_TOKEN, -3)
    return f"about {counted(len(estimate), 'model call')} and {tokens:,.0f} tokens"


def _report(found: CaptureReport, args: Namespace, project: str | None) -> list[str]:
    lines = []
    if found.sessions:
        lines.append(f"captured {counted(found.turns, 'turn')} of {counted(found.sessions, 'session')}")
    if found.docs:
        scope = "" if project is None else f" for the project {project}" if project else " for every project"
        lines.append(f"captured {counted(found.docs, 'doc')}{scope}")
    if found.docs_removed:
        lines.append(f"removed {counted(found.docs_removed, 'doc')}")
    lines += [f"{memory.id} {label(memory)} {memory.summary()} ({scope_of(memory)})" for memory in found.memories]
    if found.memories and not args.dry_run:
        lines.append(f"{counted(len(found.memories), 'memory')} to confirm or reject with mem review")
    if found.estimate:
        lines.append(f"learning would take {cost_of(found.estimate)}")
    if found.waiting:
        lines.append(f"{counted(found.waiting, 'session')} left for the extractor")
    return lines


def _docs_request(args: Namespace, workspace: Workspace) -> DocsRequest | None:
    scope = fields_of(args, workspace)
    if not args.docs:
        if "project" in scope or args.remove:
            raise UsageError("--project, --global and --remove go with --docs DIR")
        return None
    from ..capture.docs import DocsRequest

    project = workspace.naming.named(scope["project"]).name if args.project else "" if args.is_global else None
    return DocsRequest(args.docs, project, args.remove)


def run(args: Namespace, workspace: Workspace) -> Reply:
    if any(value is not None and not value.strip() for value in (args.session, *args.paths, *(args.docs or ()))):
        raise UsageError("a PATH, --session or --docs is empty; leave it out to capture every session")
    docs = _docs_request(args, workspace)
    found = capture(
        workspace,
        args.paths,
        session=args.session or "",
        since=since_date(args.since or ""),
        extractor=args.extractor or "",
        limit=args.max,
        docs=docs,
    )
    if found.named == [] and not (found.problems or found.docs_removed):
        inform(f"found no turns of session {args.session}" if args.session else "found no sessions or docs there")
    counts = ("sessions", "turns", "skipped", "docs", "docs_removed", "waiting", "problems")
    data = {name: getattr(found, name) for name in counts}
    data["memories"] = [workspace.as_json(memory) for memory in found.memories]
    report = _report(found, args, docs.project if docs else None)
    if args.to:
        from ..capture.palace import file_in_palace

        data["mempalace"] = wings = file_in_palace(workspace, found)
        report += [f"updated {counted(files, 'file')} in the MemPalace wing {wing}" for wing, files in wings.items()]
        if args.dry_run and (found.sessions or found.docs):
            report.append("what is new would go to MemPalace too")
    for problem in found.problems:
        warn(problem)
    if found.problems:
        return Reply(data, report=report, status=1)
    return Reply(data, report=report or ["nothing new"])
