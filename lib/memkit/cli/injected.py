"""Answers mem list --injected with what the hooks put into prompts lately, newest first."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ..errors import inform
from ..index.filters import Filters
from ..memory import SHARED_ID, Memory
from ..state.journal import Journal
from ..workspace import Workspace
from .arguments import filters_of
from .reply import BOLD, Reply, label, screenful, styled

DEFAULT_LIMIT = 20
REASONS = ("relevant", "standing")


def injections(
    workspace: Workspace, filters: Filters, status: str | None = None
) -> Iterator[tuple[dict[str, Any], list[Memory]]]:
    """Yields each logged injection with its memories. The filters' `since` is about the prompt, not the memory."""
    wanted = Filters(filters.projects, category=filters.category, tags=filters.tags)
    entries = Journal(workspace.state.injected).entries("client", "session", "project", "prompt", *REASONS)
    for entry in reversed(entries):
        reasons = {memory_id: reason for reason in REASONS for memory_id in entry.pop(reason)}
        if entry["time"] < filters.since or not filters.in_scope(entry["project"]):
            continue
        found = workspace.index.get_many(list(reasons))
        if shared := workspace.shared:
            theirs = shared.index.with_ids([name.removesuffix(SHARED_ID) for name in reasons])
            found.update((memory.id, memory) for memory in shared.index.as_seen(theirs, or_muted=True).values())
        memories = filter(wanted.accepts, filter(None, map(found.get, reasons)))
        if shown := [memory for memory in memories if status in (None, "all", memory.status)]:
            yield {**entry, "reasons": reasons}, shown


def list_injected(args: Namespace, workspace: Workspace) -> Reply:
    found = list(islice(injections(workspace, filters_of(args, workspace), args.status), args.limit or DEFAULT_LIMIT))
    results, lines = [], []
    for entry, shown in found:
        reasons = entry.pop("reasons")
        memories = [{**workspace.as_json(memory), "reason": reasons[memory.id]} for memory in shown]
        results.append({**entry, "memories": memories})
        lines.append(styled(f"{entry['time'][:16].replace('T', ' ')}  {entry['client']}  {entry['prompt']}", BOLD))
        lines += [f"  {memory.id}  {reasons[memory.id]}  {label(memory)} {memory.summary()}" for memory in shown]
    if not found:
        has_any = Journal(workspace.state.injected).entries()
        inform("only other projects' prompts or older ones got any" if has_any else "no prompt has got memories yet")
    return Reply({"results": results}, answer=screenful(lines, args))
