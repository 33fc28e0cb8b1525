"""Loads assets/thesaurus.txt into a new index, so that a query looks up only its own words."""

from __future__ import annotations

import os

from ..files import read_text
from . import words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection


def install(db: Connection) -> None:
    text = read_text(os.path.dirname(os.path.dirname(__file__)) + "/assets/thesaurus.txt")
    others: dict[str, tuple[set[str], set[str]]] = {}
    for kind, section in enumerate(text.split("# Near-synonyms")):
        lines = [line.partition(":") for line in section.split("\n")[1:] if line[:1] != "#"]
        heads, members = (words.stems(line[part] or line[0] for line in lines) for part in (0, 2))
        for stems, group in zip(heads, members):
            for stem in stems:
                others.setdefault(stem, (set(), set()))[kind].update(other for other in group if other != stem)
    rows = [(stem, " ".join(sorted(same)), " ".join(sorted(same | near))) for stem, (same, near) in others.items()]
    db.executemany("INSERT INTO thesaurus VALUES (?, ?, ?)", rows)
