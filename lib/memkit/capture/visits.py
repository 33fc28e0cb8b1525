"""Records which repository a hook found at a session's folder, since another may be there by the time of capture."""

from __future__ import annotations

import json
import os
import time

from ..errors import describe, warn
from ..project.git import checkout_root, clone_at, folders_from
from ..state.folder import State


class Visit:
    """Describes what was at `root` at one `time`: a work tree of a repository, or a plain folder.

    `repository` is the root of the main work tree, and is empty for a plain folder. `identity` tells either from the
    next one at that path. `since` is the time of the oldest thing in the work tree.
    """

    def __init__(
        self,
        root: str,
        origin: str = "",
        repository: str = "",
        identity: str = "",
        since: float = 0,
        time: float = 0,
        session: str = "",
    ) -> None:
        self.root, self.origin, self.repository, self.identity = root, origin, repository, identity
        self.since, self.time, self.session = since, time, session

    @property
    def is_repository(self) -> bool:
        return bool(self.origin or self.repository)

    def agrees_with(self, other: Visit) -> bool:
        """Says whether both saw one repository, or two clones of one origin."""
        return self.identity == other.identity or (bool(self.origin) and self.origin == other.origin)


def look_at(folder: str) -> Visit:
    """Returns what is around a folder now. The root keeps the folder's spelling, since a link may be repointed."""
    top = checkout_root(os.path.realpath(folder))
    root = next((each for each in folders_from(folder) if os.path.realpath(each) == top), top)
    if not (folders_from(top) and (clone := clone_at(top))):
        return Visit(folder, time=time.time(), identity=inode(folder))
    since = min((each.st_mtime for each in statuses(top) + statuses(top + "/.git")), default=0)
    return Visit(root, clone.origin, clone.root, clone.fingerprint, since, time.time())


def inode(folder: str) -> str:
    return str(os.stat(folder).st_ino) if os.path.isdir(folder) else ""


def statuses(folder: str) -> list[os.stat_result]:
    """Returns the status of each entry of a folder, or none if it cannot be listed."""
    try:
        return [entry.stat(follow_symlinks=False) for entry in os.scandir(folder)]
    except OSError:
        return []


def record_visit(state: State, session: str, folder: str) -> None:
    """Logs what is around a session's folder. Failing is only a warning."""
    try:
        # The line break comes first, so that a line which a full disk cut short does not spoil the next.
        state.visits.append("\n" + json.dumps({**vars(look_at(folder)), "session": session}))
    except OSError as error:
        warn(describe(error))


def recorded_visits(state: State) -> dict[str, list[Visit]]:
    """Returns the visits to each root, oldest first."""
    by_root: dict[str, list[Visit]] = {}
    for line in state.visits.lines():
        try:
            visit = Visit(**json.loads(line))
        except (ValueError, TypeError):
            continue  # it was cut short
        by_root.setdefault(visit.root, []).append(visit)
    return by_root
