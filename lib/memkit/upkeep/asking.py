"""Putting reflection's questions to the user's model: the prompts, and the items of its answer."""

from typing import Any

from ..capture.answer import items_in
from ..capture.extractors import Extractor
from ..errors import MemkitError

PAIRS = """\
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


def ask(extractor: Extractor, client: str, prompt: str) -> list[dict[str, Any]]:
    """Returns the items of the model's answer. Raises MemkitError if there is no answer."""
    items = items_in(extractor.ask(prompt, client))
    usable = [item for item in items or () if isinstance(item, dict) and item.get("verdict") in VERDICTS]
    if items is None or (items and not usable):
        raise MemkitError("reflection will be tried again: the extractor's reply holds no usable verdicts")
    return usable


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
