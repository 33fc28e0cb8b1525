"""Staging: what the sources have gained becomes clean turns in the stage, each exactly once."""

from __future__ import annotations

import hashlib
import os
import re
import time
from collections import deque
from collections.abc import Iterator, Sequence

from ..errors import MemkitError, describe, progress, warn
from ..memory import make_id, shorten, utc
from ..secrets import clean
from ..state.ledger import Ledger
from ..state.sessions import Sessions, Turn, safe_id
from ..store.traces import eraser_of_all
from ..workspace import Workspace
from .earlier import EarlierTurns
from .exclusion import Exclusion
from .reading import Piece, Reading, unchanged

UNKNOWN_PROJECT = "unknown"  # for a client's session with no folder; global would show it in every project
DRY_RUN_TURNS = 200


def turn_hash(turn: Turn, session: str = "") -> int:
    """Without a session, it is the same in a fork."""
    parts = (session, turn["role"], turn.get("name", ""), turn.get("timestamp", ""), turn["content"])
    digest = hashlib.sha256("\0".join(parts).encode(errors="replace")).digest()
    return int.from_bytes(digest[:8], "big", signed=True)


def _forks(client: str, turn: Turn) -> bool:
    """Whether the same turn anywhere else is a copy. Only a client's own times are exact enough to tell."""
    return client != "plain" and "timestamp" in turn


class Staging:
    """One pass under the sessions' lock. In a dry run, each session's last new turns stay in `unsaved`."""

    def __init__(self, workspace: Workspace, ledger: Ledger, *, only: str = "", extract_after: str = "") -> None:
        self.workspace, self.ledger, self.only, self.extract_after = workspace, ledger, only, extract_after
        self.sessions, self.exclusion = Sessions(workspace.state), Exclusion(workspace)
        self.forgotten, self.eraser = self.sessions.forgotten(), eraser_of_all(workspace)
        self.grown: dict[str, int] = {}  # new turns by session
        self.unsaved: dict[str, deque[Turn]] = {}
        self.problems: list[str] = []
        self.skipped = 0
        self._projects: dict[str, str | None] = {}

    def recover(self) -> None:
        """Record the turns that a killed run staged, and read again the sources that it may have been reading."""
        docs = self.ledger.docs()
        for session in self.sessions.ids():
            size = os.path.getsize(self.sessions.path(session))
            count, known_size = self.ledger.extent(session)
            if size == known_size or session in docs:
                continue
            for number, turn in enumerate(self.sessions.turns(session)):
                if number >= count and turn["role"] != "doc":
                    count = number + 1
                    for key in (turn_hash(turn), turn_hash(turn, session)):  # which of the two applies is not known
                        self.ledger.set_times(key, self.ledger.times(key) + 1)
            self.ledger.set_extent(session, count, size)
        for source in self.ledger.sources():
            if not os.path.isfile(source) or not unchanged(source, self.ledger.mark(source)):
                self.ledger.set_mark(source, None)

    def read(self, sources: Sequence[str]) -> None:
        committed = time.monotonic()
        for done, source in enumerate(sources, 1):
            self._read(source)
            progress("reading transcripts", done, len(sources))
            if time.monotonic() - committed > 2:
                self.ledger.commit()
                committed = time.monotonic()

    def _read(self, source: str) -> None:
        mark = self.ledger.mark(source)
        setting = self.workspace.settings.get("MEM_EXCLUDE")
        if mark and mark.get("excluded", setting) != setting:
            mark = {"wording": mark.get("wording")}  # read it all again
        reading = Reading(source, mark, only=self.only)
        earlier = EarlierTurns(self.sessions, reading)
        problems = len(self.problems)
        seen: dict[int, int] = {}
        name, excluded = (mark or {}).get("name", ""), False
        for piece in self._pieces(reading):
            if self.only not in ("", piece.id, safe_id(piece.id)):
                return  # a file of another session, whose mark must not move
            if self.ledger.is_complete():
                self.ledger.set_complete(False)
            turns = self._cleaned(piece)
            excluded = excluded or len(turns) < len(piece.turns)
            session = safe_id(clean(piece.id))
            if piece.client == "plain" and turns:
                session = name = name or self._free_name(session, source, turns[0])
            new = []
            for turn in turns:
                was_staged = earlier.match(session, turn)
                if self._is_new(turn, session, reading, seen) and not was_staged:
                    kept = self.eraser.from_turn(turn)
                    # After a kill, the ledger learns a turn from the stage, and so without what was purged.
                    if kept == turn or self._is_new(kept, session, reading, seen):
                        new.append(kept)
            if turns and session not in self.forgotten:
                self._add(session, piece.client, source, new, turns[-1])
        if len(self.problems) > problems:
            self.ledger.set_mark(source, None)
            return
        self.skipped += sum(reading.skipped.values())
        lines = reading.warnings()
        if reading.gives_nothing and not reading.client and not source.endswith(".zst"):
            self.problems.append(lines.pop())
        else:
            extras = {**({"name": name} if name else {}), **({"excluded": setting} if excluded else {})}
            self.ledger.set_mark(source, {**reading.mark, **extras})
        for line in lines:
            warn(line)

    def _pieces(self, reading: Reading) -> Iterator[Piece]:
        """A source that fails is one problem. An error of the caller's, such as a full disk, ends the run."""
        try:
            yield from reading
        except (OSError, MemkitError) as error:
            self.problems.append(describe(error))

    def _free_name(self, name: str, source: str, first: Turn) -> str:
        """Two plain files of one name are one session only if they open alike."""
        if self.ledger.source_of(name) in ("", source) or self.ledger.times(turn_hash(first, name)):
            return name
        return safe_id(f"{name}-{make_id(str(turn_hash(first)))[2:8]}")

    def _cleaned(self, piece: Piece) -> list[Turn]:
        turns = []
        for turn in piece.turns:
            project = self._project(turn.get("project", "")) if piece.client == "plain" else self._project_of(piece)
            if project is not None:
                made = {"role": turn["role"], "content": clean(turn["content"])}
                if "name" in turn:
                    made["name"] = shorten(clean(turn["name"][:1000]), 200)
                if re.fullmatch(r"\d{4}-\d\d-\d\d(?:[T ][\d:.,+Z -]{0,30})?", turn.get("timestamp", "")):
                    made["timestamp"] = turn["timestamp"]
                if project:
                    made["project"] = project
                turns.append(made)
        return turns

    def _project_of(self, piece: Piece) -> str | None:
        """A subfolder is the same work as the folder that the session came from, unless it is in a repository."""
        folder = piece.folder or UNKNOWN_PROJECT
        inner, outer = self._project(folder), self._project(piece.base or folder)
        if inner is None or outer is None:
            return None
        if inner != outer and folder.startswith("/") and folder.isprintable():
            return inner if self.workspace.projects.at(folder).is_repository else outer
        return outer

    def _project(self, place: str) -> str | None:
        """The project of a folder or a name: "" for global, and None if it is excluded."""
        if place not in self._projects:
            name = " ".join(clean(place[:1000]).split())
            names: tuple[str, ...] = ("",)
            if place.startswith("/") and place.isprintable():
                names = (*self.workspace.projects.at(place).names, os.path.realpath(place))
            elif name:
                names = self.workspace.projects.named(name).names
            is_ours = self.workspace.state.extractor_folder() in names
            self._projects[place] = None if is_ours or self.exclusion.covers(place, *names) else clean(names[0])
        return self._projects[place]

    def _is_new(self, turn: Turn, session: str, reading: Reading, seen: dict[int, int]) -> bool:
        """`seen` counts the turns of this reading, since the third "ok" is new if only two were staged."""
        forks = _forks(reading.client or "", turn)
        key = turn_hash(turn, "" if forks else session)
        times = self.ledger.times(key)
        if forks:
            nth = 1
        else:
            nth = seen[key] = seen.get(key, 0 if reading.from_start else times) + 1
        if nth > times:
            self.ledger.set_times(key, nth)
        return nth > times

    def _add(self, session: str, client: str, source: str, new: list[Turn], last: Turn) -> None:
        if new:
            self.grown[session] = self.grown.get(session, 0) + len(new)
            if self.workspace.dry_run:
                self.unsaved.setdefault(session, deque(maxlen=DRY_RUN_TURNS)).extend(new)
                size = 0
            else:
                size = self.sessions.append(session, new)
            self.ledger.set_extent(session, self.ledger.extent(session)[0] + len(new), size)
        latest = last.get("timestamp") or utc(os.path.getmtime(source))
        due = bool(self.extract_after) and latest >= self.extract_after
        self.ledger.note_reading(session, client, source, latest, due=due)
