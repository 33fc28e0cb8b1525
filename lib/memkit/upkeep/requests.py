"""The sentences that a person typed in their last sessions, with those that recur first."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from typing import Any

from ..capture.exclusion import Exclusion
from ..capture.grounding import is_substantial
from ..index import words
from ..index.filters import Filters
from ..memory import local_day
from ..state.sessions import PURGED, Sessions
from ..store.proposals import quote_of
from ..workspace import Workspace

FEWEST_SESSIONS = 3  # that make a habit
SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|[。！？]|$)", re.MULTILINE)
MAX_SENTENCE = 240  # characters
MAX_TYPED = 1200  # characters; a longer turn is mostly pasted, and people speak before and after what they paste
MAX_OF_SESSION = 100  # sentences
MAX_STEMS = 12  # of a sentence, that are paired
EXAMPLES = 5  # of one pair of words


@dataclass
class Sentence:
    text: str
    session: str
    project: str
    day: str
    quote: dict[str, Any]


def sentences_of(workspace: Workspace, session: str, filters: Filters, used: Container[str]) -> list[Sentence]:
    """Without those whose key is in `used`."""
    exclusion = Exclusion(workspace)

    def each() -> Iterator[Sentence]:
        for turn in Sessions(workspace.state).turns(session):
            project = turn.get("project", "")
            if turn["role"] == "user" and "kind" not in turn and filters.in_scope(project):
                for start, text in () if exclusion.covers(project) else _typed(turn["content"]):
                    if (quote := quote_of(session, start, text))["key"] not in used:
                        yield Sentence(text, session, project, local_day(turn.get("timestamp", "")), quote)

    try:
        return list({one.text: one for one in islice(each(), MAX_OF_SESSION)}.values())
    except FileNotFoundError:  # it was forgotten meanwhile
        return []


def _typed(content: str) -> Iterator[tuple[int, str]]:
    """Each sentence after its place."""
    end = len(content.rstrip())
    spans = [(0, end)] if end <= MAX_TYPED else [(0, content.find("\n")), (content.rfind("\n", 0, end) + 1, end)]
    for span in (span for span in spans if span[1] - span[0] <= MAX_TYPED):
        for found in SENTENCE.finditer(content, *span):
            text = found[0].rstrip()
            is_prose = 4 * sum(char.isalpha() or char == " " for char in text) > 3 * len(text)
            if len(text) <= MAX_SENTENCE and is_substantial(text) and is_prose and PURGED not in text:
                yield found.start(), text


def recurring_first(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Those that share two words with other sessions come in groups, then the rest. Empty if nothing recurs."""
    plain = (" ".join(word for word in one.text.split() if "/" not in word) for one in sentences)  # no paths or links
    stems = [sorted(list(dict.fromkeys(each))[:MAX_STEMS]) for each in words.stems(plain)]
    counts = Counter(stem for each in stems for stem in each)
    holders: dict[tuple[str, ...], dict[str, int]] = {}
    for at in sorted(range(len(sentences)), key=lambda at: len(stems[at])):  # a session's shortest says it best
        common = [stem for stem in stems[at] if counts[stem] >= FEWEST_SESSIONS]
        for shared in _keys(common, len(stems[at])):
            holders.setdefault(shared, {}).setdefault(sentences[at].session, at)

    def worth(shared: tuple[str, ...]) -> float:
        """The more sessions the better, and the more seldom its words stand apart."""
        return len(holders[shared]) ** 2 / sum(counts[stem] for stem in shared)

    order: dict[int, None] = {}
    for shared in sorted((key for key in holders if len(holders[key]) >= FEWEST_SESSIONS), key=worth, reverse=True):
        group = list(holders[shared].values())[:EXAMPLES]
        order.update(dict.fromkeys(group))
    rest = sorted(range(len(sentences)), key=lambda at: len(stems[at])) if order else ()
    return [sentences[at] for at in dict.fromkeys([*order, *rest])]


def _keys(stems: Sequence[str], total: int) -> Iterable[tuple[str, ...]]:
    """A sentence of a few words, as in "make it a draft", may have only one that counts."""
    return [*combinations(stems, 2), *((stem, stem) for stem in stems if total <= 3)]
