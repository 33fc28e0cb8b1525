"""Look over what is new since the last reflection, and print what needs judgement.

  mem reflect
  mem reflect --everything --all-projects

Your extractor's model judges memories that are alike; its verdicts are proposals for mem
review. Without a model it prints likely duplicates, contradictions
and procedures, with commands to act on them. It changes no memory. It logs an episode and writes
REFLECTION.md. In a repository it covers that project and global memories.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from ..errors import MemkitError, counted, describe, warn
from ..index.filters import Filters
from ..store.proposals import INSIGHT, Proposal
from ..store.review import proposed
from ..upkeep.proposing import propose
from ..upkeep.reflection import Finding, Reflection, reflect
from ..workspace import Workspace
from .arguments import positive
from .proposal import proposal_lines
from .reply import BOLD, DIM, Reply, one_line, scope_of, styled
from .scope import add_scope, projects_of

HEADINGS = {
    "duplicates": "Likely duplicates",
    "contradictions": "Possible contradiction",
    "procedures": "Could be a procedure",
}


def add_arguments(parser: ArgumentParser) -> None:
    add_scope(parser)
    parser.add_argument("--everything", action="store_true", help="also what earlier reflections covered")
    parser.add_argument("--limit", metavar="N", type=positive, default=10, help="findings of each kind (default 10)")


def _lines(result: Reflection, proposals: list[Proposal], limit: int) -> Iterator[str]:
    for proposal in proposals[:limit]:
        yield from (*proposal_lines(proposal), "")
    if proposals:
        yield from (f"{counted(len(proposals), 'proposal')} to accept or reject with mem review", "")
    for kind, findings in result.findings.items():
        for finding in findings:
            yield styled(f"{HEADINGS[kind]}, {' '.join(scope_of(finding.memories[0]).split())}: {finding.about}", BOLD)
            yield from (f"  {one_line(memory)}" for memory in finding.memories)
            for purpose, command in finding.commands.items():
                yield from (styled(f"  # {purpose}", DIM), f"  {command}")
            yield ""
        if more := result.totals[kind] - len(findings):
            yield from (f"More {kind}: {more:,}. To see them, add --everything and a higher --limit.", "")


def _as_json(finding: Finding) -> dict[str, Any]:
    return {
        "about": finding.about,
        "project": finding.project or None,
        "memories": [{"id": memory.id, "text": memory.text} for memory in finding.memories],
        "commands": list(finding.commands.values()),
    }


def _cluster(insight: Proposal) -> dict[str, Any]:
    accept = {"accept it": ["mem", "review", "--confirm", insight.id]}
    return _as_json(Finding(insight.fields["text"], insight.memories, accept))


def run(args: Namespace, workspace: Workspace) -> Reply:
    projects, status = projects_of(args, workspace), 0
    try:
        propose(workspace, projects, asked=True)
    except (MemkitError, OSError) as error:  # the rest needs no model
        warn(describe(error))
        status = 1
    result = reflect(workspace, projects, everything=args.everything, limit=args.limit)
    proposals = proposed(workspace, Filters(projects))
    clusters = [_cluster(proposal) for proposal in proposals if proposal.action == INSIGHT]
    data = {
        "new": result.new,
        "proposals": [proposal.as_json() for proposal in proposals],
        "clusters": clusters[: args.limit],
        **{kind: [_as_json(finding) for finding in findings] for kind, findings in result.findings.items()},
        "totals": {"clusters": len(clusters), **result.totals},
    }
    files = {"episode": result.episode, "page": result.page}
    report = [
        f"reflected on {counted(result.new, 'memory')}"
        if result.new or result.episode
        else "nothing new to reflect on",
        *(f"{name} {path}" for name, path in files.items() if path),
    ]
    return Reply({**data, **files}, answer=_lines(result, proposals, args.limit), report=report, status=status)
