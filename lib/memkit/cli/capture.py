"""Turn agents' sessions into searchable history and a few memories to review.

  mem-capture
  mem-capture --since 2w --extractor agent
  mem-capture session.jsonl
  mem-capture --docs . --to mempalace

With no PATH it reads the sessions of opencode, Claude Code, Codex and Gemini CLI. Those from before
its first run go into history only, unless --since, --session or a PATH asks for their memories.
"""

from __future__ import annotations

from ..capture import MAX_CANDIDATES
from ..capture.run import Outcome, capture
from ..errors import UsageError, counted, inform, warn
from ..filters import since_date
from .arguments import positive
from .reply import Reply, label, scope_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from ..workspace import Workspace

USAGE = "mem-capture [PATH...] [options]"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="a transcript, a database, or a folder of them")
    parser.add_argument("--session", metavar="ID", help="only this session")
    parser.add_argument("--since", metavar="DATE", help="extract from the sessions since then: 2027-01-31, 7d, 2w")
    parser.add_argument("--extractor", metavar="E", help="agent, rules, none, cmd:COMMAND, or an OpenAI-compatible URL")
    parser.add_argument(
        "--max", metavar="N", type=positive, default=MAX_CANDIDATES, help="at most N memories a session (default 3)"
    )
    parser.add_argument("--docs", metavar="DIR", action="append", help="put a project's documentation into history")
    parser.add_argument("--to", choices=["mempalace"], help="also file the sessions or docs in MemPalace")


def _report(outcome: Outcome, args: Namespace) -> list[str]:
    lines = []
    if outcome.sessions:
        lines.append(f"captured {counted(outcome.turns, 'turn')} of {counted(outcome.sessions, 'session')}")
    for verb, docs in (("captured", outcome.docs), ("removed", outcome.docs_removed)):
        lines += [f"{verb} {counted(docs, 'doc')}"] if docs else []
    lines += [f"{memory.id} {label(memory)} {memory.summary()} ({scope_of(memory)})" for memory in outcome.memories]
    if outcome.memories and not args.dry_run:
        lines.append(f"{counted(len(outcome.memories), 'memory')} to confirm or reject with mem review")
    if outcome.waiting:
        lines.append(f"{counted(outcome.waiting, 'session')} left for the extractor")
    return lines


def run(args: Namespace, workspace: Workspace) -> Reply:
    if any(value is not None and not value.strip() for value in (args.session, *args.paths, *(args.docs or ()))):
        raise UsageError("a PATH, --session or --docs is empty; leave it out to capture every session")
    outcome = capture(
        workspace,
        args.paths,
        session=args.session or "",
        since=since_date(args.since or ""),
        extractor=args.extractor or "",
        limit=args.max,
        docs=args.docs or (),
    )
    if outcome.named == [] and not (outcome.problems or outcome.docs_removed):
        inform(f"found no turns of session {args.session}" if args.session else "found no sessions or docs there")
    counts = ("sessions", "turns", "skipped", "docs", "docs_removed", "waiting", "problems")
    data = {name: getattr(outcome, name) for name in counts}
    data["memories"] = [workspace.as_json(memory) for memory in outcome.memories]
    report = _report(outcome, args)
    if args.to:
        from ..capture.palace import file_in_palace

        data["mempalace"] = wings = file_in_palace(workspace, outcome)
        report += [f"updated {counted(files, 'file')} in the MemPalace wing {wing}" for wing, files in wings.items()]
        if args.dry_run and (outcome.sessions or outcome.docs):
            report.append("what is new would go to MemPalace too")
    for problem in outcome.problems:
        warn(problem)
    if outcome.problems:
        return Reply(data, report=report, status=1)
    return Reply(data, report=report or ["nothing new"])
