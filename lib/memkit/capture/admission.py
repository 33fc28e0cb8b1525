"""Which candidates become memories: not what is known or was turned down, and only a session's best few."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from ..index import words
from ..index.negation import REJECTIONS, denied, plain_words
from ..index.similar import SIMILAR, likeness, similar_to
from ..memory import AWAITING_REVIEW, IMPORTANCES, RETIRED, Memory, content_key
from ..secrets import clean
from ..state.sessions import Sessions, Turn, sketch
from ..store.add import Request, put
from ..store.draft import MAX_LINE
from ..store.results import Stored, finish
from ..store.status import supersede
from ..store.transaction import Transaction
from ..workspace import Workspace
from .candidate import Candidate
from .grounding import comparable, is_substantial, quoted_turn

Proposal = tuple[Candidate, str]

TURNED_DOWN = ("rejected", "archived")
SAME = 0.75
SPARE = 7  # candidates past the limit, which get their turn if better ones are known already
FRAMING = "user prefer like want use always please remember"  # words in which two tellings of one thing differ


def propose(candidates: Sequence[Candidate], turns: Sequence[Turn], limit: int) -> list[Proposal]:
    """The candidates that stand a chance, each with the project in which it was said."""
    is_one_project = len({turn.get("project") for turn in turns}) == 1
    proposals = []
    for candidate in candidates[: limit + SPARE]:
        turn = None if is_one_project else quoted_turn(candidate["evidence"], turns)
        proposals.append((candidate, (turn or turns[-1]).get("project", "")))
    return proposals


def admit(workspace: Workspace, proposals: Mapping[str, Sequence[Proposal]], limit: int) -> list[Memory]:
    """Store those of each session's proposals that earn it, as unconfirmed, and give them."""
    with Transaction(workspace) as transaction:
        admission = _Admission(transaction, limit)
        results = [result for session in proposals for result in admission.add(session, proposals[session])]
    return [result.memory for result in finish(transaction, results)]


class _Admission:
    def __init__(self, transaction: Transaction, limit: int) -> None:
        self.transaction, self.workspace, self.limit = transaction, transaction.workspace, limit
        self.earlier = self.workspace.index.captured_or(TURNED_DOWN)
        self.quotes = {(memory.project, comparable(memory.evidence)) for memory in self.earlier}
        self.purged = Sessions(self.workspace.state).purged()
        refused = [memory for memory in self.earlier if memory.status in TURNED_DOWN]
        self.refused_quotes = [(memory.project, comparable(memory.evidence)) for memory in refused]
        texts = [(memory.project, text) for memory in refused for text in (memory.text, memory.evidence)]
        self.refused_texts = list(zip(texts, _stems([text for _, text in texts])))
        self.made: list[tuple[Memory, frozenset[str]]] = []  # which the index does not have yet

    def add(self, session: str, proposals: Sequence[Proposal]) -> list[Stored]:
        held = [memory for memory in self.earlier if memory.session == session and memory.status not in RETIRED]
        results: list[Stored] = []
        for candidate, project in proposals:
            full = len(held) + len(results) >= self.limit
            replaced = _to_replace(held, candidate, full=full)
            if full and not replaced:
                continue
            scopes = ("", *(self.workspace.projects.named(project).names if project else ()))
            text, evidence = clean(candidate["text"]), clean(candidate["evidence"][: MAX_LINE // 2])
            supersedes = candidate["supersedes"] or ""
            new = Memory(text=text, evidence=evidence, project=project, session=session, supersedes=supersedes)
            stems = _stems([text, evidence])
            if not text or self._was_turned_down(new, stems, scopes) or self._is_known(new, stems[0], scopes):
                continue
            fields = {
                **candidate,
                "text": text,
                "evidence": evidence,
                "session": session,
                "source": "auto-capture",
                "status": "unconfirmed",
                "project": None if candidate["personal"] else project or None,
                "supersedes": replaced.supersedes if replaced and replaced.id == supersedes else supersedes,
            }
            result = put(self.transaction, Request(self.workspace, fields))
            if result.action == "created":
                if replaced:
                    supersede(self.transaction, replaced, result.memory)
                    held.remove(replaced)
                results.append(result)
                self.made.append((result.memory, stems[0]))
        # Only now, since one sentence can give a session two memories.
        self.quotes.update((result.memory.project, comparable(result.memory.evidence)) for result in results)
        return results

    def _was_turned_down(self, new: Memory, own: list[frozenset[str]], scopes: Sequence[str]) -> bool:
        """Whether it, a paraphrase or its evidence was rejected, forgotten or purged."""
        quote = comparable(new.evidence)
        for project, other in self.refused_quotes:
            if project in scopes and (other in quote or quote in other) and is_substantial(other):
                return True
        for (project, text), stems in self.refused_texts:
            is_alike = project in scopes and any(likeness(each, stems) >= SIMILAR for each in own)
            if is_alike and not _numbers_differ(text, new.text):
                return True
        return any(likeness(each, gone) >= SIMILAR for each in map(sketch, own) for gone in self.purged)

    def _is_known(self, new: Memory, stems: frozenset[str], scopes: Sequence[str]) -> bool:
        quote = comparable(new.evidence)
        for scope in scopes:
            if (scope, quote) in self.quotes or self.transaction.with_key([content_key(scope, new.text)]):
                return True
        if new.supersedes:
            return False
        close = similar_to(self.workspace.index, [new])[new.id] + [
            memory
            for memory, other in self.made
            if memory.project in scopes and (memory.session == new.session or likeness(stems, other) >= SIMILAR)
        ]
        return any(_repeats(new.text, memory.text) for memory in close)


def _to_replace(held: list[Memory], candidate: Candidate, *, full: bool) -> Memory | None:
    """Of the session's memories that await review: the one that it corrects, or at the limit a less important one."""
    waiting = [memory for memory in held if memory.status in AWAITING_REVIEW]
    if corrected := next((memory for memory in waiting if memory.id == candidate["supersedes"]), None):
        return corrected
    rank = {importance: at for at, importance in enumerate(IMPORTANCES)}
    weaker = [memory for memory in waiting if rank.get(memory.importance, 0) > rank[candidate["importance"]]]
    return max(weaker, key=lambda memory: rank[memory.importance]) if weaker and full else None


def _repeats(new: str, known: str) -> bool:
    """Whether a text says no more than a known one. With a word exchanged, as MySQL for Postgres, it is news."""
    framing, *both = _stems([FRAMING, new, known])
    said, held = (stems - framing for stems in both)
    one, other = (denied(plain_words(text), REJECTIONS) for text in (new, known))
    return one == other and (said <= held or (held < said and likeness(said, held) >= SAME))


def _stems(texts: list[str]) -> list[frozenset[str]]:
    return [frozenset(stems) for stems in words.stems(texts)]


def _numbers_differ(one: str, other: str) -> bool:
    first, second = (set(re.findall(r"\d+", text)) for text in (one, other))
    return bool(first - second and second - first)
