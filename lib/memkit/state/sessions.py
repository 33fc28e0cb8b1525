"""Keeps captured sessions in the plain form: one file each, one turn a line. They outlive the clients' transcripts."""

import os
from collections.abc import Iterable, Iterator

from ..errors import MemkitError
from ..files import sync_file, sync_folder
from ..memory import make_id
from .files import json_line
from .folder import State
from .turns import Turn

SUFFIX = ".jsonl"
PURGED = "[purged]"  # stands where a purge has erased text


def safe_id(session: str) -> str:
    """Returns a session's id if it is fit for a file name, and otherwise a hash of it."""
    if session.isprintable() and "/" not in session and session[:1] not in ("", ".") and len(session.encode()) <= 200:
        return session
    return "session-" + make_id(session)[2:]


def _lines(turns: Iterable[Turn]) -> str:
    return "".join(json_line(turn) + "\n" for turn in turns)


class Sessions:
    """Reads and writes the staged sessions. Writers hold the sessions' lock, and give safe ids and cleaned text."""

    def __init__(self, state: State) -> None:
        self.state, self.folder = state, os.path.dirname(state.sessions.path)

    def path(self, session: str) -> str:
        return self.state.sessions.named(session).path

    @staticmethod
    def short(session: str) -> str:
        """Returns what to type for a session: the start of a random UUID, or else the whole id."""
        return session[:8] if len(session) == 36 and session[13:15] == "-4" else session

    def ids(self) -> list[str]:
        names = os.listdir(self.folder) if os.path.isdir(self.folder) else []
        return sorted(name.removesuffix(SUFFIX) for name in names if name.endswith(SUFFIX) and name[0] != ".")

    def find(self, name: str, others: Iterable[str] = ()) -> str:
        """Returns the session that an id, or the start of one, names, among the staged ones and these others."""
        ids = sorted({*self.ids(), *others})
        found = [name] if name in ids else [session for session in ids if name and session.startswith(name)]
        if len(found) > 1:
            raise MemkitError(f"{name} names {len(found)} sessions ({', '.join(found[:3])}); give more of the id")
        if not found:
            raise MemkitError(f"no captured session has the id {name}")
        return found[0]

    def read(self, session: str, offset: int = 0) -> Iterator[tuple[int, int, Turn]]:
        """Yields the start, the end and the turn of each line from a byte offset on, but not of a damaged one."""
        import json

        with open(self.path(session), "rb") as file:
            file.seek(offset)
            for line in file:
                start, offset = offset, offset + len(line)
                try:
                    turn = json.loads(line) if line.endswith(b"\n") else None
                except (ValueError, RecursionError):
                    continue
                if isinstance(turn, dict) and isinstance(turn.get("content"), str) and "role" in turn:
                    yield start, offset, turn

    def turns(self, session: str, skip: int = 0) -> Iterator[Turn]:
        """Returns the turns after `skip` lines. Lines, unlike offsets, stay in place when a purge rewrites the file."""
        with open(self.path(session), "rb") as file:
            offset = sum(len(file.readline()) for _ in range(skip))
        return (turn for _, _, turn in self.read(session, offset))

    def append(self, session: str, turns: Iterable[Turn]) -> int:
        """Adds turns durably, and returns the file's new size."""
        with open(self.state.sessions.named(session).open(os.O_RDWR | os.O_APPEND), "ab") as file:
            size = file.tell()
            if size and os.pread(file.fileno(), 1, size - 1) != b"\n":  # torn by a kill or a full disk
                file.truncate(max((end for _, end, _ in self.read(session)), default=0))
            file.write(_lines(turns).encode(errors="replace"))
            file.flush()
            sync_file(file.fileno())
            os.utime(self.folder)  # the history index watches the folder
            if not size:
                sync_folder(self.folder)
            return os.fstat(file.fileno()).st_size

    def replace(self, session: str, turns: Iterable[Turn]) -> None:
        self.state.sessions.named(session).replace(_lines(turns))

    def about(self, session: str) -> dict[str, str]:
        """Returns a session's `client`, `branch` and `title`, as far as they are known."""
        return self.state.session_facts.named(session).record()

    def describe(self, session: str, facts: dict[str, str]) -> None:
        if {**(known := self.about(session)), **facts} != known:
            self.state.session_facts.named(session).overwrite({**known, **facts})
            os.utime(self.folder)

    def forgotten(self) -> set[str]:
        """Returns the sessions that the user erased, and that must not be captured again."""
        return set(self.state.forgotten_sessions.lines())

    def forget(self, session: str) -> None:
        self.state.forgotten_sessions.set_lines(sorted({session, *self.forgotten()}))
        self.replace(session, ())
