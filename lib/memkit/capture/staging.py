"""Adds the new turns of each source to the stage, cleaned and each exactly once."""

from __future__ import annotations

import hashlib
import os
import time
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import groupby

from ..clients.common.speech import said
from ..errors import MemkitError, describe, progress, warn
from ..memory import make_id, shorten, utc
from ..project import branch_at
from ..secrets import clean
from ..state.ledger import Ledger
from ..state.sessions import Sessions, safe_id
from ..state.traps import known_traps
from ..state.turns import SUMMARY, Turn, action_id
from ..store.erasure import erase_prompts, project_of
from ..store.traces import eraser_of_all
from ..workspace import Workspace
from .cleaning import Cleaning
from .old_secrets import redact_staged
from .private import PrivateText, without_private
from .reading import Piece, Reading, is_outdated, unchanged
from .rereading import Rereading, folded
from .rewinds import Rewinds, hold_back
from .traps import projects_with_news

DRY_RUN_TURNS = 200
JUST_NOW = 3600  # seconds


def turn_hash(turn: Turn, session: str = "") -> int:
    """Returns the number by which the ledger knows a turn. Without `session`, a fork's copy has the same one."""
    when = "" if turn.get("kind") == SUMMARY else turn.get("timestamp", "")  # opencode's upgrade dates one anew
    text = action_id(turn) or "\0".join((session, turn["role"], turn.get("name", ""), when, turn["content"]))
    digest = hashlib.sha256(text.encode(errors="replace")).digest()
    return int.from_bytes(digest[:8], "big", signed=True)


class Staging:
    """Stages sources while the caller holds the sessions' lock. A dry run keeps the last new turns in `unsaved`."""

    def __init__(self, workspace: Workspace, ledger: Ledger, *, only: str = "", extract_after: str = "") -> None:
        self.workspace, self.ledger, self.only, self.extract_after = workspace, ledger, only, extract_after
        self.sessions, self.cleaning = Sessions(workspace.state), Cleaning(workspace)
        self.forgotten, self.eraser = self.sessions.forgotten(), eraser_of_all(workspace)
        self.grown: dict[str, int] = {}  # new turns by session
        self.unsaved: dict[str, deque[Turn]] = {}
        self.known_traps = known_traps(workspace.state)
        self.trapped_in: set[str] = set()  # the projects whose traps may have changed
        self.problems: list[str] = []
        self.skipped = 0

    def recover(self) -> None:
        """Records the turns that a killed run staged, and drops the marks of the sources that it may have read."""
        docs = self.ledger.docs()
        for session in self.sessions.ids():
            size = os.path.getsize(self.sessions.path(session))
            count, known_size = self.ledger.extent(session)
            if size == known_size or session in docs:
                continue
            for number, turn in enumerate(self.sessions.turns(session)):
                for action in turn.get("actions", ()):
                    if "id" in action:
                        self.ledger.set_times(turn_hash({**turn, "content": "", "actions": [action]}), 1)
                if number >= count and turn["role"] != "doc":
                    count = number + 1
                    for key in (turn_hash(turn), turn_hash(turn, session)):  # which of the two applies is not known
                        self.ledger.set_times(key, self.ledger.times(key) + 1)
            self.ledger.set_extent(session, count, size)
        for source in self.ledger.sources():
            mark = self.ledger.mark(source)
            # An outdated mark stays, since it is what makes the next reading a reread.
            if not is_outdated(mark) and not (os.path.isfile(source) and unchanged(source, mark)):
                self.ledger.set_mark(source, None)

    def read(self, sources: Sequence[str]) -> None:
        redact_staged(self.workspace, self.ledger)
        committed = time.monotonic()
        for done, source in enumerate(sources, 1):
            self._read(source)
            progress("reading transcripts", done, len(sources))
            if time.monotonic() - committed > 2:
                self.ledger.commit()
                committed = time.monotonic()
        if self.eraser and self.grown and not self.workspace.dry_run:
            erase_prompts(self.workspace.state, self.eraser)

    def _read(self, source: str) -> None:
        mark = self.ledger.mark(source)
        setting = self.cleaning.exclusion.setting
        name = (mark or {}).get("name", "")
        if mark and mark.get("excluded", setting) != setting:
            mark = {"wording": mark.get("wording")}  # read it all again
        reading = Reading(source, mark, only=self.only)
        private = PrivateText(reading, mark)
        problems, self.cleaning.left_out = len(self.problems), False
        seen: dict[int, int] = {}
        rewinds = Rewinds(reading)
        folders: dict[str, str] = {}  # where each session that grew was last
        for session_id, pieces in groupby(self._pieces(private.pieces()), lambda piece: piece.id):
            if self.only not in ("", session_id, safe_id(session_id)):
                return  # a file of another session, whose mark must not move
            if self.ledger.is_complete():
                self.ledger.set_complete(False)
            session, rereading = safe_id(clean(session_id)), None
            for piece in pieces:
                rewinds.note(session, piece)
                turns = self.cleaning.turns(piece, source)
                private.projects.update(turn.get("project", "") for turn in turns)
                if piece.client == "plain" and turns:
                    session = name = name or self._free_name(session, source, turns[0])
                if session in self.forgotten:
                    self._new(turns, session, reading, seen, None)  # so that a fork's copies of them are not new
                if not turns or session in self.forgotten:
                    continue
                if reading.is_outdated:
                    rereading = rereading or Rereading(self.sessions, session, piece.client)
                self._append(session, self._new(turns, session, reading, seen, rereading))
                self._record_reading(session, piece.client, source, turns[-1])
                is_still_there = turns[-1].get("project") == self.cleaning.project(piece.folder or "")
                folders[session] = (piece.folder or "") if is_still_there else ""
            if rereading:
                rereading.hide_private(reading.private)
            if rereading and rereading.changed:
                self._replace(rereading)
                self._record_reading(session, piece.client, source, (rereading.turns() or rereading.staged)[-1])
        private.hide_in_memories(self.workspace)
        if len(self.problems) > problems:
            self.ledger.set_mark(source, {"stamp": [], "wording": None} if reading.is_outdated else None)
            return
        self._describe(reading, folders)
        for session in rewinds.sessions(self.ledger.sessions_of([source]) if reading.undone else []):
            self._mark_undone(session, rewinds)
        self.skipped += sum(reading.skipped.values())
        lines = reading.warnings()
        if reading.gives_nothing and not reading.client and not source.endswith(".zst"):
            self.problems.append(lines.pop())
        else:
            extras = {**({"name": name} if name else {}), **({"excluded": setting} if self.cleaning.left_out else {})}
            self.ledger.set_mark(source, {**reading.mark, **extras, **private.mark()})
        for line in lines:
            warn(line)

    def _new(
        self, turns: list[Turn], session: str, reading: Reading, seen: dict[int, int], rereading: Rereading | None
    ) -> list[Turn]:
        """Returns the turns to append. With `rereading`, it inserts them there and returns none."""
        new = []
        for turn in turns:
            kept = self.eraser.from_turn(without_private(turn, reading.private))
            was_staged = rereading and rereading.match(kept)
            # After a kill, the ledger learns a turn from the stage, and so without what was purged.
            forms = [turn] if kept["content"] == turn["content"] else [turn, kept]
            if all([self._is_new(form, session, reading, seen) for form in forms]) and not was_staged:  # noqa: C419
                rereading.insert(kept) if rereading else new.append(kept)
        return folded(new)

    def _mark_undone(self, session: str, rewinds: Rewinds) -> None:
        if session in self.unsaved:
            self.unsaved[session] = deque(rewinds.marked(session, self.unsaved[session]), DRY_RUN_TURNS)
        elif not self.workspace.dry_run and os.path.exists(self.sessions.path(session)):
            staged = list(self.sessions.turns(session))
            if (turns := rewinds.marked(session, staged)) != staged:
                self.ledger.set_complete(False)
                hold_back(self.workspace, session, turns)
                self.sessions.replace(session, turns)
                self.ledger.set_extent(session, len(turns), os.path.getsize(self.sessions.path(session)))

    def _describe(self, reading: Reading, folders: dict[str, str]) -> None:
        """Saves each session's client, title and branch. A recent one with no branch gets that of its folder."""
        told = {safe_id(clean(session)): facts for session, facts in reading.facts.items()}
        for session in {*told, *folders} - self.forgotten:
            if self.workspace.dry_run or not os.path.exists(self.sessions.path(session)):
                continue
            known, facts = self.sessions.about(session), {"client": reading.client or ""}
            if (
                folders.get(session)
                and "branch" not in known
                and self.ledger.latest(session) >= utc(time.time() - JUST_NOW)
            ):
                facts["branch"] = branch_at(folders[session])
            if not self.cleaning.left_out:  # or they might name what is excluded
                facts.update(told.get(session, {}))
            facts = {name: clean(said(value[:1000])) for name, value in facts.items() if value}
            facts = without_private(facts, reading.private)
            facts = self.eraser.from_turn(facts, project_of(self.workspace.state, session))
            self.sessions.describe(session, {name: shorten(value, 200) for name, value in facts.items()})

    def _pieces(self, reading: Iterator[Piece]) -> Iterator[Piece]:
        """Yields the pieces, and records a failure to read as a problem. The caller's own errors still end the run."""
        try:
            yield from reading
        except (OSError, MemkitError) as error:
            self.problems.append(describe(error))

    def _free_name(self, name: str, source: str, first: Turn) -> str:
        """Returns a plain file's session name. Two files of one name share it only if their first turns agree."""
        if self.ledger.source_of(name) in ("", source) or self.ledger.times(turn_hash(first, name)):
            return name
        return safe_id(f"{name}-{make_id(str(turn_hash(first)))[2:8]}")

    def _is_new(self, turn: Turn, session: str, reading: Reading, seen: dict[int, int]) -> bool:
        """Says whether a turn is new. `seen` counts this reading's turns: a third "ok" is new if two were staged."""
        # A client's own times and ids are exact, so the same turn in another session is a fork's copy.
        if reading.client != "plain" and ("timestamp" in turn or action_id(turn)):
            return self.ledger.add_once(turn_hash(turn))
        key = turn_hash(turn, session)
        times = self.ledger.times(key)
        nth = seen[key] = seen.get(key, 0 if reading.from_start else times) + 1
        if nth > times:
            self.ledger.set_times(key, nth)
        return nth > times

    def _append(self, session: str, new: list[Turn]) -> None:
        if new:
            self.grown[session] = self.grown.get(session, 0) + len(new)
            self.trapped_in.update(projects_with_news(self.known_traps, session, new))
            if self.workspace.dry_run:
                self.unsaved.setdefault(session, deque(maxlen=DRY_RUN_TURNS)).extend(new)
            size = 0 if self.workspace.dry_run else self.sessions.append(session, new)
            self.ledger.set_extent(session, self.ledger.extent(session)[0] + len(new), size)

    def _replace(self, rereading: Rereading) -> None:
        session, turns = rereading.session, rereading.turns()
        self.grown[session] = self.grown.get(session, 0) + max(len(turns) - len(rereading.staged), 0)
        if not self.workspace.dry_run:
            self.sessions.replace(session, turns)
            extracted = self.ledger.extracted(session)
            self.ledger.set_extent(session, len(turns), os.path.getsize(self.sessions.path(session)))
            self.ledger.set_extracted(session, extracted and len(rereading.turns(extracted)))

    def _record_reading(self, session: str, client: str, source: str, last: Turn) -> None:
        latest = last.get("timestamp") or utc(os.path.getmtime(source))
        due = bool(self.extract_after) and latest >= self.extract_after
        self.ledger.note_reading(session, client, source, latest, due=due)
