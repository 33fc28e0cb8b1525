"""Picks the category of an imported text that names none."""

import re
from typing import Any

from ..store.draft import guess_category

SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z\s])|(?<=[。！？])|\n- ")


def with_category(fields: dict[str, Any], text: str, *, share: float = 0.5) -> dict[str, Any]:
    """Adds a category. Every session is given a preference, so that takes this `share` of the sentences."""
    if fields.get("category") or fields.get("kind"):
        return fields
    category = guess_category(text)
    if category == "preference":
        said = [sentence for sentence in SENTENCE_END.split(text.removeprefix("- ")) if sentence.strip()]
        tastes = sum(guess_category(sentence) == "preference" for sentence in said)
        category = category if tastes >= share * len(said) else "fact"
    return {**fields, "category": category}
