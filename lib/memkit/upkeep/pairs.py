"""Pairs of memories that are alike, and what the model's verdicts on them propose."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from ..capture.answer import candidate_of
from ..capture.exclusion import Exclusion
from ..capture.extractors import Extractor
from ..capture.prompt import cut, data_line, framed
from ..index.filters import Filters
from ..index.similar import similar_to
from ..memory import Memory, shorten
from ..prose import fitting
from ..secrets import clean
from ..store.proposals import INSIGHT, MERGE, SUPERSEDE, Proposal, Proposals, pair_key, version
from ..workspace import Workspace
from . import asking
from .overlaps import builds_on

Pair = tuple[Memory, Memory]  # the older first

MAX_NEW = 300  # memories that one run finds the likes of
MAX_PAIRS = 40  # in one prompt
MAX_TEXT = 1000  # bytes; a longer memory is not judged, since a verdict on a part of it could lose the rest
MAX_WHY = 200
FEWEST_FOR_INSIGHT = 3
ACTIONS = {"contradicts": SUPERSEDE, "repeats": MERGE}


def candidates(workspace: Workspace, filters: Filters) -> tuple[list[Pair], list[Memory]]:
    """The pairs that no model has judged, and the memories that were searched for them: the newest that never were."""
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


def judge(workspace: Workspace, extractor: Extractor, client: str, filters: Filters, calls: int) -> int:
    """Returns how many proposals at most so many calls of the model made."""
    proposals, made = Proposals(workspace), 0
    pairs, new = candidates(workspace, filters)
    while pairs and calls:
        earlier = [each for each in (*proposals.turned_down(), *proposals.waiting()) if each.action == INSIGHT]
        prompt, shown = _prompt(pairs[:MAX_PAIRS], earlier, extractor.room())
        items = asking.ask(extractor, client, prompt)
        keys = (pair_key(*pair) for pair in shown.values())
        made += proposals.add([*_verdicts(items, shown), *_insights(items, shown, earlier)], keys)
        pairs, calls = [pair for number, pair in enumerate(pairs, 1) if str(number) not in shown], calls - 1
    unfinished = {memory.id for pair in pairs for memory in pair}
    proposals.add([], (version(memory) for memory in new if memory.id not in unfinished))
    return made


def _prompt(pairs: Sequence[Pair], earlier: Sequence[Proposal], room: int) -> tuple[str, dict[str, Pair]]:
    """Returns a prompt of at most `room` bytes, and the pairs that it shows by their numbers."""

    def line(number: int, memory: Memory) -> str:
        facts = {"pair": str(number), "id": memory.id, "scope": memory.project or "global", "date": memory.updated}
        return data_line({**facts, "text": cut(clean(memory.text), MAX_TEXT)})

    scopes = {older.project for older, _ in pairs}
    texts = (data_line(cut(each.fields["text"], MAX_WHY)) for each in reversed(earlier) if each.project in scopes)
    parts = {"turned-down": fitting(texts, room // 10), "pairs": []}
    lines = [line(number, older) + line(number, newer) for number, (older, newer) in enumerate(pairs, 1)]
    parts["pairs"] = fitting(lines, room - len(framed(asking.PAIRS, parts).encode())) or lines[:1]
    shown = {str(at + 1): pair for at, pair in enumerate(pairs) if lines[at] in parts["pairs"]}
    return framed(asking.PAIRS, parts), shown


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
        ids = list(dict.fromkeys(map(str, asking.listed(item.get("ids")))))
        insight = candidate_of(item) if item["verdict"] == "insight" else None
        if not insight or len(ids) < FEWEST_FOR_INSIGHT or not known.keys() >= set(ids):
            continue
        fields = {"text": clean(insight["text"]), "cues": clean(insight["cues"])}
        is_again = any(2 * len(each.versions.keys() & ids) > len(ids) for each in earlier)
        if len({known[name].project for name in ids}) == 1 and not is_again:
            yield Proposal(INSIGHT, known[ids[0]].project, {name: version(known[name]) for name in ids}, fields=fields)
