"""Asks the user's model to judge pairs of similar memories, and turns its verdicts into proposals."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from ..capture.answer import candidate_of, items_in
from ..capture.exclusion import Exclusion
from ..capture.extractors import Extractor, OutOfBudget
from ..capture.prompt import cut, data_line, framed
from ..errors import MemkitError, inform
from ..index.filters import Filters
from ..index.similar import similar_to
from ..memory import Memory, shorten
from ..prose import fitting
from ..secrets import clean
from ..store.proposals import INSIGHT, MERGE, SUPERSEDE, Proposal, Proposals, pair_key, version
from ..workspace import Workspace
from .overlaps import builds_on

Pair = tuple[Memory, Memory]  # the older first

WORTH_A_CALL = 10  # pairs
MAX_CALLS = 3  # in one run
MAX_NEW = 300  # memories for which one run seeks similar ones
MAX_PAIRS = 40  # in one prompt
MAX_TEXT = 1000  # bytes; a longer memory is not judged, since a verdict on a part of it could lose the rest
MAX_WHY = 200
FEWEST_FOR_INSIGHT = 3
ACTIONS = {"contradicts": SUPERSEDE, "repeats": MERGE}
PROMPT = """\
You keep the long-term memory of a coding agent true. Below are pairs of its memories that look alike, each with the \
older first. Judge each pair. The user will be asked about every verdict but "distinct", so give that one when in doubt.
- "contradicts": both cannot be true now, as when a choice was reversed or a value changed. Keep the newer, unless the \
texts show that the older holds.
- "repeats": the one that you keep says all that the other does, so nothing is lost without the other.
- "distinct": each holds something true that the other lacks: another subject, a further detail, or an exception.

Reply with one JSON object and nothing else: {"memories": [...]}, with one item for each pair:
- "pair": its number
- "verdict": one of the three
- "keep": the id of the memory to keep, unless they are distinct
- "why": one short sentence, unless they are distinct

Rarely, three or more memories of one scope add up to a rule that none of them states, and that would change what the \
agent does. A summary or a shared topic is not one. For each such rule, add an item with "verdict": "insight", their \
"ids", the rule as a "text" of one or two sentences in their language, and "cues": 10 words that a request would hold \
when it matters. Give none that was turned down.
"""
VERDICTS = ("contradicts", "repeats", "distinct", "insight")


def propose(workspace: Workspace, projects: Sequence[str] | None, *, asked: bool, may_wait: bool = False) -> int:
    """Makes proposals, and returns how many. Unless the user `asked`, half of the day's budget is left to capture.

    With `may_wait`, a few pairs wait until there are enough to be worth a call.
    """
    extractor = Extractor(workspace)
    client = extractor.usual_client()
    if workspace.dry_run:
        return 0
    if workspace.state.proposals.exists():
        Proposals(workspace).add([])  # drops the lapsed ones, so that no session is told of them
    if not extractor.uses_model(client):
        return 0
    with workspace.state.lock("reflection"):
        if workspace.index.outage:
            return 0
        try:
            if calls := MAX_CALLS if asked else min(MAX_CALLS, extractor.spare_calls()):
                return _judge(workspace, extractor, client, Filters(projects), calls, WORTH_A_CALL if may_wait else 1)
        except OutOfBudget as error:
            inform(str(error))
    return 0


def _candidates(workspace: Workspace, filters: Filters) -> tuple[list[Pair], list[Memory]]:
    """Returns the similar pairs that no model has judged, and the new memories for which pairs were sought."""
    judged, exclusion = Proposals(workspace).judged(), Exclusion(workspace)
    recalled = workspace.index.newest(filters, None)
    new = list(islice((one for one in recalled if version(one) not in judged and _may_send(one, exclusion)), MAX_NEW))
    similar, places = similar_to(workspace.index, new), {memory.id: at for at, memory in enumerate(new)}
    pairs: dict[str, Pair] = {}
    for memory in new:
        for other in similar[memory.id]:
            older, newer = sorted((memory, other), key=lambda one: (one.updated, -places.get(one.id, MAX_NEW)))
            is_settled = newer.supersedes == older.id or builds_on(older, newer) or builds_on(newer, older)
            if other.project == memory.project and _may_send(other, exclusion) and not is_settled:
                pairs[pair_key(older, newer)] = older, newer
    return [pair for key, pair in pairs.items() if key not in judged], new


def _may_send(memory: Memory, exclusion: Exclusion) -> bool:
    return memory.recallable and len(memory.text.encode()) <= MAX_TEXT and not exclusion.covers(memory.project)


def _judge(workspace: Workspace, extractor: Extractor, client: str, filters: Filters, calls: int, fewest: int) -> int:
    """Asks about `fewest` candidates or more, at most `calls` times, and returns how many proposals that made."""
    proposals, made = Proposals(workspace), 0
    pairs, new = _candidates(workspace, filters)
    while len(pairs) >= fewest and calls:
        earlier = [each for each in (*proposals.turned_down(), *proposals.waiting()) if each.action == INSIGHT]
        prompt, shown = _prompt(pairs[:MAX_PAIRS], earlier, extractor.room())
        items = _ask(extractor, client, prompt)
        keys = (pair_key(*pair) for pair in shown.values())
        made += proposals.add([*_verdicts(items, shown), *_insights(items, shown, earlier)], keys)
        pairs, calls = [pair for number, pair in enumerate(pairs, 1) if str(number) not in shown], calls - 1
    unfinished = {memory.id for pair in pairs for memory in pair}
    proposals.add([], (version(memory) for memory in new if memory.id not in unfinished))
    return made


def _ask(extractor: Extractor, client: str, prompt: str) -> list[dict[str, Any]]:
    """Returns the items of the model's answer. Raises MemkitError if there is no answer."""
    items = items_in(extractor.ask(prompt, client))
    usable = [item for item in items or () if isinstance(item, dict) and item.get("verdict") in VERDICTS]
    if items is None or (items and not usable):
        raise MemkitError("reflection will be tried again: the extractor's reply holds no usable verdicts")
    return usable


def _prompt(pairs: Sequence[Pair], earlier: Sequence[Proposal], room: int) -> tuple[str, dict[str, Pair]]:
    """Returns a prompt of at most `room` bytes, and the pairs that it shows by their numbers."""

    def line(number: int, memory: Memory) -> str:
        facts = {"pair": str(number), "id": memory.id, "scope": memory.project or "global", "date": memory.updated}
        return data_line({**facts, "text": cut(clean(memory.text), MAX_TEXT)})

    scopes = {older.project for older, _ in pairs}
    texts = (data_line(cut(each.fields["text"], MAX_WHY)) for each in reversed(earlier) if each.project in scopes)
    parts = {"turned-down": fitting(texts, room // 10), "pairs": []}
    lines = [line(number, older) + line(number, newer) for number, (older, newer) in enumerate(pairs, 1)]
    parts["pairs"] = fitting(lines, room - len(framed(PROMPT, parts).encode())) or lines[:1]
    shown = {str(at + 1): pair for at, pair in enumerate(pairs) if lines[at] in parts["pairs"]}
    return framed(PROMPT, parts), shown


def _verdicts(items: Sequence[dict[str, Any]], shown: dict[str, Pair]) -> Iterator[Proposal]:
    numbered = dict(shown)
    for item in items:
        pair = numbered.pop(str(item.get("pair")).removesuffix(".0"), None)
        if pair and item["verdict"] in ACTIONS and item.get("keep") in (pair[0].id, pair[1].id):
            kept_first = sorted(pair, key=lambda memory: memory.id != item["keep"])
            why = item["why"].encode(errors="replace").decode() if isinstance(item.get("why"), str) else ""
            versions = {memory.id: version(memory) for memory in kept_first}
            yield Proposal(ACTIONS[item["verdict"]], pair[0].project, versions, why=shorten(clean(why), MAX_WHY))


def _insights(
    items: Sequence[dict[str, Any]], shown: dict[str, Pair], earlier: Sequence[Proposal]
) -> Iterator[Proposal]:
    known = {memory.id: memory for pair in shown.values() for memory in pair}
    for item in items:
        ids = list(dict.fromkeys(map(str, item["ids"]))) if isinstance(item.get("ids"), list) else []
        insight = candidate_of(item) if item["verdict"] == "insight" else None
        if not insight or len(ids) < FEWEST_FOR_INSIGHT or not known.keys() >= set(ids):
            continue
        fields = {"text": clean(insight["text"]), "cues": clean(insight["cues"])}
        is_again = any(2 * len(each.versions.keys() & ids) > len(ids) for each in earlier)
        if len({known[name].project for name in ids}) == 1 and not is_again:
            yield Proposal(INSIGHT, known[ids[0]].project, {name: version(known[name]) for name in ids}, fields=fields)
