"""A list that grows on disk, for input that must be checked whole and output that must wait until the work is done."""

from __future__ import annotations

from collections.abc import Iterator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO, Any


PAGE = 500


class Spool:
    """Items must be clean of secrets. The file has no name, so nothing is left of it after a kill."""

    def __init__(self) -> None:
        self.page: list[Any] = []
        self.pages = 0
        self.file: IO[bytes] | None = None

    def __len__(self) -> int:
        return self.pages * PAGE + len(self.page)

    def append(self, item: object) -> None:
        self.page.append(item)
        if len(self.page) == PAGE:
            import pickle
            import tempfile

            self.file = self.file or tempfile.TemporaryFile()  # noqa: SIM115
            pickle.dump(self.page, self.file)
            self.page, self.pages = [], self.pages + 1

    def __iter__(self) -> Iterator[Any]:
        if self.file:
            import pickle

            self.file.seek(0)
            for _ in range(self.pages):
                yield from pickle.load(self.file)
        yield from self.page
