"""What is worth a model's reading in a session: the human's words, the final answers, and each failure with its fix.

An outline is a list of turns. Besides "user" and "assistant", their roles are FAILED, RAN, CHANGED and REMARK.
Those that tell of one failure share a `trouble` number, which is lower the likelier it is to hold a lesson.
"""

import re
from collections.abc import Iterator, Sequence

from ..shell import steps_of
from ..state.turns import Turn, changed_path
from .grounding import is_substantial
from .work import is_only_looking

FAILED, RAN, CHANGED, REMARK = "failed", "ran", "changed", "remark"
FOLLOWED = 40  # things that the agent did after a failure, among which its fix is looked for
SHOWN = 3  # of them, besides the one that shows the fix to work
MAX_CHANGED = 5  # files that are named with an answer

# A prompt made of these alone only moves the work along.
ROUTINE = frozenset(
    """a again ahead all an and awesome branch can carry change changes check ci code commit continue cool could create
    do done draft fine fix for go good great hello hey hi it keep let's lets lgtm lint look looks main make me merge
    much next nice now ok okay on open out perfect please pr proceed pull push rebase retry review run so sounds status
    sure test tests thank thanks that the them then there these this to try up very with yeah yep yes
    you""".split()  # noqa: SIM905
)
SHORT_QUESTION = r"(?:what|where|which|when|who|how)\b[^.,;:!?\n]{0,80}\?"


def outline(turns: Sequence[Turn]) -> list[Turn]:
    events = list(_events(turns))
    troubles = sorted(_troubles(events), key=lambda places: (_changes_files(events, places), -places[0]))
    numbers = {at: number for number, places in reversed(list(enumerate(troubles))) for at in places}
    return [
        {**event, "trouble": numbers[at]} if at in numbers else event
        for at, event in enumerate(events)
        if at in numbers or event["role"] in ("user", "assistant")
    ]


def is_trivial(lines: Sequence[Turn]) -> bool:
    """Whether nothing in an outline could last: no failure was overcome, and the human only asked or urged on."""
    return not any("trouble" in line or (line["role"] == "user" and _tells(line["content"])) for line in lines)


def _tells(prompt: str) -> bool:
    lowered = prompt.strip().lower().replace("’", "'")
    is_routine = ROUTINE.issuperset(re.findall(r"[\w']+", lowered))
    return is_substantial(prompt) and not is_routine and not re.fullmatch(SHORT_QUESTION, lowered)


def _events(turns: Sequence[Turn]) -> Iterator[Turn]:
    """In order. What the agent said last before the human spoke again, or the session ended, is its answer."""
    answers, last = set(), -1
    for at, turn in enumerate(turns):
        if turn["role"] == "user":
            answers.add(last)
        elif turn["content"]:
            last = at
    answers.add(last)
    changed: dict[str, None] = {}
    for at, turn in enumerate(turns):
        if turn["role"] == "user":
            yield turn
        elif at in answers:
            yield {"role": "assistant", "content": turn["content"], "changed": list(changed)[:MAX_CHANGED]}
            changed = {}
        elif turn["content"]:
            yield {"role": REMARK, "content": turn["content"]}
        for action in turn.get("actions", ()):
            if path := changed_path(action):
                changed.update({} if path.startswith("/") else {path: None})
                yield {"role": CHANGED, "content": path}
            elif "command" in action and "error" in action:
                yield {"role": FAILED, "content": action["command"], "error": action["error"]}
            elif "command" in action and not is_only_looking(action["command"]):
                yield {"role": RAN, "content": action["command"]}


def _troubles(events: Sequence[Turn]) -> Iterator[list[int]]:
    """For each new failure after which something worked: its place, and those of what the agent said and did next."""
    seen = set()
    for start, failure in enumerate(events):
        if failure["role"] != FAILED or (failure["content"], failure["error"]) in seen:
            continue
        later = range(start + 1, min(start + 1 + FOLLOWED, len(events)))
        tried = _programs(failure["content"])
        end = next((at for at in later if events[at]["role"] == RAN and tried & _programs(events[at]["content"])), 0)
        between = range(start + 1, end) if end else later
        done = {events[at]["content"]: at for at in reversed(between) if events[at]["role"] in (RAN, CHANGED)}
        if end or done:
            seen.add((failure["content"], failure["error"]))
            remarks = [at for at in between if events[at]["role"] == REMARK]
            explained = remarks[:1] + remarks[-1:] if end else remarks[:1]
            yield sorted({start, *explained, *sorted(done.values())[:SHOWN], end or start})


def _programs(command: str) -> set[tuple[str, ...]]:
    return {tuple(step[:2]) for step in steps_of(command) if not is_only_looking(" ".join(step[:2]))}


def _changes_files(events: Sequence[Turn], places: Sequence[int]) -> bool:
    """A failure that an edit cured is mostly a slip in the code of the day."""
    return any(events[at]["role"] == CHANGED for at in places)
