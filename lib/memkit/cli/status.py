"""Show what memory holds for this project, and what needs you. It is what mem does with no verb.

  mem

It makes only the checks that are quick, and calls no server; mem doctor makes them all. The status
is 0 even if it shows a problem.
"""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from ..agents.instructions import wrong_instructions
from ..clients import CLIENTS
from ..errors import MemkitError, counted, describe
from ..index.filters import Filters
from ..index.turns import TurnIndex
from ..memory import local_day, shorten
from ..project.strays import strays
from ..setup.doctor import quick_findings
from ..setup.doctor.states import NOTE, PROBLEM, Check, as_json
from ..state.sessions import Sessions
from ..store.proposals import Proposals
from ..upgrade import run_pending
from ..workspace import Workspace
from .injected import injections
from .reply import DIM, RED, YELLOW, Reply, listed, styled

MOST_SHOWN = 3  # of the injected memories, of the problems, and of the notes
WIDTH = 70


def _memories(workspace: Workspace, filters: Filters) -> dict[str, int]:
    """Counts the memories that are recalled. A project's include those of the projects that it sees."""
    sizes = workspace.index.sizes()
    everywhere = sizes.pop("", 0)
    here = sum(size for project, size in sizes.items() if filters.in_scope(project))
    shared = sum(workspace.shared.index.sizes().values()) if workspace.shared else 0
    copies = len(workspace.shared.index.copies_present()) if workspace.shared else 0
    return {"project": here - copies, "global": everywhere, "shared": shared, "elsewhere": sum(sizes.values()) - here}


def _sessions(workspace: Workspace, filters: Filters) -> dict[str, Any]:
    history = TurnIndex(workspace.cache, Sessions(workspace.state))
    if not os.path.isdir(history.sessions.folder):
        return {"count": 0, "last": None}
    history.catch_up()
    last = history.newest(filters.projects, limit=1)
    return {"count": history.count(filters.projects), "last": last[0] if last else None}


def _review(workspace: Workspace, filters: Filters) -> dict[str, int]:
    waiting = workspace.index.awaiting_sizes()
    projects = [proposal.project for proposal in Proposals(workspace).waiting()]
    memories = sum(size for project, size in waiting.items() if filters.in_scope(project))
    proposals = sum(map(filters.in_scope, projects))
    elsewhere = sum(waiting.values()) + len(projects) - memories - proposals
    return {"memories": memories, "proposals": proposals, "elsewhere": elsewhere}


def _injected(workspace: Workspace, filters: Filters, own: Filters) -> dict[str, Any] | None:
    for entry, memories in injections(workspace, filters):
        if own.in_scope(entry["project"]):
            facts = {name: entry[name] for name in ("time", "client", "session", "prompt")}
            return {**facts, "memories": [{"id": memory.id, "text": memory.text} for memory in memories]}
    return None


def _next_steps(facts: dict[str, Any]) -> list[str]:
    steps = []
    if not facts["agents"]:
        steps.append("mem setup all connects the coding agents that are installed")
    if not any(facts["memories"].values()):
        steps.append("mem store 'TEXT' keeps a memory, and mem recall 'QUESTION' finds it")
        if not facts["sessions"]["count"]:
            steps.append("mem capture reads your agents' past sessions into history")
        if facts["vault_is_default"]:
            steps.append("mem setup --vault DIR keeps the notes in your Obsidian vault")
    return steps


def _facts(workspace: Workspace) -> tuple[dict[str, Any], list[Check]]:
    run_pending(workspace)
    found = quick_findings(workspace)
    filters, own = Filters(workspace.project().scope), Filters(workspace.project().of_sessions)
    facts = {
        "project": workspace.projects.current().default_scope or None,
        "off": workspace.is_off(),
        "vault": workspace.vault.root,
        "vault_is_default": workspace.vault.is_default,
        "memories": _memories(workspace, filters),
        "undecided": strays(workspace.projects),
        "sessions": _sessions(workspace, own),
        "review": _review(workspace, own),
        "wrong_instructions": [{**each.as_json(), "notice": str(each)} for each in wrong_instructions(workspace)],
        "injected": _injected(workspace, filters, own),
        "agents": [layer for layer, _, _ in found if layer in CLIENTS],
    }
    facts["next"] = [] if workspace.index.outage else _next_steps(facts)
    return facts, [check for check in found if check[1] in (NOTE, PROBLEM)]


def _rows(facts: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yields each line's heading and text. A line with no text is left out."""
    memories, sessions, review, injected = (facts[name] for name in ("memories", "sessions", "review", "injected"))
    places = {"project": "for this project", "global": "global", "shared": "shared", "elsewhere": "of other projects"}
    yield "project", facts["project"] or "none, so what you store here is global"
    yield "", "memkit is off here, so nothing is captured or injected; run mem project --on" if facts["off"] else ""
    yield "vault", facts["vault"]
    yield "memories", listed(*(f"{n:,} {places[place]}" for place, n in memories.items() if n)) or "none yet"
    yield from (("", stray["notice"]) for stray in facts["undecided"])
    if last := sessions["last"]:
        title = shorten(last["title"] or "untitled", WIDTH)
        yield "sessions", f"{sessions['count']:,}, the last on {local_day(last['ended'])}: {title}"
    else:
        yield "sessions", "none yet"
    waiting = listed(
        review["memories"] and counted(review["memories"], "memory"),
        review["proposals"] and counted(review["proposals"], "proposal"),
        review["elsewhere"] and f"{review['elsewhere']:,} of other projects",
    )
    yield "review", waiting and f"{waiting}; run mem review"
    yield from (("wrong", each["notice"]) for each in facts["wrong_instructions"])
    if injected:
        when, given = injected["time"][:16].replace("T", " "), injected["memories"]
        occasion = shorten(injected["prompt"], WIDTH)
        yield "injected", f"{counted(len(given), 'memory')} into {injected['client']} at {when}: {occasion}"
        yield from (("", f"{memory['id']}  {shorten(memory['text'], WIDTH)}") for memory in given[:MOST_SHOWN])
        yield "", "mem list --injected shows the rest" if given[MOST_SHOWN:] else ""
    yield "agents", listed(*facts["agents"])


def _row(heading: str, text: str) -> str:
    return f"{heading:<10}{text}"


def _problem_rows(found: list[Check]) -> Iterator[str]:
    for state, style in ((PROBLEM, RED), (NOTE, YELLOW)):
        texts = [f"{layer}: {message}" for layer, has, message in found if has == state]
        rest = [f"and {len(texts) - MOST_SHOWN:,} more, which mem doctor lists"] if texts[MOST_SHOWN:] else []
        yield from (styled(_row(state, text), style) for text in texts[:MOST_SHOWN] + rest)


def main(args: Namespace) -> int:
    try:
        facts, found = _facts(Workspace(dry_run=args.dry_run))
    except (MemkitError, OSError) as error:  # as with a config that cannot be read
        facts, found = {}, [("memkit", PROBLEM, describe(error))]
    lines = [_row(heading, text) for heading, text in _rows(facts) if text] if facts else []
    lines += _problem_rows(found)
    if not args.quiet:
        lines += [_row("" if at else "next", step) for at, step in enumerate(facts.get("next", ()))]
        lines.append(styled("mem --help lists the verbs.", DIM))
    return Reply({**facts, **as_json(found)}, answer=lines).emit(args)
