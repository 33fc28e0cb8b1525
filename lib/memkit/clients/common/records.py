"""Reads JSON records from a file of lines or from one document, within fixed limits."""

import codecs
import json
import os
import re
import zlib
from collections.abc import Iterator
from typing import BinaryIO

from ...files import MAX_JSON_DEPTH, is_too_deep
from ...state.files import Record

# A record past one of these, or nested too deep, is skipped and counted.
MAX_BYTES = 16 << 20
MAX_VALUES = 500_000  # judged by its brackets and commas; parsed, each can take 200 bytes
MAX_DOCUMENT_BYTES = 256 << 20  # a document is parsed whole, which takes several times its size in memory

TOO_DEEP = f"nested over {MAX_JSON_DEPTH} deep"
DECODER = json.JSONDecoder(parse_int=float, strict=False)  # int() takes quadratic time on a huge number


class Unusable(Exception):
    """Says why a record is skipped."""

    def count(self, skipped: dict[str, int]) -> None:
        skipped[str(self)] = skipped.get(str(self), 0) + 1


def parse(data: bytes) -> Record:
    if len(data) > MAX_BYTES:
        raise Unusable(f"over {MAX_BYTES >> 20} MiB")
    brackets = data.count(b"{") + data.count(b"[")
    if len(data) > MAX_VALUES and brackets + data.count(b",") > MAX_VALUES:
        raise Unusable(f"with over {MAX_VALUES} values")
    record = _decoded(data.removeprefix(codecs.BOM_UTF8), "strict")
    if brackets > MAX_JSON_DEPTH and is_too_deep(record):
        raise Unusable(TOO_DEEP)
    return record


def _decoded(data: bytes, errors: str) -> Record:
    try:
        record = DECODER.decode(data.decode(errors=errors))
    except UnicodeDecodeError:
        raise Unusable("not UTF-8") from None
    except ValueError:
        raise Unusable("not valid JSON") from None
    except RecursionError:
        raise Unusable(TOO_DEEP) from None
    if not isinstance(record, dict):
        raise Unusable("not a JSON object")
    return record


def fingerprint(file: BinaryIO, offset: int) -> int:
    """Returns a checksum of both ends of what precedes an offset, to tell a grown file from a rewritten one."""
    size, check = min(offset, 1 << 15), 0
    for start in 0, offset - size:
        file.seek(start)
        check = zlib.crc32(file.read(size), check)
    return check


def is_document(head: bytes) -> bool:
    # Some versions of `opencode export` print a line of their own first.
    return bool(re.match(rb'(?:\xef\xbb\xbf)?(?:Exporting session[^{]*)?\s*\{(?:\r?\n\s+"|\s*"info")', head))


class Lines:
    """Iterates over one record a line, from `offset` on, and moves `offset` past each whole line."""

    def __init__(self, file: BinaryIO, offset: int, skipped: dict[str, int]) -> None:
        self.file, self.offset, self.skipped = file, offset, skipped

    def __iter__(self) -> Iterator[Record]:
        self.file.seek(self.offset)
        while line := self.file.readline(MAX_BYTES + 1):
            end = line
            while len(end) > MAX_BYTES and not end.endswith(b"\n"):
                end = self.file.readline(MAX_BYTES + 1)
            try:
                if line.removeprefix(codecs.BOM_UTF8).strip():
                    yield parse(line)
            except Unusable as error:
                if not end.endswith(b"\n"):
                    Unusable("half-written").count(self.skipped)
                    return
                error.count(self.skipped)
            self.offset = self.file.tell()


class Document(Lines):
    """Iterates over one object with a list of `messages`: first the object itself, then each message."""

    def __iter__(self) -> Iterator[Record]:
        try:
            if self.file.seek(0, os.SEEK_END) > MAX_DOCUMENT_BYTES:
                raise Unusable(f"over {MAX_DOCUMENT_BYTES >> 20} MiB")
            self.file.seek(0)
            document = _decoded(b"{" + self.file.read().partition(b"{")[2], "replace")
        except Unusable as error:
            error.count(self.skipped)
            return
        if isinstance(document.get("messages"), list):
            yield document
            yield from (message for message in document["messages"] if isinstance(message, dict))
