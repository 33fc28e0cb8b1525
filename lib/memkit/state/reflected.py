"""Records what the last reflections covered. Without the record everything is new, which loses nothing."""

import json
from collections.abc import Iterable

from .folder import State


class Reflected:
    """Reads a file of two lines: the number of memories in each project, and the content keys of the memories."""

    def __init__(self, state: State) -> None:
        self.file = state.reflected

    def sizes(self) -> dict[str, int]:
        """Returns the first line alone, since a hook asks for it and the second is long."""
        try:
            with open(self.file.path, "rb") as file:
                return dict(json.loads(file.readline()))
        except (OSError, ValueError, TypeError):
            return {}

    def keys(self) -> set[str]:
        return {key for line in self.file.records() if isinstance(line, list) for key in line}

    def add(self, sizes: dict[str, int], keys: Iterable[str]) -> None:
        """Adds to the record. The caller holds the notes' lock."""
        self.file.set_lines(map(json.dumps, ({**self.sizes(), **sizes}, sorted(self.keys().union(keys)))))
