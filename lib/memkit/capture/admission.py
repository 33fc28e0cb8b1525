"""Which candidates become memories: not what is known or was turned down, and only a session's best few."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..index.similar import similar_to
from ..memory import AWAITING_REVIEW, IMPORTANCES, RETIRED, Memory, local_day, today
from ..secrets import clean
from ..state.sessions import PURGED
from ..state.turns import Turn
from ..store import trust
from ..store.add import Request, put
from ..store.draft import MAX_LINE, title_of
from ..store.results import Stored, finish
from ..store.status import set_status, supersede
from ..store.traces import Eraser
from ..store.transaction import Transaction
from ..workspace import Workspace
from .candidate import LESSON, Candidate
from .statement import are_one, statement_of

Proposal = tuple[Candidate, Turn]

TURNED_DOWN = ("rejected", "archived")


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
        self.wishing = [memory for memory in self.workspace.index.awaiting_review() if memory.wish]
        self.eraser = Eraser(self.workspace, self.workspace.index.purges())
        self.quotes = {(memory.project, statement_of(memory.evidence)) for memory in self.earlier if memory.evidence}
        # A search finds neither what was turned down, nor what this transaction makes.
        self.unsearched = [(one.project, statement_of(one.text)) for one in self.earlier if one.status in TURNED_DOWN]

    def add(self, session: str, proposals: Sequence[Proposal]) -> list[Stored]:
        held = [memory for memory in self.earlier if memory.session == session and memory.status not in RETIRED]
        results: list[Stored] = []
        for candidate, turn in proposals:
            project, day = turn.get("project", ""), min(local_day(turn.get("timestamp", "")) or today(), today())
            scopes = ("", *(self.workspace.naming.named(project).names if project else ()))
            text, evidence = clean(candidate["text"]), clean(candidate["evidence"][: MAX_LINE // 2])
            new = Memory(text=text, evidence=evidence, project=project, session=session)
            if candidate.get("kind") != LESSON and self._grant_wishes(new, scopes):
                continue
            full = len(held) + len(results) >= self.limit
            replaced = _to_replace([one for one in held if _may_replace(candidate, one)], candidate, full=full)
            if full and not replaced:
                continue
            old = self.transaction.get(candidate["supersedes"]) if candidate["supersedes"] else None
            old = old if old and _may_replace(candidate, old) else None
            supersedes = old.id if old and (old.updated <= day or old.session == session) else ""  # never a newer one
            if not text or self._is_known(new, scopes):
                continue
            fields = {
                **candidate,
                "text": text,
                "evidence": evidence,
                "session": session,
                "created": day,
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
                self.unsearched.append((result.memory.project, statement_of(text)))
        # Only now, since one sentence can give a session two memories.
        self.quotes.update((result.memory.project, statement_of(result.memory.evidence)) for result in results)
        return results

    def _grant_wishes(self, new: Memory, scopes: Sequence[str]) -> bool:
        """Grants what an agent wished for a memory that makes the user's own statement, and says whether one does."""
        said = [statement_of(text) for text in (new.text, new.evidence)]
        same = [
            memory
            for memory in self.wishing
            if memory.project in scopes and any(are_one(statement_of(memory.text), each) for each in said)
        ]
        for memory in same:
            fields = {**trust.granted(memory), "session": new.session, "evidence": new.evidence}
            # Its title and paths would be injected with it, and are not the user's words.
            fields.update(title=title_of(memory.text), paths=() if memory.wanted_project else memory.paths)
            memory = self.transaction.update(memory, touch=False, **fields)
            if memory.status == "unconfirmed" and not memory.supersedes:  # to retire another still takes a review
                set_status(self.transaction, memory, "", touch=False)
        return bool(same)

    def _is_known(self, new: Memory, scopes: Sequence[str]) -> bool:
        """Whether this very statement, or the words that it quotes, gave a memory before, whatever became of it."""
        said, quote = statement_of(new.text), statement_of(new.evidence)
        if any((scope, quote) in self.quotes for scope in scopes) or self.transaction.with_text(scopes, new.text):
            return True
        others = [other for project, other in self.unsearched if project in scopes]
        others += [statement_of(memory.text) for memory in similar_to(self.workspace.index, [new])[new.id]]
        return any(are_one(said, other) for other in others) or PURGED in self.eraser.erased(new.text, new.project)


def _may_replace(candidate: Candidate, memory: Memory) -> bool:
    """What the agent found out never displaces what the human said."""
    return candidate.get("kind") != LESSON or memory.kind == LESSON


def _to_replace(held: list[Memory], candidate: Candidate, *, full: bool) -> Memory | None:
    """Of the session's memories that await review: the one that it corrects, or at the limit a less important one."""
    waiting = [memory for memory in held if memory.status in AWAITING_REVIEW]
    if corrected := next((memory for memory in waiting if memory.id == candidate["supersedes"]), None):
        return corrected
    rank = {importance: at for at, importance in enumerate(IMPORTANCES)}
    weaker = [memory for memory in waiting if rank.get(memory.importance, 0) > rank[candidate["importance"]]]
    return max(weaker, key=lambda memory: rank[memory.importance]) if weaker and full else None
