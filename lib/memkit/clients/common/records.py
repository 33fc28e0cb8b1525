"""JSON records, streamed from a file of lines or from one large document, within fixed limits."""

from __future__ import annotations

import codecs
import json
import re
import zlib
from collections.abc import Callable, Iterator

from ...files import MAX_JSON_DEPTH, is_too_deep

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

    from .reader import Record


# A record past one of these, or nested too deep, is skipped and counted.
MAX_BYTES = 16 << 20
MAX_VALUES = 500_000  # judged by its brackets and commas; parsed, each can take 200 bytes

TOO_LONG = f"over {MAX_BYTES >> 20} MiB"
TOO_DEEP = f"nested over {MAX_JSON_DEPTH} deep"
NOT_JSON = "not valid JSON"
CUT_SHORT = "half-written"
SHORT_LINE = 512  # always parsed: it is cheap, and shows damage

CHUNK = 1 << 18
ANY_VALUE, OBJECT = re.compile(r"[^\s,:}]"), re.compile(r'\{\s*"(?=\w+")')  # in a string, the quote would be escaped

DECODER = json.JSONDecoder(parse_int=float, strict=False)  # int() takes quadratic time on a huge number


class Unusable(Exception):
    """A record to skip. The message is the reason."""

    def count(self, skipped: dict[str, int]) -> None:
        skipped[str(self)] = skipped.get(str(self), 0) + 1


def parse(data: bytes) -> Record:
    if len(data) > MAX_BYTES:
        raise Unusable(TOO_LONG)
    brackets = len(data) - len(data.replace(b"{", b"").replace(b"[", b""))  # several times faster than count
    if len(data) > MAX_VALUES and brackets + data.count(b",") > MAX_VALUES:
        raise Unusable(f"with over {MAX_VALUES} values")
    try:
        record = DECODER.decode(data.removeprefix(codecs.BOM_UTF8).decode())
    except UnicodeDecodeError:
        raise Unusable("not UTF-8") from None
    except ValueError:
        raise Unusable(NOT_JSON) from None
    except RecursionError:
        raise Unusable(TOO_DEEP) from None
    if not isinstance(record, dict):
        raise Unusable("not a JSON object")
    if brackets > MAX_JSON_DEPTH and is_too_deep(record):
        raise Unusable(TOO_DEEP)
    return record


def fingerprint(file: BinaryIO, offset: int) -> int:
    """A checksum of both ends of what precedes an offset, to tell a grown file from a rewritten one."""
    size, check = min(offset, 1 << 15), 0
    for start in 0, offset - size:
        file.seek(start)
        check = zlib.crc32(file.read(size), check)
    return check


def is_document(head: bytes) -> bool:
    # Some versions of `opencode export` print a line of their own first.
    return bool(re.match(rb'(?:\xef\xbb\xbf)?(?:Exporting session[^{]*)?\s*\{(?:\r?\n\s+"|\s*"info")', head))


class Lines:
    """One record a line, from `offset` on. `offset` ends up after the last whole one."""

    def __init__(self, file: BinaryIO, offset: int, skipped: dict[str, int]) -> None:
        self.file, self.offset, self.skipped = file, offset, skipped
        self.wanted: Callable[[bytes], bool] = bool

    def __iter__(self) -> Iterator[Record]:
        self.file.seek(self.offset)
        while line := self.file.readline(MAX_BYTES + 1):
            size = len(line)
            if size > MAX_BYTES:
                Unusable(TOO_LONG).count(self.skipped)
                while line and not line.endswith(b"\n"):
                    line = self.file.readline(CHUNK)
                if not line:
                    return
                size = self.file.tell() - self.offset
            elif size <= SHORT_LINE or not line.endswith((b"}\n", b"}\r\n")) or self.wanted(line):
                try:
                    yield parse(line)
                except Unusable as error:
                    blank = not line.removeprefix(codecs.BOM_UTF8).strip()
                    if not line.endswith(b"\n"):
                        if not blank:
                            Unusable(CUT_SHORT).count(self.skipped)
                        return
                    if not blank:
                        error.count(self.skipped)
            self.offset += size
            del line  # or two huge ones would be in memory at once


class Document(Lines):
    """An object with a list of `messages`: first what precedes that list, then each message."""

    def __iter__(self) -> Iterator[Record]:
        self.file.seek(0)
        self.stream, self.at = codecs.getincrementaldecoder("utf-8")("replace"), 0
        self.text = self.stream.decode(self.file.read(CHUNK)).partition("{")[2]
        head: Record = {}
        try:
            while (key := self._next(ANY_VALUE)) not in (None, "messages"):
                head[str(key)] = self._next(ANY_VALUE)
        except Unusable as error:
            error.count(self.skipped)
            return
        if key == "messages":
            yield {**head, "messages": []}
            yield from self._messages()

    def _messages(self) -> Iterator[Record]:
        """After a bad one, the objects inside it come too, which mean nothing to a reader."""
        is_inside_bad = False
        while True:
            try:
                if not isinstance(message := self._next(OBJECT), dict):
                    return
                is_inside_bad = False
                yield message
            except Unusable as error:
                if not is_inside_bad:
                    error.count(self.skipped)
                if str(error) == CUT_SHORT:
                    return
                is_inside_bad = True

    def _next(self, opening: re.Pattern[str]) -> object:
        """The next value that opens so, or None if there is none. More is read until it is whole."""
        while True:
            found = opening.search(self.text, self.at)
            start = found.start() if found else max(len(self.text) - 1000, self.at)
            self.at = start + 1 if found else start
            try:
                if found:
                    value, self.at = DECODER.raw_decode(self.text, start)
                    return value
            except RecursionError:
                self.at = start + MAX_JSON_DEPTH
                raise Unusable(TOO_DEEP) from None
            except json.JSONDecodeError as error:
                if error.pos < len(self.text) - 10 and not error.msg.startswith("Unterminated"):
                    raise Unusable(NOT_JSON) from None
            rest = self.text[start:]
            if len(rest) > MAX_BYTES or rest.count(",") > MAX_VALUES:
                self.at = len(self.text)
                raise Unusable(TOO_LONG)
            if not (more := self.file.read(max(CHUNK, len(rest) // 2))):
                if found:
                    raise Unusable(CUT_SHORT)
                return None
            self.text, self.at = rest + self.stream.decode(more), 0
