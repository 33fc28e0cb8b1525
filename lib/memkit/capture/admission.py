"""Which candidates become memories: not what is known or was turned down, and only a session's best few."""

from __future__ import annotations

import re

from ..draft import MAX_LINE, clean
from ..index import words
from ..index.similar import SIMILAR, likeness, similar_to
from ..memory import AWAITING_REVIEW, IMPORTANCES, RETIRED, Memory, content_key
from ..stage.sessions import Sessions, sketch
from ..store import Request, Stored, finish, put, supersede
from ..writer import Transaction
from .grounding import comparable, is_substantial, quoted_turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..workspace import Workspace
    from . import Candidate, Turn

TURNED_DOWN = ("rejected", "archived")
SAME = 0.75
SPARE = 7  # candidates past the limit, which get their turn if better ones are known already
FRAMING = "user prefer like want use always please remember"  # words in which two tellings of one thing differ
CONTRAST = r"(?:\b(?:not|no|never|over|than|instead of|avoid|dont)|n't) (?:(?:to|use|using|the|an?) )*(\w+)"


def admit(
    workspace: Workspace,
    session: str,
    candidates: Sequence[Candidate],
    turns: Sequence[Turn],
    limit: int,
    *,
    unsaved: Sequence[Memory],
) -> list[Memory]:
    """Store the candidates that earn it, as unconfirmed, and give them. `unsaved` is what a dry run has admitted."""
    results: list[Stored] = []
    with Transaction(workspace) as transaction:
        earlier = workspace.index.select("live AND (evidence != '' OR status IN (?, ?))", TURNED_DOWN)
        earlier += unsaved
        held = [memory for memory in earlier if memory.session == session and memory.status not in RETIRED]
        for candidate in candidates[: limit + SPARE]:
            full = len(held) + len(results) >= limit
            replaced = _to_replace(held, candidate, full=full)
            if full and not replaced:
                continue
            project = (quoted_turn(candidate["evidence"], turns) or turns[-1]).get("project", "")
            scopes = ("", *(workspace.project(project).names if project else ()))
            text, evidence = clean(candidate["text"]), clean(candidate["evidence"][: MAX_LINE // 2])
            new = Memory(text=text, evidence=evidence, project=project, supersedes=candidate["supersedes"] or "")
            if not text or _is_old(transaction, new, scopes, earlier, unsaved):
                continue
            fields = {
                **candidate,
                "text": text,
                "evidence": evidence,
                "session": session,
                "source": "auto-capture",
                "status": "unconfirmed",
                "project": None if candidate["personal"] else project or None,
                "supersedes": replaced.supersedes if replaced and replaced.id == new.supersedes else new.supersedes,
            }
            result = put(transaction, Request(workspace, fields))
            if result.action == "created":
                if replaced:
                    supersede(transaction, replaced, result.memory)
                    held.remove(replaced)
                results.append(result)
    return [result.memory for result in finish(transaction, results)]


def _to_replace(held: list[Memory], candidate: Candidate, *, full: bool) -> Memory | None:
    """Of the session's memories that await review: the one that it corrects, or at the limit a less important one."""
    waiting = [memory for memory in held if memory.status in AWAITING_REVIEW]
    if corrected := next((memory for memory in waiting if memory.id == candidate["supersedes"]), None):
        return corrected
    rank = {importance: at for at, importance in enumerate(IMPORTANCES)}
    weaker = [memory for memory in waiting if rank.get(memory.importance, 0) > rank[candidate["importance"]]]
    return max(weaker, key=lambda memory: rank[memory.importance]) if weaker and full else None


def _is_old(
    transaction: Transaction, new: Memory, scopes: Sequence[str], earlier: Sequence[Memory], unsaved: Sequence[Memory]
) -> bool:
    """Whether it, a paraphrase or its evidence is known already, or was rejected, forgotten or purged."""
    workspace = transaction.workspace
    if any(transaction.with_key([content_key(scope, new.text)]) for scope in scopes):
        return True
    earlier, unsaved = ([memory for memory in each if memory.project in scopes] for each in (earlier, unsaved))
    quote = comparable(new.evidence)
    for memory in earlier:
        other = comparable(memory.evidence)
        overlaps = memory.status in TURNED_DOWN and (other in quote or quote in other)
        if quote == other or (overlaps and is_substantial(other)):
            return True
    own = _stems([new.text, new.evidence])
    purged = Sessions(workspace.state).purged()
    if any(likeness(sketch(stems), gone) >= SIMILAR for stems in own for gone in purged):
        return True
    refused = [text for memory in earlier if memory.status in TURNED_DOWN for text in (memory.text, memory.evidence)]
    for text, stems in zip(refused, _stems(refused)):
        if max(likeness(each, stems) for each in own) >= SIMILAR and not _numbers_differ(text, new.text):
            return True
    known = (*similar_to(workspace.index, [new])[new.id], *transaction.changed.values(), *unsaved)
    return not new.supersedes and any(_repeats(new.text, memory.text) for memory in known)


def _repeats(new: str, known: str) -> bool:
    """Whether a text says no more than a known one. With a word exchanged, as MySQL for Postgres, it is news."""
    framing, *both = _stems([FRAMING, new, known])
    said, held = (stems - framing for stems in both)
    return _denied(new) == _denied(known) and (said <= held or (held < said and likeness(said, held) >= SAME))


def _stems(texts: list[str]) -> list[frozenset[str]]:
    return [frozenset(stems) for stems in words.stems(texts)]


def _numbers_differ(one: str, other: str) -> bool:
    first, second = (set(re.findall(r"\d+", text)) for text in (one, other))
    return bool(first - second and second - first)


def _denied(text: str) -> set[str]:
    """What a text speaks against. "Tabs over spaces" and its opposite have the same stems."""
    return set(re.findall(CONTRAST, comparable(text)))
