"""mem list --injected: what the hooks put into prompts lately, newest first."""

from argparse import Namespace

from ..errors import inform
from ..memory import SHARED_ID
from ..state.journal import Journal
from ..workspace import Workspace
from .arguments import filters_of
from .reply import BOLD, Reply, label, styled

DEFAULT_LIMIT = 20
REASONS = ("relevant", "standing")


def list_injected(args: Namespace, workspace: Workspace) -> Reply:
    filters = filters_of(args, workspace)
    since, filters.since = filters.since, ""  # it is about the prompt, not the memory
    entries = Journal(workspace.state.injected).entries("client", "session", "project", "prompt", *REASONS)
    results, lines = [], []
    for entry in reversed(entries):
        reasons = {memory_id: reason for reason in REASONS for memory_id in entry.pop(reason)}
        if entry["time"] < since or not filters.in_scope(entry["project"]):
            continue
        found = workspace.index.get_many(list(reasons))
        if shared := workspace.shared:
            theirs = shared.index.with_ids([name.removesuffix(SHARED_ID) for name in reasons])
            found.update((memory.id, memory) for memory in shared.index.as_seen(theirs, or_muted=True).values())
        shown = [
            memory
            for memory in map(found.get, reasons)
            if memory and filters.accepts(memory) and args.status in (None, "all", memory.status)
        ]
        if shown:
            memories = [{**workspace.as_json(memory), "reason": reasons[memory.id]} for memory in shown]
            results.append({**entry, "memories": memories})
            lines.append(styled(f"{entry['time'][:16].replace('T', ' ')}  {entry['client']}  {entry['prompt']}", BOLD))
            lines += [f"  {memory.id}  {reasons[memory.id]}  {label(memory)} {memory.summary()}" for memory in shown]
        if len(results) == (args.limit or DEFAULT_LIMIT):
            break
    if not results:
        inform(
            "only other projects' prompts or older ones got memories" if entries else "no prompt has got memories yet"
        )
    return Reply({"results": results}, answer=lines)
