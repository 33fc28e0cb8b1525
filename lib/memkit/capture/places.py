"""Finds the project and the work tree that a turn's folder had when the turn was said.

The session's own hooks decide, or else its transcript. Failing both, the turn goes to the repository at that path,
unless that is newer than the turn or hooks have seen another there. Then it is kept apart under a name of its own.
"""

import os
import time
from functools import cache
from glob import escape, glob
from typing import NamedTuple

from ..files import read_text
from ..memory import epoch
from ..project.git import clone_at, folders_from, real_home
from ..state.folder import State
from ..state.turns import Turn
from .reading import Piece
from .visits import Visit, inode, look_at, recorded_visits, statuses

EARLIER = " (earlier)"  # ends the project of what was at a path before its present repository
HOOK_DELAY = 60  # seconds by which a prompt's hook may follow the prompt


class TurnPlace(NamedTuple):
    """Holds a turn's project, as an origin or a folder, and the root from which its paths start."""

    project: str
    root: str
    is_repository: bool
    candidates: tuple[str, ...] = ()  # of a turn that is kept apart: the projects that it may be from


class Places:
    def __init__(self, state: State) -> None:
        self._now, self._visits = cache(_around), recorded_visits(state)
        self._visitors = {visit.session for visits in self._visits.values() for visit in visits}
        self._home_since = min((status.st_ctime for status in statuses(real_home())), default=time.time())

    def of_turns(self, piece: Piece, source: str) -> list[TurnPlace]:
        """Returns the place of each turn of a piece that was read from a client's `source`."""
        written = os.stat(source).st_ctime if os.path.exists(source) else time.time()  # a client may delete it
        times = list(_times(piece.turns, written))
        # A place changes in mid-piece only where a hook saw it change, or a repository was made meanwhile.
        if times and piece.id not in self._visitors and not min(times) < self._home_since <= max(times):
            first, last = (self._of_turn(piece, when, written) for when in (min(times), max(times)))
            if first == last:
                return [first] * len(times)
        return [self._of_turn(piece, when, written) for when in times]

    def _of_turn(self, piece: Piece, when: float, written: float) -> TurnPlace:
        """Returns the place of the turn's repository. Outside any, it is that of the session's earlier folders."""
        folder, base = piece.folder or "", piece.base or ""
        if not is_folder(folder):
            return TurnPlace(folder, folder, is_repository=False)
        if (place := self._at(folder, piece, when, written)).is_repository:
            return place
        trail = list(filter(is_folder, piece.trail)) or [base]
        if (folder + "/").startswith(trail[0] + "/") and trail[0] != real_home():
            return self._at(trail[0], piece, when, written)
        earlier = (self._at(each, piece, when, written) for each in reversed(trail))
        return next((each for each in earlier if each.is_repository), None) or self._at(base, piece, when, written)

    def _at(self, folder: str, piece: Piece, when: float, written: float) -> TurnPlace:
        """Returns the place of one folder. `written` is when the transcript last changed."""
        now = self._now(folder)
        # A visit above the present work tree was to the repository around it.
        roots = [each for each in folders_from(folder) if not now.is_repository or len(each) >= len(now.root)]
        visits = [one for root in roots for one in self._visits.get(root, ()) if one.is_repository or root == folder]
        if own := [visit for visit in visits if visit.session == piece.id and visit.time <= when]:
            return self._as_visited(max(own, key=lambda visit: (len(visit.root), visit.time)), written)
        if named := next((root for root in (*roots, now.root) if root in piece.origins), ""):
            return _as_named(piece.origins[named], named, now)
        seen = [visit for visit in (*visits, now) if visit.is_repository]
        if not (now.is_repository or (seen and seen[0].root != seen[0].repository)):  # nor a removed worktree
            return TurnPlace(folder, folder, is_repository=False)
        first = seen[0]
        seen = [visit for visit in seen if visit.root == first.root]
        if self._is_newer(first, when, written) or not all(map(first.agrees_with, seen)):
            return _apart(first.root, first.root, *seen)
        return self._as_visited(seen[-1], written)

    def _is_newer(self, visit: Visit, when: float, written: float) -> bool:
        """Says whether a repository was made after a turn. A worktree inside its repository never counts as newer."""
        # A turn from before this home folder was brought from elsewhere, so every clone here is newer than it.
        # The extra second is for a timestamp that has no fraction.
        is_newer = written < visit.since or self._home_since <= when < visit.since - 1
        return is_newer and not visit.root.startswith(visit.repository + "/")

    def _as_visited(self, visit: Visit, written: float) -> TurnPlace:
        """Returns a visit's place. One with no origin is named by its path, unless another repository is there now."""
        path = visit.repository or visit.root
        if not visit.origin and (now := self._now(path)).is_repository:
            became_it = visit.identity == inode(path) and now.since <= written  # a plain folder, by `git init`
            if not (visit.identity == now.identity or became_it):
                return _apart(path, visit.root)
            if became_it:
                return TurnPlace(path, now.root, is_repository=True)
        return TurnPlace(visit.origin or path, visit.root, is_repository=visit.is_repository)


def is_folder(name: str) -> bool:
    return name.startswith("/") and name.isprintable()


def _apart(path: str, root: str, *visits: Visit) -> TurnPlace:
    """Returns the place of a turn whose repository is unclear. It gets a project name of its own."""
    candidates = (path, *{visit.origin for visit in visits if visit.origin})
    return TurnPlace(path + EARLIER, root, is_repository=True, candidates=candidates)


def _as_named(origin: str, folder: str, now: Visit) -> TurnPlace:
    """Returns the place that a transcript names. A host with no dot is an alias, which the client may have expanded."""
    (host, _, path), (own_host, _, own_path) = origin.partition("/"), now.origin.partition("/")
    is_alias = path == own_path and not ("." in host and "." in own_host)
    return TurnPlace(now.origin if is_alias else origin, now.root if now.is_repository else folder, is_repository=True)


def _around(folder: str) -> Visit:
    """Returns the repository that holds a folder now. Git remembers a deleted worktree until it is pruned."""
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
    """Returns each turn's time. A prompt counts from its answer, since a client may date it before its hook runs."""
    times = [epoch(turn.get("timestamp", "")) or written for turn in turns]
    for at, (turn, following) in enumerate(zip(turns, turns[1:])):
        if (turn["role"], following["role"]) == ("user", "assistant"):
            times[at] = max(times[at], min(times[at + 1], times[at] + HOOK_DELAY))
    return times
