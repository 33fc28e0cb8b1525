"""A memory: its fields, their allowed values and its identity."""

from __future__ import annotations

import sys
import time
from functools import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FOLDERS = {
    "preference": "preferences",
    "fact": "facts",
    "decision": "decisions",
    "entity": "entities",
    "other": "other",
}
CATEGORIES = tuple(FOLDERS)
IMPORTANCES = ("critical", "high", "medium", "low")
SOURCES = ("explicit", "auto-capture", "import")
KINDS = ("procedure", "insight")
AWAITING_REVIEW = ("unconfirmed", "pending")
RETIRED = ("superseded", "archived", "rejected", "purged")
NOT_RECALLED = ("pending", *RETIRED)
SEPARATOR = "\0"


class Memory:
    """Treat as immutable: `but` gives a changed copy. An absent value is "", so a global memory's project is ""."""

    id: str = ""
    text: str = ""
    title: str = ""
    context: str = ""
    category: str = "other"
    kind: str = ""
    source: str = "explicit"
    importance: str = "medium"
    project: str = ""
    cues: str = ""
    status: str = ""
    created: str = ""
    updated: str = ""
    mem0_id: str = ""
    session: str = ""  # the session that it was captured from
    evidence: str = ""  # the human's words in that session
    supersedes: str = ""  # the id that it will replace once it is confirmed
    aliases: str = ""  # Obsidian's other names for the note: searched, never edited
    extra: str = ""  # the note's other sections: searched, never edited
    path: str = ""  # from the vault's root; "" while only staged
    tags: tuple[str, ...] = ()  # without memory and memory/CATEGORY, which every note carries
    links: tuple[str, ...] = ()  # the lines under ## Related

    def __init__(self, **fields: Any) -> None:
        self.__dict__ = fields

    def but(self, **fields: Any) -> Memory:
        return Memory(**{**self.__dict__, **fields})

    @property
    def recallable(self) -> bool:
        return self.status not in NOT_RECALLED

    def summary(self, width: int = 120) -> str:
        return shorten(self.text, width)

    @property
    def subject(self) -> str:
        """What to show after the text: the title, where it adds something, as in "db7.internal — Staging host"."""
        words, text = self.title.rstrip("…").lower().split(), self.text[:2000].lower()
        return f" — {shorten(self.title, 80)}" if len(words) > 1 and not all(word in text for word in words) else ""


FIELDS = tuple(Memory.__annotations__)
LIST_FIELDS = ("tags", "links")


def category_of(word: str) -> str:
    """A category as people write it, or its folder's name. Any other word comes back in lower case."""
    word = word.lower()
    return word if word in FOLDERS else next((of for of, folder in FOLDERS.items() if folder == word), word)


def today() -> str:
    return time.strftime("%Y-%m-%d")


def shorten(text: str, width: int) -> str:
    """One line of at most `width` characters."""
    line = " ".join(text[: width * 4].split())
    if len(line) <= width and len(text) <= width * 4:
        return line
    cut = line[: width - 1]
    return (cut.rpartition(" ")[0] if " " in cut[width // 2 :] else cut) + "…"


@cache
def _sha256() -> Any:
    """hashlib loads OpenSSL, which would be 2 ms of a store. So take the built-in one, as the random module does."""
    try:
        return __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
    except ImportError:
        return __import__("hashlib").sha256


def make_id(*parts: str) -> str:
    return f"m-{_sha256()(SEPARATOR.join(parts).encode('utf-8', 'replace')).hexdigest()[:12]}"


def content_key(project: str, text: str) -> str:
    """What makes two texts the same memory. It is also a new memory's id, so that two machines agree."""
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFC", text)
    return make_id(project, " ".join(text.casefold().split()).removesuffix("."))


def unite(*groups: tuple[str, ...] | list[str]) -> tuple[str, ...]:
    """Words in their first order and spelling, once each whatever their case."""
    seen: dict[str, str] = {}
    for group in groups:
        for word in group:
            seen.setdefault(word.casefold(), word)
    return tuple(seen.values())
