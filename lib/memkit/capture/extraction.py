"""Extraction: the sessions that are due give candidates, by the rules or by a model, and the best are stored."""

import os
import time
from collections import Counter, deque
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from ..batches import batches
from ..errors import MemkitError, describe, inform, progress
from ..index.filters import Filters
from ..recall.search import search
from ..secrets import clean
from ..state.ledger import Due, Ledger
from ..state.sessions import Sessions
from ..state.turns import SUMMARY, Turn
from ..workspace import Workspace
from . import prompt, rules
from .admission import Proposal, admit
from .answer import parse
from .candidate import Candidate
from .exclusion import Exclusion
from .extractors import Extractor, OutOfBudget
from .grounding import ground, quoted_turn
from .outline import is_trivial, outline
from .report import CaptureReport

MAX_TURNS = 1000  # of each speaker, that one extraction looks at
LONGEST_TURN = 20_000
RELATED = 15
BATCH = 50  # sessions that the rules read before their memories are stored
MAX_FAILURES = 3  # failures, of one session or in a row of one client, before it is left alone
REST_SECONDS = 6 * 3600


class Extraction:
    def __init__(
        self, workspace: Workspace, ledger: Ledger, extractor: Extractor, report: CaptureReport, limit: int
    ) -> None:
        self.workspace, self.ledger, self.extractor = workspace, ledger, extractor
        self.report, self.limit = report, limit
        self.sessions, self.exclusion = Sessions(workspace.state), Exclusion(workspace)

    def run(self, unsaved: Mapping[str, Sequence[Turn]], *, only_named: bool) -> None:
        """One run extracts at a time. The next waits, so that no session is put to a model twice."""
        with self.workspace.state.lock("extraction"):
            due = self._due(only_named and self.report.named is not None)
            if not (self.extractor.is_given or self.workspace.settings.is_on("MEM_EXTRACT_UNATTENDED")):
                due = self._without_unattended(due)
            by_rules = [work for work in due if not self.extractor.uses_model(work.client)]
            # One write for many sessions costs far less than one each. A dry run must see all that it would store.
            size = len(due) + 1 if self.workspace.dry_run else BATCH
            for number, batch in enumerate(batches(by_rules, size), 1):
                self._extract(batch, unsaved, by_model=False)
                progress("extracting", number * size, len(by_rules))
            if not self.workspace.dry_run:
                self._ask_about([work for work in due if self.extractor.uses_model(work.client)])
            self.report.waiting = len(self.ledger.due())

    def _due(self, only_named: bool) -> list[Due]:
        """What the caller named first, then the newest."""
        named = set(self.report.named or ())
        due = [
            work
            for work in self.ledger.due()
            if work.failures < MAX_FAILURES or abs(time.time() - work.failed_at) > REST_SECONDS
        ]
        return sorted(
            (work for work in due if work.session in named or not only_named),
            key=lambda work: work.session not in named,
        )

    def _without_unattended(self, due: Sequence[Due]) -> list[Due]:
        """A script's sessions cost no call. They count as read without a model, so that --extractor can ask for one."""
        skipped = [
            work
            for work in due
            if self.extractor.uses_model(work.client) and self.sessions.about(work.session).get("attended") == "no"
        ]
        if skipped:
            with self.workspace.state.lock("sessions"):
                self.ledger.note_extracted(skipped, by_rules=True)
        return [work for work in due if work not in skipped]

    def _ask_about(self, due: Sequence[Due]) -> None:
        failures: Counter[str] = Counter()
        try:
            for number, work in enumerate(due):
                progress("asking the model", number, len(due))
                if failures[work.client] < MAX_FAILURES:
                    failures[work.client] = 0 if self._extract([work], {}, by_model=True) else failures[work.client] + 1
        except OutOfBudget as error:
            inform(str(error))
        progress("asking the model", len(due), len(due))

    def _extract(self, batch: Sequence[Due], unsaved: Mapping[str, Sequence[Turn]], *, by_model: bool) -> bool:
        """Whether it succeeded. A session that fails is tried again later, and holds up no other."""
        try:
            proposals = {}
            for work in batch:
                turns = self._new_turns(work.session, work.extracted, unsaved.get(work.session, ()))
                candidates = self._ask(work.session, work.client, turns) if by_model else rules.extract(turns)
                proposals[work.session] = [(each, quoted_turn(each, turns) or turns[-1]) for each in candidates]
            self._store(batch, proposals, by_model=by_model)
        except OutOfBudget:
            raise
        except (MemkitError, OSError) as error:
            if getattr(error, "retry_after", 0):  # the model's server is busy, which is no fault of the session's
                raise OutOfBudget(f"{error}; the sessions wait for a later run") from None
            if len(batch) > 1:
                for work in batch:
                    self._extract([work], unsaved, by_model=by_model)
            else:
                self._failed(batch[0].session, describe(error))
            return False
        return True

    def _store(self, batch: Sequence[Due], proposals: Mapping[str, Sequence[Proposal]], *, by_model: bool) -> None:
        with self.workspace.state.lock("sessions"):
            kept = {
                session: each
                for session, each in proposals.items()
                if each and (self.workspace.dry_run or self._is_staged(session))  # it may have been forgotten meanwhile
            }
            if kept:
                self.report.memories += admit(self.workspace, kept, self.limit)
            self.ledger.note_extracted(batch, by_rules=not by_model)

    def _failed(self, session: str, cause: str) -> None:
        problem = f"extraction failed, and will be tried again: {cause}"
        if problem not in self.report.problems:
            self.report.problems.append(problem)
        with self.workspace.state.lock("sessions"):
            self.ledger.note_failure(session)

    def _new_turns(self, session: str, extracted: int, unsaved: Iterable[Turn]) -> list[Turn]:
        """The turns not yet extracted from, after the answer that the first replies to."""
        staged = self.sessions.turns(session, max(extracted - 1, 0)) if self._is_staged(session) else iter(())
        before = next(staged, None) if extracted else None
        earlier = [{**before, "actions": []}] if before and before["role"] != "user" else []
        # Each side has its own room, or a busy agent would crowd out the human.
        newest: dict[bool, deque[tuple[int, Turn]]] = {is_human: deque(maxlen=MAX_TURNS) for is_human in (True, False)}
        for number, turn in enumerate(chain(earlier, staged, unsaved)):
            is_wanted = (turn["content"] or turn.get("actions")) and turn.get("kind") != SUMMARY  # it retells tools
            if is_wanted and not self.exclusion.covers(turn.get("project", "")):
                newest[turn["role"] == "user"].append((number, _shortened(turn)))
        return [turn for _, turn in sorted(chain(*newest.values()))]

    def _is_staged(self, session: str) -> bool:
        return os.path.exists(self.sessions.path(session))

    def _ask(self, session: str, client: str, turns: list[Turn]) -> list[Candidate]:
        if is_trivial(lines := outline(turns)):
            return []
        self.report.asked.append(client)
        said = [line.get("error") or line["content"] for line in lines if line["role"] == "user" or "error" in line]
        projects = {turn.get("project", "") for turn in turns} - {""}
        filters = Filters([name for project in projects for name in self.workspace.naming.named(project).names])
        query = "\n".join(said)[-prompt.MAX_PROMPT :]
        hits = search(self.workspace, query, filters, limit=RELATED, count_use=False)
        own = [memory for memory in self.workspace.index.of_session(session) if memory.recallable]
        # What an agent stored is not shown as known while it awaits the user's own words.
        related = {one.id: clean(one.text) for one in (*own, *(hit.memory for hit in hits)) if not one.wish}
        room = self.extractor.room()
        lessons = room >= prompt.FEWEST_FOR_LESSONS and any(turn.get("actions") for turn in turns)
        reply = self.extractor.ask(prompt.build(lines, related.items(), self.limit, room, lessons=lessons), client)
        return ground(parse(reply), turns, related)


def _shortened(turn: Turn) -> Turn:
    text, half = turn["content"], LONGEST_TURN // 2
    return turn if len(text) <= LONGEST_TURN else {**turn, "content": text[:half] + prompt.GAP + text[-half:]}
