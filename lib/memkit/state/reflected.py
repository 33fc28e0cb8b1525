"""What the last reflections covered.

The record's first line is each project's size, which is all that a hook reads. The second is the content keys.
"""

from __future__ import annotations

import json
from collections.abc import Iterable

from .folder import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Reflected:
    def __init__(self, state: State) -> None:
        self.file = state.reflected

    def _line(self, number: int, kind: type) -> Any:
        """Without the record everything is new, which loses nothing."""
        try:
            with open(self.file.path, "rb") as file:
                value = json.loads([file.readline() for _ in range(number)][-1])
        except (OSError, ValueError):
            value = None
        return value if isinstance(value, kind) else kind()

    def sizes(self) -> dict[str, int]:
        return dict(self._line(1, dict))

    def keys(self) -> set[str]:
        return set(self._line(2, list))

    def add(self, sizes: dict[str, int], keys: Iterable[str]) -> None:
        """The caller holds the notes' lock."""
        lines = ({**self.sizes(), **sizes}, sorted(self.keys().union(keys)))
        self.file.replace("".join(json.dumps(line) + "\n" for line in lines))
