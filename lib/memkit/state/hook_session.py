"""Keeps what the hooks know of a running session. It is not synced to disk: losing it only repeats a memory."""

from __future__ import annotations

import zlib

from .files import Record
from .folder import MachineState, State

KEPT_FOR = 30 * 86_400  # as long as clients keep a session


class HookSession:
    """Holds the record of a session, or of a sub-agent, which has a context of its own."""

    def __init__(self, state: State, session_id: str, agent: str = "") -> None:
        self._arguments = state, session_id, agent
        is_plain = len(session_id) <= 100 and session_id.replace("-", "").replace("_", "").isalnum()
        name = session_id if is_plain and session_id.isascii() else f"{zlib.crc32(ascii(session_id).encode()):08x}"
        name += f"-{zlib.crc32(ascii(agent).encode()):08x}" if agent else ""
        self.id, self.file, self.idle_mark = session_id, state.hook_sessions.named(name), state.idle_marks.named(name)
        self._saved = self.file.record() if session_id else {}
        self.seen: list[str] = list(self._saved.get("seen", ()))  # the memories given since the last compaction
        self.primed: bool = self._saved.get("primed", False)  # it has its briefing
        self.ended: bool = self._saved.get("ended", False)
        self.prompted: bool = self._saved.get("prompted", False)
        self.prompts: int = self._saved.get("prompts", 0)
        self.reminded_at: int = self._saved.get("reminded_at", 0)  # the last prompt whose edit brought a reminder
        self.greeted: bool = self._saved.get("greeted", False)  # the notices, if there were any, have been shown
        self.offset: int = self._saved.get("offset", 0)  # how much of its transcript was searched for a compaction
        self.exclusions: Record = self._saved.get("exclusions", {})  # see agents/exclusions.py
        self.place: list[str] = self._saved.get("place", [])  # the work tree and repository of its last logged visit
        self.above: str = self._saved.get("above", "")  # the folder where it began, if that is in no repository
        self.repositories: list[str] = self._saved.get("repositories", [])  # the work trees that it has worked in
        self.briefed: list[str] = self._saved.get("briefed", [])  # the projects under `above` whose briefing it has

    @property
    def is_running(self) -> bool:
        return self.prompted and not self.ended

    @property
    def is_known(self) -> bool:
        return bool(self._saved)

    @property
    def has_changed(self) -> bool:
        """Says whether it differs from what was saved."""
        return any((value or None) != (self._saved.get(name) or None) for name, value in self._fields().items())

    def began_above(self, root: str) -> bool:
        return bool(self.above) and root.startswith(self.above.rstrip("/") + "/")

    def work_in(self, root: str) -> None:
        self.repositories = [*(each for each in self.repositories if each != root), root]

    def if_saved_since(self) -> HookSession | None:
        """Returns the record as another hook has saved it meanwhile, or None if none has."""
        saved = HookSession(*self._arguments)
        return saved if saved._saved != self._saved else None

    def compacted(self) -> None:
        self.seen, self.primed, self.exclusions, self.briefed = [], False, {}, []
        MachineState().drop_filters(self.id)

    def _fields(self) -> Record:
        unsaved = ("id", "file", "idle_mark", "_arguments", "_saved")
        return {name: value for name, value in vars(self).items() if name not in unsaved}

    def save(self) -> None:
        if self.id and self._fields() != self._saved:
            self.file.overwrite(self._fields())


def drop_old_sessions(state: State) -> None:
    for file in state.hook_sessions.each() + state.idle_marks.each() + MachineState().filters.each():
        if file.age() > KEPT_FOR:
            file.remove()
