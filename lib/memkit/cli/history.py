"""Prints mem-recall --history: the turns that matched, by session, and the agent's last words after them."""

from argparse import Namespace
from collections.abc import Iterator

from ..errors import inform, some_of
from ..index.database import Json
from ..index.filters import Filters
from ..memory import local_day, shorten
from ..recall.excerpt import excerpt
from ..recall.history import EXCERPT, History, TurnHit, commits_of
from ..workspace import Workspace
from .reply import BOLD, Reply, listed, styled, why

# Characters for a session's passages and for what came of its best turn, from the best session down.
ROOMS = ((1150, 200), (600, 100), (300, 0), (120, 0), (100, 0))
EVEN_WIDTH = 300  # of each turn, when the caller asks for a list
WORK = ("branch", "commits", "not_in_checkout")  # the facts of a session that come with each hit


def _session_lines(history: History, hits: list[TurnHit], rank: int, args: Namespace) -> Iterator[str]:
    if history.matches and not args.limit:
        room, for_outcome = ROOMS[rank]
        shown = history.passages(hits[0].session, room)
    else:
        shown, for_outcome = [(hit, excerpt(hit.text, hit.reasons, EVEN_WIDTH)) for hit in hits], EVEN_WIDTH
    for hit, text in shown:
        yield f"  :{hit.number} [{hit.speaker}] {text}"
        yield from [why(hit.reasons)] if args.explain else []
    if for_outcome and (remedy := next(filter(None, map(history.remedy, hits)), "")):
        yield f"  then worked: $ {shorten(remedy, 160)}"
    outcome = history.outcome(hits[0]) if for_outcome else ""
    if outcome and all(outcome != hit.turn["content"] for hit, _ in shown):
        yield f"  then: {excerpt(outcome, {}, for_outcome)}"


def _lines(history: History, hits: list[TurnHit], sessions: dict[str, Json], args: Namespace) -> Iterator[str]:
    groups: dict[str, list[TurnHit]] = {}
    for hit in hits:
        groups.setdefault(hit.session, []).append(hit)
    for rank, (session, group) in enumerate(groups.items()):
        first, about = group[0], sessions.get(session, {})
        facts = (
            local_day(first.turn.get("timestamp") or about.get("started") or ""),
            shorten(about.get("title") or "", 60),
            first.turn.get("project", "global") if args.all_projects else "",
            listed(about.get("branch", ""), commits_of(about)),
            f"(mem show {history.sessions.short(session)}:{first.number})",
        )
        yield styled("  ".join(filter(None, facts)), BOLD)
        if missing := about.get("not_in_checkout"):
            yield f"  not in this checkout: its work on {some_of(missing, 3)}"
        yield from _session_lines(history, group, rank, args)


def search_history(query: str, filters: Filters, args: Namespace, workspace: Workspace) -> Reply:
    history = History(workspace)
    hits = history.search(query, filters, args.limit, args.path or "")
    if not hits and not args.quiet:
        elsewhere = filters.projects is not None and history.search(query, filters.everywhere(), 1, args.path or "")
        nothing = f"no captured session changed {args.path}" if args.path else "no turn matches"
        inform("only other projects match; add --all-projects" if elsewhere else nothing)
    sessions = history.facts(hit.session for hit in hits)
    work = {session: {name: facts[name] for name in WORK} for session, facts in sessions.items()}
    if args.for_model:
        outcomes = {hit.session: excerpt(history.outcome(hit), {}, EXCERPT) for hit in reversed(hits)}  # of the best
        summaries = [
            {"session": session, "title": facts["title"], "then": outcomes[session] or None, **work[session]}
            for session, facts in sessions.items()
        ]
        return Reply({"results": [hit.as_json(whole=False) for hit in hits], "sessions": summaries})
    results = (
        {**hit.as_json(), **work.get(hit.session, {}), **({"why": hit.reasons} if args.explain else {})} for hit in hits
    )
    return Reply({"results": results}, answer=_lines(history, hits, sessions, args))
