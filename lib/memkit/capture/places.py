"""Finds the project and the work tree that a turn's folder had when the turn was said.

The first of these that knows decides: the session's own hooks, its transcript, and what was seen at that path before
and after the turn, by other sessions' hooks or now. If those disagree, the turn is kept apart under a name of its own.
"""

from __future__ import annotations

import os
import time
from bisect import bisect
from functools import cache, cached_property
from glob import escape, glob

from ..files import read_text
from ..memory import epoch
from ..project.git import clone_at, folders_from, real_home
from ..state.folder import State
from ..state.turns import Turn
from .reading import Piece
from .visits import Visit, inode, look_at, recorded_visits, statuses

EARLIER = " (earlier)"  # ends the project of what was at a path before its present repository
HOOK_DELAY = 60  # seconds by which a prompt's hook may follow the prompt


class TurnPlace:
    """Holds a turn's project, as an origin or a folder, and the root from which its paths start."""

    def __init__(self, project: str, root: str, *, is_repository: bool) -> None:
        self.project, self.root, self.is_repository = project, root, is_repository
        self.candidates: list[str] = []  # of a turn that is kept apart: the projects that it may be from


class Seen:
    """Holds the visits that bear on one folder. `roots` are the folders at which its work tree may have begun."""

    def __init__(self, folder: str, now: Visit, visits: dict[str, list[Visit]]) -> None:
        # A visit above the present work tree was to the repository around it.
        inner = [each for each in folders_from(folder) if not now.is_repository or len(each) >= len(now.root)]
        self.roots = list(dict.fromkeys((*inner, now.root)))
        found = [one for root in self.roots for one in visits.get(root, ()) if one.is_repository or root == folder]
        self.by_session: dict[str, list[Visit]] = {}
        for visit in found:
            self.by_session.setdefault(visit.session, []).append(visit)
        repositories = [visit for visit in found if visit.is_repository]
        self._nearest = [visit for visit in repositories if visit.root == repositories[0].root]
        self._times = [visit.time for visit in self._nearest]

    def around(self, when: float) -> tuple[Visit | None, Visit | None]:
        """Gives the last visit to a repository there before a time, and the first after it."""
        at = bisect(self._times, when)
        return self._nearest[at - 1] if at else None, self._nearest[at] if at < len(self._nearest) else None


class Places:
    def __init__(self, state: State) -> None:
        self.state, self._now = state, cache(_around)
        self._seen_at = cache(lambda folder: Seen(folder, self._now(folder), self._visits))

    @cached_property
    def _visits(self) -> dict[str, list[Visit]]:
        return recorded_visits(self.state)

    @cached_property
    def _home_since(self) -> float:
        return min((status.st_ctime for status in statuses(real_home())), default=time.time())

    def of_turns(self, piece: Piece, source: str) -> list[TurnPlace]:
        """Gives the place of each turn of a piece that was read from a client's `source`."""
        written = os.stat(source).st_ctime if os.path.exists(source) else time.time()  # a client may delete it
        return [self._of_turn(piece, when, written) for when in _times(piece.turns, written)]

    def _of_turn(self, piece: Piece, when: float, written: float) -> TurnPlace:
        """Gives the folder's repository. Outside any, a turn stays with the work that the session came from."""
        folder, base = piece.folder or "", piece.base or ""
        if not (folder.startswith("/") and folder.isprintable()):
            return TurnPlace(folder, folder, is_repository=False)
        if (place := self._at(folder, piece, when, written)).is_repository:
            return place
        trail = [each for each in piece.trail if each.startswith("/") and each.isprintable()] or [base]
        if (folder + "/").startswith(trail[0] + "/") and trail[0] != real_home():
            return self._at(trail[0], piece, when, written)
        earlier = (self._at(each, piece, when, written) for each in reversed(trail))
        return next((each for each in earlier if each.is_repository), None) or self._at(base, piece, when, written)

    def _at(self, folder: str, piece: Piece, when: float, written: float) -> TurnPlace:
        """Gives the place of one folder. `written` is when the transcript last changed."""
        now, seen = self._now(folder), self._seen_at(folder)
        if own := [visit for visit in seen.by_session.get(piece.id, ()) if visit.time <= when]:
            return self._as_visited(max(own, key=lambda visit: (len(visit.root), visit.time)), written)
        if named := next((root for root in seen.roots if root in piece.origins), ""):
            return _as_named(piece.origins[named], named, now)
        before, after = seen.around(when)
        after = after or (now if now.is_repository else None)
        if after and self._was_there(after, before, when, written):
            return self._as_visited(after, written)
        if after:
            return _apart(after.root, after.root, before, after)
        if before and before.root != before.repository:  # a worktree, which has been removed
            return self._as_visited(before, written)
        return TurnPlace(folder, folder, is_repository=False)

    def _was_there(self, after: Visit, before: Visit | None, when: float, written: float) -> bool:
        """Says whether the repository that was seen after a turn counts as having been there when it was said."""
        if before:
            return before.agrees_with(after) or before.time < after.since <= when
        if after.root.startswith(after.repository + "/"):  # a worktree inside its repository, however new
            return True
        # A turn from before this home folder was brought from elsewhere, so every clone here is newer than it.
        # The extra second is for a timestamp that has no fraction.
        return not (written < after.since or self._home_since <= when < after.since - 1)

    def _as_visited(self, visit: Visit, written: float) -> TurnPlace:
        """Gives a visit's place. One with no origin goes by its path, unless that is now another repository's."""
        path = visit.repository or visit.root
        if not visit.origin and (now := self._now(path)).is_repository:
            became_it = visit.identity == inode(path) and now.since <= written  # a plain folder, by `git init`
            if not (visit.identity == now.identity or became_it):
                return _apart(path, visit.root)
            if became_it:
                return TurnPlace(path, now.root, is_repository=True)
        return TurnPlace(visit.origin or path, visit.root, is_repository=visit.is_repository)


def _apart(path: str, root: str, *visits: Visit | None) -> TurnPlace:
    """Gives the place of a turn that may have been said in any of these, or in none."""
    place = TurnPlace(path + EARLIER, root, is_repository=True)
    place.candidates = [path, *(visit.origin for visit in visits if visit and visit.origin)]
    return place


def _as_named(origin: str, folder: str, now: Visit) -> TurnPlace:
    """Gives the place that a transcript names. A host with no dot is an alias, which the client may have expanded."""
    (host, _, path), (own_host, _, own_path) = origin.partition("/"), now.origin.partition("/")
    is_alias = path == own_path and not ("." in host and "." in own_host)
    return TurnPlace(now.origin if is_alias else origin, now.root if now.is_repository else folder, is_repository=True)


def _around(folder: str) -> Visit:
    """Gives what is around a folder now. Git remembers a deleted worktree until it is pruned."""
    gone = [each for each in folders_from(folder) if not os.path.exists(each)]
    now = look_at(folder)
    if gone:
        repositories = escape(now.repository) or escape(os.path.dirname(gone[-1])) + "/*"
        for file in glob(repositories + "/.git/worktrees/*/gitdir"):
            root = read_text(file, 1 << 16).strip().removesuffix("/.git")
            if root in gone and (clone := clone_at(file.rpartition("/.git/")[0])):
                return Visit(root, clone.origin, clone.root, clone.fingerprint)
    return now


def _times(turns: list[Turn], written: float) -> list[float]:
    """Gives each turn's time. A prompt counts from its answer, since a client may date it before its hook runs."""
    times = [epoch(turn.get("timestamp", "")) or written for turn in turns]
    for at, (turn, following) in enumerate(zip(turns, turns[1:])):
        if (turn["role"], following["role"]) == ("user", "assistant"):
            times[at] = max(times[at], min(times[at + 1], times[at] + HOOK_DELAY))
    return times
