"""JSON records, streamed from a file of lines or from one large document, within fixed limits."""

from __future__ import annotations

import codecs
import json
import re
import zlib

from ...files import MAX_JSON_DEPTH, is_too_deep

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import BinaryIO

    from .session import Record

# A record past one of these, or nested too deep, is skipped and counted.
MAX_BYTES = 16 << 20
MAX_VALUES = 500_000  # judged by its brackets and commas; parsed, each can take 200 bytes

TOO_LONG = f"over {MAX_BYTES >> 20} MiB"
TOO_DEEP = f"nested over {MAX_JSON_DEPTH} deep"
NOT_JSON = "not valid JSON"
CUT_SHORT = "half-written"
SHORT_LINE = 512  # always parsed: it is cheap, and shows damage

DECODER = json.JSONDecoder(parse_int=float, strict=False)  # int() takes quadratic time on a huge number


class Unusable(Exception):
    """A record to skip. The message is the reason."""

    def count(self, skipped: dict[str, int]) -> None:
        skipped[str(self)] = skipped.get(str(self), 0) + 1


def parse(data: bytes) -> Record:
    if len(data) > MAX_BYTES:
        raise Unusable(TOO_LONG)
    brackets = data.count(b"{") + data.count(b"[")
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
                    line = self.file.readline(1 << 18)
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

    STRUCTURE = rb'[][{}"]'
    STRING = rb'[^"\\]*(?:\\.[^"\\]*){0,1000}'  # its inside, in runs, so that matching needs little memory

    def __iter__(self) -> Iterator[Record]:
        for data in self._parts():
            try:
                yield parse(data)
            except Unusable as error:
                error.count(self.skipped)

    def _parts(self) -> Iterator[bytes]:
        part, listing = bytearray(), False
        for token, depth in self._tokens():
            if not listing and depth == 2 and token == b"[" and re.search(rb'"messages"\s*:\s*$', part[-64:]):
                yield bytes(part + b"[]}")
                part, listing = bytearray(), True
            elif listing and depth == 1:
                return
            elif depth > 2 * listing and len(part) <= MAX_BYTES:
                part += token
            elif listing and depth == 2 and token == b"}":
                yield bytes(part + token)
                part = bytearray()
        if listing:
            Unusable(CUT_SHORT).count(self.skipped)

    def _tokens(self) -> Iterator[tuple[bytes, int]]:
        """The whole file in small runs, a bracket by itself, each with the depth of nesting after it."""
        structure, string = re.compile(self.STRUCTURE), re.compile(self.STRING, re.DOTALL)
        self.file.seek(0)
        depth, quoted, rest = 0, False, b""
        while chunk := self.file.read(1 << 18):
            chunk, at = rest + chunk, 0
            while at < len(chunk):
                if quoted and (match := string.match(chunk, at)):
                    quoted = chunk[match.end() : match.end() + 1] != b'"'
                    end = match.end() + (not quoted)
                    if end == at:
                        break  # the chunk ends in the middle of an escape
                elif match := structure.search(chunk, at):
                    quoted = match[0] == b'"'
                    end = match.end() if quoted or match.start() == at else match.start()
                    if not quoted and match.start() == at:
                        depth += 1 if match[0] in b"[{" else -1
                else:
                    end = len(chunk)
                yield chunk[at:end], depth
                at = end
            rest = chunk[at:]
