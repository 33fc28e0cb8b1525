"""Defines the items that every reader of an import returns, and picks their categories."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..memory import FOLDERS, Memory, content_key
from ..prose import sentences
from ..secrets import clean
from ..store.draft import guess_category
from .places import Source

DRAFT, WHOLE, TOMBSTONE, PROJECT_LINK = "draft", "whole", "tombstone", "project link"
SOURCE = "source"  # not a memory: it marks that a file or folder was read to its end
SKIPPED, FAILED = "skipped", "failed"
UNTYPED = ("", "note", "memory")
TYPES: dict[str, dict[str, str]] = {
    **{name: {"category": category} for category, folder in FOLDERS.items() for name in (category, folder)},
    **{name: {"category": "entity"} for name in ("person", "people", "organization", "organisation", "company")},
    **{name: {"kind": "procedure"} for name in ("procedure", "procedures", "howto", "how-to", "runbook", "runbooks")},
    **{name: {"kind": "insight"} for name in ("insight", "insights", "lesson", "lessons", "learning", "learnings")},
    **{name: {"category": "fact", "tag": "fix"} for name in ("fix", "fixes", "bugfix", "bugfixes")},
}


@dataclass
class Item:
    """Holds one thing that was found in a source, and after the import what became of it.

    A DRAFT's fields are a store.Request's, and a WHOLE memory's are kept as they are. Links may use any of `names`.
    """

    where: str
    fields: dict[str, Any]
    form: str = DRAFT
    names: Sequence[str] = ()
    source: Source = field(default_factory=Source)
    keeps: Sequence[Memory] = ()  # the earlier memories that stay because it could not be stored
    action: str = ""
    reason: str = ""
    id: str = ""
    project: str | None = None
    memory: Memory | None = None

    def set_outcome(self, action: str, reason: str = "") -> Item:
        self.action, self.reason = action, reason
        return self


def keys_of(items: Iterable[Item]) -> set[str]:
    """Returns the content key of each text that these items hold or keep, worked out as if it were global."""
    texts = (text for item in items for text in (item.fields.get("text"), *(memory.text for memory in item.keeps)))
    return {content_key("", clean(text)) for text in texts if isinstance(text, str)}


def skipped(where: str, reason: str) -> Item:
    return Item(where, {}).set_outcome(SKIPPED, reason)


def failed(where: str, reason: str) -> Item:
    return Item(where, {}).set_outcome(FAILED, reason)


def typed(fields: dict[str, Any], types: Iterable[str], hints: Iterable[str] = ()) -> dict[str, Any]:
    """Returns the fields with the category and kind that other tools' types stand for. An unknown type becomes a tag.

    Hints, such as the names of folders, count only where they are types that we know.
    """
    names = [name.strip().lower() for name in types]
    fields = {**fields, "tags": [*fields.get("tags", ()), *(n for n in names if n not in TYPES and n not in UNTYPED)]}
    for name in (*names, *(hint.strip().lower() for hint in hints)):
        meaning = dict(TYPES.get(name, {}))
        fields["tags"].append(meaning.pop("tag", ""))
        fields = {**meaning, **fields}
    return fields


def with_category(fields: dict[str, Any], text: str, *, share: float = 0.5) -> dict[str, Any]:
    """Adds a guessed category, if the fields have neither a category nor a kind.

    A preference is shown to every session, so at least this `share` of the sentences must read as one.
    """
    if fields.get("category") or fields.get("kind"):
        return fields
    if (category := guess_category(text)) == "preference":
        said = [guess_category(sentence) for sentence in sentences(text)]
        category = category if said.count(category) >= share * len(said) else "fact"
    return {**fields, "category": category}
