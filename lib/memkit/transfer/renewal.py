"""Keeps imported memories in step with their sources, for as long as nobody else has changed them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import Any

from ..memory import RETIRED, Memory, make_id
from ..project.naming import Naming
from ..store.transaction import Transaction
from .places import is_in_project, origin_of

# What a source decides. Tags and cues are left out, since upkeep and other imports add to them.
FROM_SOURCE = ("title", "category", "kind", "importance", "context", "paths", "expires")
BETWEEN = " // "  # two files in `also_in`; no real path has it


def _checksum(memory: Memory) -> str:
    """Passing review is no edit, but retiring or restoring a memory is."""
    values = [
        memory.text,
        memory.status if memory.status in RETIRED else "",
        *(getattr(memory, n) for n in FROM_SOURCE),
    ]
    return make_id(*("".join("".join(value).split()) for value in values))[2:]


def is_as_imported(memory: Memory) -> bool:
    return bool(memory.import_checksum) and memory.import_checksum == _checksum(memory)


def renew(transaction: Transaction, memory: Memory, **fields: Any) -> Memory:
    """A change that the source made, after which the memory still counts as imported."""
    return transaction.update(memory, touch=False, **fields, import_checksum=_checksum(memory.but(**fields)))


def origins_of(memory: Memory) -> tuple[str, ...]:
    return (memory.imported_from, *filter(None, memory.also_in.split(BETWEEN)))


def with_origins(transaction: Transaction, memory: Memory, origins: Iterable[str]) -> Memory:
    """The first is the file that it follows."""
    first, *others = dict.fromkeys(origins)
    return renew(transaction, memory, imported_from=first, also_in=BETWEEN.join(filter(None, others)))


def covered_by(naming: Naming, imported: Iterable[Memory], read: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The id and origin of each memory of these files, and of the files that have gone from these folders."""
    by_origin: dict[str, list[Memory]] = {}
    for memory in imported:
        for origin in origins_of(memory):
            by_origin.setdefault(origin, []).append(memory)
    for path in read:
        for is_own in (True, False):
            origin = origin_of(path, is_own=is_own)
            origins = _gone_from(path, origin, by_origin) if os.path.isdir(path) else [origin]
            for each in origins:
                for memory in by_origin.get(each, ()):
                    if not _is_relative(each) or is_in_project(naming, path, memory.project):
                        yield memory.id, each


def _is_relative(origin: str) -> bool:
    return origin.partition("/")[0] not in ("", "~")


def _gone_from(folder: str, origin: str, known: Iterable[str]) -> Iterator[str]:
    start = "" if origin == "." else origin.rstrip("/") + "/"
    for each in known:
        if each and each.startswith(start) and _is_relative(each) == _is_relative(origin):
            try:
                os.lstat(f"{folder}/{each.removeprefix(start)}")
            except FileNotFoundError:
                yield each
            except OSError:
                continue  # what cannot be read has not gone
