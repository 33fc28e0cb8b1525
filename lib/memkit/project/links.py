"""Links between projects' names. A link never changes: a later one about the same names takes its place."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Sequence

from ..errors import MemkitError
from ..memory import utc
from ..state.files import StateFile
from ..state.folder import State
from .git import real_home

# What each kind says of `one` and `other`.
MOVED, UNDONE = "moved", "undone"  # a repository went from one name to the other with some memories; or after all not
JOINED, PARTED = "joined", "parted"  # they are one project; or neither sees the other
NAMED = "named"  # a folder has a name, or with "" no longer
SEEN = "seen"  # on this machine only: a repository's name and its root, since its name first changed
KINDS = (MOVED, UNDONE, JOINED, PARTED, NAMED)

SHARED_FIELDS = ("kind", "one", "other", "clone", "before", "ids", "revision", "time")
FIELDS = (*SHARED_FIELDS, "file", "due", "private")
WATCHED_SECONDS = 7 * 86400


class ProjectLink:
    """A move carries the memories made `before` a day and those with these `ids`, for the `clone` that made it.

    `file` is its name in the vault. One that is not there yet may be `due` there. `private` is a time until which
    only its own clone goes by it.
    """

    kind = one = other = clone = before = ids = time = file = due = private = ""
    revision = "0"  # orders the links about the same names, since clocks differ

    def __init__(self, **fields: str) -> None:
        vars(self).update(fields)

    def but(self, **fields: str) -> ProjectLink:
        return ProjectLink(**{**vars(self), **fields})

    @property
    def subject(self) -> tuple[str, ...]:
        if self.kind in (JOINED, PARTED):
            return (JOINED, *sorted((self.one, self.other)))
        if self.kind in (MOVED, UNDONE):
            return (MOVED, self.one, self.other, self.clone)
        return (self.kind, self.one if self.kind == NAMED else self.clone)


class Carried(str):
    """A name that a repository has left. It may live on, as a template does, so only what it had then is carried."""

    before = ids = until = ""  # `until` is the time of the move, for sessions

    def holds(self, memory_id: str, created: str) -> bool:
        return created < self.before or f" {memory_id} " in self.ids


def place_of(folder: str) -> str:
    """A folder as every machine knows it."""
    return "~" + folder[len(real_home()) :] if folder.startswith(real_home() + "/") else folder


def load(file: StateFile) -> list[ProjectLink]:
    try:
        rows = [line.split("\t") for line in file.lines()]
    except (OSError, MemkitError):
        return []
    return [ProjectLink(**dict(zip(FIELDS, row))) for row in rows if len(row) == len(FIELDS)]


def save(file: StateFile, links: Iterable[ProjectLink]) -> None:
    file.replace("".join("\t".join(getattr(link, name) for name in FIELDS) + "\n" for link in links))


def _of_vault(
    state: State, folder: str, read: Callable[[str], ProjectLink | None], is_away: Callable[[], str]
) -> list[ProjectLink]:
    """From a copy in the state folder, which saves reading each file, and serves while the vault is out of reach."""
    copies = {link.file: link for link in load(state.vault_links)}
    try:
        files = [name for name in os.listdir(folder) if name.partition("-")[0] in KINDS and name.endswith(".md")]
    except OSError:
        files = list(copies) if is_away() or os.path.lexists(folder) else []
    links = [link for name in files if (link := copies.get(name) or read(name))]
    if copies.keys() != {link.file for link in links} and not state.read_only:
        try:
            save(state.vault_links, links)
        except OSError:
            return links  # a sandbox, or another command is saving the same
    return links


class Links:
    """Those `in_vault`, and the `local` ones that only this machine has. `latest` holds those that count."""

    def __init__(
        self, state: State, folder: str, read: Callable[[str], ProjectLink | None], is_away: Callable[[], str]
    ) -> None:
        self.in_vault, self.local = _of_vault(state, folder, read, is_away), load(state.local_links)
        ordered = sorted(self.in_vault + self.local, key=lambda link: (int(link.revision), link.time, link.kind))
        self.latest = {link.subject: link for link in ordered}
        self._parted = {pair for link in self.of(PARTED) for pair in ((link.one, link.other), (link.other, link.one))}
        self._groups: dict[str, list[str]] = {}
        for link in sorted(self.of(JOINED), key=lambda link: link.time, reverse=True):
            one, other = (self._groups.get(name, [name]) for name in (link.one, link.other))
            if one is not other and not self.are_parted(one, other):  # two machines may have disagreed
                self._groups.update(dict.fromkeys(group := sorted(one + other), group))

    def of(self, kind: str) -> list[ProjectLink]:
        return [link for link in self.latest.values() if link.kind == kind]

    def moves_from(self, name: str) -> list[ProjectLink]:
        return [link for link in self.of(MOVED) if link.one == name]

    def names(self) -> list[str]:
        return [*self._groups, *(link.other for link in self.of(MOVED) if not link.private)]

    def labels(self) -> list[str]:
        """The names that the user has made projects of their own."""
        return [*self._groups, *(link.other for link in self.of(NAMED))]

    def label_of(self, folder: str) -> str:
        link = self.latest.get((NAMED, place_of(folder)))
        return link.other if link else ""

    def are_parted(self, names: Iterable[str], others: Sequence[str]) -> bool:
        return bool(self._parted) and any((name, other) in self._parted for name in names for other in others)

    def joined(self, names: Sequence[str]) -> list[str]:
        return list(dict.fromkeys([*names, *(other for name in names for other in self._groups.get(name, ()))]))

    def carried(self, names: Sequence[str], clone: str) -> list[str]:
        """The names from which some memories came to these, as that clone sees them."""
        found: dict[str, Carried] = {}
        for link in self.of(MOVED):
            if link.other in names and (not link.private or link.clone == clone):
                name = found.setdefault(link.one, Carried(link.one))
                name.before, name.ids = max(name.before, link.before), f"{name.ids} {link.ids} "
                name.until = max(name.until, link.time if link.before else "")
        return list(found.values())

    def distinct(self, names: set[str]) -> list[str]:
        """One name for each project among these. A name that was left for another of them is that other."""
        for link in sorted(self.of(MOVED), key=lambda link: link.time):
            if link.other in names and not (link.private or self.are_parted([link.one], [link.other])):
                names = names - {link.one}
        by_group = {tuple(self._groups.get(name, [name])): name for name in sorted(names)}  # a path only if need be
        return sorted(by_group.values())

    # This machine's repositories

    def last_name(self, clone: str) -> str:
        link = self.latest.get((SEEN, clone))
        return link.one if link else ""

    def lately_changed(self) -> list[tuple[str, str]]:
        """The fingerprint and the root of each repository whose name changed in the last days."""
        since = utc(time.time() - WATCHED_SECONDS)
        return [(link.clone, link.other) for link in self.of(SEEN) if link.other and link.time > since]

    def is_due(self, clone: str, root: str) -> bool:
        """Whether a repository is not where it was seen, or a private move of its has stood long enough."""
        seen, now = self.latest.get((SEEN, clone)), utc(time.time())
        is_ripe = any(link.clone == clone and "" < link.private <= now for link in self.local)
        return is_ripe or bool(seen and seen.other != root)

    def for_all_machines(self) -> list[ProjectLink]:
        """In an order that does not depend on this one."""
        return sorted(self.in_vault + self.unwritten(), key=lambda link: (link.subject, link.revision, link.time))

    def unwritten(self) -> list[ProjectLink]:
        return [link for link in self.local if link.due and not link.private]
