"""Show a memory with its links both ways, or the turns around a hit in history.

mem show m-7f3a
mem show 612f5256:14 --around 5
"""

from argparse import ArgumentParser, Namespace

from ..errors import MemkitError, counted
from ..index.filters import Filters
from ..index.links import links_around
from ..memory import FIELDS, HEADER_LISTS, LIST_FIELDS, Memory
from ..recall.history import History
from ..recall.search import warn_of_problems
from ..recall.strength import phase, strength
from ..state.earlier_texts import earlier_texts
from ..state.tally import times_given
from ..state.turns import whole_text
from ..state.usage import UNUSED
from ..vault.repeats import Repeats
from ..workspace import Workspace
from .arguments import positive
from .reply import BOLD, DIM, Reply, indented, label, scope_of, styled

SHOWN_ABOVE = ("id", "text", "title", "category", "kind", "status", "project", "created", "updated", "importance")
AROUND = 3


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="ID", help="an id, the start of one, a note's path, or SESSION:TURN")
    parser.add_argument("--around", metavar="N", type=positive, default=AROUND, help="turns on each side (default 3)")


def _memory(memory: Memory, workspace: Workspace) -> Reply:
    use = workspace.usage.of([memory.id]).get(memory.id, UNUSED)
    index = workspace.store_of(memory).index
    outward, inward = links_around(index, memory)
    targets = index.get_many([link.target for link in outward])
    said = Repeats(workspace.vault.root).times(memory.id)
    given = times_given(workspace.state, memory.id)
    runs = use.successes + use.failures
    facts = {
        "path": workspace.path_of(memory) or "staged, not in the vault yet",
        "dates": f"created {memory.created}, updated {memory.updated}",
        "stale": "\n".join(workspace.stale(memory)),
        "renamed": "\n".join(f"{name} is now {now}" for name, now in memory.renamed),
        "importance": memory.importance,
        "met" if memory.kind == "lesson" else "said": f"in {said:,} sessions" if said > 1 else "once",
        "given": f"{counted(given, 'time')} to agents on this machine",
        "strength": f"{strength(memory, use):.2f}, {phase(memory, use)}; uses: {use.count}",
        "success": runs and f"{use.successes} of {runs} runs ({use.successes / runs:.0%})",
    }
    for name in (name for name, field in FIELDS.items() if field.json and name not in SHOWN_ABOVE):
        value = getattr(memory, name)
        facts[name] = ("\n" if name in HEADER_LISTS else " ").join(value) if name in LIST_FIELDS else value
    earlier = earlier_texts(workspace.state, memory.id)
    facts.update((f"earlier {number}", text) for number, text in enumerate(earlier, 1) if text != memory.text)
    lines = [styled(f"{memory.id} {label(memory)} {scope_of(memory)}: {memory.title}", BOLD), "", memory.text, ""]
    lines += [f"{name + ':':<11} {indented(value)}" for name, value in facts.items() if value]
    scope = workspace.upkeep_scope()
    filters = Filters(scope and (*scope, memory.project))

    def about(other: Memory) -> str:
        return other.summary(70) if filters.in_scope(other.project) else "(in another project)"

    for link in outward:
        target = targets.get(link.target)
        lines.append(f"-> {link.relation} " + (f"{target.id} {about(target)}" if target else f"[[{link.name}]]"))
    lines += [f"<- {link.source.id} {link.relation} this: {about(link.source)}" for link in inward]
    workspace.usage.count([memory.id])
    data = {
        **workspace.as_json(memory),
        "strength": round(strength(memory, use), 3),
        "phase": phase(memory, use),
        "said": said,
        "given": given,
        "uses": use.count,
        "earlier_texts": earlier,
        "success_rate": use.successes / runs if runs else None,
        "related": list(memory.links),
        "links": [{"relation": link.relation, "id": link.target or None, "name": link.name} for link in outward],
        "backlinks": [{"relation": link.relation, "id": link.source.id} for link in inward],
    }
    return Reply(data, answer=lines)


def _turns(args: Namespace, workspace: Workspace, not_a_memory: MemkitError) -> Reply:
    history = History(workspace)
    name, _, number = args.name.rpartition(":")
    if not (name and number.isascii() and number.isdigit()):
        name, number = args.name, "0"
        if not any(session.startswith(name) for session in history.sessions.ids()):
            raise not_a_memory
    session = history.sessions.find(name)
    hits = history.around(session, int(number[:10]), args.around)
    total = sum(1 for _ in history.sessions.read(session))
    lines = []
    for hit in hits:
        heading = f"{hit.session}:{hit.number}  {hit.speaker}  {hit.turn.get('timestamp', '')}"
        lines.append(styled(heading.rstrip(), BOLD if hit.number == int(number) else DIM))
        lines.append("  " + indented(whole_text(hit.turn)))
    if len(hits) < total:
        more = f"mem show {history.sessions.short(session)} --around {total} prints all"
        lines.append(styled(f"({len(hits)} of {total} turns; {more})", DIM))
    return Reply({"results": [hit.as_json() for hit in hits], "turns": total}, answer=lines)


def run(args: Namespace, workspace: Workspace) -> Reply:
    warn_of_problems(workspace)
    try:
        memory = workspace.find(args.name, or_shared=True)
        memory = workspace.shared_note(memory) or memory
    except MemkitError as error:
        return _turns(args, workspace, error)
    return _memory(workspace.against_code(memory), workspace)
