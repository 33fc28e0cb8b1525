"""Decides what becomes of each finding: a new memory, a repeat of a known one, a replacement, or nothing."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..index.similar import similar_to
from ..memory import AWAITING_REVIEW, IMPORTANCES, RETIRED, Memory, content_key
from ..secrets import clean
from ..state.hook_session import HookSession
from ..state.sessions import PURGED
from ..store import trust
from ..store.add import Request, put
from ..store.draft import MAX_LINE, title_of
from ..store.repeats import count_sessions
from ..store.results import Stored, finish
from ..store.status import set_status, supersede, without_successor
from ..store.traces import Eraser
from ..store.transaction import Transaction
from ..vault.repeats import Repeats
from ..workspace import Workspace
from .candidate import LESSON, Candidate, Grounded, comparable, day_of
from .permission import grants_permission
from .statement import are_one, statement_of
from .voice import own_lines

TURNED_DOWN = ("rejected", "archived")


def admit(workspace: Workspace, findings: Sequence[Grounded], limit: int, ended: Callable[[str], str]) -> list[Memory]:
    """Acts on the findings, and returns the new memories. `ended` gives the time of a session's last turn."""
    with Transaction(workspace) as transaction:
        admission = _Admission(transaction, limit, ended)
        recurring_first = sorted(findings, key=lambda finding: len(finding.sayings) == 1)
        created = [memory for finding in recurring_first if (memory := admission.add(finding))]
    results = [Stored(transaction.changed[memory.id], "created") for memory in created]
    return [result.memory for result in finish(transaction, results)]


class _Admission:
    def __init__(self, transaction: Transaction, limit: int, ended: Callable[[str], str]) -> None:
        self.transaction, self.workspace, self.limit, self.ended = transaction, transaction.workspace, limit, ended
        self.repeats = Repeats(self.workspace.vault.root)
        self.learnt = self.workspace.index.captured_or(TURNED_DOWN)
        self.unsearched = [one for one in self.learnt if not one.recallable]  # and what this transaction makes
        self.wishing = [memory for memory in self.workspace.index.awaiting_review() if memory.wish]
        self.eraser = Eraser(self.workspace, self.workspace.index.purges())

    def add(self, finding: Grounded) -> Memory | None:
        """Acts on one finding, and returns its memory if that is new."""
        candidate, (session, turn, quote) = finding.candidate, finding.sayings[0]
        if candidate.get("kind") == LESSON:  # it leaves as much room as it can for what the person said
            session, turn, quote = min(finding.sayings, key=lambda saying: len(self._held(saying.session)))
        project = turn.get("project", "")
        scopes = ("", *(self.workspace.naming.named(project).names if project else ()))
        text, evidence = clean(candidate["text"]), clean(quote[: MAX_LINE // 2])
        new = Memory(text=text, evidence=evidence, project=project, session=session, updated=day_of(turn))
        needs_review = bool(candidate.get("permission")) or grants_permission(text)
        is_surely_theirs = comparable(quote) in comparable(" ".join(own_lines(turn["content"])))
        if candidate.get("kind") != LESSON and is_surely_theirs and not needs_review and self._grant(new, scopes):
            return None
        old = self.transaction.get(candidate["supersedes"] or "")
        old = old if old and old.status not in RETIRED and _may_replace(candidate, old) else None
        known = self._known(candidate, new, scopes)
        if known and known.status == "superseded" and old and not self._is_newer(old, new):
            known = self._revived(known, needs_review)
        memory = known or self._create(finding, new, old, needs_review)
        if not memory or memory.status in RETIRED:
            return None
        if known and candidate.get("repeats") and not needs_review:
            memory = self._widened(known, new)
        if old and old.id != memory.id and (not known or memory.status in AWAITING_REVIEW):
            memory = self._replace(old, memory, new)
        if memory.status in RETIRED:
            return None
        if _may_replace(candidate, memory):
            self._count(memory, finding, was_known=bool(known))
        return None if known else memory

    def _revived(self, memory: Memory, needs_review: bool) -> Memory:
        """Brings back a superseded memory to which the person has returned."""
        status = "pending" if needs_review or grants_permission(memory.text) else "unconfirmed"
        return self.transaction.update(memory, touch=False, status=status, links=without_successor(memory))

    def _known(self, candidate: Candidate, new: Memory, scopes: Sequence[str]) -> Memory | None:
        """Returns the memory that the model names, that makes this very statement, or that these words gave before."""
        named = self.transaction.get(candidate.get("repeats", ""))
        if named or not new.text:
            return named if named and named.project in scopes else None
        if same := self.transaction.with_text(scopes, new.text):
            return same
        said, quote = statement_of(new.text), statement_of(new.evidence)
        others = (*self.unsearched, *similar_to(self.workspace.index, [new])[new.id])
        found = [one for one in others if are_one(said, statement_of(one.text))]
        if quote and not candidate["supersedes"]:
            found += [one for one in self.learnt if statement_of(one.evidence) == quote]
        return next((self.transaction.get(one.id) for one in found if one.project in scopes), None)

    def _held(self, session: str) -> list[Memory]:
        """Returns the memories that count against a session's limit."""
        ids = {one.id for one in (*self.learnt, *self.unsearched) if one.session == session}
        return [one for one in map(self.transaction.get, sorted(ids)) if one and one.status not in RETIRED]

    def _create(self, finding: Grounded, new: Memory, old: Memory | None, needs_review: bool) -> Memory | None:
        """Stores a new memory, unless its session has its share of memories that are no less important."""
        if not new.text or self._was_purged(new):
            return None
        candidate = finding.candidate
        held = self._held(new.session)
        weaker = None
        if len(held) >= self.limit and not (old and old in held and old.status in AWAITING_REVIEW):
            rank = IMPORTANCES.index
            earlier = (one for one in held if one.id not in self.transaction.changed)  # a reply has its best first
            waiting = (one for one in earlier if one.status in AWAITING_REVIEW and _may_replace(candidate, one))
            weaker = max(waiting, key=lambda one: rank(one.importance), default=None)
            if not weaker or rank(weaker.importance) <= rank(candidate["importance"]):
                return None
        fields = {
            **candidate,
            "text": new.text,
            "evidence": new.evidence,
            "session": new.session,
            "created": new.updated,
            "source": "auto-capture",
            "status": "pending" if needs_review else "unconfirmed",
            "project": None if candidate["personal"] else new.project or None,
            "supersedes": "",
        }
        result = put(self.transaction, Request(self.workspace, fields))
        if result.action != "created":
            return None
        self.unsearched.append(result.memory)
        return supersede(self.transaction, weaker, result.memory) if weaker else result.memory

    def _was_purged(self, new: Memory) -> bool:
        return PURGED in self.eraser.erased(new.text, new.project)

    def _widened(self, known: Memory, new: Memory) -> Memory:
        """Rewords a memory as the model has widened it, unless the user has confirmed or edited it."""
        if not (new.text and _is_learnt(known) and known.recallable) or known.kind == LESSON or self._was_purged(new):
            return known
        title, key = title_of(new.text), known.learnt_as and _key(new)
        return self.transaction.update(known, text=new.text, title=title, learnt_as=key, updated=known.updated)

    def _is_newer(self, old: Memory, new: Memory) -> bool:
        """Says whether a known memory was last said after a finding, as happens when old sessions are read late."""
        if old.session == new.session:
            return False
        return (old.updated, self.ended(old.session)) > (new.updated, self.ended(new.session))

    def _replace(self, old: Memory, memory: Memory, new: Memory) -> Memory:
        """Retires the older of two memories that contradict each other. One that the user confirmed waits for them."""
        if self._is_newer(old, new):
            supersede(self.transaction, memory, old)
            return self.transaction.update(memory, touch=False, updated=memory.updated)
        is_unvouched = _is_learnt(old) or old.status == "unconfirmed"
        if is_unvouched and _may_retire_unasked(memory, old) and (old.recallable or old.session == new.session):
            memory = supersede(self.transaction, old, memory)
            self.transaction.update(old, touch=False, updated=old.updated)  # it may come back, with its own date
            return self.transaction.update(memory, touch=False, supersedes=old.supersedes)
        return self.transaction.update(memory, touch=False, supersedes=old.id)

    def _count(self, memory: Memory, finding: Grounded, *, was_known: bool) -> None:
        """Counts the finding's sessions. What the person said in two needs no review."""
        days = {saying.session: day_of(saying.turn) for saying in finding.sayings}
        ignored_in = [
            session
            for session in (days if was_known and memory.kind != LESSON else ())
            if session != memory.session
            and (memory.imported_from or memory.id in HookSession(self.workspace.state, session).seen)
        ]
        memory = count_sessions(self.transaction, self.repeats, memory, days, ignored_in)
        old = self.transaction.get(memory.supersedes)
        is_theirs = memory.source == "auto-capture" and memory.kind != LESSON and not self.workspace.by_agent
        is_settled = self.repeats.times(memory.id) > 1 and (not old or _may_retire_unasked(memory, old))
        is_settled = is_settled and not trust.reaches_repositories(self.workspace.naming.named(memory.project or "/"))
        if memory.status == "unconfirmed" and is_theirs and is_settled and not grants_permission(memory.text):
            memory = self.transaction.update(memory, touch=False, learnt_as=_key(memory))
            set_status(self.transaction, memory, "", touch=False)

    def _grant(self, new: Memory, scopes: Sequence[str]) -> bool:
        """Makes an agent's memory global or critical as it asked, if the user has said it. Says whether one was."""
        said = [statement_of(text) for text in (new.text, new.evidence)]
        same = [
            memory
            for memory in self.wishing
            if memory.project in scopes and any(are_one(statement_of(memory.text), each) for each in said)
        ]
        for memory in same:
            fields = {**trust.granted(memory), "session": new.session, "evidence": new.evidence}
            # Its title, context and paths would be shown with it, and are not the user's words.
            fields.update(title=title_of(memory.text), context="", paths=() if memory.wanted_project else memory.paths)
            memory = self.transaction.update(memory, touch=False, **fields)
            if memory.status == "unconfirmed" and not memory.supersedes:  # to retire another still takes a review
                set_status(self.transaction, memory, "", touch=False)
        return bool(same)


def _key(memory: Memory) -> str:
    return content_key("", memory.text)[2:]


def _is_learnt(memory: Memory) -> bool:
    """Says whether a memory was captured, and the user has neither confirmed nor edited it."""
    return memory.source == "auto-capture" and (memory.status in AWAITING_REVIEW or memory.learnt_as == _key(memory))


def _may_replace(candidate: Candidate, memory: Memory) -> bool:
    """Says whether a candidate may act on a memory. What the agent found out never displaces what the human said."""
    return candidate.get("kind") != LESSON or memory.kind == LESSON


def _may_retire_unasked(memory: Memory, old: Memory) -> bool:
    """Says whether a memory is recalled wherever the old one is, and the old one is no critical rule."""
    is_critical = old.importance == "critical" and old.status not in AWAITING_REVIEW
    return (memory.recallable or not old.recallable) and memory.project in ("", old.project) and not is_critical
