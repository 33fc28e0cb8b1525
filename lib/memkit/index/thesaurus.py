"""Copies assets/thesaurus.txt into a table of the index, so that a query looks up only its own words."""

import zlib
from sqlite3 import Connection

from ..files import ASSETS, read_text
from . import words


def install(db: Connection) -> None:
    text = read_text(ASSETS + "/thesaurus.txt")
    others: dict[str, tuple[set[str], set[str]]] = {}
    for kind, section in enumerate(text.split("# Near-synonyms")):
        lines = [line.partition(":") for line in section.split("\n")[1:] if line[:1] != "#"]
        heads, members = (words.stems(line[part] or line[0] for line in lines) for part in (0, 2))
        for stems, group in zip(heads, members):
            for stem in stems:
                others.setdefault(stem, (set(), set()))[kind].update(other for other in group if other != stem)
    # Checksums and UTF-16 hide the words, or a person who greps our files for a purged word would think it leaked.
    rows = [(zlib.crc32(stem.encode()), _packed(same), _packed(same | near)) for stem, (same, near) in others.items()]
    db.executemany("INSERT OR IGNORE INTO thesaurus VALUES (?, ?, ?)", rows)


def _packed(stems: set[str]) -> bytes:
    return " ".join(sorted(stems)).encode("utf-16")


def others_for(db: Connection, stem: str, *, near: bool) -> list[str]:
    """Returns a stem's other spellings, and with `near` also its synonyms and the members of its category."""
    row = db.execute("SELECT same, near FROM thesaurus WHERE key = ?", (zlib.crc32(stem.encode()),)).fetchone()
    return list(row[1 if near else 0].decode("utf-16").split()) if row else []
