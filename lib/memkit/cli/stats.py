"""Show what was learnt, given and spent, and what still had to be repeated.

  mem stats
  mem stats --all-projects --since 4w

A token is counted as four bytes of what memkit sent or received. Tokens and what was given are counted on this
machine only. It shows what happened, and estimates no saving.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from ..errors import counted
from ..memory import shorten
from ..recall.search import warn_of_problems
from ..upkeep.stats import Json, stats
from ..workspace import Workspace
from .arguments import add_projects, add_since, filters_of, positive
from .reply import BOLD, Reply, styled

WEEKS, BAR = 12, 20  # the rows of the chart, and the characters of its longest bar


def add_arguments(parser: ArgumentParser) -> None:
    add_since(parser)
    add_projects(parser)
    parser.add_argument("--limit", metavar="N", type=positive, default=5, help="memories in each list (default 5)")


def list_lines(heading: str, entries: list[Json]) -> Iterator[str]:
    """Yields a heading and its memories, each with its count, or nothing if there are none."""
    yield from ("", styled(heading, BOLD)) if entries else ()
    for entry in entries:
        times = f"{entry['times']:,}×" if entry["times"] else ""
        yield f"{times:>6}  {shorten(entry['text'], 84)}  ({entry['id']})"


def _chart(weeks: list[Json]) -> Iterator[str]:
    longest = max(BAR, *(week[name] for week in weeks for name in ("repeats", "traps")))

    def bar(count: int) -> str:
        return f"{'█' * -(-count * BAR // longest)} {count}".strip()

    heading = f"{'Week of':<12}{'sessions':<10}{'you repeated yourself':<{BAR + 6}}agents met a known trap"
    yield from ("", styled(heading, BOLD))
    for week in weeks:
        yield f"{week['week']:<12}{week['sessions']:>8,}  {bar(week['repeats']):<{BAR + 6}}{bar(week['traps'])}"


def _lines(found: Json) -> Iterator[str]:
    injected, spent, learnt, memories = (found[name] for name in ("injected", "spent", "learnt", "memories"))
    start = f", since {found['counted_from']}" if found["counted_from"] and not found["since"] else ""
    yield styled((found["project"] or "all projects") + (f", from {found['since']}" if found["since"] else ""), BOLD)
    yield f"injected  about {injected['tokens']:,} tokens in {counted(injected['times'], 'block')}{start}"
    yield f"spent     about {spent['tokens']:,} tokens in {counted(spent['times'], 'model call')}{start}"
    kinds = f"{counted(learnt['lessons'], 'lesson')}; {learnt['awaiting_review']:,} to review"
    yield f"learnt    {counted(learnt['memories'], 'memory')} ({kinds})"
    yield from list_lines("Said most, in sessions", found["said_most"])
    yield from list_lines("Given most", found["given_most"])
    never = f"Never given: {memories['never_given']:,} of the {memories['recalled']:,} that are recalled"
    yield from list_lines(never, found["never_given"])
    yield from _chart(found["weeks"][-WEEKS:]) if found["weeks"] else ()
    if memories["elsewhere"]:
        yield from ("", f"Other projects have {counted(memories['elsewhere'], 'memory')}; --all-projects covers them.")


def run(args: Namespace, workspace: Workspace) -> Reply:
    warn_of_problems(workspace)
    filters = filters_of(args, workspace)
    about = {"project": filters.projects[0] if filters.projects else None, "since": filters.since or None}
    found = {**about, **stats(workspace, filters, args.limit)}
    return Reply(found, answer=_lines(found))
