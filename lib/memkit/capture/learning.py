"""Runs one learning pass: a model reads a batch of sessions beside what is known, and says what they teach."""

import math
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from ..index import words
from ..index.english import EVERYDAY
from ..index.filters import Filters
from ..memory import Memory
from ..prose import fitting
from ..recall.search import search
from ..vault.repeats import Repeats
from ..workspace import Workspace
from . import prompt
from .answer import parse
from .candidate import Grounded
from .excerpt import Excerpt, Typed, typed_in
from .exclusion import Exclusion
from .extractors import Extractor
from .failures import Failure
from .grounding import Grounds
from .traps import Trap, TrapSurvey

# The shares of a prompt's room, after its instructions, that each part may take. The new turns get the rest.
KNOWN_SHARE, EARLIER_SHARE, FAILURES_SHARE = 0.25, 0.03, 0.15
TURNS_SHARE = 1 - KNOWN_SHARE - EARLIER_SHARE - FAILURES_SHARE
RELATED = 15  # memories that a search for the new turns finds
NEWEST = 100  # memories of any source, which are shown if there is room
LONGEST_EARLIER = 200  # characters
NEW_FAILURES = 2  # of each session, that have not recurred
SHORTER_TURNS = (prompt.HUMAN_TURN, 400, 200)  # bytes, to which a long session's turns are cut before any is left out


class Pass:
    """Holds one batch of sessions, oldest first. `read_before` has the other sessions that its model has been shown."""

    def __init__(self, workspace: Workspace, batch: Sequence[Excerpt], read_before: Container[str]) -> None:
        self.workspace, self.batch, self.read_before = workspace, batch, read_before
        self.typed = {each.session: list(typed_in(each.session, each.turns)) for each in batch}
        self.new = [typed for turns in self.typed.values() for typed in turns]
        self.surveys = [TrapSurvey(workspace, project, self.typed) for project in sorted(batch[0].projects)]

    @property
    def is_trivial(self) -> bool:
        """Says whether nothing could last: no failure is to be shown, and the person only asked or urged on."""
        return not (self.traps or any(typed.may_last for typed in self.new))

    @property
    def has_new_recurrence(self) -> bool:
        """Says whether a failure has just come back for the first time."""
        return any(len(trap.sessions) == 2 for trap, _ in self.traps)

    def _is_new(self, failure: Failure) -> bool:
        return any(failure.session == each.session and failure.number >= each.work.extracted for each in self.batch)

    @cached_property
    def traps(self) -> list[tuple[Trap, list[Failure]]]:
        """Returns the traps to show, the most frequent first, each with its last failure of up to two sessions.

        A trap that has no lesson is shown in its first session, and again whenever its count has doubled.
        """
        shown, singles = [], Counter[str]()
        for survey in self.surveys:
            lessons = survey.lessons()
            for trap in survey.traps:
                old = [one for one in trap.failures if one.session in self.read_before and not self._is_new(one)]
                new = list(filter(self._is_new, trap.failures))
                last = {one.session: one for one in sorted(old + new, key=_by_explanation)}
                has_doubled = len(last).bit_length() > len({one.session for one in old}).bit_length()
                if not has_doubled or any(map(trap.is_taught_by, lessons)):
                    continue
                if len(trap.sessions) == 1:
                    singles[new[0].session] += 1
                    if singles[new[0].session] > NEW_FAILURES or not any(one.fix for one in new):
                        continue
                shown.append((trap, sorted(last.values(), key=_by_explanation)[-2:]))
        return sorted(shown, key=lambda each: -len(each[0].sessions))

    def ask(self, extractor: Extractor, client: str, limit: int) -> list[Grounded]:
        """Returns what the model finds, as far as the sessions bear it out."""
        instructions = prompt.LEARNING % limit + (prompt.LESSONS if self.traps else "")
        room = extractor.room() - len(prompt.framed(instructions, {}).encode()) - 200  # for the sections' tags
        failures = (
            "".join(prompt.failure_line(number, len(trap.sessions), failure) for failure in examples)
            for number, (trap, examples) in enumerate(self.traps, 1)
        )
        known, earlier = self._known(), {prompt.data_line(typed.text): typed for typed in self._earlier()}
        parts = {
            "earlier-turns": fitting(earlier, int(room * EARLIER_SHARE)),
            "known-memories": fitting(known, int(room * KNOWN_SHARE)),
            "failures": fitting(failures, int(room * FAILURES_SHARE)),
        }
        parts["sessions"] = self._session_lines(room - sum(map(prompt.size_of, parts.values())))
        reply = extractor.ask(prompt.framed(instructions, parts), client, max(self.batch[0].projects))
        return list(self._grounds(parts, known, earlier).findings(parse(reply)))

    def _grounds(self, parts: dict[str, list[str]], known: dict[str, str], earlier: dict[str, Typed]) -> Grounds:
        turns = {
            failure.session: survey.turns[failure.session]
            for _, examples in self.traps
            for failure in examples
            for survey in self.surveys
            if failure.session in survey.turns
        }
        return Grounds(
            {**turns, **{each.session: each.turns for each in self.batch}},
            self.new,
            [earlier[line] for line in parts["earlier-turns"]],
            [known[line] for line in parts["known-memories"]],
            [replace(trap, failures=examples) for trap, examples in self.traps],
        )

    def _session_lines(self, room: int) -> list[str]:
        """Returns the new turns in so many bytes. All are shortened before the oldest are left out."""
        for limit in SHORTER_TURNS:
            lines = [line for typed in self.typed.values() for line in prompt.session_lines(typed, limit)]
            if prompt.size_of(lines) + len(lines) <= room:
                break
        return fitting(reversed(lines), room)[::-1]

    def _known(self) -> dict[str, str]:
        """Returns the ids of the known memories by their lines: the related ones, then the most said and the newest."""
        index, repeats = self.workspace.index, Repeats(self.workspace.vault.root)
        filters = Filters([name for survey in self.surveys for name in survey.names if name])
        query = "\n".join(prompt.cut(typed.text, prompt.HUMAN_TURN) for typed in self.new)
        related = [hit.memory for hit in search(self.workspace, query, filters, limit=RELATED, count_use=False)]
        # What waits for review or was rejected is known too, or it would come back in other words.
        learnt = [one for one in index.captured_or(()) if one.recallable or one.status in ("pending", "rejected")]
        learnt.sort(key=lambda one: (one.session in self.typed, repeats.times(one.id), one.updated), reverse=True)
        standing = index.with_ids(index.preference_ids(filters.projects, imported=False)[:RELATED])
        stored = (one for one in islice(index.newest(filters, None), NEWEST) if not one.imported_from)
        exclusion = Exclusion(self.workspace)

        def may_show(memory: Memory) -> bool:
            # What an agent stored is not known yet while it awaits the person's own words.
            return filters.in_scope(memory.project) and not memory.wish and not exclusion.covers(memory.project)

        memories = filter(may_show, (*related, *learnt, *standing, *stored))
        return {prompt.known_line(memory, repeats.times(memory.id)): memory.id for memory in memories}

    def _earlier(self) -> list[Typed]:
        """Returns the short turns of other sessions that share the rarest words with a new turn, the closest first."""
        others = [
            typed
            for survey in self.surveys
            for session, turns in survey.turns.items()
            if session in self.read_before and session not in self.typed
            for typed in typed_in(session, turns)
            if survey.is_here(typed.turn) and len(typed.text) <= LONGEST_EARLIER and typed.may_last
        ]
        scores = _closeness([typed.text for typed in others], [typed.text for typed in self.new])
        return [others[at] for at in sorted(range(len(others)), key=lambda at: -scores[at]) if scores[at]]


def _by_explanation(failure: Failure) -> tuple[bool, bool]:
    """Returns a key that sorts last the failures with a fix and a remark."""
    return bool(failure.fix), bool(failure.remark)


def _closeness(texts: list[str], others: list[str]) -> list[float]:
    """Scores each text by the rare words that it shares with the closest of the others, if it shares two."""
    own, theirs = ([set(stems) - EVERYDAY for stems in words.stems(group)] for group in (texts, others))
    counts = Counter(stem for stems in own for stem in stems)

    def score(one: set[str], other: set[str]) -> float:
        both = one & other
        return sum(math.log(1 + len(own) / counts[stem]) for stem in both) / len(one | other) if len(both) > 1 else 0

    return [max((score(one, other) for other in theirs), default=0) for one in own]
