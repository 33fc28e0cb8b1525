"""The category of an imported text that names none."""

from typing import Any

from ..store.draft import guess_category
from .leads import sentences


def with_category(fields: dict[str, Any], text: str, *, share: float = 0.5) -> dict[str, Any]:
    """Every session is given a preference, so that takes this `share` of the sentences, and not one "I like"."""
    if fields.get("category") or fields.get("kind"):
        return fields
    category = guess_category(text)
    if category == "preference":
        said = [sentence for line in text.split("\n- ") for sentence in sentences(line.removeprefix("- "))]
        tastes = sum(guess_category(sentence) == "preference" for sentence in said)
        category = category if tastes >= share * len(said) else "fact"
    return {**fields, "category": category}
