"""Decides which sessions are read together and when, by the rules or by a model, and stores what they give."""

import os
import time
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from ..batches import batches
from ..errors import MemkitError, describe, inform, progress
from ..state.ledger import Due, Ledger
from ..state.sessions import Sessions
from ..state.turns import UNDONE, Turn
from ..workspace import Workspace
from . import prompt, rules
from .admission import admit
from .candidate import Grounded
from .excerpt import Excerpt, typed_in
from .exclusion import Exclusion
from .extractors import Extractor, OutOfBudget
from .learning import TURNS_SHARE, Pass
from .report import CaptureReport

MAX_TURNS = 1000  # of each speaker, that one extraction looks at
LONGEST_TURN = 20_000  # characters
RULES_BATCH = 50  # sessions that the rules read before their memories are stored
MODEL_BATCH = 10  # sessions in one prompt
# Bytes of a call besides what was typed, as measured on real sessions: instructions, memories, failures and the reply.
AROUND_TURNS, FOR_A_SESSION = 6000, 1000
MAX_FAILURES = 3  # failures, of one session or in a row of one client, before it is left alone
REST_SECONDS = 6 * 3600


class Extraction:
    def __init__(
        self, workspace: Workspace, ledger: Ledger, extractor: Extractor, report: CaptureReport, limit: int
    ) -> None:
        self.workspace, self.ledger, self.extractor = workspace, ledger, extractor
        self.report, self.limit = report, limit
        self.sessions, self.exclusion = Sessions(workspace.state), Exclusion(workspace)
        self.unsaved: Mapping[str, Sequence[Turn]] = {}  # the new turns of a dry run

    def run(self, unsaved: Mapping[str, Sequence[Turn]], *, may_wait: bool, is_backfill: bool) -> None:
        """Extracts from the sessions that are due. Runs take turns, so that no session is put to a model twice.

        With `may_wait`, a project's only session waits for the next, unless it holds something urgent.
        """
        self.unsaved = unsaved
        with self.workspace.state.lock("extraction"):
            due = self._due()
            by_rules = [work for work in due if not self.extractor.uses_model(work.client)]
            # One write for many sessions costs far less than one each. A dry run must see all that it would store.
            size = len(due) + 1 if self.workspace.dry_run else RULES_BATCH
            for number, batch in enumerate(batches(by_rules, size), 1):
                self._read_by_rules(batch)
                progress("extracting", number * size, len(by_rules))
            if by_model := self._for_model(due):
                # A backfill takes two calls or more, so that the model checks one part's memories against the rest.
                most = (len(by_model) + 1) // 2 if is_backfill else len(by_model)
                if self.workspace.dry_run:
                    self._estimate(by_model, min(most, MODEL_BATCH))
                else:
                    self._learn(by_model, min(most, MODEL_BATCH), may_wait)
            self.report.waiting = len(self.ledger.due())

    def _due(self) -> list[Due]:
        """Returns the sessions that the caller named, then the newest. An extractor given for some sees no others."""
        named = set(self.report.named or ())
        only_named = self.extractor.is_given and self.report.named is not None
        due = [
            work
            for work in self.ledger.due()
            if (work.session in named or not only_named)
            and (work.failures < MAX_FAILURES or abs(time.time() - work.failed_at) > REST_SECONDS)
        ]
        return sorted(due, key=lambda work: work.session not in named)

    def _for_model(self, due: Sequence[Due]) -> list[Due]:
        """Returns the sessions for a model. Unattended ones are marked as read by the rules, unless asked for."""
        wanted = [work for work in due if self.extractor.uses_model(work.client)]
        if not (self.extractor.is_given or self.workspace.settings.is_on("MEM_EXTRACT_UNATTENDED")):
            unattended = [work for work in wanted if self.sessions.about(work.session).get("attended") == "no"]
            self._store(unattended, [], by_model=False)
            wanted = [work for work in wanted if work not in unattended]
        if wanted and (cause := self.workspace.vault.unwritable()):
            inform(f"the sessions wait for the vault, in which repeats are counted: {cause}")
            return []
        return wanted

    def _read_by_rules(self, batch: Sequence[Due]) -> None:
        """Stores the requests to remember of these sessions. One that fails holds up no other."""
        try:
            excerpts = map(self._excerpt, reversed(batch))
            findings = [finding for each in excerpts for finding in rules.extract(each.session, each.turns)]
            self._store(batch, findings, by_model=False)
        except (MemkitError, OSError) as error:
            if len(batch) == 1:
                self._failed(batch, error)
            else:
                for work in batch:
                    self._read_by_rules([work])

    def _estimate(self, due: Sequence[Due], size: int) -> None:
        """Records about what each call would cost."""
        for batch in self._batches(due, size, {}):
            typed = [list(typed_in(each.session, each.turns)) for each in batch]
            if any(one.may_last for turns in typed for one in turns):
                said = sum(prompt.size_of(prompt.session_lines(turns)) for turns in typed)
                cost = min(said + AROUND_TURNS + FOR_A_SESSION * len(batch), self.extractor.room())
                self.report.estimate.append((len(batch), cost))

    def _learn(self, due: Sequence[Due], size: int, may_wait: bool) -> None:
        """Runs a learning pass for each batch, for as long as the budget lasts and its client answers."""
        failures, done = Counter[str](), 0
        projects: dict[str, frozenset[str]] = {}
        for batch in self._batches(due, size, projects):
            progress("asking the model", done, len(due))
            works, client = [each.work for each in batch], batch[-1].work.client
            done += len(batch)
            if failures[client] >= MAX_FAILURES:
                continue
            try:
                learning = Pass(self.workspace, batch, self.ledger.read_by_model(self._asked(works[0])))
                is_alone = sum(bool(each & batch[0].projects) for each in projects.values()) == 1
                if learning.is_trivial:
                    self._store(works, [], by_model=True)
                elif not (may_wait and is_alone) or _is_urgent(learning):
                    self.report.asked.append(client)
                    self._store(works, learning.ask(self.extractor, client, self.limit), by_model=True)
                    failures[client] = 0
            except (MemkitError, OSError) as error:
                if isinstance(error, OutOfBudget) or getattr(error, "retry_after", None):  # not their fault
                    inform(f"{error}; the sessions wait for a later run")
                    break
                self._failed(works, error)
                failures[client] += 1
        progress("asking the model", len(due), len(due))

    def _asked(self, work: Due) -> str:
        """Returns the client whose model reads a session, or "" if one model reads them all."""
        return work.client if self.extractor.kind == "agent" else ""

    def _batches(self, due: Sequence[Due], size: int, projects: dict[str, frozenset[str]]) -> Iterator[list[Excerpt]]:
        """Returns batches that share their projects and their model, and fills in each session's `projects`.

        Only as many sessions are read as today's budget can cover. One that keeps failing goes by itself.
        """
        room = self.extractor.room() * TURNS_SHARE
        filled: list[list[Due]] = []
        filling: dict[object, tuple[list[Due], int]] = {}
        for work in islice(due, MODEL_BATCH * (self.extractor.budget.left() + 1)):
            try:
                excerpt = self._excerpt(work)
            except OSError as error:
                self._failed([work], error)
                continue
            projects[work.session] = excerpt.projects
            kind = (excerpt.projects, self._asked(work), work.failures > 1 and work.session)
            needed = prompt.size_of(prompt.session_lines(list(typed_in(work.session, excerpt.turns))))
            batch, used = filling.get(kind, ([], 0))
            if not batch or len(batch) >= size or used + needed > room:
                batch, used = [], 0
                filled.append(batch)
            batch.append(work)
            filling[kind] = batch, used + needed
        for batch in filled:
            yield list(map(self._excerpt, sorted(batch, key=lambda work: self.ledger.latest(work.session))))

    def _store(self, batch: Sequence[Due], findings: Iterable[Grounded], *, by_model: bool) -> None:
        """Stores the findings of the sessions that were not forgotten meanwhile, and notes the batch as read."""
        with self.workspace.state.lock("sessions"):
            kept = [
                finding
                for finding in findings
                if self.workspace.dry_run or all(self._is_staged(saying.session) for saying in finding.sayings)
            ]
            if kept:
                self.report.memories += admit(self.workspace, kept, self.limit, self.ledger.latest)
            self.ledger.note_extracted(batch, by_rules=not by_model)

    def _failed(self, batch: Sequence[Due], error: Exception) -> None:
        problem = f"extraction failed, and will be tried again: {describe(error)}"
        if problem not in self.report.problems:
            self.report.problems.append(problem)
        with self.workspace.state.lock("sessions"):
            for work in batch:
                self.ledger.note_failure(work.session)

    def _excerpt(self, work: Due) -> Excerpt:
        """Returns the turns not yet extracted from, after the answer that the first replies to."""
        session, extracted = work.session, work.extracted
        staged = self.sessions.turns(session, max(extracted - 1, 0)) if self._is_staged(session) else iter(())
        before = next(staged, None) if extracted else None
        earlier = [{**before, "actions": []}] if before and before["role"] != "user" else []
        # Each side has its own room, or a busy agent would crowd out the human.
        newest: dict[bool, deque[tuple[int, Turn]]] = {is_human: deque(maxlen=MAX_TURNS) for is_human in (True, False)}
        for number, turn in enumerate(chain(earlier, staged, self.unsaved.get(session, ()))):
            if UNDONE not in turn and not self.exclusion.covers(turn.get("project", "")):
                if len(turn["content"]) > LONGEST_TURN:
                    turn["content"] = prompt.cut(turn["content"], LONGEST_TURN)
                newest[turn["role"] == "user"].append((number, turn))
        return Excerpt(work, [turn for _, turn in sorted(chain(*newest.values()))])

    def _is_staged(self, session: str) -> bool:
        return os.path.exists(self.sessions.path(session))


def _is_urgent(learning: Pass) -> bool:
    """Says whether a lone session must be read now: for a request to remember, a trap that came back, or a retry."""
    (only,) = learning.batch
    return bool(only.work.failures or rules.extract(only.session, only.turns) or learning.has_new_recurrence)
