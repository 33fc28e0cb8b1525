"""Prints mem-recall --history: the turns that matched, by session, and the agent's last words after them."""

from argparse import Namespace
from collections.abc import Iterator, Sequence

from ..errors import inform, some_of
from ..index.database import Json
from ..index.filters import Filters
from ..memory import local_day, shorten
from ..recall.excerpt import excerpt
from ..recall.history import EXCERPT, History, TurnHit, commits_of
from ..workspace import Workspace
from .reply import BOLD, Reply, listed, styled, why

# A row for each session, the best first: the characters for its first, second and later hits, and for the outcome.
WIDTHS = ((550, 450, 150, 300), (400, 150, 0, 150), (220, 0, 0, 0), (120, 0, 0, 0))
WORK = ("branch", "commits", "not_in_checkout")  # the facts of a session that come with each hit
EVEN_WIDTHS = ((300, 300, 300, 300),)  # when the caller asks for a list


def _session_lines(history: History, hits: list[TurnHit], widths: Sequence[int], args: Namespace) -> Iterator[str]:
    for at, hit in enumerate(hits):
        if width := widths[min(at, 2)]:
            yield f"  :{hit.number} [{hit.speaker}] {excerpt(hit.text, hit.reasons, width)}"
            yield from [why(hit.reasons)] if args.explain else []
    if widths[-1] and (remedy := next(filter(None, map(history.remedy, hits)), "")):
        yield f"  then worked: $ {shorten(remedy, 160)}"
    outcome = history.outcome(hits[0]) if widths[-1] else ""
    if outcome and all(outcome != hit.turn["content"] for hit in hits):
        yield f"  then: {excerpt(outcome, {}, widths[-1])}"


def _lines(history: History, hits: list[TurnHit], sessions: dict[str, Json], args: Namespace) -> Iterator[str]:
    groups: dict[str, list[TurnHit]] = {}
    for hit in hits:
        groups.setdefault(hit.session, []).append(hit)
    all_widths = EVEN_WIDTHS if args.limit or args.path else WIDTHS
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
            yield f"  not in this checkout: {some_of(missing, 3)}, which it created; the work may never have landed"
        yield from _session_lines(history, group, all_widths[min(rank, len(all_widths) - 1)], args)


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
