"""Cuts long lists into batches that are small enough for one SQL statement or one request."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")


def batches(items: Sequence[T], size: int = 500) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def marks(values: Sequence[object]) -> str:
    """Returns one SQL placeholder for each value, as in "?,?,?"."""
    return ",".join("?" * len(values))
