"""Reads every client's transcripts as sessions of turns in one form.

A session comes in pieces that share its id: about a megabyte each, and a new one when its folder changes.
A turn can come twice (a fork, a rewritten file), with the same role, content and timestamp.
A source is a transcript or a database. One that can't be opened raises OSError or MemkitError.
Its mark is JSON that says how far it was read, and holds no text of a turn.
The limits of size and nesting are in `records`.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, BinaryIO

from ..clients import every_client
from ..clients.common import records
from ..clients.common.reader import MAX_UNKNOWN, Reader, files
from ..errors import MemkitError
from ..state.turns import UNPROMPTED, Turn
from .plain import Plain

READERS: tuple[type[Reader], ...] = (*(client.reader for client in every_client()), Plain)
PIECE_SIZE = 1 << 20

WORDING = 4  # raise it when the readers or redaction give other turns for the same record; sources are then read again
SQLITE = b"SQLite format 3\0"
UNREADABLE = {
    b"\xff\xfe": "is UTF-16; save it as UTF-8",
    b"\xfe\xff": "is UTF-16; save it as UTF-8",
    b"\x28\xb5\x2f\xfd": "is compressed; unpack it with zstd -d",
    b"\x1f\x8b": "is compressed; unpack it with gzip -d",
}


class Piece:
    """Holds consecutive turns of one session. Only a client's has a `folder`; a plain turn names its own project.

    `base` is the folder from which the session went down into `folder`, or else the same. `trail` has the folders that
    it has been in, and `origins` the origin of each folder for which the transcript names one.
    """

    def __init__(self, reader: Reader) -> None:
        self.client = reader.client
        self.id, self.folder, self.base = reader.place()
        self.trail: list[str] = reader.state.get("trail", [self.base or ""])
        self.origins: dict[str, str] = reader.state.get("origins", {})
        self.turns: list[Turn] = []


def discover() -> list[str]:
    """Returns the transcripts and databases of every client."""
    return [path for client in every_client() for path in client.sources()]


def expand(path: str) -> list[str]:
    """Returns the sources at a path: the file itself, or the transcripts and databases under a folder."""
    path = os.path.abspath(path)
    if not stat.S_ISDIR(os.stat(path).st_mode):
        return [path]
    found = files(path, (".jsonl", ".jsonl.zst", ".ndjson", ".json", ".db", ".sqlite"))
    return [file for file in found if file.endswith((".jsonl", ".zst")) or _may_be_a_source(file)]


def recognise(path: str) -> str | None:
    """Returns the client that wrote a file, judged by its content, or None."""
    reading = Reading(path)
    next(iter(reading), None)
    return reading.client


def _may_be_a_source(path: str) -> bool:
    try:
        return recognise(path) is not None
    except (OSError, MemkitError):
        return True  # reading it reports the cause


def is_outdated(mark: Mapping[str, Any] | None) -> bool:
    """Says whether an earlier memkit made a mark, so that its source needs a reread."""
    return bool(mark and mark.get("wording") != WORDING)


def unchanged(path: str, mark: Mapping[str, Any] | None) -> bool:
    return mark is not None and mark.get("wording") == WORDING and mark["stamp"] == _stat_digest(path, mark.get("wal"))


def _stat_digest(path: str, wal: str | None) -> list[int]:
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise MemkitError(f"{path} is not a regular file")
    stat_digest = [status.st_ino, status.st_size, status.st_mtime_ns]
    try:
        log = os.stat(wal) if wal else None
    except FileNotFoundError:
        log = None
    return [*stat_digest, log.st_size, log.st_mtime_ns] if log and log.st_size else stat_digest


class Reading:
    """Iterates over what a source has gained since its mark. The attributes are final only after that."""

    def __init__(self, path: str, mark: Mapping[str, Any] | None = None, *, only: str = "") -> None:
        self.path = path
        self.only = only  # the one session to read from a database; the others stay for a later pass
        self.is_outdated = is_outdated(mark)
        self.mark: dict[str, Any] = {} if self.is_outdated else dict(mark or {})
        self.facts: dict[str, dict[str, str]] = {}  # the branch and title of each session
        self.private: set[str] = set()  # what the human has marked <private> so far
        self.client: str | None = None  # None: not a transcript
        self.from_start = True  # False: only what comes after the mark was read
        self.undone: list[tuple[float, float]] = []  # the start and end of each time that the human took back
        self.shortened: set[str] = set()  # the sessions from which the client may have deleted what was taken back

        self.skipped: dict[str, int] = {}  # how many lines or rows, by reason
        self.gives_nothing = False  # it has data, but has never given a turn
        self._trouble = "is not a transcript of a known client, nor in the plain form"

    def __iter__(self) -> Iterator[Piece]:
        mark = dict(self.mark, stamp=_stat_digest(self.path, None))  # taken first, so that a racing write is seen later
        mark["wording"] = WORDING
        with open(self.path, "rb", buffering=1 << 18) as file:
            head = file.read(4096)
            unreadable = [cause for magic, cause in UNREADABLE.items() if head.startswith(magic)]
            if unreadable:
                self._trouble, self.gives_nothing = unreadable[0], True
            elif head.startswith(SQLITE):
                yield from _pieces(self._database(mark))
            else:
                yield from _pieces(self._transcript(file, head, mark))
        self.mark = mark

    def warnings(self) -> list[str]:
        counts = ", ".join(f"{count} {reason}" for reason, count in self.skipped.items())
        lines = [f"{self.path}: skipped records: {counts}"] if counts else []
        if self.gives_nothing and self.client:
            lines.append(f"{self.path} has data but gives no turns: nothing was said, or {self.client}'s format is new")
        elif self.gives_nothing:
            lines.append(f"{self.path} {self._trouble}")
        return lines

    def _database(self, mark: dict[str, Any]) -> Iterator[tuple[Reader, Turn]]:
        mark["wal"] = os.path.realpath(self.path) + "-wal"
        mark["stamp"] = _stat_digest(self.path, mark["wal"])
        self.from_start = not mark.get("sessions")
        for kind in filter(None, (client.database_reader() for client in every_client())):
            database = kind(self.path, mark.get("sessions", {}), self.skipped, self.only)
            database.private = self.private
            for turn in database.turns():
                self.client, mark["fruitful"] = database.client, True
                yield database, turn
            if database.is_claimed:
                break
        self.client = database.client if database.is_claimed else None
        self.gives_nothing = not database.is_claimed or (
            bool(database.progress) and not mark.get("fruitful") and not self.only
        )
        mark["sessions"], self.facts, self.shortened = database.progress, database.facts, database.shortened
        _note_unknown(mark, database)
        if database.passed_over:  # what an earlier memkit read of the other sessions is still to be matched
            mark.update(stamp=[], wording=None if self.is_outdated else WORDING)

    def _transcript(self, file: BinaryIO, head: bytes, mark: dict[str, Any]) -> Iterator[tuple[Reader, Turn]]:
        document = records.is_document(head)
        self.from_start = document or not self._has_only_grown(file, mark["stamp"])
        if self.from_start:
            mark.update(offset=0, client=None, state={}, fruitful=False, unknown=[])
        source = (records.Document if document else records.Lines)(file, mark["offset"], self.skipped)
        reader = next((kind(self.path, mark["state"]) for kind in READERS if kind.client == mark["client"]), None)
        for record in source:
            reader = reader or next((kind(self.path, {}) for kind in READERS if kind.claims(record)), None)
            if reader:
                self.client, reader.private = reader.client, self.private
                reader.check_type(reader.type_of(record))
                try:
                    turns = reader.read(record)
                except records.Unusable as error:
                    error.count(self.skipped)
                    continue
                for turn in turns:
                    mark["fruitful"] = True
                    yield reader, turn
        if reader:
            for turn in reader.finish():
                mark["fruitful"] = True
                yield reader, turn
            self.client, self.facts, self.undone = reader.client, reader.facts, reader.undone
            if reader.erases and self.from_start and self.mark:
                self.shortened.add(reader.state["id"])
            _note_unknown(mark, reader)
            mark.update(client=reader.client, state=reader.state)
        self.gives_nothing = bool(head.strip(b"\xef\xbb\xbf \t\r\n")) and not (
            mark["fruitful"] or mark["state"].get("child") or mark["state"].get("unused")
        )
        mark.update(offset=source.offset, check=records.fingerprint(file, source.offset))

    def _has_only_grown(self, file: BinaryIO, stat_digest: list[int]) -> bool:
        if "check" not in self.mark:
            return False
        inode, size = self.mark["stamp"][:2]
        appended = stat_digest == self.mark["stamp"] or (stat_digest[0] == inode and stat_digest[1] > size)
        return bool(appended and records.fingerprint(file, self.mark["offset"]) == self.mark["check"])


def _note_unknown(mark: dict[str, Any], reader: Reader) -> None:
    if reader.unknown:
        mark.update(client=reader.client, unknown=sorted({*mark.get("unknown", ()), *reader.unknown})[:MAX_UNKNOWN])


def _pieces(turns: Iterable[tuple[Reader, Turn]]) -> Iterator[Piece]:
    piece, place, size = None, None, 0
    for reader, turn in turns:
        here = reader.place(), reader.state.get("origins")
        if piece is None or here != place or size > PIECE_SIZE:
            if piece:
                yield piece
            piece, place, size = Piece(reader), here, 0
        if turn["content"] and reader.state.pop("woken", False) and turn["role"] == "assistant":
            turn[UNPROMPTED] = "yes"
        piece.turns.append(turn)
        size += len(turn["content"]) + 300  # a turn's own overhead
    if piece:
        yield piece
