"""Extraction: the sessions that are due give candidates, by the rules or by a model, and the best are stored."""

from __future__ import annotations

import contextlib
import os
import time
from collections import Counter, deque
from itertools import chain

from .. import recall
from ..draft import clean
from ..errors import MemkitError, describe, inform, progress
from ..files import Lock
from ..filters import Filters
from ..index.database import batches
from ..stage.sessions import Sessions
from . import prompt
from .admission import admit, propose
from .answer import parse
from .exclusion import Exclusion
from .extractors import OutOfBudget
from .grounding import ground, is_substantial

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from ..workspace import Workspace
    from . import Candidate, Turn
    from .admission import Proposal
    from .extractors import Extractor
    from .ledger import Ledger
    from .run import Outcome

WINDOW = 1_000_000  # characters of a session's newest turns that one extraction looks at
LONGEST_TURN = 20_000
RELATED = 15
BATCH = 50  # sessions that the rules read before their memories are stored
PATIENCE = 3  # failures, of one session or in a row of one client, before it is left alone
REST_SECONDS = 6 * 3600


class Due:
    """A session of `turns` turns, of which the first `extracted` are done with."""

    def __init__(self, session: str, client: str, extracted: int, turns: int) -> None:
        self.session, self.client, self.extracted, self.turns = session, client, extracted, turns


class Extraction:
    def __init__(
        self, workspace: Workspace, ledger: Ledger, extractor: Extractor, outcome: Outcome, limit: int
    ) -> None:
        self.workspace, self.ledger, self.extractor = workspace, ledger, extractor
        self.outcome, self.limit = outcome, limit
        self.sessions, self.exclusion = Sessions(workspace.state), Exclusion(workspace)

    def _locked(self, lock: Lock) -> contextlib.AbstractContextManager[object]:
        return contextlib.nullcontext() if self.workspace.dry_run else lock

    def run(self, unsaved: Mapping[str, Sequence[Turn]], *, only_named: bool) -> None:
        """One run extracts at a time. The next waits, so that no session is put to a model twice."""
        with self._locked(Lock(self.workspace.state + "/capture/extraction.lock")):
            due = self._due(only_named and self.outcome.named is not None)
            by_rules = [work for work in due if not self.extractor.uses_model(work.client)]
            # One write for many sessions costs far less than one each. A dry run must see all that it would store.
            size = len(due) + 1 if self.workspace.dry_run else BATCH
            for number, batch in enumerate(batches(by_rules, size), 1):
                self._extract(batch, unsaved, by_model=False)
                progress("extracting", number * size, len(by_rules))
            if not self.workspace.dry_run:
                self._ask_about([work for work in due if self.extractor.uses_model(work.client)])
            self.outcome.waiting = self.ledger.value("SELECT count(*) FROM sessions WHERE due")

    def _due(self, only_named: bool) -> list[Due]:
        """What the caller named first, then the newest."""
        sql = f"""SELECT id, client, extracted, turns FROM sessions
                  WHERE due AND (failures < {PATIENCE} OR abs(? - failed_at) > {REST_SECONDS})
                  ORDER BY failures, latest DESC, id"""
        named = set(self.outcome.named or ())
        due = [Due(*row) for row in self.ledger.db.execute(sql, (time.time(),)) if row[0] in named or not only_named]
        return sorted(due, key=lambda work: work.session not in named)

    def _ask_about(self, due: Sequence[Due]) -> None:
        failures: Counter[str] = Counter()
        try:
            for number, work in enumerate(due):
                progress("asking the model", number, len(due))
                if failures[work.client] < PATIENCE:
                    failures[work.client] = 0 if self._extract([work], {}, by_model=True) else failures[work.client] + 1
        except OutOfBudget as error:
            inform(str(error))
        progress("asking the model", len(due), len(due))

    def _extract(self, batch: Sequence[Due], unsaved: Mapping[str, Sequence[Turn]], *, by_model: bool) -> bool:
        """Whether it succeeded. A session that fails is tried again later, and holds up no other."""
        try:
            proposals = {}
            for work in batch:
                turns = self._window(work.session, work.extracted, unsaved.get(work.session, ()))
                candidates = self._ask(work.session, work.client, turns) if by_model else _by_rules(turns)
                proposals[work.session] = propose(candidates, turns, self.limit)
            self._store(batch, proposals, by_model=by_model)
        except OutOfBudget:
            raise
        except (MemkitError, OSError) as error:
            if len(batch) > 1:
                for work in batch:
                    self._extract([work], unsaved, by_model=by_model)
            else:
                self._failed(batch[0].session, describe(error))
            return False
        return True

    def _store(self, batch: Sequence[Due], proposals: Mapping[str, Sequence[Proposal]], *, by_model: bool) -> None:
        sql = "UPDATE sessions SET extracted = ?, by_rules = ?, due = turns > ?, failures = 0 WHERE id = ?"
        with self._locked(self.sessions.lock()), self.ledger.db:
            kept = {
                session: each
                for session, each in proposals.items()
                if each and (self.workspace.dry_run or self._is_staged(session))  # it may have been forgotten meanwhile
            }
            if kept:
                self.outcome.memories += admit(self.workspace, kept, self.limit)
            self.ledger.db.executemany(sql, [(work.turns, not by_model, work.turns, work.session) for work in batch])

    def _failed(self, session: str, cause: str) -> None:
        problem = f"extraction failed, and will be tried again: {cause}"
        if problem not in self.outcome.problems:
            self.outcome.problems.append(problem)
        with self._locked(self.sessions.lock()), self.ledger.db:
            self.ledger.update(session, "failures = failures + 1, failed_at = ?", time.time())

    def _window(self, session: str, extracted: int, unsaved: Iterable[Turn]) -> list[Turn]:
        """The human turns not yet extracted from, each after the answer that it replies to."""
        staged = self.sessions.turns(session, max(extracted - 1, 0)) if self._is_staged(session) else iter(())
        before = next(staged, None) if extracted else None
        answer = [before] if before and before["role"] != "user" else []
        window: deque[Turn] = deque()
        size = 0
        for turn in chain(staged, unsaved):
            if turn["role"] != "user":
                answer = [turn]
                continue
            if turn["content"] and not self.exclusion.covers(turn.get("project", "")):
                for kept in (*answer, turn):
                    window.append(_shortened(kept, LONGEST_TURN if kept is turn else prompt.ASSISTANT_TURN))
                    size += len(window[-1]["content"]) + 100
                while size > WINDOW:
                    size -= len(window.popleft()["content"]) + 100
            answer = []
        return list(window)

    def _is_staged(self, session: str) -> bool:
        return os.path.exists(self.sessions.path(session))

    def _ask(self, session: str, client: str, turns: list[Turn]) -> list[Candidate]:
        said = [turn["content"] for turn in turns if turn["role"] == "user"]
        if not any(map(is_substantial, said)):
            return []
        projects = {turn.get("project", "") for turn in turns} - {""}
        filters = Filters([name for project in projects for name in self.workspace.project(project).names])
        query = "\n".join(said)[-prompt.MAX_PROMPT :]
        hits = recall.search(self.workspace, query, filters, limit=RELATED, count_use=False)
        own = [
            memory for memory in self.workspace.index.select("live AND session = ?", (session,)) if memory.recallable
        ]
        related = {memory.id: clean(memory.text) for memory in (*own, *(hit.memory for hit in hits))}
        reply = self.extractor.ask(prompt.build(turns, related.items(), self.limit), client)
        return ground(parse(reply), turns, related)


def _by_rules(turns: list[Turn]) -> list[Candidate]:
    from . import rules

    return rules.extract(turns)


def _shortened(turn: Turn, limit: int) -> Turn:
    text = turn["content"]
    return turn if len(text) <= limit else {**turn, "content": text[: limit // 2] + prompt.GAP + text[-limit // 2 :]}
