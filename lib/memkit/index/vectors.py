"""Caches one model's vectors by content, and searches them without a numerical library."""

from __future__ import annotations

import math
import os
from array import array
from collections.abc import Iterable, Sequence

from ..batches import batches, marks
from .database import Database
from .notes import NoteIndex, in_scope

RESCORED = 100
KEY_BYTES = 14  # of a content key
ONES = bytes(bin(byte).count("1") for byte in range(256))


def sign_bits(vector: array[float]) -> bytes:
    return int("".join("1" if value > 0 else "0" for value in vector), 2).to_bytes((len(vector) + 7) // 8, "big")


def hamming(rows: bytes, query: bytes) -> array[int]:
    """Returns how many bits of each row differ from the query's. It adds all rows at once, in one big integer."""
    width, count = len(query), len(rows) // len(query)
    every_byte = int.from_bytes(bytes(range(256)), "big")
    total, lanes = 0, bytearray(2 * count)
    for start in range(0, width, 31):  # 31 bytes differ in at most 248 bits, which a one-byte lane holds
        part = 0
        for at in range(start, min(start + 31, width)):
            flipped = every_byte ^ int.from_bytes(query[at : at + 1] * 256, "big")
            differing = flipped.to_bytes(256, "big").translate(ONES)
            part += int.from_bytes(rows[at::width].translate(differing), "little")
        lanes[::2] = part.to_bytes(count, "little")
        total += int.from_bytes(lanes, "little")
    return array("H", total.to_bytes(2 * count, "little"))


def cosine(one: Sequence[float], other: Sequence[float]) -> float:
    """Returns the cosine of two vectors of length 1 from their distance, since math.dist is written in C."""
    return 1 - math.dist(one, other) ** 2 / 2


class Vectors(Database):
    """Holds vectors. `packs` has each project's keys and sign bits side by side, for one revision of the notes."""

    VERSION = 2
    SCHEMA = """
        CREATE TABLE vectors(key TEXT PRIMARY KEY, bits BLOB, vector BLOB);
        CREATE INDEX bits_by_key ON vectors(key, bits);
        CREATE TABLE packs(project TEXT PRIMARY KEY, keys TEXT, bits BLOB);
        CREATE TABLE edition(token INT);
        CREATE TABLE probes(vector BLOB)
    """

    def is_packed(self, revision: int) -> bool:
        return self.rows("SELECT token FROM edition") == [(revision,)]

    def dimensions(self) -> int:
        sql = "SELECT length(vector) FROM vectors UNION ALL SELECT length(vector) FROM probes LIMIT 1"
        return next((size // 4 for (size,) in self.rows(sql)), 0)

    def _usable(self, sql: str) -> list[tuple[float, ...]]:
        vectors = (tuple(array("f", vector)) for (vector,) in self.rows(sql))
        return list(filter(any, vectors))

    def sample(self, count: int) -> list[tuple[float, ...]]:
        """Returns some vectors. A key is a hash, so the first are as good as any."""
        return self._usable(f"SELECT vector FROM vectors ORDER BY key LIMIT {count}")

    def probes(self) -> list[tuple[float, ...]]:
        """Returns the vectors of the queries that measure the model."""
        return self._usable("SELECT vector FROM probes ORDER BY rowid")

    def set_probes(self, vectors: Sequence[array[float]]) -> None:
        rows = list(enumerate(vector.tobytes() for vector in vectors))
        self.write(lambda: self.db.executemany("INSERT OR REPLACE INTO probes(rowid, vector) VALUES (?, ?)", rows))

    def keys(self) -> set[str]:
        return set(self.column("SELECT key FROM vectors"))

    def add(self, vectors: dict[str, array[float]]) -> None:
        rows = [(key, sign_bits(vector), vector.tobytes()) for key, vector in vectors.items()]
        self.write(lambda: self.db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows))

    def keep_only(self, keys: set[str]) -> bool:
        unused = [(key,) for key in self.keys() - keys]
        if unused:
            self.write(lambda: self.db.executemany("DELETE FROM vectors WHERE key = ?", unused))
            self.pack({}, None)
        return bool(unused)

    def pack(self, projects: dict[str, str], revision: int | None) -> None:
        """Rebuilds `packs`. `projects` has each key's project. Without a revision, they are packed again next time."""

        def work() -> None:
            packs: dict[str, list[tuple[str, bytes]]] = {}
            for key, bits in self.db.execute("SELECT key, bits FROM vectors INDEXED BY bits_by_key"):
                if key in projects:
                    packs.setdefault(projects[key], []).append((key, bits))
            self.db.execute("DELETE FROM packs")
            for project, rows in packs.items():
                keys, bits = zip(*rows)
                self.db.execute("INSERT INTO packs VALUES (?, ?, ?)", (project, "".join(keys), b"".join(bits)))
            self.db.execute("DELETE FROM edition")
            self.db.execute("INSERT INTO edition VALUES (?)", (revision,))

        self.write(work)

    def cosines(self, query: array[float], projects: Sequence[str] | None, also: Iterable[str]) -> dict[str, float]:
        """Returns exact cosines by key, for the rows whose sign bits are nearest and for the keys in `also`."""
        scope, names = in_scope(projects or None)
        packs = self.rows(f"SELECT keys, bits FROM packs WHERE {scope}", names)
        keys = "".join(pack[0] for pack in packs)
        distances = hamming(b"".join(pack[1] for pack in packs), sign_bits(query))
        nearest = sorted(range(len(distances)), key=distances.__getitem__)[:RESCORED]
        wanted = list({*also, *(keys[at * KEY_BYTES : (at + 1) * KEY_BYTES] for at in nearest)})
        sql, point = "SELECT key, vector FROM vectors WHERE key IN ({})", tuple(query)
        rows = (row for batch in batches(wanted) for row in self.rows(sql.format(marks(batch)), batch))
        found = {key: array("f", vector) for key, vector in rows}
        return {key: cosine(point, vector) for key, vector in found.items() if any(vector) and any(point)}


def prune_vectors(index: NoteIndex) -> None:
    """Erases every model's vectors of texts that no note holds any longer."""
    cache = os.path.dirname(index.path)
    for name in os.listdir(cache) if os.path.isdir(cache) else ():
        is_vectors = name.startswith("vectors-") and name.endswith(".db")
        if is_vectors and (vectors := Vectors(f"{cache}/{name}")).keep_only(index.keys()):
            vectors.scrub()
