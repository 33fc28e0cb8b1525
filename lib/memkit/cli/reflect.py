"""Look over what is new since the last reflection, and print what needs judgement.

  mem reflect
  mem reflect --everything --all-projects

It prints clusters that may hold an insight, likely duplicates and contradictions, and repeated
episodes that could be a procedure, each with commands to act on it. It changes no memory. It logs
an episode and writes REFLECTION.md. In a repository it covers that project and global memories.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from ..errors import counted
from ..upkeep.reflection import Finding, Reflection, reflect
from ..workspace import Workspace
from .arguments import positive
from .reply import BOLD, DIM, Reply, one_line, scope_of, styled
from .scope import add_scope, projects_of

HEADINGS = {
    "clusters": "Cluster",
    "duplicates": "Likely duplicates",
    "contradictions": "Possible contradiction",
    "procedures": "Could be a procedure",
}


def add_arguments(parser: ArgumentParser) -> None:
    add_scope(parser)
    parser.add_argument("--everything", action="store_true", help="also what earlier reflections covered")
    parser.add_argument("--limit", metavar="N", type=positive, default=10, help="findings of each kind (default 10)")


def _lines(result: Reflection) -> Iterator[str]:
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


def run(args: Namespace, workspace: Workspace) -> Reply:
    result = reflect(workspace, projects_of(args, workspace), everything=args.everything, limit=args.limit)
    data = {kind: [_as_json(finding) for finding in findings] for kind, findings in result.findings.items()}
    files = {"episode": result.episode, "page": result.page}
    report = [
        f"reflected on {counted(result.new, 'memory')}"
        if result.new or result.episode
        else "nothing new to reflect on",
        *(f"{name} {path}" for name, path in files.items() if path),
    ]
    return Reply({"new": result.new, **data, "totals": result.totals, **files}, answer=_lines(result), report=report)
